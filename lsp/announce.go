package lsp

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"vouch/approvals"
	"vouch/runtime/config"
	"vouch/runtime/record"
	"vouch/runtime/runs"
	"vouch/shell/shadow"
)

// announce says in one line how a task has left its run. The lines are short:
// Neovim waits for a key after one that is wider than its window.
func (s *server) announce(run record.Run, err error) {
	kind := protocol.MessageTypeInfo
	if run.Verdict() == record.Failed {
		kind = protocol.MessageTypeWarning
	}
	_, isConflict := errors.AsType[*approvals.Conflict](err)
	if run.ID != "" {
		s.mu.Lock()
		if w := s.waiting[run.ID]; w != nil {
			w.conflict = isConflict
		}
		s.track(run, "")
		s.mu.Unlock()
	}
	say, review := s.say, `. See "Vouch: Review"`
	// A native client offers the review itself.
	if setup, isSetup := errors.AsType[*config.SetupError](err); s.client.native {
		review, say = "", func(kind protocol.MessageType, text string) {
			s.sendChange(run, change{Message: inert(text), Type: kind, Setup: isSetup && setup.OfModel})
		}
	}
	switch {
	case isConflict:
		say(protocol.MessageTypeWarning, err.Error()+`. Nothing changed; "Vouch: Redo" starts from the new text`)
	case err != nil:
		say(protocol.MessageTypeError, err.Error())
	case run.State == record.Waiting:
		say(kind, run.Approval.Kind.WithArticle()+" waits for you"+review)
	case run.State == record.Proposed:
		say(kind, fmt.Sprintf("%s: %s%s", mainFile(run), run.Verdict(), review))
	case run.State == record.Applied:
		say(kind, fmt.Sprintf("applied %s (%s)", mainFile(run), run.Verdict()))
	case run.State == record.Answered && run.Report != nil:
		say(kind, run.Report.Headline())
	case run.State == record.Answered && s.recipes.View(run).Result == runs.ResultAnswer:
		say(kind, "the answer is ready"+review)
	case run.State == record.Answered:
		say(kind, "nothing changed"+review)
	case run.Stop != "":
		say(protocol.MessageTypeWarning, "paused: "+run.Text)
	default:
		say(kind, string(run.State))
	}
}

func mainFile(run record.Run) string {
	files := run.Files()
	if len(files) > 1 && run.Request.To == "" {
		return record.Count(len(files), "file")
	} else if run.Proposal.Main != "" {
		return filepath.Base(run.Proposal.Main)
	}
	return filepath.Base(files[0])
}

// review writes a run's review and shows it. Each approval has a file of its
// own, because editors go on showing the old text of one that is rewritten.
func (s *server) review(ctx context.Context, id string) error {
	run, err := runs.Load(id)
	if err != nil {
		return err
	}
	if plan := runs.PlanFile(run); plan != "" {
		s.showReview(ctx, run, plan)
		return nil
	} else if s.client.native {
		s.sendChange(run, change{Review: true})
		return nil
	}
	text, err := s.recipes.View(run).Review()
	if err != nil {
		return err
	}
	path := filepath.Join(runs.Dir(id), fmt.Sprintf("review-%s.diff", shadow.Hash([]byte(text))[:8]))
	if _, err := os.Stat(path); err != nil {
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			return err
		}
	}
	s.showReview(ctx, run, path)
	return nil
}

func (s *server) showReview(ctx context.Context, run record.Run, path string) {
	s.mu.Lock()
	s.track(run, "")
	s.noteReview(run, shadow.Resolve(path))
	s.mu.Unlock()
	s.show(ctx, path)
}

// noteReview remembers what the user has seen of a run, and in which file. The caller holds s.mu.
func (s *server) noteReview(run record.Run, path string) {
	if w := s.waiting[run.ID]; w != nil {
		seen := (&waiting{Run: run}).approval()
		w.reviews[path], w.reviewed, w.reviewedProposal = seen, seen, run.State == record.Proposed
	}
}

// show opens a file in the editor. Helix does so without having declared that it can.
func (s *server) show(ctx context.Context, path string) {
	var result protocol.ShowDocumentResult
	if _, err := s.conn.Call(ctx, "window/showDocument", protocol.ShowDocumentParams{URI: uri.File(path), TakeFocus: new(true)}, &result); (err != nil || !result.Success) && ctx.Err() == nil {
		s.say(protocol.MessageTypeInfo, "open "+path)
	}
}
