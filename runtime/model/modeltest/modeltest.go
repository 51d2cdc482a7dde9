// Package modeltest is a scripted model, served over real HTTP on loopback.
package modeltest

import (
	"cmp"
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

// A Step is the answer to one request.
type Step struct {
	Text   string
	Calls  []Call
	Finish string           // the finish reason, if not the usual one
	Serve  http.HandlerFunc // answers instead, if set
	// Hold, if set, keeps the answer back until it is closed or the caller has gone.
	Hold <-chan struct{}
}

// A Call is a tool call with its arguments as JSON.
type Call struct{ Name, Arguments string }

// Say is a step with text alone.
func Say(text string) Step { return Step{Text: text} }

// Code is a step with a fenced block.
func Code(language, code string) Step {
	return Say("Here it is:\n\n```" + language + "\n" + code + "\n```\n")
}

// Use is a step that calls a tool. The arguments are names and values in turn.
func Use(tool string, arguments ...any) Step {
	object := map[string]any{}
	for pair := range slices.Chunk(arguments, 2) {
		object[pair[0].(string)] = pair[1]
	}
	text, _ := json.Marshal(object)
	return Step{Calls: []Call{{tool, string(text)}}}
}

// Fail is a step that answers with an HTTP error.
func Fail(status int, message string) Step {
	return Step{Serve: func(w http.ResponseWriter, _ *http.Request) {
		w.WriteHeader(status)
		_ = json.NewEncoder(w).Encode(map[string]any{"error": map[string]any{"message": message}})
	}}
}

// A Request is what the model was sent.
type Request struct {
	Body     string
	Header   http.Header
	Messages []struct {
		Role, Content string
		CallID        string                `json:"tool_call_id"`
		Calls         []struct{ ID string } `json:"tool_calls"`
	}
}

// Last returns the text of the request's last message.
func (r Request) Last() string { return r.Messages[len(r.Messages)-1].Content }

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
	s := &Server{t: t, steps: steps, Asked: make(chan struct{}, 10000)}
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
		return // the caller was killed, or only looks whether we are here
	}
	request := Request{Body: string(body), Header: r.Header}
	if err := cmp.Or(json.Unmarshal(body, &request), request.validate()); err != nil {
		s.t.Errorf("the model got a bad request: %v\n%s", err, body)
	}
	s.mu.Lock()
	n, step := len(s.requests), Fail(http.StatusBadRequest, "the script has ended")
	if s.requests = append(s.requests, request); n < len(s.steps) {
		step = s.steps[n]
	} else if s.otherwise != nil {
		step = s.otherwise(request)
	} else {
		s.t.Errorf("the model got request %d, for which it has no step: %.2000s", n+1, request.Last())
	}
	s.mu.Unlock()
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

// validate demands one result for each call, straight after it.
func (r *Request) validate() error {
	var open []string
	for _, m := range r.Messages {
		if m.Role == "tool" && len(open) > 0 && open[0] == m.CallID {
			open = open[1:]
		} else if m.Role == "tool" || len(open) > 0 {
			return fmt.Errorf("the calls %v are followed by a %s message for %q", open, m.Role, m.CallID)
		}
		for _, call := range m.Calls {
			open = append(open, call.ID)
		}
	}
	if len(open) > 0 {
		return fmt.Errorf("the calls %v have no results", open)
	}
	return nil
}

// Stream writes the step as the answer to request n.
func (step Step) Stream(w http.ResponseWriter, n int) {
	type object = map[string]any
	w.Header().Set("Content-Type", "text/event-stream")
	send := func(chunk object) {
		data, _ := json.Marshal(chunk)
		fmt.Fprintf(w, "data: %s\n\n", data)
	}
	delta := func(d object) { send(object{"choices": []object{{"delta": d}}}) }
	// Small pieces, so that tags and fences fall across chunks.
	for piece := range slices.Chunk([]rune(step.Text), 4) {
		delta(object{"content": string(piece)})
	}
	finish := "stop"
	for i, call := range step.Calls {
		delta(object{"tool_calls": []object{{"index": i, "id": fmt.Sprintf("call_%d_%d", n, i), "function": object{"name": call.Name}}}})
		for piece := range slices.Chunk([]rune(call.Arguments), 16) {
			delta(object{"tool_calls": []object{{"index": i, "function": object{"arguments": string(piece)}}}})
		}
		finish = "tool_calls"
	}
	send(object{"choices": []object{{"delta": object{}, "finish_reason": cmp.Or(step.Finish, finish)}}})
	send(object{"choices": []object{}, "usage": object{"prompt_tokens": 100, "completion_tokens": 10}})
	fmt.Fprint(w, "data: [DONE]\n\n")
}
