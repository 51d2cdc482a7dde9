// Package runs is the life of a run: its lease and journal, the driving of its
// recipe, the applying of its proposal, and the view of it that front ends show.
package runs

import (
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"vouch/approvals"
	"vouch/runtime/config"
	"vouch/runtime/record"
	"vouch/runtime/turn"
	"vouch/shell/bug"
	"vouch/shell/shadow"
)

// A Draft is a proposal in the making, with what the model said about it.
type Draft struct {
	record.Proposal
	Answer string `json:"answer,omitempty"`
	// Earlier holds the witnesses of the attempts before it, which it must not repeat.
	Earlier []record.Witness `json:"-"`
	// Final says that the user has seen the changes, so a check must leave them as they are.
	Final bool `json:"-"`
	// IsTrial says that the model has asked for the check, and that nothing is proposed on the strength of it.
	IsTrial bool `json:"-"`
}

// A Recipe is how an action is done. Make is entered again whenever the run
// resumes, so whatever is slow or cannot be repeated belongs in a Stage.
type Recipe struct {
	// Make returns a checked draft. Without changes, the run ends as answered.
	Make func(context.Context, *Run) (Draft, error)
	// Check returns the draft with its report. It may format the draft's files.
	Check func(context.Context, *Run, Draft) (Draft, error)
	// Siblings are patterns for more files to take, beside one that has no project.
	Siblings []string
	// PromptFiles, if set, says which files beside the request's own the first prompt needs, or returns nil for all.
	// It is asked again while the base grows by them. The rest is taken while the model thinks.
	PromptFiles func(*Run) shadow.Filter

	// Title, if set, returns the title of a run, or "" for the default.
	Title func(record.Request) string
	// Result says what a run produces.
	Result Result
}

// Recipes holds the recipe of each action, by the action's name.
type Recipes map[string]Recipe

// An Engine drives runs for one editor or terminal.
type Engine struct {
	Recipes Recipes
	Editor  Editor // nil in a terminal
	// Observe, if set, gets each event as it is written, with the run so far. It must not block.
	Observe func(record.Run, record.Event)
}

// ErrInterrupted, as the cause of a context's end, leaves a run to be resumed.
// Any other cause cancels it.
var ErrInterrupted = errors.New("interrupted")

// ErrRejected, from a recipe, ends a run that the user has said no to.
var ErrRejected = errors.New("rejected")

// MaxText bounds the bytes of an instruction.
const MaxText = 100 << 10

// Start begins a run, and drives it until it ends or waits for the user. The
// run that it returns has an ID, even with an error, unless none could be begun.
func (e *Engine) Start(ctx context.Context, request record.Request) (record.Run, error) {
	if _, ok := e.Recipes[request.Action]; !ok {
		return record.Run{}, config.Setupf("there is no action %q", request.Action)
	}
	if len(request.Text) > MaxText {
		const format = "an instruction may have at most %d KiB: put the rest in a file, and name that with @path"
		return record.Run{}, config.Setupf(format, MaxText>>10)
	}
	id, err := newID()
	defer func() { Prune(time.Now()) }()
	if err != nil {
		return record.Run{}, err
	}
	return e.withLease(context.WithoutCancel(ctx), id, func(r *Run) error {
		r.Request = request
		r.recipe = e.Recipes[request.Action]
		r.typed = []string{request.Text, request.Cases, request.Map, request.Adapter}
		if err := r.emit(record.Event{Kind: record.Began, Request: &request}); err != nil {
			return err
		}
		return r.drive(ctx)
	})
}

// withLease does work under a run's lease.
func (e *Engine) withLease(ctx context.Context, id string, work func(*Run) error) (record.Run, error) {
	r, err := e.acquire(ctx, id)
	if err != nil {
		run, _ := Load(id) // it only adds to the error
		return run, err
	}
	defer r.release()
	if r.Request.Parent != "" {
		return r.state, taskError(r.state)
	}
	err = r.reportBug(bug.Catch(func() error { return work(r) }))
	return r.State(), err
}

// taskError is the refusal to work on a task apart from its parent.
func taskError(task record.Run) error {
	return fmt.Errorf("run %s is a task of run %s, and goes with that", task.ID, task.Request.Parent)
}

