package lsp

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"go.lsp.dev/protocol"

	"vouch/runtime/record"
	"vouch/runtime/runs"
)

// diagnosticSource marks the diagnostics that we publish.
const diagnosticSource = "vouch"

// waiting is a run that waits for the user, as this editor has seen it.
type waiting struct {
	record.Run
	anchor           string            // the text of the line where it began, by which that is found again
	reviews          map[string]string // the approval that each review file shows
	reviewed         string            // the approval that the user last looked at
	reviewedProposal bool
	conflict         bool
}

func (w *waiting) approval() string {
	if w.Approval == nil {
		return ""
	}
	return w.Approval.ID
}

// observe follows a run that a task drives. The text is that of its file when the task began.
func (s *server) observe(run record.Run, e record.Event, text string) {
	if e.Kind != record.Entered && e.Kind != record.Checked && e.Kind != record.Reverted {
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	anchor, _ := lineAt(text, uint32(max(run.Request.Line-1, 0)))
	s.track(run, anchor)
	// The disk has a new file that the user has not seen.
	if main := mainPath(run); e.State == record.Applied && main != "" && (s.documents[main] == nil || s.client.native) {
		s.background(func() { s.show(s.ctx, main) })
	}
}

func mainPath(run record.Run) string {
	if run.Proposal == nil || run.Proposal.Main == "" {
		return ""
	}
	return run.Base.Scope.Abs(run.Proposal.Main)
}

// track brings the diagnostics up to date with a run. The caller holds s.mu.
func (s *server) track(run record.Run, anchor string) {
	w := s.waiting[run.ID]
	switch {
	case w != nil && run.Updated.Before(w.Updated):
		return
	// An answer waits to be read. While a run is revised, what the user has reviewed must not be forgotten.
	case run.State == record.Running && w != nil:
		w.Run = run
	case run.State == record.Running, !run.State.Unfinished() && (run.State != record.Answered || run.Text == ""):
		delete(s.waiting, run.ID)
	case w == nil:
		s.waiting[run.ID] = &waiting{Run: run, anchor: anchor, reviews: map[string]string{}}
	default:
		// Only a revised proposal can be mistaken for the one that was reviewed.
		if w.Run = run; run.State != record.Proposed || !w.reviewedProposal {
			w.reviewed = ""
		}
	}
	for _, path := range run.Places() {
		s.publish(path)
	}
	if run.Report == nil || run.State != record.Answered && run.State != record.Applied {
		return
	}
	found := map[string][]record.Witness{witnessPath(run, record.Witness{}): nil}
	for _, witness := range run.Report.Witnesses {
		found[witnessPath(run, witness)] = append(found[witnessPath(run, witness)], witness)
	}
	for path, witnesses := range found {
		s.witnesses[path] = witnesses
		s.publish(path)
	}
}

// refresh finds what waits in a file, which a terminal or an earlier server may have left or answered.
func (s *server) refresh(path string) {
	ids := runs.OpenIn(path)
	for _, w := range s.waitingIn(path) {
		ids = append(ids, w.ID)
	}
	slices.Sort(ids)
	for _, id := range slices.Compact(ids) {
		if w := s.waiting[id]; w != nil && !runs.ChangedSince(w.Run) || runs.IsDriven(id) {
			continue
		}
		if run, err := runs.Load(id); err == nil {
			s.track(run, "")
		}
	}
}

// waitingIn returns the runs that wait in a file, the newest first.
func (s *server) waitingIn(path string) []*waiting {
	all := slices.SortedFunc(maps.Values(s.waiting), func(a, b *waiting) int { return b.Began.Compare(a.Began) })
	return slices.DeleteFunc(all, func(w *waiting) bool { return w.State == record.Running || !slices.Contains(w.Places(), path) })
}

func (s *server) publish(path string) {
	d := s.documents[path]
	if d == nil {
		return
	}
	diagnostics := []protocol.Diagnostic{}
	add := func(line uint32, severity protocol.DiagnosticSeverity, code, message string) {
		diagnostics = append(diagnostics, protocol.Diagnostic{
			Range: lineRange(d.text, line), Severity: severity, Source: protocol.NewOptional(diagnosticSource), Code: protocol.String(code), Message: protocol.String(inert(message)),
		})
	}
	for _, w := range s.waitingIn(path) {
		line := nearestLine(d.text, cmp.Or(w.anchor, "\n"), uint32(max(w.Request.Line-1, 0)))
		if w.Request.Path != path {
			line = 0
		}
		switch {
		case w.State == record.Answered:
			add(line, protocol.DiagnosticSeverityInformation, w.ID, "The model says: "+w.Text)
		case !w.State.Open():
			add(line, protocol.DiagnosticSeverityInformation, w.ID, fmt.Sprintf("A run is %s, and can be resumed: %s", w.State, cmp.Or(w.Text, s.recipes.Title(w.Request))))
		case runs.PlanFile(w.Run) != "":
			add(line, protocol.DiagnosticSeverityInformation, w.ID, "A plan waits for review: "+w.Approval.Reason)
		case w.State == record.Waiting:
			add(line, protocol.DiagnosticSeverityWarning, w.ID, fmt.Sprintf("Approve %s? %s", w.Approval.Kind.WithArticle(), w.Approval.Subject))
		case w.Verdict() == record.Failed:
			add(line, protocol.DiagnosticSeverityWarning, w.ID, fmt.Sprintf("A draft of %s waits for review. It %s", mainFile(w.Run), w.Report.Headline()))
		default:
			add(line, protocol.DiagnosticSeverityInformation, w.ID, fmt.Sprintf("A proposal for %s waits for review. Verdict %s", mainFile(w.Run), w.Report.Headline()))
		}
	}
	for _, w := range s.witnesses[path] {
		if line := uint32(max(w.Line-1, 0)); w.Edge {
			add(line, protocol.DiagnosticSeverityWarning, "witness", "Differs from the original on an edge input, "+w.Text)
		} else {
			add(line, protocol.DiagnosticSeverityError, "witness", "Differs from the original on "+w.Text)
		}
	}
	s.sendDiagnostics(d.uri, diagnostics)
}

func (s *server) sendDiagnostics(spelled string, diagnostics []protocol.Diagnostic) {
	s.notify("textDocument/publishDiagnostics", map[string]any{"uri": spelled, "diagnostics": diagnostics})
}
