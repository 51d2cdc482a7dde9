package search

// The phases in this file run inputs that are made from the corpus.

import (
	"context"
	"slices"

	"vouch/runtime/compare/gen"
	"vouch/runtime/compare/protocol"
)

// How many near inputs one subject gets.
const (
	programInputs  = 60
	baseNearInputs = 200
	smallFunction  = 12 // lines
	nearPerLine    = 15 // more, for each line beyond a small function's
	maxNearInputs  = 4000
	classFactor    = 2
	treeFactor     = 5 // for a function that takes nested records
)

const (
	// maxRepeats is how many known inputs in a row show that the generator has nothing new.
	maxRepeats = 200
	// droppedPerCounted is about how many dropped inputs use up the budget of one that is compared.
	droppedPerCounted = 4

	// probeFactor is how many calls the original is probed with, for each near input of the budget.
	probeFactor   = 4
	maxSlowProbes = 2
	// inputsAroundProbe is how many near inputs are compared around a probe that has reached a new line.
	inputsAroundProbe = 30
)

func (s *search) budgetOfNearInputs() int {
	if s.subject.IsProgram() {
		return programInputs
	}
	lines := len(s.task.Lines) + len(s.pair.Original.Elsewhere)
	budget := min(baseNearInputs+nearPerLine*max(0, lines-smallFunction), maxNearInputs)
	switch {
	case s.isClass():
		return classFactor * budget
	case slices.ContainsFunc(s.corpus.Corpus, gen.Input.HasTree):
		return min(treeFactor*budget, maxNearInputs)
	}
	return budget
}

// runNear has the generator learn from the corpus, and runs its random mutations.
func (s *search) runNear(ctx context.Context) error {
	s.nearBudget = s.budgetOfNearInputs()
	if s.subject.IsProgram() {
		s.generator.LearnLayout(s.corpus.written)
	}
	s.generator.Learn(s.corpus.Corpus)
	repeats := 0
	for used := 0; used < s.nearBudget && repeats < maxRepeats && !s.isDone(); {
		in := s.generator.Near(s.corpus.Pool)
		if s.corpus.has(in) {
			repeats++
			continue
		}
		repeats = 0
		t, err := s.run(ctx, in, near)
		if err != nil {
			return err
		}
		if t.dropped == nil || len(s.corpus.tried)%droppedPerCounted == 0 {
			used++
		}
	}
	return nil
}

// runFocused runs those of the systematic variations that are near. A small function
// gets one sweep's worth, and a larger one as many more as it has more near inputs.
func (s *search) runFocused(ctx context.Context) error {
	inputs := slices.DeleteFunc(s.generator.Focused(s.corpus.Pool), func(in gen.Input) bool {
		return s.corpus.has(in) || !s.generator.Admits(in) || s.generator.IsTooSlow(in)
	})
	budget := 2*gen.MaxSweep + s.nearBudget - baseNearInputs
	for _, in := range inputs[:min(len(inputs), budget)] {
		if s.isDone() {
			return nil
		}
		if err := s.runNew(ctx, in, near); err != nil {
			return err
		}
	}
	return nil
}

// runEdges runs edge inputs until there is a witness of any kind.
func (s *search) runEdges(ctx context.Context) error {
	for _, in := range s.generator.Edges(s.corpus.Pool) {
		if s.isDone() || s.found.Witness != nil {
			return nil
		}
		if s.generator.IsTooSlow(in) {
			continue
		}
		if err := s.runNew(ctx, in, edge); err != nil {
			return err
		}
	}
	return nil
}

func (s *search) hasUnreachedLines() bool {
	return slices.ContainsFunc(s.task.Lines, func(line int) bool { return !s.pair.Original.Reached[line] })
}

func (r result) isSlow() bool {
	isOverBudget := func(o protocol.Outcome) bool { return o.FailedWith(protocol.OverBudget) }
	return r.timedOut() || slices.ContainsFunc(r.Outcomes, isOverBudget)
}

// probeUnreached looks for inputs that reach the lines which none has. Most do not, so only the original runs them.
func (s *search) probeUnreached(ctx context.Context) error {
	callsLeft := min(probeFactor*s.nearBudget, maxNearInputs)
	slowProbes := 0
	for callsLeft > 0 && slowProbes < maxSlowProbes && !s.isDone() && s.hasUnreachedLines() {
		in, isJoined := s.generator.Probe(s.corpus.Pool)
		callsLeft -= len(in.Calls)
		if s.corpus.has(in) || !isJoined && !s.generator.Admits(in) {
			continue
		}
		r, err := s.pair.Original.run(ctx, in, quickRun)
		switch {
		case err != nil:
		case r.isSlow():
			slowProbes++
		case r.newLines > 0:
			err = s.followProbe(ctx, in, isJoined)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// followProbe compares the sides on a probe that has reached a new line, and on inputs around it.
func (s *search) followProbe(ctx context.Context, in gen.Input, isJoined bool) error {
	t, err := s.run(ctx, in, near)
	if err != nil || t.dropped != nil {
		return err
	}
	if t.isCompared() {
		s.corpus.Corpus = append(s.corpus.Corpus, t.input)
		if isJoined {
			s.generator.Learn(s.corpus.Corpus) // it is now near
		}
	}
	for n := 0; n < inputsAroundProbe && !s.isClass() && !s.isDone(); n++ {
		if err := s.runNew(ctx, gen.Sequence(s.generator.NearCall(in.Calls[0])), near); err != nil {
			return err
		}
	}
	return nil
}
