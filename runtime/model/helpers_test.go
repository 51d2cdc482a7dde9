package model

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"vouch/runtime/config"
	"vouch/runtime/model/modeltest"
	"vouch/runtime/record"
)

func newClient(url string) *Client {
	return &Client{
		Endpoint: config.Endpoint{BaseURL: url, Model: "m", Key: modeltest.Key, KeyName: "VOUCH_API_KEY"},
		Backoff:  time.Millisecond,
		Stall:    time.Minute,
	}
}

// scriptedClient returns a client, and its server, which answers with steps.
func scriptedClient(t *testing.T, steps ...modeltest.Step) (*Client, *modeltest.Server) {
	server := modeltest.New(t, steps...)
	return newClient(server.URL), server
}

func helloRequest() Request {
	return Request{
		System:   "s",
		Messages: []record.Message{{Role: record.User, Text: "hello"}},
		Progress: func(string) {},
	}
}

func requestWithTool() Request {
	req := helloRequest()
	req.Tools = []Tool{{Name: "read", Description: "Reads.", Schema: map[string]string{"type": "object"}}}
	return req
}

func mustComplete(t *testing.T, client *Client, req Request) Reply {
	t.Helper()
	reply, err := client.Complete(t.Context(), req)
	if err != nil {
		t.Fatal(err)
	}
	return reply
}

// rawResponse is a step that answers with exactly this status and body.
func rawResponse(status int, body string) modeltest.Step {
	return modeltest.Step{Serve: func(w http.ResponseWriter, _ *http.Request) {
		w.WriteHeader(status)
		fmt.Fprint(w, body)
	}}
}

// dataStream is a step that answers with a bare "data:" line for each of chunks.
func dataStream(chunks ...string) modeltest.Step {
	return rawResponse(http.StatusOK, "data: "+strings.Join(chunks, "\ndata: ")+"\n")
}

// eventStream is a step that answers with a named server-sent event for each of chunks.
func eventStream(chunks ...string) modeltest.Step {
	var body strings.Builder
	for _, chunk := range chunks {
		fmt.Fprintf(&body, "event: any\ndata: %s\n\n", chunk)
	}
	return rawResponse(http.StatusOK, body.String())
}

func wantContains(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("no %s in:\n%s", part, text)
		}
	}
}

func wantError(t *testing.T, err error, part string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), part) {
		t.Errorf("got %v, want an error with %q", err, part)
	}
}
