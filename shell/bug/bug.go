// Package bug turns a panic into an error, so that a bug in vouch costs only
// the piece of work that met it, and is reported as ours.
package bug

import (
	"fmt"
	"runtime/debug"
)

// An Error is a panic that has been recovered.
type Error struct {
	Value any
	Stack string
}

func (e *Error) Error() string { return fmt.Sprint("a bug in vouch: ", e.Value) }

// Catch calls work, and returns its error, or an *Error if it panics.
func Catch(work func() error) (err error) {
	defer func() {
		value := recover()
		if value != nil {
			err = &Error{Value: value, Stack: string(debug.Stack())}
		}
	}()
	return work()
}

// Catching returns work wrapped in Catch, for starting in a goroutine.
func Catching(work func() error) func() error {
	return func() error { return Catch(work) }
}
