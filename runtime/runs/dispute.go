package runs

// This file lets a model put a witness to the user as an accident of the original. Only the user's yes accepts it.
// That answer is in the journal with the entry that was shown, which is how later checks of the run know of it.

import (
	"strings"

	"vouch/approvals"
	"vouch/runtime/compare/accept"
	"vouch/runtime/record"
	"vouch/shell/shadow"
)

const maxDisputeLine = 600

// AskToAccept returns nil if the user has accepted a witness's kind of difference, and else a
// [*approvals.Pending] or a [*approvals.Denied]. The reason is the model's, and so is any condition.
func (r *Run) AskToAccept(w record.Witness, why, when string) error {
	d := DifferenceOf(w)
	d.Why = record.OneLine(why, maxDisputeLine)
	heading := "# " + record.OneLine(record.EscapeControls(w.Text), maxDisputeLine) + "\n"
	if when != "" {
		d.When = when
		heading += "# The model has written the condition. Nothing that meets it will be checked.\n"
	}
	if err := d.Validate(); err != nil {
		return &approvals.Denied{Reason: err.Error()}
	}
	// One entry may cover several witnesses. A broken file is reported where it is used.
	text, _ := r.differencesText()
	if known, _ := accept.Parse(text); known.Has(d) {
		return nil
	}
	return r.Gate().Require(disputeApproval(r.Mask(strings.TrimSpace(heading + d.TOML()))))
}

func disputeApproval(subject string) approvals.Approval {
	const reason = "the model takes this difference for an accident of the original, which the port should not copy"
	return approvals.New(approvals.Difference, "dispute", subject, reason)
}

// differencesText returns the file of accepted differences, with those that the user has accepted during the run.
func (r *Run) differencesText() (string, error) {
	// A task's own base holds the work of the tasks before it.
	text, err := r.Text(r.root().Base, accept.File)
	for _, answer := range r.root().State().Answers {
		// The ID holds the kind, so the yes to a command that looks like an entry does not count.
		if !answer.Yes || answer.Approval != disputeApproval(answer.Subject).ID {
			continue
		}
		known, _ := accept.Parse(text)           // if the user's file is broken, that is reported where it is used
		added, _ := accept.Parse(answer.Subject) // AskToAccept has written it
		if len(added) == 1 && !known.Has(added[0]) {
			text = accept.Append(text, added[0])
		}
	}
	return text, err
}

// WithAccepted returns a snapshot that has the differences which the user has accepted during the run.
func (r *Run) WithAccepted(snapshot shadow.Snapshot) (shadow.Snapshot, error) {
	text, err := r.differencesText()
	if before, _ := r.Text(snapshot, accept.File); err != nil || text == before {
		return snapshot, err
	}
	return r.WithText(snapshot, accept.File, text)
}

// isOnlyAccepted reports whether a change does no more than WithAccepted.
func (r *Run) isOnlyAccepted(c shadow.Change) bool {
	accepted, err := r.WithAccepted(r.Base)
	return err == nil && c.New == accepted[accept.File]
}
