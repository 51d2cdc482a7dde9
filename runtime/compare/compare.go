// Package compare looks for an input on which two programs differ. It builds
// its own drivers, and knows no model.
package compare

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"vouch/runtime/check"
	"vouch/runtime/compare/value"
	"vouch/runtime/config"
	"vouch/runtime/record"
	"vouch/shell/bug"
	"vouch/shell/shadow"
)

// A Request is one comparison.
type Request struct {
	Original, Other Side
	Functions       []string // compare only these, and not the public API
	Changed         []string // compare only what can reach the definitions with these names
	Cases           []Case
	Map             Map
	Seed            uint64
	SeedsOnly       bool // make up no inputs
	WithExamples    bool
	Progress        func(string)
	// Only, if set, limits a comparison of folders to these modules, and in each to these names.
	Only map[string][]string

	folder *folder
	takes  func(*subject) bool
}

// A Result is what a comparison found.
type Result struct {
	Check     record.Check
	Witnesses []record.Witness
	Unmatched []string          // what of the original has no counterpart, each with the reason
	Inputs    int               // on which the two agreed
	Functions []record.Compared // of a comparison of folders
	Examples  []Example         // some of those, if they were asked for
}

// A comparison is two sides that have been started, both as programs or neither.
type comparison struct {
	*Request
	original, other *side
	matcher         value.Matcher
	slowestSeed     time.Duration
	quoted          []string // short strings in the original, its docs and its callers
}

// Compare runs the two sides on the same inputs. That one of them is broken is
// a Result; an error is a fault of the set-up or of the request.
func Compare(ctx context.Context, r Request) (Result, error) {
	if r.Progress == nil {
		r.Progress = func(string) {}
	}
	modes, err := r.modes()
	if err != nil {
		return Result{}, err
	}
	var t tally
	for i, asProgram := range modes {
		x := comparison{Request: &r, matcher: value.Matcher{Fields: r.Map.Fields}}
		var result *Result
		err := t.guardModule(r.Original.File, func() (err error) {
			result, err = x.inMode(ctx, asProgram, i > 0, &t)
			return err
		})
		// A program is judged as one, even if its functions cannot be loaded by themselves.
		if err != nil || result != nil && i == 0 {
			return *cmp.Or(result, &Result{}), err
		}
	}
	return t.result(), nil
}

func (s Side) text() string { return check.TextOf(s.Runner.Project, s.Snapshot[s.File]) }

// modes returns whether the sides are run as programs, have their functions called, or both.
func (r *Request) modes() ([]bool, error) {
	original, other := check.LanguageOf(r.Original.File), check.LanguageOf(r.Other.File)
	for _, s := range []Side{r.Original, r.Other} {
		language := check.LanguageOf(s.File)
		if language == nil {
			return nil, config.Setupf("%s is in no language that vouch can run: those are Python, JavaScript, TypeScript, Go, Java, C and C++", s.File)
		} else if s.Runner.Program(language.Program) == "" {
			return nil, check.Missing(language.Program)
		}
	}
	native := check.IsNative(r.Original.File) || check.IsNative(r.Other.File)
	source := r.Original.text()
	switch {
	case native && len(r.Functions) > 0:
		return nil, config.Setupf("C and C++ are compared as whole programs: leave out --function")
	case native:
		return []bool{true}, nil
	case len(r.Functions) > 0:
		return []bool{false}, nil
	case !slices.ContainsFunc(r.Cases, Case.IsProgram) && (!IsProgram(original, source) || !hasEntry(other, codeOf(r.Other.text()))):
		return []bool{false}, nil
	}
	// A program's functions are helpers, unless they have examples or its main only shows them off.
	code := codeOf(source)
	if slices.ContainsFunc(r.Cases, func(c Case) bool { return !c.IsProgram() }) || strings.Contains(source, ">>> ") || !readsInput.MatchString(code) {
		return []bool{true, false}, nil
	}
	return []bool{true}, nil
}

// start opens both sides, which the caller must stop. It returns a Result only if one is broken.
func (x *comparison) start(ctx context.Context, asProgram bool) (*Result, error) {
	var errs [2]error
	x.Progress("building both sides")
	var wg sync.WaitGroup
	wg.Go(func() { x.original, errs[0] = x.open(ctx, x.Original, asProgram, true) })
	wg.Go(func() { x.other, errs[1] = x.open(ctx, x.Other, asProgram, false) })
	wg.Wait()
	if b, ok := errors.AsType[*brokenError](errs[0]); ok {
		return brokenResult(record.Compare, record.Unverified, "the original does not build or load", b), nil
	} else if b, ok := errors.AsType[*brokenError](errs[1]); ok && errs[0] == nil {
		return brokenResult(record.Build, record.Failed, x.Other.File+" does not build or load", b), nil
	}
	return nil, cmp.Or(errs[0], errs[1])
}

func (x *comparison) stop() {
	for _, s := range []*side{x.original, x.other} {
		if s != nil {
			s.stop()
			s.Release()
		}
	}
}

