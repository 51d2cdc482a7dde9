package runs

// This file handles child runs, each of which does one task of its parent's.

import (
	"cmp"
	"context"

	"vouch/runtime/record"
	"vouch/shell/shadow"
)

// NewChild makes the run of one of r's tasks, which starts from base, and returns its id.
func (r *Run) NewChild(title string, base shadow.Snapshot) (string, error) {
	id, err := newID()
	if err != nil {
		return "", err
	}
	captured := r.State().Base
	if captured.Snapshot, err = r.Project.Store.Save(base); err != nil {
		return "", err
	}
	journal, _, err := record.OpenJournal(journalPath(id))
	if err != nil {
		return "", err
	}
	defer journal.Close()
	request := record.Request{
		Action: r.Request.Action,
		Path:   r.Request.Path,
		Parent: r.ID,
		Name:   title,
		Seed:   r.Request.Seed,
	}
	if err := journal.Append(&record.Event{Kind: record.Began, Request: &request}); err != nil {
		return id, err
	}
	return id, journal.Append(&record.Event{Kind: record.Captured, Base: &captured})
}

// Child drives a task's run until it ends or cannot go on, and returns it with the reason.
// It has r's settings, limits and answers. A run that has ended already is returned as it is.
func (r *Run) Child(ctx context.Context, id string, recipe Recipe) (record.Run, error) {
	child, err := r.engine.acquire(ctx, id)
	if err != nil {
		return record.Run{}, err
	}
	defer child.release()
	if child.state.State == record.Proposed || child.state.State == record.Answered {
		return child.state, nil
	}
	if err := r.adopt(child, recipe); err != nil {
		return child.state, err
	}

	draft, err := child.makeDraft(ctx)
	if concludeErr := child.conclude(ctx, draft, err); concludeErr != nil {
		err = concludeErr
	}
	// What the task had to leave out is missing from the parent's proposal too.
	final := child.State()
	if final.Omitted != nil && final.State != record.Errored {
		err = cmp.Or(err, r.emit(record.Event{Kind: record.LeftOut, Omitted: final.Omitted}))
	}
	return final, err
}

// adopt makes child ready to run as a task of r's.
func (r *Run) adopt(child *Run, recipe Recipe) (err error) {
	child.parent = r
	child.recipe = recipe
	child.Settings = r.Settings
	child.Project = r.Project
	child.host = r.host
	if child.Base, err = r.Project.Store.Load(child.state.Base.Snapshot); err != nil {
		return err
	}
	if child.state.State == record.Running {
		return nil
	}
	return child.enter(record.Running, "")
}

// root returns the run that the user has asked for: r's parent, or r itself.
func (r *Run) root() *Run {
	if r.parent != nil {
		return r.parent
	}
	return r
}

// RecordTasks records the new states of tasks, with what one has added to the merged result and what it has used.
func (r *Run) RecordTasks(changes []shadow.Change, used record.Usage, tasks ...record.Task) error {
	return r.emit(record.Event{Kind: record.Tasked, Tasks: tasks, Changes: changes, Usage: used})
}
