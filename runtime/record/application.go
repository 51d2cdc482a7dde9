package record

import (
	"slices"

	"vouch/approvals"
	"vouch/shell/shadow"
)

// An Application is one apply of a run that has not been undone.
type Application struct {
	Written []shadow.Change    // what it did to the user's files
	Folders []approvals.Folder // those that it found around them

	// What the run held at the time, and holds again when later applies are undone.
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

// followApply keeps Applications in step with an event of the kind Entered,
// which has moved the run on from the state before.
func (r *Run) followApply(before State, e Event) {
	switch {
	case e.State == Applying && e.Changes != nil && r.Proposal != nil:
		begun := Application{e.Changes, e.Folders, r.Base, r.Proposal, r.Report, r.Text}
		// Copies of the run are in other hands, so the list is never changed in place.
		r.Applications = append(slices.Clip(r.Applications), begun)
	case before == Applying && (e.State == Proposed || e.State == Undone):
		r.dropLastApplication() // it has failed, and has been taken back
	case before == Applied && e.State == Rejected:
		r.revert() // format 1 records an undo in this way
	}
}

func (r *Run) dropLastApplication() {
	r.Applications = r.Applications[:max(0, len(r.Applications)-1)]
}

// revert records an undo. Later work that is unfinished stays as it is.
func (r *Run) revert() {
	shown := r.LastApplication()
	r.dropLastApplication()
	if shown == nil || r.State.Unfinished() && r.State != Applying {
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

// noteReport keeps the verdict on a merged result with the apply that it is for.
func (r *Run) noteReport() {
	if r.State == Applied && len(r.Applications) > 0 {
		r.Applications = slices.Clone(r.Applications)
		r.LastApplication().Report = r.Report
	}
}
