// Package bug turns a panic into an error, so that a bug in vouch costs only
// the piece of work that met it, and is reported as ours.
package bug

import (
	"fmt"
	"path"
	"runtime"
	"runtime/debug"
	"strings"
)

// An Error is a panic that has been recovered, or a failure of our own code in another process.
type Error struct {
	Value any
	Place string // FILE:LINE, or the name of that process
	Stack string
}

func (e *Error) Error() string {
	return fmt.Sprintf("a bug in vouch at %s: %.200s", e.Place, fmt.Sprint(e.Value))
}

// Catch calls work, and returns its error, or an *Error if it panics.
func Catch(work func() error) (err error) {
	defer func() {
		value := recover()
		if value != nil {
			err = &Error{Value: value, Place: panicPlace(), Stack: string(debug.Stack())}
		}
	}()
	return work()
}

// Catching returns work wrapped in Catch, for starting in a goroutine.
func Catching(work func() error) func() error {
	return func() error { return Catch(work) }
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
