// Package modeltest is a scripted model, served over real HTTP on loopback.
package modeltest

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync"
	"testing"
)

// Key is the key that Env gives to vouch.
const Key = "test-key-3f9a"

// A Request is what the model was sent.
type Request struct {
	Body     string
	Header   http.Header
	Messages []Message
}

// A Message is one entry in a request's history.
type Message struct {
	Role    string
	Content string
	CallID  string                `json:"tool_call_id"`
	Calls   []struct{ ID string } `json:"tool_calls"`
}

// Last returns the text of the request's last message.
func (r Request) Last() string { return r.Messages[len(r.Messages)-1].Content }

// maxUnreadAsked is the capacity of Asked. It is large so that a test need not receive from that channel.
const maxUnreadAsked = 10000

// A Server answers requests with its steps, in order.
type Server struct {
	URL string
	// Asked gets a value as each request arrives.
	Asked chan struct{}

	t         testing.TB
	mu        sync.Mutex
	steps     []Step
	requests  []Request
	otherwise func(Request) Step
}

// New starts a server. It fails the test on a request that has no step, or
// whose history a real provider would refuse.
func New(t testing.TB, steps ...Step) *Server {
	s := &Server{t: t, steps: steps, Asked: make(chan struct{}, maxUnreadAsked)}
	server := httptest.NewServer(http.HandlerFunc(s.serve))
	t.Cleanup(func() {
		server.CloseClientConnections()
		server.Close()
	})
	s.URL = server.URL + "/v1"
	return s
}

// Env returns the variables that point vouch at the server.
func (s *Server) Env() []string {
	return []string{"VOUCH_BASE_URL=" + s.URL, "VOUCH_MODEL=scripted", "VOUCH_API_KEY=" + Key}
}

// Then adds steps to the script.
func (s *Server) Then(steps ...Step) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.steps = append(s.steps, steps...)
}

// Otherwise sets what answers once the steps have run out.
func (s *Server) Otherwise(answer func(Request) Step) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.otherwise = answer
}

// Requests returns the requests so far.
func (s *Server) Requests() []Request {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.requests)
}

func (s *Server) serve(w http.ResponseWriter, r *http.Request) {
	body, err := io.ReadAll(r.Body)
	if err != nil || r.Method == http.MethodGet {
		return // the client was killed, or is only probing for a server
	}
	request := Request{Body: string(body), Header: r.Header}
	if err := request.parse(); err != nil {
		s.t.Errorf("the model got a bad request: %v\n%s", err, body)
	}
	step, n := s.nextStep(request)
	s.Asked <- struct{}{}
	if step.Hold != nil {
		select {
		case <-step.Hold:
		case <-r.Context().Done():
			return
		}
	}
	if step.Serve != nil {
		step.Serve(w, r)
		return
	}
	step.Stream(w, n)
}

// nextStep records a request, and returns the step that answers it and its number, from 0.
func (s *Server) nextStep(request Request) (Step, int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	n := len(s.requests)
	s.requests = append(s.requests, request)
	if n < len(s.steps) {
		return s.steps[n], n
	}
	if s.otherwise != nil {
		return s.otherwise(request), n
	}
	s.t.Errorf("the model got request %d, for which it has no step: %.2000s", n+1, request.Last())
	return Fail(http.StatusBadRequest, "the script has ended"), n
}

// parse fills in Messages from Body. Like a real provider, it demands that calls are followed at once by their
// results, one each and in order.
func (r *Request) parse() error {
	if err := json.Unmarshal([]byte(r.Body), r); err != nil {
		return err
	}
	var unanswered []string
	for _, m := range r.Messages {
		isResult := m.Role == "tool"
		switch {
		case isResult && len(unanswered) > 0 && unanswered[0] == m.CallID:
			unanswered = unanswered[1:]
		case isResult || len(unanswered) > 0:
			return fmt.Errorf("the calls %v are followed by a %s message for %q", unanswered, m.Role, m.CallID)
		}
		for _, call := range m.Calls {
			unanswered = append(unanswered, call.ID)
		}
	}
	if len(unanswered) > 0 {
		return fmt.Errorf("the calls %v have no results", unanswered)
	}
	return nil
}
