package lsptest

import (
	"context"
	"encoding/json"
	"errors"
	"slices"

	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/uri"
)

type documentEdit struct {
	TextDocument struct {
		URI     string
		Version int
	}
	Edits []struct {
		Range   span
		NewText string
	}
}

type progressValue struct {
	Kind    string
	Title   string
	Message string
}

// serverParams has the fields that the editor reads, from the parameters of all the server's messages.
type serverParams struct {
	Message     string
	URI         string
	Token       string
	Diagnostics []Diagnostic
	Value       progressValue
	Edit        struct{ DocumentChanges []documentEdit }
}

// handle answers the server as the editor would.
func (e *Editor) handle(_ context.Context, req *jsonrpc2.Request) (any, error) {
	var params serverParams
	if err := json.Unmarshal(req.Params(), &params); err != nil {
		e.T.Errorf("%s: %v", req.Method(), err)
	}
	if req.Method() == "workspace/applyEdit" {
		e.runBeforeEdit()
	}

	e.mu.Lock()
	defer e.mu.Unlock()
	// Await wakes up now, but needs the lock, so it sees this message's effect.
	select {
	case e.received <- struct{}{}:
	default:
	}
	switch req.Method() {
	case "window/showMessage":
		e.seen.Messages = append(e.seen.Messages, params.Message)
	case "textDocument/publishDiagnostics":
		e.seen.Diagnostics[params.URI] = params.Diagnostics
	case "window/showDocument":
		e.seen.Shown = append(e.seen.Shown, uri.URI(params.URI).FsPath())
		return object{"success": true}, nil
	case "$/progress":
		e.recordProgress(params.Token, params.Value)
	case "workspace/applyEdit":
		return e.applyEdit(params.Edit.DocumentChanges)
	case "window/workDoneProgress/create", "window/logMessage":
		// Allowed, and of no interest to a test.
	default:
		e.T.Errorf("the server sent %s, which is not safe in every editor", req.Method())
	}
	return nil, nil
}

// runBeforeEdit runs the function from BeforeNextEdit, without the lock, so that it can type.
func (e *Editor) runBeforeEdit() {
	e.mu.Lock()
	f := e.beforeEdit
	e.beforeEdit = nil
	e.mu.Unlock()
	if f != nil {
		f()
	}
}

func (e *Editor) recordProgress(token string, value progressValue) {
	e.seen.Progress = append(e.seen.Progress, value.Title+value.Message)
	switch value.Kind {
	case "begin":
		e.seen.Tokens = append(e.seen.Tokens, token)
	case "end":
		e.seen.Ended++
	}
}

// applyEdit applies all of a workspace edit or none of it. The caller holds e.mu.
func (e *Editor) applyEdit(edits []documentEdit) (any, error) {
	e.seen.Edits++
	for _, edit := range edits {
		b := e.buffers[edit.TextDocument.URI]
		if b == nil {
			e.T.Errorf("the server edited %s, which is not open", edit.TextDocument.URI)
			return object{"applied": false}, nil
		}
		if b.version != edit.TextDocument.Version {
			return e.replyToStaleEdit()
		}
	}
	for _, edit := range edits {
		// Last to first, so that no change moves the range of one that is still to come.
		for _, change := range slices.Backward(edit.Edits) {
			e.buffers[edit.TextDocument.URI].replace(change.Range, change.NewText)
		}
		e.reportEdit(edit.TextDocument.URI)
	}
	return object{"applied": true}, nil
}

func (e *Editor) replyToStaleEdit() (any, error) {
	if e.StaleReply == ReplyError {
		return nil, errors.New("edits on an old version")
	}
	return object{"applied": e.StaleReply == ReplyApplied}, nil
}

// reportEdit sends didChange for an applied edit, at the time when the real editor would.
func (e *Editor) reportEdit(documentURI string) {
	switch {
	case e.ReportsOnNextKey:
		// Type sends it.
	case e.ReportsLate:
		go func() {
			e.mu.Lock()
			defer e.mu.Unlock()
			e.reportChanges(documentURI)
		}()
	default:
		e.reportChanges(documentURI)
	}
}
