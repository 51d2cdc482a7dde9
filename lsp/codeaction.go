package lsp

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"go.lsp.dev/protocol"

	"vouch/runtime/actions"
	"vouch/runtime/record"
)

// The kinds of our code actions. None is a source.* kind, because VS Code hides those from its menu.
const (
	quickFix = protocol.CodeActionKindQuickFix
	rewrite  = protocol.CodeActionKindRefactorRewrite
)

var codeActionKinds = map[actions.Kind]protocol.CodeActionKind{
	actions.QuickFix: quickFix,
	actions.Rewrite:  rewrite,
}

// Bounds on the diagnostics that a request takes along for the model.
const (
	maxDiagnostics      = 20
	maxDiagnosticLength = 1000
)

type codeActionParams struct {
	TextDocument identifier                 `json:"textDocument"`
	Range        protocol.Range             `json:"range"`
	Context      protocol.CodeActionContext `json:"context"`
}

// An offer is a code action. Its command has one argument.
type offer struct {
	kind     protocol.CodeActionKind
	title    string
	command  string
	argument any
}

// A cursor is where code actions are asked for.
type cursor struct {
	*document
	codeActionParams
}

// codeAction has no effects, and is cheap: VS Code asks on every move of the cursor.
func (s *server) codeAction(params *codeActionParams) ([]protocol.CodeAction, error) {
	found := []protocol.CodeAction{}
	d := s.document(params.TextDocument.URI)
	if d == nil {
		return found, nil
	}
	c := cursor{document: d, codeActionParams: *params}
	// Eglot runs the first on RET, so the list begins with Review, which changes nothing, and ends with Accept.
	offers := slices.Concat(s.offerAnswers(c), s.offerCancel(c), s.offerActions(c), s.offerAdapter(c))
	offers = slices.Concat(offers, s.offerFix(c), s.offerAccept(c))
	for _, o := range offers {
		if !isKindWanted(o.kind, params.Context.Only) {
			continue
		}
		argument, err := json.Marshal(o.argument)
		if err != nil {
			return nil, err
		}
		title := "Vouch: " + o.title
		found = append(found, protocol.CodeAction{
			Title:   title,
			Kind:    &o.kind,
			Command: protocol.Command{Title: title, Command: o.command, Arguments: []protocol.LSPAny{argument}},
		})
	}
	return found, nil
}

// isKindWanted reports whether kind is one of those that the editor has asked for, or a subkind of one.
func isKindWanted(kind protocol.CodeActionKind, only []protocol.CodeActionKind) bool {
	for _, wanted := range only {
		if wanted == "" || strings.HasPrefix(string(kind)+".", string(wanted)+".") {
			return true
		}
	}
	return len(only) == 0
}

// offerActions offers to start each action of the table that applies at the cursor.
func (s *server) offerActions(c cursor) []offer {
	place := actions.Place{
		Path:        c.path,
		Line:        int(c.Range.Start.Line) + 1,
		EndLine:     c.selectionEnd(),
		Lines:       c.lines(),
		Diagnostics: c.diagnostics(),
		Custom:      c.customActions,
	}
	var offers []offer
	for _, entry := range s.actions.Menu(place) {
		title := entry.Title
		if entry.Untrusted {
			title = sanitize(title)
		}
		offers = append(offers, offer{codeActionKinds[entry.Kind], title, commandStart, entry.Request})
	}
	return offers
}

// lines returns the text of the lines that the cursor's range touches.
func (c cursor) lines() []string {
	_, offset := lineAt(c.text, c.Range.Start.Line)
	rest := c.text[offset:]
	var lines []string
	for n := c.Range.Start.Line; n <= c.Range.End.Line && rest != ""; n++ {
		var line string
		line, rest, _ = cutLine(rest)
		lines = append(lines, line)
	}
	return lines
}

// diagnostics returns what other tools report at the cursor, one line for each.
func (c cursor) diagnostics() []string {
	var lines []string
	for _, d := range c.Context.Diagnostics {
		source, _ := d.Source.Get()
		if source == diagnosticSource || len(lines) == maxDiagnostics {
			continue
		}
		message, _ := d.Message.(protocol.String)
		line := fmt.Sprintf("line %d: %s (%s)", d.Range.Start.Line+1, message, source)
		lines = append(lines, record.OneLine(line, maxDiagnosticLength))
	}
	return lines
}

// selectionEnd returns the number, from 1, of the last selected line, or 0 if nothing is selected. With nothing
// selected, Helix sends one character and Eglot the word at point, so less than a whole line does not count.
func (c cursor) selectionEnd() int {
	start, end := c.Range.Start, c.Range.End
	switch {
	case end.Line > start.Line && end.Character > 0:
		return int(end.Line) + 1
	case end.Line > start.Line+1:
		return int(end.Line) // the range ends before the first character of its last line
	case c.selectsWholeLine():
		return int(start.Line) + 1
	}
	return 0
}

// selectsWholeLine reports whether the range covers its first line, and that line is more than one word.
func (c cursor) selectsWholeLine() bool {
	line, offset := lineAt(c.text, c.Range.Start.Line)
	if c.Range.Start.Character != 0 || !strings.Contains(line, " ") {
		return false
	}
	return offsetOf(c.text, c.Range.End)-offset >= len(line)
}