// drive enters the recipe, and records how it comes out.
func (r *Run) drive(ctx context.Context) error {
	ctx, done := r.watchInbox(ctx)
	defer done()
	if err := bug.Catch(func() error { return r.prepare(ctx) }); err != nil {
		return r.conclude(ctx, Draft{}, r.reportBug(err))
	}
	minutes := r.Settings.Limits.Minutes
	timeLimit := time.AfterFunc(time.Duration(minutes)*time.Minute, func() {
		text := fmt.Sprintf("it has run for %s (limits.minutes)", record.Count(minutes, "minute"))
		r.stop(&turn.Stop{Reason: "time", Text: text})
	})
	defer timeLimit.Stop()
	draft, err := r.makeDraft(ctx)
	return r.conclude(ctx, draft, err)
}

// conclude journals the state that a run ends its drive in, given what its recipe has returned.
func (r *Run) conclude(ctx context.Context, draft Draft, err error) error {
	cause := context.Cause(ctx)
	pending, isPending := errors.AsType[*approvals.Pending](err)
	limit, isAtLimit := errors.AsType[*turn.Stop](errors.Join(cause, err))
	switch {
	case isAtLimit:
		return r.emit(record.Event{Kind: record.Entered, State: record.Paused, Stop: limit.Reason, Text: limit.Text})
	case errors.Is(cause, errSkipChecks) && r.State().Drafted:
		return r.proposeUnchecked()
	case errors.Is(cause, errPaused), errors.Is(cause, errSkipChecks):
		return r.enter(record.Paused, "")
	case errors.Is(cause, ErrInterrupted):
		return r.enter(record.Interrupted, "")
	case cause != nil:
		return r.enter(record.Cancelled, "")
	case errors.Is(err, ErrRejected):
		return r.enter(record.Rejected, "")
	case isPending:
		// Whoever answers may be another process, which cannot see the buffers.
		if err := r.CompleteBase(ctx); err != nil {
			return r.conclude(ctx, draft, err)
		}
		return r.waitFor(pending.Approval)
	case err != nil:
		return errors.Join(err, r.enter(record.Errored, err.Error()))
	case len(draft.Changes) == 0:
		return r.enter(record.Answered, draft.Answer)
	}
	return r.propose(draft)
}

// waitFor leaves the run waiting for an approval. A plan is written to a file first, where the user can edit it.
func (r *Run) waitFor(approval approvals.Approval) error {
	if approval.Kind == approvals.Plan {
		if err := os.WriteFile(planPath(r.ID, approval.ID), []byte(approval.Subject), 0o600); err != nil {
			return err
		}
	}
	return r.emit(record.Event{Kind: record.Entered, State: record.Waiting, Approval: &approval})
}

// makeDraft enters the recipe. A bug in it ends this run or task, and no other.
func (r *Run) makeDraft(ctx context.Context) (draft Draft, err error) {
	err = bug.Catch(func() (err error) {
		draft, err = r.recipe.Make(ctx, r)
		return err
	})
	return draft, r.reportBug(err)
}

func (r *Run) propose(draft Draft) error {
	return r.emitDraft(record.Event{Kind: record.Entered, State: record.Proposed}, draft)
}

// emitDraft emits an event with a draft, and an approval that is tied to the draft's content.
func (r *Run) emitDraft(e record.Event, draft Draft) error {
	snapshot := r.Base.With(draft.Changes...).ID()
	e.Text = draft.Answer
	e.Proposal = &draft.Proposal
	e.Approval = new(approvals.New(approvals.Proposal, r.ID, snapshot, ""))
	return r.emit(e)
}

// unchecked returns a draft with the verdict unverified, for a reason.
func (r *Run) unchecked(draft Draft, why string) Draft {
	draft.Report = record.Judge([]record.Check{{Name: record.Test, Verdict: record.Unverified, Summary: why}})
	draft.Report.Snapshot = r.Base.With(draft.Changes...).ID()
	return draft
}

// ShowDraft shows a draft whose checks are about to begin, so that the user can take it without them.
func (r *Run) ShowDraft(draft Draft) error {
	if r.parent != nil {
		return nil
	}
	return r.emitDraft(record.Event{Kind: record.Drafted}, r.unchecked(draft, "the checks are still running"))
}

func (r *Run) proposeUnchecked() error {
	now := r.State()
	return r.propose(r.unchecked(Draft{Proposal: *now.Proposal, Answer: now.Text}, "the checks were skipped"))
}

func (e *Engine) buffers() map[string][]byte {
	if e.Editor == nil {
		return nil
	}
	return e.Editor.Buffers()
}
