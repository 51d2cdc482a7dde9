package search

// This file shortens a sequence that has been chosen for a test.

import (
	"context"
	"slices"

	"vouch/runtime/compare/gen"
	"vouch/runtime/compare/protocol"
	"vouch/runtime/compare/value"
)

// ownGoals returns the goals of an example that none of the other chosen ones meets.
func ownGoals(e *example, chosen []*example) []goal {
	isMet := map[goal]bool{}
	for _, other := range chosen {
		for _, g := range other.goals {
			isMet[g] = isMet[g] || other != e
		}
	}
	return slices.DeleteFunc(slices.Clone(e.goals), func(g goal) bool { return isMet[g] })
}

// trim returns an example without the calls that it does not need for some goals.
func (s *Suite) trim(ctx context.Context, e *example, needed []goal) (*example, error) {
	const objectAndMember = 2
	// Such a call names an earlier one by its place.
	usesResult := func(c gen.Call) bool {
		return c.On.Is(value.Result) || c.Contains(func(v value.Value) bool { return v.Is(value.Result) })
	}
	if slices.ContainsFunc(e.trial.input.Calls, usesResult) {
		return e, nil
	}
	last := len(e.trial.input.Calls) - 1
	if !e.source.IsOfClass {
		last-- // that call is what the test is about
	}
	for step := last; step > 0 && len(e.trial.input.Calls) > objectAndMember; step-- {
		step = min(step, len(e.trial.input.Calls)-1) // a sequence ends early at a call that cannot be compared
		calls := slices.Delete(slices.Clone(e.trial.input.Calls), step, step+1)
		shorter, err := s.Pair.spell(ctx, e.subject, &Candidate{input: gen.Sequence(calls...)})
		if err != nil {
			return nil, err
		}
		if shorter == nil || !shorter.source.Asserts() {
			continue
		}
		isEnough, err := s.meets(ctx, shorter, needed)
		if err != nil {
			return nil, err
		}
		if isEnough {
			shorter.goals = needed
			e = shorter
		}
	}
	return e, nil
}

// meets reports whether an example meets all of some goals.
func (s *Suite) meets(ctx context.Context, e *example, goals []goal) (bool, error) {
	plain := plainGoals(e)
	for _, g := range goals {
		if slices.Contains(plain, g) {
			continue
		}
		isMutant := g.subject == nil && s.Pair.Other.API().Sites[g.site].Kind == protocol.Mutant
		if !isMutant || s.crashes >= maxMutantFaults {
			return false, nil
		}
		if catchers, err := s.catchersAmong(ctx, g.site, []*example{e}); catchers == nil || err != nil {
			return false, err
		}
	}
	return true, nil
}
