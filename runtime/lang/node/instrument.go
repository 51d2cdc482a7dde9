package node

// A module's own variables cannot be reached from outside it. This file gives a source an ending that hands them
// to the driver or the recorder, which works under any system of modules and any test runner. No line moves.

import (
	"fmt"
	"strings"
)

// withScope returns the source of a file with an ending for the driver. That gives vouchDeclare a setter for each
// value that can be replaced, as a trace needs, and the values at the top of the module, exported or not.
func (m *module) withScope(file string) string {
	source, assignable := m.withAssignableFunctions()
	var code strings.Builder
	code.WriteString(source + "\n;globalThis.vouchDeclare(" + quote(file) + ", {")
	for _, name := range assignable {
		fmt.Fprintf(&code, "%s: vouchValue => { %[1]s = vouchValue }, ", name)
	}
	code.WriteString("}, {")
	for _, name := range m.valueNames(func(statement) bool { return true }) {
		fmt.Fprintf(&code, "%s: typeof %[1]s === 'undefined' ? undefined : %[1]s, ", name)
	}
	code.WriteString("});\n")
	return code.String()
}

// withRecorder returns the source of a file with an ending that replaces its functions by ones that record
// their calls. If the module exports one function without a name, that is recorded under defaultName.
func (m *module) withRecorder(file, defaultName string) string {
	const unchecked = "// @ts-ignore\n" // a test runner may check types
	const wrap = "if (typeof %s === 'function') %[1]s = process.vouchRecord.wrap(%s, %[1]q, %[1]s);\n"
	const wrapExports = "if (typeof module === 'object') process.vouchRecord.wrapExports(%s, %s, module);\n"
	source, assignable := m.withAssignableFunctions()
	var code strings.Builder
	code.WriteString(source + "\n;")
	for _, name := range assignable {
		code.WriteString(unchecked)
		fmt.Fprintf(&code, wrap, name, quote(file))
	}
	if !m.hasModuleSyntax() {
		code.WriteString(unchecked)
		fmt.Fprintf(&code, wrapExports, quote(file), quote(defaultName))
	}
	return code.String()
}

// withAssignableFunctions returns the source with let in place of
// the const before each function, and the names that can then be assigned to.
func (m *module) withAssignableFunctions() (string, []string) {
	source := []byte(m.source)
	for _, s := range m.statements {
		if m.isConstantFunction(s) {
			copy(source[m.at(s.head).start:], "let  ")
		}
	}
	return string(source), m.valueNames(func(s statement) bool {
		isFixed := s.keyword == "const" || s.keyword == "enum"
		return !isFixed || m.isConstantFunction(s)
	})
}

func (m *module) isConstantFunction(s statement) bool {
	return s.keyword == "const" && m.assignsFunction(s)
}

// valueNames returns the names of the values that the statements which pass a test declare, each once.
func (m *module) valueNames(test func(statement) bool) []string {
	var names []string
	isSeen := map[string]bool{}
	for _, s := range m.statements {
		if !s.declaresValues() || !test(s) {
			continue
		}
		for _, name := range s.names {
			if !isSeen[name] {
				isSeen[name] = true
				names = append(names, name)
			}
		}
	}
	return names
}
