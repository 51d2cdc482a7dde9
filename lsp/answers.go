package lsp

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"vouch/approvals"
	"vouch/runtime/record"
	"vouch/runtime/runs"
)

// offerAnswers covers the runs that wait in the file, or the one whose review it is.
func (s *server) offerAnswers(c cursor) (all []offer) {
	s.refresh(c.path)
	here := s.waitingIn(c.path)
	for _, w := range here {
		// Once the user has looked, they answer what they saw. If it has been revised since, that is refused.
		own := append([]offer{{quickFix, "Review", commandReview, answer{Run: w.ID}}}, w.answers(cmp.Or(w.reviewed, w.approval()))...)
		for _, o := range own {
			if len(here) > 1 {
				o.title += " (" + s.recipes.Title(w.Request) + ", " + w.ID + ")"
			}
			all = append(all, o)
		}
	}
	for _, w := range s.waiting {
		// Without the source we might be a second server, blind to the user's buffers.
		if approval, ok := w.reviews[c.path]; ok && (s.client.native || slices.ContainsFunc(w.Places(), func(path string) bool { return s.documents[path] != nil })) {
			all = slices.Concat(w.replyAt(c), []offer{{quickFix, "Review", commandReview, answer{Run: w.ID}}}, w.answers(approval), w.picksAt(c, approval))
		}
	}
	return all
}

func (w *waiting) answers(approval string) []offer {
	a := answer{Run: w.ID, Approval: approval}
	yes := offer{quickFix, "Apply", commandApply, a}
	switch {
	case w.State == record.Answered:
		return []offer{{quickFix, "Dismiss", commandDismiss, a}}
	case !w.State.Open():
		return []offer{{quickFix, "Resume", commandResume, a}, {quickFix, "Dismiss", commandDismiss, a}}
	case w.State == record.Waiting && w.Approval.Kind == approvals.Plan:
		return []offer{{quickFix, "Approve", commandApprove, a}, {quickFix, "Reject", commandReject, a}}
	case w.State == record.Waiting && w.Approval.Kind == approvals.Trust:
		return []offer{{quickFix, "Approve", commandApprove, a}, {quickFix, "Deny", commandDeny, a}, {quickFix, "Reject", commandReject, a}}
	case w.State == record.Waiting:
		return []offer{{quickFix, "Approve", commandApprove, a}, {quickFix, "Approve for this run", commandApprove, answer{Run: w.ID, Approval: approval, Always: true}}, {quickFix, "Deny", commandDeny, a}, {quickFix, "Reject", commandReject, a}}
	case w.conflict:
		return []offer{{quickFix, "Redo on the new text", commandRestart, a}, yes, {quickFix, "Reject", commandReject, a}}
	case w.Verdict() == record.Failed:
		a.Force = true
		yes = offer{quickFix, "Keep the draft anyway", commandApply, a}
	}
	if runs.HasTasksLeft(w.Run) {
		return []offer{{quickFix, "Resume", commandResume, a}, yes, {quickFix, "Reject", commandReject, a}}
	}
	return []offer{yes, {quickFix, "Reject", commandReject, a}}
}

// replyAt offers to send a line `vouch: TEXT` that the user has typed in a review.
func (w *waiting) replyAt(c cursor) []offer {
	line, _ := lineAt(c.text, c.Range.Start.Line)
	// A line of the patch or of the model's answer begins otherwise, and is never taken for the user's.
	if text, ok := strings.CutPrefix(strings.TrimPrefix(line, "# "), "vouch:"); ok && strings.TrimSpace(text) != "" {
		return []offer{{quickFix, "Reply", commandReply, answer{Run: w.ID, Text: strings.TrimSpace(text)}}}
	}
	return nil
}

// picksAt offers the file and the hunk that the cursor is on in a review.
func (w *waiting) picksAt(c cursor, approval string) (all []offer) {
	if w.State != record.Proposed {
		return nil
	}
	pick, ok := approvals.PickAt(w.Proposal.Changes, c.text, int(c.Range.Start.Line))
	if ok && pick.Hunk > 0 && strings.Count(c.text, "\n@@ ") > len(w.Proposal.Changes) {
		all = append(all, offer{quickFix, "Apply only this hunk", commandApply, answer{Run: w.ID, Approval: approval, Picks: []approvals.Pick{pick}}})
	}
	if ok && len(w.Proposal.Changes) > 1 {
		all = append(all, offer{quickFix, "Apply only this file", commandApply, answer{Run: w.ID, Approval: approval, Picks: []approvals.Pick{{Path: pick.Path}}}})
	}
	return all
}

func (s *server) offerCancel(c cursor) (all []offer) {
	here := slices.DeleteFunc(slices.Collect(maps.Keys(s.tasks)), func(t *task) bool { return t.path != c.path })
	slices.SortFunc(here, func(a, b *task) int { return strings.Compare(a.title+a.token, b.title+b.token) })
	for _, t := range here {
		own := []offer{{quickFix, "Cancel", commandCancel, answer{Task: t.token}}}
		if t.run.Drafted {
			own = append(own, offer{quickFix, "Skip the checks", commandSkip, answer{Run: t.run.ID}})
		}
		for _, o := range own {
			if len(here) > 1 {
				o.title += " (" + t.title + ")"
			}
			all = append(all, o)
		}
	}
	return all
}
