package record

import (
	"slices"
	"time"
)

// A TaskState says how far one task of a plan has got.
type TaskState string

// The states of a task.
const (
	TaskPending TaskState = "pending"
	TaskRunning TaskState = "running"
	TaskDone    TaskState = "done"
	TaskFailed  TaskState = "failed"
	TaskBlocked TaskState = "blocked" // it needs one that has failed
)

// A Task is one node of a run's graph. Its work is a run of its own.
type Task struct {
	ID    string    `json:"id"`
	Title string    `json:"title,omitempty"`
	Needs []string  `json:"needs,omitempty"` // the ids of the tasks that must be done first
	State TaskState `json:"state"`
	Run   string    `json:"run,omitempty"`  // the id of the child run
	Text  string    `json:"text,omitempty"` // its summary, or why it has failed
	Began time.Time `json:"began,omitzero"`
	Ended time.Time `json:"ended,omitzero"`
}

// Elapsed returns how long the task has been running, or how long it took.
func (t Task) Elapsed() time.Duration {
	if t.State == TaskRunning {
		return time.Since(t.Began)
	}
	return max(0, t.Ended.Sub(t.Began))
}

// ShownTasks returns the run's tasks as the user should see them: a task is shown as running only while the run is.
func (r Run) ShownTasks() []Task {
	tasks := slices.Clone(r.Tasks)
	for i, t := range tasks {
		if t.State == TaskRunning && r.State != Running {
			tasks[i].State = TaskPending
		}
	}
	return tasks
}

// UnfinishedTasks returns the ids of the tasks that are not done.
func (r Run) UnfinishedTasks() (ids []string) {
	for _, t := range r.Tasks {
		if t.State != TaskDone {
			ids = append(ids, t.ID)
		}
	}
	return ids
}
