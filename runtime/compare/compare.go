// Package compare looks for an input on which two programs differ, and reports a verdict.
// It knows no language and no model.
//
// A comparison of two files goes through these steps:
//
//  1. It chooses the modes: the files are run as programs, have their functions called, or both.
//  2. It lays each side out in a workspace, and starts its language's driver. A translation is
//     given neither the original nor the original's language.
//  3. Package match pairs the two APIs into subjects: functions, constructors, members or the program.
//  4. It collects seeds: the user's cases, examples in comments and docs, and the calls that tests make.
//  5. Package search looks for witnesses in each subject, with inputs from package gen, and then in
//     sequences of calls on each class's objects. A schedule puts first those that make objects.
//  6. What rests on a guess that the searches have not borne out is taken back.
//  7. A tally adds up the subjects and their evidence, and gives the verdict.
//
// A comparison of folders does the same, with all of a package's modules as one side.
// Of two HTTP services, package service takes the place of steps 3 to 6, and each route is a subject.
package compare

import (
	"context"
	"slices"
	"time"

	"vouch/runtime/compare/accept"
	"vouch/runtime/compare/match"
	"vouch/runtime/config"
	"vouch/runtime/lang"
	"vouch/runtime/record"
)

// A Request is one comparison.
type Request struct {
	Original, Other Side
	Functions       []string // compare only these, and not the public API
	Changed         []string // compare only what can reach the definitions with these names
	Cases           []Case
	Map             match.Map
	Adapter         Adapter
	Accepted        accept.List
	Starts          []config.Start // of services
	Seed            uint64
	SeedsOnly       bool          // generate no inputs
	Replay          bool          // run only the Cases
	Duration        time.Duration // if set, the least time to search for
	WithExamples    bool
	Progress        func(string)
	// Only, if set, limits a comparison of folders to these modules, and in each to these names.
	Only map[string][]string
	// Except holds modules whose functions a comparison of folders leaves out.
	Except []string

	fileNames   map[string]match.Map // for some of a package's modules, in place of Map
	adapterFile string               // among the other side's
}

// A Result is what a comparison found.
type Result struct {
	Check     record.Check
	Witnesses []record.Witness
	Unmatched []string // what of the original has no counterpart, each with the reason
	Notes     []string // what a reader should know, and need not decide
	Unused    []string // the modules of a package that it neither exports nor runs
	Inputs    int      // on which the two agreed
	Functions []record.FunctionResult
	Examples  []lang.Example // some of those inputs, if they were asked for
	// CaughtByExamples counts, of the mutants that were caught, those on which tests made of the Examples fail.
	CaughtByExamples record.Share
}

// Compare runs a file, and another or a folder, on the same inputs. That one of them is broken is
// a Result; an error is a fault of the set-up or of the request.
func Compare(ctx context.Context, r Request) (Result, error) {
	if !r.Other.Snapshot[r.Other.File].Exists() {
		if modules := ModulesOf(r.Other, r.Original); len(modules) > 0 {
			r.Other = r.Other.asPackage(modules)
		}
	}
	modes, err := r.modes()
	if err != nil {
		return Result{}, err
	}
	return r.runAsItSuits(ctx, modes...)
}

// Programs compares two files as programs alone, whatever functions they have.
func Programs(ctx context.Context, r Request) (Result, error) {
	if err := r.checkLanguages(); err != nil {
		return Result{}, err
	}
	return r.run(ctx, lang.RunProgram)
}

// runAsItSuits compares the sides as services if they seem to be. If the original then
// does not listen, and nobody has said that it should, they are compared in some modes.
func (r Request) runAsItSuits(ctx context.Context, modes ...lang.Mode) (Result, error) {
	services, mayServe := r.asServices()
	if !mayServe {
		return r.run(ctx, modes...)
	}
	served, isService, err := services.runServices(ctx)
	if isService || err != nil || services.asksForServices() {
		return served, err
	}
	result, err := r.run(ctx, modes...)
	switch result.Check.Verdict {
	case record.Unverified:
		return served, err
	case record.Passed:
		result.Check.Verdict = record.Caveats
	}
	result.Check.Summary += "; " + served.Check.Summary
	return result, err
}

func (r Request) run(ctx context.Context, modes ...lang.Mode) (Result, error) {
	r, err := r.withAdapter()
	if err != nil {
		return Result{}, err
	}
	t := tally{isOfFolders: r.isOfFolders(), evidence: newEvidence()}
	r.Duration /= time.Duration(len(modes))
	for i, mode := range modes {
		c := &comparison{Request: r, mode: mode, isAfterProgram: i > 0}
		var broken *record.Check
		err := t.guardModule(r.Original.File, func() (err error) {
			broken, err = c.run(ctx, &t)
			return err
		})
		if err != nil {
			return Result{}, err
		}
		// A program is judged as one, even if its functions cannot be loaded by themselves.
		if broken != nil && !c.isAfterProgram {
			return Result{Check: *broken}, nil
		}
	}
	result := t.result()
	result.Notes = append(result.Notes, t.acceptedNotes(r.Accepted)...)
	return result, nil
}

func (r Request) progress(text string) {
	if r.Progress != nil {
		r.Progress(text)
	}
}

// checkLanguages returns an error unless both files can be run on this machine.
func (r Request) checkLanguages() error {
	for _, s := range []Side{r.Original, r.Other} {
		if !s.language().CanRun() {
			runnable := lang.Titles(lang.Where((*lang.Language).CanRun), "and")
			return config.Setupf("%s is in no language that vouch can run: those are %s", s.File, runnable)
		}
		if err := s.Host.Require(s.language().Program); err != nil {
			return err
		}
	}
	return nil
}

func hasOnlyPrograms(l *lang.Language) bool {
	return l.CanRun() && l.Driver.OnlyPrograms
}

// modes returns the ways in which the sides are run, in order.
func (r Request) modes() ([]lang.Mode, error) {
	if err := r.checkLanguages(); err != nil {
		return nil, err
	}
	onlyPrograms := hasOnlyPrograms(r.Original.language()) || hasOnlyPrograms(r.Other.language())
	switch {
	case onlyPrograms && len(r.Functions) > 0:
		languages := lang.Titles(lang.Where(hasOnlyPrograms), "and")
		return nil, config.Setupf("%s are compared as whole programs: leave out --function", languages)
	case onlyPrograms:
		return []lang.Mode{lang.RunProgram}, nil
	case len(r.Functions) > 0 || r.Adapter.Source != "" || r.Other.folder != "":
		return []lang.Mode{lang.CallFunctions}, nil
	}
	outline := r.Original.outline()
	arePrograms := slices.ContainsFunc(r.Cases, Case.IsProgram) || outline.IsProgram && r.Other.outline().HasEntry
	if !arePrograms {
		return []lang.Mode{lang.CallFunctions}, nil
	}
	// A program's functions are helpers, unless they have examples or its main only shows them off.
	hasCalls := slices.ContainsFunc(r.Cases, func(c Case) bool { return !c.IsProgram() })
	if hasCalls || r.Original.runnableExamples() > 0 || !outline.ReadsInput() {
		return []lang.Mode{lang.RunProgram, lang.CallFunctions}, nil
	}
	return []lang.Mode{lang.RunProgram}, nil
}
