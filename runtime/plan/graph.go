package plan

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"vouch/approvals"
	"vouch/runtime/config"
	"vouch/runtime/record"
	"vouch/runtime/runs"
	"vouch/runtime/turn"
	"vouch/shell/shadow"
)

// A Graph is tasks without a cycle, and how to do each.
type Graph struct {
	Tasks  []record.Task
	Start  shadow.Snapshot // what the first tasks begin from
	Recipe func(id string) runs.Recipe
	// Usable, if set, accepts a draft that has failed its checks and can be built on all the same.
	Usable func(record.Report) bool
	// Clashes, if set, reports whether changes that merge as text do not fit what is merged.
	Clashes func(merged shadow.Snapshot, changes []shadow.Change) bool
}

// A walk is one drive through a graph. Only its own goroutine touches it.
type walk struct {
	Graph
	run    *runs.Run
	merged shadow.Snapshot
	index  map[string]int
	busy   map[string]bool // begun in this drive, and not to be begun again in it
	halt   error           // why the graph cannot be finished now
}

type ending struct {
	id    string
	child record.Run
	err   error
}

// Run does each task as soon as those that it needs are done, and returns their
// merged work. It goes on from what the run's journal has, and tries again what has failed.
func (g Graph) Run(ctx context.Context, run *runs.Run) (shadow.Snapshot, error) {
	if _, err := run.Model(ctx); err != nil {
		return nil, err
	}
	known := run.State()
	w := &walk{Graph: g, run: run, merged: g.Start.With(known.Merged...), index: map[string]int{}, busy: map[string]bool{}}
	w.Tasks = slices.Clone(g.Tasks)
	for i, t := range w.Tasks {
		w.index[t.ID], w.Tasks[i].State = i, record.Pending
	}
	for _, t := range known.Tasks {
		if i, ok := w.index[t.ID]; ok && t.State != record.Broken && t.State != record.Blocked {
			w.Tasks[i] = t
		}
	}
	if err := run.Note(nil, record.Usage{}, w.Tasks...); err != nil {
		return nil, err
	}
	endings, working := make(chan ending), 0
	for {
		for _, t := range w.Tasks {
			if working == run.Settings.Limits.Tasks || ctx.Err() != nil || w.isHalted() {
				break
			} else if w.isReady(t) {
				if t, w.halt = w.begin(t); !w.isHalted() {
					working++
					go func() {
						child, err := run.Child(ctx, t.Run, g.Recipe(t.ID))
						endings <- ending{t.ID, child, err}
					}()
				}
			}
		}
		if working == 0 {
			return w.merged, cmp.Or(context.Cause(ctx), w.halt)
		}
		if err := w.end(ctx, <-endings); err != nil && !w.isHalted() {
			w.halt = err
		}
		working--
	}
}

// isHalted reports whether nothing more may begin. A task that waits for the user holds up no other.
func (w *walk) isHalted() bool {
	return w.halt != nil && !errors.As(w.halt, new(*approvals.Pending))
}

func (w *walk) isReady(t record.Task) bool {
	return !w.busy[t.ID] && (t.State == record.Pending || t.State == record.Working) &&
		!slices.ContainsFunc(t.Needs, func(id string) bool { return w.Tasks[w.index[id]].State != record.Done })
}

// begin returns the task with its run, and the reason to halt that there now is.
func (w *walk) begin(t record.Task) (_ record.Task, err error) {
	if t.Run == "" {
		if t.Run, err = w.run.NewChild(t.ID+": "+t.Title, w.merged); err != nil {
			return t, err
		}
	}
	t.State, t.Began, w.busy[t.ID] = record.Working, time.Now(), true
	w.Tasks[w.index[t.ID]] = t
	return t, cmp.Or(w.run.Note(nil, record.Usage{}, t), w.halt)
}

