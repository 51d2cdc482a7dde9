package lsp

import (
	"encoding/json"
	"maps"
	"slices"

	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/protocol"
)

// A client is what the editor has said that it can do.
type client struct {
	progress      bool
	versionedEdit bool
	native        bool // it has the vouch/* messages, reports every buffer, and takes a whole proposal as one edit
	transactional bool // an edit of several files is applied whole or not at all
}

func (s *server) initialize(params *protocol.InitializeParams) (*protocol.InitializeResult, error) {
	if s.initialized {
		return nil, jsonrpc2.NewError(jsonrpc2.InvalidRequest, "the server has been initialized already")
	}
	s.initialized = true
	can := params.Capabilities
	s.client.progress = can.Window != nil && can.Window.WorkDoneProgress != nil && *can.Window.WorkDoneProgress
	if can.Workspace != nil && can.Workspace.WorkspaceEdit != nil {
		edit := can.Workspace.WorkspaceEdit
		// Neovim declares only resource operations, which cannot be sent without document changes.
		s.client.versionedEdit = edit.DocumentChanges != nil && *edit.DocumentChanges || len(edit.ResourceOperations) > 0
		s.client.transactional = edit.FailureHandling == "transactional" || edit.FailureHandling == "textOnlyTransactional"
	}
	var experimental struct{ Vouch bool }
	_ = json.Unmarshal(can.Experimental, &experimental) // another's may be of any shape
	if experimental.Vouch {
		s.client.native, s.client.versionedEdit, s.client.transactional = true, true, true
	}
	return &protocol.InitializeResult{
		ServerInfo: protocol.ServerInfo{Name: "vouch", Version: protocol.NewOptional(s.version)},
		Capabilities: protocol.ServerCapabilities{
			// Every editor has it, and Neovim warns when the servers of one buffer differ.
			PositionEncoding: protocol.PositionEncodingKindUTF16,
			TextDocumentSync: &protocol.TextDocumentSyncOptions{
				OpenClose: new(true), Change: new(protocol.TextDocumentSyncKindIncremental), Save: &protocol.SaveOptions{},
			},
			CodeActionProvider:     &protocol.CodeActionOptions{CodeActionKinds: []protocol.CodeActionKind{quickFix, rewrite}},
			ExecuteCommandProvider: protocol.ExecuteCommandOptions{Commands: slices.Sorted(maps.Keys(commands))},
		},
	}, nil
}

func (s *server) shutdown(*struct{}) (any, error) {
	s.shutDown = true
	return nil, nil
}
