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

func clientOf(capabilities protocol.ClientCapabilities) client {
	var c client
	if window := capabilities.Window; window != nil {
		c.progress = isTrue(window.WorkDoneProgress)
	}
	if workspace := capabilities.Workspace; workspace != nil && workspace.WorkspaceEdit != nil {
		edit := workspace.WorkspaceEdit
		// Neovim declares only resource operations, which cannot be sent without document changes.
		c.versionedEdit = isTrue(edit.DocumentChanges) || len(edit.ResourceOperations) > 0
		c.transactional = edit.FailureHandling == "transactional" || edit.FailureHandling == "textOnlyTransactional"
	}
	var experimental struct{ Vouch bool }
	_ = json.Unmarshal(capabilities.Experimental, &experimental) // another client's may have any shape
	if experimental.Vouch {
		c.native = true
		c.versionedEdit = true
		c.transactional = true
	}
	return c
}

func isTrue(flag *bool) bool { return flag != nil && *flag }

func (s *server) initialize(params *protocol.InitializeParams) (*protocol.InitializeResult, error) {
	if s.initialized {
		return nil, jsonrpc2.NewError(jsonrpc2.InvalidRequest, "the server has been initialized already")
	}
	s.initialized = true
	s.client = clientOf(params.Capabilities)
	return &protocol.InitializeResult{
		ServerInfo: protocol.ServerInfo{Name: "vouch", Version: protocol.NewOptional(s.version)},
		Capabilities: protocol.ServerCapabilities{
			// Every editor has it, and Neovim warns when the servers of one buffer differ.
			PositionEncoding: protocol.PositionEncodingKindUTF16,
			TextDocumentSync: &protocol.TextDocumentSyncOptions{
				OpenClose: new(true),
				Change:    new(protocol.TextDocumentSyncKindIncremental),
				Save:      &protocol.SaveOptions{},
			},
			CodeActionProvider: &protocol.CodeActionOptions{
				CodeActionKinds: []protocol.CodeActionKind{quickFix, rewrite},
			},
			ExecuteCommandProvider: protocol.ExecuteCommandOptions{Commands: slices.Sorted(maps.Keys(commands))},
		},
	}, nil
}

func (s *server) shutdown(*struct{}) (any, error) {
	s.shutDown = true
	return nil, nil
}
