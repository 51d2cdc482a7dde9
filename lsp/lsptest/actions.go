package lsptest

import (
	"strings"

	"vouch/shell/sandbox/sandboxtest"
)

// titlePrefix begins the title of every code action of vouch's.
const titlePrefix = "Vouch: "

type codeAction struct {
	Title   string
	Command object
}

// cursorAt returns the range that the editor sends for a cursor at the start of a line.
func (e *Editor) cursorAt(line int) span {
	return span{position{line, 0}, position{line, e.CursorWidth}}
}

func (e *Editor) codeActions(name string, s span) []codeAction {
	e.T.Helper()
	diagnostics := []object{}
	for _, message := range e.Problems {
		diagnostics = append(diagnostics, object{"range": s, "message": message, "source": "other"})
	}
	params := object{
		"textDocument": object{"uri": e.URI(name)},
		"range":        s,
		"context":      object{"diagnostics": diagnostics},
	}
	var actions []codeAction
	e.Call("textDocument/codeAction", params, &actions)
	return actions
}

// Actions returns the titles of the code actions on a line, without their prefix and joined by "|".
func (e *Editor) Actions(name string, line int) string {
	var titles []string
	for _, action := range e.codeActions(name, e.cursorAt(line)) {
		titles = append(titles, strings.TrimPrefix(action.Title, titlePrefix))
	}
	return strings.Join(titles, "|")
}

// Pick runs the code action with this title, with the cursor on a line.
func (e *Editor) Pick(title, name string, line int) {
	e.T.Helper()
	e.pick(title, name, e.cursorAt(line))
}

// PickOnLines runs the code action with this title, with the lines from first to last selected.
func (e *Editor) PickOnLines(title, name string, first, last int) {
	e.T.Helper()
	e.pick(title, name, span{position{first, 0}, position{last + 1, 0}})
}

func (e *Editor) pick(title, name string, s span) {
	e.T.Helper()
	for _, action := range e.codeActions(name, s) {
		if action.Title == titlePrefix+title {
			params := object{"command": action.Command["command"], "arguments": action.Command["arguments"]}
			e.Call("workspace/executeCommand", params, nil)
			return
		}
	}
	e.T.Fatalf("there is no %q among %s", title, e.Actions(name, s.Start.Line))
}

// Command runs one of the server's commands.
func (e *Editor) Command(name string, argument any) {
	e.T.Helper()
	e.Call("workspace/executeCommand", object{"command": name, "arguments": []any{argument}}, nil)
}

// Review picks "Review", and opens and returns the file that is shown.
func (e *Editor) Review(name string) (path, text string) {
	e.T.Helper()
	e.mu.Lock()
	shownBefore := len(e.seen.Shown)
	e.mu.Unlock()

	e.Pick("Review", name, 0)
	seen := e.Await("the review", func(s Seen) bool { return len(s.Shown) > shownBefore })
	path = seen.Shown[shownBefore]
	e.Open(path)
	return path, sandboxtest.Read(path)
}
