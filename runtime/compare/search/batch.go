package search

// This file runs generated inputs in batches. While the other side runs one batch, the original runs the next.

import (
	"cmp"
	"context"
	"slices"
	"sync"

	"vouch/runtime/compare/gen"
	"vouch/runtime/compare/match"
	"vouch/runtime/compare/protocol"
	"vouch/shell/bug"
)

// A batch doubles while its inputs are quick, and shrinks again after a slow one, of which it may hold many more.
const (
	minBatch = 8
	maxBatch = 256
	// maxBatchWeight bounds its calls and values, and so the memory that its observations take.
	maxBatchWeight = 4000
)

// slowInputsAllowed is how many inputs may be too slow before those as large are avoided.
// The first few may have been slow for some other reason than their size.
// For the same reason, one of so many of those is still tried.
const (
	slowInputsAllowed = 5
	slowInputsPerTry  = 40
)

// runAll runs those of inputs that have not been tried.
func (s *search) runAll(ctx context.Context, inputs []gen.Input, level tier) error {
	inputs = slices.DeleteFunc(inputs, func(in gen.Input) bool {
		return !s.generator.Fits(in) || !s.corpus.markTried(in)
	})
	return s.tryAll(ctx, inputs, func(t trial) { s.file(t, level, 0) })
}

// tryAll gives inputs to both sides, and calls each with their trials in order.
// It leaves out those that are likely to be slow, and the rest if the search is done.
func (s *search) tryAll(ctx context.Context, inputs []gen.Input, each func(trial)) error {
	var current []trial
	for len(inputs)+len(current) > 0 && !s.isDone() {
		batch, rest := s.nextBatch(inputs)
		options := s.pair.originalOptions(protocol.Quick)
		faults := s.faults
		var finished []trial
		var next []trial
		var unfinished []gen.Input
		var originalErr error
		var wg sync.WaitGroup
		wg.Go(func() {
			originalErr = bug.Catch(func() (err error) {
				next, unfinished, err = s.pair.startTrials(ctx, batch, options)
				return err
			})
		})
		err := bug.Catch(func() (err error) {
			finished, err = s.finishTrials(ctx, current)
			// Most are filed while the original is busy. The rest may have to be run again.
			for ; len(finished) > 0 && !s.pair.mayRerun(finished[0]); finished = finished[1:] {
				each(finished[0])
			}
			return err
		})
		wg.Wait()
		if err = cmp.Or(err, originalErr); err != nil {
			return err
		}
		if err := s.rerun(ctx, finished, each); err != nil {
			return err
		}
		// A hang is confirmed at once, since every input like it costs another wait.
		if s.faults > faults {
			if err := s.findWitnesses(ctx, 1); err != nil {
				return err
			}
		}
		s.adjustBatch(next)
		current = next
		inputs = rest
		if len(unfinished) > 0 {
			inputs = slices.Concat(unfinished, rest)
		}
	}
	return nil
}

// mayRerun reports whether a trial of a batch may have lacked a folder, or may differ only in noise.
func (p *Pair) mayRerun(t trial) bool {
	usesFiles := slices.ContainsFunc(t.uses(), protocol.Use.IsOfFile) || t.input.World.Files != nil
	return usesFiles || p.mayHaveNoise(t) || p.mayBeRandom(t)
}

// rerun runs those of trials again that need it, and calls each with all of them.
func (s *search) rerun(ctx context.Context, trials []trial, each func(trial)) error {
	for _, t := range trials {
		var err error
		// The pair may have moved to a folder between the runs of the two sides.
		if s.pair.provideFor(t) || t.isCompared() && t.original.InFolder != t.other.InFolder {
			t, err = s.pair.try(ctx, s.subject, t.input, generatedEffort)
		} else {
			err = s.pair.discountNoise(ctx, s.subject, &t)
		}
		if err != nil {
			return err
		}
		each(t)
	}
	return nil
}

func (s *search) nextBatch(inputs []gen.Input) (batch, rest []gen.Input) {
	isCostly := s.timeouts+s.faults > 1
	avoidsSlow := isCostly || s.slowInputs+s.heavyInputs > slowInputsAllowed
	weight := 0
	for len(inputs) > 0 && len(batch) < s.batchSize && weight < maxBatchWeight {
		if !avoidsSlow || !s.generator.IsTooSlow(inputs[0]) || !isCostly && s.random.IntN(slowInputsPerTry) == 0 {
			batch = append(batch, s.pair.normalized(inputs[0]))
			weight += inputs[0].Weight() + len(inputs[0].Calls)
		}
		inputs = inputs[1:]
	}
	return batch, inputs
}

