package search

// The phase in this file looks for types of error that the two sides do not pair in the same way each time.

import (
	"context"
	"slices"

	"vouch/runtime/compare/gen"
	"vouch/runtime/compare/match"
	"vouch/runtime/compare/protocol"
)

// noteErrors keeps the first input on which the sides have failed with each pair of types.
func (s *search) noteErrors(t trial, ours, theirs protocol.Outcome) {
	if pair, ok := match.ErrorPairOf(ours, theirs); ok && !slices.Contains(s.errorPairs, pair) {
		s.errorPairs = append(s.errorPairs, pair)
		s.errorInputs = append(s.errorInputs, t.input)
	}
}

func hasErrorPairs(s *search) bool {
	return len(s.errorPairs) > 0
}

// checkErrorTypes makes a difference of a pair that crosses others. If it takes
// those of other functions to show that, it is a caveat, since each may have its own rule.
func (s *search) checkErrorTypes(ctx context.Context) error {
	all := slices.Concat(s.pair.errorPairs, s.errorPairs)
	for i, pair := range s.errorPairs {
		level := guessed
		reason := pair.Crossing(s.errorPairs)
		if reason == "" && !slices.Contains(s.pair.errorPairs, pair) {
			level = edge
			reason = pair.Crossing(all)
		}
		if reason != "" {
			s.subject.Matcher.Refute(pair, reason)
			return s.runAgain(ctx, s.errorInputs[i], level)
		}
	}
	s.pair.errorPairs = all
	return nil
}

func (s *search) runAgain(ctx context.Context, in gen.Input, level tier) error {
	t, err := s.pair.try(ctx, s.subject, in, writtenEffort)
	if err == nil && t.Difference != nil {
		s.noteDifference(t, level)
	}
	return err
}
