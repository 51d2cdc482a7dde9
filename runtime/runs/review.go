package runs

import (
	"fmt"
	"strings"

	"vouch/approvals"
	"vouch/runtime/record"
	"vouch/shell/shadow"
)

// Summary returns what the user should read before they answer a run: vouch's
// verdict, then the model's words, quoted so that they cannot pass for ours.
func Summary(run record.Run) string {
	var b strings.Builder
	quote := func(heading, text string) {
		fmt.Fprintln(&b, heading)
		for line := range strings.Lines(strings.TrimSpace(text)) {
			fmt.Fprintln(&b, "  |", strings.TrimRight(line, "\r\n"))
		}
	}
	switch {
	case run.State == record.Waiting:
		quote(fmt.Sprintf("Waiting for your approval (%s), because %s:", run.Approval.Kind, run.Approval.Reason), run.Approval.Subject)
	case run.State == record.Damaged:
		fmt.Fprintf(&b, "The run cannot be read: %s.\n", run.Text)
	case run.State == record.Errored:
		quote("The run failed:", run.Text)
	case run.State == record.Paused && run.Stop != "":
		fmt.Fprintf(&b, "Paused (%s): %s.\n", run.Stop, run.Text)
	case run.Report != nil && (run.Proposal != nil || run.State == record.Answered):
		b.WriteString(run.Report.Text())
	case run.State == record.Answered:
		b.WriteString("Nothing changed.\n")
	}
	for _, note := range Notes(run) {
		fmt.Fprintf(&b, "Note: %s\n", record.Line(note, 4000))
	}
	if run.Text != "" && run.State != record.Errored && run.State != record.Damaged && run.Stop == "" {
		quote("The model says:", run.Text)
	}
	if run.Usage.Input > 0 {
		fmt.Fprintf(&b, "Used: %s\n", run.Usage)
	}
	return record.Inert(b.String())
}

// Notes returns what a run's result leaves out: what no proposal can hold, and what the user has rejected.
func Notes(run record.Run) (notes []string) {
	if run.Proposal == nil && run.State != record.Answered {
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

// Review returns a patch that is headed by the run's summary. Each line of the
// heading is a comment, so none can be taken for part of the patch.
func (v View) Review() (string, error) {
	run := v.Run
	var b strings.Builder
	for line := range strings.Lines(Summary(run) + "Run " + run.ID + ": " + v.Title + "\nFor a revision, add a line that begins with \"vouch: \" and pick Reply on it.\n") {
		b.WriteString("# " + line)
	}
	diff, err := Diff(run)
	return b.String() + "\n" + record.Inert(diff), err
}

// Diff returns a run's proposal as a patch.
func Diff(run record.Run) (string, error) {
	var changes []shadow.Change
	if run.Proposal != nil {
		changes = run.Proposal.Changes
	}
	return approvals.Diff(Project(run.Base.Scope).Store, changes)
}
