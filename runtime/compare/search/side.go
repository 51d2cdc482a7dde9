package search

import (
	"context"
	"slices"
	"time"

	"vouch/runtime/compare/gen"
	"vouch/runtime/compare/protocol"
)

// A Side is an executor, with what its inputs have done in its code.
type Side struct {
	protocol.Executor
	Traits Traits
	// Taken holds the entries and branches that inputs have taken.
	Taken map[int]bool
	// Caught says of each mutant that has been tried whether an input showed it.
	Caught map[int]bool

	folder folder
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

// NewSide returns a side that has run no input.
func NewSide(executor protocol.Executor, traits Traits) *Side {
	return &Side{Executor: executor, Traits: traits, Taken: map[int]bool{}, Caught: map[int]bool{}}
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
}

func (r result) timedOut() bool {
	return r.Fault != nil && r.Fault.Kind == protocol.TimedOut
}

func (r result) isOverBudget() bool {
	return slices.ContainsFunc(r.Outcomes, func(o protocol.Outcome) bool { return o.FailedWith(protocol.OverBudget) })
}

func (r result) last() protocol.Outcome {
	return r.Outcomes[len(r.Outcomes)-1]
}

// completes reports whether every call of an input has an outcome.
func (r result) completes(in gen.Input) bool {
	return len(r.Outcomes) == len(in.Calls)
}

func (s *Side) run(ctx context.Context, in gen.Input, options protocol.Options) (result, error) {
	return s.runRequest(ctx, in.Request(), options)
}

func (s *Side) runRequest(ctx context.Context, in protocol.Input, options protocol.Options) (result, error) {
	observations, err := s.Run(ctx, []protocol.Input{in}, options)
	if err != nil {
		return result{}, err
	}
	return result{observations[0]}, nil
}

// cover adds the branches of an input to those taken.
func (s *Side) cover(r result) {
	for site := range r.Signal.Taken() {
		s.Taken[site] = true
	}
}

// Entered returns the entries and branches of the functions that inputs have entered.
func (s *Side) Entered() []int {
	var entered []int
	sites := s.API().Sites
	isEntered := make([]bool, len(sites))
	for id, site := range sites {
		isEntered[id] = s.Taken[id] || site.Kind != protocol.Entry && isEntered[site.Parent]
		if isEntered[id] && site.IsBranch() {
			entered = append(entered, id)
		}
	}
	return entered
}

// Trace returns the calls that the side makes of its project's functions on an input, if its driver can tell.
func (s *Side) Trace(ctx context.Context, in gen.Input) ([]protocol.InnerCall, error) {
	r, err := s.run(ctx, in, tracedRun)
	return r.Trace, err
}
