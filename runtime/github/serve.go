package github

// This file receives webhooks.
//
// GitHub waits only seconds for an answer, and does not deliver an event again by itself. So the server writes each
// trigger to a file in its inbox, answers, and handles the trigger in the background. The file is removed when that has
// succeeded, and a server that starts takes up the files that are left.
//
// Each trigger has a goroutine, which waits for the previous trigger of its thread and then for a free worker.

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
	"sync"
	"time"

	"github.com/google/go-github/v93/github"

	"vouch/runtime/config"
	"vouch/runtime/record"
	"vouch/runtime/runs"
	"vouch/shell/shadow"
)

// MaxPayload bounds the bytes of a webhook's body. GitHub sends none over 25 MB.
const MaxPayload = 25 << 20

const (
	maxQueued   = 1000 // triggers that have been received and not yet handled
	readTimeout = 30 * time.Second
	idleTimeout = time.Minute

	// A trigger that fails is tried again, after a delay that grows each time.
	maxTriesPerTrigger = 4
	firstRetryDelay    = 5 * time.Second
	retryDelayFactor   = 4

	maxLoggedErrorLength = 1000
)

// A server is the handler of webhooks, with its queue of triggers.
type server struct {
	manager  *Manager
	ctx      context.Context
	secret   []byte         // signs the webhooks
	workers  chan struct{}  // a semaphore: it holds a value for each trigger that is being handled
	handlers sync.WaitGroup // the goroutines of the triggers

	mu         sync.Mutex
	latestDone map[string]chan struct{} // by thread's file: closed when the thread's latest trigger has been handled
	queued     int
}

func inboxDir() string {
	return filepath.Join(config.StateDir(), "github", "inbox.d")
}

// Serve receives webhooks until ctx ends, and works on at most workers threads at once. It first takes up the triggers
// that an earlier server has left.
func (m *Manager) Serve(ctx context.Context, listener net.Listener, secret string, workers int) error {
	s := &server{
		manager:    m,
		ctx:        ctx,
		secret:     []byte(secret),
		workers:    make(chan struct{}, workers),
		latestDone: map[string]chan struct{}{},
	}
	defer s.handlers.Wait()
	s.enqueueInbox()

	httpServer := &http.Server{Handler: s, ReadTimeout: readTimeout, IdleTimeout: idleTimeout}
	stopWatching := context.AfterFunc(ctx, func() { httpServer.Close() })
	defer stopWatching()
	if err := httpServer.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
		return err
	}
	return nil
}

// enqueueInbox queues the triggers in the inbox, oldest first.
func (s *server) enqueueInbox() {
	files, _ := filepath.Glob(filepath.Join(inboxDir(), "*.json")) // the folder need not exist
	for _, file := range files {
		trig, err := readFromInbox(file)
		if err != nil {
			log.Printf("%s cannot be read, and is left", file)
			continue
		}
		s.enqueue(trig, file)
	}
}

func readFromInbox(file string) (*trigger, error) {
	data, err := os.ReadFile(file)
	if err != nil {
		return nil, err
	}
	var trig trigger
	err = json.Unmarshal(data, &trig)
	return &trig, err
}

// writeToInbox saves a trigger, and returns its file. The names of the files sort by time.
func writeToInbox(trig *trigger) (string, error) {
	data, err := json.Marshal(trig)
	if err != nil {
		return "", err
	}
	file := filepath.Join(inboxDir(), fmt.Sprintf("%020d-%.8s.json", time.Now().UnixNano(), shadow.Hash(data)))
	return file, shadow.ReplaceFile(file, data)
}

func (s *server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	status, text := s.receive(w, r)
	http.Error(w, text, status) // writes a plain text response, whatever the status
}

