package lsptest

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"
	"unicode/utf16"

	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/uri"

	"vouch/shell/sandbox/sandboxtest"
)

type object = map[string]any

// Quirks are how one real editor differs from the others.
type Quirks struct {
	Name       string // of the file with its real initialize parameters
	Cursor     int    // the length of the range that it sends when nothing is selected
	Stale      string // its answer to an edit of an old version: "false", "true" or "error"
	ReportLate bool   // it reports an edit's change after its answer
	Silent     bool   // and not until the next key
	HidesCRLF  bool
}

// Editors are those that vouch is known to work with.
var Editors = []Quirks{
	{Name: "vscode", Stale: "false", ReportLate: true},
	{Name: "neovim", Stale: "true", ReportLate: true},
	{Name: "neovim-0.11", Stale: "true", ReportLate: true},
	{Name: "helix", Cursor: 1, Stale: "false"},
	{Name: "emacs", Cursor: 3, Stale: "error", ReportLate: true, Silent: true, HidesCRLF: true},
}

type position struct {
	Line      int `json:"line"`
	Character int `json:"character"`
}

type span struct {
	Start position `json:"start"`
	End   position `json:"end"`
}

// A Diagnostic is what the editor shows in a file.
type Diagnostic struct {
	Range   span
	Message string
}

type buffer struct {
	text       []uint16
	version    int
	unreported []object
}

// Seen is what the server has sent.
type Seen struct {
	Messages, Progress []string
	Tokens             []string // of progress that has begun
	Ended              int
	Shown              []string
	Diagnostics        map[string][]Diagnostic // by URI
	Edits              int
}

// An Editor is a fake editor with a real server.
type Editor struct {
	*World
	Quirks
	Server *exec.Cmd
	// BeforeEdit, if set, runs once as a workspace edit arrives.
	BeforeEdit func()
	// Problems are what another server says of wherever the cursor is.
	Problems []string

	conn    jsonrpc2.Conn
	stderr  strings.Builder
	mu      sync.Mutex
	buffers map[string]*buffer // by URI
	seen    Seen
	news    chan struct{}
}

type pipes struct {
	io.Reader
	io.WriteCloser
}

// Editor starts a server and initializes it, with the editor's real
// capabilities if VOUCH_TEST_DATA has them.
func (w *World) Editor(q Quirks) *Editor {
	e := &Editor{World: w, Quirks: q, Server: w.Command("serve", "--stdio"), buffers: map[string]*buffer{}, news: make(chan struct{}, 1)}
	e.seen.Diagnostics = map[string][]Diagnostic{}
	in, err1 := e.Server.StdinPipe()
	out, err2 := e.Server.StdoutPipe()
	e.Server.Stderr = &e.stderr
	if err := errors.Join(err1, err2, e.Server.Start()); err != nil {
		w.T.Fatal(err)
	}
	e.conn = jsonrpc2.NewConn(jsonrpc2.NewHeaderStream(pipes{out, in}))
	e.conn.Go(context.Background(), e.handle)
	w.T.Cleanup(e.Quit)
	params := `{"capabilities": {"window": {"workDoneProgress": true}, "workspace": {"workspaceEdit": {"documentChanges": true}}}}`
	if data := os.Getenv("VOUCH_TEST_DATA"); data != "" {
		params = sandboxtest.Read(data, "clients", q.Name+".json")
	}
	e.Call("initialize", jsonrpc2.RawMessage(params), nil)
	e.Notify("initialized", object{})
	return e
}

// Quit shuts the server down, unless it has been killed.
func (e *Editor) Quit() {
	if e.Server.ProcessState == nil {
		e.Call("shutdown", nil, nil)
		e.Notify("exit", nil)
		if err := e.Server.Wait(); err != nil {
			e.T.Errorf("the server ended with %v\n%s", err, &e.stderr)
		}
	}
}

// Kill ends the server with a signal, and returns what it has written to its standard error.
func (e *Editor) Kill(signal os.Signal) string {
	_ = e.Server.Process.Signal(signal)
	_ = e.Server.Wait()
	return e.stderr.String()
}

// Call sends a request, and fails the test on an error.
func (e *Editor) Call(method string, params, result any) {
	e.T.Helper()
	var raw jsonrpc2.RawMessage
	if _, err := e.conn.Call(context.Background(), method, params, &raw); err != nil {
		e.T.Fatalf("%s: %v", method, err)
	}
	if result != nil {
		if err := json.Unmarshal(raw, result); err != nil {
			e.T.Fatal(err)
		}
	}
}

// Notify sends a notification.
func (e *Editor) Notify(method string, params any) {
	_ = e.conn.Notify(context.Background(), method, params)
}

// URI returns the URI of a file of the project's, or of an absolute path.
func (e *Editor) URI(name string) string {
	if !filepath.IsAbs(name) {
		name = e.Path(name)
	}
	return string(uri.File(name))
}

