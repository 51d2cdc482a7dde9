package search

// The phase in this file compares functions that share a state, such as a counter or a registry in their module.
// No input can undo what a call has done there, so each sequence of calls gets new processes.

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"

	"vouch/runtime/compare/gen"
	"vouch/runtime/compare/match"
	"vouch/runtime/compare/protocol"
	"vouch/runtime/compare/value"
)

const (
	moduleSequences = 6
	// callsPerFunction is how many of its calls each function has in the sequences.
	callsPerFunction = 3
	maxModuleCalls   = 60
	maxModuleTries   = 40
)

// A moduleCall is one that a function's search has made.
type moduleCall struct {
	gen.Call
	search *search
}

// moduleCalls returns a few calls of each plain function that has worked. Each is also
// there with the first argument of the others, since calls that share a state mostly share a key.
func (p *Pair) moduleCalls() []moduleCall {
	var calls []moduleCall
	for _, s := range p.unfinished {
		if c := s.subject.Callable; c == nil || c.Role != protocol.Function || s.task.SeedsOnly {
			continue
		}
		count := 0
		for _, t := range s.corpus.agreed {
			isPlain := len(t.input.Calls) == 1 && !t.input.HasWorld() && len(t.uses()) == 0 && !t.HasEffects
			if isPlain && !match.Failed(t.original.last()) && t.input.Last().IsShort() && count < callsPerFunction {
				count++
				calls = append(calls, moduleCall{t.input.Last(), s})
			}
		}
	}
	for _, c := range slices.Clone(calls) {
		i := slices.IndexFunc(calls, func(first moduleCall) bool {
			return len(c.Args) > 0 && len(first.Args) > 0 && first.Args[0].Kind == c.Args[0].Kind
		})
		if i >= 0 && c.Args[0].Is(value.String, value.Int) && calls[i].Callable != c.Callable {
			calls = append(calls, moduleCall{gen.Sequence(c.Call).WithArg(0, 0, calls[i].Args[0]).Last(), c.search})
		}
	}
	return calls
}

func sequenceOf(calls []moduleCall) gen.Input {
	var in gen.Input
	for _, c := range calls {
		in.Calls = append(in.Calls, c.Call)
	}
	return in
}

// runModuleSequences runs random sequences of the calls, if repeating them shows that either side has a state.
func (p *Pair) runModuleSequences(ctx context.Context) error {
	calls := p.moduleCalls()
	if len(calls) == 0 {
		return nil
	}
	s := calls[0].search
	random := rand.New(rand.NewPCG(s.task.RandomSeed, 0))
	sequence := spread(calls, maxModuleCalls/2)
	sequence = slices.Concat(sequence, sequence)
	for n := range moduleSequences {
		t, err := p.try(ctx, s.subject, sequenceOf(sequence), writtenEffort)
		if err != nil || n == 0 && t.Difference == nil && !keepsState(t) {
			return err
		}
		if keepsState(t) {
			p.withdrawUnsettled()
		}
		s.enter("the module's state")
		s.phase.Inputs++
		if t.Difference != nil && !t.Difference.IsMinor && n > 0 {
			return p.reportSequence(ctx, sequence[:t.Difference.Step+1])
		}
		p.Original.cover(t.original)
		p.Other.cover(t.other)
		p.restart()
		if t.Difference != nil {
			continue // the first ran after all that the searches have done, and is run again
		}
		sequence = nil
		for range maxModuleCalls {
			c := calls[random.IntN(len(calls))]
			sequence = append(sequence, slices.Repeat([]moduleCall{c}, 1+random.IntN(2)*random.IntN(2))...)
		}
	}
	return nil
}

// reportSequence drops the calls that a difference at the last does not need, and makes a witness if it is real.
func (p *Pair) reportSequence(ctx context.Context, sequence []moduleCall) error {
	last := sequence[len(sequence)-1]
	s := last.search
	tries := 0
	for size := len(sequence) / 2; size > 0; size /= 2 {
		for end := len(sequence) - 1; end > 0 && tries < maxModuleTries; end -= size {
			end = min(end, len(sequence)-1)
			shorter := slices.Delete(slices.Clone(sequence), max(0, end-size), end)
			tries++
			p.restart()
			t, err := p.try(ctx, s.subject, sequenceOf(shorter), writtenEffort)
			if err != nil {
				return err
			}
			if t.Difference != nil && t.Difference.Step == len(shorter)-1 {
				sequence = shorter
			}
		}
	}
	p.restart()
	t, err := p.try(ctx, s.subject, sequenceOf(sequence), writtenEffort)
	if err != nil || t.Difference == nil || t.doubt != "" {
		return err
	}
	t, isReal, err := p.confirm(ctx, s.subject, t)
	// A call that differs by itself is one that its own search has weighed.
	if err == nil && isReal && t.Difference.Step > 0 {
		s.enter("the module's state")
		s.phase.Witnesses++
		if t.guessedSteps == "" {
			s.addWitness(t, failing)
		} else {
			s.addWitness(t, doubtful)
		}
	}
	return err
}

// An unsettled difference has shown only while the sides had not had the same calls.
type unsettled struct {
	found  *Findings
	caveat string
}

// noteUnsettled adds a caveat for one, which is taken back if the original turns out to keep state.
func (s *search) noteUnsettled(t trial) {
	s.found.Dropped++
	isOfSearch := func(u unsettled) bool { return u.found == s.found }
	if !slices.ContainsFunc(s.pair.unsettled, isOfSearch) {
		caveat := fmt.Sprintf("the sides differed on %s, but only after other calls", showInput(t.input))
		s.addCaveat(caveat)
		s.pair.unsettled = append(s.pair.unsettled, unsettled{s.found, caveat})
	}
}

// withdrawUnsettled takes those caveats back, since sequences of calls in new processes will tell.
func (p *Pair) withdrawUnsettled() {
	for _, u := range p.unsettled {
		u.found.Caveats = slices.DeleteFunc(u.found.Caveats, func(caveat string) bool { return caveat == u.caveat })
	}
	p.unsettled = nil
}
