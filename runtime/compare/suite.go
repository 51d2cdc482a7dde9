package compare

// This file chooses the examples from which a translation's tests are made.

import (
	"context"
	"slices"

	"vouch/runtime/compare/search"
)

// chooseExamples adds those of some subjects to a tally.
func (c *comparison) chooseExamples(ctx context.Context, subjects []*subject, t *tally) error {
	// A translation that differs gets no tests.
	if slices.ContainsFunc(subjects, (*subject).hasFailingWitness) {
		return nil
	}
	c.progress("choosing the cases for the tests")
	suite := &search.Suite{Pair: c.pair, Adapter: c.adapterFile}
	for _, s := range subjects {
		if err := c.guardSubject(s, func() error { return addExamples(ctx, suite, s) }); err != nil {
			return err
		}
	}
	examples, caught, err := suite.Choose(ctx)
	for _, e := range examples {
		if !c.isOfFolders() {
			e.File = c.Other.File
		}
		t.examples = append(t.examples, e)
	}
	t.caughtByExamples[0] += caught[0]
	t.caughtByExamples[1] += caught[1]
	return err
}

func addExamples(ctx context.Context, suite *search.Suite, s *subject) error {
	return suite.Add(ctx, s.Subject, s.found.Examples)
}
