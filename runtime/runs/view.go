package runs

// This file says what a run looks like: its title, its status, and the lines that announce it. offers.go says what
// the user can do with it. Front ends render a View, and work none of this out for themselves.

import (
	"cmp"
	"fmt"
	"path/filepath"

	"vouch/approvals"
	"vouch/runtime/record"
)

// Bounds, in characters, on the lines of a view.
const (
	maxTitle  = 80
	maxStatus = 400
)

// A Result is what the runs of an action produce.
type Result int

const (
	// ResultChanges is a proposal. A run that ends without one has found nothing to change.
	ResultChanges Result = iota
	// ResultAnswer is the model's answer to a question.
	ResultAnswer
	// ResultReport is a verdict alone. No model takes part, so there is nobody to reply to.
	ResultReport
	// ResultAdapter is the proposal of an adapter, with the verdict of a comparison through it.
	ResultAdapter
)

// A Situation is a run's state, divided by what the user would do next.
type Situation string

// The situations of a run.
const (
	SituationRunning      Situation = "running"
	SituationStopped      Situation = "stopped"  // paused or interrupted
	SituationPlan         Situation = "plan"     // waits for the approval of a plan
	SituationTrust        Situation = "trust"    // waits for the project's settings to be trusted
	SituationQuestion     Situation = "question" // waits for the approval of a command, an install or a difference
	SituationProposal     Situation = "proposal"
	SituationFailedDraft  Situation = "failed draft" // a proposal that failed its checks
	SituationHalfApplied  Situation = "half applied"
	SituationApplied      Situation = "applied"
	SituationPartlyUndone Situation = "partly undone"
	SituationAnswered     Situation = "answered"
	SituationDamaged      Situation = "damaged"
	SituationEnded        Situation = "ended" // failed, cancelled, rejected or undone
)

// A View is a run as every front end shows it.
type View struct {
	Run   record.Run
	Title string
	// State is the run's state as the user's files have it, which after an apply may differ from the journal's.
	State     record.State
	Situation Situation
	Result    Result
}

// View returns the view of a run. It reads the disk only for a run that has been applied.
func (recipes Recipes) View(run record.Run) View {
	state := ShownState(run)
	return View{
		Run:       run,
		Title:     recipes.Title(run.Request),
		State:     state,
		Situation: situationOf(run, state),
		Result:    recipes[run.Request.Action].Result,
	}
}

// Title says in a few words what a run was asked for, in the way of its action.
func (recipes Recipes) Title(r record.Request) string {
	// A task has its parent's action, and a name of its own.
	if titleOf := recipes[r.Action].Title; titleOf != nil && r.Name == "" {
		if title := titleOf(r); title != "" {
			return record.OneLine(title, maxTitle)
		}
	}
	return defaultTitle(r)
}

// defaultTitle returns the title of a run whose action has no way of its own to give one.
func defaultTitle(r record.Request) string {
	title := r.Action + " " + filepath.Base(r.Path)
	switch {
	case r.Name != "":
		title = r.Name
	case r.Text != "":
		title = r.Action + ": " + r.Text
	}
	return record.OneLine(title, maxTitle)
}

func situationOf(run record.Run, state record.State) Situation {
	switch state {
	case record.Running:
		return SituationRunning
	case record.Paused, record.Interrupted:
		return SituationStopped
	case record.Waiting:
		return situationOfApproval(run.Approval.Kind)
	case record.Proposed:
		if run.HasFailedDraft() {
			return SituationFailedDraft
		}
		return SituationProposal
	case record.Applying:
		return SituationHalfApplied
	case record.Applied:
		return SituationApplied
	case record.PartlyUndone:
		return SituationPartlyUndone
	case record.Answered:
		return SituationAnswered
	case record.Damaged:
		return SituationDamaged
	}
	return SituationEnded
}

func situationOfApproval(kind approvals.Kind) Situation {
	switch kind {
	case approvals.Plan:
		return SituationPlan
	case approvals.Trust:
		return SituationTrust
	}
	return SituationQuestion
}

// hasProblem reports whether a run's text says why it has stopped. Otherwise the text is the model's answer.
func hasProblem(run record.Run) bool {
	return run.State == record.Errored || run.State == record.Damaged || run.Stop != ""
}

// Problem returns why the run has failed, cannot be read, or has stopped at a limit. It is "" for any other run.
func (v View) Problem() string {
	if !hasProblem(v.Run) {
		return ""
	}
	return v.Run.Text
}

// Answer returns the model's last message, or "" if the run has a problem instead.
func (v View) Answer() string {
	if hasProblem(v.Run) {
		return ""
	}
	return v.Run.Text
}

