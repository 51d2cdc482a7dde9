package search

// This file runs one input of a search, and files it under what became of it.

import (
	"cmp"
	"context"
	"fmt"
	"hash/maphash"
	"slices"

	"vouch/runtime/compare/gen"
	"vouch/runtime/compare/match"
	"vouch/runtime/compare/protocol"
	"vouch/runtime/compare/value"
	"vouch/runtime/record"
)

const (
	// The most characters of an input and of a reason that a caveat shows.
	maxInputShown  = 100
	maxReasonShown = 200
)

// A tier says how much an input is like real use.
type tier int

const (
	written tier = iota // by somebody, or recorded from tests
	guessed             // everyday values of the types, where nothing is written
	near                // a mutation that still looks like those
	wide                // any other input that a user could bring
	edge                // one that a user is not likely to, or that may break a program's own rules
)

// maxSteeredWork bounds the inputs whose operands are used, since each gives hundreds like it.
const maxSteeredWork = 20

// maxAgreedWork bounds the trials that are kept for mutants, besides those that were new in some way.
const maxAgreedWork = 10_000

// A corpus holds the inputs that a search has tried.
type corpus struct {
	gen.Pool
	tried   map[uint64]bool // by the hash of their text
	written []gen.Input     // those that somebody wrote, and that both sides take
	first   *gen.Input      // even if it was dropped
	latest  *gen.Input      // that both sides were given

	// The trials in which the sides agreed: those of the Pool, and others.
	novel, agreed []trial
	agreedWork    float64
	// paths holds a hash of each pair of paths through the two sides that a kept input has.
	paths map[uint64]bool
	// forms holds the patterns of the kept inputs that the original has a result for. refused counts the others.
	forms   map[string]bool
	refused int
	// unsteered holds the inputs whose operands have not been used yet.
	unsteered []gen.Input
	// recent holds small inputs of the latest turn for which the original has a result.
	recent []gen.Input
}

var hashSeed = maphash.MakeSeed()

func (c *corpus) has(in gen.Input) bool {
	return c.tried[maphash.String(hashSeed, in.String())]
}

// markTried reports whether the input is new.
func (c *corpus) markTried(in gen.Input) bool {
	key := maphash.String(hashSeed, in.String())
	isNew := !c.tried[key]
	c.tried[key] = true
	if c.first == nil {
		c.first = &in
	}
	return isNew
}

// add keeps the input of a trial that was compared, for the uses that it is good for.
func (c *corpus) add(t trial, level tier, isNovel bool) {
	if t.isDeadEnd {
		if t.hasAgreed() {
			c.agreed = append(c.agreed, t)
		}
		return
	}
	if level == written {
		c.written = append(c.written, t.input)
	}
	isKept := level <= guessed || level != edge && (isNovel || c.addPaths(t) || c.addForm(t))
	if isKept {
		c.Corpus = append(c.Corpus, t.input)
	}
	if isKept && hasResult(t.input, t.original) {
		c.Productive = append(c.Productive, t.input)
	}
	if isKept && isNovel && (t.work() < maxSteeredWork || t.input.IsProgram()) {
		c.unsteered = append(c.unsteered, t.input)
	}
	if hasResult(t.input, t.original) && t.work() < maxSteeredWork && len(c.recent) < wideInputs {
		c.recent = append(c.recent, t.input)
	}
	switch {
	case !t.hasAgreed():
	case isKept:
		c.novel = append(c.novel, t)
	case c.agreedWork < maxAgreedWork && t.work() < heavyWork:
		c.agreedWork += t.work()
		c.agreed = append(c.agreed, t)
	}
}

// addPaths reports whether a trial combines known branches of the two sides in a new way.
func (c *corpus) addPaths(t trial) bool {
	const maxPaths = 200
	if len(c.paths) == maxPaths || t.work() >= maxSteeredWork {
		return false
	}
	hash := pathOf(t.original.Signal) - 3*pathOf(t.other.Signal)
	isNew := !c.paths[hash]
	c.paths[hash] = true
	return isNew
}

