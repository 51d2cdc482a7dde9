package main

// Tiny is a language that exists only in this file. A line "NAME = EXPRESSION" defines a function of
// the integer x, and a line "assert EXPRESSION" is a test. The tests show that a language needs nothing
// but its value: no other code knows of this one.

import (
	"context"
	"fmt"
	"go/token"
	"go/types"
	"strings"
	"testing"

	"vouch/lsp/lsptest"
	"vouch/runtime/compare/protocol"
	"vouch/runtime/compare/value"
	"vouch/runtime/lang"
	"vouch/runtime/model/modeltest"
	"vouch/runtime/record"
	"vouch/runtime/workspace"
)

// withTiny is the variable that makes the test binary register the language.
const withTiny = "TEST_WITH_TINY"

var tiny = &lang.Language{
	Name:       "tiny",
	Title:      "Tiny",
	Extensions: []string{".tiny"},
	Program:    "expr",
	Machine:    workspace.Toolchain{Programs: []workspace.Program{{Name: "expr", Package: "coreutils"}}},
	Toolchain:  &lang.Toolchain{Extensions: []string{".tiny"}, Probes: tinyProbes},
	Driver:     &lang.Driver{Start: startTiny},
}

const runTinyAssertions = `cat "$@" | while read -r word expression; do
	[ "$word" = assert ] || continue
	[ $(($expression)) = 1 ] && echo "ok 1 - $expression" || echo "not ok 1 - $expression"
done`

func tinyProbes(_ *workspace.Workspace, unit lang.Unit) []lang.Probe {
	command := workspace.Command{Dir: ".", Argv: append([]string{"sh", "-c", runTinyAssertions, "sh"}, unit.Files...)}
	return []lang.Probe{{Name: record.Test, Label: "tiny assertions", Run: lang.RunTests(command, "")}}
}

// A tinyExecutor evaluates the expressions as constants of Go.
type tinyExecutor struct {
	api         protocol.API
	expressions []string
}

func startTiny(_ context.Context, w *workspace.Workspace, side lang.Side) (protocol.Executor, error) {
	e := &tinyExecutor{}
	for line := range strings.Lines(w.Text(side.File)) {
		name, expression, isFunction := strings.Cut(line, " = ")
		if !isFunction {
			continue
		}
		e.api.Callables = append(e.api.Callables, &protocol.Callable{
			ID:     len(e.expressions),
			Role:   protocol.Function,
			Name:   name,
			Public: true,
			Params: []value.Param{{Name: "x", Type: value.Type{Kind: value.Int}}},
		})
		entry := protocol.Site{Kind: protocol.Entry, File: side.File, Line: 1, Parent: len(e.expressions)}
		e.api.Sites = append(e.api.Sites, entry)
		e.expressions = append(e.expressions, expression)
	}
	return e, nil
}

func (e *tinyExecutor) API() *protocol.API { return &e.api }
func (e *tinyExecutor) Restart()           {}
func (e *tinyExecutor) Close()             {}

func (e *tinyExecutor) Run(
	_ context.Context, batch []protocol.Input, _ protocol.Options,
) ([]protocol.Observation, error) {
	observations := make([]protocol.Observation, len(batch))
	for i, in := range batch {
		for _, call := range in.Calls {
			expression := strings.ReplaceAll(e.expressions[call.Callable.ID], "x", fmt.Sprintf("(%s)", call.Args[0]))
			result, err := types.Eval(token.NewFileSet(), nil, token.NoPos, expression)
			if err != nil {
				return nil, err
			}
			outcome := protocol.Outcome{Value: must(value.Parse([]byte(result.Value.ExactString())))}
			observations[i].Signal.Branches = append(observations[i].Signal.Branches, call.Callable.ID, 1)
			observations[i].Outcomes = append(observations[i].Outcomes, outcome)
		}
	}
	return observations, nil
}

func newTinyWorld(t *testing.T, project files, steps ...modeltest.Step) world {
	w := newWorld(t, project, steps...)
	w.Env = append(w.Env, withTiny+"=1")
	return w
}

func TestALanguageAddedAsOneValueIsChecked(t *testing.T) {
	w := newTinyWorld(t, files{"a.tiny": "assert 1 + 1 == 2\n"},
		writeStep("a.tiny", "assert 1 + 1 == 2\nassert 2 * 2 == 5\n"), done,
		writeStep("a.tiny", "assert 1 + 1 == 2\nassert 2 * 2 == 4\n"), done)
	contains(t, w.vouch(wantOK, "run", "add an assertion"), "Verdict: passed", "tiny assertions: 2 tests passed")
	contains(t, w.lastMessage(2), "1 test failed: 2 * 2 == 5")
}

func TestALanguageAddedAsOneValueIsCompared(t *testing.T) {
	w := newTinyWorld(t, files{
		"twice.tiny": "twice = x + x\n",
		"right.py":   "def twice(x: int):\n    return 2 * x\n",
		"wrong.py":   "def twice(x: int):\n    return x * x\n",
	})
	contains(t, w.vouch(wantOK, "compare", "twice.tiny", "right.py"), "Verdict: passed")
	output := w.vouch(wantFailed, "compare", "twice.tiny", "wrong.py")
	contains(t, output, "twice(1): the original gives 2, the other gives 1")
}

func TestALanguageAddedAsOneValueIsOfferedAndTranslated(t *testing.T) {
	reply := modeltest.Code("go", "package p\n\nfunc Twice(x int) int { return 2 * x }\n")
	w := newTinyWorld(t, files{"twice.tiny": "twice = x + x\n"}, reply)
	editor := w.Editor(lsptest.VSCode)
	editor.Open("twice.tiny")
	contains(t, editor.Actions("twice.tiny", 0), "Translate to Go", "Translate to Java", "Refactor")
	editor.Pick("Translate to Go", "twice.tiny", 0)
	editor.AwaitMessage("passed")
	contains(t, w.lastMessage(0), "from Tiny to Go")
}
