// Package lang holds the interfaces that a language fills in, and the list of the languages that are registered.
//
// All that vouch knows of one language is in a folder below this one, which exports a [Language].
// Only the command and tests import those folders. Other code asks a Language, and never which one it is.
package lang

import (
	"path"
	"slices"
	"strings"

	"vouch/runtime/workspace"
)

// A Language is all that vouch knows of one language. Each of its parts may be missing.
type Language struct {
	Name       string   // as on the command line, such as "cpp"
	Title      string   // such as "C++"
	Extensions []string // the first is for new files
	// Program is the one without which nothing of it runs. Languages that share one can import each other.
	Program string
	// LineComment begins a comment, such as "//".
	LineComment string
	// Traps are the ways in which it differs from another language, for a model that translates it.
	Traps []Trap

	Conventions Conventions
	// Machine says how its tools are found and confined. Of languages that share a Program, one has this.
	Machine workspace.Toolchain
	// SourceRoot, if set, returns the folder above a file on disk from which its source says that
	// its imports start, or "". That is the project if no repository or build file marks one.
	SourceRoot func(file, source string) string

	// ProjectName, if set, returns the name that a manifest in a folder gives its project, or "".
	ProjectName func(files workspace.Files, dir string) string
	// Commands, if set, returns the names of the programs that a manifest in a folder declares, by their files.
	Commands func(files workspace.Files, dir string) map[string]string

	Syntax    Syntax     // nil if vouch cannot read it
	Toolchain *Toolchain // nil if only a Makefile or the user's own checks can check it
	Driver    *Driver    // nil if it cannot be compared, and so not be translated from
	Target    Target     // nil if a translation is only put beside its original as it comes
}

// Conventions are what the names of a language's files say. Patterns are matched against base names.
type Conventions struct {
	// Tests are patterns for the files that hold tests.
	Tests []string
	// Manifests are the files that say how the sources around them are loaded or built.
	Manifests []string
	// Includes are the extensions of files in no language that a source can import, such as ".h".
	Includes []string
	// Typings, in place of a module's extension, names the file that declares its types, such as ".d.ts".
	Typings string
	// Indexes are the stems of the files that stand for their folder, such as "__init__".
	Indexes []string
	// Programs are the files that run their package as a program, such as "__main__.py".
	Programs []string
	// NotModules are patterns for the files that only build, configure or describe a package.
	NotModules []string
	// Fixtures are the files that reach all the files below them without being named, such as "conftest.py".
	Fixtures []string
}

// A Trap is a difference between two languages that a translation is likely to get wrong.
type Trap struct {
	// To holds the names of the targets that it applies to.
	To   []string
	Text string
}

// registered is written only before any other goroutine starts.
var registered []*Language

// Register adds languages, unless they have been added. It must be called before any is looked up.
func Register(languages ...*Language) {
	for _, l := range languages {
		if !slices.Contains(registered, l) {
			registered = append(registered, l)
		}
	}
}

// All returns the languages in the order in which they were registered.
func All() []*Language {
	return slices.Clone(registered)
}

// Where returns the languages that pass a test.
func Where(test func(*Language) bool) []*Language {
	return slices.DeleteFunc(All(), func(l *Language) bool { return !test(l) })
}

// Of returns the language of a file, or nil.
func Of(file string) *Language {
	for _, l := range registered {
		if l.Owns(file) {
			return l
		}
	}
	return nil
}

// Named returns the language with a name in any case, or nil.
func Named(name string) *Language {
	for _, l := range registered {
		if strings.EqualFold(l.Name, name) {
			return l
		}
	}
	return nil
}

// Toolchains returns what a [workspace.Host] needs to know of all the languages.
func Toolchains() []workspace.Toolchain {
	var all []workspace.Toolchain
	for _, l := range registered {
		all = append(all, l.Machine)
	}
	return all
}

// Titles lists languages for a message, as in "Go, Java or Python" with the conjunction "or".
func Titles(languages []*Language, conjunction string) string {
	var titles []string
	for _, l := range languages {
		titles = append(titles, l.Title)
	}
	return JoinWords(titles, conjunction)
}

// JoinWords lists words for a message, with a conjunction before the last.
func JoinWords(words []string, conjunction string) string {
	last := len(words) - 1
	if last < 1 {
		return strings.Join(words, "")
	}
	return strings.Join(words[:last], ", ") + " " + conjunction + " " + words[last]
}

// Owns reports whether a file is in the language.
func (l *Language) Owns(file string) bool {
	return slices.Contains(l.Extensions, path.Ext(file))
}

// CanRun reports whether the language's code can be compared. It is false for nil.
func (l *Language) CanRun() bool {
	return l != nil && l.Driver != nil
}

// HasModules reports whether a folder of the language can be compared or translated as a package. It is false for nil.
func (l *Language) HasModules() bool {
	return l.CanRun() && !l.Driver.OnlyPrograms
}

// IsTarget reports whether translating into the language is offered. It is false for nil.
func (l *Language) IsTarget() bool {
	return l != nil && l.Target != nil
}

// IsKin reports whether the two languages run on the same program, so that one can import the other.
func (l *Language) IsKin(other *Language) bool {
	return l != nil && other != nil && l.Program == other.Program
}

// Outline reads a file of the language. Without a Syntax, the outline has only the Code.
func (l *Language) Outline(file, source string) *Outline {
	if l == nil || l.Syntax == nil {
		return &Outline{Code: source}
	}
	return l.Syntax.Parse(file, source)
}