// Open opens a file.
func (e *Editor) Open(name string) {
	// As VS Code does, it takes every file for UTF-8, and replaces the bytes that are not.
	text := string([]rune(sandboxtest.Read(uri.URI(e.URI(name)).FsPath())))
	if text = strings.TrimPrefix(text, "\uFEFF"); e.HidesCRLF {
		text = strings.ReplaceAll(text, "\r\n", "\n")
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	e.buffers[e.URI(name)] = &buffer{text: utf16.Encode([]rune(text)), version: 1}
	e.Notify("textDocument/didOpen", object{"textDocument": object{"uri": e.URI(name), "languageId": "any", "version": 1, "text": text}})
}

// Text returns a buffer.
func (e *Editor) Text(name string) string {
	e.mu.Lock()
	defer e.mu.Unlock()
	return string(utf16.Decode(e.buffers[e.URI(name)].text))
}

// Type replaces n units of a buffer, from a line and column that count from 0.
func (e *Editor) Type(name string, line, column, n int, text string) {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.buffers[e.URI(name)].change(span{position{line, column}, position{line, column + n}}, text)
	e.report(e.URI(name))
}

func (b *buffer) change(s span, text string) {
	offset := func(p position) (at int) {
		for line := 0; line < p.Line && at < len(b.text); at++ {
			if b.text[at] == '\n' {
				line++
			}
		}
		for n := 0; n < p.Character && at < len(b.text) && b.text[at] != '\n' && b.text[at] != '\r'; n++ {
			at++
		}
		return at
	}
	b.text = slices.Replace(b.text, offset(s.Start), offset(s.End), utf16.Encode([]rune(text))...)
	b.version, b.unreported = b.version+1, append(b.unreported, object{"range": s, "text": text})
}

func (e *Editor) report(spelled string) {
	if b := e.buffers[spelled]; b.unreported != nil {
		e.Notify("textDocument/didChange", object{"textDocument": object{"uri": spelled, "version": b.version}, "contentChanges": b.unreported})
		b.unreported = nil
	}
}

// Await waits until what the server has sent passes test, and returns it.
func (e *Editor) Await(what string, test func(Seen) bool) Seen {
	e.T.Helper()
	for timeout := time.After(3 * time.Minute); ; {
		e.mu.Lock()
		seen, ok := e.seen, test(e.seen)
		e.mu.Unlock()
		if ok {
			return seen
		}
		select {
		case <-e.news:
		case <-timeout:
			e.T.Fatalf("still waiting for %s, having seen %+v", what, seen)
		}
	}
}

// AwaitMessage waits for the next message, past any about an edit that is slow
// to show, and fails the test unless it holds want.
func (e *Editor) AwaitMessage(want string) {
	e.T.Helper()
	message := e.Await("a message with "+want, func(s Seen) bool { return len(s.Messages) > 0 }).Messages[0]
	e.mu.Lock()
	e.seen.Messages = e.seen.Messages[1:]
	e.mu.Unlock()
	if strings.Contains(message, "not confirmed yet") && !strings.Contains(message, want) {
		e.AwaitMessage(want)
	} else if !strings.Contains(message, want) {
		e.T.Fatalf("got the message %q, want %q in it", message, want)
	}
}

// Diagnostics returns those of a file, once the server has dealt with all that it was sent.
func (e *Editor) Diagnostics(name string) []Diagnostic {
	e.Actions(name, 0)
	e.mu.Lock()
	defer e.mu.Unlock()
	return e.seen.Diagnostics[e.URI(name)]
}

type action struct {
	Title   string
	Command object
}

func (e *Editor) actions(name string, s span) (all []action) {
	e.T.Helper()
	problems := []object{}
	for _, message := range e.Problems {
		problems = append(problems, object{"range": s, "message": message, "source": "other"})
	}
	e.Call("textDocument/codeAction", object{"textDocument": object{"uri": e.URI(name)}, "range": s, "context": object{"diagnostics": problems}}, &all)
	return all
}

// Actions returns the titles of the code actions on a line, joined by "|".
func (e *Editor) Actions(name string, line int) string {
	var titles []string
	for _, a := range e.actions(name, span{position{line, 0}, position{line, e.Cursor}}) {
		titles = append(titles, strings.TrimPrefix(a.Title, "Vouch: "))
	}
	return strings.Join(titles, "|")
}

// Pick runs the code action with this title, on a line or on the lines up to last.
func (e *Editor) Pick(title, name string, line int, last ...int) {
	e.T.Helper()
	s := span{position{line, 0}, position{line, e.Cursor}}
	if last != nil {
		s.End = position{last[0] + 1, 0}
	}
	for _, a := range e.actions(name, s) {
		if a.Title == "Vouch: "+title {
			e.Call("workspace/executeCommand", object{"command": a.Command["command"], "arguments": a.Command["arguments"]}, nil)
			return
		}
	}
	e.T.Fatalf("there is no %q among %s", title, e.Actions(name, line))
}

// Command runs one of the server's commands.
func (e *Editor) Command(name string, argument any) {
	e.T.Helper()
	e.Call("workspace/executeCommand", object{"command": name, "arguments": []any{argument}}, nil)
}

// Review picks "Review", and opens and returns the file that is shown.
func (e *Editor) Review(name string) (path, text string) {
	e.T.Helper()
	n := len(e.Await("nothing", func(Seen) bool { return true }).Shown)
	e.Pick("Review", name, 0)
	path = e.Await("the review", func(s Seen) bool { return len(s.Shown) > n }).Shown[n]
	e.Open(path)
	return path, sandboxtest.Read(path)
}
