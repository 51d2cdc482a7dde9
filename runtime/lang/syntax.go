package lang

import (
	"path"
	"slices"
	"strings"

	"vouch/runtime/workspace"
)

// A Syntax reads a language's source. It starts no process, so it works without the
// toolchain, and it makes what it can of a file that is broken or half typed.
type Syntax interface {
	// Parse returns the outline of source, which has LF endings. The file's name only selects a dialect.
	Parse(file, source string) *Outline
	// ImportGraph returns, for each of modules, the others among them that it needs, in order.
	ImportGraph(files workspace.Files, modules []string) map[string][]string
}

// An Outline is what vouch knows of a source file without running it.
type Outline struct {
	// Package is the one that the file declares, if the language has such a line.
	Package string
	// Definitions are the file's top-level declarations and statements, in order. They do not overlap.
	Definitions []Definition
	// Blocks say which lines belong to which name, for finding the code that a function can reach.
	Blocks []Block
	// Imports holds the path or dotted name of each thing that is imported, wherever in the file that is.
	Imports []string
	// Code is the source without its comments and docstrings. Every line keeps its number, and strings stay.
	Code string

	// HasEntry says that running the file does something.
	HasEntry bool
	// IsProgram says that it is meant to be run and not imported. A library that ends in a short demonstration is not.
	IsProgram bool
	// ReadsStdin and ReadsArguments say which input its code looks at.
	ReadsStdin, ReadsArguments bool
}

// A Definition is a stretch of a file, with the comments and annotations above it.
type Definition struct {
	// Name is empty for an import or a statement. A method that stands outside its type is "Type.Method".
	Name string
	Kind DefinitionKind
	// Start and End are byte offsets.
	Start, End int
	// Body is the offset at which a callable's body begins, or 0.
	Body int
	// IsPrivate says that a keyword hides it from other files.
	IsPrivate bool
	// Members are those of a Namespace.
	Members []Definition
}

// A DefinitionKind says what a Definition is.
type DefinitionKind int

// The kinds of definition.
const (
	// Statement is anything else, such as a constant, a type or a loop.
	Statement DefinitionKind = iota
	Import
	// Callable is a function, or a class that is translated as one piece.
	Callable
	// Namespace is a class in a language where every function is in one. Its members are selected one by one.
	Namespace
)

// A Block gives a name to lines of a file. A name may have several, and blocks may overlap.
type Block struct {
	Name        string
	First, Last int // lines, from 1
}

// Text returns the definition's part of source.
func (d Definition) Text(source string) string {
	return source[d.Start:d.End]
}

// IsCallable reports whether the definition is a function or a class.
func (d Definition) IsCallable() bool {
	return d.Kind == Callable || d.Kind == Namespace
}

// Owner returns the type that a method belongs to, or else the definition's own name.
func (d Definition) Owner() string {
	owner, _, _ := strings.Cut(d.Name, ".")
	return owner
}

// Units returns the definitions that a user can select: those at the top, with its members in place of each Namespace.
func (o *Outline) Units() []Definition {
	var units []Definition
	for _, d := range o.Definitions {
		if d.Kind == Namespace {
			units = append(units, d.Members...)
		} else {
			units = append(units, d)
		}
	}
	return units
}

// HasNamespaces reports whether the file's units make no sense outside their classes.
func (o *Outline) HasNamespaces() bool {
	return slices.ContainsFunc(o.Definitions, func(d Definition) bool { return d.Kind == Namespace })
}

// ReadsInput reports whether the code looks at its standard input or its arguments.
func (o *Outline) ReadsInput() bool {
	return o.ReadsStdin || o.ReadsArguments
}

// LineAt returns the line, from 1, that holds an offset of source.
func LineAt(source string, offset int) int {
	return 1 + strings.Count(source[:offset], "\n")
}

// GraphByNames is an ImportGraph for a language whose files use each other without importing. Declared returns
// the names that a module gives to the others, and used those that it mentions.
func GraphByNames(modules []string, declared, used func(module string) []string) map[string][]string {
	owners := map[string][]string{}
	for _, module := range modules {
		for _, name := range declared(module) {
			owners[name] = append(owners[name], module)
		}
	}
	return Graph(modules, func(module string) []string {
		var needs []string
		for _, name := range used(module) {
			needs = append(needs, owners[name]...)
		}
		return needs
	})
}

// Graph is an ImportGraph in which needs gives each module's edges. It sorts them, and drops repeats and loops.
func Graph(modules []string, needs func(module string) []string) map[string][]string {
	graph := map[string][]string{}
	for _, module := range modules {
		found := slices.Compact(slices.Sorted(slices.Values(needs(module))))
		graph[module] = slices.DeleteFunc(found, func(other string) bool { return other == module })
	}
	return graph
}

// ModuleAt returns the one of modules whose absolute path ends in name and the first possible of endings.
// Only the end is matched, because it is not known in which folder a top-level name begins.
func ModuleAt(files workspace.Files, modules []string, name string, endings ...string) (string, bool) {
	if name == "" {
		return "", false
	}
	for _, ending := range endings {
		suffix := path.Clean("/" + name + ending)
		for _, module := range modules {
			if strings.HasSuffix(path.Join(files.Root, module), suffix) {
				return module, true
			}
		}
	}
	return "", false
}
