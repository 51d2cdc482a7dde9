package main

// These tests hold that a run which cannot go on says why, and that bad input does not end the server.

import (
	"fmt"
	"net/http"
	"os"
	"strings"
	"testing"

	"vouch/lsp/lsptest"
	"vouch/runtime/model/modeltest"
	"vouch/shell/sandbox/sandboxtest"
)

func TestAReplyThatIsCutOffIsNotTakenForAnAnswer(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct{ action, text string }{
		"before any text":       {"do", ""},
		"in the middle of work": {"do", "First I will"},
		"before an explanation": {"explain", ""},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, files{"a.txt": "a\n"}, modeltest.Step{Text: c.text, Finish: "length"}, done)
			r := w.vouchJSON(wantFailed, "run", "look", "--action", c.action)
			contains(t, r.Error, "the model's reply was cut off")
			equal(t, w.vouchJSON(wantOK, "resume", r.ID).Answer, "Done.")
		})
	}
}

func TestAnEmptyReplyIsNotTakenForAnAnswer(t *testing.T) {
	w := newWorld(t, nil, modeltest.Say(""), done)
	r := w.vouchJSON(wantFailed, "run", "look")
	contains(t, r.Error, "the model's reply was empty")
	equal(t, w.vouchJSON(wantOK, "resume", r.ID).Answer, "Done.")
}

func TestRecordedRepliesThatWereCutOffSaySo(t *testing.T) {
	t.Parallel()
	for _, name := range []string{
		"openai-responses-incomplete-no-output.sse",
		"openai-responses-incomplete-reasoning-only.sse",
	} {
		t.Run(name, func(t *testing.T) {
			body := sandboxtest.Read(sandboxtest.Data(t, "provider-errors"), name)
			w := newWorld(t, files{"a.txt": "a\n"},
				modeltest.Step{Serve: func(w http.ResponseWriter, _ *http.Request) {
					w.Header().Set("Content-Type", "text/event-stream")
					fmt.Fprint(w, body)
				}},
			)
			w.Configure("model.api = 'responses'")
			contains(t, w.vouch(wantFailed, "run", "change it"), "the model's reply was cut off")
		})
	}
}

func TestAChangeOlderThanTheLastIsIgnored(t *testing.T) {
	w := newWorld(t, files{"a.txt": "saved\n"}, done)
	e := w.Editor(lsptest.VSCode)
	e.Open("a.txt")
	for _, version := range []int{5, 3} {
		change := []object{{"text": fmt.Sprintln("version", version)}}
		e.Notify("textDocument/didChange", object{
			"textDocument":   object{"uri": e.URI("a.txt"), "version": version},
			"contentChanges": change,
		})
	}
	e.Command("vouch.start", object{"action": "explain", "path": w.Path("a.txt")})
	e.AwaitMessage("the answer is ready")
	contains(t, w.lastMessage(0), "version 5")
	contains(t, e.Kill(os.Kill), "version 3 is ignored")
}

// lspFrame puts the LSP header before a message.
func lspFrame(message string) string {
	return fmt.Sprintf("Content-Length: %d\r\n\r\n%s", len(message), message)
}

func TestTheServerRefusesBadInputWithALogLineAndGoesOn(t *testing.T) {
	t.Parallel()
	const place = `"range": {"start": {"line": -5, "character": 0}, "end": {"line": -5, "character": 0}}`
	for name, c := range map[string]struct{ input, log string }{
		"a header with no length":  {"Content-Type: text\r\n\r\n" + `{"jsonrpc": "2.0"}`, "no valid Content-Length"},
		"a length that is no size": {"Content-Length: -3\r\n\r\n", "no valid Content-Length"},
		"text that is no header":   {"hello\r\n\r\n", "no valid Content-Length"},
		"a run at a negative line": {
			lspFrame(`{"jsonrpc": "2.0", "id": 2, "method": "workspace/executeCommand", "params": ` +
				`{"command": "vouch.start", "arguments": [{"action": "do", "path": "/a", "text": "x", "line": -5}]}}`),
			"lines count from 1",
		},
		"actions at a negative line": {
			lspFrame(`{"jsonrpc": "2.0", "id": 2, "method": "textDocument/codeAction", "params": ` +
				`{"textDocument": {"uri": "file:///a"}, ` + place + `}}`),
			"textDocument/codeAction: ",
		},
		"a change at a negative line": {
			lspFrame(`{"jsonrpc": "2.0", "method": "textDocument/didChange", "params": ` +
				`{"textDocument": {"uri": "file:///a", "version": 2}, ` +
				`"contentChanges": [{` + place + `, "text": "x"}]}}`),
			"textDocument/didChange: ",
		},
	} {
		t.Run(name, func(t *testing.T) {
			server := newWorld(t, nil).Command("serve")
			var log strings.Builder
			server.Stderr = &log
			in := must(server.StdinPipe())
			fmt.Fprint(in,
				lspFrame(`{"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": {"capabilities": {}}}`),
				c.input,
				lspFrame(`{"jsonrpc": "2.0", "id": 3, "method": "shutdown"}`),
				lspFrame(`{"jsonrpc": "2.0", "method": "exit"}`),
			)
			out, err := server.Output()
			if err != nil || strings.Contains(log.String()+string(out), "a bug in vouch") {
				t.Errorf("the server ended with %v", err)
			}
			contains(t, log.String(), c.log)
		})
	}
}

func TestSettingUpAModelDoesNotDisturbRunsInProgress(t *testing.T) {
	slow, release := heldUntilReleased(modeltest.Say("From the first model."))
	w := newWorld(t, files{"a.txt": "a\n"}, slow)
	second := modeltest.New(t, modeltest.Say("From the second model."))
	e := w.Editor(lsptest.VSCode)
	explain := object{"action": "explain", "path": w.Path("a.txt")}
	e.Command("vouch.start", explain)
	<-w.Model.Asked
	e.Notify("vouch/model", object{"base_url": second.URL, "model": "other", "key": "second-key"})
	e.Command("vouch.start", explain)
	e.AwaitMessage("the answer is ready")
	release()
	e.AwaitMessage("the answer is ready")
	equal(t, second.Requests()[0].Header.Get("Authorization"), "Bearer second-key")
}
