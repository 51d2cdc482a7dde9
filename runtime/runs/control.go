package runs

// This file pauses, cancels, resumes and continues runs.
//
// Only the process that holds a run's lease may write its journal. Any other asks it to stop by leaving a request in
// the run's inbox, which the holder polls. The inbox is a symbolic link whose target is the wanted state, because a
// link is created atomically together with its content.

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"vouch/approvals"
	"vouch/runtime/config"
	"vouch/runtime/record"
	"vouch/runtime/turn"
)

// Causes of a context's end, which another process can ask for.
var (
	errPaused     = errors.New("paused")
	errSkipChecks = errors.New("the checks are skipped")
)

const (
	inboxInterval = 100 * time.Millisecond
	// maxStopTries bounds how often Stop waits for the lease, each time for leaseTimeout.
	maxStopTries = 30
)

func inboxOf(id string) string { return filepath.Join(Dir(id), "inbox") }

// watchInbox returns a context that ends when another process asks for that, or when r.stop is called.
func (r *Run) watchInbox(ctx context.Context) (context.Context, func()) {
	ctx, cancel := context.WithCancelCause(ctx)
	r.stop = cancel
	go func() {
		tick := time.Tick(inboxInterval)
		for ctx.Err() == nil {
			if cause := r.requestedStop(); cause != nil {
				cancel(cause)
			}
			<-tick
		}
	}()
	return ctx, func() { cancel(nil) }
}

// requestedStop returns the cause with which the inbox asks the run to stop, or nil.
func (r *Run) requestedStop() error {
	request, _ := os.Readlink(inboxOf(r.ID)) // there usually is none
	switch record.State(request) {
	case "":
		return nil
	case record.Paused:
		return errPaused
	case record.Proposed:
		if !r.State().Drafted {
			return nil
		}
		return errSkipChecks
	}
	return context.Canceled
}

// Stop pauses or cancels a run, whichever process drives it, and returns once it
// has. To stop it at Proposed is to skip the checks of its draft.
func (e *Engine) Stop(ctx context.Context, id string, state record.State) (record.Run, error) {
	_ = os.Remove(inboxOf(id)) // there is seldom an earlier request
	if err := os.Symlink(string(state), inboxOf(id)); err != nil {
		return record.Run{}, err
	}
	defer os.Remove(inboxOf(id))
	for range maxStopTries {
		run, err := e.withLease(ctx, id, func(r *Run) error { return r.stopAt(ctx, state) })
		if !errors.Is(err, ErrBusy) {
			return run, err
		}
	}
	return record.Run{}, ErrBusy
}

// stopAt brings a run that nobody drives to a state, unless its last driver has done so.
func (r *Run) stopAt(ctx context.Context, state record.State) error {
	switch {
	case r.state.State == state:
		return nil
	case state == record.Proposed && r.state.Drafted:
		if err := r.prepare(ctx); err != nil {
			return err
		}
		return r.proposeUnchecked()
	case state != record.Proposed && canStop(r.state.State, state):
		return r.enter(state, "")
	}
	return r.expect("", record.Running)
}

// canStop reports whether a run in the state from can be paused or cancelled, as to says.
func canStop(from, to record.State) bool {
	switch from {
	case record.Running, record.Interrupted:
		return true
	case record.Paused, record.Waiting:
		return to == record.Cancelled
	}
	return false
}

// Resume continues a run from where it stopped. Its limits count anew.
func (e *Engine) Resume(ctx context.Context, id string) (record.Run, error) {
	if run, err := Load(id); err == nil && run.State == record.Applying {
		return e.Apply(ctx, id, Terms{})
	}
	return e.withLease(ctx, id, func(r *Run) error {
		err := r.expect("", record.Paused, record.Running, record.Interrupted, record.Errored, record.Cancelled)
		if err != nil && !HasTasksLeft(r.state) {
			return err
		}
		return r.resume(ctx)
	})
}

// HasTasksLeft reports whether a run proposes the work of only some of its tasks, and can be resumed for the rest.
func HasTasksLeft(run record.Run) bool {
	return run.State == record.Proposed && run.UnfinishedTasks() != nil
}

func (r *Run) resume(ctx context.Context) error {
	if err := r.enter(record.Running, ""); err != nil {
		return err
	}
	return r.drive(ctx)
}

// Reply has a proposal revised, or continues a run that has ended. For a run
// that waits for an approval it is a refusal, with text as the reason.
func (e *Engine) Reply(ctx context.Context, id, text string) (record.Run, error) {
	if run, err := Load(id); err == nil && run.State == record.Waiting {
		return e.Answer(ctx, id, approvals.Answer{Reason: text})
	}
	return e.withLease(ctx, id, func(r *Run) error {
		if err := r.recordFollowUp(text); err != nil {
			return err
		}
		return r.resume(ctx)
	})
}

// recordFollowUp journals the user's reply, with the changes that the run goes on from.
func (r *Run) recordFollowUp(text string) error {
	if r.state.State == record.Applying {
		return fmt.Errorf("run %s is half applied: apply it first", r.ID)
	}
	changes, notice, err := withoutRejected(r.state)
	if err != nil {
		return config.Setupf("%v", err)
	}
	r.typed = []string{text}
	event := record.Event{Kind: record.Followed, Text: text + notice, Proposal: &record.Proposal{}}

	// What has been applied is part of the project, so the run goes on from a new snapshot.
	if r.state.State == record.Applied || len(r.state.Changes) == 0 {
		event.Base = &record.Base{}
		if err := forgetRejections(r.ID); err != nil {
			return err
		}
		return r.emit(event)
	}
	event.Proposal.Changes = changes
	if r.state.Proposal != nil {
		event.Proposal.Basis = r.state.Proposal.Basis
	}
	return r.emit(event)
}

// checkTokenLimit returns a reason to stop once the run has used its tokens.
func (r *Run) checkTokenLimit() error {
	if used := r.root().tokens.Load(); used > int64(r.Settings.Limits.Tokens) {
		return &turn.Stop{Reason: "tokens", Text: fmt.Sprintf("it has used %d tokens (limits.tokens)", used)}
	}
	return nil
}
