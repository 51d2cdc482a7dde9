package search

// This file decides whether a difference is real. It is if it shows again in new processes,
// and the original gives the same result every time.

import (
	"context"
	"slices"
	"strings"
	"time"

	"vouch/runtime/compare/gen"
	"vouch/runtime/compare/match"
	"vouch/runtime/compare/protocol"
	"vouch/runtime/compare/value"
)

const (
	// maxOtherRetries is how often the other side is run again for a difference that shows
	// only some of the time, as one that depends on the order of a map does.
	maxOtherRetries = 8

	newProcesses = 10

	// How often the original is repeated: a quick function, a quick program, and a slow one of either.
	quickRepeats   = 200
	programRepeats = 12
	slowRepeats    = 3
	quickOriginal  = 10 * time.Millisecond
)

func (p *Pair) restart() {
	p.Original.Restart()
	p.Other.Restart()
	p.isOutOfStep = false
}

// confirm repeats a trial that showed a difference, and returns the new trial and whether the difference is real.
func (p *Pair) confirm(ctx context.Context, s *match.Subject, first trial) (trial, bool, error) {
	p.restart()
	t, err := p.try(ctx, s, first.input, confirmEffort)
	if err != nil || t.dropped != nil {
		return t, false, err
	}
	if t.runs > 0 && t.Difference != nil {
		isReal, err := p.drawsAlike(ctx, s, t)
		return t, isReal, err
	}
	hasRepeated := match.Repeats(first.original.Observation, t.original.Observation)
	t.otherVaries = hasOtherVaried(first, t)
	if hasRepeated {
		err = p.retryOther(ctx, s, &t)
	}
	if err != nil || t.Difference == nil {
		return t, false, err
	}
	// An original that varies within one process may only have state, so new processes have the last word.
	isSteady := false
	if hasRepeated {
		isSteady, err = p.originalRepeats(ctx, t)
	}
	if err == nil && !isSteady {
		isSteady, err = p.differsInNewProcesses(ctx, s, t)
	}
	return t, isSteady, err
}

// hasOtherVaried reports whether the other side has differed in two ways in two trials of one input.
// One that hangs or crashes may always do so in several.
func hasOtherVaried(first, second trial) bool {
	if first.other.Fault != nil || second.other.Fault != nil || first.Difference == nil {
		return false
	}
	if second.Difference == nil {
		return true
	}
	isSameStep := first.Difference.Step == second.Difference.Step
	return isSameStep && !value.Equal(first.Difference.Other, second.Difference.Other)
}

// differsInNewProcesses reports whether several new pairs of processes all give the original's result and a difference.
func (p *Pair) differsInNewProcesses(ctx context.Context, s *match.Subject, t trial) (bool, error) {
	for range newProcesses {
		p.restart()
		again, err := p.try(ctx, s, t.input, confirmEffort)
		if err != nil || again.Difference == nil || !match.Repeats(t.original.Observation, again.original.Observation) {
			return false, err
		}
	}
	return true, nil
}

// retryOther runs the calls of a trial in new processes of the other side, until they differ.
func (p *Pair) retryOther(ctx context.Context, s *match.Subject, t *trial) error {
	for n := 0; n < maxOtherRetries && t.Difference == nil && t.mismatch == nil; n++ {
		p.Other.Close()
		p.isOutOfStep = true
		if t.input.IsProgram() {
			return nil
		}
		if err := p.tryOther(ctx, s, t, protocol.Options{Timeout: confirmTimeout}); err != nil {
			return err
		}
		if err := p.discountNoise(ctx, s, t); err != nil {
			return err
		}
	}
	return nil
}

// originalRepeats reports whether the original gives a trial's result several more times.
func (p *Pair) originalRepeats(ctx context.Context, t trial) (bool, error) {
	repeats := quickRepeats
	if t.original.Took > quickOriginal {
		repeats = slowRepeats
	} else if t.input.IsProgram() {
		repeats = programRepeats
	}
	p.isOutOfStep = true
	for range repeats {
		again, err := p.Original.run(ctx, t.input, p.originalOptions(protocol.Full))
		if err != nil || !match.Repeats(t.original.Observation, again.Observation) {
			return false, err
		}
	}
	return true, nil
}

// confirm is Pair.confirm, and also finds a difference that needs the input before it.
// The other side may have kept something from that call.
func (s *search) confirm(ctx context.Context, first trial, previous *gen.Input) (trial, bool, error) {
	t, isReal, err := s.pair.confirm(ctx, s.subject, first)
	hasVanished := err == nil && t.dropped == nil && t.Difference == nil && !first.other.timedOut()
	isFunction := !s.isClass() && !first.input.IsProgram()
	if !hasVanished || !isFunction || previous == nil {
		return t, isReal, err
	}
	s.pair.restart()
	both := gen.Sequence(slices.Concat(previous.Calls, first.input.Calls)...).InWorldOf(first.input)
	t, err = s.pair.try(ctx, s.subject, both, confirmEffort)
	if err != nil || t.Difference == nil {
		return t, false, err
	}
	return s.pair.confirm(ctx, s.subject, t)
}

// moreInput is put after a program's input, to see whether it reads that far.
var moreInput = strings.Repeat("\n3 5 2 1 4", 20)

// isCutShort reports whether a program wanted more than a generated input has. Some languages read past the end
// without complaint, and the output then changes if more is there. That says nothing about a program which
// reads all that it is given, as its first written input shows.
func (s *search) isCutShort(ctx context.Context, in gen.Input, level tier) (bool, error) {
	if !in.IsProgram() || !s.code.ReadsStdin && s.isTool() || level == written || len(s.corpus.written) == 0 {
		return false, nil
	}
	if readsAll, err := s.readsPastEnd(ctx, s.corpus.written[0]); readsAll || err != nil {
		return false, err
	}
	return s.readsPastEnd(ctx, in)
}

func (s *search) readsPastEnd(ctx context.Context, in gen.Input) (bool, error) {
	plain, err := s.pair.Original.run(ctx, in, quickRun)
	if err != nil {
		return false, err
	}
	extended := gen.Program(string(in.World.Stdin)+moreInput, in.World.Argv...).InWorldOf(in)
	withMore, err := s.pair.Original.run(ctx, extended, quickRun)
	return !match.Repeats(plain.Observation, withMore.Observation), err
}
