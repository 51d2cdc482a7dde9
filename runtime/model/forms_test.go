package model

import (
	"errors"
	"fmt"
	"net/http"
	"strings"
	"testing"

	"vouch/runtime/model/modeltest"
	"vouch/runtime/record"
)

func events(data ...string) modeltest.Step {
	return raw(200, "event: any\ndata: "+strings.Join(data, "\n\nevent: any\ndata: ")+"\n\n")
}

func withTool() Request {
	req := hello
	req.Tools = []Tool{{Name: "read", Description: "Reads.", Schema: map[string]string{"type": "object"}}}
	return req
}

func demand(t *testing.T, body string, wants ...string) {
	t.Helper()
	for _, want := range wants {
		if !strings.Contains(body, want) {
			t.Errorf("no %s in:\n%s", want, body)
		}
	}
}

func TestResponsesAPI(t *testing.T) {
	const (
		thought = `{"type":"response.output_item.done","item":{"type":"reasoning","summary":[{"text":"hm"}],"encrypted_content":"opaque"}}`
		call    = `{"type":"response.output_item.done","item":{"type":"function_call","call_id":"c1","name":"read","arguments":"{}"}}`
		text    = `{"type":"response.output_item.done","item":{"type":"message","content":[{"type":"output_text","text":"whole"}]}}`
		end     = `{"type":"response.completed","response":{"usage":{"input_tokens":9,"output_tokens":2,"input_tokens_details":{"cached_tokens":4}}}}`
	)
	server := modeltest.New(t, events(thought), events(`{"type":"response.failed","response":{"error":{"code":"server_error","message":"oops"}}}`),
		events(thought, call, end), events(text, strings.Replace(end, "completed", "incomplete", 1)))
	c, req := newClient(server.URL), withTool()
	c.API = "responses"
	reply, err := c.Complete(t.Context(), req)
	if m := reply.Message; err != nil || m.Reasoning != "hm" || len(m.Calls) != 1 || reply.Usage != (record.Usage{Input: 9, Output: 2, Cached: 4}) {
		t.Fatalf("got %+v, %v", reply, err)
	}
	req.Messages = append(req.Messages, reply.Message, record.Message{Role: record.Tool, CallID: "c1", Text: "it"})
	if reply, err = c.Complete(t.Context(), req); err != nil || reply.Message.Text != "whole" || !reply.Message.Cut {
		t.Errorf("got %+v, %v", reply, err)
	}
	demand(t, server.Requests()[3].Body, `"encrypted_content":"opaque"`, `"function_call_output"`, `"store":false`, `"strict":false`, `"stream":true`, `"instructions":"s"`)
}

func TestToolsTurnToTextWhereTheyAreRefused(t *testing.T) {
	server := modeltest.New(t, modeltest.Fail(400, "m does not support tools"),
		modeltest.Say("I will look.\n```tool\n{\"name\": \"read\", \"arguments\": {\"path\": \"```\"}}\n```\n<tool_call>{\"name\": \"read\", \"arguments\": {}}</tool_call>\n{\"name\": \"a package\"}\n{\"name\": \"read\", \"arguments\": {}}"), modeltest.Say("```tool\n{oops"))
	c, req := newClient(server.URL), withTool()
	reply, err := c.Complete(t.Context(), req)
	if m := reply.Message; err != nil || m.Text != "I will look." || len(m.Calls) != 3 || m.Calls[0].Arguments != "{\"path\": \"```\"}" {
		t.Fatalf("got %+v, %v", reply, err)
	}
	req.Messages = append(req.Messages, reply.Message, record.Message{Role: record.Tool, Text: "one"}, record.Message{Role: record.Tool, Text: "two"})
	if reply, err = c.Complete(t.Context(), req); err != nil || reply.Message.Calls[0].Name != "(a call that is not JSON)" {
		t.Errorf("got %+v, %v", reply, err)
	}
	if last := server.Requests()[2]; len(last.Messages) != 4 || strings.Contains(last.Body, `"tools"`) || !strings.Contains(last.Messages[0].Content, "- read: Reads.") {
		t.Errorf("sent %s", last.Body)
	}
}

func TestTruncatedPromptIsNoticed(t *testing.T) {
	counted := func(fingerprint string, tokens int) modeltest.Step {
		return events(fmt.Sprintf(`{"system_fingerprint":%q,"choices":[{"delta":{"content":"x"},"finish_reason":"stop"}],"usage":{"prompt_tokens":%d}}`, fingerprint, tokens))
	}
	long := Request{Messages: []record.Message{{Role: record.User, Text: strings.Repeat("word ", 6000)}}}
	for name, c := range map[string]struct {
		step   modeltest.Step
		window int
	}{"cut at a power of two": {counted("", 2047), 2047}, "Ollama drops messages": {counted("fp_ollama", 900), 4096}, "whole": {counted("", 6010), 0}} {
		_, err := newClient(modeltest.New(t, c.step).URL).Complete(t.Context(), long)
		if overflow, is := errors.AsType[*Overflow](err); is != (c.window > 0) || is && overflow.Window != c.window {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func TestEndlessReplyIsRefused(t *testing.T) {
	server := modeltest.New(t, modeltest.Step{Serve: func(w http.ResponseWriter, r *http.Request) {
		for line := ": " + strings.Repeat("x", 1<<20) + "\n"; r.Context().Err() == nil; {
			fmt.Fprint(w, line)
		}
	}})
	if _, err := newClient(server.URL).Complete(t.Context(), hello); err == nil || !strings.Contains(err.Error(), "more than 64 MiB") {
		t.Errorf("got %v", err)
	}
}

func FuzzReply(f *testing.F) {
	f.Add(`{"choices":[{"delta":{"content":[{"text":"<tool_call>{\"name\":\"a\"}"}],"tool_calls":[{"function":{"name":"a"}},{"id":"x","function":{"name":"b"}}]}}]}`)
	f.Add(`{"type":"response.output_item.done","item":{"type":"function_call"}}`)
	f.Add("```json\n{\"name\": 1")
	f.Fuzz(func(t *testing.T, data string) {
		var d decoder
		_, _, _ = d.add([]byte(data)), d.add([]byte(data)), new(responseDecoder).add([]byte(data))
		spelled := record.Message{Text: data}
		takeCalls(&spelled, 1)
		for _, m := range []record.Message{d.reply(nil).Message, spelled} {
			ids := map[string]bool{"": true}
			for _, call := range m.Calls {
				if ids[call.ID] {
					t.Fatalf("the id %q is empty or repeated", call.ID)
				}
				ids[call.ID] = true
			}
		}
	})
}
