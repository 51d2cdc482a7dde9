package lsp

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"

	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/protocol"

	"vouch/approvals"
	"vouch/runtime/record"
	"vouch/runtime/runs"
	"vouch/shell/shadow"
)

// The commands. Each takes one object: a record.Request for the first, and a runArgument for the others.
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
	commandAccept  = "vouch.accept"
	commandAdapt   = "vouch.adapt"
)

// A runArgument says which run or task a command is for, and on what terms.
type runArgument struct {
	Run      string           `json:"run,omitempty"`
	Approval string           `json:"approval,omitempty"`
	Force    bool             `json:"force,omitempty"`
	Always   bool             `json:"always,omitempty"`
	Text     string           `json:"text,omitempty"`
	Picks    []approvals.Pick `json:"picks,omitempty"`
	Task     string           `json:"task,omitempty"`
	Witness  int              `json:"witness,omitempty"` // its number in the run's report
	Scope    string           `json:"scope,omitempty"`   // what accepting it covers, for a client to show
}

// A commandHandler carries out a command, given its argument as JSON. It is called under s.mu, and must not wait.
type commandHandler func(s *server, argument []byte) error

var commands = map[string]commandHandler{
	commandStart:   command((*server).start),
	commandReview:  command((*server).review),
	commandDismiss: command((*server).dismiss),
	commandAccept:  command((*server).accept),
	commandAdapt:   command((*server).adapt),
	commandCancel:  stopAt(record.Cancelled),
	commandPause:   stopAt(record.Paused),
	commandSkip:    stopAt(record.Proposed),
	commandApply:   asTask("applying", applyRun),
	commandApprove: asTask("going on", approveRun),
	commandDeny:    asTask("going on", denyRun),
	commandResume:  asTask("going on", byID((*runs.Engine).Resume)),
	commandReply:   asTask("revising", replyToRun),
	commandReject:  asTask("rejecting", byID((*runs.Engine).Reject)),
	commandUndo:    asTask("undoing", byID((*runs.Engine).Undo)),
	commandRestart: asTask("starting again", byID((*runs.Engine).Restart)),
}

// executeCommand returns at once: Emacs freezes while it waits, and Helix gives up.
func (s *server) executeCommand(params *protocol.ExecuteCommandParams) (any, error) {
	handle, known := commands[params.Command]
	if !known || len(params.Arguments) != 1 {
		const format = "there is no command %q with %d arguments"
		return nil, jsonrpc2.Errorf(jsonrpc2.InvalidParams, format, params.Command, len(params.Arguments))
	}
	if err := handle(s, params.Arguments[0]); err != nil {
		return nil, jsonrpc2.Errorf(jsonrpc2.InvalidParams, "%v", err)
	}
	return nil, nil
}

// command returns a handler that decodes the argument for f.
func command[A any](f func(*server, A) error) commandHandler {
	return func(s *server, data []byte) error {
		var argument A
		if err := json.Unmarshal(data, &argument); err != nil {
			return err
		}
		return f(s, argument)
	}
}

func (s *server) start(r record.Request) error {
	if err := validateRequest(r); err != nil {
		return err
	}
	r.Parent = "" // only a run may start a task, whatever the client says
	r.IsAttended = true
	r.Path = shadow.Resolve(r.Path)
	if r.Other != "" {
		r.Other = shadow.Resolve(r.Other)
	}
	work := func(ctx context.Context, e *runs.Engine) (record.Run, error) { return e.Start(ctx, r) }
	s.startTask(s.recipes.Title(r), s.actions.ShownIn(r), work)
	return nil
}

func validateRequest(r record.Request) error {
	if !filepath.IsAbs(r.Path) || (r.Other != "" && !filepath.IsAbs(r.Other)) {
		return errors.New("a request's paths must be absolute")
	}
	endsBeforeStart := r.EndLine != 0 && r.EndLine < r.Line
	if r.Line < 0 || endsBeforeStart {
		return fmt.Errorf("line %d and end_line %d are no place in a file: lines count from 1", r.Line, r.EndLine)
	}
	return nil
}

func (s *server) review(a runArgument) error {
	id, err := runs.Find(a.Run)
	if err != nil {
		return err
	}
	s.background(func() {
		if err := s.openReview(s.ctx, id); err != nil {
			s.showMessage(protocol.MessageTypeError, err.Error())
		}
	})
	return nil
}

// dismiss stops showing a run, unless it waits for an approval.
func (s *server) dismiss(a runArgument) error {
	if p := s.pending[a.Run]; p != nil && !p.State.Open() {
		delete(s.pending, a.Run)
		runs.Dismiss(p.Run)
		s.publish(p.Request.Path)
	}
	return nil
}

// stopAt returns a command that stops a run, whichever process drives it, or else cancels a task of ours.
func stopAt(state record.State) commandHandler {
	return command(func(s *server, a runArgument) error {
		if a.Run == "" {
			s.cancelTask(a.Task)
			return nil
		}
		id, err := runs.Find(a.Run)
		if err != nil {
			return err
		}
		isOurs := s.drives(id)
		s.background(func() {
			engine := &runs.Engine{Recipes: s.recipes}
			run, err := engine.Stop(s.ctx, id, state)
			// A task of ours announces for itself how it has ended.
			if err != nil || !isOurs {
				s.announce(run, err)
			}
		})
		return nil
	})
}

// A runOperation is slow work on an existing run.
type runOperation func(context.Context, *runs.Engine, runArgument) (record.Run, error)

// asTask returns a command that does an operation as a task with this title.
func asTask(title string, operation runOperation) commandHandler {
	return command(func(s *server, a runArgument) (err error) {
		if a.Run, err = runs.Find(a.Run); err != nil {
			return err
		}
		path := ""
		if p := s.pending[a.Run]; p != nil {
			path = p.Request.Path
		}
		s.startTask(title, path, func(ctx context.Context, e *runs.Engine) (record.Run, error) {
			return operation(ctx, e, a)
		})
		return nil
	})
}

// byID adapts a method of the engine that needs only a run's id.
func byID(method func(*runs.Engine, context.Context, string) (record.Run, error)) runOperation {
	return func(ctx context.Context, e *runs.Engine, a runArgument) (record.Run, error) {
		return method(e, ctx, a.Run)
	}
}

func applyRun(ctx context.Context, e *runs.Engine, a runArgument) (record.Run, error) {
	return e.Apply(ctx, a.Run, runs.Terms{Approval: a.Approval, Force: a.Force, Picks: a.Picks})
}

func approveRun(ctx context.Context, e *runs.Engine, a runArgument) (record.Run, error) {
	return e.Answer(ctx, a.Run, approvals.Answer{Approval: a.Approval, Yes: true, Always: a.Always})
}

func denyRun(ctx context.Context, e *runs.Engine, a runArgument) (record.Run, error) {
	return e.Answer(ctx, a.Run, approvals.Answer{Approval: a.Approval})
}

func replyToRun(ctx context.Context, e *runs.Engine, a runArgument) (record.Run, error) {
	return e.Reply(ctx, a.Run, a.Text)
}
