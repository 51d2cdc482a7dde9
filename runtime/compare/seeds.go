package compare

import (
	"context"
	"path"
	"slices"

	"vouch/runtime/compare/gen"
	"vouch/runtime/compare/search"
	"vouch/runtime/compare/value"
	"vouch/runtime/config"
	"vouch/runtime/lang"
)

// maxSearchedFiles bounds the callers, and also the documents, that are searched for examples.
const maxSearchedFiles = 200

// findSeeds returns the user's cases, then the examples in the original, the calls that its tests
// make, and those that its docs and callers spell out. It also collects the strings that those quote.
func (c *comparison) findSeeds(ctx context.Context) ([]search.Seed, error) {
	if c.Replay {
		return c.bindCases(c.Cases)
	}
	api := c.original.API()
	callers := c.callers()
	recorded, err := c.recordedCalls(ctx, callers)
	if err != nil {
		return nil, err
	}
	cases := slices.Clone(c.Cases)
	files := c.Original.files()
	for _, file := range c.Original.modules() {
		source := files.Text(file)
		cases = append(cases, examplesIn(source, api)...)
		cases = append(cases, assignmentsIn(source, c.original.outlineOf(file), api)...)
		c.quoted = appendQuoted(c.quoted, source)
	}
	cases = append(cases, recorded...)
	for _, file := range slices.Concat(firstN(files.Where(isDocument), maxSearchedFiles), callers) {
		text := files.Text(file)
		cases = append(cases, examplesIn(text, api)...)
		c.quoted = appendQuoted(c.quoted, text)
	}
	return c.bindCases(cases)
}

func isDocument(file string) bool {
	return path.Ext(file) == ".md" || path.Ext(file) == ".rst"
}

// firstN returns no more than the first n of items.
func firstN[T any](items []T, n int) []T {
	return items[:min(len(items), n)]
}

// callers returns the project's files that may call the original, other than the two sides.
func (c *comparison) callers() []string {
	language := c.Original.language()
	var callers []string
	if find := language.Driver.Callers; find != nil {
		for _, file := range c.Original.modules() {
			callers = append(callers, find(c.Original.files(), file)...)
		}
		callers = slices.Compact(slices.Sorted(slices.Values(callers)))
	} else {
		callers = lang.Dependants(c.Original.files(), c.Original.modules(), lang.Where(language.IsKin)...)
	}
	sides := slices.Concat(c.Original.modules(), c.Other.modules())
	isSide := func(file string) bool { return slices.Contains(sides, file) }
	return firstN(slices.DeleteFunc(callers, isSide), maxSearchedFiles)
}

// bindCases returns the calls that fit the original. One of the user's that does not is an error.
func (c *comparison) bindCases(cases []Case) ([]search.Seed, error) {
	api := c.original.API()
	defaultName := soleFunction(api, c.Functions)
	var seeds []search.Seed
	for _, found := range cases {
		if found.calls == nil {
			continue
		}
		in, err := found.bind(api, defaultName)
		if err == nil {
			seeds = append(seeds, found.seed(in))
		} else if found.Line > 0 {
			return nil, config.Setupf("line %d of the cases: %v", found.Line, err)
		}
	}
	return seeds, nil
}

// takeSeeds keeps those of seeds that are the subject's. A call of a member within a sequence becomes one on
// a new object, unless only the cases themselves are to be run. The whole is for the search of sequences.
func (s *subject) takeSeeds(seeds []search.Seed, onlyWhole bool) {
	for _, seed := range seeds {
		in := seed.Input.Padded()
		isSequence := slices.ContainsFunc(in.Calls[1:], func(c gen.Call) bool {
			return !c.IsIndependent() || c.On.Is(value.Result)
		})
		switch {
		case s.Domains == nil:
		case in.Calls[0].Callable == s.Callable && !isSequence && s.canMake(in):
			seed.Input = s.Domains.Adopt(in)
			s.seeds = append(s.seeds, seed)
		case !onlyWhole:
			s.takeCallsOf(in, seed)
		}
	}
}

func (s *subject) takeCallsOf(in gen.Input, whole search.Seed) {
	for step, c := range in.Calls {
		if c.Callable != s.Callable {
			continue
		}
		if c = in.At(step); c.On.Is(value.Result) {
			c.On = in.At(c.On.Index()).AsValue()
		}
		if single := gen.Sequence(c).InWorldOf(in); s.canMake(single) && !c.AsValue().Contains(isResult) {
			seed := search.Seed{Input: s.Domains.Adopt(single), IsEdge: whole.IsEdge, IsProposed: whole.IsProposed}
			// One call out of a sequence is no longer the case that a test or a witness had.
			if len(in.Calls) == 1 {
				seed.Origin = whole.Origin
			}
			s.seeds = append(s.seeds, seed)
		}
	}
}

func isResult(v value.Value) bool {
	return v.Is(value.Result)
}

// canMake reports whether the other side has a counterpart for each call of an input.
func (s *subject) canMake(in gen.Input) bool {
	return !slices.ContainsFunc(in.Calls, func(c gen.Call) bool { return s.BindingsOf(c) == nil })
}

// takeSequences keeps the seeds that make an object and call its members. One ends before the first call of a member
// that is not compared, which would leave the two objects in different states. It is then no longer the user's case.
func (s *subject) takeSequences(seeds []search.Seed) {
	for _, seed := range seeds {
		in := s.Domains.Adopt(seed.Input.Padded())
		isUnpaired := func(c gen.Call) bool {
			return s.Domains.Of(c.Callable) == nil && (!c.On.Is(value.Result) || s.BindingsOf(c) == nil)
		}
		switch n := slices.IndexFunc(in.Calls, isUnpaired); {
		case n == 0 || n == 1 || len(in.Calls) == 1 || !s.Domains.Of(in.Calls[0].Callable).IsMaker:
		case n < 0:
			seed.Input = in
			s.seeds = append(s.seeds, seed)
		default:
			s.seeds = append(s.seeds, search.Seed{Input: in.Prefix(n), Origin: search.Origin{Test: seed.Test}})
		}
	}
}

// isLastCallOf reports whether an input ends with a call of the subject.
func (s *subject) isLastCallOf(in gen.Input) bool {
	return in.Last().Callable == s.Callable
}