// inMode compares in one mode. It returns a Result only if a side is broken.
func (x *comparison) inMode(ctx context.Context, asProgram, isExtra bool, t *tally) (*Result, error) {
	defer x.stop()
	if broken, err := x.start(ctx, asProgram); broken != nil || err != nil {
		return broken, err
	}
	subjects, err := x.prepare(ctx, isExtra)
	for _, s := range subjects {
		if err == nil && s.bug == nil && (s.domains != nil || asProgram) {
			err = x.guardSubject(s, func() error { return x.compareSubject(ctx, s, t) })
		}
	}
	t.add(x, subjects)
	return nil, err
}

func (x *comparison) compareSubject(ctx context.Context, s *subject, t *tally) error {
	x.Progress("comparing " + s.title())
	if err := x.explore(ctx, s); err != nil || !x.WithExamples {
		return err
	}
	return x.render(ctx, s, t)
}

// open starts one side, which the caller must release even if there is an error, unless it is nil.
// It returns a panic as an error, since no caller could recover one from the goroutine that it runs in.
func (x *comparison) open(ctx context.Context, from Side, asProgram, isOriginal bool) (*side, error) {
	var s *side
	err := bug.Catch(func() (err error) {
		if s, err = x.layOut(ctx, from, asProgram, isOriginal); err != nil {
			return err
		}
		return s.start(ctx)
	})
	return s, err
}

// layOut gives one side its files. A translation is kept from the original, from its
// copies and from its language.
func (x *comparison) layOut(ctx context.Context, from Side, asProgram, isOriginal bool) (*side, error) {
	language, theirs := check.LanguageOf(from.File), check.LanguageOf(x.Original.File)
	isTranslation := language.Program != theirs.Program && (!check.IsNative(from.File) || !check.IsNative(x.Original.File))
	if isTranslation {
		from.Snapshot = maps.Clone(from.Snapshot)
		maps.DeleteFunc(from.Snapshot, func(file string, f shadow.File) bool {
			return file != from.File && (f.Hash == x.Original.Snapshot[x.Original.File].Hash || check.LanguageOf(file) == theirs || strings.HasSuffix(file, ".jsonl") && len(x.Cases) > 0)
		})
	}
	site, err := from.Runner.Open(ctx, from.Snapshot)
	if err != nil {
		return nil, err
	}
	s := &side{Site: site, file: from.File, language: language, source: site.Text(from.File), program: asProgram, measured: isOriginal}
	if isTranslation {
		s.hide(theirs)
	}
	return s, nil
}

// prepare returns the subjects, with their seeds.
func (x *comparison) prepare(ctx context.Context, isExtra bool) ([]*subject, error) {
	if x.original.program {
		s := &subject{line: x.other.lineOf("main")}
		for _, c := range x.Cases {
			if c.IsProgram() {
				s.seeds = append(s.seeds, seed{c.stdin, c})
			}
		}
		return []*subject{s}, nil
	}
	// Of a folder's map, each file has only some names. One that is wrong leaves its function unmatched.
	if err := x.Map.validate(&x.original.api, &x.other.api); err != nil && x.folder == nil {
		return nil, &MapError{err}
	}
	for _, name := range x.Functions {
		if len(x.original.api.wanted(name)) == 0 {
			return nil, config.Setupf("%s has no function or class %q", x.Original.File, name)
		}
	}
	if x.takes != nil && !slices.ContainsFunc(x.subjects(), x.takes) {
		return nil, nil
	}
	var seeds []seed
	err := bug.Catch(func() (err error) {
		seeds, err = x.findSeeds(ctx)
		return err
	})
	caught, isBug := errors.AsType[*bug.Error](err)
	if err != nil && !isBug {
		return nil, err
	}
	subjects := slices.DeleteFunc(x.subjects(), func(s *subject) bool { return x.takes != nil && !x.takes(s) })
	for _, s := range subjects {
		s.module = x.Original.File
		// Seeds show which inputs are real and which parameters are optional. Without
		// them, neither a difference nor a failure to pair could be held against the other.
		if isBug {
			s.abandon(caught)
			s.unmatched = nil
		}
		for _, found := range seeds {
			// Calls of an object's methods that are not compared would leave the two in different states.
			if n := slices.IndexFunc(found.input, func(c call) bool { return s.domainOf(c.callable) == nil }); n > 0 {
				s.seeds = append(s.seeds, seed{found.padded()[:n], Case{}})
			} else if n < 0 {
				s.seeds = append(s.seeds, seed{found.padded(), found.origin})
			}
		}
	}
	if isExtra {
		subjects = slices.DeleteFunc(subjects, func(s *subject) bool {
			isHelper := s.domains == nil || s.seeds == nil && readsInput.MatchString(codeOf(x.original.source))
			return isHelper && s.bug == nil
		})
	}
	return subjects, nil
}

// A MapError is a map of names that does not fit the two sides.
type MapError struct{ error }
