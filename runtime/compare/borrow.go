package compare

import (
	"context"
	"slices"

	"vouch/runtime/compare/value"
)

// maxBorrowed bounds the strings that are borrowed for one parameter.
const maxBorrowed = 30

// makesSense reports whether the original has a result for in.
func (e *exploration) makesSense(ctx context.Context, in input) (bool, error) {
	r, err := e.original.run(ctx, in, quick, quickTimeout)
	n := len(r.outcomes)
	return err == nil && n == len(in) && r.outcomes[n-1].Error == "" && !r.outcomes[n-1].Value.Is(value.Null, value.Absent), err
}

// borrow is for a function that has no use for ordinary strings, such as a
// parser. No mutation would hit on its grammar, but its project's docs, tests
// and code quote many strings that it takes, or it takes an everyday format.
func (e *exploration) borrow(ctx context.Context) error {
	if e.name == "" || e.isClass() || e.first == nil || len(e.known) > maxBorrowed || e.done() {
		return nil
	}
	texts := slices.Concat(e.mutator.constants.strings, e.quoted, allFormatted())
	base, err := e.sensibleBase(ctx, texts)
	if base == nil || err != nil {
		return err
	}
	for i, arg := range base[0].args {
		if !arg.Is(value.String) {
			continue
		}
		if takesAny, err := e.makesSense(ctx, base.withArg(0, i, value.OfString("hello world"))); err != nil {
			return err
		} else if takesAny {
			continue
		}
		// Strings of one form teach less than strings of many.
		taken, forms := 0, map[string]int{}
		for _, text := range texts {
			in := base.withArg(0, i, value.OfString(text))
			if taken == maxBorrowed || e.done() || e.tried[in.String()] || forms[pattern(text)] > 2 && pattern(text) != "a" {
				continue
			}
			ok, err := e.makesSense(ctx, in)
			if ok {
				taken, forms[pattern(text)] = taken+1, forms[pattern(text)]+1
				_, err = e.run(ctx, in, guessed, Case{})
			}
			if err != nil {
				return err
			}
		}
	}
	return nil
}

// sensibleBase returns an input that the original has a result for. If it must
// find one, it drops from the corpus those guesses that it had none for.
func (e *exploration) sensibleBase(ctx context.Context, texts []string) (input, error) {
	model := append(slices.Clip(e.corpus), e.first)[0]
	if !value.OfList(model[0].args...).Contains(func(v value.Value) bool { return v.Is(value.String) }) {
		return nil, nil
	}
	candidates := slices.Clone(e.corpus[:min(len(e.corpus), maxBorrowed)])
	own := len(candidates)
	for _, text := range texts {
		candidates = append(candidates, model.mapped(func(v value.Value) value.Value {
			if v.Is(value.String) {
				v.Text = text
			}
			return v
		}))
	}
	for i, in := range candidates {
		if ok, err := e.makesSense(ctx, in); err != nil || ok && i < own {
			return in, err
		} else if ok {
			e.corpus = slices.Clone(e.known)
			_, err := e.run(ctx, in, guessed, Case{})
			return in, err
		}
	}
	return nil, nil
}
