package model

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"reflect"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"vouch/runtime/config"
	"vouch/runtime/model/modeltest"
	"vouch/runtime/record"
	"vouch/shell/sandbox/sandboxtest"
)

func newClient(url string) *Client {
	return &Client{
		Endpoint: config.Endpoint{BaseURL: url, Model: "m", Key: modeltest.Key, KeyName: "VOUCH_API_KEY"},
		Backoff:  time.Millisecond, Stall: time.Minute,
	}
}

var hello = Request{System: "s", Messages: []record.Message{{Role: record.User, Text: "hello"}}, Progress: func(string) {}}

func raw(status int, body string) modeltest.Step {
	return modeltest.Step{Serve: func(w http.ResponseWriter, _ *http.Request) {
		w.WriteHeader(status)
		fmt.Fprint(w, body)
	}}
}

const half = `data: {"choices":[{"delta":{"content":"half"}}]}` + "\n\n"

func TestPassingFailuresAreRetried(t *testing.T) {
	server := modeltest.New(t, modeltest.Fail(503, "busy"), raw(200, half),
		raw(200, half+`data: {"error":{"message":"overloaded"}}`+"\n\ndata: [DONE]\n"), modeltest.Say("whole"))
	if reply, err := newClient(server.URL).Complete(t.Context(), hello); err != nil || reply.Message.Text != "whole" || reply.Usage.Input != 100 {
		t.Errorf("got %+v, %v", reply, err)
	}
}

func TestStalledStreamIsRetried(t *testing.T) {
	server := modeltest.New(t, modeltest.Step{Serve: func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprint(w, half)
		w.(http.Flusher).Flush()
		<-r.Context().Done()
	}}, modeltest.Say("whole"), modeltest.Say("whole"))
	c := newClient(server.URL)
	c.Stall = 500 * time.Millisecond
	if reply, err := c.Complete(t.Context(), hello); err != nil || reply.Message.Text != "whole" {
		t.Errorf("got %+v, %v", reply, err)
	}
}

func TestRetryAfterIsHonoured(t *testing.T) {
	limited := func(after string) modeltest.Step {
		return modeltest.Step{Serve: func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Retry-After", after)
			w.WriteHeader(http.StatusTooManyRequests)
		}}
	}
	req, told := hello, ""
	req.Progress = func(line string) { told += line }
	// The second wait is too long to be worth it.
	_, err := newClient(modeltest.New(t, limited("0.2"), limited("3600")).URL).Complete(t.Context(), req)
	if err == nil || !strings.HasSuffix(told, "trying again in 200ms") {
		t.Errorf("told %q, got %v", told, err)
	}
}

func TestSetupFaultsAreOneLineWithTheMend(t *testing.T) {
	closed := httptest.NewServer(nil)
	closed.Close()
	for url, want := range map[string]string{
		modeltest.New(t, modeltest.Fail(401, "bad key\n"+modeltest.Key)).URL: "refused the key (bad key [key]): set VOUCH_API_KEY",
		modeltest.New(t, modeltest.Fail(404, "no such model")).URL:           "mend VOUCH_MODEL",
		modeltest.New(t, raw(200, "<html>Sign in</html>")).URL:               "mend VOUCH_BASE_URL",
		closed.URL: "start its server",
	} {
		_, err := newClient(url).Complete(t.Context(), hello)
		if _, ok := errors.AsType[*config.SetupError](err); !ok || !strings.Contains(err.Error(), want) {
			t.Errorf("want %q, got %v", want, err)
		}
	}
}

func TestE6ThinkTagsAcrossChunks(t *testing.T) {
	reply, err := newClient(modeltest.New(t, modeltest.Say("<think>x</think>code")).URL).Complete(t.Context(), hello)
	if err != nil || reply.Message.Text != "code" || reply.Message.Reasoning != "x" {
		t.Errorf("got %+v, %v", reply, err)
	}
}

func TestP3ReasoningDataGoesBack(t *testing.T) {
	server := modeltest.New(t, raw(200, `data: {"choices":[{"delta":{"reasoning_content":"a","reasoning_details":[{"type":"reasoning.text","index":0,"text":"a"}]}}]}
data: {"choices":[{"delta":{"reasoning_content":"b","reasoning_details":[{"type":"reasoning.text","index":0,"text":"b","signature":"sig"}]}}]}
data: {"choices":[{"delta":{"tool_calls":[{"function":{"name":"read","arguments":"{}"},"extra_content":{"google":{"thought_signature":"ts"}}}]}}]}
data: [DONE]
`), modeltest.Say("done"))
	c, req := newClient(server.URL), hello
	reply, err := c.Complete(t.Context(), req)
	if err != nil {
		t.Fatal(err)
	}
	req.Messages = append(req.Messages, reply.Message, record.Message{Role: record.Tool, CallID: reply.Message.Calls[0].ID})
	if _, err := c.Complete(t.Context(), req); err != nil {
		t.Fatal(err)
	}
	for _, want := range []string{
		`"reasoning_content":"ab"`, `"reasoning_details":[{"index":0,"signature":"sig","text":"ab","type":"reasoning.text"}]`,
		`"extra_content":{"google":{"thought_signature":"ts"}}`, `{"content":"","role":"tool"`,
	} {
		if body := server.Requests()[1].Body; !strings.Contains(body, want) {
			t.Errorf("no %s in %s", want, body)
		}
	}
}