// receive checks a webhook and queues its trigger. It returns the response.
func (s *server) receive(w http.ResponseWriter, r *http.Request) (status int, text string) {
	const (
		tooLarge    = "a payload may have at most 25 MiB"
		unavailable = "it cannot be kept now: deliver it again later"
	)
	switch {
	case r.URL.Path != "/":
		return http.StatusNotFound, "webhooks go to /"
	case r.Method != http.MethodPost:
		return http.StatusMethodNotAllowed, "a webhook is a POST"
	case r.ContentLength > MaxPayload:
		return http.StatusRequestEntityTooLarge, tooLarge
	}
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, MaxPayload))
	if err != nil {
		return http.StatusRequestEntityTooLarge, tooLarge
	}
	if err := github.ValidateSignature(r.Header.Get(github.SHA256SignatureHeader), body, s.secret); err != nil {
		return http.StatusUnauthorized, "the signature is wrong"
	}
	trig, err := parseTrigger(github.WebHookType(r), body)
	if err != nil {
		return http.StatusBadRequest, err.Error() + ". The webhook's content type must be application/json"
	}
	if trig == nil {
		return http.StatusOK, "not for vouch"
	}
	if s.isFull() {
		return http.StatusServiceUnavailable, unavailable
	}
	file, err := writeToInbox(trig)
	if err != nil {
		return http.StatusServiceUnavailable, unavailable
	}
	s.enqueue(trig, file)
	return http.StatusAccepted, "accepted"
}

func (s *server) isFull() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.queued >= maxQueued
}

// enqueue has a trigger, which is saved in file, handled after the earlier ones of its thread.
func (s *server) enqueue(trig *trigger, file string) {
	key := threadFile(trig.Repository, trig.Number)
	done := make(chan struct{})

	s.mu.Lock()
	defer s.mu.Unlock()
	previousDone := s.latestDone[key]
	s.latestDone[key] = done
	s.queued++
	s.handlers.Go(func() {
		if previousDone != nil {
			s.cancelEarly(trig)
			<-previousDone
		}
		s.handleWithRetries(trig, file)
		s.dequeue(key, done)
	})
}

// dequeue reverses enqueue, and lets the thread's next trigger go ahead.
func (s *server) dequeue(key string, done chan struct{}) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.queued--
	if s.latestDone[key] == done {
		delete(s.latestDone, key)
	}
	close(done)
}

// cancelEarly stops the thread's run if the trigger is a cancel, which would otherwise wait for that very run to end.
// Errors are ignored, because the trigger is still handled in its turn.
func (s *server) cancelEarly(trig *trigger) {
	if trig.Verb != verbCancel {
		return
	}
	state, err := readThreadState(threadFile(trig.Repository, trig.Number))
	if err != nil || state.Run == "" || state.isHandled(trig) {
		return
	}
	if allowed, _ := s.manager.canWrite(s.ctx, trig.Repository, trig.Sender); allowed {
		_, _ = (&runs.Engine{}).Stop(s.ctx, state.Run, record.Cancelled)
	}
}

// handleWithRetries handles a trigger and removes its file. If every try fails, the file stays for the next server.
func (s *server) handleWithRetries(trig *trigger, file string) {
	name := fmt.Sprintf("%s/%s#%d, %s", trig.Repository.Owner, trig.Repository.Name, trig.Number, trig.ID)
	try := func() (succeeded bool) {
		s.workers <- struct{}{}
		err := s.manager.handle(s.ctx, trig)
		<-s.workers
		if err != nil {
			log.Printf("%s: %s", name, record.OneLine(err.Error(), maxLoggedErrorLength))
			return false
		}
		os.Remove(file)
		log.Printf("%s: handled", name)
		return true
	}
	retry(s.ctx, try, sleep)
}

// retry calls try until it succeeds, ctx ends, or maxTriesPerTrigger tries have failed. It calls wait between tries.
// It does not wait after the last one, because that would only hold up the thread's next trigger.
func retry(ctx context.Context, try func() (succeeded bool), wait func(context.Context, time.Duration)) {
	delay := firstRetryDelay
	for tries := 1; ctx.Err() == nil; tries++ {
		if try() || tries == maxTriesPerTrigger {
			return
		}
		wait(ctx, delay)
		delay *= retryDelayFactor
	}
}

// sleep returns after delay, or as soon as ctx ends.
func sleep(ctx context.Context, delay time.Duration) {
	select {
	case <-time.After(delay):
	case <-ctx.Done():
	}
}
