package search

// This file finds out whether calls change what later ones return: those on one object, or those of a module.
//
// A function such as add_rule returns nothing, and only shows in what the module's other functions do afterwards.
// No input can undo that, so each of the few that are tried gets new processes.

import (
	"context"
	"slices"

	"vouch/runtime/compare/gen"
	"vouch/runtime/compare/match"
	"vouch/runtime/compare/protocol"
	"vouch/runtime/compare/value"
)

const (
	maxStateInputs  = 8
	maxProbes       = 40
	maxStateMutants = 6
)

// mayKeepState is keepsState, and also true of a trial with effects. A cache shows only in the calls that it saves.
func mayKeepState(t trial) bool {
	return len(t.original.Callbacks)+len(t.original.Sent) > 0 || t.original.InFolder || keepsState(t)
}

// keepsState reports whether one call has given two results on the same object.
func keepsState(t trial) bool {
	results := map[string]string{}
	for step, o := range t.original.Outcomes {
		call := t.input.Calls[step].String()
		result := o.Value.String()
		if known, ok := results[call]; ok && known != result {
			return true
		}
		results[call] = result
	}
	return false
}

// runDoubled runs some sequences with all their calls made twice, and notes if any sequence has shown a state.
func (s *search) runDoubled(ctx context.Context) error {
	const count = 40
	var inputs []gen.Input
	for _, t := range spread(s.corpus.agreed, count) {
		inputs = append(inputs, gen.Sequence(slices.Concat(t.input.Calls, t.input.Calls[1:])...).InWorldOf(t.input))
	}
	err := s.runAll(ctx, inputs, wide)
	s.hasState = slices.ContainsFunc(slices.Concat(s.corpus.novel, s.corpus.agreed), mayKeepState)
	return err
}

// keepProbe leaves a call of a function with the pair, by which a change to its module may be seen.
func (s *search) keepProbe() {
	isProbe := func(t trial) bool { return match.HasValue(t.original.last()) && t.runs == 0 }
	i := slices.IndexFunc(s.corpus.novel, isProbe)
	if i >= 0 && !s.subject.IsBound() {
		s.pair.probes = append(s.pair.probes, s.corpus.novel[i].input.Last())
	}
}

// isSilent reports whether the subject is a function that has shown nothing of what it does.
func isSilent(s *search) bool {
	c := s.subject.Callable
	isVoidFunction := c != nil && !s.subject.IsBound() && c.Role != protocol.Constructor && !c.HasResult
	return isVoidFunction && mayGenerate(s) && !s.hasShown
}

// runLaterCalls compares the module's other functions before and after some calls of the subject.
func (s *search) runLaterCalls(ctx context.Context) error {
	defer s.pair.restart()
	hasReturned := func(t trial) bool { return t.original.last().Error == nil }
	trials := slices.DeleteFunc(slices.Clone(s.corpus.novel), func(t trial) bool { return !hasReturned(t) })
	for i := 0; i < min(len(trials), maxStateInputs) && len(s.pair.probes) > 0; i++ {
		s.pair.restart()
		before, err := s.agreeingTrials(ctx, s.probesFor(trials[i].input.Last()))
		if err != nil {
			return err
		}
		if err := s.compareAfter(ctx, trials[i], before); err != nil {
			return err
		}
	}
	return nil
}

// probesFor returns the pair's probes as they are, and with each argument of a call as their first.
func (s *search) probesFor(c gen.Call) []gen.Input {
	var probes []gen.Input
	for _, probe := range s.pair.probes {
		probes = append(probes, gen.Sequence(probe))
		for _, arg := range c.Args {
			if len(probe.Args) > 0 && probe.Args[0].Kind == arg.Kind && !arg.Is(value.Absent) {
				probes = append(probes, gen.Sequence(probe).WithArg(0, 0, arg))
			}
		}
	}
	return spread(probes, maxProbes)
}

func (s *search) agreeingTrials(ctx context.Context, inputs []gen.Input) ([]trial, error) {
	var trials []trial
	for _, in := range inputs {
		t, err := s.pair.try(ctx, s.subject, in, generatedEffort)
		if err != nil {
			return nil, err
		}
		if t.hasAgreed() {
			trials = append(trials, t)
		}
	}
	return trials, nil
}

// compareAfter repeats trials, each after the call of another. It counts those whose results that has changed.
func (s *search) compareAfter(ctx context.Context, change trial, before []trial) error {
	var changed []trial
	for _, probe := range before {
		t, err := s.pair.try(ctx, s.subject, gen.Sequence(change.input.Last(), probe.input.Last()), generatedEffort)
		switch {
		case err != nil:
			return err
		case t.Difference != nil:
			s.noteDifference(t, guessed)
		case t.hasAgreed() && !value.Equal(t.original.last().Value, probe.original.last().Value):
			s.found.Agreed++
			s.found.IsMeaningful = true
			s.noteEvidence(t, guessed)
			changed = append(changed, t)
		}
		s.phase.Inputs++
	}
	if len(changed) == 0 || len(s.found.Mutants) > 0 {
		return nil
	}
	return s.tryMutantsOfChange(ctx, change, changed)
}

// tryMutantsOfChange tries the mutants that a call reaches, on trials that show what it has changed.
func (s *search) tryMutantsOfChange(ctx context.Context, change trial, changed []trial) error {
	r := s.newMutantRun()
	reached := indexByBranch([]trial{change})
	mutants := slices.DeleteFunc(s.reachedMutants(), func(id int) bool {
		return reached[s.pair.Other.API().Sites[id].Parent] == nil
	})
	var trials []*trial
	for i := range changed {
		trials = append(trials, &changed[i])
	}
	for _, id := range spread(mutants, maxStateMutants) {
		s.pair.Other.Restart()
		observations, err := r.replay(ctx, trials, &id)
		if err != nil {
			return err
		}
		isCaught := false
		for i, o := range observations {
			isCaught = isCaught || r.differs(trials[i], o)
		}
		r.note(id, isCaught)
		if isCaught {
			s.found.MutantsShown++
		}
	}
	return nil
}

// isForeign reports whether an input cannot be mutated, because it calls
// a function that is not the subject's, uses an object that is not its first, or takes new processes.
func (s *search) isForeign(in gen.Input) bool {
	return s.pair.hasLoadingVariable(in) || slices.ContainsFunc(in.Calls, func(c gen.Call) bool {
		return s.subject.Domains.Of(c.Callable) == nil || c.On.Is(value.Result)
	})
}
