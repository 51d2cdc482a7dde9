package python

import (
	"cmp"
	"slices"
	"strings"

	"vouch/runtime/lang"
)

// syntax is Python's [lang.Syntax].
type syntax struct{}

// A module is a source file that has been read.
type module struct {
	tokenized
	source  string
	clauses []clause
	// statements are those at the top level.
	statements []statement
	lineStarts []int // the offset of each line
}

func parse(source string) *module {
	m := &module{tokenized: tokenize(source), source: source}
	m.clauses = clausesOf(m.lines)
	m.statements = statementsOf(m.clauses)
	offset := 0
	for line := range strings.Lines(source) {
		m.lineStarts = append(m.lineStarts, offset)
		offset += len(line)
	}
	return m
}

// Parse returns the outline of a file.
func (syntax) Parse(_, source string) *lang.Outline {
	m := parse(source)
	outline := &lang.Outline{
		Definitions:    m.definitions(),
		Blocks:         m.blocks(),
		Code:           m.code(),
		HasEntry:       m.hasEntry(),
		ReadsStdin:     m.contains(readsStdin),
		ReadsArguments: m.contains(readsArguments),
	}
	outline.IsProgram = m.isProgram(outline)
	for _, imported := range m.imports() {
		outline.Imports = append(outline.Imports, imported.String())
	}
	return outline
}

// lineAt returns the line, from 1, that holds an offset.
func (m *module) lineAt(offset int) int {
	line, _ := slices.BinarySearch(m.lineStarts, offset+1)
	return line
}

// definitions returns the top-level statements. Each reaches to the start of the next, and so takes
// along any docstring or loose comment below it.
func (m *module) definitions() []lang.Definition {
	var definitions []lang.Definition
	previousEnd := 0
	for _, s := range m.statements {
		start := m.startWithComments(s, previousEnd)
		previousEnd = s.end()
		if len(s) == 1 && s.head().isDocstring() {
			continue
		}
		if len(definitions) > 0 {
			definitions[len(definitions)-1].End = start
		}
		d := describe(s.head())
		d.Start = start
		d.End = len(m.source)
		definitions = append(definitions, d)
	}
	return definitions
}

// describe returns the definition that a statement with this head makes, without its extent.
func describe(head clause) lang.Definition {
	if name := head.definedName(); name != "" {
		return lang.Definition{Name: name, Kind: lang.Callable, Body: head.last().end()}
	}
	if head.at(0).is("import", "from") {
		return lang.Definition{Kind: lang.Import}
	}
	return lang.Definition{Name: head.assignedName(), Kind: lang.Statement}
}

// startWithComments returns the offset of a statement's line, or of the unindented comments directly above that.
// The statement before it ends at previousEnd.
func (m *module) startWithComments(s statement, previousEnd int) int {
	line := m.lineAt(s.start()) - 1 // as an index
	if m.lineStarts[line] < previousEnd {
		return s.start() // it follows a semicolon
	}
	// Between two statements there are no strings, so a # there begins a comment.
	for line > 0 && m.lineStarts[line-1] >= previousEnd && m.source[m.lineStarts[line-1]] == '#' {
		line--
	}
	return m.lineStarts[line]
}

// blocks returns the lines of each function, each variable and each part of a class. They leave out decorators.
func (m *module) blocks() []lang.Block {
	var blocks []lang.Block
	for _, s := range m.statements {
		head := s.head()
		switch name := head.definedName(); {
		case name != "" && head.startsWith("class"):
			blocks = append(blocks, m.classBlocks(name, s)...)
		case name != "":
			blocks = append(blocks, m.block(name, s))
		default:
			for _, target := range head.plainTargets() {
				blocks = append(blocks, m.block(target, s))
			}
		}
	}
	return blocks
}

// classBlocks gives each method its own name, because that is how code reaches it. The class's name
// goes to its first line and to all that runs without being named: its special methods and its other statements.
func (m *module) classBlocks(class string, s statement) []lang.Block {
	var blocks []lang.Block
	for _, member := range s.body() {
		name := member.head().definedName()
		if name == "" || strings.HasPrefix(name, "__") {
			name = class
		}
		blocks = append(blocks, m.block(name, member))
	}
	header := m.block(class, s)
	header.Last = header.First
	return append(blocks, header)
}

func (m *module) block(name string, s statement) lang.Block {
	return lang.Block{Name: name, First: m.lineAt(s.head().at(0).start), Last: m.lineAt(s.end() - 1)}
}

// code returns the source without its comments and docstrings, of which only the line ends stay.
func (m *module) code() string {
	dropped := slices.Clone(m.comments)
	for _, c := range m.clauses {
		if c.isDocstring() {
			dropped = append(dropped, c.tokens...)
		}
	}
	slices.SortFunc(dropped, func(a, b token) int { return cmp.Compare(a.start, b.start) })

	var code strings.Builder
	copied := 0
	for _, t := range dropped {
		code.WriteString(m.source[copied:t.start])
		code.WriteString(strings.Repeat("\n", strings.Count(t.text, "\n")))
		copied = t.end()
	}
	code.WriteString(m.source[copied:])
	return code.String()
}
