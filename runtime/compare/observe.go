package compare

// This file runs the original by itself on some cases, for a model that wants to know what it does.

import (
	"context"
	"fmt"

	"vouch/runtime/compare/match"
	"vouch/runtime/lang"
	"vouch/runtime/record"
)

// IsCall reports whether the case is of functions or objects, and not of a program or a service.
func (c Case) IsCall() bool {
	return c.calls != nil
}

// Observe returns a line for each of the request's cases, which says what the original does with it.
// The original may be a folder.
func Observe(ctx context.Context, r Request) ([]string, error) {
	if !r.Original.Snapshot[r.Original.File].Exists() {
		r.Original = r.Original.asPackage(ModulesOf(r.Original, r.Other))
	}
	sides := map[lang.Mode]*runningSide{}
	var lines []string
	for _, c := range r.Cases {
		mode := lang.CallFunctions
		switch {
		case c.isOfService():
			lines = append(lines, "a service is not run by itself: its responses show in a comparison")
			continue
		case c.IsProgram():
			mode = lang.RunProgram
		}
		if sides[mode] == nil {
			side, err := r.startOriginal(ctx, mode)
			if load, ok := asLoadError(err); ok {
				return []string{"the original does not load: " + load.Log}, nil
			}
			if err != nil {
				return nil, err
			}
			defer side.stop()
			sides[mode] = side
		}
		line, err := sides[mode].observe(ctx, c, r.Functions)
		if err != nil {
			return nil, err
		}
		lines = append(lines, line)
	}
	return lines, nil
}

func (s *runningSide) observe(ctx context.Context, c Case, functions []string) (string, error) {
	const maxInput = 200
	in, err := c.bind(s.API(), soleFunction(s.API(), functions))
	if err != nil {
		return "this case does not fit the original: " + err.Error(), nil //nolint:nilerr // it is the case's answer
	}
	in = c.seed(in.Padded()).Input
	o, err := s.Observe(ctx, in)
	if err != nil {
		return "", err
	}
	return fmt.Sprintf("%s: it %s", record.OneLine(in.String(), maxInput), match.Describe(in.IsProgram(), o)), nil
}
