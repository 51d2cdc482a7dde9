package lsp

import (
	"context"
	"fmt"
	"os"
	"path/filepath"

	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"vouch/runtime/record"
	"vouch/runtime/runs"
	"vouch/shell/shadow"
)

// openReview shows what a run waits with: its plan, or else its review, which a native client draws itself.
func (s *server) openReview(ctx context.Context, id string) error {
	run, err := runs.Load(id)
	if err != nil {
		return err
	}
	path := runs.PlanFile(run)
	if path == "" && s.client.native {
		s.sendChange(run, change{Review: true})
		return nil
	}
	if path == "" {
		if path, err = s.writeReview(run); err != nil {
			return err
		}
	}
	s.trackReview(run, shadow.Resolve(path))
	s.showDocument(ctx, path)
	return nil
}

// writeReview writes a run's review, and returns its path. The name depends on
// the content, because editors go on showing the old text of a file that is rewritten.
func (s *server) writeReview(run record.Run) (string, error) {
	text, err := s.recipes.View(run).Review()
	if err != nil {
		return "", err
	}
	path := filepath.Join(runs.Dir(run.ID), fmt.Sprintf("review-%.8s.diff", shadow.Hash([]byte(text))))
	if _, err := os.Stat(path); err == nil {
		return path, nil
	}
	return path, os.WriteFile(path, []byte(text), 0o600)
}

// showDocument opens a file in the editor, or else tells the user to.
// It asks every editor, because Helix does it without having declared that it can.
func (s *server) showDocument(ctx context.Context, path string) {
	params := protocol.ShowDocumentParams{URI: uri.File(path), TakeFocus: new(true)}
	var result protocol.ShowDocumentResult
	_, err := s.conn.Call(ctx, "window/showDocument", params, &result)
	isShown := err == nil && result.Success
	if !isShown && ctx.Err() == nil {
		s.showMessage(protocol.MessageTypeInfo, "open "+path)
	}
}
