package plan

// This file runs a graph of tasks.
//
// Each task is a child run. It starts from the merged work of all tasks that have finished, as soon as the tasks that
// it needs are done, and up to limits.tasks of them run at once. When one finishes, its proposal is merged into that
// work. If the merge has a conflict, the task is done again on top of the merged work. If the task has failed, those
// that depend on it are blocked and the others go on.
//
// Every change of a task's state is written to the parent's journal, so a resumed run continues where it stopped.

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"vouch/approvals"
	"vouch/runtime/config"
	"vouch/runtime/record"
	"vouch/runtime/runs"
	"vouch/runtime/turn"
	"vouch/shell/shadow"
)

// maxTaskText bounds the characters of a task's summary, or of the reason why it failed.
const maxTaskText = 600

// A Graph is a set of tasks whose dependencies have no cycle, and how to do each.
type Graph struct {
	Tasks  []record.Task
	Start  shadow.Snapshot // what the first tasks begin from
	Recipe func(id string) runs.Recipe
	// Usable, if set, reports whether later tasks can build on a draft although it has failed its checks.
	Usable func(record.Report) bool
	// Clashes, if set, finds conflicts that a merge of text does not, such as two tasks declaring the same name.
	Clashes func(merged shadow.Snapshot, changes []shadow.Change) bool
}

// A scheduler holds the state of one call of Graph.Run. Only the goroutine of that call touches it.
type scheduler struct {
	Graph
	run     *runs.Run
	merged  shadow.Snapshot // Start, with the work of the tasks that are done
	index   map[string]int  // the position in Tasks of each id
	started map[string]bool // the tasks that this call has started, and must not start again
	running int
	results chan taskResult
	err     error // why the graph cannot be finished now
}

// A taskResult is how a task's child run ended.
type taskResult struct {
	id    string
	child record.Run
	err   error
}

// Run does each task as soon as those that it needs are done, and returns their merged work. It continues from the
// states in the run's journal, and retries the tasks that have failed.
func (g Graph) Run(ctx context.Context, run *runs.Run) (shadow.Snapshot, error) {
	// Without a model every task would fail in the same way.
	if _, err := run.Model(ctx); err != nil {
		return nil, err
	}
	s := newScheduler(g, run)
	if err := run.RecordTasks(nil, record.Usage{}, s.Tasks...); err != nil {
		return nil, err
	}
	s.startReadyTasks(ctx)
	for s.running > 0 {
		result := <-s.results
		s.running--
		if err := s.finish(ctx, result); err != nil && !s.isHalted() {
			s.err = err
		}
		s.startReadyTasks(ctx)
	}
	if err := context.Cause(ctx); err != nil {
		return s.merged, err
	}
	return s.merged, s.err
}

// newScheduler restores the tasks' states from the run's journal. Failed and blocked tasks become pending again.
func newScheduler(g Graph, run *runs.Run) *scheduler {
	recorded := run.State()
	s := &scheduler{
		Graph:   g,
		run:     run,
		merged:  g.Start.With(recorded.Merged...),
		index:   map[string]int{},
		started: map[string]bool{},
		results: make(chan taskResult),
	}
	s.Tasks = slices.Clone(g.Tasks)
	for i, task := range s.Tasks {
		s.index[task.ID] = i
		s.Tasks[i].State = record.TaskPending
	}
	for _, task := range recorded.Tasks {
		if i, ok := s.index[task.ID]; ok && !isFailedOrBlocked(task) {
			s.Tasks[i] = task
		}
	}
	return s
}

func (s *scheduler) task(id string) *record.Task {
	return &s.Tasks[s.index[id]]
}

func isFailedOrBlocked(task record.Task) bool {
	return task.State == record.TaskFailed || task.State == record.TaskBlocked
}

// isHalted reports whether no more tasks may start. A task that waits for the user does not hold up the others.
func (s *scheduler) isHalted() bool {
	return s.err != nil && !errors.As(s.err, new(*approvals.Pending))
}

// isReady reports whether a task is yet to be done, and all that it needs is done.
func (s *scheduler) isReady(task record.Task) bool {
	if s.started[task.ID] {
		return false
	}
	// A task that is marked as running, and that this call did not start, was interrupted.
	if task.State != record.TaskPending && task.State != record.TaskRunning {
		return false
	}
	for _, id := range task.Needs {
		if s.task(id).State != record.TaskDone {
			return false
		}
	}
	return true
}

// startReadyTasks starts as many tasks as are ready and the limit allows.
func (s *scheduler) startReadyTasks(ctx context.Context) {
	for _, task := range s.Tasks {
		if s.running == s.run.Settings.Limits.Tasks || ctx.Err() != nil || s.isHalted() {
			return
		}
		if !s.isReady(task) {
			continue
		}
		if err := s.start(ctx, task); err != nil {
			s.err = err
		}
	}
}

