package model

// These tests are about what goes over the wire: the two APIs, tools as text, and the providers' variations.

import (
	"encoding/json"
	"net/http"
	"path/filepath"
	"reflect"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"vouch/runtime/model/modeltest"
	"vouch/runtime/record"
	"vouch/shell/sandbox/sandboxtest"
)

func TestThinkTagIsReasoningEvenAcrossChunks(t *testing.T) {
	client, _ := scriptedClient(t, modeltest.Say("<think>x</think>code"))
	if m := mustComplete(t, client, helloRequest()).Message; m.Text != "code" || m.Reasoning != "x" {
		t.Errorf("got %+v", m)
	}
}

// withToolResult returns req continued by a message that has one call, and that call's empty result.
func withToolResult(req Request, m record.Message) Request {
	req.Messages = append(req.Messages, m, record.Message{Role: record.Tool, CallID: m.Calls[0].ID})
	return req
}

func TestProvidersReasoningDataIsSentBack(t *testing.T) {
	client, server := scriptedClient(t,
		dataStream(
			`{"choices":[{"delta":{"reasoning_content":"a",`+
				`"reasoning_details":[{"type":"reasoning.text","index":0,"text":"a"}]}}]}`,
			`{"choices":[{"delta":{"reasoning_content":"b",`+
				`"reasoning_details":[{"type":"reasoning.text","index":0,"text":"b","signature":"sig"}]}}]}`,
			`{"choices":[{"delta":{"tool_calls":[{"function":{"name":"read","arguments":"{}"},`+
				`"extra_content":{"google":{"thought_signature":"ts"}}}]}}]}`,
			`[DONE]`,
		),
		modeltest.Say("done"),
	)
	reply := mustComplete(t, client, helloRequest())
	mustComplete(t, client, withToolResult(helloRequest(), reply.Message))
	wantContains(t, server.Requests()[1].Body,
		`"reasoning_content":"ab"`,
		`"reasoning_details":[{"index":0,"signature":"sig","text":"ab","type":"reasoning.text"}]`,
		`"extra_content":{"google":{"thought_signature":"ts"}}`,
		`{"content":"","role":"tool"`,
	)
}

func TestEmptyReasoningIsSentBackWithEveryCall(t *testing.T) {
	const call = `"tool_calls":[{"function":{"name":"read","arguments":"{}"}}]`
	client, server := scriptedClient(t,
		dataStream(`{"choices":[{"delta":{"reasoning_content":"",`+call+`},"finish_reason":"tool_calls"}]}`),
		dataStream(`{"choices":[{"delta":{`+call+`},"finish_reason":"tool_calls"}]}`),
		modeltest.Say("done"),
	)
	req := helloRequest()
	for range 2 {
		req = withToolResult(req, mustComplete(t, client, req).Message)
	}
	mustComplete(t, client, req)
	if body := server.Requests()[2].Body; strings.Count(body, `"reasoning_content":""`) != 2 {
		t.Errorf("got %s", body)
	}
}

func TestResponsesAPI(t *testing.T) {
	itemDone := func(item string) string { return `{"type":"response.output_item.done","item":` + item + `}` }
	thought := itemDone(`{"type":"reasoning","summary":[{"text":"hm"}],"encrypted_content":"opaque"}`)
	call := itemDone(`{"type":"function_call","call_id":"c1","name":"read","arguments":"{}"}`)
	text := itemDone(`{"type":"message","content":[{"type":"output_text","text":"whole"}]}`)
	const (
		usage      = `{"usage":{"input_tokens":9,"output_tokens":2,"input_tokens_details":{"cached_tokens":4}}}`
		completed  = `{"type":"response.completed","response":` + usage + `}`
		incomplete = `{"type":"response.incomplete","response":` + usage + `}`
		failed     = `{"type":"response.failed","response":{"error":{"code":"server_error","message":"oops"}}}`
	)
	client, server := scriptedClient(t,
		eventStream(thought), // has no end, and is retried
		eventStream(failed),  // is retried too
		eventStream(thought, call, completed),
		eventStream(text, incomplete),
	)
	client.API = apiResponses

	req := requestWithTool()
	reply := mustComplete(t, client, req)
	wantUsage := record.Usage{Input: 9, Output: 2, Cached: 4}
	if reply.Message.Reasoning != "hm" || len(reply.Message.Calls) != 1 || reply.Usage != wantUsage {
		t.Fatalf("got %+v", reply)
	}

	req.Messages = append(req.Messages, reply.Message, record.Message{Role: record.Tool, CallID: "c1", Text: "it"})
	if m := mustComplete(t, client, req).Message; m.Text != "whole" || !m.Cut {
		t.Errorf("got %+v", m)
	}
	wantContains(t, server.Requests()[3].Body,
		`"encrypted_content":"opaque"`,
		`"function_call_output"`,
		`"store":false`,
		`"strict":false`,
		`"stream":true`,
		`"instructions":"s"`,
	)
}

