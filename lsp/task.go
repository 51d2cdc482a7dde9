package lsp

// This file runs the work that goes on after a command has been answered, and reports its progress.

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"log"
	"runtime"
	"sync"
	"time"

	"go.lsp.dev/protocol"

	"vouch/runtime/record"
	"vouch/runtime/runs"
	"vouch/shell/bug"
	"vouch/shell/shadow"
)

// A task is work that goes on after its command has been answered.
type task struct {
	token  string // of its progress
	title  string
	path   string // the file where it can be cancelled
	cancel context.CancelFunc
	status chan string // holds the latest line that has not been shown
	run    record.Run  // as it last was; guarded by s.mu
}

// progressEndTimeout bounds how long a task's last message waits for its progress to end.
const progressEndTimeout = time.Second

// background runs f in a goroutine that the server waits for, unless the server is ending. The caller holds s.mu.
func (s *server) background(f func()) {
	if s.ctx.Err() != nil {
		return
	}
	s.working.Go(func() {
		err := bug.Catch(func() error {
			f()
			return nil
		})
		if caught, isBug := errors.AsType[*bug.Error](err); isBug {
			log.Printf("%v\n%s", caught, caught.Stack)
			s.showMessage(protocol.MessageTypeError, caught.Error())
		}
	})
}

// reserveCapacity keeps a core and a thread free, or a request would wait behind runs that copy files.
// It is called with the first task, to spare an idle server the threads' memory.
var reserveCapacity = sync.OnceFunc(func() {
	shadow.ReserveCore()
	runtime.GOMAXPROCS(runtime.NumCPU() + 2)
})

// startTask starts a task, with progress that always ends. The caller holds s.mu.
func (s *server) startTask(title, path string, work func(context.Context, *runs.Engine) (record.Run, error)) {
	reserveCapacity()
	ctx, cancel := context.WithCancel(s.ctx)
	t := &task{token: "vouch-" + rand.Text(), title: title, path: path, cancel: cancel, status: make(chan string, 1)}
	s.tasks[t] = true
	engine := s.engineFor(t)

	progressEnded := make(chan struct{})
	s.background(func() {
		defer close(progressEnded)
		s.showProgress(t)
	})
	s.background(func() {
		defer cancel()
		run, err := work(ctx, engine)
		s.mu.Lock()
		delete(s.tasks, t)
		s.mu.Unlock()
		close(t.status)
		// Helix clears its one line when progress ends, so the message must come after that.
		select {
		case <-progressEnded:
		case <-time.After(progressEndTimeout):
		}
		if s.ctx.Err() == nil && !errors.Is(err, context.Canceled) {
			s.announce(run, err)
		}
	})
}

// engineFor returns an engine whose events become a task's progress and diagnostics. The caller holds s.mu.
func (s *server) engineFor(t *task) *runs.Engine {
	textAtStart := ""
	if d := s.documents[t.path]; d != nil {
		textAtStart = d.text
	}
	observe := func(run record.Run, e record.Event) {
		if e.Kind == record.Warned {
			s.showMessage(protocol.MessageTypeWarning, e.Text)
		}
		if run.Request.Parent != "" {
			return
		}
		s.mu.Lock()
		t.run = run
		s.mu.Unlock()
		if isProgress(e) {
			t.report(cmp.Or(run.Status, "starting"))
		}
		s.observe(run, e, textAtStart)
	}
	return &runs.Engine{Recipes: s.recipes, Editor: s, Observe: observe}
}

// isProgress reports whether an event changes what the editor shows of a run at work.
func isProgress(e record.Event) bool {
	return e.Status() != "" || e.Kind == record.Began || e.Kind == record.Drafted || e.State == record.Running
}

// report replaces the line that waits to be shown, so a slow editor never holds up a run.
func (t *task) report(line string) {
	select {
	case <-t.status:
	default:
	}
	t.status <- line
}

// showProgress shows a task's status in the best way that the editor has, until the task ends.
func (s *server) showProgress(t *task) {
	switch {
	case s.client.native:
		for range t.status {
			s.mu.Lock()
			run := t.run
			s.mu.Unlock()
			s.sendChange(run, change{})
		}
	case s.client.progress && s.createProgress(t):
		s.reportProgress(t)
	default:
		for line := range t.status {
			params := protocol.LogMessageParams{Type: protocol.MessageTypeInfo, Message: sanitize(line)}
			s.notify("window/logMessage", params)
		}
	}
}

// createProgress reports whether the editor has accepted the task's token.
func (s *server) createProgress(t *task) bool {
	params := protocol.WorkDoneProgressCreateParams{Token: protocol.String(t.token)}
	_, err := s.conn.Call(s.ctx, "window/workDoneProgress/create", params, nil)
	return err == nil
}

func (s *server) reportProgress(t *task) {
	send := func(value any) { s.notify("$/progress", map[string]any{"token": t.token, "value": value}) }
	send(protocol.WorkDoneProgressBegin{Kind: "begin", Title: "Vouch: " + sanitize(t.title), Cancellable: new(true)})
	for line := range t.status {
		send(protocol.WorkDoneProgressReport{Kind: "report", Message: new(sanitize(line))})
	}
	send(protocol.WorkDoneProgressEnd{Kind: "end"})
}

func (s *server) cancelProgress(params *protocol.WorkDoneProgressCancelParams) error {
	token, _ := params.Token.(protocol.String)
	s.cancelTask(string(token))
	return nil
}

// cancelTask cancels the task with this token, if there is one. The caller holds s.mu.
func (s *server) cancelTask(token string) {
	for t := range s.tasks {
		if t.token == token {
			t.cancel()
		}
	}
}

// drives reports whether one of our tasks is at work on a run. The caller holds s.mu.
func (s *server) drives(id string) bool {
	for t := range s.tasks {
		if t.run.ID == id {
			return true
		}
	}
	return false
}
