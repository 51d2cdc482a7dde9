package shell

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"vouch/shell/sandbox"
)

// Errors for a call that does not fit the state of the session.
var (
	ErrBusy = errors.New("the last command is still running")
	ErrIdle = errors.New("no command is running")
)

// A Session is a shell on a PTY, in a sandbox, that keeps its folder and variables from one command to
// the next. Its methods are for one goroutine. bash.go describes how it talks to the shell.
type Session struct {
	Backend sandbox.Backend
	Spec    sandbox.Spec
	// Dir is a private folder outside the shadow. A later Session with the same
	// Dir starts with the folder and exported variables that this one ended with.
	Dir string
	// Private names the variables of Spec that may hold secrets, and so are not written to Dir.
	Private []string
	// Stream, if set, gets output as it comes, up to DefaultCap bytes a Result. It gets whole
	// lines, and what follows the last of them only with the Result.
	Stream func(text string)

	bash    *bash           // nil until the first command, and after the shell has ended
	running *runningCommand // nil between commands

	// The goroutine that reads the terminal writes these.
	mu     sync.Mutex
	output Output // since the last Result
	unsent []byte // the start of a line that Stream has not had yet
}

// A runningCommand is a command that has not been reported as ended.
type runningCommand struct {
	done   chan struct{}
	stop   context.CancelCauseFunc // interrupts it; the cause becomes Result.Killed
	result Result                  // valid once done is closed
	began  time.Time
}

// Run starts command and waits for it, but no longer than yield: then the
// Result says that it is still running. At timeout it is killed, and the
// session lives on.
func (s *Session) Run(ctx context.Context, command string, yield, timeout time.Duration) (Result, error) {
	if s.running != nil {
		select {
		case <-s.running.done:
			s.finish()
		default:
			return Result{}, ErrBusy
		}
	}
	if err := s.ensureShell(ctx); err != nil {
		return Result{}, err
	}
	file := filepath.Join(s.Dir, "in", "command")
	writeErr := os.WriteFile(file, []byte(command+"\n"), 0o600)
	if err := errors.Join(writeErr, s.bash.terminal.reset()); err != nil {
		return Result{}, err
	}
	s.bash.send(". " + Quote(file) + " </dev/tty >/dev/tty 2>&1")
	s.running = superviseCommand(s.bash, timeout)
	return s.Wait(ctx, yield)
}

// superviseCommand waits in the background for the command that was just sent to b, so that the timeout
// holds whether or not anyone calls Wait.
func superviseCommand(b *bash, timeout time.Duration) *runningCommand {
	ctx, stop := context.WithCancelCause(context.Background())
	timer := time.AfterFunc(timeout, func() { stop(errors.New(timeoutReason(timeout))) })
	command := &runningCommand{done: make(chan struct{}), stop: stop, began: time.Now()}
	go func() {
		defer close(command.done)
		defer timer.Stop()
		command.result = b.awaitPrompt(ctx)
	}()
	return command
}

// Wait waits up to yield for the running command, and returns its new output.
func (s *Session) Wait(ctx context.Context, yield time.Duration) (Result, error) {
	if s.running == nil {
		return Result{}, ErrIdle
	}
	result := Result{Running: true}
	select {
	case <-s.running.done:
		result = s.finish()
	case <-time.After(yield):
		result.Elapsed = time.Since(s.running.began)
	case <-ctx.Done():
		s.Close()
		return Result{}, context.Cause(ctx)
	}
	result.Output = s.takeOutput()
	return result, nil
}

// Send types input at the running command, then waits as Wait does.
func (s *Session) Send(ctx context.Context, input string, yield time.Duration) (Result, error) {
	if s.running == nil {
		return Result{}, ErrIdle
	}
	// If nothing takes the input, the command has ended or is not reading, which the Result shows.
	_ = s.bash.terminal.master.SetWriteDeadline(time.Now().Add(gracePeriod))
	_, _ = s.bash.terminal.master.WriteString(input)
	return s.Wait(ctx, yield)
}