// pathOf returns a hash of the branches that an input has taken.
func pathOf(signal protocol.Signal) uint64 {
	var hash uint64
	for site := range signal.Taken() {
		hash += maphash.Comparable(hashSeed, site)
	}
	return hash
}

// addForm reports whether the original, which refuses many inputs, has taken one of a new form. A parser
// that is one regular expression has no branches to tell its kinds of input apart.
func (c *corpus) addForm(t trial) bool {
	const maxForms, maxFormLength, triedPerRefused = 48, 40, 6
	if !hasResult(t.input, t.original) {
		c.refused++
		return false
	}
	if len(c.forms) == maxForms || len(t.input.Calls) != 1 || c.refused*triedPerRefused < len(c.tried) {
		return false
	}
	for _, arg := range t.input.Calls[0].Args {
		if form := gen.Pattern(arg.Text); arg.Is(value.String) && len(form) <= maxFormLength && !c.forms[form] {
			c.forms[form] = true
			return true
		}
	}
	return false
}

// runNew runs an input unless it has been tried.
func (s *search) runNew(ctx context.Context, in gen.Input, level tier) error {
	if s.corpus.has(in) {
		return nil
	}
	_, err := s.run(ctx, in, level)
	return err
}

// run tries an input that is not one of the user's cases.
func (s *search) run(ctx context.Context, in gen.Input, level tier) (trial, error) {
	return s.runCase(ctx, in, level, 0)
}

// runCase tries an input, and keeps what it shows. The line is that of the user's case, or 0.
func (s *search) runCase(ctx context.Context, in gen.Input, level tier, line int) (trial, error) {
	s.corpus.markTried(in)
	e := generatedEffort
	if level == written {
		e = writtenEffort
	}
	t, err := s.pair.try(ctx, s.subject, in, e)
	if err == nil {
		s.file(t, level, line)
	}
	return t, err
}

// file counts a trial, and keeps what it shows.
func (s *search) file(t trial, level tier, line int) {
	s.phase.Inputs++
	s.work += t.work() + t.repeatWork
	if t.runs > 0 {
		s.noteRandom()
	}
	t.isOutOfStep = s.pair.isOutOfStep
	if t.input.IsProgram() {
		s.noteCommand(t)
	}
	switch {
	case !s.noteUses(t, level):
	case t.dropped != nil:
		s.noteDropped(t, level, line)
	case t.mismatch != nil:
		s.noteMismatch(t, level, line)
	case level != written && t.doubt != "" && t.Difference != nil && s.subject.OmitsForAnotherForm(t.input.Last()):
		s.found.Mismatched++
	case s.isForeign(t.input):
		s.pair.Original.cover(t.original)
		s.pair.Other.cover(t.other)
		s.noteResult(t, level, false)
	default:
		s.noteCompared(t, level)
	}
}

func (s *search) addCaveat(text string) {
	if !slices.Contains(s.found.Caveats, text) {
		s.found.Caveats = append(s.found.Caveats, text)
	}
}

func showInput(in gen.Input) string {
	return record.OneLine(in.String(), maxInputShown)
}

func (s *search) noteDropped(t trial, level tier, line int) {
	in := t.input
	dropped := t.dropped
	if level <= guessed {
		s.enterFunctions(t)
	}
	if !dropped.isSlow && s.task.Depth != Probing {
		s.pair.Original.cover(t.original) // a branch that ends in an accident leaves nothing to compare
	}
	if !dropped.lacksObject {
		s.found.Dropped++
	}
	reason := record.OneLine(dropped.reason, maxReasonShown)
	if s.found.Obstacle == "" {
		s.found.Obstacle = fmt.Sprintf("the original fails on every input, as on %s (%s)", showInput(in), reason)
	}
	if dropped.isSlow {
		s.slowInputs++
	}
	if dropped.isSlow && !s.isForeign(in) {
		s.generator.NoteSlow(in)
	}
	if dropped.isSlow && (t.original.timedOut() || t.original.Took > longWait) {
		s.timeouts++
	}
	if line > 0 && level != edge {
		s.addCaveat(fmt.Sprintf("line %d of the cases is not compared: the original fails on it (%s)", line, reason))
	}
}

