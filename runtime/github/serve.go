package github

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/google/go-github/v93/github"

	"vouch/runtime/config"
	"vouch/runtime/record"
	"vouch/runtime/runs"
	"vouch/shell/shadow"
)

// Limits on what is received. GitHub sends no payload over 25 MB.
const (
	MaxPayload = 25 << 20
	maxQueued  = 1000
)

// A server keeps each order in a file from when it is received until it has been handled.
type server struct {
	*Manager
	ctx     context.Context
	secret  []byte
	slots   chan struct{}
	working sync.WaitGroup

	mu     sync.Mutex
	last   map[string]chan struct{} // by thread: closed when its latest order has been handled
	queued int
}

func inbox() string { return filepath.Join(config.StateDir(), "github", "inbox.d") }

// Serve receives webhooks until ctx ends, and works on at most workers threads at once. It first takes up what an earlier one has left.
func (m *Manager) Serve(ctx context.Context, listener net.Listener, secret string, workers int) error {
	s := &server{Manager: m, ctx: ctx, secret: []byte(secret), slots: make(chan struct{}, workers), last: map[string]chan struct{}{}}
	defer s.working.Wait()
	left, _ := filepath.Glob(filepath.Join(inbox(), "*.json")) // at first there is none
	for _, file := range left {
		o := &order{}
		if data, err := os.ReadFile(file); err != nil || json.Unmarshal(data, o) != nil {
			log.Printf("%s cannot be read, and is left", file)
			continue
		}
		s.enqueue(o, file)
	}
	web := &http.Server{Handler: s, ReadTimeout: 30 * time.Second, IdleTimeout: time.Minute}
	defer context.AfterFunc(ctx, func() { web.Close() })()
	if err := web.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
		return err
	}
	return nil
}

func (s *server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	status, text := s.receive(w, r)
	http.Error(w, text, status)
}

func (s *server) receive(w http.ResponseWriter, r *http.Request) (status int, text string) {
	switch {
	case r.URL.Path != "/":
		return http.StatusNotFound, "webhooks go to /"
	case r.Method != http.MethodPost:
		return http.StatusMethodNotAllowed, "a webhook is a POST"
	}
	var body []byte
	var err error
	if r.ContentLength <= MaxPayload {
		body, err = io.ReadAll(http.MaxBytesReader(w, r.Body, MaxPayload))
	}
	if r.ContentLength > MaxPayload || err != nil {
		return http.StatusRequestEntityTooLarge, "a payload may have at most 25 MiB"
	} else if github.ValidateSignature(r.Header.Get(github.SHA256SignatureHeader), body, s.secret) != nil {
		return http.StatusUnauthorized, "the signature is wrong"
	}
	o, err := orderIn(github.WebHookType(r), body)
	if err != nil {
		return http.StatusBadRequest, err.Error() + ". The webhook's content type must be application/json"
	} else if o == nil {
		return http.StatusOK, "not for vouch"
	}
	s.mu.Lock()
	isFull := s.queued >= maxQueued
	s.mu.Unlock()
	data, _ := json.Marshal(o) // it came from JSON
	file := filepath.Join(inbox(), fmt.Sprintf("%020d-%.8s.json", time.Now().UnixNano(), shadow.Hash(data)))
	if isFull || shadow.ReplaceFile(file, data) != nil {
		return http.StatusServiceUnavailable, "it cannot be kept now: deliver it again later"
	}
	s.enqueue(o, file)
	return http.StatusAccepted, "accepted"
}

// enqueue has an order handled after the earlier ones of its thread.
func (s *server) enqueue(o *order, file string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	key, done := threadFile(o), make(chan struct{})
	before := s.last[key]
	s.last[key], s.queued = done, s.queued+1
	s.working.Go(func() {
		if before != nil {
			s.interrupt(o)
			<-before
		}
		s.work(o, file)
		s.mu.Lock()
		defer s.mu.Unlock()
		if s.queued--; s.last[key] == done {
			delete(s.last, key)
		}
		close(done)
	})
}

// interrupt stops the run that a cancel would otherwise wait behind.
func (s *server) interrupt(o *order) {
	if t, err := readThread(o); err == nil && o.Verb == "cancel" && t.Run != "" && !slices.Contains(t.Taken, o.ID) {
		if allowed, _ := s.canWrite(s.ctx, o.Repository, o.Sender); allowed { // in its turn it is tried again
			_, _ = (&runs.Engine{}).Stop(s.ctx, t.Run, record.Cancelled)
		}
	}
}

func (s *server) work(o *order, file string) {
	for try := 0; try < 4 && s.ctx.Err() == nil; try++ {
		s.slots <- struct{}{}
		err := s.handle(s.ctx, o)
		<-s.slots
		name := fmt.Sprintf("%s/%s#%d, %s", o.Repository.Owner, o.Repository.Name, o.Number, o.ID)
		if err == nil {
			os.Remove(file)
			log.Printf("%s: handled", name)
			return
		}
		log.Printf("%s: %s", name, record.Line(err.Error(), 1000))
		select {
		case <-time.After(5 * time.Second << (2 * try)):
		case <-s.ctx.Done():
		}
	}
}
