package runs

// This file has the ways to settle a run other than applying it: answering, rejecting and restarting.

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"sync"

	"vouch/approvals"
	"vouch/runtime/record"
	"vouch/shell/shadow"
)

// ErrStale means that an answer is for an approval which no longer waits.
var ErrStale = errors.New("that has been revised or answered since you saw it: review it again")

// expect returns an error unless the run is in one of states, and waits for approval if that is given.
func (r *Run) expect(approval string, states ...record.State) error {
	if !slices.Contains(states, r.state.State) {
		return fmt.Errorf("run %s is %s, not %s", r.ID, r.heldState(), states[0])
	}
	if approval != "" && approval != ApprovalID(r.state) {
		return ErrStale
	}
	return nil
}

// heldState returns the state of a run that we hold the lease of and do not drive.
func (r *Run) heldState() record.State {
	if r.state.State == record.Running {
		return record.Interrupted
	}
	return r.state.State
}

// Answer answers the approval that a run waits for, and continues the run.
func (e *Engine) Answer(ctx context.Context, id string, answer approvals.Answer) (record.Run, error) {
	return e.withLease(ctx, id, func(r *Run) error {
		if err := r.expect(answer.Approval, record.Waiting); err != nil {
			return err
		}
		answer.Approval = r.state.Approval.ID
		answer.Subject = r.state.Approval.Subject
		r.typed = []string{answer.Reason}
		if edited := r.currentPlan(); edited != "" && edited != answer.Subject {
			answer.Subject = r.Mask(edited)
			r.typed = append(r.typed, edited)
		}
		if err := r.emit(record.Event{Kind: record.Replied, Answer: &answer}); err != nil {
			return err
		}
		return r.resume(ctx)
	})
}

// currentPlan returns the plan that the run waits with, as the user has it in a buffer or on the disk, or "".
func (r *Run) currentPlan() string {
	path := PlanFile(r.state)
	if path == "" {
		return ""
	}
	text, isOpen := r.engine.buffers()[shadow.Resolve(path)]
	if !isOpen {
		text, _ = os.ReadFile(path) // without the file, the plan is as it was shown
	}
	return approvals.PlainText(text)
}

// Reject ends a run that waits, and leaves the user's files as they were before it. It removes a damaged run.
func (e *Engine) Reject(ctx context.Context, id string) (record.Run, error) {
	run, err := Load(id)
	// A run that was killed before its first event has nothing in its journal.
	isEmpty := id != "" && run.State == "" && (err == nil || errors.Is(err, os.ErrNotExist))
	if (run.State == record.Damaged || isEmpty) && !IsDriven(id) {
		Dismiss(run)
		run.State = record.Rejected
		return run, shadow.RemoveAll(Dir(id))
	}
	return e.withLease(ctx, id, func(r *Run) error {
		if err := r.expect("", record.Proposed, record.Waiting, record.Applying); err != nil {
			return err
		}
		if r.state.State == record.Applying {
			return r.undo(ctx)
		}
		return r.enter(record.Rejected, "")
	})
}

// MarkDelivered ends a run whose proposal has gone somewhere other than the user's files.
func (e *Engine) MarkDelivered(ctx context.Context, id string) (record.Run, error) {
	return e.withLease(ctx, id, func(r *Run) error { return r.enter(record.Applied, "") })
}

// Restart begins a run's request anew, on the files as they are now. What the old
// run has left waiting is abandoned only once the new one is under way.
func (e *Engine) Restart(ctx context.Context, id string) (record.Run, error) {
	old, err := Load(id)
	if err != nil {
		return old, err
	}
	if old.Request.Parent != "" {
		return old, taskError(old)
	}
	if root := old.Base.Scope.Root; root != "" && !exists(root) {
		return old, movedError(root)
	}
	switch old.State {
	case record.Applying:
		return old, fmt.Errorf("run %s is half applied: apply or undo it first", id)
	case record.Running:
		if old, err = e.Stop(ctx, id, record.Paused); err != nil {
			return old, err
		}
	}
	var abandonOnce sync.Once
	restarting := *e
	restarting.Observe = func(run record.Run, event record.Event) {
		if isUnderWay(event) {
			abandonOnce.Do(func() { e.abandon(ctx, old) })
		}
		if e.Observe != nil {
			e.Observe(run, event)
		}
	}
	return restarting.Start(ctx, TypedRequest(old))
}

// TypedRequest returns a run's request as the user made it, with any secrets that the journal has masked.
func TypedRequest(run record.Run) record.Request {
	if run.Typed == nil {
		return run.Request
	}
	learnWithheld(run.Request)
	return typedRequest(run, Project(run.Base.Scope).Store)
}

// isUnderWay reports whether an event shows that a run has its project and its model.
func isUnderWay(e record.Event) bool {
	switch e.Kind {
	case record.Said:
		return e.Message.Role == record.Assistant
	case record.Entered:
		return e.State == record.Proposed || e.State == record.Answered
	}
	return false
}

// abandon ends a run that another replaces. If the user has answered it meanwhile, it stays as they left it.
func (e *Engine) abandon(ctx context.Context, old record.Run) {
	if old.State.Open() {
		_, _ = e.Reject(ctx, old.ID)
	} else if old.State == record.Paused {
		_, _ = e.Stop(ctx, old.ID, record.Cancelled)
	}
}
