package runs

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
	errPaused  = errors.New("paused")
	errHurried = errors.New("hurried") // the draft is wanted without its checks
)

func inboxOf(id string) string { return filepath.Join(Dir(id), "inbox") }

// listen returns a context that ends when another process asks for that, or the run's time is up.
func (r *Run) listen(ctx context.Context) (context.Context, func()) {
	ctx, cancel := context.WithCancelCause(ctx)
	go func() {
		for tick := time.Tick(100 * time.Millisecond); ctx.Err() == nil; <-tick {
			request, err := os.Readlink(inboxOf(r.ID))
			if state := record.State(request); err == nil && (state != record.Proposed || r.State().Drafted) {
				cancel(map[record.State]error{record.Paused: errPaused, record.Proposed: errHurried}[state])
			}
		}
	}()
	r.stop = cancel
	return ctx, func() { cancel(nil) }
}

// Stop pauses or cancels a run, whichever process drives it, and returns once it
// has. To stop it at Proposed is to skip the checks of its draft.
func (e *Engine) Stop(ctx context.Context, id string, state record.State) (record.Run, error) {
	// A link comes into being whole, with what it says.
	_ = os.Remove(inboxOf(id))
	if err := os.Symlink(string(state), inboxOf(id)); err != nil {
		return record.Run{}, err
	}
	defer os.Remove(inboxOf(id))
	for range 30 {
		run, err := e.with(ctx, id, func(r *Run) error {
			switch now := r.state.State; {
			case now == state:
				return nil
			case state == record.Proposed && r.state.Drafted:
				if err := r.prepare(ctx); err != nil {
					return err
				}
				return r.proposeUnchecked()
			case state == record.Proposed:
			case now == record.Running || now == record.Interrupted || state == record.Cancelled && (now == record.Paused || now == record.Waiting):
				return r.enter(state, "")
			}
			return r.expect("", record.Running)
		})
		if !errors.Is(err, ErrBusy) {
			return run, err
		}
	}
	return record.Run{}, ErrBusy
}

// Resume drives a run on from where it stopped. Its limits count anew.
func (e *Engine) Resume(ctx context.Context, id string) (record.Run, error) {
	if run, err := Load(id); err == nil && run.State == record.Applying {
		return e.Apply(ctx, id, Terms{})
	}
	return e.with(ctx, id, func(r *Run) error {
		if err := r.expect("", record.Paused, record.Running, record.Interrupted, record.Errored, record.Cancelled); err != nil && !HasTasksLeft(r.state) {
			return err
		}
		return r.driveOn(ctx)
	})
}

// HasTasksLeft reports whether a run proposes the work of only some of its tasks, and can be resumed for the rest.
func HasTasksLeft(run record.Run) bool { return run.State == record.Proposed && run.Undone() != nil }

func (r *Run) driveOn(ctx context.Context) error {
	if err := r.enter(record.Running, ""); err != nil {
		return err
	}
	return r.drive(ctx)
}

// Reply has a proposal revised, or a run that has ended continued. To a run
// that waits for an approval it is a no, with the reason.
func (e *Engine) Reply(ctx context.Context, id, text string) (record.Run, error) {
	if run, err := Load(id); err == nil && run.State == record.Waiting {
		return e.Answer(ctx, id, approvals.Answer{Reason: text})
	}
	return e.with(ctx, id, func(r *Run) error {
		if r.state.State == record.Applying {
			return fmt.Errorf("run %s is half applied: apply it first", id)
		}
		changes, notice, err := withoutRejected(r.state)
		if err != nil {
			return config.Setupf("%v", err)
		}
		r.typed = []string{text}
		followed := record.Event{Kind: record.Followed, Text: text + notice, Proposal: &record.Proposal{}}
		// What has been applied is part of the project, so the run goes on from a new snapshot.
		if r.state.State == record.Applied || len(r.state.Changes) == 0 {
			followed.Base = &record.Base{}
			if err := forgetRejections(id); err != nil {
				return err
			}
		} else {
			followed.Proposal.Changes = changes
			if r.state.Proposal != nil {
				followed.Proposal.Basis = r.state.Proposal.Basis
			}
		}
		if err := r.emit(followed); err != nil {
			return err
		}
		return r.driveOn(ctx)
	})
}

// spent returns a reason to stop once the run has used its tokens.
func (r *Run) spent() error {
	if used := r.root().tokens.Load(); used > int64(r.Settings.Limits.Tokens) {
		return &turn.Stop{Reason: "tokens", Text: fmt.Sprintf("it has used %d tokens (limits.tokens)", used)}
	}
	return nil
}
