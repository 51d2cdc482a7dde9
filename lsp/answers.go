package lsp

// This file has the code actions that answer or cancel a run. Package runs says which apply.

import (
	"slices"
	"strings"

	"vouch/approvals"
	"vouch/runtime/record"
	"vouch/runtime/runs"
)

// commandFor returns the command that takes up an offer for a run, and its argument.
func commandFor(id string, o runs.Offer) (string, runArgument) {
	argument := runArgument{Run: id, Approval: o.Approval}
	switch o.Control {
	case runs.ControlForce:
		argument.Force = true
		return commandApply, argument
	case runs.ControlAlways:
		argument.Always = true
		return commandApprove, argument
	case runs.ControlRemove:
		return commandReject, argument
	}
	return "vouch." + string(o.Control), argument
}

// asCodeActions returns the code actions for some offers for a run.
func asCodeActions(id string, offers ...runs.Offer) []offer {
	var all []offer
	for _, o := range offers {
		command, argument := commandFor(id, o)
		all = append(all, offer{quickFix, o.Title, command, argument})
	}
	return all
}

// labelled adds a label to the title of each offer, to tell apart those of several runs.
func labelled(offers []offer, label string) []offer {
	for i := range offers {
		offers[i].title += " (" + label + ")"
	}
	return offers
}

// offerAnswers covers the runs that wait in the file, or the one whose review it is.
func (s *server) offerAnswers(c cursor) []offer {
	s.refresh(c.path)
	for _, p := range s.pending {
		if approval, isReview := p.reviews[c.path]; isReview && s.seesFilesOf(p.Run) {
			seen := runs.Seen{Approval: approval, Conflict: p.seen.Conflict}
			return slices.Concat(p.replyAt(c), s.answersTo(p.Run, seen), p.picksAt(c, approval))
		}
	}
	var all []offer
	here := s.pendingIn(c.path)
	for _, p := range here {
		offers := s.answersTo(p.Run, p.seen)
		if len(here) > 1 {
			offers = labelled(offers, s.recipes.Title(p.Request)+", "+p.ID)
		}
		all = append(all, offers...)
	}
	return all
}

// seesFilesOf reports whether we can trust our view of a run's buffers. If none of its files is open here,
// we may be a second server that the editor has started for the review alone.
func (s *server) seesFilesOf(run record.Run) bool {
	return s.client.native || slices.ContainsFunc(run.Places(), s.isOpen)
}

// answersTo returns Review, and then the ways to settle a run.
func (s *server) answersTo(run record.Run, seen runs.Seen) []offer {
	answers := s.recipes.View(run).Answers(seen)
	return asCodeActions(run.ID, slices.Insert(answers, 0, runs.ControlReview.Offer())...)
}

// replyAt offers to send a line `vouch: TEXT` that the user has typed in a review.
func (p *pendingRun) replyAt(c cursor) []offer {
	line, _ := lineAt(c.text, c.Range.Start.Line)
	// A line of the patch or of the model's answer begins otherwise, and is never taken for the user's.
	text, isReply := strings.CutPrefix(strings.TrimPrefix(line, "# "), "vouch:")
	text = strings.TrimSpace(text)
	if !isReply || text == "" {
		return nil
	}
	return []offer{{quickFix, runs.ControlReply.Offer().Title, commandReply, runArgument{Run: p.ID, Text: text}}}
}

// picksAt offers to apply only the hunk, or only the file, that the cursor is on in a review.
func (p *pendingRun) picksAt(c cursor, approval string) []offer {
	if p.State != record.Proposed {
		return nil
	}
	pick, ok := approvals.PickAt(p.Proposal.Changes, c.text, int(c.Range.Start.Line))
	if !ok {
		return nil
	}
	applyOnly := func(title string, pick approvals.Pick) offer {
		argument := runArgument{Run: p.ID, Approval: approval, Picks: []approvals.Pick{pick}}
		return offer{quickFix, title, commandApply, argument}
	}
	files := len(p.Proposal.Changes)
	hunks := strings.Count(c.text, "\n@@ ")
	var offers []offer
	if pick.Hunk > 0 && hunks > files {
		offers = append(offers, applyOnly("Apply only this hunk", pick))
	}
	if files > 1 {
		offers = append(offers, applyOnly("Apply only this file", approvals.Pick{Path: pick.Path}))
	}
	return offers
}

// offerCancel covers the tasks at work in the file.
func (s *server) offerCancel(c cursor) []offer {
	var here []*task
	for t := range s.tasks {
		if t.path == c.path {
			here = append(here, t)
		}
	}
	slices.SortFunc(here, func(a, b *task) int { return strings.Compare(a.title+a.token, b.title+b.token) })

	var all []offer
	for _, t := range here {
		// The task is named and not its run, which it may not have yet.
		offers := []offer{{quickFix, runs.ControlCancel.Offer().Title, commandCancel, runArgument{Task: t.token}}}
		if t.run.Drafted {
			offers = append(offers, asCodeActions(t.run.ID, runs.ControlSkip.Offer())...)
		}
		if len(here) > 1 {
			offers = labelled(offers, t.title)
		}
		all = append(all, offers...)
	}
	return all
}
