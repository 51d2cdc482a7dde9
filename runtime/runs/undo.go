package runs

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"

	"vouch/approvals"
	"vouch/runtime/record"
	"vouch/shell/shadow"
)

// Undo takes a run's last apply out of the user's files again, and leaves what
// they have done since. It can be repeated, for each earlier apply, and after a kill.
func (e *Engine) Undo(ctx context.Context, id string) (record.Run, error) {
	return e.withLease(ctx, id, func(r *Run) error { return r.undo(ctx) })
}

func (r *Run) undo(ctx context.Context) error {
	last := r.state.LastApplication()
	if last == nil {
		return fmt.Errorf("run %s is %s, and has no apply to undo", r.ID, r.heldState())
	}
	r.Project = r.projectOf(last.Base.Scope)
	root, err := r.openProject()
	if err != nil {
		return err
	}
	defer root.Close()
	lock, err := r.lockProject(ctx)
	if err != nil {
		return err
	}
	defer lock.Close()
	approvals.RemoveTemporaries(root, last.Written)
	w, err := r.planWrites(ctx, root, shadow.Reversed(effective(last.Written)), last.Folders)
	if conflict, ok := errors.AsType[*approvals.Conflict](err); ok && conflict.Changed {
		conflict.Reason = "it has been changed since the apply, in a way that the undo would lose"
	}
	if err != nil {
		return err
	}
	if err := r.commit(ctx, root, w); err != nil {
		return err
	}
	if err := r.emit(record.Event{Kind: record.Reverted}); err != nil {
		return err
	}
	if r.state.State == record.Proposed && r.state.Verdict() != record.Failed {
		return r.markStale("it was checked together with an earlier apply, which has been undone since")
	}
	return nil
}

// effective leaves out the files that had their change before the apply.
func effective(written []shadow.Change) []shadow.Change {
	return slices.DeleteFunc(slices.Clone(written), func(c shadow.Change) bool { return c.Old == c.New })
}

// ShownState returns the run's state as the user's files have it. They may have
// taken an apply back by other means, such as their editor's undo.
func ShownState(run record.Run) record.State {
	last := run.LastApplication()
	if run.State != record.Applied || last == nil {
		return run.State
	}
	root, err := os.OpenRoot(last.Base.Scope.Root)
	if err != nil {
		return run.State
	}
	defer root.Close()
	store := Project(last.Base.Scope).Store
	written := effective(last.Written)
	undone := 0
	for _, c := range written {
		if !holds(root, store, c.Path, c.Old) {
			continue
		}
		// An edit of a buffer is not on the disk until the user saves it.
		isOnlyInBuffer := run.Unsaved && isUnsaved(last.Base.Scope.Abs(c.Path))
		if !isOnlyInBuffer {
			undone++
		}
	}
	switch undone {
	case 0:
		return record.Applied
	case len(written):
		return record.Undone
	}
	return record.PartlyUndone
}

// holds reports whether a path has a version of a file. It reads only a file of the right size.
func holds(root *os.Root, store shadow.Store, file string, version shadow.File) bool {
	info, err := root.Lstat(file)
	if err != nil || info.IsDir() {
		return !version.Exists()
	}
	if version.Exists() && info.Size() != store.Size(version.Hash) {
		return false
	}
	content, err := approvals.ReadContent(root, file)
	if err != nil || !content.Exists() {
		return err == nil && !version.Exists()
	}
	return shadow.File{Hash: shadow.Hash(content.Data), Mode: content.Mode} == version
}
