package record

// This file replays events onto a Run.
//
// A Run is passed around by value, and its copies share their maps and slices. So nothing here changes an entry of
// either in place: it works on a clone.

import (
	"encoding/json"
	"maps"
	"slices"
)

// Fold returns the run that events describe.
func Fold(id string, events []Event) Run {
	r := Run{ID: id, Stages: map[string]json.RawMessage{}}
	for _, e := range events {
		r.Add(e)
	}
	return r
}

// Add brings r up to date with one more event.
func (r *Run) Add(e Event) {
	r.updateProgress(e)
	if r.Drafted && supersedesDraft(e) {
		r.withdrawDraft()
	}
	switch e.Kind {
	case Began:
		r.Began = e.Time
		r.Request = *e.Request
		r.State = Running
	case Captured:
		r.Base = *e.Base
	case Finished:
		r.Stages = maps.Clone(r.Stages)
		r.Stages[e.Stage] = e.Result
	case Said:
		r.Turn = e.Turn
	case Tasked:
		r.updateTasks(e)
	case Checkpoint:
		r.Changes = e.ChangesAfter(r.Changes)
	case Followed:
		r.startFollowUp(e)
	case Drafted:
		r.offerDraft(e)
	case Checked:
		r.Report = e.Report
		r.updateAppliedReport()
	case Reverted:
		r.revert()
	case LeftOut:
		r.updateOmissions(e)
	case Typed:
		r.Typed = append(slices.Clip(r.Typed), e.Content)
	case Replied:
		r.Answers = append(r.Answers, *e.Answer)
	case Entered:
		r.enterState(e)
	}
}

// updateProgress updates the fields that an event of any kind affects.
func (r *Run) updateProgress(e Event) {
	// A killed run stays Running in its journal until it is resumed. That gap is not time spent working.
	isResumed := e.Kind == Entered && e.State == Running
	if r.State == Running && !isResumed {
		r.Worked += e.Time.Sub(r.Updated)
	}
	r.Updated = e.Time
	r.Size = e.End
	r.Usage.add(e.Usage)
	if status := e.Status(); status != "" {
		r.Status = status
	}
}

// offerDraft shows a draft as the proposal while its checks run.
func (r *Run) offerDraft(e Event) {
	r.Drafted = true
	r.Proposal = e.Proposal
	r.Report = &e.Proposal.Report
	r.Approval = e.Approval
	r.Text = e.Text
}

// supersedesDraft reports whether an event means that the checks of an offered draft are no longer running.
func supersedesDraft(e Event) bool {
	return e.Kind == Checked || e.Kind == Entered || e.Kind == Followed
}

// withdrawDraft reverses offerDraft.
func (r *Run) withdrawDraft() {
	r.Drafted = false
	r.Proposal = nil
	r.Report = nil
	r.Approval = nil
	r.Text = ""
}

// updateTasks replaces or adds the event's tasks, and adds any work that has been merged.
func (r *Run) updateTasks(e Event) {
	r.Tasks = slices.Clone(r.Tasks)
	for _, task := range e.Tasks {
		i := slices.IndexFunc(r.Tasks, func(known Task) bool { return known.ID == task.ID })
		if i >= 0 {
			r.Tasks[i] = task
		} else {
			r.Tasks = append(r.Tasks, task)
		}
	}
	r.Merged = append(r.Merged, e.Changes...)
	r.Changes = r.Merged
}

// startFollowUp records the user's reply, and clears the results of the work before it.
func (r *Run) startFollowUp(e Event) {
	r.FollowUp = FollowUp{N: r.FollowUp.N + 1, Text: e.Text, Turn: r.Turn, Draft: *e.Proposal}
	r.Changes = e.Proposal.Changes
	r.Proposal = nil
	r.Report = nil
	r.Tasks = nil
	r.Merged = nil
	r.Stages = map[string]json.RawMessage{}
	if e.Base != nil { // a new snapshot is to be taken, and a Captured event will bring it
		r.Base = Base{}
		r.Omitted = nil
	}
}

// enterState applies an Entered event. A field that the event leaves empty mostly keeps its value.
func (r *Run) enterState(e Event) {
	before := r.State
	r.State = e.State
	r.Stop = e.Stop
	if e.State != Applying {
		r.Unsaved = e.Unsaved
	}
	if e.Approval != nil || !e.State.Open() {
		r.Approval = e.Approval
	}
	if e.Text != "" || e.State == Running {
		r.Text = e.Text
	}
	if e.Proposal != nil {
		r.Proposal = e.Proposal
		r.Report = &e.Proposal.Report
		r.Changes = e.Proposal.Changes
	}
	r.updateApplications(before, e)
}
