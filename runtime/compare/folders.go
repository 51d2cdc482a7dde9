package compare

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"vouch/runtime/check"
	"vouch/runtime/check/outline"
	"vouch/runtime/compare/value"
	"vouch/runtime/config"
	"vouch/runtime/record"
	"vouch/shell/shadow"
)

// A folder is the other side, where that is many files.
type folder struct {
	files    []string
	declares map[string][]string // the files that have a name, folded
	maps     map[string]Map      // for each of the original's modules
}

func newFolder(other Side, files []string, names map[string]Map) *folder {
	f := &folder{files, map[string][]string{}, names}
	for _, file := range files {
		other.File = file
		names := []string{outline.Stem(file)}
		for _, d := range outline.Of(check.LanguageOf(file), other.text()) {
			names = append(names, d.Name)
		}
		for _, name := range names {
			f.declares[value.Fold(name)] = append(f.declares[value.Fold(name)], file)
		}
	}
	return f
}

// fileFor returns the other's file that has one of a module's names, best one that is named like the module, or "".
func (f *folder) fileFor(module, name string) (best string) {
	owner, _, _ := strings.Cut(name, ".")
	for _, file := range f.declares[value.Fold(cmp.Or(f.maps[module].Functions[name], owner))] {
		if best == "" || value.Fold(outline.Stem(file)) == value.Fold(outline.Stem(module)) {
			best = file
		}
	}
	return best
}

// modulesOf returns the modules in a side's folder, without those of the other side's, if that is inside it.
func modulesOf(s, other Side) []string {
	snapshot := maps.Clone(s.Snapshot)
	if _, nested := check.Within(s.File, other.File); nested && s.File != other.File && s.Runner.Project.Root == other.Runner.Project.Root {
		maps.DeleteFunc(snapshot, func(file string, _ shadow.File) bool { return strings.HasPrefix(file, other.File+"/") })
	}
	return outline.Modules(snapshot, s.File, nil)
}

// Folders compares the public API of two packages. The sides' files are their folders.
// A module may have a map of names in place of the request's.
func Folders(ctx context.Context, r Request, names map[string]Map) (Result, error) {
	t := tally{byFile: true}
	// Without an index of the other's files, every function would seem to be missing from them.
	err := t.guardModule(r.Original.File, func() error {
		r.folder = newFolder(r.Other, modulesOf(r.Other, r.Original), names)
		return nil
	})
	if r.folder == nil {
		return t.resultByFunction(), err
	}
	modules := modulesOf(r.Original, r.Other)
	if len(modules) == 0 || len(r.folder.files) == 0 {
		return Result{}, config.Setupf("each of the two folders must hold Python, JavaScript, TypeScript, Go or Java")
	}
	// A package's index offers again what its modules do, which is best compared where it is written.
	slices.SortStableFunc(modules, func(a, b string) int { return strings.Compare(fmt.Sprint(isIndex(a)), fmt.Sprint(isIndex(b))) })
	for _, module := range modules {
		if outline.IsPrivate(r.Original.File, module) || r.Only != nil && r.Only[module] == nil {
			continue
		}
		one := r
		one.Original.File = module
		one.Progress = func(text string) { r.Progress(path.Base(module) + ": " + text) }
		var result *Result
		err := t.guardModule(module, func() (err error) {
			result, err = one.module(ctx, &t)
			return err
		})
		if result != nil || err != nil {
			return *cmp.Or(result, &Result{}), err
		}
	}
	for _, name := range r.Functions {
		mayHave := func(s *subject) bool { return s.named(name) || s.name == wholeModule && s.bug != nil }
		if !slices.ContainsFunc(t.subjects, mayHave) {
			return Result{}, config.Setupf("no public module has a function or class %q", name)
		}
	}
	return t.resultByFunction(), nil
}

func (s *subject) named(name string) bool {
	return value.Fold(name) == value.Fold(s.name) || value.Fold(name) == value.Fold(s.owner)
}

func isIndex(file string) bool {
	return outline.Stem(file) != strings.TrimSuffix(path.Base(file), path.Ext(file))
}

// module compares one of the original's files with each of the other's that has a part of it.
func (r Request) module(ctx context.Context, t *tally) (*Result, error) {
	asked, module := r.Functions, r.Original.File
	if r.Only != nil {
		asked = r.Only[module]
	}
	if m, ok := r.folder.maps[module]; ok {
		r.Map = m
	}
	r.Functions = nil
	first := r.folder.fileFor(module, outline.Stem(module))
	for _, d := range outline.Of(check.LanguageOf(module), r.Original.text()) {
		first = cmp.Or(first, r.folder.fileFor(module, d.Name))
	}
	for files, i := []string{cmp.Or(first, r.folder.files[0])}, 0; i < len(files); i++ {
		r.Other.File = files[i]
		r.takes = func(s *subject) bool {
			file := cmp.Or(r.folder.fileFor(module, s.owner), r.folder.fileFor(module, s.name), files[0])
			isDone := isIndex(module) && slices.ContainsFunc(t.subjects, func(o *subject) bool { return o.name == s.name && o.owner == s.owner })
			if isDone || asked != nil && !slices.ContainsFunc(asked, s.named) {
				return false
			} else if !slices.Contains(files, file) {
				files = append(files, file)
			}
			return file == files[i]
		}
		if _, err := r.modes(); err != nil {
			return nil, err
		}
		x := comparison{Request: &r, matcher: value.Matcher{Fields: r.Map.Fields}}
		result, err := x.inMode(ctx, false, false, t)
		if result != nil && result.Check.Verdict == record.Unverified {
			gap := "it does not load: " + record.Line(result.Check.Log, 200)
			t.subjects = append(t.subjects, &subject{name: wholeModule, module: module, gaps: []string{gap}})
		} else if result != nil || err != nil {
			return result, err
		}
	}
	return nil, nil
}

// resultByFunction is result, with a line for each function in place of a summary that names them all.
func (t *tally) resultByFunction() Result {
	r, counts := t.result(), map[string]int{}
	for _, s := range t.subjects {
		f := record.Compared{File: s.module, Name: s.name, State: "agreed", Text: strings.Join(append([]string{"on " + record.Count(s.agreed, "input")}, s.caveats...), "; ")}
		if !strings.HasPrefix(s.name, s.owner) {
			f.Name = s.owner + "." + s.name
		}
		switch gaps := t.gapsOf(s); {
		case s.wrongWant != "":
			f.State, f.Text = "differs", s.wrongWant
		case s.witness != nil && (!s.witness.Edge || s.bug == nil):
			f.State, f.Text = "differs", map[bool]string{true: "on an edge input only", false: "see its witness"}[s.witness.Edge]
		case len(gaps) > 0:
			f.State, f.Text = "not compared", strings.TrimPrefix(strings.Join(gaps, "; "), s.name+": ")
		}
		if f.State == "differs" && s.bug != nil {
			f.Text += "; " + s.bug.Error()
		}
		r.Functions, counts[f.State] = append(r.Functions, f), counts[f.State]+1
	}
	if len(t.subjects) == 0 {
		return r
	}
	r.Check.Log, r.Check.Summary = "", fmt.Sprintf("of %d public functions and classes, %d agreed, %d differ and %d were not compared; %s",
		len(t.subjects), counts["agreed"], counts["differs"], counts["not compared"], t.agreement(r.Inputs))
	return r
}