// noteMismatch handles an input that the other's types cannot hold. It is kept out of the corpus, as its
// mutations would fare no better. A number that somebody wrote and that is out of range is a witness.
func (s *search) noteMismatch(t trial, level tier, line int) {
	s.found.Mismatched++
	s.found.Obstacle = fmt.Sprintf("the other cannot be given %s: %s", showInput(t.input), t.mismatch.Message)
	step := len(t.input.Calls) - 1
	outcome := t.original.Outcomes[step]
	originalRefuses := match.Failed(outcome) || match.SignalsNoResult(outcome) && t.input.Last().Callable.HasResult
	switch {
	case originalRefuses:
		// The other's types refuse what the original refuses.
	case level != written && s.subject.MixesOverloads(t.input.Last()):
		// Nothing says that the original is meant for such a call either.
	case t.mismatch.Type == protocol.NotMade && line == 0:
		s.found.NotMade = cmp.Or(s.found.NotMade, s.found.Obstacle)
	case t.mismatch.Kind == protocol.OutOfRange:
		if level == written && !s.found.Fails() {
			t.Difference = match.Refusal(step, outcome, t.mismatch.Message)
			s.addWitness(t, failing)
		} else if !s.hasNotedRange {
			s.hasNotedRange = true
			s.found.Notes = append(s.found.Notes, s.found.Obstacle)
		}
	case level <= near && (line > 0 || !s.hasReportedMismatch):
		s.hasReportedMismatch = true
		s.addCaveat(s.found.Obstacle)
	}
}

func (s *search) noteCompared(t trial, level tier) {
	if level == written {
		s.pair.slowestSeed = max(s.pair.slowestSeed, t.original.Took)
		s.givesNull = s.givesNull || givesNull(t)
	}
	s.outlivesCallback = s.outlivesCallback || outlivesCallback(t)
	if level <= guessed {
		s.enterFunctions(t)
		s.numerals.add(t)
		s.overflowsByDesign = s.overflowsByDesign || leavesRange(t) && !s.exceedsResultType(t)
	}
	s.noteWork(t, level)
	if s.task.Depth != Probing {
		s.pair.Original.cover(t.original)
		s.pair.Other.cover(t.other)
	}
	ours := s.feedback[0].add(t.input, t.original.Signal)
	theirs := s.feedback[1].add(t.input, t.other.Signal)
	branches := ours.branches + theirs.branches
	s.phase.Branches += branches
	isNovel := ours.isAny || theirs.isAny
	if isNovel {
		s.workAtLastNews = s.work
	}
	if t.original.InFolder && (isNovel || level <= guessed) && succeeds(t.original) {
		s.keepFolder(t)
	}
	// No sequence can be built on a call that makes no object.
	if !s.isClass() || t.original.Outcomes[0].Error == nil {
		s.corpus.add(t, level, isNovel)
	}
	s.noteResult(t, level, branches > 0)
	s.corpus.latest = new(t.input)
}

// noteWork tells the generator which inputs are slow, and once any has been, which are quick.
func (s *search) noteWork(t trial, level tier) {
	isHeavy := t.work() >= heavyWork || t.other.Fault != nil
	if isHeavy && level > guessed {
		s.heavyInputs++
		s.generator.NoteSlow(t.input)
	} else if s.slowInputs+s.heavyInputs > 0 && hasResult(t.input, t.original) {
		s.generator.NoteQuick(t.input)
	}
}

func (s *search) noteResult(t trial, level tier, isCovering bool) {
	if t.IsAccepted {
		s.found.Accepted++
		return
	}
	s.noteEvidence(t, level)
	if t.Difference == nil && t.IgnoresField {
		s.found.WithoutField++
	}
	if t.Difference == nil {
		s.noteAgreement(t, level, isCovering)
	} else {
		s.noteDifference(t, level)
	}
}

// enterFunctions notes the sites that the first inputs take, which show what code the subject runs.
func (s *search) enterFunctions(t trial) {
	for side, r := range []result{t.original, t.other} {
		for site := range r.Signal.Taken() {
			if !slices.Contains(s.entered[side], site) {
				s.entered[side] = append(s.entered[side], site)
			}
		}
	}
}
