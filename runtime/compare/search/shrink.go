package search

// Shrinking is greedy. It takes the first smaller input on which the sides still
// differ, and starts again from that, until there is none or the tries run out.

import (
	"context"

	"vouch/runtime/compare/match"
)

const (
	maxShrinkTries = 1500
	// triesPerProcess is how many more a try counts for that may start a process.
	triesPerProcess = 20
	// maxCostlyTries bounds those that hang or crash a side, each of which costs a wait or a new process.
	maxCostlyTries = 3
)

// A shrinker holds the state of one run of shrinking.
type shrinker struct {
	*search
	accepts       func(trial) bool
	tries, costly int
}

// shrink returns the smallest trial that it finds which also differs and is accepted. That is not confirmed.
func (s *search) shrink(ctx context.Context, t trial, accepts func(trial) bool) (trial, error) {
	sh := shrinker{search: s, accepts: accepts}
	for {
		t.input = t.input.Prefix(t.Difference.Step + 1)
		next, ok, err := sh.step(ctx, t)
		if err != nil || !ok {
			return t, err
		}
		t = next
	}
}

// step returns the trial of the first smaller input that will do.
func (sh *shrinker) step(ctx context.Context, t trial) (trial, bool, error) {
	if t.other.Fault != nil {
		return t, false, nil // every try that succeeded would be costly
	}
	for _, in := range sh.generator.Smaller(t.input) {
		sh.tries++
		if in.IsProgram() {
			sh.tries += triesPerProcess
		}
		if sh.tries > maxShrinkTries || sh.costly > maxCostlyTries {
			break
		}
		next, err := sh.pair.try(ctx, sh.subject, in, generatedEffort)
		sh.tries += next.runs / match.MinRuns
		switch {
		case err != nil:
			return t, false, err
		case next.dropped != nil && next.dropped.isSlow, next.other.Fault != nil:
			sh.costly++
		case next.Difference != nil && sh.accepts(next):
			return next, true, nil
		}
	}
	return t, false, nil
}
