// Package approvals stands between a proposal and the user's files: it decides
// what must be asked, shows changes as a diff, merges them onto the current
// text, and writes them.
package approvals

import (
	"fmt"

	"vouch/shell/shadow"
)

// A Kind is what an approval is for.
type Kind string

// The kinds of approval.
const (
	Proposal Kind = "proposal"
	Plan     Kind = "plan"
	Command  Kind = "command"
	Install  Kind = "install"
	Trust    Kind = "trust" // of a project's settings
	// Difference is one between an original and its translation, which the model wants to have accepted.
	Difference Kind = "difference"
	// Layout is what a package will be translated into.
	Layout Kind = "layout"
)

// WithArticle returns the kind for a sentence: "a command", "an install".
func (k Kind) WithArticle() string {
	switch k {
	case Install:
		return "an install"
	case Trust:
		return "a project's settings file"
	}
	return "a " + string(k)
}

// approvalIDLength is how many hex digits of the hash make an approval's ID.
const approvalIDLength = 12

// An Approval is a question that waits for the user.
type Approval struct {
	ID      string `json:"id"`
	Kind    Kind   `json:"kind"`
	Subject string `json:"subject"` // what would be done, in full
	Reason  string `json:"reason,omitempty"`
}

// New returns the approval of subject on one occasion. Its ID is a hash of
// both, so an answer never covers something that the user has not seen.
func New(kind Kind, occasion, subject, reason string) Approval {
	hash := shadow.Hash(fmt.Appendf(nil, "%s %q %q", kind, occasion, subject))
	return Approval{ID: hash[:approvalIDLength], Kind: kind, Subject: subject, Reason: reason}
}

// An Answer is what the user said to an approval.
type Answer struct {
	Approval string `json:"approval"` // its ID
	Yes      bool   `json:"yes"`
	Reason   string `json:"reason,omitempty"` // of a no, for the model
	Always   bool   `json:"always,omitempty"` // the yes covers Subject for the rest of the run
	Subject  string `json:"subject,omitempty"`
}

// Pending is the error of work that must wait for an answer.
type Pending struct{ Approval }

func (p *Pending) Error() string { return "waiting for approval: " + p.Subject }

// Denied is the error of work that the user has refused.
type Denied struct{ Reason string }

func (d *Denied) Error() string {
	if d.Reason == "" {
		return "the user did not allow this"
	}
	return "the user did not allow this: " + d.Reason
}

// A Gate lets through only what needs no approval or has one.
type Gate struct {
	Confined bool     // commands run in a sandbox that passed its self-test
	Ask      bool     // the user wants to be asked even so
	Allow    []string // rules for commands that need no asking; see rules.go
	Deny     []string // rules for commands that never run
	Answers  []Answer // what the user has said so far
}

const noSandbox = "there is no sandbox, so this would run with your own rights (see `vouch doctor`)"

// Command decides on one of the model's commands. It returns nil, *Pending or *Denied.
func (g Gate) Command(occasion, command string) error {
	if rule := denyingRule(g.Deny, command); rule != "" {
		return &Denied{Reason: fmt.Sprintf("their settings deny %q", rule)}
	}
	switch {
	case !g.Confined:
		return g.Require(New(Command, occasion, command, noSandbox))
	case g.Ask && !allows(g.Allow, command):
		return g.Require(New(Command, occasion, command, `approvals.commands is "ask"`))
	}
	return nil
}

// UnsandboxedTool decides on a call of a tool that runs outside the sandbox. It always needs approval.
func (g Gate) UnsandboxedTool(occasion, call string) error {
	return g.Require(New(Command, occasion, call, "this tool runs outside the sandbox"))
}

// Checks decides on all the checks of a run at once.
func (g Gate) Checks() error {
	if g.Confined {
		return nil
	}
	const subject = "build and run the project and the model's code, to check them"
	return g.Require(New(Command, "checks", subject, noSandbox))
}

// AnswerTo returns what the user has said to a.
func (g Gate) AnswerTo(a Approval) (Answer, bool) {
	for _, answer := range g.Answers {
		if answer.Approval == a.ID {
			return answer, true
		}
	}
	return Answer{}, false
}

// Require returns nil if a has been approved, else *Pending or *Denied.
func (g Gate) Require(a Approval) error {
	for _, answer := range g.Answers {
		answersThis := answer.Approval == a.ID
		coversSubject := answer.Always && answer.Subject == a.Subject
		if answer.Yes && (answersThis || coversSubject) {
			return nil
		}
		if answersThis {
			return &Denied{Reason: answer.Reason}
		}
	}
	return &Pending{a}
}
