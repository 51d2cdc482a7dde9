package runs

import (
	"strings"
	"testing"

	"vouch/approvals"
	"vouch/runtime/record"
	"vouch/shell/shadow"
)

var viewRecipes = Recipes{
	"ask":     {Result: ResultAnswer},
	"measure": {Result: ResultReport, Title: func(r record.Request) string { return r.Other }},
}

// runIn returns a run of the action "do" in a state, with edits made to it.
func runIn(state record.State, edits ...func(*record.Run)) record.Run {
	run := record.Run{ID: "abc", State: state, Status: "thinking"}
	run.Request = record.Request{Action: "do", Path: "/project/a.go", Text: "tidy"}
	for _, edit := range edits {
		edit(&run)
	}
	return run
}

func withVerdict(verdict record.Verdict) func(*record.Run) {
	return func(run *record.Run) {
		run.Report = new(record.Judge([]record.Check{{Name: record.Test, Verdict: verdict, Summary: "summary"}}))
	}
}

func withProposal(verdict record.Verdict, files ...string) func(*record.Run) {
	return func(run *record.Run) {
		withVerdict(verdict)(run)
		run.Approval = &approvals.Approval{ID: "current", Kind: approvals.Proposal}
		run.Proposal = &record.Proposal{Report: *run.Report}
		for _, file := range files {
			run.Proposal.Changes = append(run.Proposal.Changes, shadow.Change{Path: file})
		}
	}
}

func withApproval(kind approvals.Kind) func(*record.Run) {
	return func(run *record.Run) {
		run.Approval = &approvals.Approval{ID: "current", Kind: kind, Subject: "subject", Reason: "reason"}
	}
}

func withText(text string) func(*record.Run) { return func(run *record.Run) { run.Text = text } }

func withAction(name string) func(*record.Run) {
	return func(run *record.Run) { run.Request.Action = name }
}

func withApply(run *record.Run)      { run.Applications = []record.Application{{}} }
func withDraft(run *record.Run)      { run.Drafted = true }
func withParent(run *record.Run)     { run.Request.Parent = "def" }
func withTokenLimit(run *record.Run) { run.Stop = "tokens" }
func withFailedTask(run *record.Run) {
	run.Tasks = []record.Task{{ID: "first", State: record.TaskPending}}
}

var (
	passing = withProposal(record.Passed, "a.go")
	failing = withProposal(record.Failed, "a.go")
)

func controlsOf(offers []Offer) string {
	var names []string
	for _, offer := range offers {
		names = append(names, string(offer.Control))
	}
	return strings.Join(names, " ")
}

func TestOffersFollowTheStateOfTheRun(t *testing.T) {
	tests := []struct {
		name string
		run  record.Run
		want string
	}{
		{"running", runIn(record.Running, withApply), "pause cancel restart"},
		{"checking a draft", runIn(record.Running, withDraft), "skip pause cancel restart"},
		{"paused", runIn(record.Paused), "resume cancel reply restart"},
		{"interrupted", runIn(record.Interrupted), "resume cancel reply restart"},
		{"failed", runIn(record.Errored), "resume reply restart"},
		{"cancelled", runIn(record.Cancelled), "resume reply restart"},
		{"rejected", runIn(record.Rejected), "reply restart"},
		{"plan", runIn(record.Waiting, withApproval(approvals.Plan)), "review approve reject reply restart"},
		{"trust", runIn(record.Waiting, withApproval(approvals.Trust)), "review approve deny reject reply restart"},
		{
			"command", runIn(record.Waiting, withApproval(approvals.Command)),
			"review approve always deny reject reply restart",
		},
		{"proposal", runIn(record.Proposed, passing), "review apply reject reply restart"},
		{"failed draft", runIn(record.Proposed, failing), "review force reject reply restart"},
		{"tasks left", runIn(record.Proposed, failing, withFailedTask), "review resume force reject reply restart"},
		{"half applied", runIn(record.Applying, passing, withApply), "review apply reject undo restart"},
		{"applied", runIn(record.Applied, passing, withApply), "undo reply restart"},
		{"answered", runIn(record.Answered), "reply restart"},
		{"a report has nobody to reply to", runIn(record.Answered, withAction("measure")), "restart"},
		{"damaged", runIn(record.Damaged), "remove"},
		{"a task goes with its parent", runIn(record.Proposed, passing, withParent), ""},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			if got := controlsOf(viewRecipes.View(test.run).Offers(Seen{}, Choice{})); got != test.want {
				t.Errorf("got %q, want %q", got, test.want)
			}
		})
	}
}

