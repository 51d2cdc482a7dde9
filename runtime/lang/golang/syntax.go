package golang

import (
	"go/ast"
	"go/parser"
	"go/token"
	"slices"
	"strconv"
	"strings"

	"vouch/runtime/lang"
	"vouch/runtime/workspace"
)

// syntax reads Go with the language's own parser.
type syntax struct{}

func (syntax) Parse(_, source string) *lang.Outline {
	file, _ := parse("", source) // what does parse is enough
	outline := &lang.Outline{
		Package:     file.Name.Name,
		Definitions: file.definitions(),
		Blocks:      file.blocks(),
		Imports:     file.importPaths(),
		Code:        withoutComments(source),
	}
	noteProgramFacts(outline, source)
	return outline
}

// ImportGraph goes by names, because the files of a package use each other without importing.
func (syntax) ImportGraph(files workspace.Files, modules []string) map[string][]string {
	declared := func(module string) []string {
		file, _ := parse(module, files.Text(module)) // what does parse is enough
		return owners(file.names())
	}
	used := func(module string) []string { return identifiers(files.Text(module)) }
	return lang.GraphByNames(modules, declared, used)
}

// What a program reads its input through.
var (
	stdinNames    = []string{"os.Stdin", "syscall.Stdin", "fmt.Scan", "fmt.Scanf", "fmt.Scanln"}
	argumentNames = []string{"os.Args", "flag.Parse"}
)

// noteProgramFacts fills in whether source is a program, and what it reads.
func noteProgramFacts(outline *lang.Outline, source string) {
	var twoBack, oneBack lexeme
	for l := range lexemes(source) {
		switch {
		case l.kind == token.COMMENT:
			continue
		case twoBack.kind == token.FUNC && oneBack.text == "main" && l.kind == token.LPAREN:
			outline.HasEntry = true
			outline.IsProgram = true
		case oneBack.kind == token.PERIOD:
			name := twoBack.text + "." + l.text
			outline.ReadsStdin = outline.ReadsStdin || slices.Contains(stdinNames, name)
			outline.ReadsArguments = outline.ReadsArguments || slices.Contains(argumentNames, name)
		case l.text == `"/dev/stdin"`:
			outline.ReadsStdin = true
		}
		twoBack, oneBack = oneBack, l
	}
}

// A parsedFile is a syntax tree with the text that it came from.
type parsedFile struct {
	*ast.File
	path, source string
	positions    *token.File
}

// parse always returns a file. With an error, that holds what could be made of the source.
func parse(path, source string) (parsedFile, error) {
	fset := token.NewFileSet()
	base := token.Pos(fset.Base())
	// Without AllErrors, the parser gives up after ten and returns nothing.
	tree, err := parser.ParseFile(fset, path, source, parser.ParseComments|parser.SkipObjectResolution|parser.AllErrors)
	return parsedFile{File: tree, path: path, source: source, positions: fset.File(base)}, err
}

// offset returns the offset of a position, which is within the source even if the position is not.
func (f parsedFile) offset(pos token.Pos) int {
	return f.positions.Offset(pos)
}

// line returns the line of a position, whatever any //line comments say.
func (f parsedFile) line(pos token.Pos) int {
	return f.positions.PositionFor(pos, false).Line
}

func (f parsedFile) definitions() []lang.Definition {
	var all []lang.Definition
	previousEnd := 0
	for _, decl := range f.Decls {
		d := f.definitionOf(decl)
		// The parts of a declaration that is half typed can be out of order.
		if previousEnd <= d.Start && d.Start < d.End {
			all = append(all, d)
			previousEnd = d.End
		}
	}
	return all
}

func (f parsedFile) definitionOf(decl ast.Decl) lang.Definition {
	d := lang.Definition{Start: f.offset(decl.Pos()), End: f.offset(decl.End())}
	if names := declaredNames(decl); len(names) > 0 {
		d.Name = names[0]
	}
	var doc *ast.CommentGroup
	switch decl := decl.(type) {
	case *ast.FuncDecl:
		doc = decl.Doc
		if d.Name != "" {
			d.Kind = lang.Callable
		}
		if d.Name != "" && decl.Body != nil {
			d.Body = f.offset(decl.Body.Lbrace)
		}
	case *ast.GenDecl:
		doc = decl.Doc
		if decl.Tok == token.IMPORT {
			d.Kind = lang.Import
		}
	}
	if doc != nil {
		d.Start = f.offset(doc.Pos())
	}
	return d
}

// blocks names a method twice, because code reaches it through its type or by its own name.
func (f parsedFile) blocks() []lang.Block {
	var blocks []lang.Block
	for _, decl := range f.Decls {
		first, last := f.line(decl.Pos()), f.line(decl.End())
		for _, name := range declaredNames(decl) {
			for part := range strings.SplitSeq(name, ".") {
				blocks = append(blocks, lang.Block{Name: part, First: first, Last: max(first, last)})
			}
		}
	}
	return blocks
}

func (f parsedFile) importPaths() []string {
	var paths []string
	for _, spec := range f.Imports {
		if path, err := strconv.Unquote(spec.Path.Value); err == nil {
			paths = append(paths, path)
		}
	}
	return paths
}

// names returns those that the file declares in its package. A method is "Type.Method".
func (f parsedFile) names() []string {
	var names []string
	for _, decl := range f.Decls {
		names = append(names, declaredNames(decl)...)
	}
	return names
}

// functions returns the file's functions and methods.
func (f parsedFile) functions() []*ast.FuncDecl {
	var all []*ast.FuncDecl
	for _, decl := range f.Decls {
		if fn, ok := decl.(*ast.FuncDecl); ok {
			all = append(all, fn)
		}
	}
	return all
}

// mainFunction returns the file's func main, or nil.
func (f parsedFile) mainFunction() *ast.FuncDecl {
	for _, fn := range f.functions() {
		if fn.Name.Name == "main" && fn.Recv == nil {
			return fn
		}
	}
	return nil
}

// declaredNames returns the names of a declaration by which other code can refer to it.
func declaredNames(decl ast.Decl) []string {
	var names []string
	switch decl := decl.(type) {
	case *ast.FuncDecl:
		if receiver := receiverType(decl); receiver != "" {
			return []string{receiver + "." + decl.Name.Name}
		}
		names = []string{decl.Name.Name}
	case *ast.GenDecl:
		for _, spec := range decl.Specs {
			names = append(names, specNames(spec)...)
		}
	}
	return slices.DeleteFunc(names, func(name string) bool { return name == "_" || name == "init" })
}

func specNames(spec ast.Spec) []string {
	var names []string
	switch spec := spec.(type) {
	case *ast.TypeSpec:
		names = append(names, spec.Name.Name)
	case *ast.ValueSpec:
		for _, name := range spec.Names {
			names = append(names, name.Name)
		}
	}
	return names
}

// receiverType returns the name of the type that fn is a method of, or "".
func receiverType(fn *ast.FuncDecl) string {
	if fn.Recv == nil || len(fn.Recv.List) == 0 {
		return ""
	}
	for node := range ast.Preorder(fn.Recv.List[0].Type) {
		if ident, ok := node.(*ast.Ident); ok {
			return ident.Name
		}
	}
	return ""
}

// owners returns names with each method replaced by its type.
func owners(names []string) []string {
	all := make([]string, len(names))
	for i, name := range names {
		all[i], _, _ = strings.Cut(name, ".")
	}
	return all
}
