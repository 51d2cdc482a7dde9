package lang

import (
	"context"
	"io/fs"
	"path"
	"regexp"
	"strings"

	"vouch/runtime/compare/protocol"
	"vouch/runtime/workspace"
)

// A Driver runs a language's code as one side of a comparison.
type Driver struct {
	// Start builds a side in its workspace, which it may change, and returns an executor for it.
	// If the side does not build or load, the error is a [*protocol.LoadError].
	Start func(ctx context.Context, w *workspace.Workspace, side Side) (protocol.Executor, error)

	// Callers, if set, returns the files that may call a file. Otherwise those are its [Dependants].
	Callers func(files workspace.Files, file string) []string
	// Record, if set, returns a command that runs tests, which may be none, and the files' own examples.
	// The command writes each call of the files' functions to the scratch file RecordingFile, as a
	// [protocol.RecordedCall]. Record may change the workspace.
	Record func(w *workspace.Workspace, files, tests []string) (workspace.Command, error)
	// CountExamples, if set, returns how many runnable examples the documentation in source has.
	CountExamples func(source string) int

	// Serves, if set, matches code that starts an HTTP server or makes an application for one. Start then takes Serve.
	Serves *regexp.Regexp

	// UnseenEffects, if set, matches code that uses the world, in a language whose driver cannot report that.
	UnseenEffects *regexp.Regexp

	// OnlyPrograms says that its functions cannot be called one by one.
	OnlyPrograms bool
	// ProcessPerProgram says that each input of a program takes a process, which has no budget of steps.
	ProcessPerProgram bool
	// RejectsWrongTypes says that untyped code fails on an argument of the wrong type, and does not convert it.
	RejectsWrongTypes bool
	// RejectsMalformedInput says that a program fails on input of the wrong form, and does not read on regardless.
	RejectsMalformedInput bool
	// HasOneNumberType says that 1.0 and 1 are the same value.
	HasOneNumberType bool
	// ListsInstances says that the callables of one name are instances of a generic function, and not overloads.
	ListsInstances bool
}

// RecordingFile is the name in the scratch folder of what a Driver's Record command writes.
const RecordingFile = "recording"

// A Mode is the way in which a side is run.
type Mode int

// The modes.
const (
	CallFunctions Mode = iota
	RunProgram
	// Serve runs a program as an HTTP service.
	Serve
)

// String returns the word by which a driver is told the mode.
func (m Mode) String() string {
	return [...]string{CallFunctions: "functions", RunProgram: "program", Serve: "service"}[m]
}

// A Side is what a driver is to run.
type Side struct {
	File string
	// More holds further files, whose functions are offered along with those of File.
	More []string
	// Folder is set if the files are a whole package. What that exports is then public, and not what each file does.
	Folder string
	Mode   Mode
	// IsMeasured says that its branches are counted, and its comparisons reported.
	IsMeasured bool
	// HasMutants says that it is also built with mutants. It needs IsMeasured.
	HasMutants bool
	// Without is as in [workspace.Command], and applies wherever the side's own code runs.
	Without string
}

// Files returns File and then More.
func (s Side) Files() []string {
	return append([]string{s.File}, s.More...)
}

// MeterWord returns the word by which a driver is told whether to measure, and whether to plant mutants.
func (s Side) MeterWord() string {
	switch {
	case s.HasMutants:
		return "mutate"
	case s.IsMeasured:
		return "measure"
	}
	return "plain"
}

// PutFiles copies the files in a folder of sources, other than Go tests, to the top of the scratch folder.
func PutFiles(w *workspace.Workspace, sources fs.FS, dir string) error {
	for name, content := range ReadFiles(sources, dir) {
		if _, err := w.Put(name, content); err != nil {
			return err
		}
	}
	return nil
}

// ReadFiles returns the files in a folder of embedded sources, other than Go tests, by name.
func ReadFiles(sources fs.FS, dir string) map[string][]byte {
	files := map[string][]byte{}
	entries, _ := fs.ReadDir(sources, dir) // they are embedded
	for _, entry := range entries {
		if !strings.HasSuffix(entry.Name(), "_test.go") {
			files[entry.Name()], _ = fs.ReadFile(sources, path.Join(dir, entry.Name()))
		}
	}
	return files
}

// SeemsToServe reports whether a file of the language starts an HTTP server, or makes an application for one.
func (l *Language) SeemsToServe(outline *Outline) bool {
	return l.CanRun() && l.Driver.Serves != nil && l.Driver.Serves.MatchString(outline.Code)
}
