package lang

import (
	"context"
	"regexp"
	"strings"
	"unicode"

	"vouch/runtime/config"
	"vouch/runtime/workspace"
)

// A FileTarget places a model's translation of one file in a project.
// Its methods return the text of files by their paths, and write nothing.
type FileTarget interface {
	// Prompt returns what a model is told of the language.
	Prompt() Prompt
	// Homes returns the folders, besides the source's own, whose files decide where a translation goes
	// and what it can use. It is asked before the whole project has been read, so it may look at files.Disk.
	Homes(files workspace.Files, source string) []string
	// Locate completes the place for the translation of a file that is called stem and is in dir.
	Locate(files workspace.Files, dir, stem string, at Place) Place
	// Declared returns the names that a translation can use where it goes.
	Declared(files workspace.Files, at Place) []string
	// Fit makes the model's code belong at its place, and merges it into what is there. It returns the place,
	// which it may have changed, and the files, with the least that the code needs to build.
	Fit(host *workspace.Host, files workspace.Files, code Code) (Place, map[string]string)
}

// A Target also lays out whole packages, and gives a translation tests.
type Target interface {
	FileTarget

	// PathIn returns the path by which the settings want new code to be imported, or "".
	PathIn(settings config.Translate) string
	// NewPackage returns the layout of a package that is translated into dir.
	NewPackage(host *workspace.Host, files workspace.Files, dir string, naming Naming) Package
	// Subpackage returns the layout of a package directly within another, for a folder of the original's.
	Subpackage(pkg Package, folder string) Package
	// LocateCommand returns the place for a program with a name, which uses a package.
	LocateCommand(pkg Package, name string) Place
	// LocateModule returns the place in a package for the translation of a module, whose id is one word.
	LocateModule(pkg Package, id string) Place

	// Tests returns a file of tests made from examples, and its path. It returns no text if none can be made.
	// The name of the original is for a comment.
	Tests(files workspace.Files, at Place, original string, examples []Example) (file, text string)
	// RunTests runs the tests in a file that Tests has made.
	RunTests(ctx context.Context, w *workspace.Workspace, file string) (Outcome, error)
}

// A Prompt is what a model is told of a target, and how its reply is recognised.
type Prompt struct {
	// Tags are those of the language's fenced blocks. The first is used in prompts.
	Tags []string
	// CodeStart matches the first line of code in a reply that has no tagged block.
	CodeStart *regexp.Regexp
	// Rules says how errors, optional parameters and libraries are best written.
	Rules string
	// Types says which types all the parts of a package keep to.
	Types string
	// Task asks for one part of a package, and CommandTask for one of its programs.
	// In both, {{part}}, {{file}} and {{class}} are filled in.
	Task, CommandTask string
	// Traps apply to a translation from any language.
	Traps []string
}

// A Place is where a translation goes. It is stored in journals.
type Place struct {
	File    string `json:"file"`
	Package string `json:"package,omitempty"`
	Fixed   bool   `json:"fixed,omitempty"` // the file's name may not change
	Program bool   `json:"program,omitempty"`
}

// A Naming says what a translation's new project is called.
type Naming struct {
	// Name is the original's, as its manifest or its folder spells it.
	Name string
	// Path, if the user has set one, is that by which the translation is imported.
	Path string
}

// A Package is the layout of a translated package.
type Package struct {
	// Name is the one that its files declare, and Path the one by which it is imported.
	Name, Path string
	// Sources is the folder of its source files.
	Sources string
	// Scaffold holds the files that make its folder a project, if that is not one yet.
	Scaffold map[string]string
	// Manifest, if set, is a file whose dependencies must be installed before the whole is built.
	Manifest string
	// IsFlat says that all its files share one namespace, and that packages cannot import one another
	// in a cycle. Otherwise each type has a file named for it.
	IsFlat bool
}

// Code is a model's translation, with what is needed to fit it.
type Code struct {
	Place Place
	Text  string
	// Others are the reply's other blocks in the language, which may be examples of use or further types.
	Others []string
	// Libraries is the model's list of them, for a language whose imports do not name them.
	Libraries string
	// Naming is for a project that the code may need.
	Naming Naming
	// Original is the source that was translated.
	Original string
	// Replaces reports whether the code's definition of a name takes the place of one that is there.
	Replaces func(name string) bool
	// Part says what of a package the code is, if it is not a file by itself.
	Part Part
}

// A Part says how much of a package's module some code is.
type Part int

// The parts.
const (
	SingleFile  Part = iota // it is in no package that is being translated
	WholeModule             // so nothing of an earlier attempt needs to stay
	Fragment                // so it is added to the fragments before it
)

var notAlphanumeric = regexp.MustCompile(`[^A-Za-z0-9]+`)

// Camel returns a name in CamelCase that can be a class's.
func Camel(stem string) string {
	name := ""
	for _, part := range notAlphanumeric.Split(stem, -1) {
		if part != "" {
			name += strings.ToUpper(part[:1]) + part[1:]
		}
	}
	if name == "" || unicode.IsDigit(rune(name[0])) {
		return "Port" + name
	}
	return name
}

// Snake returns a name with an underscore in place of each run of other marks, and none at its ends.
func Snake(stem string) string {
	return strings.Trim(notAlphanumeric.ReplaceAllString(stem, "_"), "_")
}

// PackageName returns a folder's name as that of a package: its letters and digits, in lower case.
func PackageName(folder string) string {
	return strings.ToLower(notAlphanumeric.ReplaceAllString(folder, ""))
}

var identifier = regexp.MustCompile(`[\w$]+`)

// Words returns all that may be identifiers in text, in order and with repeats.
func Words(text string) []string {
	return identifier.FindAllString(text, -1)
}
