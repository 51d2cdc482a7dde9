package lsp

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"

	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/protocol"

	"vouch/approvals"
	"vouch/runtime/record"
	"vouch/runtime/runs"
	"vouch/shell/shadow"
)

// The commands. Each takes one object: a record.Request for the first, and an answer for the others.
const (
	commandStart   = "vouch.start"
	commandReview  = "vouch.review"
	commandApply   = "vouch.apply"
	commandApprove = "vouch.approve"
	commandDeny    = "vouch.deny"
	commandReject  = "vouch.reject"
	commandRestart = "vouch.restart"
	commandCancel  = "vouch.cancel"
	commandPause   = "vouch.pause"
	commandSkip    = "vouch.skip"
	commandResume  = "vouch.resume"
	commandReply   = "vouch.reply"
	commandUndo    = "vouch.undo"
	commandDismiss = "vouch.dismiss"
)

// An answer says which run or task a command is for.
type answer struct {
	Run      string           `json:"run,omitempty"`
	Approval string           `json:"approval,omitempty"`
	Force    bool             `json:"force,omitempty"`
	Always   bool             `json:"always,omitempty"`
	Text     string           `json:"text,omitempty"`
	Picks    []approvals.Pick `json:"picks,omitempty"`
	Task     string           `json:"task,omitempty"`
}

var commands = map[string]func(s *server, argument []byte) error{
	commandStart:  command((*server).start),
	commandCancel: stopAt(record.Cancelled),
	commandPause:  stopAt(record.Paused),
	commandSkip:   stopAt(record.Proposed),
	commandReview: command(func(s *server, a answer) error {
		id, err := runs.Find(a.Run)
		if err != nil {
			return err
		}
		s.background(func() {
			if err := s.review(s.ctx, id); err != nil {
				s.say(protocol.MessageTypeError, err.Error())
			}
		})
		return nil
	}),
	commandApply: onRun("applying", func(ctx context.Context, e *runs.Engine, a answer) (record.Run, error) {
		return e.Apply(ctx, a.Run, runs.Terms{Approval: a.Approval, Force: a.Force, Picks: a.Picks})
	}),
	commandApprove: onRun("going on", func(ctx context.Context, e *runs.Engine, a answer) (record.Run, error) {
		return e.Answer(ctx, a.Run, approvals.Answer{Approval: a.Approval, Yes: true, Always: a.Always})
	}),
	commandDeny: onRun("going on", func(ctx context.Context, e *runs.Engine, a answer) (record.Run, error) {
		return e.Answer(ctx, a.Run, approvals.Answer{Approval: a.Approval})
	}),
	commandReject: onRun("rejecting", func(ctx context.Context, e *runs.Engine, a answer) (record.Run, error) { return e.Reject(ctx, a.Run) }),
	commandResume: onRun("going on", func(ctx context.Context, e *runs.Engine, a answer) (record.Run, error) { return e.Resume(ctx, a.Run) }),
	commandReply: onRun("revising", func(ctx context.Context, e *runs.Engine, a answer) (record.Run, error) {
		return e.Reply(ctx, a.Run, a.Text)
	}),
	commandUndo: onRun("undoing", func(ctx context.Context, e *runs.Engine, a answer) (record.Run, error) { return e.Undo(ctx, a.Run) }),
	commandDismiss: command(func(s *server, a answer) error {
		if w := s.waiting[a.Run]; w != nil && !w.State.Open() {
			delete(s.waiting, a.Run)
			runs.Dismiss(w.Run)
			s.publish(w.Request.Path)
		}
		return nil
	}),
	commandRestart: onRun("starting again", func(ctx context.Context, e *runs.Engine, a answer) (record.Run, error) {
		return e.Restart(ctx, a.Run)
	}),
}

func command[A any](f func(*server, A) error) func(*server, []byte) error {
	return func(s *server, data []byte) error {
		var argument A
		if err := json.Unmarshal(data, &argument); err != nil {
			return err
		}
		return f(s, argument)
	}
}

// onRun returns a command that does work on a run, as a task.
func onRun(title string, work func(context.Context, *runs.Engine, answer) (record.Run, error)) func(*server, []byte) error {
	return command(func(s *server, a answer) (err error) {
		if a.Run, err = runs.Find(a.Run); err != nil {
			return err
		}
		path := ""
		if w := s.waiting[a.Run]; w != nil {
			path = w.Request.Path
		}
		s.begin(title, path, func(ctx context.Context, e *runs.Engine) (record.Run, error) { return work(ctx, e, a) })
		return nil
	})
}

// stopAt returns a command that stops a run, whichever process drives it, or else cancels a task of ours.
func stopAt(state record.State) func(*server, []byte) error {
	return command(func(s *server, a answer) error {
		if a.Run == "" {
			s.cancel(a.Task)
			return nil
		}
		id, err := runs.Find(a.Run)
		if err != nil {
			return err
		}
		isOurs := slices.ContainsFunc(slices.Collect(maps.Keys(s.tasks)), func(t *task) bool { return t.run.ID == id })
		s.background(func() {
			// A task of ours says for itself how it has ended.
			if run, err := (&runs.Engine{Recipes: s.recipes}).Stop(s.ctx, id, state); err != nil || !isOurs {
				s.announce(run, err)
			}
		})
		return nil
	})
}

// executeCommand returns at once: Emacs freezes while it waits, and Helix gives up.
func (s *server) executeCommand(params *protocol.ExecuteCommandParams) (any, error) {
	run, known := commands[params.Command]
	if !known || len(params.Arguments) != 1 {
		return nil, jsonrpc2.Errorf(jsonrpc2.InvalidParams, "there is no command %q with %d arguments", params.Command, len(params.Arguments))
	}
	if err := run(s, params.Arguments[0]); err != nil {
		return nil, jsonrpc2.Errorf(jsonrpc2.InvalidParams, "%v", err)
	}
	return nil, nil
}

func (s *server) start(r record.Request) error {
	if r.Parent = ""; !filepath.IsAbs(r.Path) || r.Other != "" && !filepath.IsAbs(r.Other) {
		return errors.New("a request's paths must be absolute")
	}
	if r.Line < 0 || r.EndLine < 0 || r.EndLine > 0 && r.EndLine < r.Line {
		return fmt.Errorf("line %d and end_line %d are no place in a file: lines count from 1", r.Line, r.EndLine)
	}
	if r.Path = shadow.Resolve(r.Path); r.Other != "" {
		r.Other = shadow.Resolve(r.Other)
	}
	s.begin(s.recipes.Title(r), s.actions.ShownIn(r), func(ctx context.Context, e *runs.Engine) (record.Run, error) { return e.Start(ctx, r) })
	return nil
}
