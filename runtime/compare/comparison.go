package compare

import (
	"cmp"
	"context"
	"slices"
	"sync"
	"time"

	"vouch/runtime/compare/gen"
	"vouch/runtime/compare/match"
	"vouch/runtime/compare/search"
	"vouch/runtime/lang"
	"vouch/runtime/record"
)

// A comparison is one pair of files, run in one mode.
type comparison struct {
	Request
	mode lang.Mode
	// isAfterProgram says that the files have already been compared as programs.
	isAfterProgram bool

	// These are set in a comparison of folders.
	folder   *folder
	includes func(*subject) bool // whether a subject belongs to this pair of files

	// These are set by start.
	original, other *runningSide
	pair            *search.Pair
	helpers         []*comparison // further pairs, for a search that is given a time

	unpaired []string // the subjects that have no counterpart
	quoted   []string // short strings in the original, its docs and its callers
}

// run compares the subjects, and adds them to a tally. It returns a check only if a side is broken.
func (c *comparison) run(ctx context.Context, t *tally) (*record.Check, error) {
	defer c.stop()
	if broken, err := c.start(ctx); broken != nil || err != nil {
		return broken, err
	}
	subjects, err := c.seededSubjects(ctx)
	if err != nil {
		return nil, err
	}
	if err := c.startHelpers(ctx); err != nil {
		return nil, err
	}
	for _, s := range subjects {
		if s.Domains == nil {
			c.unpaired = append(c.unpaired, s.Name)
		}
	}
	paired := slices.DeleteFunc(slices.Clone(subjects), func(s *subject) bool {
		return s.Domains == nil && !s.IsProgram() || s.Bug != nil
	})
	c.Duration /= time.Duration(max(1, len(paired)))
	for _, s := range paired {
		if err := c.guardSubject(s, func() error { return c.compareSubject(ctx, s, t) }); err != nil {
			return nil, err
		}
	}
	t.add(c, subjects)
	return nil, nil
}

// start starts both sides, which the caller must stop. It returns a check only if one is broken.
func (c *comparison) start(ctx context.Context) (*record.Check, error) {
	c.progress("building both sides")
	var originalErr, otherErr error
	var wg sync.WaitGroup
	wg.Go(func() { c.original, originalErr = c.startOriginal(ctx, c.mode) })
	wg.Go(func() { c.other, otherErr = c.startOther(ctx, c.mode) })
	wg.Wait()
	if load, ok := asLoadError(originalErr); ok {
		return loadCheck(record.Compare, record.Unverified, "the original does not build or load", load), nil
	}
	if load, ok := asLoadError(otherErr); ok && originalErr == nil {
		return loadCheck(record.Build, record.Failed, c.Other.File+" does not build or load", load), nil
	}
	if err := cmp.Or(originalErr, otherErr); err != nil {
		return nil, err
	}
	c.pair = &search.Pair{Original: c.original.Side, Other: c.other.Side, Matcher: match.NewMatcher(c.Map)}
	return nil, nil
}

func (c *comparison) stop() {
	c.original.stop()
	c.other.stop()
	for _, helper := range c.helpers {
		helper.stop()
	}
}

func (c *comparison) compareSubject(ctx context.Context, s *subject, t *tally) error {
	c.progress("comparing " + s.Title())
	task := search.Task{
		Subject:    s.Subject,
		Seeds:      s.seeds,
		RandomSeed: c.Seed,
		SeedsOnly:  c.SeedsOnly || c.Replay,
		Duration:   c.Duration,
		Code: search.Code{
			Text:           c.original.codeFor(s, s.definitionNames()),
			OtherText:      c.other.codeFor(s, counterpartNames(s.Subject)),
			ReadsStdin:     c.original.outline.ReadsStdin,
			ReadsArguments: c.original.outline.ReadsArguments,
		},
		CalledCode: c.calledCode,
		Quoted:     c.quoted,
		Unpaired:   c.unpaired,
		Locate:     c.locate,
	}
	if c.Duration > 0 {
		task.Progress = c.progressOf(s)
	}
	if err := c.searchWithHelpers(ctx, s, task); err != nil || !c.WithExamples {
		return err
	}
	return c.addExamples(ctx, s.Subject, s.found.Examples, t)
}

func (c *comparison) addExamples(ctx context.Context, s *match.Subject, inputs []gen.Input, t *tally) error {
	for _, in := range inputs {
		example, err := c.pair.Example(ctx, s, in)
		if err != nil {
			return err
		}
		if example != nil {
			example.File = c.Other.File
			t.examples = append(t.examples, *example)
		}
	}
	return nil
}
