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

// grace is how long a shell gets to come back from an interrupt.
const grace = 2 * time.Second

// A Session is a shell on a PTY, in a sandbox, that keeps its folder and
// variables from one command to the next. Its methods are for one goroutine.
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

	bash    *bash
	running *running

	mu     sync.Mutex
	output Output
	unsent []byte // the start of a line that Stream has not had yet
}

// running is a command that has not been reported as ended.
type running struct {
	done   chan struct{}
	stop   context.CancelCauseFunc
	result Result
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
	if err := s.start(ctx); err != nil {
		return Result{}, err
	}
	file := filepath.Join(s.Dir, "in", "command")
	if err := errors.Join(os.WriteFile(file, []byte(command+"\n"), 0o600), s.bash.terminal.reset()); err != nil {
		return Result{}, err
	}
	s.bash.send(". " + Quote(file) + " </dev/tty >/dev/tty 2>&1")

	// The limit holds whether or not anyone is waiting.
	life, stop := context.WithCancelCause(context.Background())
	limit := time.AfterFunc(timeout, func() { stop(errors.New(overTime(timeout))) })
	r, b := &running{done: make(chan struct{}), stop: stop, began: time.Now()}, s.bash
	s.running = r
	go func() {
		defer close(r.done)
		defer limit.Stop()
		r.result = await(life, b)
	}()
	return s.Wait(ctx, yield)
}

// await waits for the shell's next prompt, and interrupts the command when life ends.
func await(life context.Context, b *bash) (r Result) {
	ended, giveUp := life.Done(), (<-chan time.Time)(nil)
	for {
		select {
		case r.Status = <-b.prompts:
			return r
		case <-b.process.Done():
			if breach := b.process.Breach(); breach != "" {
				r.Killed = breach
			}
			r.Status, r.Fresh = b.stop(), true
			return r
		case <-ended:
			r.Killed = context.Cause(life).Error()
			b.terminal.interrupt()
			ended, giveUp = nil, time.After(grace)
		case <-giveUp:
			b.process.Kill()
		}
	}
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
	_ = s.bash.terminal.master.SetWriteDeadline(time.Now().Add(grace))
	_, _ = s.bash.terminal.master.WriteString(input)
	return s.Wait(ctx, yield)
}

// Interrupt ends the running command and keeps the session.
func (s *Session) Interrupt(ctx context.Context) (Result, error) {
	if s.running == nil {
		return Result{}, ErrIdle
	}
	s.running.stop(errors.New("an interrupt"))
	return s.Wait(ctx, 3*grace)
}

// IsRunning reports whether the last command has yet to be reported as ended.
func (s *Session) IsRunning() bool { return s.running != nil }

// Root returns where the host sees the files as the session's shell does, or "".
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

func (s *Session) finish() Result {
	result := s.running.result
	s.running.stop(nil)
	s.running = nil
	if result.Fresh {
		s.bash = nil
	}
	return result
}

func (s *Session) start(ctx context.Context) error {
	if s.bash != nil {
		select {
		case <-s.bash.process.Done(): // a background job brought it down
			s.Close()
		default:
			return nil
		}
	}
	// We write to a folder that the sandbox cannot, or it could leave a link there.
	in, out := filepath.Join(s.Dir, "in"), filepath.Join(s.Dir, "out")
	if err := errors.Join(os.MkdirAll(in, 0o700), os.MkdirAll(out, 0o700)); err != nil {
		return err
	}
	spec := s.Spec
	spec.Mounts = append(slices.Clone(spec.Mounts), sandbox.Mount{Path: in}, sandbox.Mount{Path: out, Access: sandbox.Writable})
	b, err := startBash(s.Backend, spec, filepath.Join(out, "state"), s.Private, sessionWriter{s})
	if err != nil {
		return err
	}
	ready := await(ctx, b)
	if output := s.takeOutput(); ready.Fresh {
		return errors.Join(context.Cause(ctx), fmt.Errorf("the shell did not start: %s", output))
	}
	s.bash = b
	return nil
}

func (s *Session) takeOutput() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	text := s.output.String()
	// The end of a line that was cut at the cap could be half of a secret, which no mask would know.
	if len(s.unsent) > 0 && s.output.total <= DefaultCap {
		s.Stream(Clean(string(s.unsent)))
	}
	s.output = Output{}
	s.unsent = nil
	return Clean(text)
}

type sessionWriter struct{ s *Session }

func (w sessionWriter) Write(p []byte) (int, error) {
	w.s.mu.Lock()
	defer w.s.mu.Unlock()
	room := DefaultCap - w.s.output.total
	if w.s.Stream != nil && room > 0 {
		text := append(w.s.unsent, p[:min(int64(len(p)), room)]...)
		end := bytes.LastIndexByte(text, '\n') + 1
		if end > 0 {
			w.s.Stream(Clean(string(text[:end])))
		}
		w.s.unsent = text[end:]
	}
	return w.s.output.Write(p)
}

func waitBriefly(done <-chan struct{}) {
	select {
	case <-done:
	case <-time.After(grace):
	}
}
