package actions

import (
	"context"
	"encoding/json"
	"errors"
	"slices"

	"vouch/approvals"
	"vouch/runtime/check"
	"vouch/runtime/plan"
	"vouch/runtime/record"
	"vouch/runtime/repair"
	"vouch/runtime/runs"
	"vouch/shell/shadow"
)

const (
	// laterStage is the stage that records the work which a plan leaves out.
	laterStage = "later"
	// maxLater bounds the items that it records.
	maxLater = 10
)

// planAndExecute has a plan approved, does its tasks, and checks and repairs their merged result.
func planAndExecute(ctx context.Context, run *runs.Run) (runs.Draft, error) {
	if run.State().FollowUp.N > 0 {
		return change(ctx, run, run.Request.Text)
	}
	p, err := plan.Agree(ctx, run, requestPrompt(run, "Plan this: "+instructionOf(run)))
	if err != nil {
		return runs.Draft{}, err
	}
	later := p.Later[:min(len(p.Later), maxLater)]
	if _, err := runs.Stage(run, laterStage, func() ([]string, error) { return later, nil }); err != nil {
		return runs.Draft{}, err
	}
	tip, err := graphOf(p, run.Base).Run(ctx, run)
	if err == nil {
		err = plan.FailureIfNothingMerged(run.State())
	}
	if err != nil || len(run.Base.Diff(tip)) == 0 {
		return runs.Draft{}, err
	}
	return repairMerged(ctx, run, p, tip)
}

// Later returns the work that a run's plan has left out.
func Later(run record.Run) (all []string) {
	_ = json.Unmarshal(run.Stages[laterStage], &all) // most runs have no plan
	return all
}

// graphOf returns the tasks of a plan, ready to run on base.
func graphOf(p plan.Plan, base shadow.Snapshot) *plan.Graph {
	graph := &plan.Graph{Start: base}
	graph.Recipe = func(id string) runs.Recipe {
		i := slices.IndexFunc(p.Tasks, func(t plan.Task) bool { return t.ID == id })
		return taskRecipe(p, p.Tasks[i])
	}
	for _, t := range p.Tasks {
		graph.Tasks = append(graph.Tasks, record.Task{ID: t.ID, Title: t.Title, Needs: t.Needs})
	}
	return graph
}

// repairMerged checks tip, the merged work of a plan's tasks. If all of them are done, the model may repair what fails.
func repairMerged(ctx context.Context, run *runs.Run, p plan.Plan, tip shadow.Snapshot) (runs.Draft, error) {
	attempts := 1
	if run.State().UnfinishedTasks() == nil {
		var err error
		if tip, err = plan.WithNotes(ctx, run, tip); err != nil {
			return runs.Draft{}, err
		}
		attempts = run.Settings.Limits.Attempts
	}
	merged, err := withoutInstruction(run, runs.Draft{Proposal: record.Proposal{Changes: run.Base.Diff(tip)}})
	if err != nil {
		return merged, err
	}
	merged.Basis, _ = json.Marshal(p.Entry) // encoding a string cannot fail

	// A run that is resumed after a failed task has other work to check than before, so the name depends on the work.
	stage := "whole-" + tip.ID()[:8] + record.Count(len(run.State().UnfinishedTasks()), "undone")
	return repair.Loop(ctx, run, stage, attempts, func(ctx context.Context, a repair.Attempt) (runs.Draft, error) {
		if a.N == 1 {
			return merged, nil
		}
		if a.Feedback == "" {
			a.Last = merged
			a.Feedback = repair.Feedback(*run.State().Report)
		}
		prompt := "This plan has been carried out, in parts:\n\n" + p.Overview +
			"\nThe checks of the whole failed. Find the cause and fix it.\n\n" + a.Feedback
		response, err := run.Ask(ctx, editingQuestion(a, prompt))
		return draftOf(response, merged.Basis), err
	})
}

// taskRecipe returns the recipe for one task of a plan.
func taskRecipe(p plan.Plan, t plan.Task) runs.Recipe {
	return runs.Recipe{
		Make: func(ctx context.Context, run *runs.Run) (runs.Draft, error) {
			task := "You do one task of this plan. Others do the rest, and the tasks that yours needs are done.\n\n" +
				p.Overview + "\nYour task:\n\n" + t.Text
			draft, err := change(ctx, run, task)
			// Changing nothing is right only if the task's check passes already.
			if err == nil && len(draft.Changes) == 0 && t.Check != "" {
				return run.Check(ctx, draft)
			}
			return draft, err
		},
		Check: func(ctx context.Context, run *runs.Run, draft runs.Draft) (runs.Draft, error) {
			draft, err := checkChanges(ctx, run, draft)
			if err != nil || t.Check == "" {
				return draft, err
			}
			return addCommandCheck(ctx, run, draft, record.TaskCheck, t.Check)
		},
	}
}

// checkPlanned adds to the project's checks the state of the tasks, and a run of the program.
func checkPlanned(ctx context.Context, run *runs.Run, draft runs.Draft) (runs.Draft, error) {
	draft, err := checkChanges(ctx, run, draft)
	draft.Report = record.Judge(append(plan.TasksCheck(run.State()), draft.Report.Checks...))
	if err != nil || draft.Report.Verdict == record.Failed {
		return draft, err
	}
	entry := ""
	_ = json.Unmarshal(draft.Basis, &entry) // if the plan names no entry point, it is detected
	return addCommandCheck(ctx, run, draft, record.Entry, entry)
}

// addCommandCheck runs one of the plan's commands as a check. The model wrote it, so the gate must allow it.
func addCommandCheck(ctx context.Context, run *runs.Run, draft runs.Draft, name, command string) (runs.Draft, error) {
	host, err := run.Host()
	if err == nil && command != "" {
		err = run.Gate().Command(name, command)
	}
	var checks []record.Check
	if denied, ok := errors.AsType[*approvals.Denied](err); ok {
		checks = []record.Check{{Name: name, Verdict: record.Caveats, Summary: command + ": " + denied.Error()}}
		err = nil
	} else if err == nil {
		c := check.Command{Name: name, Line: command, Progress: run.Progress}
		checks, err = c.Run(ctx, host, run.Base, run.Base.With(draft.Changes...))
	}
	draft.Report = record.Judge(append(draft.Report.Checks, checks...))
	return draft, err
}
