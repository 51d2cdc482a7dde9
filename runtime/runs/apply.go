package runs

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path"
	"slices"

	"vouch/approvals"
	"vouch/runtime/config"
	"vouch/runtime/record"
	"vouch/runtime/workspace"
	"vouch/shell/shadow"
)

// ErrFailedDraft is the refusal to apply, unforced, what has failed its checks.
var ErrFailedDraft = errors.New("the draft failed its checks")

// Terms are the conditions on which the user applies a proposal.
type Terms struct {
	Approval string // the one that they saw, if they saw one
	Force    bool   // even if it failed its checks
	// IfPassed applies only what has passed on the files as they are now, and checks again if they have changed.
	IfPassed bool
	// Picks, if any, are the part to apply. It is checked by itself first, and the rest is dropped.
	// Without them, the part is all that the user has not rejected in a review.
	Picks []approvals.Pick
}

// Apply merges a run's proposal onto the user's files. If they had changed, it
// then checks the result. It can be repeated: after a kill, after an undo, or
// after the user has closed a buffer without saving it.
func (e *Engine) Apply(ctx context.Context, id string, terms Terms) (record.Run, error) {
	if run, err := Load(id); err == nil && run.Drafted {
		if run, err = e.Stop(ctx, id, record.Proposed); err != nil {
			return run, err
		}
	}
	return e.withLease(ctx, id, func(r *Run) error { return r.apply(ctx, terms) })
}

func (r *Run) apply(ctx context.Context, terms Terms) (err error) {
	if err := r.expect(terms.Approval, record.Proposed, record.Applying, record.Applied, record.Undone); err != nil {
		return err
	}
	if terms.Picks == nil && r.state.State == record.Proposed {
		if terms.Picks, err = acceptedPicks(r.state); err != nil {
			return err
		}
	}
	if r.isUnapplied() && r.state.HasFailedDraft() && terms.refuseFailedDraft() {
		return ErrFailedDraft
	}
	if err := r.prepare(ctx); err != nil {
		return err
	}
	root, err := r.openProject()
	if err != nil {
		return err
	}
	defer root.Close()
	if terms.Picks != nil {
		if err := r.narrow(ctx, root, terms); err != nil {
			return err
		}
	}
	return r.applyOnTerms(ctx, root, terms)
}

// refuseFailedDraft reports whether it is an error to apply a failed draft on these terms.
// It is none for a part, which gets its own checks, nor with IfPassed, which just leaves the draft waiting.
func (t Terms) refuseFailedDraft() bool { return t.Picks == nil && !t.Force && !t.IfPassed }

// applyOnTerms writes the proposal. With IfPassed, a proposal that would have to be merged is first moved onto the
// user's files as they are now and checked there, as often as they change, and is left waiting if it does not pass.
func (r *Run) applyOnTerms(ctx context.Context, root *os.Root, terms Terms) error {
	for !terms.IfPassed || r.state.Verdict() == record.Passed {
		w, isApplied, err := r.tryApply(ctx, root, terms)
		if err != nil {
			return err
		}
		if isApplied {
			return r.checkMerged(ctx, w)
		}
		if err := r.rebaseProposal(ctx, w.changes); err != nil {
			return err
		}
	}
	return nil
}

// isUnapplied reports whether none of the proposal has been written, or all of it has been taken back.
func (r *Run) isUnapplied() bool {
	return r.state.State == record.Proposed || r.state.State == record.Undone
}

// tryApply writes the proposal, unless the terms ask that a merged result be checked first.
func (r *Run) tryApply(ctx context.Context, root *os.Root, terms Terms) (w writePlan, isApplied bool, err error) {
	lock, err := r.lockProject(ctx)
	if err != nil {
		return w, false, err
	}
	defer lock.Close()
	approvals.RemoveTemporaries(root, r.state.Proposal.Changes)
	if w, err = r.planWrites(ctx, root, r.state.Proposal.Changes, nil); err != nil {
		return w, false, err
	}
	w.stale = w.stale || r.originalHasChanged(root)
	switch {
	case r.state.State == record.Applied && w.isEmpty():
		return writePlan{}, true, nil
	case r.state.State == record.Applied && !r.state.Unsaved && ShownState(r.state) == record.Applied:
		return w, false, fmt.Errorf("run %s has been applied already, and its files have changed since", r.ID)
	case terms.IfPassed && w.stale:
		return w, false, nil
	}
	return w, true, r.write(ctx, root, w)
}

// originalHasChanged reports whether the user has typed in the file that the run
// is about. The verdict on a translation rests on that too.
func (r *Run) originalHasChanged(root *os.Root) bool {
	file := r.File(r.Request.Path)
	if !r.Base[file].Exists() || slices.Contains(r.state.Files(), file) {
		return false
	}
	content, isOpen := r.savedBuffers(r.Project.Scope)[r.Request.Path]
	if !isOpen {
		content, _, _ = shadow.ReadFile(root, file) // if it is gone there is nothing to check against
	}
	return content != nil && approvals.PlainText(content) != workspace.FilesOf(r.Project, r.Base).Text(file)
}

