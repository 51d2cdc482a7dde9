package runs

// This file has the longer texts about a run: its summary, its notes, and its review.

import (
	"fmt"
	"strings"

	"vouch/approvals"
	"vouch/runtime/record"
	"vouch/shell/shadow"
)

// maxNote bounds the characters of one note in a summary.
const maxNote = 4000

// Summary returns what the user should read before they answer a run: vouch's
// verdict, then the model's words, quoted so that they cannot pass for ours.
func Summary(run record.Run) string {
	var b strings.Builder
	b.WriteString(summaryHead(run))
	for _, note := range Notes(run) {
		fmt.Fprintf(&b, "Note: %s\n", record.OneLine(note, maxNote))
	}
	if run.Text != "" && !hasProblem(run) {
		b.WriteString(quote("The model says:", run.Text))
	}
	if run.Usage.Input > 0 {
		fmt.Fprintf(&b, "Used: %s\n", run.Usage)
	}
	return record.EscapeControls(b.String())
}

// summaryHead returns the question that a run asks, its problem, or its verdict.
func summaryHead(run record.Run) string {
	switch {
	case run.State == record.Waiting:
		heading := fmt.Sprintf("Waiting for your approval (%s), because %s:", run.Approval.Kind, run.Approval.Reason)
		return quote(heading, run.Approval.Subject)
	case run.State == record.Damaged:
		return fmt.Sprintf("The run cannot be read: %s.\n", run.Text)
	case run.State == record.Errored:
		return quote("The run failed:", run.Text)
	case run.State == record.Paused && run.Stop != "":
		return fmt.Sprintf("Paused (%s): %s.\n", run.Stop, run.Text)
	case run.Report != nil && hasResult(run):
		return run.Report.Text()
	case run.State == record.Answered:
		return "Nothing changed.\n"
	}
	return ""
}

// hasResult reports whether a run has a proposal, or has ended without one.
func hasResult(run record.Run) bool { return run.Proposal != nil || run.State == record.Answered }

// quote returns a heading, and text beneath it with a bar before each line.
func quote(heading, text string) string {
	var b strings.Builder
	fmt.Fprintln(&b, heading)
	for line := range strings.Lines(strings.TrimSpace(text)) {
		fmt.Fprintln(&b, "  |", strings.TrimRight(line, "\r\n"))
	}
	return b.String()
}

// Notes returns what a run's result leaves out: what no proposal can hold, and what the user has rejected.
func Notes(run record.Run) (notes []string) {
	if !hasResult(run) {
		return nil
	}
	for _, phrase := range record.DescribeOmissions(run.LeftOutOf(run.Changes)) {
		notes = append(notes, "left out: "+phrase)
	}
	choice, err := ChoiceOf(run)
	if err != nil {
		notes = append(notes, err.Error())
	} else if choice.Rejected != nil {
		notes = append(notes, "rejected in a review, and so not applied: "+choice.describe())
	}
	return notes
}

const replyHint = "For a revision, add a line that begins with \"vouch: \" and pick Reply on it.\n"

// Review returns a patch that is headed by the run's summary. Each line of the
// heading is a comment, so none can be taken for part of the patch.
func (v View) Review() (string, error) {
	heading := fmt.Sprintf("%sRun %s: %s\n%s", Summary(v.Run), v.Run.ID, v.Title, replyHint)
	var b strings.Builder
	for line := range strings.Lines(heading) {
		b.WriteString("# " + line)
	}
	diff, err := Diff(v.Run)
	return b.String() + "\n" + record.EscapeControls(diff), err
}

// Diff returns a run's proposal as a patch.
func Diff(run record.Run) (string, error) {
	var changes []shadow.Change
	if run.Proposal != nil {
		changes = run.Proposal.Changes
	}
	return approvals.Diff(Project(run.Base.Scope).Store, changes)
}