func (w *walk) end(ctx context.Context, e ending) error {
	t := &w.Tasks[w.index[e.id]]
	// What stops one task for now would stop any other too.
	if ctx.Err() != nil || errors.As(e.err, new(*approvals.Pending)) || errors.As(e.err, new(*turn.Stop)) || errors.As(e.err, new(*config.SetupError)) {
		return e.err
	}
	t.Ended, t.State, t.Text = time.Now(), record.Broken, record.Line(e.child.Text, 600)
	var changes []shadow.Change
	switch report := e.child.Report; {
	case e.err != nil:
		t.Text = record.Line(e.err.Error(), 600)
	case e.child.Verdict() == record.Failed && (w.Usable == nil || e.child.Proposal == nil || !w.Usable(*report)):
		t.Text = record.Line(report.Headline(), 600)
	default:
		var err error
		changes, err = w.merge(ctx, e.child)
		if conflict, ok := errors.AsType[*approvals.Conflict](err); ok {
			w.run.Progress(fmt.Sprintf("%s is done again on the merged work, for a conflict in %s", t.ID, conflict.Path))
			t.State, t.Run, w.busy[t.ID] = record.Pending, "", false
		} else if err != nil {
			return err
		} else {
			t.State, w.merged = record.Done, w.merged.With(changes...)
		}
	}
	return w.run.Note(changes, e.child.Usage, append([]record.Task{*t}, w.block(t)...)...)
}

// merge returns what a task's proposal changes in the merged work.
func (w *walk) merge(ctx context.Context, child record.Run) (changes []shadow.Change, err error) {
	if child.Proposal == nil {
		return nil, nil
	}
	store := w.run.Project.Store
	for _, c := range child.Proposal.Changes {
		if now := w.merged[c.Path]; now != c.Old {
			text, err := store.Read(now)
			if err != nil {
				return nil, err
			}
			write, err := approvals.Rebase(ctx, store, c, approvals.Content{Data: text, Mode: now.Mode})
			if err != nil {
				return nil, err
			} else if c, err = write.Stored(store); err != nil {
				return nil, err
			}
		}
		changes = append(changes, c)
	}
	// Done again on the very same files, it would only clash again.
	if w.Clashes != nil && w.Clashes(w.merged, changes) && child.Base.Snapshot != w.merged.ID() {
		return nil, &approvals.Conflict{Path: changes[0].Path, Reason: "another task has declared the same names"}
	}
	return changes, nil
}

// block marks and returns the tasks that cannot be done without t, if that has failed.
func (w *walk) block(t *record.Task) (blocked []record.Task) {
	for i := range w.Tasks {
		if other := &w.Tasks[i]; (t.State == record.Broken || t.State == record.Blocked) && other.State == record.Pending && slices.Contains(other.Needs, t.ID) {
			other.State, other.Text = record.Blocked, "it needs "+t.ID
			blocked = append(append(blocked, *other), w.block(other)...)
		}
	}
	return blocked
}

// Outcome returns a check that says whether all of a run's tasks are done, or none if it has no tasks.
func Outcome(run record.Run) []record.Check {
	c := record.Check{Name: record.Tasks, Verdict: record.Passed, Summary: record.Count(len(run.Tasks), "task") + " done"}
	if undone := run.Undone(); undone != nil {
		c.Verdict = record.Failed
		c.Summary = fmt.Sprintf("%d of %d tasks are not done (%s): `vouch resume %s` tries those again", len(undone), len(run.Tasks), record.Line(strings.Join(undone, ", "), 200), run.ID)
	}
	for _, t := range run.Tasks {
		if t.State == record.Broken {
			c.Log += fmt.Sprintf("%s (run %s): %s\n", t.ID, t.Run, t.Text)
		}
	}
	return []record.Check{c}[:min(1, len(run.Tasks))]
}

// Fruitless returns the error of a run that has nothing to propose because its tasks have failed.
func Fruitless(run record.Run) error {
	if run.Undone() == nil || len(run.Merged) > 0 {
		return nil
	}
	c := Outcome(run)[0]
	return errors.New(c.Summary + "\n" + c.Log)
}
