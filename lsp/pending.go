package lsp

// This file tracks the runs that have something for the user to answer, resume or read.

import (
	"path/filepath"
	"slices"
	"strings"

	"vouch/runtime/actions"
	"vouch/runtime/record"
	"vouch/runtime/runs"
)

// A pendingRun is a run that waits for the user, with what this editor has shown of it.
type pendingRun struct {
	record.Run
	anchor  string            // the text of the line where it began, by which that line is found again
	reviews map[string]string // the id of the approval that each review file shows
	seen    runs.Seen
	// seenProposal says that what the user last looked at was a proposal, and not a question.
	seenProposal bool
}

// startLine returns the line where a run began, counted from 0.
func startLine(run record.Run) uint32 { return lineIndex(run.Request.Line) }

// lineIndex converts a line number that counts from 1, or is 0 for none, to one that counts from 0.
func lineIndex(number int) uint32 { return uint32(max(number-1, 0)) }

// observe follows a run that a task drives. The text is that of its file when the task began.
func (s *server) observe(run record.Run, e record.Event, text string) {
	if e.Kind != record.Entered && e.Kind != record.Checked && e.Kind != record.Reverted {
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	anchor, _ := lineAt(text, startLine(run))
	s.track(run, anchor)

	main := runs.MainPath(run)
	if e.State != record.Applied || main == "" {
		return
	}
	// Show the new file, unless the user has it open. A native client has buffers that the user has never seen.
	if s.documents[main] == nil || s.client.native {
		s.background(func() { s.showDocument(s.ctx, main) })
	}
}

// track brings the pending runs and the diagnostics up to date with a run. The caller holds s.mu.
func (s *server) track(run record.Run, anchor string) {
	p := s.pending[run.ID]
	switch {
	case p != nil && run.Updated.Before(p.Updated):
		return
	case p != nil && run.State == record.Running:
		p.Run = run // while a run is revised, what the user has reviewed must not be forgotten
	case !runs.IsPending(run):
		delete(s.pending, run.ID)
	case p == nil:
		s.pending[run.ID] = &pendingRun{Run: run, anchor: anchor, reviews: map[string]string{}}
	default:
		p.Run = run
		// Only a revised proposal can be mistaken for the one that was reviewed.
		if run.State != record.Proposed || !p.seenProposal {
			p.seen.Approval = ""
		}
	}
	for _, path := range run.Places() {
		s.publish(path)
	}
	if run.Report != nil && (run.State == record.Answered || run.State == record.Applied) {
		s.trackWitnesses(run)
		s.trackComparison(run)
	}
}

// trackWitnesses replaces the witnesses shown in a run's files by those of its report. The caller holds s.mu.
func (s *server) trackWitnesses(run record.Run) {
	// The port's files have an entry even without witnesses, which clears those of an earlier run.
	byPath := map[string][]shownWitness{runs.WitnessPath(run, record.Witness{}): nil}
	for path := range s.witnesses {
		if run.Request.Other != "" && strings.HasPrefix(path, run.Request.Other+string(filepath.Separator)) {
			byPath[path] = nil
		}
	}
	for i, witness := range run.Report.Witnesses {
		shown := shownWitness{Witness: witness, run: run.ID, number: i + 1}
		if fix, canFix := actions.FixOf(run, witness); canFix {
			shown.fix = &fix
		}
		path := runs.WitnessPath(run, witness)
		byPath[path] = append(byPath[path], shown)
	}
	for path, witnesses := range byPath {
		s.witnesses[path] = witnesses
		s.publish(path)
	}
}

// trackReview remembers what the user has seen of a run, and in which file.
func (s *server) trackReview(run record.Run, path string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.track(run, "")
	if p := s.pending[run.ID]; p != nil {
		p.reviews[path] = runs.ApprovalID(run)
		p.seen.Approval = runs.ApprovalID(run)
		p.seenProposal = run.State == record.Proposed
	}
}

// seenOf returns what the user has seen of a run in the state that it is in now.
func (s *server) seenOf(run record.Run) runs.Seen {
	s.mu.Lock()
	defer s.mu.Unlock()
	if p := s.pending[run.ID]; p != nil && p.State == run.State {
		return p.seen
	}
	return runs.Seen{}
}

// refresh finds the runs that wait in a file, which a terminal or an earlier server may have left or answered.
// The caller holds s.mu.
func (s *server) refresh(path string) {
	ids := runs.OpenIn(path)
	for _, p := range s.pendingIn(path) {
		ids = append(ids, p.ID)
	}
	slices.Sort(ids)
	for _, id := range slices.Compact(ids) {
		known := s.pending[id]
		isCurrent := known != nil && !runs.ChangedSince(known.Run)
		if isCurrent || runs.IsDriven(id) {
			continue
		}
		if run, err := runs.Load(id); err == nil {
			s.track(run, "")
		}
	}
}

// pendingIn returns the runs that wait in a file, the newest first. The caller holds s.mu.
func (s *server) pendingIn(path string) []*pendingRun {
	var found []*pendingRun
	for _, p := range s.pending {
		if p.State != record.Running && slices.Contains(p.Places(), path) {
			found = append(found, p)
		}
	}
	slices.SortFunc(found, func(a, b *pendingRun) int { return b.Began.Compare(a.Began) })
	return found
}
