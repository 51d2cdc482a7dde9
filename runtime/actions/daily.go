package actions

import (
	"context"
	"slices"
	"strings"

	"vouch/runtime/check"
	"vouch/runtime/config"
	"vouch/runtime/record"
	"vouch/runtime/runs"
	"vouch/shell/shadow"
)

func fix(ctx context.Context, run *runs.Run) (runs.Draft, error) {
	return change(ctx, run, "Fix the problem in "+where(run)+", at its cause and without silencing it. "+run.Request.Text)
}

// foundBug is how the model says that a test of its own is right to fail.
const foundBug = "BUG:"

func writeTests(ctx context.Context, run *runs.Run) (runs.Draft, error) {
	return change(ctx, run, "Write tests for "+where(run)+", the way that the project's other tests are written, and run them. Change nothing but tests. "+
		"If a test fails because the code is wrong, keep it, and begin your last message with "+foundBug+" and what is wrong. "+run.Request.Text)
}

// checkTests demands new tests that run. That one fails is a finding, and no
// fault, if the model says so and has touched nothing else.
func checkTests(ctx context.Context, run *runs.Run, draft runs.Draft) (runs.Draft, error) {
	draft, err := checkChanges(ctx, run, draft)
	checks, added := draft.Report.Checks, 0
	onlyTests := !slices.ContainsFunc(draft.Changes, func(c shadow.Change) bool { return !check.IsTest(c.Path) })
	for i, c := range checks {
		if added += c.Tests.New; c.Tests.Broken > 0 && c.Tests.Broken == c.Tests.NewFailing && onlyTests && strings.HasPrefix(strings.TrimSpace(draft.Answer), foundBug) {
			checks[i].Verdict, checks[i].Summary = record.Caveats, c.Summary+", which the model takes for a bug in the code"
		}
	}
	ran := slices.ContainsFunc(checks, func(c record.Check) bool {
		return c.Name == record.Test && (c.Verdict != record.Unverified || check.FoundNothingToRun(c))
	})
	if added == 0 && ran {
		checks = append(checks, record.Check{Name: record.Test, Verdict: record.Failed, Summary: "no new test ran"})
	} else if !onlyTests {
		checks = append(checks, record.Check{Name: record.Test, Verdict: record.Caveats, Summary: "files other than tests changed too"})
	}
	draft.Report = record.Judge(checks)
	return draft, err
}

func explain(ctx context.Context, run *runs.Run) (runs.Draft, error) {
	q := runs.Question{Stage: "explain", Turn: "explain", Tools: true, ReadOnly: true,
		System: "You explain code to the engineer who has it open. Read what you need, then answer briefly and concretely. Say so where you are unsure."}
	q.Prompt = requestPrompt(run, "Explain "+where(run)+". "+run.Request.Text)
	if f := run.State().FollowUp; f.N > 0 {
		q.Stage = f.Stage(q.Stage)
		q.Prompt = strings.Join(append(mentionedFiles(run, f.Text), f.Text), "\n\n")
	}
	response, err := run.Ask(ctx, q)
	if response.Cut {
		run.Warn("the answer was cut off at the model's token limit: reply to have it go on")
	}
	return runs.Draft{Answer: response.Text}, err
}

// own carries out one of the actions in the settings.
func own(ctx context.Context, run *runs.Run) (runs.Draft, error) {
	i := slices.IndexFunc(run.Settings.Actions, func(a config.Action) bool { return a.Title == run.Request.Name })
	if i < 0 {
		return runs.Draft{}, config.Setupf("there is no action %q: the actions are do, fix, test, refactor, explain and those in the settings", run.Request.Name)
	}
	return change(ctx, run, run.Settings.Actions[i].Prompt+"\n\nThis is about "+where(run)+". "+run.Request.Text)
}
