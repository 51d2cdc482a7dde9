package search

import (
	"context"
	"time"

	"vouch/runtime/compare/gen"
	"vouch/runtime/compare/protocol"
)

// A Side is an executor, with the lines that its inputs have reached.
type Side struct {
	protocol.Executor
	Traits Traits
	// Reached holds those in its own file.
	Reached map[int]bool
	// Elsewhere holds the lines of each function in another file that it has entered, and whether each was reached.
	Elsewhere map[protocol.Place]bool
}

// Traits are what the search needs to know of a side's language.
type Traits struct {
	// LacksBudget says that no count of steps stops an input, but only the clock.
	LacksBudget bool
	// RejectsWrongTypes says that untyped code fails on an argument of the wrong type, and does not convert it.
	RejectsWrongTypes bool
	// RejectsMalformedInput says that a program fails on input of the wrong form, and does not read on regardless.
	RejectsMalformedInput bool
	// HasOneNumberType says that 1.0 and 1 are the same value.
	HasOneNumberType bool
}

// NewSide returns a side that has reached no lines.
func NewSide(executor protocol.Executor, traits Traits) *Side {
	return &Side{Executor: executor, Traits: traits, Reached: map[int]bool{}, Elsewhere: map[protocol.Place]bool{}}
}

// Time limits for one input. The original's are backstops behind its budget of steps.
const (
	quickTimeout      = 1500 * time.Millisecond // for the original, on a generated input
	unbudgetedTimeout = quickTimeout / 4        // the same, where it has no budget
	fullTimeout       = 15 * time.Second        // for the original, on an input that somebody wrote
	otherTimeout      = time.Second             // for the other side
	confirmTimeout    = 3 * time.Second         // for the other side, where a difference would be reported
)

// The ways in which the original is run by itself.
var (
	quickRun  = protocol.Options{Budget: protocol.Quick, Timeout: quickTimeout}
	fullRun   = protocol.Options{Budget: protocol.Full, Timeout: fullTimeout}
	tracedRun = protocol.Options{Budget: protocol.Full, Timeout: fullTimeout, Detail: protocol.WithTrace}
)

// A result is what one side did with one input.
type result struct {
	protocol.Observation
	// newLines counts the lines that no earlier input had reached.
	newLines int
}

func (r result) timedOut() bool {
	return r.Fault != nil && r.Fault.Kind == protocol.TimedOut
}

func (r result) last() protocol.Outcome {
	return r.Outcomes[len(r.Outcomes)-1]
}

// completes reports whether every call of an input has an outcome.
func (r result) completes(in gen.Input) bool {
	return len(r.Outcomes) == len(in.Calls)
}

func (s *Side) run(ctx context.Context, in gen.Input, options protocol.Options) (result, error) {
	observations, err := s.Run(ctx, []protocol.Input{in.Request()}, options)
	if err != nil {
		return result{}, err
	}
	o := observations[0]
	return result{Observation: o, newLines: s.cover(o.Signal)}, nil
}

// cover adds a signal's lines to those reached, and returns how many are new.
func (s *Side) cover(signal protocol.Signal) int {
	newLines := 0
	for _, line := range signal.Lines {
		if !s.Reached[line] {
			s.Reached[line] = true
			newLines++
		}
	}
	for _, place := range signal.Entered {
		if _, isKnown := s.Elsewhere[place]; !isKnown {
			s.Elsewhere[place] = false
		}
	}
	for _, place := range signal.Reached {
		if !s.Elsewhere[place] {
			s.Elsewhere[place] = true
			newLines++
		}
	}
	return newLines
}

// Trace returns the calls that the side makes of its project's functions on an input, if its driver can tell.
func (s *Side) Trace(ctx context.Context, in gen.Input) ([]protocol.InnerCall, error) {
	r, err := s.run(ctx, in, tracedRun)
	return r.Trace, err
}