func TestToolsFallBackToTextWhereTheyAreRefused(t *testing.T) {
	threeCalls := strings.Join([]string{
		"I will look.",
		"```tool",
		"{\"name\": \"read\", \"arguments\": {\"path\": \"```\"}}",
		"```",
		`<tool_call>{"name": "read", "arguments": {}}</tool_call>`,
		`{"name": "a package"}`, // not a call
		`{"name": "read", "arguments": {}}`,
	}, "\n")
	client, server := scriptedClient(t,
		modeltest.Fail(http.StatusBadRequest, "m does not support tools"),
		modeltest.Say(threeCalls),
		modeltest.Say("```tool\n{oops"),
	)

	req := requestWithTool()
	m := mustComplete(t, client, req).Message
	if m.Text != "I will look." || len(m.Calls) != 3 || m.Calls[0].Arguments != "{\"path\": \"```\"}" {
		t.Fatalf("got %+v", m)
	}

	req.Messages = append(req.Messages,
		m,
		record.Message{Role: record.Tool, Text: "one"},
		record.Message{Role: record.Tool, Text: "two"},
	)
	if m := mustComplete(t, client, req).Message; m.Calls[0].Name != "(a call that is not JSON)" {
		t.Errorf("got %+v", m)
	}
	last := server.Requests()[2]
	if len(last.Messages) != 4 {
		t.Errorf("the two results were not joined into one message: %s", last.Body)
	}
	if strings.Contains(last.Body, `"tools"`) {
		t.Errorf("tools were still declared: %s", last.Body)
	}
	wantContains(t, last.Messages[0].Content, "- read: Reads.")
}

// A decodedStream is what a recorded stream decodes to, in the form of its .want.json file.
type decodedStream struct {
	Text      string
	Reasoning string
	Error     string
	Calls     []modeltest.Call `json:"tool_calls"`
	Finish    string           `json:"finish_reason"`
	Usage     record.Usage
}

// statusInName finds the HTTP status in the name of a recording that was not a success.
var statusInName = regexp.MustCompile(`-http(\d+)-`)

// replayStream serves the recording at path to a client.
func replayStream(t *testing.T, path string) decodedStream {
	status := http.StatusOK
	if match := statusInName.FindStringSubmatch(path); match != nil {
		status, _ = strconv.Atoi(match[1])
	}
	client, _ := scriptedClient(t, rawResponse(status, sandboxtest.Read(path)))
	var decoder chatDecoder
	err := client.streamChat(t.Context(), helloRequest(), &decoder)
	decoded := decodedStream{
		Text:      decoder.text.String(),
		Reasoning: decoder.reasoning.String(),
		Calls:     []modeltest.Call{},
		Finish:    decoder.finishReason,
		Usage:     decoder.usage,
	}
	for _, call := range decoder.calls {
		decoded.Calls = append(decoded.Calls, modeltest.Call{Name: call.Name, Arguments: call.arguments.String()})
	}
	if err != nil {
		decoded.Error = err.Error()
	}
	return decoded
}

func TestRecordedStreams(t *testing.T) {
	paths, _ := filepath.Glob(sandboxtest.Data(t, "streams/*.sse"))
	if len(paths) == 0 {
		t.Fatal("no recordings")
	}
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			var want decodedStream
			wantJSON := sandboxtest.Read(strings.TrimSuffix(path, ".sse") + ".want.json")
			if err := json.Unmarshal([]byte(wantJSON), &want); err != nil {
				t.Fatal(err)
			}
			if got := replayStream(t, path); !reflect.DeepEqual(got, want) {
				t.Errorf("\n got %+v\nwant %+v", got, want)
			}
		})
	}
}

// FuzzReply checks that no decoder panics, and that the calls of a reply have distinct ids.
func FuzzReply(f *testing.F) {
	f.Add(`{"choices":[{"delta":{"content":[{"text":"<tool_call>{\"name\":\"a\"}"}],` +
		`"tool_calls":[{"function":{"name":"a"}},{"id":"x","function":{"name":"b"}}]}}]}`)
	f.Add(`{"type":"response.output_item.done","item":{"type":"function_call"}}`)
	f.Add("```json\n{\"name\": 1")
	f.Fuzz(func(t *testing.T, data string) {
		_ = new(responsesDecoder).add([]byte(data))

		var decoder chatDecoder
		for range 2 { // the second chunk repeats the ids of the first
			_ = decoder.add([]byte(data))
		}
		wantDistinctCallIDs(t, decoder.reply(nil).Message)

		withTextCalls := record.Message{Text: data}
		extractTextCalls(&withTextCalls, 1)
		wantDistinctCallIDs(t, withTextCalls)
	})
}

func wantDistinctCallIDs(t *testing.T, m record.Message) {
	t.Helper()
	seen := map[string]bool{}
	for _, call := range m.Calls {
		if call.ID == "" || seen[call.ID] {
			t.Fatalf("the id %q is empty or repeated", call.ID)
		}
		seen[call.ID] = true
	}
}
