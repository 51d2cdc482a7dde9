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
	"vouch/runtime/config"
	"vouch/runtime/model"
	"vouch/runtime/record"
	"vouch/runtime/workspace"
	"vouch/shell/shadow"
)

// A Run is a run whose lease this process holds.
type Run struct {
	ID       string
	Request  record.Request
	Settings config.Settings
	Project  *shadow.Project
	Base     shadow.Snapshot

	engine    *Engine
	recipe    Recipe
	parent    *Run // set for a task
	lease     *flock.Flock
	pruneLock *flock.Flock

	partial  *partialBase // set while Base holds only part of the project
	host     *workspace.Host
	client   *model.Client
	stop     context.CancelCauseFunc // ends the drive
	tokens   atomic.Int64            // used in this drive, by its tasks too
	learning sync.Once               // of the values in withheld files
	typed    []string                // what the user has typed in this drive, unmasked

	mu      sync.Mutex // guards the fields below, since sessions emit from goroutines of their own
	journal *record.Journal
	events  []record.Event
	state   record.Run
}

// ErrBusy means that another process, or another command, is at work on the run.
var ErrBusy = errors.New("the run is being worked on")

// How long acquire waits for a lease, whose last holder may be just letting go, and how often it tries.
const (
	leaseTimeout  = 2 * time.Second
	leaseInterval = 5 * time.Millisecond
)

// acquire takes a run's lease, and reads its journal.
func (e *Engine) acquire(ctx context.Context, id string) (*Run, error) {
	r := &Run{ID: id, engine: e, lease: leaseOf(id), pruneLock: pruneLock()}
	ctx, cancel := context.WithTimeout(ctx, leaseTimeout)
	defer cancel()
	_, err := r.lease.TryLockContext(ctx, leaseInterval)
	if errors.Is(err, context.DeadlineExceeded) {
		return nil, ErrBusy
	}
	if err != nil {
		return nil, err
	}
	err = r.pruneLock.RLock()
	if err == nil {
		r.journal, r.events, err = record.OpenJournal(journalPath(id))
	}
	if err != nil {
		r.pruneLock.Close()
		r.lease.Close()
		return nil, explainDamage(id, err)
	}
	r.state = record.Fold(id, r.events)
	r.Request = r.state.Request
	r.recipe = e.Recipes[r.Request.Action]
	return r, nil
}

func (r *Run) release() {
	r.journal.Close()
	r.pruneLock.Close()
	r.lease.Close()
}

// State returns the run as its journal describes it now.
func (r *Run) State() record.Run {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.state
}

// emit masks an event, appends it to the journal, and passes it to the engine's observer.
func (r *Run) emit(e record.Event) error {
	e = e.Masked(r.Mask)
	r.mu.Lock()
	defer r.mu.Unlock()
	if err := r.updateIndex(e); err != nil {
		return err
	}
	if err := r.journal.Append(&e); err != nil {
		return fmt.Errorf("cannot write the run's journal: %w", err)
	}
	if e.Kind != record.Output {
		r.events = append(r.events, e)
	}
	r.state.Add(e)
	changesState := e.Kind == record.Entered || e.Kind == record.Reverted
	if changesState && !r.state.State.Unfinished() {
		Dismiss(r.state)
		// The model's git repository can be large, and a follow-up makes it anew.
		_ = shadow.RemoveAll(filepath.Join(sessionsDir(r.ID), "git"))
	}
	if r.engine.Observe != nil {
		r.engine.Observe(r.state, e)
	}
	return nil
}

// updateIndex prepares the index of open runs for an event. It comes before the journal,
// so that a kill between the two never leaves a waiting run that no editor can find.
func (r *Run) updateIndex(e record.Event) error {
	if e.Kind == record.Followed {
		Dismiss(r.state) // the event drops the proposal, and with it the list of its files
		return nil
	}
	leavesUnfinished := e.Kind == record.Began || (e.Kind == record.Entered && e.State.Unfinished())
	if r.parent != nil || !leavesUnfinished {
		return nil
	}
	next := r.state
	next.Add(e)
	return markOpen(next)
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
		err = json.Unmarshal(done, &result)
		return result, err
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
	return approvals.Gate{
		Confined: r.host.Backend.Confines(),
		Ask:      rules.Commands == "ask",
		Allow:    rules.Allow,
		Deny:     rules.Deny,
		Answers:  r.root().State().Answers,
	}
}

// Host returns the means to run the project's code, once the gate allows that.
func (r *Run) Host() (*workspace.Host, error) { return r.host, r.Gate().Checks() }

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