// Interrupt ends the running command and keeps the session.
func (s *Session) Interrupt(ctx context.Context) (Result, error) {
	if s.running == nil {
		return Result{}, ErrIdle
	}
	s.running.stop(errors.New("an interrupt"))
	// This is long enough for a shell that ignores the interrupt to be killed, and its output to be read.
	return s.Wait(ctx, 3*gracePeriod)
}

// IsRunning reports whether the last command has yet to be reported as ended.
func (s *Session) IsRunning() bool { return s.running != nil }

// Root returns the host path that shows the file system as the session's shell sees it, or "" if there is none.
func (s *Session) Root() string {
	if s.bash == nil {
		return ""
	}
	return s.bash.process.Root()
}

// Close ends every process of the session. A later Run starts a new shell.
func (s *Session) Close() {
	if s.running != nil {
		s.bash.process.Kill()
		<-s.running.done
		s.finish()
	}
	if s.bash != nil {
		s.bash.stop()
		s.bash = nil
	}
}

// finish forgets the running command, which must have ended, and returns its result.
func (s *Session) finish() Result {
	result := s.running.result
	s.running.stop(nil)
	s.running = nil
	if result.ShellEnded {
		s.bash = nil
	}
	return result
}

// ensureShell starts a shell unless there is a live one, and waits until it is ready.
func (s *Session) ensureShell(ctx context.Context) error {
	if s.bash != nil {
		select {
		case <-s.bash.process.Done(): // a background job brought it down
			s.Close()
		default:
			return nil
		}
	}
	// We write only to in, and the sandbox only to out. In a shared folder, a command could leave a
	// symbolic link that redirects our next write.
	in := filepath.Join(s.Dir, "in")
	out := filepath.Join(s.Dir, "out")
	if err := errors.Join(os.MkdirAll(in, 0o700), os.MkdirAll(out, 0o700)); err != nil {
		return err
	}
	spec := s.Spec
	spec.Mounts = append(slices.Clone(spec.Mounts),
		sandbox.Mount{Path: in, Access: sandbox.ReadOnly},
		sandbox.Mount{Path: out, Access: sandbox.Writable},
	)
	b, err := startBash(s.Backend, spec, filepath.Join(out, "state"), s.Private, sessionWriter{s})
	if err != nil {
		return err
	}
	firstPrompt := b.awaitPrompt(ctx)
	startupOutput := s.takeOutput() // it is no part of the first command's
	if firstPrompt.ShellEnded {
		return errors.Join(context.Cause(ctx), fmt.Errorf("the shell did not start: %s", startupOutput))
	}
	s.bash = b
	return nil
}

// takeOutput returns the output since it was last called, and gives Stream the unfinished last line.
func (s *Session) takeOutput() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	text := s.output.String()
	// A line that was cut at the cap is not streamed: it could end in half a secret, which would not be masked.
	if len(s.unsent) > 0 && s.output.total <= DefaultCap {
		s.Stream(Clean(string(s.unsent)))
	}
	s.output = Output{}
	s.unsent = nil
	return Clean(text)
}

// A sessionWriter collects the shell's output in a Session, and passes whole lines to its Stream.
type sessionWriter struct{ session *Session }

func (w sessionWriter) Write(p []byte) (int, error) {
	s := w.session
	s.mu.Lock()
	defer s.mu.Unlock()
	room := DefaultCap - s.output.total
	if s.Stream != nil && room > 0 {
		text := append(s.unsent, p[:min(int64(len(p)), room)]...)
		endOfLines := bytes.LastIndexByte(text, '\n') + 1
		if endOfLines > 0 {
			s.Stream(Clean(string(text[:endOfLines])))
		}
		s.unsent = text[endOfLines:]
	}
	return s.output.Write(p)
}