// Status returns one line: the run's problem if it has one, or else what it last said of its progress.
func (v View) Status() string {
	if hasProblem(v.Run) {
		return record.OneLine(v.Run.Text, maxStatus)
	}
	return v.Run.Status
}

// IsPending reports whether the run has something for the user to answer, resume or read.
func IsPending(run record.Run) bool {
	if run.State == record.Answered {
		return run.Text != ""
	}
	return run.State != record.Running && run.State.Unfinished()
}

// A Notice is one line about a run. Its text may quote the model or the project, so a front end must sanitise it.
type Notice struct {
	Text    string
	Warning bool
	// HasMore says that the run's review shows what the line only mentions.
	HasMore bool
}

// Outcome says how the run has come out, for a message at the moment when it stops.
func (v View) Outcome() Notice {
	run := v.Run
	notice := Notice{Warning: run.Verdict() == record.Failed}
	switch {
	case run.State == record.Waiting:
		notice.Text = run.Approval.Kind.WithArticle() + " waits for you"
		notice.HasMore = true
	case run.State == record.Proposed && run.Proposal.IsAdapter:
		notice.Text = fmt.Sprintf("an adapter is ready. The port's verdict through it: %s", run.Verdict())
		notice.HasMore = true
	case run.State == record.Proposed:
		notice.Text = fmt.Sprintf("%s: %s", v.describeFiles(), run.Verdict())
		notice.HasMore = true
	case run.State == record.Applied:
		notice.Text = fmt.Sprintf("applied %s (%s)", v.describeFiles(), run.Verdict())
	case run.State == record.Answered && run.Report != nil:
		notice.Text = run.Report.Headline()
	case run.State == record.Answered && v.Result == ResultAnswer:
		notice.Text = "the answer is ready"
		notice.HasMore = true
	case run.State == record.Answered:
		notice.Text = "nothing changed"
		notice.HasMore = true
	case run.Stop != "":
		notice.Text = "paused: " + run.Text
		notice.Warning = true
	default:
		notice.Text = string(run.State)
	}
	return notice
}

// Reminder says what a pending run waits for, for a line that stays until the user has dealt with it.
func (v View) Reminder() Notice {
	run := v.Run
	switch v.Situation {
	case SituationAnswered:
		return Notice{Text: "The model says: " + run.Text}
	case SituationPlan:
		return Notice{Text: "A plan waits for review: " + run.Approval.Reason}
	case SituationTrust, SituationQuestion:
		text := fmt.Sprintf("Approve %s? %s", run.Approval.Kind.WithArticle(), run.Approval.Subject)
		return Notice{Text: text, Warning: true}
	case SituationProposal, SituationFailedDraft, SituationHalfApplied:
		files := v.describeFiles()
		headline := run.Report.Headline()
		if run.Proposal.IsAdapter {
			return Notice{Text: "An adapter waits for review. The port's verdict through it is " + headline}
		}
		if run.Verdict() == record.Failed {
			return Notice{Text: fmt.Sprintf("A draft of %s waits for review. It %s", files, headline), Warning: true}
		}
		return Notice{Text: fmt.Sprintf("A proposal for %s waits for review. Verdict %s", files, headline)}
	}
	return Notice{Text: fmt.Sprintf("A run is %s, and can be resumed: %s", run.State, cmp.Or(run.Text, v.Title))}
}

// describeFiles names the files of the proposal in a word or two. A translation is known by its main file.
func (v View) describeFiles() string {
	files := v.Run.Files()
	switch {
	case len(files) > 1 && v.Run.Request.To == "":
		return record.Count(len(files), "file")
	case v.Run.Proposal.Main != "":
		return filepath.Base(v.Run.Proposal.Main)
	}
	return filepath.Base(files[0])
}

// MainPath returns the absolute path of the file to show once a run's proposal is applied, or "".
func MainPath(run record.Run) string {
	if run.Proposal == nil || run.Proposal.Main == "" {
		return ""
	}
	return run.Base.Scope.Abs(run.Proposal.Main)
}

// WitnessPath returns the absolute path of the file that a witness of a run is shown in, or "".
func WitnessPath(run record.Run, w record.Witness) string {
	if w.File != "" {
		return run.Base.Scope.Abs(w.File)
	}
	return cmp.Or(MainPath(run), run.Request.Other)
}

// ApprovalID returns the id of the proposal or the question that a run waits with, or "".
func ApprovalID(run record.Run) string {
	if run.Approval == nil {
		return ""
	}
	return run.Approval.ID
}
