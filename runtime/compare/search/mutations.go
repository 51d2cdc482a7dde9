package search

// The phases in this file run inputs that are made from the corpus.

import (
	"context"
	"slices"

	"vouch/runtime/compare/gen"
	"vouch/runtime/compare/match"
	"vouch/runtime/compare/protocol"
)

const (
	nearInputs = 300
	// programInputs is how many inputs a program gets at a time, since each may take a process.
	programInputs = 40
	// wideInputs is how many make one turn, after which the new inputs of the corpus are built on.
	wideInputs = 1500

	newestBases = 8

	// maxHazardBases is how many inputs of the corpus get every hazard.
	maxHazardBases = 3
	hazardWork     = 4000
	// In one turn, so many inputs have their operands used, until those made from them have cost so much.
	operandsPerTurn = 24
	operandWork     = 2000
)

// runNear has the generator learn from the corpus, and runs mutations that look like it.
// A witness among those is easier to read than most that come later.
func (s *search) runNear(ctx context.Context) error {
	count := nearInputs
	if s.subject.IsProgram() {
		s.generator.LearnLayout(s.corpus.written)
		count = programInputs
	}
	if s.isTool() {
		count = 0
	}
	s.generator.Learn(s.corpus.Corpus)
	s.hasLearned = true
	return s.runAll(ctx, repeat(count, func() gen.Input { return s.generator.Near(s.corpus.Pool) }), near)
}

func repeat(n int, next func() gen.Input) []gen.Input {
	inputs := make([]gen.Input, n)
	for i := range inputs {
		inputs[i] = next()
	}
	return inputs
}

// runHazards puts every hazard into the few inputs that get furthest into the code.
func (s *search) runHazards(ctx context.Context) error {
	if s.isTool() {
		return nil
	}
	if s.subject.IsProgram() {
		return s.runAll(ctx, s.generator.Hazards(s.corpus.Corpus[0]), edge)
	}
	trials := slices.Clone(s.corpus.novel)
	slices.SortStableFunc(trials, func(a, b trial) int { return depthOf(b) - depthOf(a) })
	limit := s.work + hazardWork*s.share()
	for _, t := range trials[:min(len(trials), maxHazardBases)] {
		if s.work > limit {
			break
		}
		if err := s.runAll(ctx, s.generator.Hazards(t.input), wide); err != nil {
			return err
		}
	}
	return nil
}

// runPatterns tries strings that the regular expressions of the original's file match.
func (s *search) runPatterns(ctx context.Context) error {
	bases := slices.Concat(s.corpus.Productive, s.corpus.Corpus)
	return s.runAll(ctx, s.generator.Matching(bases[0], s.task.Code.File), wide)
}

// depthOf ranks a trial by the branches that it takes. One that ends in an error comes after all that do not.
func depthOf(t trial) int {
	if t.original.last().Error != nil {
		return 0
	}
	return 1 + len(t.original.Signal.Branches) + len(t.other.Signal.Branches)
}

// runOperands asks both sides what some inputs are compared with, and tries those values. It takes the newest of
// the corpus, which have got furthest. Others are drawn at random, since a boundary may matter only in some setting.
func (s *search) runOperands(ctx context.Context) error {
	limit := s.work + operandWork
	s.workLimit = min(s.workLimit, limit+operandWork) // the inputs from one that is large may cost far more
	for n := 0; n < operandsPerTurn && len(s.corpus.unsteered) > 0 && s.work < limit && !s.isDone(); n++ {
		last := len(s.corpus.unsteered) - 1
		base := s.corpus.unsteered[last]
		s.corpus.unsteered = s.corpus.unsteered[:last]
		if err := s.steer(ctx, base); err != nil {
			return err
		}
	}
	limit = s.work + operandWork/4
	for n := 0; n < operandsPerTurn && len(s.corpus.recent) > 0 && s.work < limit && !s.isDone(); n++ {
		if err := s.steer(ctx, s.corpus.recent[s.random.IntN(len(s.corpus.recent))]); err != nil {
			return err
		}
	}
	return nil
}

func (s *search) steer(ctx context.Context, base gen.Input) error {
	operands, err := s.pair.operandsOf(ctx, s.subject, base)
	if err != nil {
		return err
	}
	s.work++
	inputs, byKey := s.generator.Steered(base, operands)
	s.corpus.unsteered = append(s.corpus.unsteered, byKey...)
	return s.runAll(ctx, inputs, wide)
}

// operandsOf returns the operands of both sides' comparisons on an input.
func (p *Pair) operandsOf(ctx context.Context, s *match.Subject, in gen.Input) ([]protocol.Operands, error) {
	options := p.originalOptions(protocol.Quick)
	options.Detail = protocol.WithOperands
	in = p.normalized(in)
	ours, err := p.Original.run(ctx, in, options)
	t := trial{input: in, original: ours}
	_, ok := p.bind(&t, bindingsFor(s, in))
	if err != nil || !ok || ours.Fault != nil {
		return ours.Signal.Operands, err
	}
	theirs, err := p.Other.runRequest(ctx, t.request, options)
	return slices.Concat(ours.Signal.Operands, theirs.Signal.Operands), err
}

// runWide runs one turn of wide inputs.
func (s *search) runWide(ctx context.Context) error {
	if s.task.Progress != nil {
		s.task.Progress(s.found.Agreed)
	}
	pool := s.corpus.Pool
	if s.isTool() {
		return s.runWideCommands(ctx)
	}
	if s.subject.IsProgram() {
		s.work += programInputs * heavyWork // also if it has few inputs, or all are quick
		return s.runAll(ctx, repeat(programInputs, func() gen.Input { return s.generator.Near(pool) }), near)
	}
	// Most changes spoil a parser's input, so those that it took count twice.
	bases := shortestFirst(slices.Concat(pool.Corpus, pool.Productive))
	count := s.scaled(wideInputs)
	if s.isClass() {
		// The newest have reached the deepest states, so they are drawn however long they are.
		newest := min(newestBases, 1+len(bases)/10, len(pool.Corpus))
		bases = slices.Concat(pool.Corpus[len(pool.Corpus)-newest:], bases)
		count /= 4
	}
	s.corpus.recent = nil
	before := s.phase.Inputs
	err := s.runAll(ctx, repeat(count, func() gen.Input { return s.generator.Wide(pool, bases) }), wide)
	// An input that was not run has still been made. A subject with few inputs would otherwise never end.
	s.work += float64(count-(s.phase.Inputs-before)) / 2
	s.isExhausted = s.phase.Inputs == before
	return err
}

// shortestFirst orders inputs by the length of their text. A long one costs more to run, and so is drawn less often.
// Of those that are very long, only a few are kept.
func shortestFirst(inputs []gen.Input) []gen.Input {
	const longText, shortPerLong = 400, 20
	type sized struct {
		gen.Input
		length int
	}
	var all []sized
	for _, in := range inputs {
		all = append(all, sized{in, len(in.String())})
	}
	slices.SortStableFunc(all, func(a, b sized) int { return a.length - b.length })
	limit := max(longText, 4*all[0].length)
	var ordered []gen.Input
	long := 0
	for _, in := range all {
		if in.length > limit {
			long++
		}
		if long*shortPerLong <= len(ordered) {
			ordered = append(ordered, in.Input)
		}
	}
	return ordered
}