// write journals what it is about to do, so that after a kill it can be finished or undone, and then does it.
func (r *Run) write(ctx context.Context, root *os.Root, w writePlan) error {
	before := r.state.State
	begun := record.Event{Kind: record.Entered, State: record.Applying}
	// A second try finds some files done, and must not forget what they were.
	if r.isUnapplied() {
		begun.Changes = w.changes
		begun.Folders = w.survey.Folders
	}
	if err := r.emit(begun); err != nil {
		return err
	}
	if err := r.commit(ctx, root, w); err != nil {
		// An editor that has not answered may yet make the edit.
		if _, isHalfDone := errors.AsType[*approvals.RollbackError](err); isHalfDone || ctx.Err() != nil {
			return err
		}
		return errors.Join(err, r.emit(record.Event{Kind: record.Entered, State: before, Unsaved: r.state.Unsaved}))
	}
	if main := r.state.Proposal.Main; r.Request.To != "" && main != "" {
		// If this fails, the original is looked for by its name.
		_ = recordOriginal(r.Project.Abs(main), r.Request.Path)
	}
	r.warnOfFoldersThatStay(root, w)
	return r.emit(record.Event{Kind: record.Entered, State: record.Applied, Unsaved: len(w.buffers) > 0})
}

// warnOfFoldersThatStay names each folder that the proposal empties, and that holds files which the run never saw.
func (r *Run) warnOfFoldersThatStay(root *os.Root, w writePlan) {
	if !slices.ContainsFunc(w.changes, func(c shadow.Change) bool { return !c.New.Exists() }) {
		return
	}
	needed := shadow.OnlyFiles(r.Base.With(w.changes...).Paths()...)
	for _, f := range w.survey.Folders {
		parent := path.Dir(f.Path)
		isOutermost := parent == "." || needed(parent, true)
		if needed(f.Path, true) || !isOutermost {
			continue
		}
		if entries, _ := shadow.ReadDir(root, f.Path); len(entries) > 0 { // it has usually gone
			other := path.Join(f.Path, entries[0].Name())
			r.Warn(fmt.Sprintf("%s stays, because it holds what was not in the run's copy, such as %s", f.Path, other))
		}
	}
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
	}
	// A conflict is better reported before the checks than after them.
	if _, err := r.planWrites(ctx, root, part.Changes, nil); err != nil {
		return err
	}
	part, err = r.Check(ctx, part)
	if err == nil && part.Report.Verdict == record.Failed && !part.IsAdapter && !terms.Force {
		err = fmt.Errorf("that part by itself %s. Nothing changed", part.Report.Headline())
	}
	if err != nil {
		return errors.Join(err, r.propose(whole))
	}
	if !slices.ContainsFunc(part.Changes, func(c shadow.Change) bool { return c.Path == part.Main }) {
		part.Main = ""
	}
	return errors.Join(r.propose(part), forgetRejections(r.ID))
}

// checkMerged checks what has been applied, if that is not what was checked before.
func (r *Run) checkMerged(ctx context.Context, w writePlan) error {
	if !w.stale {
		return nil
	}
	const why = "files changed during the run, and the merged result has not been checked yet"
	if err := r.markStale(why); err != nil {
		return err
	}
	_, _, err := r.recheck(ctx, r.state.LastApplication().Written)
	if err != nil && ctx.Err() == nil {
		r.Warn("the merged result cannot be checked: " + err.Error())
	}
	return nil
}

// markStale replaces the verdict by unverified, because it no longer describes the user's files.
func (r *Run) markStale(why string) error {
	stale := record.Judge([]record.Check{{Name: record.Test, Verdict: record.Unverified, Summary: why}})
	stale.Snapshot = r.state.Proposal.Report.Snapshot
	return r.emit(record.Event{Kind: record.Checked, Report: &stale})
}

// rebaseProposal makes the project as it is now the run's base, and proposes changes on that with a new verdict.
func (r *Run) rebaseProposal(ctx context.Context, changes []shadow.Change) error {
	draft, base, err := r.recheck(ctx, changes)
	if err != nil {
		return err
	}
	if base.Snapshot, err = r.Project.Store.Save(r.Base); err != nil {
		return err
	}
	if err := r.emit(record.Event{Kind: record.Captured, Base: &base}); err != nil {
		return err
	}
	return r.propose(draft)
}

// recheck captures the project as it is now, and checks changes on that.
func (r *Run) recheck(ctx context.Context, changes []shadow.Change) (Draft, record.Base, error) {
	r.Progress("files changed during the run: checking again")
	base, now, err := r.capture(ctx, r.Project.Scope, r.savedBuffers(r.Project.Scope), nil)
	if err != nil {
		return Draft{}, base, err
	}
	r.host = r.newHost(base)
	r.Base = now.With(shadow.Reversed(changes)...) // the changes may have been written already
	draft := Draft{Proposal: *r.state.Proposal, Answer: r.state.Text, Final: true}
	draft.Changes = changes
	draft, err = r.Check(ctx, draft)
	return draft, base, err
}
