package actions

import (
	"context"
	"slices"
	"strings"

	"vouch/runtime/lang"
	"vouch/runtime/record"
	"vouch/runtime/runs"
	"vouch/shell/shadow"
)

// bugPrefix is how the model says that a test of its own is right to fail.
const bugPrefix = "BUG:"

func writeTests(ctx context.Context, run *runs.Run) (runs.Draft, error) {
	task := "Write tests for " + describePlace(run) +
		", the way that the project's other tests are written, and run them. Change nothing but tests. " +
		"If a test fails because the code is wrong, keep it, and begin your last message with " +
		bugPrefix + " and what is wrong. "
	return change(ctx, run, task+run.Request.Text)
}

// checkTests adds to the project's checks that some new test must have run. A new test that fails
// is only a caveat if the model says that it has found a bug, and has changed nothing but tests.
func checkTests(ctx context.Context, run *runs.Run, draft runs.Draft) (runs.Draft, error) {
	draft, err := checkChanges(ctx, run, draft)
	checks := draft.Report.Checks
	onlyTests := !slices.ContainsFunc(draft.Changes, func(c shadow.Change) bool { return !lang.IsTest(c.Path) })
	claimsBug := strings.HasPrefix(strings.TrimSpace(draft.Answer), bugPrefix)

	newTests := 0
	for i, c := range checks {
		newTests += c.Tests.New
		if onlyTests && claimsBug && onlyNewTestsFail(c) {
			checks[i].Verdict = record.Caveats
			checks[i].Summary += ", which the model takes for a bug in the code"
		}
	}
	switch {
	case newTests == 0 && slices.ContainsFunc(checks, testRunnerWorked):
		checks = append(checks, record.Check{Name: record.Test, Verdict: record.Failed, Summary: "no new test ran"})
	case !onlyTests:
		const summary = "files other than tests changed too"
		checks = append(checks, record.Check{Name: record.Test, Verdict: record.Caveats, Summary: summary})
	}
	draft.Report = record.Judge(checks)
	return draft, err
}

func onlyNewTestsFail(c record.Check) bool {
	return c.Tests.Broken > 0 && c.Tests.Broken == c.Tests.NewFailing
}

// testRunnerWorked reports whether a check has run the project's tests, even if it found none.
func testRunnerWorked(c record.Check) bool {
	return c.Name == record.Test && (c.Verdict != record.Unverified || foundNothingToRun(c))
}

func foundNothingToRun(c record.Check) bool {
	return c.Cause == record.NothingToRun
}