// start drives a task's child run in a new goroutine. It creates that run, unless the task has one to resume.
func (s *scheduler) start(ctx context.Context, task record.Task) error {
	if task.Run == "" {
		id, err := s.run.NewChild(task.ID+": "+task.Title, s.merged)
		if err != nil {
			return err
		}
		task.Run = id
	}
	task.State = record.TaskRunning
	task.Began = time.Now()
	*s.task(task.ID) = task
	s.started[task.ID] = true
	if err := s.run.RecordTasks(nil, record.Usage{}, task); err != nil {
		return err
	}
	s.running++
	go func() {
		child, err := s.run.Child(ctx, task.Run, s.Recipe(task.ID))
		s.results <- taskResult{id: task.ID, child: child, err: err}
	}()
	return nil
}

// isSuspension reports whether err stops a task only for now: it waits for an approval, has paused, or needs a
// setting corrected. Such a task has not failed, and continues when the run is resumed.
func isSuspension(err error) bool {
	return errors.As(err, new(*approvals.Pending)) ||
		errors.As(err, new(*turn.Stop)) ||
		errors.As(err, new(*config.SetupError))
}

// finish records how a task ended, and merges its work if that can be used.
func (s *scheduler) finish(ctx context.Context, result taskResult) error {
	if ctx.Err() != nil || isSuspension(result.err) {
		return result.err
	}
	task := s.task(result.id)
	task.Ended = time.Now()
	if reason, failed := s.failure(result); failed {
		task.State = record.TaskFailed
		task.Text = record.OneLine(reason, maxTaskText)
		updated := append([]record.Task{*task}, s.blockDependents(task.ID)...)
		return s.run.RecordTasks(nil, result.child.Usage, updated...)
	}

	task.Text = record.OneLine(result.child.Text, maxTaskText)
	changes, err := s.rebase(ctx, result.child)
	conflict, isConflict := errors.AsType[*approvals.Conflict](err)
	switch {
	case isConflict:
		s.run.Progress(fmt.Sprintf("%s is done again on the merged work, for a conflict in %s", task.ID, conflict.Path))
		task.State = record.TaskPending
		task.Run = ""
		delete(s.started, task.ID)
	case err != nil:
		task.State = record.TaskFailed
		return err
	default:
		task.State = record.TaskDone
		s.merged = s.merged.With(changes...)
		if result.child.Verdict() == record.Failed {
			s.run.Progress(task.ID + " has failed its own checks, and is repaired with the whole")
		}
	}
	return s.run.RecordTasks(changes, result.child.Usage, *task)
}

// failure reports whether a task has left nothing to build on, and why.
func (s *scheduler) failure(result taskResult) (reason string, failed bool) {
	if result.err != nil {
		return result.err.Error(), true
	}
	child := result.child
	if child.Verdict() != record.Failed {
		return "", false
	}
	if s.Usable != nil && child.Proposal != nil && s.Usable(*child.Report) {
		return "", false
	}
	return child.Report.Headline(), true
}

// rebase returns a task's proposal as changes to the merged work, which may have moved on since the task started.
// If they do not fit, the error is an *approvals.Conflict.
func (s *scheduler) rebase(ctx context.Context, child record.Run) ([]shadow.Change, error) {
	if child.Proposal == nil {
		return nil, nil
	}
	var changes []shadow.Change
	for _, change := range child.Proposal.Changes {
		rebased, err := s.rebaseChange(ctx, change)
		if err != nil {
			return nil, err
		}
		changes = append(changes, rebased)
	}
	// A task that started from the current merged work is not redone, since it would only clash again.
	if s.Clashes != nil && s.Clashes(s.merged, changes) && child.Base.Snapshot != s.merged.ID() {
		return nil, &approvals.Conflict{Path: changes[0].Path, Reason: "another task has declared the same names"}
	}
	return changes, nil
}

// rebaseChange merges a change to one file with whatever other tasks have done to that file.
func (s *scheduler) rebaseChange(ctx context.Context, change shadow.Change) (shadow.Change, error) {
	current := s.merged[change.Path]
	if current == change.Old {
		return change, nil
	}
	store := s.run.Project.Store
	text, err := store.Read(current)
	if err != nil {
		return shadow.Change{}, err
	}
	write, err := approvals.Rebase(ctx, store, change, approvals.Content{Data: text, Mode: current.Mode})
	if err != nil {
		return shadow.Change{}, err
	}
	return write.Stored(store)
}

// blockDependents marks as blocked the pending tasks that need the task id, directly or not, and returns them.
func (s *scheduler) blockDependents(id string) []record.Task {
	var blocked []record.Task
	for i := range s.Tasks {
		task := &s.Tasks[i]
		if task.State != record.TaskPending || !slices.Contains(task.Needs, id) {
			continue
		}
		task.State = record.TaskBlocked
		task.Text = "it needs " + id
		blocked = append(blocked, *task)
		blocked = append(blocked, s.blockDependents(task.ID)...)
	}
	return blocked
}
