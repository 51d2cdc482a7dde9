package python

// This file guesses whether a file is a program or a library. Python has no mark for either: a script is
// known by top-level statements that act, and a library often ends in a few of those as a demonstration.

import (
	"slices"
	"strings"

	"vouch/runtime/lang"
)

// hasEntry reports whether running the file does more than define things.
func (m *module) hasEntry() bool {
	return m.hasStatement(func(head clause) bool {
		return isControlFlow(head) || isCall(head) || assignsInput(head)
	})
}

// isProgram reports whether the file is meant to be run. The outline must have its other facts.
func (m *module) isProgram(outline *lang.Outline) bool {
	listsExports := m.hasStatement(func(head clause) bool { return head.startsWith("__all__") })
	if !outline.HasEntry || listsExports {
		return false
	}
	definesMain := m.hasStatement(func(head clause) bool { return head.definedName() == "main" })
	definesAnything := slices.ContainsFunc(outline.Definitions, lang.Definition.IsCallable)
	return outline.ReadsInput() || definesMain || !definesAnything
}

// hasStatement reports whether the head of any top-level statement passes a test.
func (m *module) hasStatement(test func(head clause) bool) bool {
	return slices.ContainsFunc(m.statements, func(s statement) bool { return test(s.head()) })
}

func isControlFlow(head clause) bool {
	isMatch := head.startsWith("match") && head.last().is(":")
	return isMatch || head.at(0).is("if", "for", "while", "try", "with", "await")
}

// isCall reports whether a statement begins like `a.b(`, or with a parenthesis as a lambda that is called does.
func isCall(head clause) bool {
	i := 0
	for head.at(i).isName() || head.at(i).is(".") {
		i++
	}
	return head.at(i).is("(")
}

// assignsInput reports whether a statement stores something that it has read.
func assignsInput(head clause) bool {
	equals := head.index("=")
	return equals >= 0 && head.tokens[equals:].mentions("input", "stdin", "open", "argv")
}

// contains reports whether a pattern matches from any token on, even inside an f-string.
func (m *module) contains(pattern func(from tokens) bool) bool {
	matches := func(run tokens) bool {
		for i := range run {
			if pattern(run[i:]) {
				return true
			}
		}
		return false
	}
	return matches(m.inFields) || slices.ContainsFunc(m.clauses, func(c clause) bool {
		return !c.isDocstring() && matches(c.tokens)
	})
}

func readsStdin(from tokens) bool {
	switch from[0].text {
	case "stdin", "fileinput":
		return true
	case "input":
		return from.at(1).is("(")
	case "=": // gives it another name
		return from.at(1).is("input")
	case "open", "read": // of descriptor 0
		return from[1:].startsWith("(", "0")
	}
	return from[0].kind == stringToken && strings.Contains(from[0].text, "/dev/stdin")
}

func readsArguments(from tokens) bool {
	return from[0].is("argv", "argparse", "optparse")
}
