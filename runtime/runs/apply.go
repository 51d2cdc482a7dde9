package runs

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"

	"vouch/approvals"
	"vouch/runtime/check"
	"vouch/runtime/config"
	"vouch/runtime/record"
	"vouch/shell/shadow"
)

// An Editor holds some of the user's files as buffers.
type Editor interface {
	// Buffers returns their text by absolute path.
	Buffers() map[string][]byte
	// Edit changes buffers, all or none, and returns once it has seen their new
	// text. The writes' paths are absolute.
	Edit(ctx context.Context, writes []approvals.Write) error
	// Load has files loaded into buffers, and reports whether the editor does
	// that at all. If so, Edit can also create and delete files.
	Load(ctx context.Context, paths []string) bool
}

// ErrFailedDraft is the refusal to apply, unforced, what has failed its checks.
var ErrFailedDraft = errors.New("the draft failed its checks")

// An application is how a proposal would reach the user's files as they are now.
type application struct {
	disk, buffers []approvals.Write
	changes       []shadow.Change // all of those, as stored contents
	stale         bool            // the result is not the snapshot that was checked
}

// plan merges changes onto the current text of their files, and writes nothing.
func (r *Run) plan(ctx context.Context, root *os.Root, changes []shadow.Change) (a application, err error) {
	whole := r.load(ctx, root, changes)
	buffers := r.engine.buffers()
	for _, change := range changes {
		path := r.Project.Abs(change.Path)
		onDisk, err := approvals.ReadContent(root, change.Path)
		if err != nil {
			return a, err
		}
		current := onDisk
		text, isOpen := buffers[path]
		if isOpen && (onDisk.Exists() || len(text) > 0) {
			current = approvals.Content{Data: text, Mode: cmp.Or(onDisk.Mode, shadow.Regular)}
		}
		w, err := approvals.Rebase(ctx, r.Project.Store, change, current)
		if err != nil {
			return a, err
		}
		written, err := w.Stored(r.Project.Store)
		if err != nil {
			return a, err
		}
		a.changes, a.stale = append(a.changes, written), a.stale || !r.sameText(written.New, change.New)
		switch {
		case w.To.Equal(current):
		case isOpen && w.To.Exists() && w.To.Mode != shadow.Link:
			a.buffers = append(a.buffers, approvals.Write{Path: path, From: current, To: w.To})
			if onDisk.Exists() && w.To.Mode != onDisk.Mode {
				a.disk = append(a.disk, approvals.Write{Path: change.Path, From: onDisk, To: approvals.Content{Data: onDisk.Data, Mode: w.To.Mode}})
			}
		case isUnsaved(path) && isOpen:
			return a, fmt.Errorf("%s has unsaved changes: save or close it, and apply again", change.Path)
		case isUnsaved(path):
			return a, fmt.Errorf("%s has unsaved changes in an editor: use \"Vouch: Apply\" there, or save it first", change.Path)
		case whole && (!onDisk.Exists() && isPlain(w.To) || !w.To.Exists() && onDisk.IsText()):
			a.buffers = append(a.buffers, approvals.Write{Path: path, From: current, To: w.To})
		default:
			a.disk = append(a.disk, approvals.Write{Path: change.Path, From: onDisk, To: w.To})
		}
	}
	// The verdict on a translation is also about its original, which the user may have typed in.
	if file := r.File(r.Request.Path); r.Base[file].Exists() && !slices.ContainsFunc(changes, func(c shadow.Change) bool { return c.Path == file }) {
		text, isOpen := buffers[r.Request.Path]
		if !isOpen {
			text, _, _ = shadow.ReadFile(root, file) // if it is gone there is nothing to check against
		}
		a.stale = a.stale || text != nil && approvals.Plain(string(text)) != check.TextOf(r.Project, r.Base[file])
	}
	return a, nil
}

// load has the editor open the files that are edited, and reports whether it takes a whole proposal.
func (r *Run) load(ctx context.Context, root *os.Root, changes []shadow.Change) bool {
	var paths []string
	for _, c := range changes {
		// Whatever keeps a file from being read is reported as it is planned.
		if onDisk, _ := approvals.ReadContent(root, c.Path); r.engine.Editor != nil && c.New.Exists() && isPlain(onDisk) && !isUnsaved(r.Project.Abs(c.Path)) {
			paths = append(paths, r.Project.Abs(c.Path))
		}
	}
	return r.engine.Editor != nil && r.engine.Editor.Load(ctx, paths)
}

// isPlain reports whether every editor saves c as it is. They differ on line endings that are not LF, and on a last line without one.
func isPlain(c approvals.Content) bool {
	return c.IsText() && bytes.HasSuffix(c.Data, []byte("\n")) && !bytes.Contains(c.Data, []byte("\r")) && !bytes.HasPrefix(c.Data, []byte(approvals.BOM))
}

func (r *Run) sameText(a, b shadow.File) bool {
	return check.TextOf(r.Project, a) == check.TextOf(r.Project, b)
}

// commit makes all of an application or none of it.
func (r *Run) commit(ctx context.Context, root *os.Root, a application) error {
	if len(a.buffers) > 0 {
		if err := r.engine.Editor.Edit(ctx, a.buffers); err != nil {
			return err
		}
	}
	err := approvals.WriteAll(root, a.disk)
	if err != nil && len(a.buffers) > 0 {
		for i, w := range a.buffers {
			a.buffers[i].From, a.buffers[i].To = w.To, w.From
		}
		err = errors.Join(err, r.engine.Editor.Edit(ctx, a.buffers))
	}
	return err
}

