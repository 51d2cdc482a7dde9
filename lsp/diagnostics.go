package lsp

// This file publishes diagnostics: one for each run that waits in a file, and one for each witness.

import (
	"go.lsp.dev/protocol"

	"vouch/runtime/record"
)

// diagnosticSource marks the diagnostics that we publish.
const diagnosticSource = "vouch"

// publish sends all our diagnostics for a file, if it is open. The caller holds s.mu.
func (s *server) publish(path string) {
	d := s.documents[path]
	if d == nil {
		return
	}
	diagnostics := []protocol.Diagnostic{}
	for _, p := range s.pendingIn(path) {
		reminder := s.recipes.View(p.Run).Reminder()
		severity := protocol.DiagnosticSeverityInformation
		if reminder.Warning {
			severity = protocol.DiagnosticSeverityWarning
		}
		diagnostics = append(diagnostics, d.diagnostic(p.lineIn(d), severity, p.ID, reminder.Text))
	}
	for _, w := range s.witnesses[path] {
		diagnostics = append(diagnostics, d.witnessDiagnostic(w.Witness))
	}
	s.sendDiagnostics(d.uri, diagnostics)
}

// lineIn returns the line of a document on which a run is shown. It follows the line where the run began.
func (p *pendingRun) lineIn(d *document) uint32 {
	if p.Request.Path != d.path {
		return 0
	}
	anchor := p.anchor
	if anchor == "" {
		anchor = "\n" // it equals no line, whereas "" would move the run to the nearest empty one
	}
	return nearestLine(d.text, anchor, startLine(p.Run))
}

func (d *document) witnessDiagnostic(w record.Witness) protocol.Diagnostic {
	severity := protocol.DiagnosticSeverityError
	message := "Differs from the original on "
	if w.Edge {
		severity = protocol.DiagnosticSeverityWarning
		message += "an edge input, "
	}
	return d.diagnostic(lineIndex(w.Line), severity, "witness", message+w.Text)
}

func (d *document) diagnostic(
	line uint32, severity protocol.DiagnosticSeverity, code, message string,
) protocol.Diagnostic {
	return protocol.Diagnostic{
		Range:    lineRange(d.text, line),
		Severity: severity,
		Source:   protocol.NewOptional(diagnosticSource),
		Code:     protocol.String(code),
		Message:  protocol.String(sanitize(message)),
	}
}

func (s *server) sendDiagnostics(rawURI string, diagnostics []protocol.Diagnostic) {
	s.notify("textDocument/publishDiagnostics", map[string]any{"uri": rawURI, "diagnostics": diagnostics})
}
