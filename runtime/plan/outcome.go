package plan

import (
	"errors"
	"fmt"
	"strings"

	"vouch/runtime/record"
)

// maxTaskList bounds the characters of the list of unfinished tasks in a summary.
const maxTaskList = 200

// TasksCheck returns a check that says whether all of a run's tasks are done, or no check if the run has no tasks.
func TasksCheck(run record.Run) []record.Check {
	if len(run.Tasks) == 0 {
		return []record.Check{}
	}
	return []record.Check{tasksCheck(run)}
}

// FailureIfNothingMerged returns an error if a run has nothing to propose because its tasks have failed, and
// otherwise nil.
func FailureIfNothingMerged(run record.Run) error {
	if len(run.UnfinishedTasks()) == 0 || len(run.Merged) > 0 {
		return nil
	}
	check := tasksCheck(run)
	return errors.New(check.Summary + "\n" + check.Log)
}

func tasksCheck(run record.Run) record.Check {
	unfinished := run.UnfinishedTasks()
	if len(unfinished) == 0 {
		summary := record.Count(len(run.Tasks), "task") + " done"
		return record.Check{Name: record.Tasks, Verdict: record.Passed, Summary: summary}
	}
	summary := fmt.Sprintf("%d of %d tasks are not done (%s): `vouch resume %s` tries those again",
		len(unfinished), len(run.Tasks), record.OneLine(strings.Join(unfinished, ", "), maxTaskList), run.ID)
	var log strings.Builder
	for _, task := range run.Tasks {
		if task.State == record.TaskFailed {
			fmt.Fprintf(&log, "%s (run %s): %s\n", task.ID, task.Run, task.Text)
		}
	}
	return record.Check{Name: record.Tasks, Verdict: record.Failed, Summary: summary, Log: log.String()}
}
