package compare

// This file spreads a search that is given a time over the machine's cores. Further pairs of
// processes search the same subject with other random seeds, and add their inputs and witnesses.

import (
	"cmp"
	"context"
	"fmt"
	"runtime"
	"sync"
	"time"

	"vouch/runtime/compare/search"
	"vouch/shell/bug"
)

// coresPerPair is how many cores one search keeps busy.
const coresPerPair = 2

// startHelpers starts the further pairs, which stop ends.
func (c *comparison) startHelpers(ctx context.Context) error {
	for n := 1; c.Duration > 0 && n < (runtime.GOMAXPROCS(0)+1)/coresPerPair; n++ {
		helper := &comparison{Request: c.Request, mode: c.mode}
		helper.Progress = nil
		c.helpers = append(c.helpers, helper)
		if broken, err := helper.start(ctx); broken != nil || err != nil {
			helper.stop()
			c.helpers = c.helpers[:n-1]
			return err
		}
		// The pairing has added to the callables, and refers to those of the first pair.
		helper.original.API().Callables = c.original.API().Callables
		helper.other.API().Callables = c.other.API().Callables
	}
	return nil
}

// searchWithHelpers runs a task on every pair, and adds what the helpers found to the subject's findings.
func (c *comparison) searchWithHelpers(ctx context.Context, s *subject, task search.Task) error {
	found := make([]search.Findings, len(c.helpers))
	errs := make([]error, len(c.helpers))
	var wg sync.WaitGroup
	for i, helper := range c.helpers {
		own := task
		own.Subject = s.Clone()
		own.RandomSeed += uint64(i + 1)
		own.CalledCode = nil
		own.Locate = nil
		own.Progress = nil
		own.WithExamples = false
		wg.Go(func() { errs[i] = bug.Catch(func() error { return helper.pair.Search(ctx, own, &found[i]) }) })
	}
	err := bug.Catch(func() error { return c.pair.Search(ctx, task, &s.found) })
	wg.Wait()
	for _, more := range found {
		s.found.Agreed += more.Agreed
		s.found.Phases = append(s.found.Phases, more.Phases...)
		// Two searches cannot tell whether their witnesses have one cause, so only one's are shown.
		if more.Fails() && !s.found.Fails() {
			s.found.Witnesses = more.Witnesses
		}
	}
	return cmp.Or(err, cmp.Or(errs...))
}

// progressOf returns a function that reports on a subject's search every few seconds.
func (c *comparison) progressOf(s *subject) func(agreed int) {
	const interval = 2 * time.Second
	last := time.Now()
	return func(agreed int) {
		if time.Since(last) >= interval {
			last = time.Now()
			c.progress(fmt.Sprintf("comparing %s: about %d inputs so far", s.Title(), agreed*(1+len(c.helpers))))
		}
	}
}