func TestAnswersSettleAPendingRun(t *testing.T) {
	tests := []struct {
		name     string
		run      record.Run
		seen     Seen
		want     string
		approval string
	}{
		{"an answer", runIn(record.Answered), Seen{}, "dismiss", ""},
		{"a stopped run", runIn(record.Interrupted), Seen{}, "resume dismiss", ""},
		{"a proposal not yet seen", runIn(record.Proposed, passing), Seen{}, "apply reject", "current"},
		{"a revised proposal", runIn(record.Proposed, passing), Seen{Approval: "old"}, "apply reject", "old"},
		{"a conflict", runIn(record.Proposed, passing), Seen{Conflict: true}, "restart apply reject", "current"},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			answers := viewRecipes.View(test.run).Answers(test.seen)
			if got := controlsOf(answers); got != test.want {
				t.Errorf("got %q, want %q", got, test.want)
			}
			for _, answer := range answers {
				if answer.Approval != test.approval || answer.Title == "" {
					t.Errorf("got %+v, want a title and the approval %q", answer, test.approval)
				}
			}
		})
	}
}

func TestApplySaysHowManyHunksAreLeft(t *testing.T) {
	choice := Choice{Accepted: make([]approvals.Part, 2), Rejected: make([]approvals.Part, 1)}
	partial := Offer{Control: ControlApply, Title: "Apply 2 of 3 hunks", Approval: "current"}
	for verdict, want := range map[record.Verdict]string{
		record.Passed: "review apply reject reply restart",
		record.Failed: "review apply force reject reply restart",
	} {
		offers := viewRecipes.View(runIn(record.Proposed, withProposal(verdict, "a.go"))).Offers(Seen{}, choice)
		if controlsOf(offers) != want || offers[1] != partial {
			t.Errorf("%s: got %+v", verdict, offers)
		}
	}
}

func TestOutcomeSaysHowTheRunHasStopped(t *testing.T) {
	twoFiles := withProposal(record.Passed, "a.go", "b.go")
	report := runIn(record.Answered, withVerdict(record.Failed))
	tests := []struct {
		run  record.Run
		want Notice
	}{
		{runIn(record.Waiting, withApproval(approvals.Plan)), Notice{Text: "a plan waits for you", HasMore: true}},
		{runIn(record.Proposed, twoFiles), Notice{Text: "2 files: passed", HasMore: true}},
		{runIn(record.Proposed, failing), Notice{Text: "a.go: failed", Warning: true, HasMore: true}},
		{runIn(record.Applied, passing), Notice{Text: "applied a.go (passed)"}},
		{report, Notice{Text: report.Report.Headline(), Warning: true}},
		{runIn(record.Answered, withAction("ask")), Notice{Text: "the answer is ready", HasMore: true}},
		{runIn(record.Answered), Notice{Text: "nothing changed", HasMore: true}},
		{runIn(record.Paused, withTokenLimit, withText("no tokens")), Notice{Text: "paused: no tokens", Warning: true}},
		{runIn(record.Cancelled), Notice{Text: "cancelled"}},
	}
	for _, test := range tests {
		if got := viewRecipes.View(test.run).Outcome(); got != test.want {
			t.Errorf("got %+v, want %+v", got, test.want)
		}
	}
}

func TestReminderSaysWhatAPendingRunWaitsFor(t *testing.T) {
	tests := []struct {
		run     record.Run
		prefix  string
		warning bool
	}{
		{runIn(record.Answered, withText("it adds")), "The model says: it adds", false},
		{runIn(record.Interrupted), "A run is interrupted, and can be resumed: do: tidy", false},
		{runIn(record.Waiting, withApproval(approvals.Plan)), "A plan waits for review: reason", false},
		{runIn(record.Waiting, withApproval(approvals.Command)), "Approve a command? subject", true},
		{runIn(record.Proposed, passing), "A proposal for a.go waits for review. Verdict passed", false},
		{runIn(record.Proposed, failing), "A draft of a.go waits for review. It failed", true},
	}
	for _, test := range tests {
		got := viewRecipes.View(test.run).Reminder()
		if !IsPending(test.run) || !strings.HasPrefix(got.Text, test.prefix) || got.Warning != test.warning {
			t.Errorf("got %+v, want a pending run, %q and a warning %v", got, test.prefix, test.warning)
		}
	}
}

func TestAProblemReplacesTheStatusAndTheAnswer(t *testing.T) {
	tests := []struct {
		run                     record.Run
		status, problem, answer string
	}{
		{runIn(record.Answered, withText("text")), "thinking", "", "text"},
		{runIn(record.Errored, withText("text")), "text", "text", ""},
		{runIn(record.Damaged, withText("text")), "text", "text", ""},
		{runIn(record.Paused, withTokenLimit, withText("text")), "text", "text", ""},
	}
	for _, test := range tests {
		v := viewRecipes.View(test.run)
		if v.Status() != test.status || v.Problem() != test.problem || v.Answer() != test.answer {
			t.Errorf("%s: status %q, problem %q, answer %q", v.State, v.Status(), v.Problem(), v.Answer())
		}
	}
}

func TestTitleComesFromTheNameTheActionOrTheRequest(t *testing.T) {
	for want, request := range map[string]record.Request{
		"first task":   {Action: "measure", Name: "first task", Other: "its own"},
		"its own":      {Action: "measure", Other: "its own"},
		"measure a.go": {Action: "measure", Path: "/project/a.go"},
		"do: tidy":     {Action: "do", Path: "/project/a.go", Text: "tidy"},
	} {
		if got := viewRecipes.Title(request); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
