//go:build go1.21

package driver

// Go exits with status 2 after any panic or fatal error, which is also a status that a program may choose.
// The host knows a crash by a status above 128, so this file sorts the endings out:
//
//   - A deliberate panic that reaches main is announced as a failure, and keeps status 2.
//   - A runtime error that reaches main exits with crashStatus.
//   - What cannot be recovered there, such as a stack overflow or a panic in another goroutine, aborts the process.

import (
	"fmt"
	"os"
	"runtime"
	"runtime/debug"
	"strings"
	"syscall"
)

const (
	panicStatus = 2
	crashStatus = 128 + int(syscall.SIGABRT)
)

// init runs before any code of the package under test, which imports this one.
func init() {
	debug.SetTraceback("crash")
	_ = syscall.Setrlimit(syscall.RLIMIT_CORE, &syscall.Rlimit{}) // at worst, an abort leaves a core file
}

// GuardMain is deferred by a program's main function. It reports the signal, and ends the process after a panic.
func GuardMain() {
	p := recover()
	Flush()
	if p == nil {
		return
	}
	message := panicMessage(p)
	if _, isRuntimeError := p.(runtime.Error); isRuntimeError {
		fmt.Fprintln(os.Stderr, message)
		os.Exit(crashStatus)
	}
	firstLine, _, _ := strings.Cut(message, "\n")
	send("failure", failure{Kind: raised, Message: firstLine})
	os.Exit(panicStatus)
}

func panicMessage(p any) string {
	return fmt.Sprint("panic: ", p)
}
