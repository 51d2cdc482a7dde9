package compare

import (
	"errors"
	"fmt"
	"path"
	"runtime"
	"strings"

	"vouch/runtime/record"
)

// A panic in this package says nothing about the two programs. It is recovered around the smallest step that
// the rest can do without, and what that step was for is reported as not compared. So the verdict is not passed,
// and is failed only on evidence that was already in hand.

// A bugError is a recovered panic.
type bugError struct {
	value string
	place string // FILE:LINE
}

func (e *bugError) Error() string { return fmt.Sprintf("a bug in vouch at %s: %s", e.place, e.value) }

// maxPanicText bounds the panic's value in a report.
const maxPanicText = 200

// guard runs step, and returns a panic in it as a *bugError.
func guard(step func() error) (err error) {
	defer func() {
		if p := recover(); p != nil {
			err = &bugError{value: record.Line(fmt.Sprint(p), maxPanicText), place: panicPlace()}
		}
	}()
	return step()
}

// panicPlace returns the innermost line of vouch's own code in the stack of a panic that is being recovered.
func panicPlace() string {
	const skip = 3 // runtime.Callers, this function and the deferred one
	callers := make([]uintptr, 100)
	frames := runtime.CallersFrames(callers[:runtime.Callers(skip, callers)])
	for more := true; more; {
		var frame runtime.Frame
		frame, more = frames.Next()
		if strings.HasPrefix(frame.Function, "vouch/") {
			folder, file := path.Split(frame.File)
			return fmt.Sprintf("%s/%s:%d", path.Base(folder), file, frame.Line)
		}
	}
	return "an unknown line"
}

// abandon marks the subject as not compared. Its witness stays, if it has one: both sides did run on that.
func (s *subject) abandon(bug error) {
	s.bug = bug
	s.agreed, s.useful = 0, false
}

// guardSubject runs a step that gives inputs to the two sides. A bug in it costs only s.
func (x *comparison) guardSubject(s *subject, step func() error) error {
	err := guard(step)
	bug, ok := errors.AsType[*bugError](err)
	if !ok {
		return err
	}
	s.abandon(bug)
	// A driver may be in the middle of a request. The next input starts a new one.
	x.original.stop()
	x.other.stop()
	return nil
}

// guardModule runs a step that all of a module's subjects depend on. A bug in it costs only that module.
func (t *tally) guardModule(module string, step func() error) error {
	err := guard(step)
	bug, ok := errors.AsType[*bugError](err)
	if !ok {
		return err
	}
	t.subjects = append(t.subjects, &subject{name: wholeModule, module: module, bug: bug})
	return nil
}
