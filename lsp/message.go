package lsp

// This file has the messages that the user is shown. Each is one short line,
// because Neovim waits for a key after a message that does not fit in its window.

import (
	"errors"
	"strings"

	"go.lsp.dev/protocol"

	"vouch/approvals"
	"vouch/runtime/config"
	"vouch/runtime/record"
	"vouch/runtime/runs"
)

// maxLine bounds the characters of a message, a diagnostic or a line of progress.
const maxLine = 400

// sanitize returns text as one line without secrets, in which VS Code finds no link: its links can run commands.
func sanitize(text string) string {
	line := record.OneLine(runs.Masker().Mask(text), maxLine)
	return strings.ReplaceAll(line, "](", "] (")
}

func (s *server) showMessage(kind protocol.MessageType, text string) {
	s.notify("window/showMessage", protocol.ShowMessageParams{Type: kind, Message: "Vouch: " + sanitize(text)})
}

// announce tells the user how a command has left its run, or why it has failed.
func (s *server) announce(run record.Run, err error) {
	if run.ID != "" {
		s.mu.Lock()
		if p := s.pending[run.ID]; p != nil {
			p.seen.Conflict = isConflict(err)
		}
		s.track(run, "")
		s.mu.Unlock()
	}
	kind, text := s.announcement(run, err)
	if !s.client.native {
		s.showMessage(kind, text)
		return
	}
	setup, isSetup := errors.AsType[*config.SetupError](err)
	s.sendChange(run, change{Message: sanitize(text), Type: kind, Setup: isSetup && setup.AboutModel})
}

func (s *server) announcement(run record.Run, err error) (protocol.MessageType, string) {
	if isConflict(err) {
		return protocol.MessageTypeWarning, err.Error() + `. Nothing changed; "Vouch: Redo" starts from the new text`
	}
	if err != nil {
		return protocol.MessageTypeError, err.Error()
	}
	outcome := s.recipes.View(run).Outcome()
	// A native client offers the review itself.
	if outcome.HasMore && !s.client.native {
		outcome.Text += `. See "Vouch: Review"`
	}
	if outcome.Warning {
		return protocol.MessageTypeWarning, outcome.Text
	}
	return protocol.MessageTypeInfo, outcome.Text
}

func isConflict(err error) bool {
	_, ok := errors.AsType[*approvals.Conflict](err)
	return ok
}
