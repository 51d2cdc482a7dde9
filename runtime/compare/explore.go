package compare

import (
	"cmp"
	"context"
	"fmt"
	"hash/fnv"
	"math/rand/v2"
	"slices"
	"strings"
	"time"

	"vouch/runtime/compare/value"
	"vouch/runtime/record"
)

// How many inputs one subject gets.
const (
	maxSeeds       = 400
	nearInputs     = 200
	nearPerLine    = 15 // more, for each line beyond what a small function has
	maxNearInputs  = 4000
	programInputs  = 60
	maxEdgeInputs  = 300
	maxSlowInputs  = 12
	maxUnsteady    = 3
	maxExamples    = 12
	subjectTimeout = 40 * time.Second // a backstop: the counts decide, so that a seed repeats
)

// A tier says how much an input is like real use.
type tier int

const (
	written tier = iota // by somebody, or recorded
	guessed             // ordinary values of the types, where nothing is written
	near
	edge
)

// An exploration is the search for a witness in one subject.
type exploration struct {
	*comparison
	*subject
	code     string // of the original's that it reaches
	mutator  *mutator
	deadline time.Time
	tried    map[string]bool
	known    []input // the seeds that somebody wrote, and the original takes
	counts   []count // in those, for a program
	corpus   []input // seeds, and inputs that reached new lines
	fruitful []input // near inputs that the original had a result for
	finders  []input // those that reached new lines, and are no edges
	first    input   // the first that was tried, even if it was dropped
	last     input   // the one before this that both sides were given
	slow     int
	unsteady int
	// What the original is known to give.
	givesNull, givesLarge, givesError, passesSome bool
	toldUnfit                                     bool
}

// explore runs the seeds, then near inputs, then edges, until one differs.
func (x *comparison) explore(ctx context.Context, s *subject) error {
	lines, code := x.original.api.Lines, codeOf(x.original.source)
	if s.name != "" {
		lines, code = x.original.api.reach(x.original.source, s.names()...)
	}
	found := constantsIn(code)
	hash := fnv.New64()
	hash.Write([]byte(s.name))
	e := exploration{
		comparison: x, subject: s, code: code, tried: map[string]bool{}, deadline: time.Now().Add(subjectTimeout),
		mutator: &mutator{Rand: rand.New(rand.NewPCG(x.Seed, hash.Sum64())), constants: &found},
	}
	for _, d := range s.domains {
		d.constants = &found
	}
	err := e.runSeeds(ctx)
	if err != nil || x.SeedsOnly {
		return err
	}
	if err = e.guess(ctx); err == nil && len(x.original.beyond) > 0 {
		// The first calls have shown what of the rest of the project it runs.
		e.code += x.original.codeBeyond()
		found = constantsIn(e.code)
		err = e.guess(ctx)
	}
	if err == nil {
		err = e.borrow(ctx)
	}
	if err != nil || len(e.corpus) == 0 {
		return err
	}
	count := min(nearInputs+nearPerLine*max(0, len(lines)+len(x.original.beyond)-12), maxNearInputs)
	if s.name == "" {
		count, e.counts = programInputs, countsIn(e.known)
	} else if s.isClass() {
		count *= 2
	} else if slices.ContainsFunc(e.corpus, input.hasTree) {
		count = min(5*count, maxNearInputs)
	}
	e.learn()
	for n, misses := 0, 0; n < count && misses < 200 && err == nil && !e.done(); {
		in := e.nearInput()
		if e.tried[in.String()] {
			misses++
			continue
		}
		var t trial
		// An input that the original has no use for is not one of the count, within reason.
		if t, err = e.run(ctx, in, near, Case{}); t.dropped == "" || len(e.tried)%4 == 0 {
			n++
		}
		misses = 0
	}
	// They are as many as a small function can afford, and grow as the near inputs do.
	for n, in := range e.focused() {
		if err == nil && n < count-nearInputs+2*maxSweep && !e.done() && !e.tried[in.String()] {
			_, err = e.run(ctx, in, near, Case{})
		}
	}
	for _, in := range e.edgeInputs() {
		if err == nil && !e.done() && s.witness == nil && !e.tried[in.String()] && !e.tooSlow(in) {
			_, err = e.run(ctx, in, edge, Case{})
		}
	}
	if err != nil || s.name == "" {
		return err
	}
	return e.pursue(ctx, lines, min(4*count, maxNearInputs))
}

func (s *subject) names() (names []string) {
	for _, d := range s.domains {
		names = append(names, d.callable.Name)
		if d.callable.Role == constructor || d.callable.Class != "" && !slices.Contains(names, d.callable.Class) {
			names = append(names, d.callable.Class)
		}
	}
	return names
}

func (e *exploration) done() bool {
	return e.witness != nil && !e.witness.Edge || e.slow > maxSlowInputs || e.unsteady >= maxUnsteady || time.Now().After(e.deadline)
}

