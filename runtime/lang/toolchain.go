package lang

import (
	"context"
	"regexp"
	"slices"

	"vouch/runtime/workspace"
	"vouch/shell"
)

// A Toolchain checks changes to a language's files. Languages may share one.
type Toolchain struct {
	// Extensions are those of the files that it checks.
	Extensions []string
	// UnitFiles make their folder a unit that is checked as one, as go.mod does.
	UnitFiles []string
	// DataExtensions are those of its own manifests and lock files that no other toolchain would know.
	DataExtensions []string
	// Settings are patterns for the files that decide what its checks do. A change to one is a caveat.
	Settings []string
	// SafeWhenNew are patterns for the Settings that cannot loosen any check by being added.
	SafeWhenNew []string
	// TestAddition matches the start of text that only adds a test or an import to a file of tests.
	TestAddition *regexp.Regexp

	// Probes returns the checks of a unit: builds first, then lints, then tests. It returns nil if it knows of none.
	Probes func(tip *workspace.Workspace, unit Unit) []Probe

	// Format, if set, formats text in this process. It returns false if the text does not parse.
	Format func(text string) (string, bool)
	// FormatCommand, if set, returns a command that formats its standard input. Argv[0] names a [workspace.Host.Tool].
	FormatCommand func(file string) []string

	// StartCommand, if set, returns the shell command that runs the project's program, if file is its entry point.
	StartCommand func(files workspace.Files, file string) string
	// Crash, if set, matches the output of a program that dies of an uncaught error.
	Crash *regexp.Regexp

	// Examples, if set, runs those examples in a file's documentation that state a value. With names, it runs only
	// the examples of those definitions. It starts nothing if the file has none.
	Examples func(ctx context.Context, w *workspace.Workspace, file string, names []string) (Outcome, error)

	Dependencies *Dependencies
}

// A Unit is changed files that are checked together.
type Unit struct {
	// Dir is the folder of the nearest of the UnitFiles, or "" if there is none.
	Dir   string
	Files []string
}

// A Probe is one check of one unit. It is run on the change, and on the base to tell new faults from old.
type Probe struct {
	Name  string // of the check: record.Build, record.Lint or record.Test
	Label string // the tool, for the reader
	Needs string // a program without which it cannot run
	// IsAdvice makes new findings a caveat and not a failure.
	IsAdvice bool
	// Warm, if set, is run on the base first, to fill a cache that a change must not be able to write.
	Warm func(ctx context.Context, base *workspace.Workspace) error
	Run  RunFunc
}

// A RunFunc runs a probe on one snapshot.
type RunFunc func(ctx context.Context, w *workspace.Workspace) (Outcome, error)

// An Outcome is what a probe saw on one snapshot. The zero Outcome is a success in which nothing ran.
type Outcome struct {
	shell.Result
	// Scope is added to the summary, and says what was covered, as in " in 3 packages".
	Scope string
	// Tests holds those that ran, by their ids.
	Tests map[string]Test
}

// A Test is the result of one test.
type Test struct {
	Passed bool
	Log    string
}

// DependantsScope returns the Scope of a probe that has covered a count, such as "3 packages".
func DependantsScope(count string) string {
	return " in " + count + " (those changed, and their dependants)"
}

// WantsWholeSuite reports whether the user has asked for all tests, and not only those that a change can affect.
func WantsWholeSuite(w *workspace.Workspace) bool {
	return w.Host.Settings.Scope.Tests == "all"
}

// RunCommand returns a RunFunc that is one command.
func RunCommand(command workspace.Command) RunFunc {
	return func(ctx context.Context, w *workspace.Workspace) (Outcome, error) {
		result, err := w.Run(ctx, command)
		return Outcome{Result: result}, err
	}
}

// RunOnFiles returns a RunFunc that gives a command those of files that are [Language.Present] under its Dir.
// With none, the command is not run.
func (l *Language) RunOnFiles(command workspace.Command, files []string) RunFunc {
	return func(ctx context.Context, w *workspace.Workspace) (Outcome, error) {
		present := l.Present(w.Files, command.Dir, files)
		if present == nil {
			return Outcome{}, nil
		}
		withFiles := command
		withFiles.Argv = slices.Concat(command.Argv, present)
		return RunCommand(withFiles)(ctx, w)
	}
}
