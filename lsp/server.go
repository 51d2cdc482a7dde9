// Package lsp is the language server. It turns an editor's requests into runs,
// and their events into progress, diagnostics and workspace edits.
package lsp

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"runtime/debug"
	"sync"

	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/protocol"

	"vouch/runtime/actions"
	"vouch/runtime/runs"
)

// A server serves one editor. Messages are handled one at a time, in order, by
// handlers that never wait: whatever takes time or needs the editor's reply is a task.
type server struct {
	conn    jsonrpc2.Conn
	version string
	actions actions.Table
	recipes runs.Recipes
	ctx     context.Context // ends with the server, and interrupts its tasks
	stop    context.CancelCauseFunc
	exited  chan struct{}
	working sync.WaitGroup

	// Set by initialize and shutdown.
	initialized bool
	shutDown    bool
	client      client

	mu        sync.Mutex           // guards the fields below
	documents map[string]*document // by path
	opened    chan struct{}        // closed, and replaced, when one is opened
	tasks     map[*task]bool
	pending   map[string]*pendingRun    // by run
	witnesses map[string][]shownWitness // by the path of a translation
	adaptable map[string]string         // the runs of comparisons that may need an adapter, by their other side
}

// ErrNoShutdown is the end of a server whose editor left without asking it to shut down.
var ErrNoShutdown = errors.New("the editor left without shutting the server down")

// Serve answers an editor until it exits or ctx ends. Runs at work then are left to be resumed.
func Serve(ctx context.Context, in io.ReadCloser, out io.Writer, version string) error {
	return newServer(actions.Builtin(), version).serve(ctx, in, out)
}

func newServer(table actions.Table, version string) *server {
	return &server{
		version:   version,
		actions:   table,
		recipes:   table.Recipes(),
		exited:    make(chan struct{}),
		documents: map[string]*document{},
		opened:    make(chan struct{}),
		tasks:     map[*task]bool{},
		pending:   map[string]*pendingRun{},
		witnesses: map[string][]shownWitness{},
		adaptable: map[string]string{},
	}
}

func (s *server) serve(ctx context.Context, in io.ReadCloser, out io.Writer) error {
	// When ctx ends, the tasks are to be interrupted and not cancelled, so they do not inherit its cause.
	s.ctx, s.stop = context.WithCancelCause(context.WithoutCancel(ctx))
	s.conn = jsonrpc2.NewConn(&stream{in: bufio.NewReader(in), closer: in, out: out}, jsonrpc2.WithCodec(codec{}))
	s.conn.Go(context.WithoutCancel(ctx), s.handle)
	select {
	case <-s.conn.Done():
	case <-s.exited:
	case <-ctx.Done():
	}
	s.mu.Lock()
	s.stop(runs.ErrInterrupted)
	wasShutDown := s.shutDown
	s.mu.Unlock()
	s.working.Wait()
	if !wasShutDown {
		return errors.Join(ErrNoShutdown, s.conn.Err())
	}
	return nil
}

// A handler answers one method. It is called under s.mu.
type handler func(s *server, params []byte) (any, error)

// request returns a handler that decodes the parameters for f.
func request[P, R any](f func(*server, *P) (R, error)) handler {
	return func(s *server, data []byte) (any, error) {
		params := new(P)
		if err := protocol.Unmarshal(data, params); err != nil && len(data) > 0 {
			return nil, jsonrpc2.Errorf(jsonrpc2.InvalidParams, "%v", err)
		}
		return f(s, params)
	}
}

func notification[P any](f func(*server, *P) error) handler {
	return request(func(s *server, params *P) (any, error) { return nil, f(s, params) })
}

var handlers = map[string]handler{
	"initialize":                     request((*server).initialize),
	"shutdown":                       request((*server).shutdown),
	"textDocument/didOpen":           notification((*server).didOpen),
	"textDocument/didChange":         notification((*server).didChange),
	"textDocument/didSave":           notification((*server).didSave),
	"textDocument/didClose":          notification((*server).didClose),
	"textDocument/codeAction":        request((*server).codeAction),
	"workspace/executeCommand":       request((*server).executeCommand),
	"window/workDoneProgress/cancel": notification((*server).cancelProgress),
	"vouch/model":                    notification((*server).useModel),
}

func (s *server) handle(ctx context.Context, req *jsonrpc2.Request) (result any, err error) {
	defer func() {
		if p := recover(); p != nil {
			err = fmt.Errorf("a bug in vouch: %v\n%s", p, debug.Stack())
		}
		if err != nil && !errors.Is(err, jsonrpc2.ErrMethodNotFound) {
			log.Printf("%s: %v", req.Method(), err)
		}
		// The library would drop the connection on an error from a notification.
		if !req.IsCall() {
			err = nil
		}
	}()
	if nativeRequests[req.Method()] != nil && s.initialized && !s.shutDown {
		return s.answerNative(ctx, req)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	h, known := handlers[req.Method()]
	switch {
	case req.Method() == "exit" && s.ctx.Err() == nil:
		s.stop(runs.ErrInterrupted)
		close(s.exited)
		return nil, nil
	case !s.initialized && req.Method() != "initialize":
		return nil, jsonrpc2.NewError(jsonrpc2.ServerNotInitialized, "the server has not been initialized")
	case s.shutDown, s.ctx.Err() != nil:
		return nil, jsonrpc2.NewError(jsonrpc2.InvalidRequest, "the server has been shut down")
	case !known:
		return nil, jsonrpc2.ErrMethodNotFound
	}
	return h(s, req.Params())
}

// notify sends a notification. If the editor has gone, the server is about to end.
func (s *server) notify(method string, params any) {
	_ = s.conn.Notify(context.Background(), method, params)
}
