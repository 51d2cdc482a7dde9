package compare

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	"vouch/runtime/compare/match"
	"vouch/runtime/compare/protocol"
	"vouch/runtime/compare/search"
	"vouch/runtime/lang"
	"vouch/runtime/record"
)

// A comparison is one pair of sides, run in one mode.
type comparison struct {
	Request
	mode lang.Mode
	// isAfterProgram says that the files have already been compared as programs.
	isAfterProgram bool

	// These are set by start.
	original, other *runningSide
	pair            *search.Pair
	helpers         []*comparison // further pairs, for a search that is given a time

	paired  *match.Pairer
	seeds   []search.Seed
	quoted  []string        // short strings in the original, its docs and its callers
	folders map[string]bool // of the two projects, once they are needed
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
	// Functions that seem to be missing may be in a module that does not load.
	unloaded := c.other.API().Unloaded
	if len(unloaded) > 0 && slices.ContainsFunc(subjects, func(s *subject) bool { return s.IsMissing }) {
		return c.otherLoadCheck(unloaded[0].File, &protocol.LoadError{Log: unloaded[0].Log}), nil
	}
	sequences, err := c.searchAll(ctx, subjects)
	if err != nil {
		return nil, err
	}
	c.judge(subjects, sequences)
	subjects = slices.DeleteFunc(subjects, func(s *subject) bool { return !c.isReported(s) })
	t.add(c, append(c.unloadedSubjects(), subjects...), sequences)
	if !c.WithExamples {
		return nil, nil
	}
	return nil, c.chooseExamples(ctx, slices.Concat(subjects, sequences), t)
}

// isReported reports whether a subject that has been searched gets a row.
func (c *comparison) isReported(s *subject) bool {
	hasFindings := s.found.IsMeaningful || len(s.found.Witnesses) > 0 || s.found.WrongWant != "" || s.Bug != nil
	isInCases := slices.ContainsFunc(c.seeds, func(seed search.Seed) bool { return s.isLastCallOf(seed.Input) })
	switch {
	case !s.IsWanted, s.IsOptional && !hasFindings:
		return false
	case c.Replay && !s.IsProgram():
		return hasFindings || isInCases
	}
	return true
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
		return c.otherLoadCheck(cmp.Or(c.Other.folder, c.Other.File), load), nil
	}
	if err := cmp.Or(originalErr, otherErr); err != nil {
		return nil, err
	}
	c.original.API().ComposeOptions()
	c.other.API().ComposeOptions()
	c.pair = &search.Pair{Original: c.original.Side, Other: c.other.Side, ProjectFiles: c.projectFiles}
	return nil, nil
}

func (c *comparison) otherLoadCheck(name string, load *protocol.LoadError) *record.Check {
	if c.adapterFile != "" {
		return loadCheck(record.Build, record.Unverified, name+" does not build or load with the adapter", load)
	}
	return loadCheck(record.Build, record.Failed, name+" does not build or load", load)
}

func (c *comparison) stop() {
	c.original.stop()
	c.other.stop()
	for _, helper := range c.helpers {
		helper.stop()
	}
}

// commonTask returns what the searches of some number of subjects have in common.
func (c *comparison) commonTask(subjects int) search.Task {
	return search.Task{
		RandomSeed: c.Seed,
		SeedsOnly:  c.SeedsOnly || c.Replay,
		Duration:   c.Duration / time.Duration(max(1, subjects)),
		Adapter:    c.adapterFile,
		CalledCode: c.calledCode,
		Quoted:     c.quoted,
		Samples:    c.samples(),
		Locate:     c.locate,

		WithExamples: c.WithExamples,
	}
}

// searchNow completes a task for a subject, and runs it.
func (q *schedule) searchNow(ctx context.Context, s *subject, task search.Task) error {
	text := "comparing " + s.Title()
	switch {
	case s.members != nil:
		text = "comparing sequences of calls on " + s.Title()
	case q.all > 1:
		text += fmt.Sprintf(" (%d of %d)", min(q.count+1, q.all), q.all)
	}
	task.Subject = s.Subject
	task.Seeds = s.seeds
	task.Share = q.shareOf(s)
	task.IsRequired = slices.ContainsFunc(s.members, func(m *subject) bool {
		return m.IsWanted && !m.found.IsMeaningful
	})
	if task.Duration > 0 {
		task.Progress = q.progressOf(s)
	}
	return q.guardSubject(s, func() error {
		q.progress(text)
		task.Code = q.codeFor(s)
		return q.searchWithHelpers(ctx, s, task)
	})
}
