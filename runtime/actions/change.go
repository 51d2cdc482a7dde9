package actions

// This file has what the actions that edit a project share: the loop with the model, and the project's checks.

import (
	"context"
	"slices"

	"vouch/runtime/check"
	"vouch/runtime/compare"
	"vouch/runtime/lang"
	"vouch/runtime/record"
	"vouch/runtime/repair"
	"vouch/runtime/runs"
	"vouch/runtime/workspace"
	"vouch/shell/shadow"
)

// change has the model carry out a task with its tools, and repair what fails.
func change(ctx context.Context, run *runs.Run, task string) (runs.Draft, error) {
	attempt := func(ctx context.Context, a repair.Attempt) (runs.Draft, error) {
		response, err := run.Ask(ctx, editingQuestion(a, attemptPrompt(run, task, a)))
		draft := draftOf(response, a.Last.Basis)
		if err != nil || len(draft.Changes) == 0 {
			return draft, err
		}
		return withoutInstruction(run, draft)
	}
	return repair.Loop(ctx, run, "change", run.Settings.Limits.Attempts, attempt)
}

// attemptPrompt returns the task at first, and later the user's reply or the failures of the last attempt.
func attemptPrompt(run *runs.Run, task string, a repair.Attempt) string {
	switch {
	case a.Feedback == "":
		return requestPrompt(run, task+"\n"+run.State().FollowUp.Text)
	case a.Reply:
		return replyPrompt(run, a.Feedback)
	default:
		return "The checks of your change failed. Find the cause and fix it.\n\n" + a.Feedback
	}
}

// editingQuestion returns a question for which the model has its tools, and the files of the last attempt.
func editingQuestion(a repair.Attempt, prompt string) runs.Question {
	return runs.Question{
		Stage:   a.Stage,
		Turn:    a.Turn,
		System:  systemPrompt,
		Prompt:  prompt,
		Tools:   true,
		Changes: a.Last.Changes,
	}
}

func draftOf(response runs.Response, basis []byte) runs.Draft {
	return runs.Draft{
		Proposal: record.Proposal{Changes: response.Changes, Basis: basis},
		Answer:   response.Text,
	}
}

// checkChanges formats a draft, and runs the project's checks on it.
func checkChanges(ctx context.Context, run *runs.Run, draft runs.Draft) (runs.Draft, error) {
	host, err := run.Host()
	if err != nil {
		return draft, err
	}
	tip := run.Base.With(draft.Changes...)
	var preliminary []record.Check // formatting and installs
	if !draft.Final {
		tip, preliminary, err = check.Format(ctx, host, run.Base, tip)
		if err != nil {
			return draft, err
		}
	}
	draft.Changes = run.Base.Diff(tip)
	if draft.Main == "" {
		draft.Main = firstNewFile(draft.Changes)
	}
	if !draft.Final && len(draft.Changes) > 0 {
		if err := run.ShowDraft(draft); err != nil {
			return draft, err
		}
	}

	options := check.Options{Progress: run.Progress}
	checks, err := check.Changes(ctx, host, run.Base, tip, options)
	if err == nil && !draft.Final && slices.ContainsFunc(checks, lacksPackage) {
		before := tip
		var installs []record.Check
		tip, installs, err = installImports(ctx, run, host, tip)
		if err == nil && (installs != nil || len(before.Diff(tip)) > 0) {
			preliminary = append(preliminary, installs...)
			checks, err = check.Changes(ctx, host, run.Base, tip, options)
		}
	}
	draft.Changes = run.Base.Diff(tip)
	draft.Report = record.Judge(append(preliminary, checks...))
	return draft, err
}

// firstNewFile returns the path of the first file that changes create, or "".
func firstNewFile(changes []shadow.Change) string {
	for _, c := range changes {
		if !c.Old.Exists() {
			return c.Path
		}
	}
	return ""
}

func lacksPackage(c record.Check) bool { return c.Cause == record.MayLackPackage }

// maxImportingFiles bounds the changed files whose imports are looked at.
const maxImportingFiles = 8

// installImports installs what the changed files import, and returns tip with the manifests that it then has.
func installImports(
	ctx context.Context, run *runs.Run, host *workspace.Host, tip shadow.Snapshot,
) (shadow.Snapshot, []record.Check, error) {
	var sides []*compare.Side
	for _, c := range run.Base.Diff(tip) {
		if c.New.Exists() && lang.Of(c.Path).CanRun() && len(sides) < maxImportingFiles {
			sides = append(sides, &compare.Side{Host: host, Snapshot: tip, File: c.Path})
		}
	}
	installs, err := run.InstallMissing(ctx, sides...)
	updated := tip
	for _, side := range sides {
		updated = updated.With(tip.Diff(side.Snapshot)...)
	}
	return updated, installs, err
}
