package actions

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"vouch/approvals"
	"vouch/runtime/compare"
	"vouch/runtime/lang"
	"vouch/runtime/record"
	"vouch/runtime/runs"
	"vouch/shell/shadow"
)

func refactor(ctx context.Context, run *runs.Run) (runs.Draft, error) {
	// A mistake in that file is better reported before the model is paid.
	if _, err := run.Accepted(); err != nil {
		return runs.Draft{}, err
	}
	goal := cmp.Or(run.Request.Text, "make it clearer and simpler")
	task := "Refactor " + describePlace(run) + ": " + goal + ".\n" +
		"Its behaviour must stay exactly as it is, for every input: " +
		"the old and the new code will be run side by side. Keep public names and signatures."
	return change(ctx, run, task)
}

// checkRefactoring adds to the project's checks a comparison of each changed file with its old version.
func checkRefactoring(ctx context.Context, run *runs.Run, draft runs.Draft) (runs.Draft, error) {
	draft, err := checkChanges(ctx, run, draft)
	if err != nil || record.BuildFails(draft.Report.Checks) {
		return draft, err
	}
	accepted, err := run.Accepted()
	if err != nil {
		return draft, err
	}
	host, _ := run.Host() // checkChanges has just used it
	tip := run.Base.With(draft.Changes...)
	checks := draft.Report.Checks
	isTested := slices.ContainsFunc(checks, testsPass)
	var witnesses []record.Witness
	var notes []string
	for _, c := range draft.Changes {
		changed, err := changedDefinitions(run, c)
		if err != nil {
			return draft, err
		}
		if changed == nil || host.Program(lang.Of(c.Path).Program) == "" {
			continue
		}
		result, err := compare.Compare(ctx, compare.Request{
			Original: compare.Side{Host: host, Snapshot: run.Base, File: c.Path},
			Other:    compare.Side{Host: host, Snapshot: tip, File: c.Path},
			Changed:  changed,
			Cases:    compare.Earlier(draft.Earlier),
			Seed:     uint64(len(draft.Earlier)),
			Accepted: accepted,
			Progress: run.Progress,
		})
		if err != nil {
			return draft, err
		}
		result.Check.Summary = c.Path + ": " + result.Check.Summary
		// Either tests or a comparison are enough evidence. The lack of the other is then at most a caveat.
		if result.Check.Verdict != record.Unverified {
			checks = slices.DeleteFunc(checks, foundNothingToRun)
		} else if isTested {
			result.Check.Verdict = record.Caveats
		}
		checks = append(checks, result.Check)
		witnesses = append(witnesses, result.Witnesses...)
		notes = append(notes, result.Notes...)
	}
	draft.Report = record.Judge(checks, witnesses...)
	draft.Report.Notes = slices.Compact(slices.Sorted(slices.Values(notes)))
	return draft, nil
}

// testsPass reports whether a check is a run of the tests that passed, with or without caveats.
func testsPass(c record.Check) bool {
	return c.Name == record.Test && c.Verdict.Rank() < record.Unverified.Rank()
}

// changedDefinitions returns the names of the old definitions whose text a change alters, or nil for a file that
// cannot be compared. If the change is elsewhere in the file, such as in an import, it may affect them all.
func changedDefinitions(run *runs.Run, c shadow.Change) ([]string, error) {
	language := lang.Of(c.Path)
	if !language.CanRun() || !c.Old.Exists() || !c.New.Exists() || lang.IsTest(c.Path) {
		return nil, nil
	}
	before, err := run.Text(run.Base, c.Path)
	if err != nil {
		return nil, err
	}
	after, err := run.Text(run.Base.With(c), c.Path)
	if err != nil {
		return nil, err
	}
	before = approvals.Plain(before)
	after = approvals.Plain(after) + "\n"

	all := []string{}
	var changed []string
	for _, d := range language.Outline(c.Path, before).Units() {
		all = append(all, d.Name)
		text := strings.TrimSpace(d.Text(before)) + "\n"
		if d.Name != "" && !strings.Contains(after, text) {
			changed = append(changed, strings.Split(d.Name, ".")...)
		}
	}
	if changed == nil {
		return all, nil
	}
	return changed, nil
}
