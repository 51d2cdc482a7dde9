package lsp

import (
	"bufio"
	"context"
	"encoding/json"
	"net"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"vouch/runtime/actions"
	"vouch/runtime/record"
	"vouch/runtime/runs"
	"vouch/shell/sandbox/sandboxtest"
)

// An inProcessClient talks to a server in this process, which can so be given a table of the test's own.
type inProcessClient struct {
	t        *testing.T
	conn     jsonrpc2.Conn
	messages chan string
}

func serveInProcess(t *testing.T, table actions.Table) *inProcessClient {
	for _, variable := range []string{"XDG_STATE_HOME", "XDG_CACHE_HOME", "XDG_CONFIG_HOME"} {
		t.Setenv(variable, t.TempDir())
	}
	serverEnd, clientEnd := net.Pipe()
	ended := make(chan error)
	go func() { ended <- newServer(table, "test").serve(t.Context(), serverEnd, serverEnd) }()
	t.Cleanup(func() {
		if err := <-ended; err != nil {
			t.Log(err)
		}
		_ = clientEnd.Close()
	})

	c := &inProcessClient{t: t, messages: make(chan string, 100)}
	c.conn = jsonrpc2.NewConn(
		&stream{in: bufio.NewReader(clientEnd), closer: clientEnd, out: clientEnd},
		jsonrpc2.WithCodec(codec{}),
	)
	c.conn.Go(context.Background(), func(_ context.Context, req *jsonrpc2.Request) (any, error) {
		if req.Method() == "window/showMessage" {
			c.messages <- string(req.Params())
		}
		return nil, nil
	})
	c.call("initialize", map[string]any{"capabilities": struct{}{}}, nil)
	return c
}

func (c *inProcessClient) call(method string, params, result any) {
	c.t.Helper()
	if _, err := c.conn.Call(c.t.Context(), method, params, result); err != nil {
		c.t.Fatalf("%s: %v", method, err)
	}
}

func (c *inProcessClient) awaitMessage(want string) {
	c.t.Helper()
	for timeout := time.After(time.Minute); ; {
		select {
		case message := <-c.messages:
			if strings.Contains(message, want) {
				return
			}
			c.t.Log(message)
		case <-timeout:
			c.t.Fatalf("no message has %q", want)
		}
	}
}

func TestAnActionAddedToTheTableIsOfferedAndRuns(t *testing.T) {
	dir := sandboxtest.Dir(t, map[string]string{"a.py": "x = 1\n"})
	c := serveInProcess(t, append(actions.Builtin(), actions.Action{
		Name:     "greet",
		Title:    "Say hello",
		Kind:     actions.QuickFix,
		Offer:    actions.OnCode,
		RunTitle: func(record.Request) string { return "a greeting" },
		Result:   runs.ResultAnswer,
		Recipe: runs.Recipe{Make: func(context.Context, *runs.Run) (runs.Draft, error) {
			return runs.Draft{Answer: "hello"}, nil
		}},
	}))
	file := identifier{URI: string(uri.File(filepath.Join(dir, "a.py"))), Text: "x = 1\n"}
	if err := c.conn.Notify(t.Context(), "textDocument/didOpen", documentParams{TextDocument: file}); err != nil {
		t.Fatal(err)
	}

	var offered []protocol.CodeAction
	c.call("textDocument/codeAction", codeActionParams{TextDocument: file}, &offered)
	last := offered[len(offered)-1]
	if last.Title != "Vouch: Say hello" || *last.Kind != quickFix {
		t.Fatalf("the last code action is %q, of the kind %s", last.Title, *last.Kind)
	}
	params := protocol.ExecuteCommandParams{Command: last.Command.Command, Arguments: last.Command.Arguments}
	c.call("workspace/executeCommand", params, nil)
	c.awaitMessage("the answer is ready")

	var reply protocol.LSPAny
	c.call("vouch/runs", map[string]any{"folders": []string{dir}}, &reply)
	var listed struct{ Runs []runView }
	if err := json.Unmarshal(reply, &listed); err != nil || len(listed.Runs) != 1 {
		t.Fatalf("the runs are %s: %v", reply, err)
	}
	if run := listed.Runs[0]; run.Title != "a greeting" || run.State != record.Answered {
		t.Errorf("the run %q is %s", run.Title, run.State)
	}
}

func TestEveryControlHasACommand(t *testing.T) {
	for _, control := range []runs.Control{
		runs.ControlReview, runs.ControlApply, runs.ControlForce, runs.ControlApprove,
		runs.ControlAlways, runs.ControlDeny, runs.ControlReject, runs.ControlReply,
		runs.ControlSkip, runs.ControlPause, runs.ControlResume, runs.ControlCancel,
		runs.ControlRestart, runs.ControlUndo, runs.ControlRemove, runs.ControlDismiss,
		runs.ControlAdapt,
	} {
		command, argument := commandFor("abc", control.Offer())
		if commands[command] == nil || argument.Force != (control == runs.ControlForce) {
			t.Errorf("%s has the command %q, with %+v", control, command, argument)
		}
	}
}
