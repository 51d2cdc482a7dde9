package shell

import (
	"context"
	"crypto/rand"
	"errors"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"vouch/shell/sandbox"
	"vouch/shell/sandbox/sandboxtest"
)

// long is a yield or a timeout that a test does not expect to reach.
const long = time.Minute

func newSession(t *testing.T) *Session {
	s := &Session{
		Backend: sandboxtest.Backend(t),
		Spec: sandbox.Spec{
			Shadow:  sandboxtest.Dir(t, map[string]string{"sub/f": "x"}),
			Project: "/work/it's here",
			Env:     Environment(),
		},
		Dir: t.TempDir(),
	}
	t.Cleanup(s.Close)
	return s
}

func run(t *testing.T, s *Session, command string) Result {
	t.Helper()
	r, err := s.Run(t.Context(), command, long, long)
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func expect(t *testing.T, s *Session, command string, want Result) {
	t.Helper()
	if got := run(t, s, command); got != want {
		t.Errorf("%s\n got %+v\nwant %+v", command, got, want)
	}
}

// runUntilReady runs command, and returns once it has printed "ready".
func runUntilReady(t *testing.T, s *Session, command string) {
	t.Helper()
	r, err := s.Run(t.Context(), command, 10*time.Millisecond, long)
	output := r.Output
	for err == nil && !strings.Contains(output, "ready") {
		r, err = s.Wait(t.Context(), 10*time.Millisecond)
		output += r.Output
	}
	if err != nil || !r.Running {
		t.Fatalf("%s: %+v, %v", command, r, err)
	}
}

func TestFolderAndVariablesAreKept(t *testing.T) {
	backends := map[string]sandbox.Backend{
		"sandbox":    sandboxtest.Backend(t),
		"unconfined": sandbox.Unconfined{},
	}
	for name, backend := range backends {
		t.Run(name, func(t *testing.T) {
			s := newSession(t)
			s.Backend = backend
			expect(t, s, "cd sub; export A=1; f() { echo fn; }", Result{})
			expect(t, s, `echo "${PWD##*/} $A"; f; test -t 0 -a -t 1`, Result{Output: "sub 1\nfn\n"})
		})
	}
}

func TestCommandsOfAnyShape(t *testing.T) {
	s := newSession(t)
	expect(t, s, "printf 'no newline'; (exit 3)", Result{Output: "no newline", Status: 3})
	expect(t, s, "cat <<'X'\nhi!\nX", Result{Output: "hi!\n"})
	expect(t, s, "echo "+strings.Repeat("x", 1<<20)+" | wc -c", Result{Output: "1048577\n"})
	// Colour, a line that is redrawn, and a prompt marker with the wrong nonce.
	const escapes = `printf '\033[31mred\033[0m\n10%%\r100%%\n\033]777;x;0\007'; false`
	expect(t, s, escapes, Result{Output: "red\n100%\n", Status: 1})
	if r := run(t, s, `echo "unclosed`); r.Status == 0 || !strings.Contains(r.Output, "unexpected EOF") {
		t.Errorf("an unclosed quote gave %+v", r)
	}
}

func TestEndedShellIsRestored(t *testing.T) {
	for _, command := range []string{"exit 1", "set -e; false"} {
		s := newSession(t)
		run(t, s, "cd sub; export A='a b'")
		if r := run(t, s, command); !r.ShellEnded || r.Status != 1 {
			t.Errorf("%s gave %+v", command, r)
		}
		expect(t, s, `echo "${PWD##*/} $A"`, Result{Output: "sub a b\n"})
	}
}

func TestTimeoutKeepsTheSession(t *testing.T) {
	commands := []string{
		"sleep 300; echo after",
		"while :; do :; done",
		"trap '' INT; while :; do :; done",
	}
	for _, command := range commands {
		s := newSession(t)
		run(t, s, "export A=1")
		r, err := s.Run(t.Context(), command, long, 200*time.Millisecond)
		if err != nil || r.Killed != "more than 200ms" || r.OK() || strings.Contains(r.Output, "after") {
			t.Errorf("%s gave %+v, %v", command, r, err)
		}
		expect(t, s, "echo $A", Result{Output: "1\n"})
	}
}

func TestBackgroundJobReturnsAtOnce(t *testing.T) {
	if r := run(t, newSession(t), "sleep 600 & echo ok"); !r.OK() || !strings.HasSuffix(r.Output, "ok\n") {
		t.Errorf("got %+v", r)
	}
}

func TestInputAndInterrupt(t *testing.T) {
	s := newSession(t)
	runUntilReady(t, s, "echo ready; read x; echo got $x")
	if _, err := s.Run(t.Context(), "true", long, long); !errors.Is(err, ErrBusy) {
		t.Errorf("a second command gave %v", err)
	}
	if r, err := s.Send(t.Context(), "hello\nunread\n", long); err != nil || r != (Result{Output: "got hello\n"}) {
		t.Errorf("Send gave %+v, %v", r, err)
	}
	runUntilReady(t, s, "echo ready; cat")
	r, err := s.Interrupt(t.Context())
	if err != nil || r.Running || r.OK() || strings.Contains(r.Output, "unread") {
		t.Errorf("Interrupt gave %+v, %v", r, err)
	}
	expect(t, s, "echo $x", Result{Output: "hello\n"})
}

func TestFloodKeepsHeadAndTail(t *testing.T) {
	s := newSession(t)
	streamed := 0
	s.Stream = func(text string) { streamed += len(text) }
	r, err := s.Run(t.Context(), "seq 1 50000000", 5*long, 5*long)
	if err != nil {
		t.Fatal(err)
	}
	const printed = 438_888_897 // bytes
	head, rest, _ := strings.Cut(r.Output, "\n[... ")
	omitted, tail, _ := strings.Cut(rest, " bytes omitted ...]\n")
	if !strings.HasPrefix(head, "1\n2\n") || !strings.HasSuffix(tail, "\n50000000\n") {
		t.Errorf("the head or the tail is missing: %.100q", r.Output)
	}
	if want := strconv.Itoa(printed - len(head) - len(tail)); omitted != want {
		t.Errorf("%s bytes are said to be omitted, want %s", omitted, want)
	}
	if len(r.Output) > DefaultCap+100 {
		t.Errorf("kept %d bytes", len(r.Output))
	}
	if streamed == 0 || streamed > DefaultCap {
		t.Errorf("streamed %d bytes", streamed)
	}
}

func TestOutputHoldsConstantMemory(t *testing.T) {
	var o Output
	for range 10000 {
		_, _ = o.Write(make([]byte, 4000))
	}
	if held := cap(o.head) + cap(o.tail); held > 4*DefaultCap {
		t.Errorf("holds %d bytes", held)
	}
}

func TestCancelLeavesNoProcess(t *testing.T) {
	s := newSession(t)
	marker := "survivor-" + rand.Text()
	runUntilReady(t, s, "setsid sh -c 'echo ready; sleep 300; : "+marker+"' & sleep 300")
	if !sandboxtest.Running(marker) {
		t.Fatal("the process did not start")
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := s.Wait(ctx, long); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
	if sandboxtest.Running(marker) {
		t.Error("a process survived")
	}
}

func TestHomeIsNotReached(t *testing.T) {
	home := sandboxtest.Dir(t, map[string]string{"private": "x"})
	t.Setenv("HOME", home)
	s := newSession(t)
	expect(t, s, "echo x > ~/f; echo y > main.go; ls ~", Result{Output: "f\n"})
	if _, err := os.Stat(filepath.Join(home, "f")); err == nil {
		t.Error("the home folder was written")
	}
	if got := sandboxtest.Read(s.Spec.Shadow, "main.go"); got != "y\n" {
		t.Errorf("main.go holds %q", got)
	}
}

func TestEnvironmentIsScrubbed(t *testing.T) {
	t.Setenv("OPENAI_API_KEY", "hunter2")
	t.Setenv("DATABASE_URL", "let-in")
	s := newSession(t)
	s.Spec.Env = append(Environment(), UserVariables([]string{"DATABASE_URL"})...)
	r := run(t, s, "env; cat /proc/*/environ /proc/*/cmdline")
	if strings.Contains(r.Output, "hunter2") || !strings.Contains(r.Output, "DATABASE_URL=let-in") {
		t.Errorf("got %s", r.Output)
	}
}

func TestRunTimesOut(t *testing.T) {
	s := newSession(t)
	command := sandbox.Command{Argv: []string{"sleep", "300"}}
	r, err := Run(t.Context(), s.Backend, s.Spec, command, 50*time.Millisecond)
	if err != nil || r.OK() || r.Killed != "more than 50ms" {
		t.Errorf("got %+v, %v", r, err)
	}
}
