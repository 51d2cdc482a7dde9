package lsptest

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"maps"
	"os"
	"os/exec"
	"strings"
	"sync"
	"time"

	"go.lsp.dev/jsonrpc2"

	"vouch/shell/sandbox/sandboxtest"
)

type object = map[string]any

// awaitTimeout is long because a run may have to fill a cold build cache on a busy machine.
const awaitTimeout = 3 * time.Minute

// minimalInitializeParams stand in for an editor's real ones when there is no outside data.
const minimalInitializeParams = `{"capabilities": {
	"window": {"workDoneProgress": true},
	"workspace": {"workspaceEdit": {"documentChanges": true}}
}}`

// A Diagnostic is what the editor shows in a file.
type Diagnostic struct {
	Range   span
	Message string
}

// Seen is what the server has sent.
type Seen struct {
	Messages    []string                // those that AwaitMessage has not consumed
	Progress    []string                // the text of each progress notification
	Tokens      []string                // of the progress reports that have begun
	Ended       int                     // how many progress reports have ended
	Shown       []string                // the paths of the documents that the editor was asked to show
	Diagnostics map[string][]Diagnostic // by URI
	Edits       int                     // how many workspace edits have arrived
}

// An Editor is a fake editor with a real server.
type Editor struct {
	*World
	Quirks
	Server *exec.Cmd
	// Problems are another server's diagnostics at the cursor. They go with each request for code actions.
	Problems []string

	conn     jsonrpc2.Conn
	stderr   strings.Builder
	received chan struct{} // signalled when the server has sent something

	mu         sync.Mutex
	buffers    map[string]*buffer // by URI
	seen       Seen
	beforeEdit func()
}

type pipes struct {
	io.Reader
	io.WriteCloser
}

// Editor starts a server and initializes it, with the editor's real
// capabilities if VOUCH_TEST_DATA has them.
func (w *World) Editor(q Quirks) *Editor {
	e := &Editor{
		World:    w,
		Quirks:   q,
		Server:   w.Command("serve", "--stdio"),
		received: make(chan struct{}, 1),
		buffers:  map[string]*buffer{},
		seen:     Seen{Diagnostics: map[string][]Diagnostic{}},
	}
	stdin, stdinErr := e.Server.StdinPipe()
	stdout, stdoutErr := e.Server.StdoutPipe()
	e.Server.Stderr = &e.stderr
	if err := errors.Join(stdinErr, stdoutErr, e.Server.Start()); err != nil {
		w.T.Fatal(err)
	}
	e.conn = jsonrpc2.NewConn(jsonrpc2.NewHeaderStream(pipes{stdout, stdin}))
	e.conn.Go(context.Background(), e.handle)
	w.T.Cleanup(e.Quit)

	params := minimalInitializeParams
	if data := os.Getenv("VOUCH_TEST_DATA"); data != "" {
		params = sandboxtest.Read(data, "clients", q.Name+".json")
	}
	e.Call("initialize", jsonrpc2.RawMessage(params), nil)
	e.Notify("initialized", object{})
	return e
}

// Quit shuts the server down, unless it has already ended.
func (e *Editor) Quit() {
	if e.Server.ProcessState != nil {
		return
	}
	e.Call("shutdown", nil, nil)
	e.Notify("exit", nil)
	if err := e.Server.Wait(); err != nil {
		e.T.Errorf("the server ended with %v\n%s", err, &e.stderr)
	}
}

// Kill ends the server with a signal, and returns what it has written to its standard error.
func (e *Editor) Kill(signal os.Signal) string {
	_ = e.Server.Process.Signal(signal)
	_ = e.Server.Wait()
	return e.stderr.String()
}

// Call sends a request, and decodes the reply into result unless that is nil. An error fails the test.
func (e *Editor) Call(method string, params, result any) {
	e.T.Helper()
	var raw jsonrpc2.RawMessage
	if _, err := e.conn.Call(context.Background(), method, params, &raw); err != nil {
		e.T.Fatalf("%s: %v", method, err)
	}
	if result == nil {
		return
	}
	if err := json.Unmarshal(raw, result); err != nil {
		e.T.Fatal(err)
	}
}

// Notify sends a notification.
func (e *Editor) Notify(method string, params any) {
	_ = e.conn.Notify(context.Background(), method, params)
}

// BeforeNextEdit arranges for f to run when the next workspace edit arrives, before the editor looks at it.
func (e *Editor) BeforeNextEdit(f func()) {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.beforeEdit = f
}

// Await waits until what the server has sent satisfies a condition, and returns it.
func (e *Editor) Await(what string, condition func(Seen) bool) Seen {
	e.T.Helper()
	timeout := time.After(awaitTimeout)
	for {
		e.mu.Lock()
		seen := e.seen
		seen.Diagnostics = maps.Clone(seen.Diagnostics)
		e.mu.Unlock()
		if condition(seen) {
			return seen
		}
		select {
		case <-e.received:
		case <-timeout:
			e.T.Fatalf("still waiting for %s, having seen %+v", what, seen)
		}
	}
}

// AwaitMessage consumes the next message, and fails the test unless it contains want.
// It skips the notice about an edit that is slow to show, which depends on timing.
func (e *Editor) AwaitMessage(want string) {
	e.T.Helper()
	for {
		seen := e.Await("a message with "+want, func(s Seen) bool { return len(s.Messages) > 0 })
		message := seen.Messages[0]
		e.mu.Lock()
		e.seen.Messages = e.seen.Messages[1:]
		e.mu.Unlock()
		if strings.Contains(message, want) {
			return
		}
		if !strings.Contains(message, "not confirmed yet") {
			e.T.Fatalf("got the message %q, want %q in it", message, want)
		}
	}
}

// Diagnostics returns those of a file, once the server has dealt with all that it was sent.
func (e *Editor) Diagnostics(name string) []Diagnostic {
	e.Actions(name, 0) // a round trip, which the server answers after the earlier messages
	e.mu.Lock()
	defer e.mu.Unlock()
	return e.seen.Diagnostics[e.URI(name)]
}
