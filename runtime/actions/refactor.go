package actions

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"vouch/approvals"
	"vouch/runtime/check"
	"vouch/runtime/check/outline"
	"vouch/runtime/compare"
	"vouch/runtime/record"
	"vouch/runtime/runs"
	"vouch/shell/shadow"
)

func refactor(ctx context.Context, run *runs.Run) (runs.Draft, error) {
	return change(ctx, run, "Refactor "+where(run)+": "+cmp.Or(run.Request.Text, "make it clearer and simpler")+
		".\nIts behaviour must stay exactly as it is, for every input: the old and the new code will be run side by side. Keep public names and signatures.")
}

// checkRefactoring adds to the project's checks a comparison of each changed file with its old self.
func checkRefactoring(ctx context.Context, run *runs.Run, draft runs.Draft) (runs.Draft, error) {
	draft, err := checkChanges(ctx, run, draft)
	if err != nil || record.BuildFails(draft.Report.Checks) {
		return draft, err
	}
	runner, _ := run.Runner() // it has just been used
	tip, checks, witnesses := run.Base.With(draft.Changes...), draft.Report.Checks, []record.Witness(nil)
	tested := slices.ContainsFunc(checks, func(c record.Check) bool { return c.Name == record.Test && c.Verdict.Rank() < record.Unverified.Rank() })
	for _, c := range draft.Changes {
		changed, err := changedIn(run, c)
		if err != nil {
			return draft, err
		} else if changed == nil || runner.Program(check.LanguageOf(c.Path).Program) == "" {
			continue
		}
		result, err := compare.Compare(ctx, compare.Request{
			Original: compare.Side{Runner: runner, Snapshot: run.Base, File: c.Path}, Other: compare.Side{Runner: runner, Snapshot: tip, File: c.Path},
			Changed: changed, Cases: compare.Earlier(draft.Earlier), Seed: uint64(len(draft.Earlier)), Progress: run.Progress,
		})
		if err != nil {
			return draft, err
		}
		// Either kind of evidence will do; the lack of the other is then at most a caveat.
		if result.Check.Summary = c.Path + ": " + result.Check.Summary; result.Check.Verdict == record.Unverified && tested {
			result.Check.Verdict = record.Caveats
		} else if result.Check.Verdict != record.Unverified {
			checks = slices.DeleteFunc(checks, check.FoundNothingToRun)
		}
		checks, witnesses = append(checks, result.Check), append(witnesses, result.Witnesses...)
	}
	draft.Report = record.Judge(checks, witnesses...)
	return draft, nil
}

// changedIn returns the names of the old definitions whose text a change alters.
// A change elsewhere in the file, such as of an import, may alter them all.
func changedIn(run *runs.Run, c shadow.Change) (names []string, err error) {
	language := check.LanguageOf(c.Path)
	if language == nil || !c.Old.Exists() || !c.New.Exists() || check.IsTest(c.Path) {
		return nil, nil
	}
	old, err := run.Text(run.Base, c.Path)
	if err != nil {
		return nil, err
	}
	now, err := run.Text(run.Base.With(c), c.Path)
	old, now = approvals.Plain(old), approvals.Plain(now)
	all := []string{}
	for _, d := range outline.Of(language, old) {
		if all = append(all, d.Name); d.Name != "" && !strings.Contains(now+"\n", strings.TrimSpace(old[d.Start:d.End])+"\n") {
			names = append(names, strings.Split(d.Name, ".")...)
		}
	}
	if names == nil {
		names = all
	}
	return names, err
}
