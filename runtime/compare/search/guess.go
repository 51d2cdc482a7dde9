package search

// The phases in this file find first inputs for whatever has no seed.

import (
	"context"
	"slices"
	"strconv"
	"strings"

	"vouch/runtime/compare/gen"
	"vouch/runtime/compare/match"
	"vouch/runtime/compare/protocol"
	"vouch/runtime/compare/value"
)

// A guess at untyped parameters is scored by running its first few calls on the original.
const (
	scoredCalls  = 3
	scorePerCall = 10 // for a call that works, besides one for each branch that it takes
	goodScore    = scoredCalls * scorePerCall
)

// guess runs typical calls of each callable that the written inputs do not show.
func (s *search) guess(ctx context.Context) error {
	if s.subject.IsProgram() {
		return s.guessProgram(ctx)
	}
	for _, d := range s.subject.Domains {
		if s.isDone() || d.HasExampleIn(s.corpus.written) {
			continue
		}
		var setUp gen.Input
		if s.isClass() && !d.IsMaker {
			if len(s.corpus.Corpus) == 0 {
				return nil // no object could be made
			}
			setUp = s.corpus.Corpus[0].Prefix(1)
		}
		if err := s.guessCalls(ctx, d, setUp); err != nil {
			return err
		}
	}
	return nil
}

// guessFromCalledCode guesses again, now that the first calls have shown what else of the project the subject runs.
func (s *search) guessFromCalledCode(ctx context.Context) error {
	called := s.task.CalledCode(s.entered[0], s.entered[1])
	if strings.Contains(s.code.Text, called.Text) && strings.Contains(s.code.OtherText, called.OtherText) {
		return nil
	}
	s.useCode(Code{
		Text:           s.code.Text + called.Text,
		OtherText:      s.code.OtherText + called.OtherText,
		ReadsStdin:     s.code.ReadsStdin || called.ReadsStdin,
		ReadsArguments: s.code.ReadsArguments || called.ReadsArguments,
	})
	return s.guess(ctx)
}

// guessCalls runs typical calls of one callable and their variants, each after the calls of setUp.
func (s *search) guessCalls(ctx context.Context, d *gen.Domain, setUp gen.Input) error {
	inputs, err := s.typicalInputs(ctx, d, setUp)
	if err != nil {
		return err
	}
	for _, in := range slices.Concat(inputs, s.generator.Variants(inputs)) {
		if s.isDone() {
			break
		}
		if err := s.runNew(ctx, in, guessed); err != nil {
			return err
		}
	}
	d.IsGuessed = true
	return nil
}

// typicalInputs returns the typical calls under the guess of types with which the original does best.
func (s *search) typicalInputs(ctx context.Context, d *gen.Domain, setUp gen.Input) ([]gen.Input, error) {
	var best []gen.Input
	bestScore := -1
	for guess := range d.Guesses() {
		calls, lacking := d.Typical(guess)
		switch {
		case lacking != nil && lacking.Name == value.On:
			s.found.Obstacle = "no object of its class could be made on both sides"
			return nil, nil
		case lacking != nil:
			s.found.Obstacle = "no value can be made for its parameter " + lacking.Name
			return nil, nil
		}
		inputs := afterSetUp(setUp, calls)
		if d.Guesses() == 1 {
			return inputs, nil
		}
		score, err := s.score(ctx, inputs[:scoredCalls])
		if err != nil {
			return nil, err
		}
		if score > bestScore {
			best = inputs
			bestScore = score
		}
		// A language that converts arguments works with any type, and only takes more branches with the right one.
		// There, every type gets its turn for the first parameter.
		if score >= goodScore && (s.pair.Original.Traits.RejectsWrongTypes || guess >= d.GuessesPerParam()) {
			break
		}
	}
	return best, nil
}

func afterSetUp(setUp gen.Input, calls []gen.Call) []gen.Input {
	var inputs []gen.Input
	for _, c := range calls {
		inputs = append(inputs, gen.Sequence(append(slices.Clone(setUp.Calls), c)...).InWorldOf(setUp))
	}
	return inputs
}

func (s *search) score(ctx context.Context, inputs []gen.Input) (int, error) {
	score := 0
	for _, in := range inputs {
		r, err := s.pair.Original.run(ctx, s.pair.normalized(in), quickRun)
		if err != nil {
			return 0, err
		}
		// A call that looks for a file of the name that it was given may work once that is there.
		isName := func(v value.Value) bool {
			isLookedFor := func(use protocol.Use) bool { return use.IsOfFile() && use.Name == v.Text }
			return isString(v) && slices.ContainsFunc(r.Signal.Uses, isLookedFor)
		}
		works := r.completes(in) && unusable(in.Last(), r.last()) == nil && !match.Failed(r.last())
		if works || in.Last().Contains(isName) {
			score += scorePerCall + len(r.Signal.Branches)/2
		}
	}
	return score, nil
}

// guessProgram tries common forms of input until the original takes one.
func (s *search) guessProgram(ctx context.Context) error {
	hasStart := func() bool { return len(s.corpus.Corpus) > 0 || len(s.differences) > 0 || mayBeTool(s) }
	if hasStart() {
		return nil
	}
	if !s.code.ReadsStdin && !s.code.ReadsArguments {
		_, err := s.run(ctx, gen.Program(""), written)
		return err
	}
	// If a program reads on past input of the wrong form, what it makes of a guess proves little.
	level := edge
	if s.pair.Original.Traits.RejectsMalformedInput {
		level = guessed
	}
	for _, text := range gen.ProgramGuesses() {
		in := gen.Program(text)
		if !s.code.ReadsStdin {
			in = gen.Program("", strings.Fields(text)...)
		}
		if _, err := s.run(ctx, in, level); err != nil {
			return err
		}
		if hasStart() {
			return s.guessArgumentCounts(ctx, in)
		}
	}
	return nil
}

// guessArgumentCounts adds arguments to a guess that a program has taken. If the original
// makes anything of some of those, and does not only ignore or refuse them, each count is compared.
func (s *search) guessArgumentCounts(ctx context.Context, first gen.Input) error {
	const maxAdded = 6
	if !s.code.ReadsArguments || mayBeTool(s) {
		return nil
	}
	sc := &screen{search: s, paths: map[uint64]bool{}}
	var inputs []gen.Input
	argv := first.World.Argv
	for n := range maxAdded + 1 {
		in := gen.Program(string(first.World.Stdin), argv...)
		if _, err := sc.try(ctx, in); err != nil {
			return err
		}
		inputs = append(inputs, in)
		argv = append(slices.Clip(argv), strconv.Itoa(n+1))
	}
	if len(sc.accepted) < 2 {
		return nil
	}
	return s.runAll(ctx, inputs, guessed)
}
