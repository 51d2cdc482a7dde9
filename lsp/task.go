package lsp

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"log"
	"runtime"
	"strings"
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
	run    record.Run  // as it last was. It is under s.mu
}

// background runs f until it ends or the server does. The caller holds s.mu.
func (s *server) background(f func()) {
	if s.ctx.Err() == nil {
		s.working.Go(func() {
			err := bug.Catch(func() error {
				f()
				return nil
			})
			if caught, isBug := errors.AsType[*bug.Error](err); isBug {
				log.Printf("%v\n%s", caught, caught.Stack)
				s.say(protocol.MessageTypeError, caught.Error())
			}
		})
	}
}

// makeRoom keeps a core and a thread free, or a request would wait its turn behind runs that copy files. An idle server is spared the threads' memory.
var makeRoom = sync.OnceFunc(func() {
	shadow.SpareCore()
	runtime.GOMAXPROCS(runtime.NumCPU() + 2)
})

// begin starts a task, with progress that always ends. The caller holds s.mu.
func (s *server) begin(title, path string, work func(context.Context, *runs.Engine) (record.Run, error)) {
	makeRoom()
	ctx, cancel := context.WithCancel(s.ctx)
	t := &task{token: "vouch-" + rand.Text(), title: title, path: path, cancel: cancel, status: make(chan string, 1)}
	s.tasks[t] = true
	anchor := s.documents[path].textOrEmpty()
	engine := &runs.Engine{Recipes: s.recipes, Editor: s, Observe: func(run record.Run, e record.Event) {
		if e.Kind == record.Warned {
			s.say(protocol.MessageTypeWarning, e.Text)
		}
		if run.Request.Parent != "" {
			return
		}
		s.mu.Lock()
		t.run = run
		s.mu.Unlock()
		if e.Status() != "" || e.Kind == record.Began || e.Kind == record.Drafted || e.State == record.Running {
			t.report(cmp.Or(run.Status, "starting"))
		}
		s.observe(run, e, anchor)
	}}
	shown := make(chan struct{})
	s.background(func() {
		defer close(shown)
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
		case <-shown:
		case <-time.After(time.Second):
		}
		if s.ctx.Err() == nil && !errors.Is(err, context.Canceled) {
			s.announce(run, err)
		}
	})
}

func (d *document) textOrEmpty() string {
	if d == nil {
		return ""
	}
	return d.text
}

// report replaces the line that waits to be shown, so a slow editor never holds up a run.
func (t *task) report(line string) {
	select {
	case <-t.status:
	default:
	}
	t.status <- line
}

func (s *server) showProgress(t *task) {
	if s.client.native {
		for range t.status {
			s.mu.Lock()
			run := t.run
			s.mu.Unlock()
			s.sendChange(run, change{})
		}
	} else if s.client.progress {
		if _, err := s.conn.Call(s.ctx, "window/workDoneProgress/create", protocol.WorkDoneProgressCreateParams{Token: protocol.String(t.token)}, nil); err == nil {
			send := func(value any) { s.notify("$/progress", map[string]any{"token": t.token, "value": value}) }
			send(protocol.WorkDoneProgressBegin{Kind: "begin", Title: "Vouch: " + inert(t.title), Cancellable: new(true)})
			for line := range t.status {
				send(protocol.WorkDoneProgressReport{Kind: "report", Message: new(inert(line))})
			}
			send(protocol.WorkDoneProgressEnd{Kind: "end"})
		}
	}
	for line := range t.status {
		s.notify("window/logMessage", protocol.LogMessageParams{Type: protocol.MessageTypeInfo, Message: inert(line)})
	}
}

func (s *server) cancelProgress(params *protocol.WorkDoneProgressCancelParams) error {
	token, _ := params.Token.(protocol.String)
	s.cancel(string(token))
	return nil
}

func (s *server) cancel(token string) {
	for t := range s.tasks {
		if t.token == token {
			t.cancel()
		}
	}
}

// inert returns text as one line in which VS Code finds no link: its links can run commands.
func inert(text string) string {
	return strings.ReplaceAll(record.Line(runs.Masker().Mask(text), 400), "](", "] (")
}

// say shows one line. More would make Neovim wait for a key.
func (s *server) say(kind protocol.MessageType, text string) {
	s.notify("window/showMessage", protocol.ShowMessageParams{Type: kind, Message: "Vouch: " + inert(text)})
}
