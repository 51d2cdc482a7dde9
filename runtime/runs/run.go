package runs

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"sync"
	"sync/atomic"
	"time"

	"github.com/gofrs/flock"

	"vouch/approvals"
	"vouch/runtime/check"
	"vouch/runtime/config"
	"vouch/runtime/model"
	"vouch/runtime/record"
	"vouch/shell/shadow"
)

// A Run is a run whose lease this process holds.
type Run struct {
	ID       string
	Request  record.Request
	Settings config.Settings
	Project  *shadow.Project
	Base     shadow.Snapshot

	glance       *glance // while Base is only that
	engine       *Engine
	recipe       Recipe
	parent       *Run // of a task
	lease, inUse *flock.Flock
	stop         context.CancelCauseFunc // ends the drive
	tokens       atomic.Int64            // used in this drive, by its tasks too
	runner       *check.Runner
	client       *model.Client
	learning     sync.Once  // of the values in withheld files
	typed        []string   // what the user has typed in this drive, unmasked
	mu           sync.Mutex // sessions emit from goroutines of their own
	journal      *record.Journal
	events       []record.Event
	state        record.Run
}

// ErrBusy means that another process, or another command, is at work on the run.
var ErrBusy = errors.New("the run is being worked on")

// acquire takes the lease. The last holder may be just letting go, so it waits a moment.
func (e *Engine) acquire(ctx context.Context, id string) (*Run, error) {
	r := &Run{ID: id, engine: e, lease: leaseOf(id), inUse: housekeeping()}
	brief, cancel := context.WithTimeout(ctx, 2*time.Second)
	defer cancel()
	if _, err := r.lease.TryLockContext(brief, 5*time.Millisecond); errors.Is(err, context.DeadlineExceeded) {
		return nil, ErrBusy
	} else if err != nil {
		return nil, err
	}
	err := r.inUse.RLock()
	if err == nil {
		r.journal, r.events, err = record.OpenJournal(journalPath(id))
	}
	if err != nil {
		err = explainDamage(id, err)
		r.inUse.Close()
		r.lease.Close()
		return nil, err
	}
	r.state = record.Fold(id, r.events)
	r.Request, r.recipe = r.state.Request, e.Recipes[r.state.Request.Action]
	return r, nil
}

func (r *Run) release() {
	r.journal.Close()
	r.inUse.Close()
	r.lease.Close()
}

// State returns what the journal adds up to.
func (r *Run) State() record.Run {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.state
}

func (r *Run) emit(e record.Event) error {
	e = e.Masked(r.Mask)
	r.mu.Lock()
	defer r.mu.Unlock()
	if e.Kind == record.Followed {
		_ = markOpen(r.state, false) // while its files are still known
	} else if r.parent == nil && (e.Kind == record.Began || e.Kind == record.Entered && e.State.Unfinished()) {
		next := r.state
		next.Add(e)
		if err := markOpen(next, true); err != nil {
			return err
		}
	}
	if err := r.journal.Append(&e); err != nil {
		return fmt.Errorf("cannot write the run's journal: %w", err)
	}
	if e.Kind != record.Output {
		r.events = append(r.events, e)
	}
	r.state.Add(e)
	if (e.Kind == record.Entered || e.Kind == record.Reverted) && !r.state.State.Unfinished() {
		_ = markOpen(r.state, false) // removing a mark cannot fail
		// The model's git repository can be large, and a follow-up makes it anew.
		_ = shadow.RemoveAll(filepath.Join(sessionsDir(r.ID), "git"))
	}
	if r.engine.Observe != nil {
		r.engine.Observe(r.state, e)
	}
	return nil
}

func (r *Run) enter(state record.State, text string) error {
	return r.emit(record.Event{Kind: record.Entered, State: state, Text: text})
}

// Progress says what the run is doing now. If the journal cannot be written,
// the next event that matters reports it.
func (r *Run) Progress(text string) { _ = r.emit(record.Event{Kind: record.Progress, Text: text}) }

// Warn tells the user something that does not stop the run.
func (r *Run) Warn(text string) { _ = r.emit(record.Event{Kind: record.Warned, Text: text}) }

// Stage returns the result of work, which is done once however often the run is resumed.
// The result goes into the journal, so text in it from the project or a command must be masked.
func Stage[T any](r *Run, name string, work func() (T, error)) (result T, err error) {
	if done, ok := r.State().Stages[name]; ok {
		return result, json.Unmarshal(done, &result)
	}
	if result, err = work(); err != nil {
		return result, err
	}
	done, err := json.Marshal(result)
	if err != nil {
		return result, err
	}
	return result, r.emit(record.Event{Kind: record.Finished, Stage: name, Result: done})
}

// Gate returns the gate with the answers so far.
func (r *Run) Gate() approvals.Gate {
	rules := r.Settings.Approvals
	return approvals.Gate{Confined: r.runner.Backend.Confines(), Ask: rules.Commands == "ask", Allow: rules.Allow, Deny: rules.Deny, Answers: r.root().State().Answers}
}

// Runner returns the means to run the project's code, once the gate allows that.
func (r *Run) Runner() (*check.Runner, error) { return r.runner, r.Gate().Checks() }

// Text returns the decoded text of a snapshot's file, or "" if there is none.
func (r *Run) Text(snapshot shadow.Snapshot, file string) (string, error) {
	content, err := r.Project.Store.Read(snapshot[file])
	return approvals.Decode(content), err
}

// WithText returns a copy of snapshot in which file has text, in the encoding and with the line endings that it had.
func (r *Run) WithText(snapshot shadow.Snapshot, file, text string) (shadow.Snapshot, error) {
	old, err := r.Project.Store.Read(cmp.Or(snapshot[file], r.Base[file]))
	if err != nil {
		return nil, err
	}
	content, err := approvals.Rewrite(old, text)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", file, err)
	}
	return r.Project.Store.Write(snapshot, file, content)
}

// File returns the snapshot's name for an absolute path in the run's project.
func (r *Run) File(path string) string {
	file, _ := r.Project.Rel(path)
	return file
}
