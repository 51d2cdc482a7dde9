package java

import (
	"slices"
	"sort"
	"strings"

	"vouch/runtime/lang"
	"vouch/runtime/workspace"
)

// syntax is Java's [lang.Syntax].
type syntax struct{}

// Parse returns the outline of a file, or of members without their class.
func (syntax) Parse(_, source string) *lang.Outline {
	f := parse(source)
	hasMain := f.hasMain()
	outline := &lang.Outline{
		Package:        f.packageName(),
		Blocks:         f.blocks(),
		Imports:        f.importedNames(),
		Code:           f.withoutComments(),
		HasEntry:       hasMain,
		IsProgram:      hasMain,
		ReadsStdin:     f.readsStdin(),
		ReadsArguments: f.readsArguments(),
	}
	for _, d := range f.declarations {
		definition := f.definition(d)
		if d.kind == typeDeclaration {
			definition.Kind = lang.Namespace
			definition.Members = f.definitions(d.members)
		}
		outline.Definitions = append(outline.Definitions, definition)
	}
	return outline
}

// ImportGraph goes by the names of classes, because those of one package need no import.
func (syntax) ImportGraph(files workspace.Files, modules []string) map[string][]string {
	declared := func(module string) []string { return []string{lang.BaseStem(module)} }
	used := func(module string) []string { return parse(files.Text(module)).words() }
	return lang.GraphByNames(modules, declared, used)
}

func (f *sourceFile) definitions(declarations []declaration) []lang.Definition {
	var definitions []lang.Definition
	for _, d := range declarations {
		definitions = append(definitions, f.definition(d))
	}
	return definitions
}

// definition returns a declaration as one piece, without its members.
func (f *sourceFile) definition(d declaration) lang.Definition {
	definition := lang.Definition{Name: d.name, IsPrivate: f.modifier(d, "private") != noToken}
	definition.Start, definition.End = f.span(d)
	switch d.kind {
	case packageDeclaration, importDeclaration:
		definition.Name = ""
		definition.Kind = lang.Import
	case typeDeclaration, methodDeclaration:
		definition.Kind = lang.Callable
		if d.body != noToken {
			definition.Body = f.tokens[d.body].start
		}
	}
	return definition
}

func (f *sourceFile) withoutComments() string {
	var code strings.Builder
	copied := 0
	for _, comment := range f.comments {
		code.WriteString(f.text[copied:comment.start])
		code.WriteString(strings.Repeat("\n", strings.Count(comment.text, "\n")))
		if !f.endsLine(comment.end()) {
			code.WriteByte(' ') // the tokens around it stay apart
		}
		copied = comment.end()
	}
	code.WriteString(f.text[copied:])
	return code.String()
}

func (f *sourceFile) readsStdin() bool {
	if slices.Contains(f.importedNames(), "java.lang.System.*") && f.mentions("(", "in") {
		return true
	}
	return f.mentions("System", ".", "in") || f.mentions("FileDescriptor", ".", "in") || f.mentions(`"/dev/stdin"`)
}

// readsArguments reports whether a main method uses its parameter.
func (f *sourceFile) readsArguments() bool {
	for at := 0; at < len(f.tokens); at++ {
		if !f.has(at, mainMethod...) {
			continue
		}
		main := f.parseDeclaration(at, len(f.tokens))
		isComplete := main.body != noToken && len(main.variables) == 1
		if isComplete && f.contains(main.body, main.last, main.variables[0].name) {
			return true
		}
		at = main.last
	}
	return false
}

// blocks returns a block for each method, field and constant, in nested, local and anonymous classes too.
// A constructor has the name of its class.
func (f *sourceFile) blocks() []lang.Block {
	finder := blockFinder{file: f, classBodies: map[int]bool{}}
	for offset := range len(f.text) {
		if f.text[offset] == '\n' {
			finder.lineEnds = append(finder.lineEnds, offset)
		}
	}
	finder.addDeclarations(f.declarations)
	return finder.blocks
}

type blockFinder struct {
	file     *sourceFile
	lineEnds []int // the offset of each
	// classBodies holds the indexes of the braces that are known to open anonymous classes.
	classBodies map[int]bool
	blocks      []lang.Block
}

func (b *blockFinder) add(name string, first, last int) {
	if name != "" {
		b.blocks = append(b.blocks, lang.Block{Name: name, First: b.lineOf(first), Last: b.lineOf(last)})
	}
}

func (b *blockFinder) lineOf(at int) int {
	return 1 + sort.SearchInts(b.lineEnds, b.file.tokens[at].start)
}

func (b *blockFinder) addDeclarations(declarations []declaration) {
	for _, d := range declarations {
		switch d.kind {
		case methodDeclaration:
			b.add(d.name, d.first, d.last)
		case typeDeclaration, fieldDeclaration, constantsDeclaration:
			b.addVariables(d)
		}
		if d.kind == typeDeclaration {
			b.addDeclarations(d.members)
		} else {
			b.addInnerClasses(d.first, d.last+1)
		}
	}
}

func (b *blockFinder) addVariables(d declaration) {
	for _, v := range d.variables {
		b.add(v.name, v.first, v.last)
		if d.kind == constantsDeclaration {
			b.noteClassBody(b.file.find(v.first, v.last, "{"))
		}
	}
}

func (b *blockFinder) noteClassBody(at int) {
	if b.file.has(at, "{") {
		b.classBodies[at] = true
	}
}

// addInnerClasses adds the members of the classes that are declared in a range of statements or expressions.
func (b *blockFinder) addInnerClasses(at, limit int) {
	f := b.file
	for ; at < limit; at++ {
		switch {
		case f.has(at, "new"):
			// An array's initial values, and a reference to a constructor, come with no arguments.
			if arguments := f.find(at+1, limit, "(", "[", "{", ")", ",", ";", ":", "new"); f.has(arguments, "(") {
				b.noteClassBody(f.tokens[arguments].after)
			}
		case b.classBodies[at]:
			b.addDeclarations(f.parseDeclarations(f.inside(at)))
			at = f.tokens[at].after - 1
		case f.beginsType(at):
			local := f.parseDeclaration(at, limit)
			b.addDeclarations([]declaration{local})
			at = local.last
		}
	}
}
