package runs

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"

	"vouch/approvals"
	"vouch/runtime/record"
	"vouch/shell/shadow"
)

// ErrStale means that an answer is for an approval which no longer waits.
var ErrStale = errors.New("that has been revised or answered since you saw it: review it again")

// expect returns an error unless the run is in one of states, and waits for approval if that is given.
func (r *Run) expect(approval string, states ...record.State) error {
	for _, state := range states {
		if waiting := r.state.Approval; r.state.State == state && (approval == "" || waiting != nil && waiting.ID == approval) {
			return nil
		} else if r.state.State == state {
			return ErrStale
		}
	}
	state := r.state.State
	if state == record.Running {
		state = record.Interrupted // we hold its lease
	}
	return fmt.Errorf("run %s is %s, not %s", r.ID, state, states[0])
}

// Answer answers the approval that a run waits for, and drives it on.
func (e *Engine) Answer(ctx context.Context, id string, answer approvals.Answer) (record.Run, error) {
	return e.with(ctx, id, func(r *Run) error {
		if err := r.expect(answer.Approval, record.Waiting); err != nil {
			return err
		}
		answer.Approval, answer.Subject = r.state.Approval.ID, r.state.Approval.Subject
		if path := PlanFile(r.state); path != "" {
			text, isOpen := r.engine.buffers()[shadow.Resolve(path)]
			if !isOpen {
				text, _ = os.ReadFile(path) // without the file, the plan is as it was shown
			}
			answer.Subject = cmp.Or(approvals.Plain(string(text)), answer.Subject)
		}
		if err := r.emit(record.Event{Kind: record.Replied, Answer: &answer}); err != nil {
			return err
		}
		return r.driveOn(ctx)
	})
}

// Reject ends a run that waits, and changes nothing.
func (e *Engine) Reject(ctx context.Context, id string) (record.Run, error) {
	return e.with(ctx, id, func(r *Run) error {
		if err := r.expect("", record.Proposed, record.Waiting, record.Applying); err != nil {
			return err
		}
		return r.enter(record.Rejected, "")
	})
}

// Delivered ends a run whose proposal has gone somewhere other than the user's files.
func (e *Engine) Delivered(ctx context.Context, id string) (record.Run, error) {
	return e.with(ctx, id, func(r *Run) error { return r.enter(record.Applied, "") })
}

// Restart begins a run's request anew, on the files as they are now, and rejects what the run left waiting.
func (e *Engine) Restart(ctx context.Context, id string) (record.Run, error) {
	run, err := Load(id)
	if err == nil && run.State.Open() {
		run, err = e.Reject(ctx, id)
	} else if err == nil && (run.State == record.Running || run.State == record.Paused) {
		run, err = e.Stop(ctx, id, record.Cancelled)
	}
	if err != nil {
		return run, err
	}
	return e.Start(ctx, run.Request)
}