func (e *exploration) runSeeds(ctx context.Context) error {
	// Of many recorded calls, a spread is taken. The user's own all run.
	stride := 1 + len(e.seeds)/maxSeeds
	for i, seed := range e.seeds {
		if seed.origin.Line == 0 && (i%stride != 0 || e.done()) || e.tried[seed.String()] && seed.origin.want.Is(value.Absent) {
			continue
		}
		level := written
		if seed.origin.Edge {
			level = edge
		} else if seed.origin.Proposed {
			level = guessed
		}
		t, err := e.run(ctx, seed.input, level, seed.origin)
		if err != nil {
			return err
		}
		// What the other cannot take may be an option, without which the rest is still a good seed.
		if plain := seed.required(); t.unfit != "" && !e.tried[plain.String()] {
			if _, err := e.run(ctx, plain, level, Case{}); err != nil {
				return err
			}
		}
		e.wrongWant = cmp.Or(e.wrongWant, seed.origin.unmet(seed.input, t.original))
	}
	return nil
}

// run tries one input, and keeps what it shows.
func (e *exploration) run(ctx context.Context, in input, level tier, origin Case) (trial, error) {
	if e.tried[in.String()] = true; e.first == nil {
		e.first = in
	}
	budget := quick
	if level == written {
		budget = full
	}
	t, err := e.try(ctx, e.subject, in, budget, otherTimeout)
	switch {
	case err != nil:
		return t, err
	case t.dropped != "":
		if e.dropped++; e.obstacle == "" {
			e.obstacle = fmt.Sprintf("the original fails on every input, as on %s (%s)", record.Line(in.String(), 100), record.Line(t.dropped, 200))
		}
		if t.slow {
			e.slow++
			if d := e.domainOf(in[0].callable); d != nil && d.shapes != nil {
				d.wasSlow(in[0])
			}
		}
		if origin.Line > 0 && !origin.Edge {
			e.caveat("line %d of the cases is not compared: the original fails on it (%s)", origin.Line, record.Line(t.dropped, 200))
		}
		return t, nil
	case t.unfit != "": // neither it nor its like can be compared
		e.noteUnfit(t, level, origin)
		return t, nil
	case level == written:
		e.known = append(e.known, t.input)
		e.slowestSeed = max(e.slowestSeed, t.original.took)
		e.givesNull, e.givesLarge = e.givesNull || givesNull(t), e.givesLarge || givesLarge(t)
	}
	if level <= guessed || level == near && t.original.newLines > 0 {
		e.corpus = append(e.corpus, t.input)
	}
	if last := t.original.outcomes[len(t.original.outcomes)-1]; level != edge && last.Error == "" && !last.Value.Is(value.Null, value.Absent) {
		e.fruitful = append(e.fruitful, t.input)
	}
	if level != edge && t.original.newLines > 0 {
		e.finders = append(e.finders, t.input)
	}
	switch {
	case level == edge && t.difference != nil && e.ranOff(t): // no port can be expected to do likewise
		e.dropped++
	case t.difference == nil:
		e.noteAgreement(t, level)
	case e.witness == nil || e.witness.Edge && !e.isEdge(t, level):
		err = e.noteDifference(ctx, t, level)
	}
	e.last = t.input
	return t, err
}

func (e *exploration) noteAgreement(t trial, level tier) {
	e.agreed++
	returned := false
	for step, o := range t.original.outcomes {
		e.givesError = e.givesError || o.Error != ""
		returned = returned || o.Error == "" && t.other.outcomes[min(step, len(t.other.outcomes)-1)].Error == "" && t.original.status == 0
		e.useful = e.useful || returned && o.Error == "" && (!o.Value.Is(value.Null, value.Absent, value.Opaque) || o.Args != nil || t.original.printed != "")
	}
	// A function that only checks its arguments shows itself by passing some and not others.
	e.passesSome = e.passesSome || returned
	e.useful = e.useful || e.passesSome && e.givesError
	if len(e.examples) < maxExamples && len(t.input.String()) < 400 && (t.original.newLines > 0 || level != edge && len(e.examples) < maxExamples/3) {
		e.examples = append(e.examples, t.input)
	}
}

func (e *exploration) noteUnfit(t trial, level tier, origin Case) {
	e.unfit++
	e.obstacle = fmt.Sprintf("the other cannot be given %s: %s", record.Line(t.input.String(), 100), t.unfit)
	last := t.original.outcomes[len(t.input)-1]
	outOfRange := strings.Contains(t.unfit, "out of range")
	switch {
	case last.signalsNothing() && (last.Error != "" || t.input[len(t.input)-1].callable.HasResult): // its types refuse what the original refuses
	case level == written && outOfRange && (e.witness == nil || e.witness.Edge):
		av, at := last.told()
		t.difference = differ(len(t.input)-1, av, at, errorValue(t.unfit), "cannot take it: "+t.unfit)
		e.witness = e.witnessOf(t, false)
	case level != edge && !outOfRange && (origin.Line > 0 || !e.toldUnfit):
		e.toldUnfit = true
		e.caveat("%s", e.obstacle)
	}
}
