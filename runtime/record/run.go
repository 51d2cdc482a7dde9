package record

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"time"

	"vouch/approvals"
	"vouch/shell/shadow"
)

// A Run is what a journal's events add up to.
type Run struct {
	ID             string
	Began, Updated time.Time
	Size           int64 // of the journal, in bytes
	Request        Request
	Base           Base
	State          State
	Text           string // the model's answer, or why the run stopped
	Usage          Usage
	Approval       *approvals.Approval // the one that waits
	Proposal       *Proposal
	Report         *Report       // the latest: the proposal's, or a comparison's
	Applications   []Application // those that can be undone, the newest last
	Omitted        []shadow.Omission
	Typed          []string // the contents that events of that kind name
	Stop           string
	Turn           string          // the latest conversation
	Changes        []shadow.Change // the latest that the run has made, checked or not
	FollowUp       FollowUp
	Status         string        // what it last said of its progress
	Worked         time.Duration // until Updated
	Tasks          []Task
	Merged         []shadow.Change // the work of those that are done, in order
	Unsaved        bool
	Drafted        bool // the Proposal is still being checked
	Answers        []approvals.Answer
	Stages         map[string]json.RawMessage
}

// A FollowUp is the user's latest reply to a run.
type FollowUp struct {
	N     int // how many there have been
	Text  string
	Turn  string // the conversation that it continues
	Draft Proposal
}

// Stage returns the name of a stage for this follow-up.
func (f FollowUp) Stage(name string) string {
	if f.N == 0 {
		return name
	}
	return fmt.Sprint(name, "+", f.N)
}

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
	// The time until a run that was killed is resumed is no work.
	if r.State == Running && (e.Kind != Entered || e.State != Running) {
		r.Worked += e.Time.Sub(r.Updated)
	}
	r.Updated, r.Size, r.Status = e.Time, e.End, cmp.Or(e.Status(), r.Status)
	r.Usage = Usage{r.Usage.Input + e.Usage.Input, r.Usage.Output + e.Usage.Output, r.Usage.Cached + e.Usage.Cached, r.Usage.Cost + e.Usage.Cost}
	if r.Drafted && (e.Kind == Checked || e.Kind == Entered || e.Kind == Followed) {
		r.Drafted, r.Proposal, r.Report, r.Approval, r.Text = false, nil, nil, nil, ""
	}
	switch e.Kind {
	case Drafted:
		r.Drafted, r.Proposal, r.Report, r.Approval, r.Text = true, e.Proposal, &e.Proposal.Report, e.Approval, e.Text
	case Began:
		r.Began, r.Request, r.State = e.Time, *e.Request, Running
	case Captured:
		r.Base = *e.Base
	case Finished:
		r.Stages = maps.Clone(r.Stages) // copies of the run are in other hands
		r.Stages[e.Stage] = e.Result
	case Said:
		r.Turn = e.Turn
	case Tasked:
		r.Tasks = slices.Clone(r.Tasks) // copies of the run are in other hands
		for _, t := range e.Tasks {
			if i := slices.IndexFunc(r.Tasks, func(known Task) bool { return known.ID == t.ID }); i >= 0 {
				r.Tasks[i] = t
			} else {
				r.Tasks = append(r.Tasks, t)
			}
		}
		r.Merged = append(r.Merged, e.Changes...)
		r.Changes = r.Merged
	case Checkpoint:
		r.Changes = e.After(r.Changes)
	case Followed:
		r.FollowUp = FollowUp{r.FollowUp.N + 1, e.Text, r.Turn, *e.Proposal}
		r.Proposal, r.Report, r.Tasks, r.Merged = nil, nil, nil, nil
		r.Changes = e.Proposal.Changes
		r.Stages = map[string]json.RawMessage{}
		if e.Base != nil {
			r.Base = Base{}
			r.Omitted = nil
		}
	case Checked:
		r.Report = e.Report
		r.noteReport()
	case Reverted:
		r.revert()
	case LeftOut:
		r.followOmissions(e)
	case Typed:
		r.Typed = append(slices.Clip(r.Typed), e.Content)
	case Replied:
		r.Answers = append(r.Answers, *e.Answer)
	case Entered:
		before := r.State
		r.State, r.Stop = e.State, e.Stop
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
			r.Proposal, r.Report, r.Changes = e.Proposal, &e.Proposal.Report, e.Proposal.Changes
		}
		r.followApply(before, e)
	}
}

// Elapsed returns how long the run has been at work.
func (r Run) Elapsed() time.Duration {
	if r.State == Running {
		return r.Worked + time.Since(r.Updated)
	}
	return r.Worked
}

// Files returns the paths that the run's proposal changes.
func (r Run) Files() []string {
	files := []string{}
	if r.Proposal != nil {
		for _, c := range r.Proposal.Changes {
			files = append(files, c.Path)
		}
	}
	return files
}

// Places returns the absolute paths of the files in which the run is offered to
// the user: where it began, and the first hundred that its proposal changes.
func (r Run) Places() []string {
	places := []string{r.Request.Path}
	for _, file := range r.Files()[:min(len(r.Files()), 100)] {
		if path := r.Base.Scope.Abs(file); path != r.Request.Path {
			places = append(places, path)
		}
	}
	return places
}

// Verdict returns the run's latest verdict, or "" if it has none.
func (r Run) Verdict() Verdict {
	if r.Report == nil {
		return ""
	}
	return r.Report.Verdict
}