func TestEmptyReasoningGoesBackWithEveryCall(t *testing.T) {
	const call = `data: {"choices":[{"delta":{%s"tool_calls":[{"function":{"name":"read","arguments":"{}"}}]},"finish_reason":"tool_calls"}]}` + "\n"
	server := modeltest.New(t, raw(200, fmt.Sprintf(call, `"reasoning_content":"",`)), raw(200, fmt.Sprintf(call, "")), modeltest.Say("done"))
	c, req := newClient(server.URL), hello
	for range 3 {
		reply, err := c.Complete(t.Context(), req)
		if err != nil {
			t.Fatal(err)
		}
		for _, call := range reply.Message.Calls {
			req.Messages = append(req.Messages, reply.Message, record.Message{Role: record.Tool, CallID: call.ID})
		}
	}
	if body := server.Requests()[2].Body; strings.Count(body, `"reasoning_content":""`) != 2 {
		t.Errorf("got %s", body)
	}
}

func TestReplyThatTheProviderStopsIsNoAnswer(t *testing.T) {
	stopped := func(reason string) modeltest.Step { return modeltest.Step{Text: "half", Finish: reason} }
	server := modeltest.New(t, stopped("insufficient_system_resource"), stopped("content_filter"))
	if _, err := newClient(server.URL).Complete(t.Context(), hello); err == nil || !strings.Contains(err.Error(), "content filter") {
		t.Errorf("got %v", err)
	}
}

func TestKeyThatOnlyTheListRefusesIsGood(t *testing.T) {
	for status, isGood := range map[int]bool{http.StatusBadRequest: true, http.StatusUnauthorized: false} {
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			w.WriteHeader(map[string]int{http.MethodGet: http.StatusUnauthorized, http.MethodPost: status}[r.Method])
		}))
		if err := newClient(server.URL).Probe(t.Context()); (err == nil) != isGood {
			t.Errorf("a chat that answers %d gave %v", status, err)
		}
		server.Close()
	}
}

func TestOllamaIsFound(t *testing.T) {
	tags := `{"models":[{"name":"llama3:8b"},{"name":"qwen2.5-coder:3b"}]}`
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, tags) }))
	defer server.Close()
	t.Setenv("OLLAMA_HOST", strings.TrimPrefix(server.URL, "http://"))
	if e, err := findOllama(t.Context(), ""); err != nil || e.Model != "qwen2.5-coder:3b" || e.BaseURL != server.URL+"/v1" {
		t.Errorf("got %+v, %v", e, err)
	}
	if _, err := findOllama(t.Context(), "other"); err == nil || !strings.Contains(err.Error(), "`ollama pull other`") {
		t.Errorf("got %v", err)
	}
}

func TestRecordedStreams(t *testing.T) {
	type call struct{ Name, Arguments string }
	type decoded struct {
		Text, Reasoning, Error string
		Calls                  []call `json:"tool_calls"`
		Finish                 string `json:"finish_reason"`
		Usage                  record.Usage
	}
	paths, _ := filepath.Glob(sandboxtest.Data(t, "streams/*.sse"))
	if len(paths) == 0 {
		t.Fatal("no recordings")
	}
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			var want decoded
			if err := json.Unmarshal([]byte(sandboxtest.Read(strings.TrimSuffix(path, "sse")+"want.json")), &want); err != nil {
				t.Fatal(err)
			}
			status := http.StatusOK
			if m := regexp.MustCompile(`-http(\d+)-`).FindStringSubmatch(path); m != nil {
				status, _ = strconv.Atoi(m[1])
			}
			var d decoder
			err := newClient(modeltest.New(t, raw(status, sandboxtest.Read(path))).URL).stream(t.Context(), hello, &d)
			got := decoded{Text: d.text.String(), Reasoning: d.reasoning.String(), Calls: []call{}, Finish: d.finish, Usage: d.usage}
			for _, c := range d.calls {
				got.Calls = append(got.Calls, call{c.Name, c.arguments.String()})
			}
			if err != nil {
				got.Error = err.Error()
			}
			if !reflect.DeepEqual(got, want) {
				t.Errorf("\n got %+v\nwant %+v", got, want)
			}
		})
	}
}
