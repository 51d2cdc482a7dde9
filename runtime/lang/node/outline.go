package node

// This file turns a parsed module into its outline.

import (
	"slices"
	"strings"

	"vouch/runtime/lang"
)

// syntax is the [lang.Syntax] of both languages.
type syntax struct{}

// Parse returns the outline of a source.
func (syntax) Parse(file, source string) *lang.Outline {
	m := parse(file, source)
	outline := &lang.Outline{
		Definitions:    m.definitions(),
		Blocks:         m.blocks(),
		Code:           m.withoutComments(),
		HasEntry:       slices.ContainsFunc(m.statements, m.doesWork),
		ReadsStdin:     m.readsStdin(0, len(m.tokens)),
		ReadsArguments: m.readsArguments(0, len(m.tokens)),
	}
	for _, imported := range m.imports() {
		outline.Imports = append(outline.Imports, imported.specifier)
	}
	outline.IsProgram = m.isProgram(outline)
	return outline
}

// definitions returns one for each statement. Each reaches to the next, so that no comment is left out.
func (m *module) definitions() []lang.Definition {
	var all []lang.Definition
	for i, s := range m.statements {
		d := m.definition(s)
		d.Start = m.startWithComments(s.first)
		d.End = len(m.source)
		if i > 0 {
			all[i-1].End = d.Start
		}
		all = append(all, d)
	}
	return all
}

// definition returns what a statement defines, without its Start and End.
func (m *module) definition(s statement) lang.Definition {
	d := lang.Definition{Name: m.definedName(s)}
	switch {
	case m.isImport(s):
		return lang.Definition{Kind: lang.Import}
	case d.Name == "":
	case s.keyword == "function" || s.keyword == "class":
		d.Kind = lang.Callable
		if s.body > 0 {
			d.Body = m.at(s.body).start
		}
	case (s.isVariable() || s.keyword == "") && m.assignsFunction(s):
		d.Kind = lang.Callable
	}
	return d
}

// definedName returns the first name that a statement declares. An assignment counts as part of
// the variable that it changes, so that Shape.prototype.area is translated together with Shape.
func (m *module) definedName(s statement) string {
	switch target := m.at(s.head); {
	case len(s.names) > 0:
		return s.names[0]
	case m.isAssignment(s) && !target.is("module", "exports"):
		return target.text
	}
	return ""
}

// isAssignment reports whether a statement has the form a.b[c] = d.
func (m *module) isAssignment(s statement) bool {
	if s.keyword != "" || s.isExported || m.at(s.head).kind != word {
		return false
	}
	i := s.head + 1
	for m.at(i).is(".", "[") || m.at(i).isProperty {
		i = m.skip(i)
	}
	return i < s.end && m.at(i).is("=")
}

// assignsFunction reports whether the value in a statement is a function, or wraps one as memoize(() => ...) does.
func (m *module) assignsFunction(s statement) bool {
	value := m.initializer(s)
	switch {
	case value == 0:
		return false
	case m.beginsFunction(value):
		return true
	case m.at(value).kind == word:
		value++
	}
	return m.at(value).is("(") && m.beginsFunction(value+1)
}

// startWithComments returns the offset of a token, or that of the comments on the lines right above it.
// It includes the indentation.
func (m *module) startWithComments(first int) int {
	start := m.at(first).start
	afterCode := m.at(first - 1).end
	above, _ := slices.BinarySearchFunc(m.comments, start, func(c span, offset int) int { return c.start - offset })
	for _, comment := range slices.Backward(m.comments[:above]) {
		if comment.start < afterCode {
			break
		}
		isDetached := strings.Count(m.source[comment.end:start], "\n") > 1
		trailsCode := first > 0 && !strings.Contains(m.source[afterCode:comment.start], "\n")
		if isDetached || trailsCode {
			break
		}
		start = comment.start
	}
	return afterCode + len(strings.TrimRight(m.source[afterCode:start], " \t"))
}

// declaresValues reports whether the statement's names exist when the code runs.
func (s statement) declaresValues() bool {
	isValue := s.isVariable() || s.keyword == "function" || s.keyword == "class" || s.keyword == "enum"
	return isValue && !s.isAmbient && len(s.names) > 0
}

// blocks returns the lines of each declared value. They reach to the next
// declaration, because the statements in between often complete the value.
func (m *module) blocks() []lang.Block {
	var declarations []statement
	for _, s := range m.statements {
		declarations = append(declarations, s)
		declarations = append(declarations, m.wrappedStatements(s)...)
	}
	declarations = slices.DeleteFunc(declarations, func(s statement) bool { return !s.declaresValues() })

	var blocks []lang.Block
	lines := lineCounter{source: m.source}
	for i, s := range declarations {
		first := lines.lineAt(m.at(s.first).start)
		var last int
		if i+1 < len(declarations) {
			ownLast := lines.lineAt(m.at(s.end - 1).end)
			last = max(ownLast, lines.lineAt(m.at(declarations[i+1].first).start)-1)
		} else {
			last = lines.lineAt(len(m.source))
		}
		for _, name := range s.names {
			blocks = append(blocks, lang.Block{Name: name, First: first, Last: last})
		}
	}
	return blocks
}

// wrappedStatements returns the statements in the largest braces of one such as (function () { ... })(),
// in which older modules keep all their code.
func (m *module) wrappedStatements(s statement) []statement {
	if !m.at(s.first).is("(", "!") {
		return nil
	}
	var from, to int
	for i := s.first; i < s.end; i++ {
		if t := m.at(i); t.is("{") && t.closer < s.end && t.closer-i > to-from {
			from = i
			to = t.closer
		}
	}
	return m.parseStatements(from+1, to)
}

// A lineCounter finds the lines of offsets that do not decrease, in one pass over the source.
type lineCounter struct {
	source   string
	offset   int
	lineEnds int
}

func (c *lineCounter) lineAt(offset int) int {
	c.lineEnds += strings.Count(c.source[c.offset:offset], "\n")
	c.offset = offset
	return c.lineEnds + 1
}
