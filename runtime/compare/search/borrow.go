package search

// The phase in this file is for a function that has no use for everyday strings, such as a parser.
// No mutation would hit on its grammar. But its project's docs, tests and code quote many strings
// that it takes, or else it takes a common format, so those are tried.

import (
	"context"
	"slices"

	"vouch/runtime/compare/gen"
	"vouch/runtime/compare/match"
	"vouch/runtime/compare/protocol"
	"vouch/runtime/compare/value"
)

const (
	// maxBorrowed bounds the strings for one parameter. A function with more written inputs than this needs none.
	maxBorrowed = 30
	// maxPerForm bounds the strings of one Pattern, which teach less than strings of many. Plain words are exempt.
	maxPerForm = 3
	wordForm   = "a"
)

func mayBorrow(s *search) bool {
	isFunction := !s.subject.IsProgram() && !s.isClass()
	hasFewSeeds := s.corpus.first != nil && len(s.corpus.written) <= maxBorrowed
	return mayGenerate(s) && !s.pair.Original.folder.isUsed && isFunction && hasFewSeeds && !s.isDone()
}

func isString(v value.Value) bool {
	return v.Is(value.String)
}

// isProductive reports whether the original returns a value for an input.
func (s *search) isProductive(ctx context.Context, in gen.Input) (bool, error) {
	r, err := s.pair.Original.run(ctx, s.pair.normalized(in), quickRun)
	return err == nil && r.completes(in) && hasResult(in, r), err
}

// hasResult reports whether an input's last call has returned a value, or made an object.
func hasResult(in gen.Input, r result) bool {
	isConstructor := !in.IsProgram() && in.Last().Callable.Role == protocol.Constructor
	hasChangedFile := func(e protocol.Effect) bool { return e.Name != "" }
	return match.HasValue(r.last()) || (isConstructor || slices.ContainsFunc(r.Effects, hasChangedFile)) && succeeds(r)
}

func (s *search) borrowStrings(ctx context.Context) error {
	texts := slices.Concat(s.generator.Constants().Strings, s.task.Quoted, gen.FormattedStrings())
	base, err := s.productiveBase(ctx, texts)
	if base == nil || err != nil {
		return err
	}
	for i, arg := range base.Calls[0].Args {
		if !isString(arg) {
			continue
		}
		takesAnyText, err := s.isProductive(ctx, base.WithArg(0, i, value.OfString("hello world")))
		if err == nil && !takesAnyText {
			err = s.borrowFor(ctx, *base, i, texts)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// borrowFor runs base with those of texts as its i'th argument for which the original returns a value.
func (s *search) borrowFor(ctx context.Context, base gen.Input, i int, texts []string) error {
	borrowed := 0
	byForm := map[string]int{}
	for _, text := range texts {
		if borrowed == maxBorrowed || s.isDone() {
			return nil
		}
		in := base.WithArg(0, i, value.OfString(text))
		form := gen.Pattern(text)
		if s.corpus.has(in) || byForm[form] >= maxPerForm && form != wordForm {
			continue
		}
		isProductive, err := s.isProductive(ctx, in)
		if isProductive {
			borrowed++
			byForm[form]++
			_, err = s.run(ctx, in, guessed)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// productiveBase returns an input with strings for which the original returns a value, or nil.
// If the corpus has none, it looks for one made of texts, which then replaces the guesses in the corpus.
func (s *search) productiveBase(ctx context.Context, texts []string) (*gen.Input, error) {
	known := s.corpus.Corpus
	template := *s.corpus.first
	if len(known) > 0 {
		template = known[0]
	}
	if !template.At(0).Contains(isString) {
		return nil, nil
	}
	if base, err := s.firstProductive(ctx, known[:min(len(known), maxBorrowed)]); base != nil || err != nil {
		return base, err
	}
	var candidates []gen.Input
	for _, text := range texts {
		candidates = append(candidates, withAllStrings(template, text))
	}
	base, err := s.firstProductive(ctx, candidates)
	if base == nil || err != nil {
		return nil, err
	}
	s.corpus.Corpus = slices.Clone(s.corpus.written)
	_, err = s.run(ctx, *base, guessed)
	return base, err
}

func (s *search) firstProductive(ctx context.Context, inputs []gen.Input) (*gen.Input, error) {
	for _, in := range inputs {
		if isProductive, err := s.isProductive(ctx, in); isProductive || err != nil {
			return &in, err
		}
	}
	return nil, nil
}

// withAllStrings returns an input with text in place of each of its strings, other than its receiver's.
func withAllStrings(in gen.Input, text string) gen.Input {
	for i, arg := range in.At(0).Args {
		in = in.WithArg(0, i, arg.Map(func(v value.Value) value.Value {
			if isString(v) {
				v.Text = text
			}
			return v
		}))
	}
	return in
}
