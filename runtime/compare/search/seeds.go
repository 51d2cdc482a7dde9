package search

import (
	"context"
	"fmt"

	"vouch/runtime/compare/gen"
	"vouch/runtime/compare/match"
	"vouch/runtime/compare/protocol"
	"vouch/runtime/compare/value"
)

// maxSeeds is about how many seeds run, besides the user's own cases.
const maxSeeds = 400

// A Seed is an input that the search has not made up.
type Seed struct {
	Input gen.Input
	// Line is its line in the user's file of cases, or 0 if it is from elsewhere.
	Line int
	// Want, unless it is Absent, is what the user expects of the original.
	Want value.Value
	// IsEdge says that a difference on it is only a caveat.
	IsEdge bool
	// IsProposed says that a model wrote it, so it adds to the guesses and does not stand in for them.
	IsProposed bool
	Origin
}

func (seed Seed) tier() tier {
	switch {
	case seed.IsEdge:
		return edge
	case seed.IsProposed:
		return guessed
	}
	return written
}

// unmet says how the original's result is not what the seed wants, or returns "".
func (seed Seed) unmet(original result) string {
	if seed.Want.Is(value.Absent) {
		return ""
	}
	got, ok := match.Meets(seed.Want, seed.Input.Request(), original.Observation)
	if ok {
		return ""
	}
	return fmt.Sprintf("the original itself gives %s on %s, where line %d of the cases wants %s",
		match.Show(got), seed.Input, seed.Line, match.Show(seed.Want))
}

// CheckWant runs a seed on the original alone. It says how the result is not what the seed wants, or returns "".
func (s *Side) CheckWant(ctx context.Context, seed Seed) (string, error) {
	r, err := s.run(ctx, seed.Input, fullRun)
	if err != nil {
		return "", err
	}
	return seed.unmet(r), nil
}

// Observe runs an input on one side alone.
func (s *Side) Observe(ctx context.Context, in gen.Input) (protocol.Observation, error) {
	r, err := s.run(ctx, in, fullRun)
	return r.Observation, err
}

// runSeeds runs all the user's cases, and an even spread of the other seeds.
func (s *search) runSeeds(ctx context.Context) error {
	stride := 1 + len(s.task.Seeds)/maxSeeds
	for i, seed := range s.task.Seeds {
		seed.Input = s.withReceiver(seed.Input)
		isSkipped := seed.Line == 0 && (i%stride != 0 || s.isDone())
		isRepeat := s.corpus.has(seed.Input) && seed.Want.Is(value.Absent)
		if !isSkipped && !isRepeat {
			if err := s.runSeed(ctx, seed); err != nil {
				return err
			}
		}
		s.noteOrigin(seed)
	}
	return nil
}

func (s *search) runSeed(ctx context.Context, seed Seed) error {
	t, err := s.runCase(ctx, seed.Input, seed.tier(), seed.Line)
	if err != nil {
		return err
	}
	// What the other side cannot take may be an option, without which the rest is still a good seed.
	if t.mismatch != nil && !s.isForeign(seed.Input) {
		if err := s.runNew(ctx, seed.Input.WithoutOptional(), seed.tier()); err != nil {
			return err
		}
	}
	if s.found.WrongWant == "" {
		s.found.WrongWant = seed.unmet(t.original)
	}
	return nil
}
