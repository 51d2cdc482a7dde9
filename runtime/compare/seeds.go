package compare

import (
	"context"
	"path"
	"slices"

	"vouch/runtime/compare/search"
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
	source := c.original.source
	callers := c.callers()
	recorded, err := c.recordedCalls(ctx, callers)
	if err != nil {
		return nil, err
	}
	cases := slices.Concat(c.Cases, examplesIn(source, api), assignmentsIn(source, c.original.outline, api), recorded)
	c.quoted = appendQuoted(nil, source)
	files := c.Original.files()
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
		callers = find(c.Original.files(), c.Original.File)
	} else {
		callers = lang.Dependants(c.Original.files(), []string{c.Original.File}, lang.Where(language.IsKin)...)
	}
	isSide := func(file string) bool { return file == c.Original.File || file == c.Other.File }
	return firstN(slices.DeleteFunc(callers, isSide), maxSearchedFiles)
}

// bindCases returns the calls that fit the original. One of the user's that does not is
// an error, except in a comparison of folders, where it may be for another module.
func (c *comparison) bindCases(cases []Case) ([]search.Seed, error) {
	api := c.original.API()
	defaultName := soleFunction(api, c.Functions)
	var seeds []search.Seed
	for _, found := range cases {
		if found.IsProgram() {
			continue
		}
		in, err := found.bind(api, defaultName)
		if err == nil {
			seeds = append(seeds, found.seed(in))
		} else if found.Line > 0 && c.folder == nil {
			return nil, config.Setupf("line %d of the cases: %v", found.Line, err)
		}
	}
	return seeds, nil
}
