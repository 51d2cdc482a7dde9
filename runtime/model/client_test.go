package model

import (
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"vouch/runtime/config"
	"vouch/runtime/model/modeltest"
	"vouch/runtime/record"
)

// unfinishedReply is the start of a stream, without its end.
const unfinishedReply = `data: {"choices":[{"delta":{"content":"half"}}]}` + "\n\n"

func TestTemporaryFailuresAreRetried(t *testing.T) {
	const errorInMidStream = `data: {"error":{"message":"overloaded"}}` + "\n\ndata: [DONE]\n"
	client, _ := scriptedClient(t,
		modeltest.Fail(http.StatusServiceUnavailable, "busy"),
		rawResponse(http.StatusOK, unfinishedReply),
		rawResponse(http.StatusOK, unfinishedReply+errorInMidStream),
		modeltest.Say("whole"),
	)
	if reply := mustComplete(t, client, helloRequest()); reply.Message.Text != "whole" || reply.Usage.Input != 100 {
		t.Errorf("got %+v", reply)
	}
}

func TestStalledStreamIsRetried(t *testing.T) {
	stall := modeltest.Step{Serve: func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprint(w, unfinishedReply)
		w.(http.Flusher).Flush()
		<-r.Context().Done()
	}}
	// The spare step is for a machine so busy that the second try stalls too.
	client, _ := scriptedClient(t, stall, modeltest.Say("whole"), modeltest.Say("whole"))
	client.Stall = 500 * time.Millisecond
	if reply := mustComplete(t, client, helloRequest()); reply.Message.Text != "whole" {
		t.Errorf("got %+v", reply)
	}
}

func TestRetryAfterIsHonouredUnlessItIsTooLong(t *testing.T) {
	rateLimited := func(seconds string) modeltest.Step {
		return modeltest.Step{Serve: func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Retry-After", seconds)
			w.WriteHeader(http.StatusTooManyRequests)
		}}
	}
	client, _ := scriptedClient(t, rateLimited("0.2"), rateLimited("3600"))
	progress := ""
	req := helloRequest()
	req.Progress = func(line string) { progress += line }
	_, err := client.Complete(t.Context(), req)
	if err == nil || !strings.HasSuffix(progress, "trying again in 200ms") {
		t.Errorf("got %v, after the progress %q", err, progress)
	}
}

func TestSetupErrorsAreOneLineThatSaysTheFix(t *testing.T) {
	serving := func(step modeltest.Step) string { return modeltest.New(t, step).URL }
	tests := []struct{ name, url, want string }{
		{
			"key refused",
			serving(modeltest.Fail(http.StatusUnauthorized, "bad key\n"+modeltest.Key)),
			"refused the key (bad key [key]): set VOUCH_API_KEY",
		},
		{"unknown model", serving(modeltest.Fail(http.StatusNotFound, "no such model")), "correct VOUCH_MODEL"},
		{"a web page", serving(rawResponse(http.StatusOK, "<html>Sign in</html>")), "correct VOUCH_BASE_URL"},
		{"no server", closedServerURL(), "start its server"},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			_, err := newClient(test.url).Complete(t.Context(), helloRequest())
			wantError(t, err, test.want)
			if !errors.As(err, new(*config.SetupError)) {
				t.Errorf("got a %T, want a *config.SetupError", err)
			}
		})
	}
}

func closedServerURL() string {
	server := httptest.NewServer(nil)
	server.Close()
	return server.URL
}

func TestReplyThatTheProviderStopsIsNoAnswer(t *testing.T) {
	client, _ := scriptedClient(t,
		modeltest.Step{Text: "half", Finish: "insufficient_system_resource"}, // retried
		modeltest.Step{Text: "half", Finish: "content_filter"},               // not retried
	)
	_, err := client.Complete(t.Context(), helloRequest())
	wantError(t, err, "content filter")
}

func TestEndlessReplyIsRefused(t *testing.T) {
	client, _ := scriptedClient(t, modeltest.Step{Serve: func(w http.ResponseWriter, r *http.Request) {
		comment := ": " + strings.Repeat("x", 1<<20) + "\n"
		for r.Context().Err() == nil {
			fmt.Fprint(w, comment)
		}
	}})
	_, err := client.Complete(t.Context(), helloRequest())
	wantError(t, err, "more than 64 MiB")
}

func TestTruncatedPromptIsNoticed(t *testing.T) {
	const replyFormat = `{"system_fingerprint":%q,"choices":[{"delta":{"content":"x"},"finish_reason":"stop"}],` +
		`"usage":{"prompt_tokens":%d}}`
	long := Request{Messages: []record.Message{{Role: record.User, Text: strings.Repeat("word ", 6000)}}}
	tests := []struct {
		name          string
		fingerprint   string
		countedTokens int
		wantWindow    int // 0 if the prompt was not cut
	}{
		{"cut at a power of two", "", 2047, 2047},
		{"Ollama drops messages", "fp_ollama", 900, 4096},
		{"not cut", "", 6010, 0},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			client, _ := scriptedClient(t, eventStream(fmt.Sprintf(replyFormat, test.fingerprint, test.countedTokens)))
			_, err := client.Complete(t.Context(), long)
			if test.wantWindow == 0 {
				if err != nil {
					t.Errorf("got %v", err)
				}
				return
			}
			if overflow, ok := errors.AsType[*Overflow](err); !ok || overflow.Window != test.wantWindow {
				t.Errorf("got %v, want an overflow of a window of %d", err, test.wantWindow)
			}
		})
	}
}

func TestProbeTriesAChatWhenTheListOfModelsRefusesTheKey(t *testing.T) {
	tests := []struct {
		chatStatus int
		isGoodKey  bool
	}{
		{http.StatusBadRequest, true},
		{http.StatusUnauthorized, false},
	}
	for _, test := range tests {
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if r.Method == http.MethodGet {
				w.WriteHeader(http.StatusUnauthorized)
			} else {
				w.WriteHeader(test.chatStatus)
			}
		}))
		if err := newClient(server.URL).Probe(t.Context()); (err == nil) != test.isGoodKey {
			t.Errorf("a chat that answers %d gave %v", test.chatStatus, err)
		}
		server.Close()
	}
}

func TestOllamaIsFound(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, `{"models":[{"name":"llama3:8b"},{"name":"qwen2.5-coder:3b"}]}`)
	}))
	defer server.Close()
	t.Setenv("OLLAMA_HOST", strings.TrimPrefix(server.URL, "http://"))

	endpoint, err := findOllama(t.Context(), "")
	if err != nil || endpoint.Model != "qwen2.5-coder:3b" || endpoint.BaseURL != server.URL+"/v1" {
		t.Errorf("got %+v, %v", endpoint, err)
	}
	_, err = findOllama(t.Context(), "other")
	wantError(t, err, "`ollama pull other`")

	for _, base := range []string{server.URL + "/v1", server.URL + "/elsewhere"} {
		t.Setenv("VOUCH_BASE_URL", base)
		t.Setenv("VOUCH_MODEL", "qwen2.5-coder:3b")
		client, err := New(t.Context(), config.Default())
		if isOllama := strings.HasSuffix(base, "/v1"); err != nil || (client.Temperature != nil) != isOllama {
			t.Errorf("%s is sent the temperature %v, %v", base, client.Temperature, err)
		}
	}
}
