package lsp

import (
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

// The protocol's types would respell the URI.
type (
	documentEdit struct {
		TextDocument struct {
			URI     string `json:"uri"`
			Version *int32 `json:"version"`
		} `json:"textDocument"`
		Edits []protocol.TextEdit `json:"edits"`
	}
	workspaceEdit struct {
		Changes         map[string][]protocol.TextEdit `json:"changes,omitzero"`
		DocumentChanges []any                          `json:"documentChanges,omitzero"`
	}
)

// Edit implements runs.Editor. Most editors stop half-way through an edit of
// several files, so those get one a file, and have the earlier ones taken back if one fails.
func (s *server) Edit(ctx context.Context, writes []approvals.Write) error {
	size := 1
	if s.client.transactional {
		size = len(writes)
	}
	var done []approvals.Write
	for batch := range slices.Chunk(writes, size) {
		if err := s.edit(ctx, batch); err != nil {
			for _, w := range slices.Backward(done) {
				err = errors.Join(err, s.takeBack(ctx, w))
			}
			return err
		}
		done = append(done, batch...)
	}
	return nil
}

func (s *server) takeBack(ctx context.Context, w approvals.Write) error {
	now := s.Buffers()[w.Path]
	before, err := approvals.Merge(ctx, w.To.Data, now, w.From.Data)
	if err == nil {
		err = s.edit(ctx, []approvals.Write{{Path: w.Path, From: approvals.Content{Data: now}, To: approvals.Content{Data: before}}})
	}
	if err != nil {
		return fmt.Errorf("the edit of %s could not be taken back: undo it there", filepath.Base(w.Path))
	}
	return nil
}

func changedMeanwhile(path string) error {
	return fmt.Errorf("%s changed while the edit was on its way: apply again", filepath.Base(path))
}

func (s *server) edit(ctx context.Context, writes []approvals.Write) error {
	edit, err := s.workspaceEdit(writes)
	if err != nil {
		return err
	}
	var result protocol.ApplyWorkspaceEditResult
	if _, err := s.conn.Call(ctx, "workspace/applyEdit", map[string]any{"label": "Vouch", "edit": edit}, &result); err != nil {
		return fmt.Errorf("the editor did not make the edit (%w): apply again", err)
	} else if !result.Applied {
		return errors.New("the editor did not make the edit, most likely because the text had changed: apply again")
	}
	// Neovim says that it has applied an edit that it has skipped, and Eglot one that the user has refused.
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
		_, absent := os.Lstat(w.Path)
		switch spelled := string(uri.File(w.Path)); {
		case d == nil && !w.From.Exists() && absent != nil && s.client.native:
			// Without the option, Neovim empties a file that has come to be there meanwhile.
			e := documentEdit{Edits: []protocol.TextEdit{{Range: protocol.Range{End: protocol.Position{Line: 1}}, NewText: string(w.To.Data)}}}
			e.TextDocument.URI = spelled
			edit.DocumentChanges = append(edit.DocumentChanges, map[string]any{"kind": "create", "uri": spelled, "options": map[string]bool{"ignoreIfExists": true}}, e)
			continue
		case !w.To.Exists() && s.client.native && (d == nil || d.unsaved == nil):
			edit.DocumentChanges = append(edit.DocumentChanges, map[string]any{"kind": "delete", "uri": spelled})
			continue
		case d == nil || d.text != string(w.From.Data):
			return edit, changedMeanwhile(w.Path)
		}
		// Helix would mix line endings, and Emacs double them, if ours were not the buffer's.
		e := documentEdit{Edits: textEdits(d.text, approvals.Conform(string(w.To.Data), d.text))}
		e.TextDocument.URI, e.TextDocument.Version = d.uri, new(d.version)
		if s.client.versionedEdit {
			edit.DocumentChanges = append(edit.DocumentChanges, e)
		} else {
			edit.Changes = map[string][]protocol.TextEdit{d.uri: e.Edits}
		}
	}
	return edit, nil
}

// confirm waits until the document's text has the write in it. Eglot may not
// report the change before the user's next key, so silence is no failure.
func (s *server) confirm(ctx context.Context, w approvals.Write) error {
	notice, giveUp := time.After(confirmNotice), (<-chan time.Time)(nil)
	// Neovim gives every buffer a final newline.
	comparable := func(text string) []byte { return []byte(strings.TrimSuffix(approvals.Plain(text), "\n") + "\n") }
	from, to := comparable(string(w.From.Data)), comparable(string(w.To.Data))
	for {
		// A native client has saved what it has created or deleted by the time that it answers.
		if saved, _ := os.Lstat(w.Path); s.client.native && (!w.To.Exists() && saved == nil || !w.From.Exists() && saved != nil && saved.Size() > 0) {
			return nil
		} else if !w.To.Exists() {
			return fmt.Errorf("the editor did not delete %s: apply again", filepath.Base(w.Path))
		}
		s.mu.Lock()
		d, isOpen := s.documents[w.Path]
		if !isOpen {
			s.mu.Unlock()
			return fmt.Errorf("%s was closed before the edit was seen in it: apply again", filepath.Base(w.Path))
		}
		now, changed := comparable(d.text), d.changed
		s.mu.Unlock()
		// The user may have typed on since.
		if merged, err := approvals.Merge(ctx, from, now, to); err == nil && string(merged) == string(now) {
			return nil
		} else if string(now) != string(from) && giveUp == nil {
			giveUp = time.After(confirmGrace)
		}
		select {
		case <-changed:
		case <-giveUp:
			return changedMeanwhile(w.Path)
		case <-notice:
			s.say(protocol.MessageTypeInfo, "the edit of "+filepath.Base(w.Path)+" is not confirmed yet")
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
}
