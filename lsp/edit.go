package lsp

// This file changes buffers by workspace edits.
//
// An editor's word that it has made an edit cannot be trusted: Neovim says so of an edit that it has skipped, and
// Eglot of one that the user has refused. So an edit counts only once the editor has reported text that contains it.

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"vouch/approvals"
)

// How long an editor gets to show an edit that it says it has made.
const (
	confirmNotice = 3 * time.Second // before the user is told that it has not yet
	confirmGrace  = time.Second     // after it has shown something else, since one edit may come as several changes
)

// These stand in for the protocol's types, which would normalise the URI.
type (
	documentEdit struct {
		TextDocument versionedDocument   `json:"textDocument"`
		Edits        []protocol.TextEdit `json:"edits"`
	}
	versionedDocument struct {
		URI     string `json:"uri"`
		Version *int32 `json:"version"`
	}
	workspaceEdit struct {
		Changes         map[string][]protocol.TextEdit `json:"changes,omitzero"`
		DocumentChanges []any                          `json:"documentChanges,omitzero"`
	}
)

// Edit implements runs.Editor. Most editors can stop half-way through an edit of several
// files, so those get one edit for each file, and the earlier ones are reverted if one fails.
func (s *server) Edit(ctx context.Context, writes []approvals.Write) error {
	batchSize := 1
	if s.client.transactional {
		batchSize = len(writes)
	}
	var done []approvals.Write
	for batch := range slices.Chunk(writes, batchSize) {
		if err := s.applyEdit(ctx, batch); err != nil {
			for _, w := range slices.Backward(done) {
				err = errors.Join(err, s.revert(ctx, w))
			}
			return err
		}
		done = append(done, batch...)
	}
	return nil
}

// revert takes a write out of its buffer again, and keeps what the user has typed since.
func (s *server) revert(ctx context.Context, w approvals.Write) error {
	now := s.Buffers()[w.Path]
	before, err := approvals.Merge(ctx, w.To.Data, now, w.From.Data)
	if err == nil {
		back := approvals.Write{Path: w.Path, From: approvals.Content{Data: now}, To: approvals.Content{Data: before}}
		err = s.applyEdit(ctx, []approvals.Write{back})
	}
	if err != nil {
		return fmt.Errorf("the edit of %s could not be taken back: undo it there", filepath.Base(w.Path))
	}
	return nil
}

func changedMeanwhile(path string) error {
	return fmt.Errorf("%s changed while the edit was on its way: apply again", filepath.Base(path))
}

// applyEdit sends writes as one workspace edit, and waits until each is confirmed.
func (s *server) applyEdit(ctx context.Context, writes []approvals.Write) error {
	edit, err := s.workspaceEdit(writes)
	if err != nil {
		return err
	}
	params := map[string]any{"label": "Vouch", "edit": edit}
	var result protocol.ApplyWorkspaceEditResult
	if _, err := s.conn.Call(ctx, "workspace/applyEdit", params, &result); err != nil {
		return fmt.Errorf("the editor did not make the edit (%w): apply again", err)
	}
	if !result.Applied {
		return errors.New("the editor did not make the edit, most likely because the text had changed: apply again")
	}
	for _, w := range writes {
		if err := s.confirm(ctx, w); err != nil {
			return err
		}
	}
	return nil
}

func (s *server) workspaceEdit(writes []approvals.Write) (edit workspaceEdit, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, w := range writes {
		d := s.documents[w.Path]
		isUnsaved := d != nil && d.unsaved != nil
		switch {
		case s.client.native && d == nil && createsFile(w):
			edit.DocumentChanges = append(edit.DocumentChanges, creation(w)...)
		case s.client.native && !w.To.Exists() && !isUnsaved:
			deletion := map[string]any{"kind": "delete", "uri": string(uri.File(w.Path))}
			edit.DocumentChanges = append(edit.DocumentChanges, deletion)
		case d == nil || d.text != string(w.From.Data):
			return edit, changedMeanwhile(w.Path)
		case s.client.versionedEdit:
			edit.DocumentChanges = append(edit.DocumentChanges, d.editTo(w.To))
		default:
			edit.Changes = map[string][]protocol.TextEdit{d.uri: d.editTo(w.To).Edits}
		}
	}
	return edit, nil
}

// createsFile reports whether a write is of a new file, and there still is none at its path.
func createsFile(w approvals.Write) bool {
	_, err := os.Lstat(w.Path)
	return err != nil && !w.From.Exists()
}

// creation returns the document changes that create a file and fill it.
func creation(w approvals.Write) []any {
	fileURI := string(uri.File(w.Path))
	// Without the option, Neovim empties a file that has appeared meanwhile.
	create := map[string]any{"kind": "create", "uri": fileURI, "options": map[string]bool{"ignoreIfExists": true}}
	firstLine := protocol.Range{End: protocol.Position{Line: 1}}
	fill := documentEdit{
		TextDocument: versionedDocument{URI: fileURI},
		Edits:        []protocol.TextEdit{{Range: firstLine, NewText: string(w.To.Data)}},
	}
	return []any{create, fill}
}

// editTo returns the edit that gives a document some content.
func (d *document) editTo(content approvals.Content) documentEdit {
	// Helix would mix line endings, and Emacs double them, if ours were not the buffer's.
	text := approvals.Conform(string(content.Data), d.text)
	return documentEdit{
		TextDocument: versionedDocument{URI: d.uri, Version: new(d.version)},
		Edits:        textEdits(d.text, text),
	}
}

// confirm waits until the document's text has the write in it. Eglot may not
// report the change before the user's next key, so silence is no failure.
func (s *server) confirm(ctx context.Context, w approvals.Write) error {
	name := filepath.Base(w.Path)
	from := normalized(string(w.From.Data))
	to := normalized(string(w.To.Data))
	notice := time.After(confirmNotice)
	var giveUp <-chan time.Time
	for {
		// A native client has saved what it has created or deleted by the time that it answers.
		if s.client.native && isCreatedOrDeleted(w) {
			return nil
		}
		if !w.To.Exists() {
			return fmt.Errorf("the editor did not delete %s: apply again", name)
		}
		text, changed, isOpen := s.watch(w.Path)
		if !isOpen {
			return fmt.Errorf("%s was closed before the edit was seen in it: apply again", name)
		}
		// The user may have typed on since. The write is in the text if merging it in changes nothing.
		now := normalized(text)
		if merged, err := approvals.Merge(ctx, from, now, to); err == nil && bytes.Equal(merged, now) {
			return nil
		}
		if giveUp == nil && !bytes.Equal(now, from) {
			giveUp = time.After(confirmGrace)
		}
		select {
		case <-changed:
		case <-giveUp:
			return changedMeanwhile(w.Path)
		case <-notice:
			s.showMessage(protocol.MessageTypeInfo, "the edit of "+name+" is not confirmed yet")
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
}

// normalized returns text with plain line endings, and with the final newline that Neovim gives every buffer.
func normalized(text string) []byte {
	return []byte(strings.TrimSuffix(approvals.Plain(text), "\n") + "\n")
}

// isCreatedOrDeleted reports whether a write creates or deletes a file, and the disk shows that.
func isCreatedOrDeleted(w approvals.Write) bool {
	info, err := os.Lstat(w.Path)
	if err != nil {
		return !w.To.Exists()
	}
	return !w.From.Exists() && info.Size() > 0
}

// watch returns a document's text, and a channel that is closed when that changes or the document is closed.
func (s *server) watch(path string) (text string, changed <-chan struct{}, isOpen bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	d := s.documents[path]
	if d == nil {
		return "", nil, false
	}
	return d.text, d.changed, true
}
