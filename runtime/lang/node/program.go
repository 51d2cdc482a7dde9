package node

// This file tells a program from a library, and finds which input it reads.

import (
	"slices"
	"strings"

	"vouch/runtime/lang"
)

// isProgram reports whether the module is meant to be run. One that exports nothing and
// defines functions may still be a library with a demonstration, unless it reads input or has a main.
func (m *module) isProgram(outline *lang.Outline) bool {
	if !outline.HasEntry || slices.ContainsFunc(m.statements, m.exports) {
		return false
	}
	hasMain := slices.ContainsFunc(outline.Definitions, func(d lang.Definition) bool { return d.Name == "main" })
	return outline.ReadsInput() || hasMain || !slices.ContainsFunc(outline.Definitions, lang.Definition.IsCallable)
}

func (m *module) exports(s statement) bool {
	return s.isExported || m.spell(s.first, "module", ".", "exports") || m.spell(s.first, "exports", ".")
}

// doesWork reports whether a statement does more than define something.
func (m *module) doesWork(s statement) bool {
	if s.isVariable() || m.isAssignment(s) {
		readsInput := m.readsStdin(s.first, s.end) || m.readsArguments(s.first, s.end) || m.readsFile(s)
		return readsInput && !m.assignsFunction(s)
	}
	isDirective := m.at(s.first).kind == quoted // such as "use strict"
	return s.keyword == "" && !s.isExported && !isDirective && !m.isImportDeclaration(s)
}

// readsStdin reports whether the tokens between two indexes name standard input, or read descriptor 0.
func (m *module) readsStdin(from, to int) bool {
	for i := from; i < to; i++ {
		switch t := m.at(i); t.text {
		case "stdin":
			return true
		case "readFileSync", "readFile", "readSync", "read":
			if m.spell(i+1, "(", "0") {
				return true
			}
		default:
			if (t.kind == quoted || t.kind == template) && strings.Contains(t.text, "/dev/stdin") {
				return true
			}
		}
	}
	return false
}

// argumentNames are those by which code gets at its command line.
var argumentNames = []string{"argv", "parseArgs", "yargs", "parseAsync", "requiredOption"}

func (m *module) readsArguments(from, to int) bool {
	isIt := func(t token) bool { return slices.Contains(argumentNames, t.text) }
	return slices.ContainsFunc(m.tokens[from:to], isIt)
}

func (m *module) readsFile(s statement) bool {
	return slices.ContainsFunc(m.tokens[s.first:s.end], func(t token) bool { return t.text == "readFileSync" })
}
