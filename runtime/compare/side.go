package compare

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strings"

	"vouch/runtime/compare/protocol"
	"vouch/runtime/compare/search"
	"vouch/runtime/lang"
	"vouch/runtime/record"
	"vouch/runtime/workspace"
	"vouch/shell"
	"vouch/shell/bug"
	"vouch/shell/shadow"
)

// A Side is one of the two files or folders, in a snapshot of its project.
type Side struct {
	Host     *workspace.Host
	Snapshot shadow.Snapshot
	File     string

	// Of a package, File is its first module, and more holds the others. It may also hold an adapter.
	folder string
	more   []string
}

// modules returns the files whose functions the side offers.
func (s Side) modules() []string {
	return append([]string{s.File}, s.more...)
}

func (s Side) measured(mode lang.Mode) lang.Side {
	return lang.Side{File: s.File, More: s.more, Folder: s.folder, Mode: mode, IsMeasured: true}
}

func (s Side) language() *lang.Language {
	return lang.Of(s.File)
}

func (s Side) files() workspace.Files {
	return s.Host.Files(s.Snapshot)
}

func (s Side) source() string {
	return s.files().Text(s.File)
}

func (s Side) outline() *lang.Outline {
	return s.language().Outline(s.File, s.source())
}

// withFile returns the side for another file of the same snapshot.
func (s Side) withFile(file string) Side {
	s.File = file
	return s
}

// runnableExamples returns how many examples in the file's documentation its language can run.
func (s Side) runnableExamples() int {
	if count := s.language().Driver.CountExamples; count != nil {
		return count(s.source())
	}
	return 0
}

// A runningSide is a Side whose driver has started.
type runningSide struct {
	*search.Side
	workspace *workspace.Workspace
	from      Side
	outlines  map[string]*lang.Outline // those that have been needed
}

func (s *runningSide) outlineOf(file string) *lang.Outline {
	if s.outlines[file] == nil {
		s.outlines[file] = s.from.withFile(file).outline()
	}
	return s.outlines[file]
}

// stop ends the side's process and gives its workspace up. It does nothing for nil.
func (s *runningSide) stop() {
	if s == nil {
		return
	}
	if s.Side != nil {
		s.Close()
	}
	if s.workspace != nil {
		s.workspace.Release()
	}
}

// startOriginal starts the original, whose branches and steps are counted.
func (r Request) startOriginal(ctx context.Context, mode lang.Mode) (*runningSide, error) {
	return startSide(ctx, r.Original, r.Original.measured(mode))
}

// startOther starts the other side. A translation that hands its work to the original is none,
// so it is kept from the original's files and from the program that runs them.
func (r Request) startOther(ctx context.Context, mode lang.Mode) (*runningSide, error) {
	other := r.Other
	how := other.measured(mode)
	how.HasMutants = true
	if isTranslation(r.Original.language(), other.language()) {
		other.Snapshot = r.snapshotWithoutOriginal()
		how.Without = r.Original.language().Program
	}
	return startSide(ctx, other, how)
}

// isTranslation reports whether the other side can do without the original's language.
// Languages that are compared only as programs may share their compiler's parts, and so count as one.
func isTranslation(original, other *lang.Language) bool {
	shareCompiler := hasOnlyPrograms(original) && hasOnlyPrograms(other)
	return !original.IsKin(other) && !shareCompiler
}

// snapshotWithoutOriginal returns the other's snapshot without copies of the original,
// files in its language, and files that may hold the cases with their results.
func (r Request) snapshotWithoutOriginal() shadow.Snapshot {
	originalHash := r.Original.Snapshot[r.Original.File].Hash
	language := r.Original.language()
	snapshot := maps.Clone(r.Other.Snapshot)
	maps.DeleteFunc(snapshot, func(file string, f shadow.File) bool {
		isOriginal := f.Hash == originalHash || lang.Of(file) == language
		return (isOriginal || r.mayHoldCases(file)) && !slices.Contains(r.Other.modules(), file)
	})
	return snapshot
}

func (r Request) mayHoldCases(file string) bool {
	return len(r.Cases) > 0 && strings.HasSuffix(file, ".jsonl")
}

// startSide lays a side out and starts its driver. It returns a panic as an
// error, since no caller could recover one from the goroutine that it runs in.
func startSide(ctx context.Context, from Side, how lang.Side) (*runningSide, error) {
	s := &runningSide{}
	if err := bug.Catch(func() error { return s.start(ctx, from, how) }); err != nil {
		s.stop()
		return nil, err
	}
	return s, nil
}

func (s *runningSide) start(ctx context.Context, from Side, how lang.Side) (err error) {
	s.from = from
	s.outlines = map[string]*lang.Outline{}
	if s.workspace, err = from.Host.Open(ctx, from.Snapshot); err != nil {
		return err
	}
	driver := from.language().Driver
	executor, err := driver.Start(ctx, s.workspace, how)
	if err != nil {
		return err
	}
	s.Side = search.NewSide(executor, search.Traits{
		LacksBudget:           how.Mode == lang.RunProgram && driver.ProcessPerProgram,
		RejectsWrongTypes:     driver.RejectsWrongTypes,
		RejectsMalformedInput: driver.RejectsMalformedInput,
		HasOneNumberType:      driver.HasOneNumberType,
	})
	return nil
}

func asLoadError(err error) (*protocol.LoadError, bool) {
	return errors.AsType[*protocol.LoadError](err)
}

// loadCheck returns the check for a side that does not build or load.
func loadCheck(name string, verdict record.Verdict, summary string, load *protocol.LoadError) *record.Check {
	check := &record.Check{Name: name, Verdict: verdict, Summary: summary, Log: shell.Truncate(load.Log, maxLog)}
	if load.Cause == protocol.MissingDependency {
		check.Cause = record.MayLackPackage
	}
	return check
}