// Terms are the conditions on which the user applies a proposal.
type Terms struct {
	Approval string // the one that they saw, if they saw one
	Force    bool   // even if it failed its checks
	// IfPassed applies only what has passed on the files as they are now, and checks again if they have changed.
	IfPassed bool
	// Picks, if any, are the part to apply. It is checked by itself first, and the rest is dropped.
	Picks []approvals.Pick
}

// Apply merges a run's proposal onto the user's files. If they had changed, it
// then checks the result. It can be repeated: after a kill, or after the user
// has closed a buffer without saving it.
func (e *Engine) Apply(ctx context.Context, id string, terms Terms) (record.Run, error) {
	if run, err := Load(id); err == nil && run.Drafted {
		if run, err = e.Stop(ctx, id, record.Proposed); err != nil {
			return run, err
		}
	}
	return e.with(ctx, id, func(r *Run) error {
		if err := r.expect(terms.Approval, record.Proposed, record.Applying, record.Applied); err != nil {
			return err
		}
		if r.state.Verdict() == record.Failed && r.state.State == record.Proposed && !terms.Force && !terms.IfPassed && terms.Picks == nil {
			return ErrFailedDraft
		}
		if err := r.prepare(ctx); err != nil {
			return err
		}
		root, err := os.OpenRoot(r.Project.Root)
		if err != nil {
			return err
		}
		defer root.Close()
		if terms.Picks != nil {
			if err := r.narrow(ctx, root, terms); err != nil {
				return err
			}
		}
		for {
			a, err := r.plan(ctx, root, r.state.Proposal.Changes)
			switch {
			case err != nil, terms.IfPassed && r.state.Verdict() != record.Passed:
				return err
			case r.state.State == record.Applied && len(a.disk)+len(a.buffers) == 0:
				return nil
			case r.state.State == record.Applied && !r.state.Unsaved:
				return fmt.Errorf("run %s has been applied already, and its files have changed since", r.ID)
			case !terms.IfPassed || !a.stale:
				return r.apply(ctx, root, a)
			}
			draft, err := r.recheck(ctx, a.changes, true)
			if err != nil {
				return err
			} else if err := r.propose(draft); err != nil {
				return err
			}
		}
	})
}

func reversed(changes []shadow.Change) []shadow.Change {
	back := slices.Clone(changes)
	for i, c := range back {
		back[i].Old, back[i].New = c.New, c.Old
	}
	return back
}

// narrow makes the picked part of the proposal the whole of it, unless that part fails its checks.
func (r *Run) narrow(ctx context.Context, root *os.Root, terms Terms) error {
	if err := r.expect("", record.Proposed); err != nil {
		return err
	}
	whole := Draft{Proposal: *r.state.Proposal, Answer: r.state.Text, Final: true}
	part := whole
	var err error
	if part.Changes, err = approvals.Picked(r.Project.Store, whole.Changes, terms.Picks); err != nil {
		return config.Setupf("%v", err)
	} else if _, err := r.plan(ctx, root, part.Changes); err != nil {
		return err
	}
	if part, err = r.Check(ctx, part); err == nil && part.Report.Verdict == record.Failed && !terms.Force {
		err = fmt.Errorf("that part by itself %s. Nothing changed", part.Report.Headline())
	}
	if err != nil {
		return errors.Join(err, r.propose(whole))
	}
	if !slices.ContainsFunc(part.Changes, func(c shadow.Change) bool { return c.Path == part.Main }) {
		part.Main = ""
	}
	return r.propose(part)
}

func (r *Run) apply(ctx context.Context, root *os.Root, a application) error {
	before, begun := r.state.State, record.Event{Kind: record.Entered, State: record.Applying}
	// A second try finds some files done, and must not forget what they were.
	if before == record.Proposed {
		begun.Changes = a.changes
	}
	if err := r.emit(begun); err != nil {
		return err
	}
	if err := r.commit(ctx, root, a); ctx.Err() != nil && err != nil {
		return err // the editor may yet do it
	} else if err != nil {
		return errors.Join(err, r.emit(record.Event{Kind: record.Entered, State: before, Unsaved: r.state.Unsaved}))
	}
	if main := r.state.Proposal.Main; r.Request.To != "" && main != "" {
		_ = noteOriginal(r.Project.Abs(main), r.Request.Path) // without it the original is looked for by name
	}
	if err := r.emit(record.Event{Kind: record.Entered, State: record.Applied, Unsaved: len(a.buffers) > 0}); err != nil || !a.stale {
		return err
	}
	stale := record.Judge([]record.Check{{Name: record.Test, Verdict: record.Unverified, Summary: "files changed during the run, and the merged result has not been checked yet"}})
	if err := r.emit(record.Event{Kind: record.Checked, Report: &stale}); err != nil {
		return err
	}
	if _, err := r.recheck(ctx, r.state.Written, false); err != nil && ctx.Err() == nil {
		r.Warn("the merged result cannot be checked: " + err.Error())
	}
	return nil
}

// recheck checks changes on the project as it is now. If rebase is set, that becomes the run's base.
func (r *Run) recheck(ctx context.Context, changes []shadow.Change, rebase bool) (Draft, error) {
	r.Progress("files changed during the run: checking again")
	base, now, err := r.capture(ctx, r.Project.Scope, r.engine.buffers(), nil)
	if err != nil {
		return Draft{}, err
	}
	r.runner, r.Base = r.newRunner(base), now.With(reversed(changes)...)
	draft := Draft{Proposal: *r.state.Proposal, Answer: r.state.Text}
	draft.Changes, draft.Final = changes, true
	if draft, err = r.Check(ctx, draft); err != nil || !rebase {
		return draft, err
	}
	if base.Snapshot, err = r.Project.Store.Save(r.Base); err != nil {
		return draft, err
	}
	return draft, r.emit(record.Event{Kind: record.Captured, Base: &base})
}
