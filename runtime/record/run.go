package record

import (
	"encoding/json"
	"fmt"
	"time"

	"vouch/approvals"
	"vouch/shell/shadow"
)

// A Run is the state that a journal's events add up to.
type Run struct {
	ID      string
	Request Request
	Base    Base

	State   State
	Text    string // the model's answer, or why the run stopped
	Stop    string // the limit at which the run paused, if any
	Status  string // the latest line of progress
	Began   time.Time
	Updated time.Time     // the time of the last event
	Worked  time.Duration // the time spent running, up to Updated
	Size    int64         // of the journal, in bytes
	Usage   Usage

	Changes  []shadow.Change   // the latest that the run has made, checked or not
	Omitted  []shadow.Omission // what its shadows hold that cannot be proposed
	Proposal *Proposal
	Drafted  bool    // the Proposal is still being checked
	Report   *Report // the latest: the proposal's, or a comparison's

	Approval     *approvals.Approval // the one that waits for the user
	Answers      []approvals.Answer  // to earlier approvals
	Applications []Application       // the applies that can be undone, the newest last
	Unsaved      bool                // it was applied to buffers, which the user may yet discard

	Turn     string                     // the name of the latest conversation
	FollowUp FollowUp                   // the user's latest reply
	Stages   map[string]json.RawMessage // the result of each finished stage, by name
	Typed    []string                   // the hashes of the user's texts as they were before masking

	Tasks  []Task
	Merged []shadow.Change // the work of the tasks that are done, in order
}

// A FollowUp is the user's latest reply to a run.
type FollowUp struct {
	N     int // how many there have been
	Text  string
	Turn  string   // the conversation that it continues
	Draft Proposal // what the user replied to
}

// Stage returns a stage's name with the follow-up's number, so that it differs from the same stage before the reply.
func (f FollowUp) Stage(name string) string {
	if f.N == 0 {
		return name
	}
	return fmt.Sprint(name, "+", f.N)
}

// Elapsed returns how long the run has spent running.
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

// maxPlaces bounds the changed files in which a run is offered.
const maxPlaces = 100

// Places returns the absolute paths of the files in which the run is offered to the user: where it began, and the
// first maxPlaces that its proposal changes.
func (r Run) Places() []string {
	places := []string{r.Request.Path}
	if r.Request.From != "" {
		places = append(places, r.Request.Other) // an adapter is asked for in the port
	}
	files := r.Files()
	for _, file := range files[:min(len(files), maxPlaces)] {
		if path := r.Base.Scope.Abs(file); path != r.Request.Path {
			places = append(places, path)
		}
	}
	return places
}

// HasFailedDraft reports whether the verdict is against the run's changes, so that it takes force to apply them.
func (r Run) HasFailedDraft() bool {
	return r.Verdict() == Failed && (r.Proposal == nil || !r.Proposal.IsAdapter)
}

// Verdict returns the run's latest verdict, or "" if it has none.
func (r Run) Verdict() Verdict {
	if r.Report == nil {
		return ""
	}
	return r.Report.Verdict
}
