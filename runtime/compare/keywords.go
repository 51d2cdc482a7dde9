package compare

// This file tells a keyword that the original refuses, as in a test of replace(v, unknown=1), from an option
// that the other side lacks. Both become parameters of a function with **kwargs as soon as a seed passes them.

import (
	"context"
	"slices"
	"strings"

	"vouch/runtime/compare/gen"
	"vouch/runtime/compare/protocol"
	"vouch/runtime/compare/value"
)

// madeUpKeyword is one that no original knows.
const madeUpKeyword = "no_such_keyword"

// excuseRefusedKeywords takes back a subject's caveats for the keywords that the original does not take either.
func (c *comparison) excuseRefusedKeywords(ctx context.Context, s *subject) error {
	for _, i := range s.UntakenKeywords() {
		isRefused, err := c.refusesKeyword(ctx, s, i)
		if err != nil {
			return err
		}
		if isRefused {
			s.ExcuseKeyword(i)
		}
	}
	return nil
}

// refusesKeyword reports whether the original fails on every seed
// that has its i'th parameter, and on one of them just because of that keyword's name.
func (c *comparison) refusesKeyword(ctx context.Context, s *subject, i int) (bool, error) {
	isDueToName := false
	for _, seed := range s.seeds {
		in := seed.Input.Prefix(1)
		if in.Last().Args[i].Is(value.Absent) {
			continue
		}
		failure, err := c.failureOn(ctx, in)
		if failure == nil {
			return false, err
		}
		if isDueToName {
			continue
		}
		isDueToName, err = c.failsByName(ctx, in, i, s.UntakenKeywords())
		if err != nil {
			return false, err
		}
	}
	return isDueToName, nil
}

// failsByName reports whether a call works without some keywords, and
// fails with the i'th parameter alone just as it does with a made-up keyword in its place.
func (c *comparison) failsByName(ctx context.Context, in gen.Input, i int, keywords []int) (bool, error) {
	without := in
	for _, keyword := range keywords {
		without = without.WithArg(0, keyword, value.Value{})
	}
	with := without.WithArg(0, i, in.Last().Args[i])
	var failures []*protocol.Error
	for _, variant := range []gen.Input{without, with, withMadeUpKeyword(with, i)} {
		failure, err := c.failureOn(ctx, variant)
		if err != nil {
			return false, err
		}
		failures = append(failures, failure)
	}
	plain, named, madeUp := failures[0], failures[1], failures[2]
	if plain != nil || named == nil || madeUp == nil {
		return false, nil
	}
	// A bad value for a real keyword may raise the same type, so only the original's own wording tells them apart.
	name := in.Last().Callable.Params[i].Name
	return strings.ReplaceAll(madeUp.Message, madeUpKeyword, name) == named.Message, nil
}

// withMadeUpKeyword returns an input of one call with another name for its i'th parameter.
func withMadeUpKeyword(in gen.Input, i int) gen.Input {
	call := in.At(0)
	renamed := *call.Callable
	renamed.Params = slices.Clone(renamed.Params)
	renamed.Params[i].Name = madeUpKeyword
	call.Callable = &renamed
	return gen.Sequence(call).InWorldOf(in)
}

// failureOn returns the error with which the original ends an input of one call, or nil.
func (c *comparison) failureOn(ctx context.Context, in gen.Input) (*protocol.Error, error) {
	o, err := c.original.Observe(ctx, in)
	if err != nil || len(o.Outcomes) == 0 {
		return nil, err
	}
	return o.Outcomes[0].Error, nil
}
