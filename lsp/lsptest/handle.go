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

// handle answers the server as the editor would.
func (e *Editor) handle(_ context.Context, req *jsonrpc2.Request) (any, error) {
	var p struct {
		Message, URI, Token string
		Diagnostics         []Diagnostic
		Value               struct{ Kind, Title, Message string }
		Edit                struct{ DocumentChanges []documentEdit }
	}
	if err := json.Unmarshal(req.Params(), &p); err != nil {
		e.T.Errorf("%s: %v", req.Method(), err)
	}
	if before := e.BeforeEdit; req.Method() == "workspace/applyEdit" && before != nil {
		e.BeforeEdit = nil
		before()
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	select {
	case e.news <- struct{}{}:
	default:
	}
	switch req.Method() {
	case "window/showMessage":
		e.seen.Messages = append(e.seen.Messages, p.Message)
	case "textDocument/publishDiagnostics":
		e.seen.Diagnostics[p.URI] = p.Diagnostics
	case "window/showDocument":
		e.seen.Shown = append(e.seen.Shown, uri.URI(p.URI).FsPath())
		return object{"success": true}, nil
	case "$/progress":
		if e.seen.Progress = append(e.seen.Progress, p.Value.Title+p.Value.Message); p.Value.Kind == "begin" {
			e.seen.Tokens = append(e.seen.Tokens, p.Token)
		} else if p.Value.Kind == "end" {
			e.seen.Ended++
		}
	case "workspace/applyEdit":
		return e.applyEdit(p.Edit.DocumentChanges)
	case "window/workDoneProgress/create", "window/logMessage":
	default:
		e.T.Errorf("the server sent %s, which is not safe in every editor", req.Method())
	}
	return nil, nil
}

func (e *Editor) applyEdit(edits []documentEdit) (any, error) {
	e.seen.Edits++
	for _, edit := range edits {
		if b := e.buffers[edit.TextDocument.URI]; b == nil {
			e.T.Errorf("the server edited %s, which is not open", edit.TextDocument.URI)
			return object{"applied": false}, nil
		} else if b.version != edit.TextDocument.Version && e.Stale == "error" {
			return nil, errors.New("edits on an old version")
		} else if b.version != edit.TextDocument.Version {
			return object{"applied": e.Stale == "true"}, nil
		}
	}
	for _, edit := range edits {
		for _, change := range slices.Backward(edit.Edits) {
			e.buffers[edit.TextDocument.URI].change(change.Range, change.NewText)
		}
		switch {
		case e.Silent:
		case e.ReportLate:
			go func() {
				e.mu.Lock()
				defer e.mu.Unlock()
				e.report(edit.TextDocument.URI)
			}()
		default:
			e.report(edit.TextDocument.URI)
		}
	}
	return object{"applied": true}, nil
}
