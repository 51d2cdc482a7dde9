package compare

import (
	"context"
	"path"
	"slices"

	"vouch/runtime/check"
	"vouch/runtime/config"
)

// maxCallers bounds the files that are searched for calls.
const maxCallers = 200

// findSeeds returns the user's cases, then the examples in the original, the calls
// that its tests make, and those that its docs and callers spell out.
func (x *comparison) findSeeds(ctx context.Context) (seeds []seed, err error) {
	s := x.original
	family := slices.DeleteFunc(slices.Clone(check.Languages), func(l *check.Language) bool { return l.Program != s.language.Program })
	callers := s.Dependants([]string{s.file}, family...)
	if s.language == check.Go {
		callers = s.GoNeighbours(s.file)
	}
	callers = slices.DeleteFunc(callers, func(file string) bool { return file == s.file || file == x.Other.File })
	callers = callers[:min(len(callers), maxCallers)]
	recorded, err := s.recorded(ctx, slices.DeleteFunc(slices.Clone(callers), func(file string) bool { return !check.IsTest(file) }), x.Progress)
	if err != nil {
		return nil, err
	}
	cases := slices.Concat(x.Cases, examplesIn(s.source, &s.api), assignmentsIn(s.source, &s.api), recorded)
	docs := slices.DeleteFunc(s.Snapshot.Paths(), func(file string) bool { return path.Ext(file) != ".md" && path.Ext(file) != ".rst" })
	x.quoted = quotedIn(s.source, nil)
	for _, file := range append(docs[:min(len(docs), maxCallers)], callers...) {
		text := s.Text(file)
		cases, x.quoted = append(cases, examplesIn(text, &s.api)...), quotedIn(text, x.quoted)
	}
	for _, c := range cases {
		if c.IsProgram() {
			continue
		}
		if in, err := c.bind(&s.api, s.api.only(x.Functions)); err == nil {
			seeds = append(seeds, seed{in, c})
		} else if c.Line > 0 && x.folder == nil {
			return nil, config.Setupf("line %d of the cases: %v", c.Line, err)
		}
	}
	return seeds, nil
}
