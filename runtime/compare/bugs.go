package compare

// A panic in a comparison says nothing about the two programs. It is recovered around the smallest step that
// the rest can do without, and what that step was for is reported as not compared. So the verdict is not passed,
// and is failed only on evidence that was already in hand.

import (
	"errors"

	"vouch/shell/bug"
)

// abandon marks the subject as not compared. Its witness stays, if it has one: both sides did run on that.
func (s *subject) abandon(caught error) {
	s.Bug = caught
	s.found.Agreed = 0
	s.found.IsMeaningful = false
}

// guardSubject runs a step that gives inputs to the two sides. A bug in it costs only s.
func (c *comparison) guardSubject(s *subject, step func() error) error {
	err := bug.Catch(step)
	caught, isBug := errors.AsType[*bug.Error](err)
	if !isBug {
		return err
	}
	s.abandon(caught)
	// A driver may be in the middle of a request. The next input starts a new one.
	c.original.Close()
	c.other.Close()
	return nil
}

// guardModule runs a step that all of a module's subjects depend on. A bug in it costs only that module.
func (t *tally) guardModule(module string, step func() error) error {
	err := bug.Catch(step)
	caught, isBug := errors.AsType[*bug.Error](err)
	if !isBug {
		return err
	}
	s := wholeModuleSubject(module)
	s.abandon(caught)
	t.subjects = append(t.subjects, s)
	return nil
}
