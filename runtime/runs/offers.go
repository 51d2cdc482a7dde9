package runs

// This file says what the user can do with a run now, and what each of those things is called.

import (
	"cmp"
	"fmt"
	"slices"

	"vouch/approvals"
	"vouch/runtime/record"
)

// A Control is something that the user can do with a run. Its value is the name by which editors' plugins know it.
type Control string

// The controls.
const (
	ControlReview  Control = "review"
	ControlApply   Control = "apply"
	ControlForce   Control = "force" // apply a draft that failed its checks
	ControlApprove Control = "approve"
	ControlAlways  Control = "always" // approve, and the same again for the rest of the run
	ControlDeny    Control = "deny"
	ControlReject  Control = "reject"
	ControlReply   Control = "reply"
	ControlSkip    Control = "skip" // take a draft without waiting for its checks
	ControlPause   Control = "pause"
	ControlResume  Control = "resume"
	ControlCancel  Control = "cancel"
	ControlRestart Control = "restart"
	ControlUndo    Control = "undo"
	ControlAdapt   Control = "adapt"   // write an adapter for a comparison
	ControlRemove  Control = "remove"  // delete a damaged run
	ControlDismiss Control = "dismiss" // stop being reminded of a run
)

var controlTitles = map[Control]string{
	ControlReview:  "Review",
	ControlApply:   "Apply",
	ControlForce:   "Keep the draft anyway",
	ControlApprove: "Approve",
	ControlAlways:  "Approve for this run",
	ControlDeny:    "Deny",
	ControlReject:  "Reject",
	ControlReply:   "Reply",
	ControlSkip:    "Skip the checks",
	ControlPause:   "Pause",
	ControlResume:  "Resume",
	ControlCancel:  "Cancel",
	ControlRestart: "Restart",
	ControlUndo:    "Undo",
	ControlAdapt:   "Write an adapter",
	ControlRemove:  "Remove",
	ControlDismiss: "Dismiss",
}

// An Offer is a control as the user is offered it.
type Offer struct {
	Control Control
	Title   string
	// Approval is the id of the proposal or question that the offer answers, if it answers one.
	Approval string
}

// Offer returns the offer of a control under its usual title.
func (c Control) Offer() Offer { return Offer{Control: c, Title: controlTitles[c]} }

func offersOf(controls ...Control) []Offer {
	var offers []Offer
	for _, control := range controls {
		offers = append(offers, control.Offer())
	}
	return offers
}

// Seen is what a front end knows of the user's dealings with a run, beyond what the journal has.
type Seen struct {
	// Approval is the one that the user last looked at. They answer what they saw, so that an answer
	// to a proposal which has been revised since is refused. If it is "", they answer the current one.
	Approval string
	// Conflict says that the last apply could not be merged with the user's changes.
	Conflict bool
}

// Answers returns the ways in which the user can settle a pending run. It reads nothing from the disk.
func (v View) Answers(seen Seen) []Offer {
	var offers []Offer
	switch v.Situation {
	case SituationAnswered:
		offers = offersOf(ControlDismiss)
	case SituationPlan:
		offers = offersOf(ControlApprove, ControlReject)
	case SituationTrust:
		offers = offersOf(ControlApprove, ControlDeny, ControlReject)
	case SituationQuestion:
		offers = offersOf(ControlApprove, ControlAlways, ControlDeny, ControlReject)
		switch v.Run.Approval.Kind {
		case approvals.Difference:
			offers = []Offer{
				{Control: ControlApprove, Title: "Accept"}, {Control: ControlDeny, Title: "Fix"}, ControlReject.Offer(),
			}
		case approvals.Layout:
			offers = offersOf(ControlApprove, ControlReject)
		default:
		}
	case SituationProposal, SituationFailedDraft, SituationHalfApplied:
		offers = v.proposalAnswers(seen)
	default:
		offers = offersOf(ControlResume, ControlDismiss)
	}
	for i := range offers {
		offers[i].Approval = cmp.Or(seen.Approval, ApprovalID(v.Run))
	}
	return offers
}

func (v View) proposalAnswers(seen Seen) []Offer {
	if seen.Conflict {
		redo := Offer{Control: ControlRestart, Title: "Redo on the new text"}
		return []Offer{redo, ControlApply.Offer(), ControlReject.Offer()}
	}
	if HasTasksLeft(v.Run) {
		return offersOf(ControlResume, v.ApplyControl(), ControlReject)
	}
	return offersOf(v.ApplyControl(), ControlReject)
}

// ApplyControl returns the control that takes the whole proposal: a draft that failed its checks must be forced.
func (v View) ApplyControl() Control {
	if v.Run.HasFailedDraft() {
		return ControlForce
	}
	return ControlApply
}

// Offers returns all that the user can do with the run now. The choice is what they have picked of its proposal.
// A task has no offers, because it is controlled through its parent.
func (v View) Offers(seen Seen, choice Choice) []Offer {
	if v.Run.Request.Parent != "" {
		return nil
	}
	if v.Situation == SituationDamaged {
		return offersOf(ControlRemove)
	}
	var offers []Offer
	if v.Run.State.Open() {
		offers = append(offersOf(ControlReview), withPartialApply(v.Answers(seen), choice)...)
	}
	return append(offers, offersOf(v.lifecycleControls()...)...)
}

// lifecycleControls returns the controls that answer no approval.
func (v View) lifecycleControls() []Control {
	run := v.Run
	if v.Situation == SituationRunning {
		if run.Drafted {
			return []Control{ControlSkip, ControlPause, ControlCancel, ControlRestart}
		}
		return []Control{ControlPause, ControlCancel, ControlRestart}
	}
	var controls []Control
	if v.Situation == SituationStopped {
		controls = append(controls, ControlResume, ControlCancel)
	}
	if run.State == record.Errored || run.State == record.Cancelled {
		controls = append(controls, ControlResume)
	}
	if run.LastApplication() != nil {
		controls = append(controls, ControlUndo)
	}
	if v.Situation != SituationHalfApplied && v.Result != ResultReport {
		controls = append(controls, ControlReply)
	}
	if v.OffersAdapter() {
		controls = append(controls, ControlAdapt)
	}
	return append(controls, ControlRestart)
}

// OffersAdapter reports whether the run is a finished comparison that an adapter may take further.
func (v View) OffersAdapter() bool {
	isComparison := v.Result == ResultReport && v.Situation == SituationAnswered
	return isComparison && v.Run.Report != nil && v.Run.Report.MayNeedAdapter()
}

// withPartialApply makes Apply say how much it takes once hunks are rejected. It is then
// offered for a failed draft too, because what is left is checked by itself and may pass.
func withPartialApply(offers []Offer, choice Choice) []Offer {
	i := slices.IndexFunc(offers, func(o Offer) bool { return o.Control == ControlApply || o.Control == ControlForce })
	if i < 0 || choice.Rejected == nil {
		return offers
	}
	total := len(choice.Accepted) + len(choice.Rejected)
	partial := Offer{
		Control:  ControlApply,
		Title:    fmt.Sprintf("Apply %d of %s", len(choice.Accepted), record.Count(total, "hunk")),
		Approval: offers[i].Approval,
	}
	if offers[i].Control == ControlForce {
		return slices.Insert(offers, i, partial)
	}
	offers[i] = partial
	return offers
}
