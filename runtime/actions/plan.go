package actions

import (
	"context"
	"encoding/json"
	"errors"
	"slices"

	"vouch/approvals"
	"vouch/runtime/plan"
	"vouch/runtime/record"
	"vouch/runtime/repair"
	"vouch/runtime/runs"
)

// planned has a plan approved, does its tasks, and checks and repairs the whole.
func planned(ctx context.Context, run *runs.Run) (runs.Draft, error) {
	if f := run.State().FollowUp; f.N > 0 {
		return change(ctx, run, run.Request.Text)
	}
	p, err := plan.Agree(ctx, run, requestPrompt(run, "Plan this: "+instructionOf(run)))
	if err != nil {
		return runs.Draft{}, err
	}
	if _, err := runs.Stage(run, laterStage, func() ([]string, error) { return p.Later[:min(len(p.Later), 10)], nil }); err != nil {
		return runs.Draft{}, err
	}
	graph := plan.Graph{Start: run.Base, Recipe: func(id string) runs.Recipe {
		return taskRecipe(p, p.Tasks[slices.IndexFunc(p.Tasks, func(t plan.Task) bool { return t.ID == id })])
	}}
	for _, t := range p.Tasks {
		graph.Tasks = append(graph.Tasks, record.Task{ID: t.ID, Title: t.Title, Needs: t.Needs})
	}
	tip, err := graph.Run(ctx, run)
	if err == nil {
		err = plan.Fruitless(run.State())
	}
	if err != nil || len(run.Base.Diff(tip)) == 0 {
		return runs.Draft{}, err
	}
	attempts := 1
	if run.State().Undone() == nil {
		if tip, err = plan.WithNotes(ctx, run, tip); err != nil {
			return runs.Draft{}, err
		}
		attempts = run.Settings.Limits.Attempts
	}
	whole, err := withoutInstruction(run, runs.Draft{Proposal: record.Proposal{Changes: run.Base.Diff(tip)}})
	if err != nil {
		return whole, err
	}
	whole.Basis, _ = json.Marshal(p.Entry) // a string always can be
	// Resumed after a failure, it has other work to check than the first time.
	name := "whole-" + tip.ID()[:8] + record.Count(len(run.State().Undone()), "undone")
	return repair.Loop(ctx, run, name, attempts, func(ctx context.Context, a repair.Attempt) (runs.Draft, error) {
		if a.N == 1 {
			return whole, nil
		} else if a.Feedback == "" {
			a.Last, a.Feedback = whole, repair.Feedback(*run.State().Report)
		}
		prompt := "This plan has been carried out, in parts:\n\n" + p.Overview + "\nThe checks of the whole failed. Find the cause and mend it.\n\n" + a.Feedback
		response, err := run.Ask(ctx, runs.Question{Stage: a.Stage, Turn: a.Turn, System: systemPrompt, Prompt: prompt, Tools: true, Changes: a.Last.Changes})
		return runs.Draft{Proposal: record.Proposal{Changes: response.Changes, Basis: whole.Basis}, Answer: response.Text}, err
	})
}

const laterStage = "later"

// Later returns the work that a run's plan has left out.
func Later(run record.Run) (all []string) {
	_ = json.Unmarshal(run.Stages[laterStage], &all) // most runs have no plan
	return all
}

func taskRecipe(p plan.Plan, t plan.Task) runs.Recipe {
	return runs.Recipe{
		Make: func(ctx context.Context, run *runs.Run) (runs.Draft, error) {
			draft, err := change(ctx, run, "You do one task of this plan. Others do the rest, and the tasks that yours needs are done.\n\n"+p.Overview+"\nYour task:\n\n"+t.Text)
			// That it has changed nothing is right only if its check holds already.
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
			return withCommand(ctx, run, draft, record.Own, t.Check)
		},
	}
}

// checkPlanned adds to the project's checks the state of the tasks, and a run of the program.
func checkPlanned(ctx context.Context, run *runs.Run, draft runs.Draft) (runs.Draft, error) {
	draft, err := checkChanges(ctx, run, draft)
	if draft.Report = record.Judge(append(plan.Outcome(run.State()), draft.Report.Checks...)); err != nil || draft.Report.Verdict == record.Failed {
		return draft, err
	}
	entry := ""
	_ = json.Unmarshal(draft.Basis, &entry) // without one it is detected
	return withCommand(ctx, run, draft, record.Entry, entry)
}

// withCommand adds a check by one of the plan's commands, which the model wrote and the gate must allow.
func withCommand(ctx context.Context, run *runs.Run, draft runs.Draft, name, command string) (runs.Draft, error) {
	runner, err := run.Runner()
	if err == nil && command != "" {
		err = run.Gate().Command(name, command)
	}
	var checks []record.Check
	if denied, ok := errors.AsType[*approvals.Denied](err); ok {
		checks, err = []record.Check{{Name: name, Verdict: record.Caveats, Summary: command + ": " + denied.Error()}}, nil
	} else if err == nil {
		checks, err = runner.Command(ctx, run.Base, run.Base.With(draft.Changes...), name, command, run.Progress)
	}
	draft.Report = record.Judge(append(draft.Report.Checks, checks...))
	return draft, err
}
