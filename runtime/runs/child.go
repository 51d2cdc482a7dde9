package runs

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
	request := record.Request{Action: r.Request.Action, Path: r.Request.Path, Parent: r.ID, Name: title, Seed: r.Request.Seed}
	return id, cmp.Or(journal.Append(&record.Event{Kind: record.Began, Request: &request}), journal.Append(&record.Event{Kind: record.Captured, Base: &captured}))
}

// Child drives a task's run until it ends or cannot go on, and returns it with
// the reason. It has r's settings, limits and answers. One that has ended is returned as it is.
func (r *Run) Child(ctx context.Context, id string, recipe Recipe) (record.Run, error) {
	c, err := r.engine.acquire(ctx, id)
	if err != nil {
		return record.Run{}, err
	}
	defer c.release()
	if c.state.State == record.Proposed || c.state.State == record.Answered {
		return c.state, nil
	}
	c.parent, c.recipe, c.Settings, c.Project, c.runner = r, recipe, r.Settings, r.Project, r.runner
	if c.Base, err = r.Project.Store.Load(c.state.Base.Snapshot); err == nil && c.state.State != record.Running {
		err = c.enter(record.Running, "")
	}
	if err != nil {
		return c.state, err
	}
	draft, err := c.make(ctx)
	err = cmp.Or(c.conclude(ctx, draft, err), err)
	if omitted := c.State().Omitted; omitted != nil && c.State().State != record.Errored {
		err = cmp.Or(err, r.emit(record.Event{Kind: record.LeftOut, Omitted: omitted}))
	}
	return c.State(), err
}

// root returns the run that the user has asked for.
func (r *Run) root() *Run { return cmp.Or(r.parent, r) }

// Note records the new states of tasks, with what one has added to the merged result and what it has used.
func (r *Run) Note(changes []shadow.Change, used record.Usage, tasks ...record.Task) error {
	return r.emit(record.Event{Kind: record.Tasked, Tasks: tasks, Changes: changes, Usage: used})
}
