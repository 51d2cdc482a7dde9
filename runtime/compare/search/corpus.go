package search

// This file runs one input of a search, and files it under what became of it.

import (
	"context"
	"fmt"
	"slices"

	"vouch/runtime/compare/gen"
	"vouch/runtime/compare/match"
	"vouch/runtime/compare/protocol"
	"vouch/runtime/compare/value"
	"vouch/runtime/record"
)

const (
	maxExamples      = 12
	maxPlainExamples = 4 // once there are this many, only an input that reaches new lines becomes one
	maxExampleLength = 400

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
	edge                // pushed to a limit
)

// A corpus holds the inputs that a search has tried.
type corpus struct {
	gen.Pool
	tried   map[string]bool // by their text
	written []gen.Input     // those that somebody wrote, and that both sides take
	first   *gen.Input      // even if it was dropped
	latest  *gen.Input      // that both sides were given
}

func (c *corpus) has(in gen.Input) bool {
	return c.tried[in.String()]
}

func (c *corpus) markTried(in gen.Input) {
	c.tried[in.String()] = true
	if c.first == nil {
		c.first = &in
	}
}

// add keeps the input of a trial that was compared, for the uses that it is good for.
func (c *corpus) add(t trial, level tier) {
	if level == edge {
		return
	}
	isCovering := t.original.newLines > 0
	if level == written {
		c.written = append(c.written, t.input)
	}
	if level != near || isCovering {
		c.Corpus = append(c.Corpus, t.input)
	}
	if match.HasValue(t.original.last()) {
		c.Productive = append(c.Productive, t.input)
	}
	if isCovering {
		c.Covering = append(c.Covering, t.input)
	}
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
	switch {
	case err != nil:
	case t.dropped != nil:
		s.noteDropped(in, *t.dropped, level, line)
	case t.mismatch != nil:
		s.noteMismatch(t, level, line)
	default:
		err = s.noteCompared(ctx, t, level)
	}
	return t, err
}

func (s *search) addCaveat(text string) {
	if !slices.Contains(s.found.Caveats, text) {
		s.found.Caveats = append(s.found.Caveats, text)
	}
}

func showInput(in gen.Input) string {
	return record.OneLine(in.String(), maxInputShown)
}

func (s *search) noteDropped(in gen.Input, dropped drop, level tier, line int) {
	s.found.Dropped++
	reason := record.OneLine(dropped.reason, maxReasonShown)
	if s.found.Obstacle == "" {
		s.found.Obstacle = fmt.Sprintf("the original fails on every input, as on %s (%s)", showInput(in), reason)
	}
	if dropped.isSlow {
		s.slowInputs++
		s.generator.NoteSlow(in)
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
	originalRefuses := match.SignalsNoResult(outcome) && (match.Failed(outcome) || t.input.Last().Callable.HasResult)
	switch {
	case originalRefuses:
		// The other's types refuse what the original refuses.
	case t.mismatch.Kind == protocol.OutOfRange:
		if level == written && !s.hasFailingWitness() {
			t.difference = match.Refusal(step, outcome, t.mismatch.Message)
			s.found.Witness = s.witnessOf(t)
		}
	case level != edge && (line > 0 || !s.hasReportedMismatch):
		s.hasReportedMismatch = true
		s.addCaveat(s.found.Obstacle)
	}
}

func (s *search) noteCompared(ctx context.Context, t trial, level tier) error {
	if level == written {
		s.pair.slowestSeed = max(s.pair.slowestSeed, t.original.Took)
		s.givesNull = s.givesNull || givesNull(t)
		s.givesLarge = s.givesLarge || givesLarge(t)
	}
	s.corpus.add(t, level)
	var err error
	switch {
	case t.difference == nil:
		s.noteAgreement(t, level)
	case level == edge && s.ranOffTheEnd(t):
		s.found.Dropped++ // no port can be expected to do likewise
	case s.found.Witness == nil, s.found.Witness.Edge && !s.isEdge(t, level):
		err = s.noteDifference(ctx, t, level)
	}
	s.corpus.latest = &t.input
	return err
}

func (s *search) noteAgreement(t trial, level tier) {
	s.found.Agreed++
	hasReturned := false
	for step, o := range t.original.Outcomes {
		if match.Failed(o) {
			s.bothFailed = true
			continue
		}
		theirs := t.other.Outcomes[min(step, len(t.other.Outcomes)-1)]
		hasReturned = hasReturned || !match.Failed(theirs) && t.original.Status == 0
		showsSomething := !o.Value.Is(value.Null, value.Absent, value.Opaque) || o.Args != nil
		if hasReturned && (showsSomething || t.original.Stdout() != "") {
			s.found.IsMeaningful = true
		}
	}
	// A function that only checks its arguments shows itself by accepting some and refusing others.
	s.bothReturned = s.bothReturned || hasReturned
	if s.bothReturned && s.bothFailed {
		s.found.IsMeaningful = true
	}
	if s.isGoodExample(t, level) {
		s.found.Examples = append(s.found.Examples, t.input)
	}
}

func (s *search) isGoodExample(t trial, level tier) bool {
	count := len(s.found.Examples)
	if count >= maxExamples || len(t.input.String()) >= maxExampleLength {
		return false
	}
	return t.original.newLines > 0 || level != edge && count < maxPlainExamples
}