func (s *search) adjustBatch(trials []trial) {
	isSlow := func(t trial) bool { return t.original.Work >= heavyWork || t.dropped != nil && t.dropped.isSlow }
	// A program gains nothing from a large batch, and with small ones the two sides work at the same time.
	if s.subject.IsProgram() || slices.ContainsFunc(trials, isSlow) {
		s.batchSize = max(minBatch, s.batchSize/4)
	} else if len(trials) == s.batchSize {
		s.batchSize = min(maxBatch, 2*s.batchSize)
	}
}

// startTrials gives a batch to the original. It also returns the inputs that are still to be run: those
// after one that ended the process, and the start of a sequence in which a later call cannot be compared.
func (p *Pair) startTrials(
	ctx context.Context, batch []gen.Input, options protocol.Options,
) (trials []trial, unfinished []gen.Input, err error) {
	if len(batch) == 0 {
		return nil, nil, nil
	}
	requests := make([]protocol.Input, len(batch))
	for i, in := range batch {
		requests[i] = in.Request()
	}
	options.StopsAtFault = true
	observations, err := p.Original.Run(ctx, requests, options)
	for i, o := range observations {
		t := trial{input: batch[i], original: result{o}}
		step, dropped := firstUnusable(t.input, t.original)
		switch {
		case dropped == nil:
			t.input = t.input.Prefix(len(o.Outcomes))
		case step > 1 && !dropped.isSlow:
			unfinished = append(unfinished, t.input.Prefix(step))
			continue
		}
		t.dropped = dropped
		trials = append(trials, t)
	}
	return trials, append(unfinished, batch[len(observations):]...), err
}

// finishTrials gives the other side the inputs that the original could use.
func (s *search) finishTrials(ctx context.Context, trials []trial) ([]trial, error) {
	var bound []*trial
	for i := range trials {
		if t := &trials[i]; t.dropped == nil {
			if _, ok := s.pair.bind(t, bindingsFor(s.subject, t.input)); ok {
				bound = append(bound, t)
			}
		}
	}
	const faultsPerBatch = 2
	for limit := s.faults + faultsPerBatch; len(bound) > 0 && s.faults < limit; {
		n, err := s.runOther(ctx, bound)
		if err != nil {
			return nil, err
		}
		bound = bound[n:]
	}
	for i := range trials {
		if len(bound) > 0 && bound[0] == &trials[i] {
			return trials[:i], nil // the other side has not run the rest
		}
	}
	return trials, nil
}

// runOther runs trials on the other side until one ends its process, and returns how many it has run.
// The batch has a small budget and the first bindings, so an input that needs more is run again by itself.
func (s *search) runOther(ctx context.Context, trials []*trial) (int, error) {
	p := s.pair
	requests := make([]protocol.Input, len(trials))
	for i, t := range trials {
		requests[i] = t.request
	}
	options := protocol.Options{Budget: protocol.Quick, Timeout: otherTimeout, Locale: p.locale, StopsAtFault: true}
	observations, err := p.Other.Run(ctx, requests, options)
	for i := 0; i < len(observations) && err == nil; i++ {
		t := trials[i]
		t.other = result{observations[i]}
		isUnsettled := t.other.isOverBudget() || slices.ContainsFunc(t.other.Outcomes, mayBeRefusal)
		switch {
		case isUnsettled:
			timeout := max(otherTimeout, maxSlowdown*t.original.Took)
			err = p.tryOther(ctx, s.subject, t, protocol.Options{Timeout: timeout})
		default:
			t.compare(s.subject)
		}
		if t.other.Fault != nil {
			s.faults++
			return i + 1, err
		}
	}
	return len(observations), err
}

// mayBeRefusal reports whether an outcome may only show that the other side's types do not take the arguments.
func mayBeRefusal(o protocol.Outcome) bool {
	return match.IsMismatch(o) || o.FailedWith(protocol.NullDereference)
}
