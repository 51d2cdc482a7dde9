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

func newProposingGitHubWorld(t *testing.T) (world, *fakeGitHub) {
	w, gh := newGitHubWorld(t, modeltest.Say("## one: Add b"), sh("echo b > b"), done, noNotes)
	w.Configure("approvals.plans = 'auto'")
	return w, gh
}

func TestARefusedPullRequestIsReportedWithItsFix(t *testing.T) {
	w, gh := newProposingGitHubWorld(t)
	gh.refusePulls(func(object) (int, string) {
		return http.StatusForbidden, "GitHub Actions is not permitted to create or approve pull requests."
	})
	r := w.startWebhookServer()
	r.deliver(gh.labelEvent())
	contains(t, gh.botComments(7)[0],
		"pushed to `vouch/issue-7`",
		"not permitted to create",
		"Allow GitHub Actions to create and approve pull requests",
	)
	gh.refusePulls(nil)
	r.deliver(gh.commentEvent("writer", "/vouch"))
	contains(t, gh.describeOpened(), "1 pulls")
	equal(t, len(gh.botComments(7)), 1)
	contains(t, gh.botComments(7)[0], "to #100")
}

func TestWithoutDraftsAnOrdinaryPullRequestIsOpened(t *testing.T) {
	w, gh := newProposingGitHubWorld(t)
	gh.refusePulls(func(p object) (int, string) {
		if p["draft"] == true {
			return http.StatusUnprocessableEntity, "Draft pull requests are not supported in this repository."
		}
		return 0, ""
	})
	w.startWebhookServer().deliver(gh.labelEvent())
	contains(t, gh.describeOpened()+gh.botComments(7)[0], "1 pulls", "to #100")
}

func TestAnyErrorOnGitHubEndsTheStatusOfWorking(t *testing.T) {
	w, gh := newProposingGitHubWorld(t)
	gh.refusePulls(func(object) (int, string) { return http.StatusInternalServerError, "out of order" })
	r := w.startWebhookServer()
	r.post(gh.labelEvent(), webhookSecret)
	r.await("out of order")
	contains(t, gh.botComments(7)[0], "The work has stopped", "out of order")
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

func lspFrame(message string) string {
	return fmt.Sprintf("Content-Length: %d\r\n\r\n%s", len(message), message)
}

func TestTheServerRefusesBadInputWithALogLineAndGoesOn(t *testing.T) {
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
			lspFrame(`{"jsonrpc": "2.0", "id": 2, "method": "textDocument/codeAction", "params": {"textDocument": {"uri": "file:///a"}, ` + place + `}}`),
			"textDocument/codeAction: ",
		},
		"a change at a negative line": {
			lspFrame(`{"jsonrpc": "2.0", "method": "textDocument/didChange", "params": ` +
				`{"textDocument": {"uri": "file:///a", "version": 2}, "contentChanges": [{` + place + `, "text": "x"}]}}`),
			"textDocument/didChange: ",
		},
	} {
		t.Run(name, func(t *testing.T) {
			server := newWorld(t, nil).Command("serve")
			var log strings.Builder
			server.Stderr = &log
			in := must(server.StdinPipe())
			fmt.Fprint(in, lspFrame(`{"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": {"capabilities": {}}}`), c.input,
				lspFrame(`{"jsonrpc": "2.0", "id": 3, "method": "shutdown"}`), lspFrame(`{"jsonrpc": "2.0", "method": "exit"}`))
			out, err := server.Output()
			if err != nil || strings.Contains(log.String()+string(out), "a bug in vouch") {
				t.Errorf("the server ended with %v", err)
			}
			contains(t, log.String(), c.log)
		})
	}
}

func TestAModelThatIsSetUpLeavesRunsAtWorkAlone(t *testing.T) {
	release := make(chan struct{})
	slow := modeltest.Say("From the first model.")
	slow.Hold = release
	w := newWorld(t, files{"a.txt": "a\n"}, slow)
	second := modeltest.New(t, modeltest.Say("From the second model."))
	e := w.Editor(lsptest.VSCode)
	explain := object{"action": "explain", "path": w.Path("a.txt")}
	e.Command("vouch.start", explain)
	<-w.Model.Asked
	e.Notify("vouch/model", object{"base_url": second.URL, "model": "other", "key": "second-key"})
	e.Command("vouch.start", explain)
	e.AwaitMessage("the answer is ready")
	close(release)
	e.AwaitMessage("the answer is ready")
	equal(t, second.Requests()[0].Header.Get("Authorization"), "Bearer second-key")
}
