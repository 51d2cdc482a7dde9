package record

import (
	"slices"

	"vouch/approvals"
	"vouch/shell/shadow"
)

// An Application is one apply of a run that has not been undone.
type Application struct {
	Written []shadow.Change    // what it did to the user's files
	Folders []approvals.Folder // the folders that it found around those files

	// The run's fields at the time of the apply. They are restored when later applies are undone.
	Base     Base
	Proposal *Proposal
	Report   *Report
	Text     string
}

// LastApplication returns the apply that an undo would take back, or nil.
func (r Run) LastApplication() *Application {
	if len(r.Applications) == 0 {
		return nil
	}
	return &r.Applications[len(r.Applications)-1]
}

// updateApplications keeps Applications in step with an Entered event. The run's state was before until that event.
func (r *Run) updateApplications(before State, e Event) {
	switch {
	case e.State == Applying && e.Changes != nil && r.Proposal != nil:
		r.Applications = append(slices.Clip(r.Applications), Application{
			Written:  e.Changes,
			Folders:  e.Folders,
			Base:     r.Base,
			Proposal: r.Proposal,
			Report:   r.Report,
			Text:     r.Text,
		})
	case before == Applying && (e.State == Proposed || e.State == Undone):
		r.dropLastApplication() // the apply failed, and was rolled back
	case before == Applied && e.State == Rejected:
		r.revert() // format 1 records an undo in this way
	}
}

func (r *Run) dropLastApplication() {
	if len(r.Applications) > 0 {
		r.Applications = r.Applications[:len(r.Applications)-1]
	}
}

// revert records an undo. The run then shows the apply before the undone one or, if there is none, the undone one.
// A run that has gone on to later work, and not finished it, goes on showing that work.
func (r *Run) revert() {
	shown := r.LastApplication()
	r.dropLastApplication()
	hasLaterWork := r.State.Unfinished() && r.State != Applying
	if shown == nil || hasLaterWork {
		return
	}
	r.State = Undone
	if earlier := r.LastApplication(); earlier != nil {
		r.State = Applied
		shown = earlier
	}
	r.Base = shown.Base
	r.Proposal = shown.Proposal
	r.Report = shown.Report
	r.Text = shown.Text
	r.Changes = shown.Proposal.Changes
	r.Approval = nil
	r.Unsaved = false
}

// updateAppliedReport stores the run's report with its last apply. An apply that was merged with the user's edits is
// checked again afterwards, and that verdict must come back if a later apply is undone.
func (r *Run) updateAppliedReport() {
	if r.State == Applied && len(r.Applications) > 0 {
		r.Applications = slices.Clone(r.Applications)
		r.LastApplication().Report = r.Report
	}
}
