package compare

// This file compares two packages. A port may split and join files as it likes, so each of the
// original's functions is compared against the other's file that defines its name.

import (
	"cmp"
	"context"
	"maps"
	"path"
	"slices"
	"strings"
	"time"

	"vouch/runtime/compare/match"
	"vouch/runtime/compare/value"
	"vouch/runtime/config"
	"vouch/runtime/lang"
	"vouch/runtime/record"
	"vouch/runtime/workspace"
	"vouch/shell/shadow"
)

// A folder is the other side, where that is many files.
type folder struct {
	files    []string
	definers map[string][]string  // the files that define each folded name, or are called that
	maps     map[string]match.Map // for each of the original's modules
}

func newFolder(other Side, files []string, maps map[string]match.Map) *folder {
	f := &folder{files: files, definers: map[string][]string{}, maps: maps}
	for _, file := range files {
		for _, name := range namesOf(other.withFile(file)) {
			folded := value.Fold(name)
			f.definers[folded] = append(f.definers[folded], file)
		}
	}
	return f
}

// namesOf returns the name of a side's module, and then those of its definitions.
func namesOf(s Side) []string {
	names := []string{lang.Stem(s.File)}
	for _, d := range s.outline().Units() {
		if d.Name != "" {
			names = append(names, d.Name)
		}
	}
	return names
}

// fileFor returns the other's file that defines one of a module's names, or "". One named like the module is preferred.
func (f *folder) fileFor(module, name string) string {
	owner, _, _ := strings.Cut(name, ".")
	theirName := cmp.Or(f.maps[module].Functions[name], owner)
	best := ""
	for _, file := range f.definers[value.Fold(theirName)] {
		if best == "" || value.SameName(lang.Stem(file), lang.Stem(module)) {
			best = file
		}
	}
	return best
}

// mainFileFor returns the file against which a module is compared first, along with all of it that no file defines.
func (f *folder) mainFileFor(module Side) string {
	for _, name := range namesOf(module) {
		if file := f.fileFor(module.File, name); file != "" {
			return file
		}
	}
	return f.files[0]
}

// mapFor returns a module's own map of names, or else the fallback.
func (f *folder) mapFor(module string, fallback match.Map) match.Map {
	if own, ok := f.maps[module]; ok {
		return own
	}
	return fallback
}

// modulesOf returns the modules in a side's folder, without those of the other side's, if that is inside it.
func modulesOf(s, other Side) []string {
	_, isWithin := workspace.Within(s.File, other.File)
	if isWithin && s.File != other.File && s.Host.Project.Root == other.Host.Project.Root {
		s.Snapshot = maps.Clone(s.Snapshot)
		maps.DeleteFunc(s.Snapshot, func(file string, _ shadow.File) bool {
			return strings.HasPrefix(file, other.File+"/")
		})
	}
	return lang.Modules(s.files(), s.File, nil)
}

// Folders compares the public API of two packages. The sides' files are their folders.
// A module may have a map of names in place of the request's.
func Folders(ctx context.Context, r Request, names map[string]match.Map) (Result, error) {
	t := tally{isOfFolders: true, evidence: newEvidence()}
	var other *folder
	// Without an index of the other's files, every function would seem to be missing from them.
	err := t.guardModule(r.Original.File, func() error {
		other = newFolder(r.Other, modulesOf(r.Other, r.Original), names)
		return nil
	})
	if other == nil {
		return t.resultByFunction(), err
	}
	modules := modulesOf(r.Original, r.Other)
	if len(modules) == 0 || len(other.files) == 0 {
		languages := lang.Titles(lang.Where((*lang.Language).HasModules), "or")
		return Result{}, config.Setupf("each of the two folders must hold %s", languages)
	}
	modules = r.modulesToCompare(modules)
	r.Duration /= time.Duration(max(1, len(modules)))
	for _, module := range modules {
		var broken *record.Check
		err := t.guardModule(module, func() (err error) {
			broken, err = newModuleComparison(r, other, module, &t).run(ctx)
			return err
		})
		if err != nil {
			return Result{}, err
		}
		if broken != nil {
			return Result{Check: *broken}, nil
		}
	}
	for _, name := range r.Functions {
		if !t.mayHave(name) {
			return Result{}, config.Setupf("no public module has a function or class %q", name)
		}
	}
	return t.resultByFunction(), nil
}

// modulesToCompare returns the public modules that the request wants. Indexes come last, because
// they offer again what the others do, which is best compared where it is written.
func (r Request) modulesToCompare(modules []string) []string {
	var plain, indexes []string
	for _, module := range modules {
		switch {
		case lang.IsPrivate(r.Original.File, module), r.Only != nil && r.Only[module] == nil:
		case lang.IsIndex(module):
			indexes = append(indexes, module)
		default:
			plain = append(plain, module)
		}
	}
	return append(plain, indexes...)
}

// mayHave reports whether a subject has a name, or a bug has hidden some module's names.
func (t *tally) mayHave(name string) bool {
	return slices.ContainsFunc(t.subjects, func(s *subject) bool {
		return s.isNamed(name) || s.Name == wholeModule && s.Bug != nil
	})
}

// A moduleComparison compares one of the original's modules with each of the other's files that has a part of it.
type moduleComparison struct {
	request Request // whose Original is the module
	folder  *folder
	tally   *tally
	asked   []string // the names to compare, or nil for all
	// files are the other's. The list grows as the module's subjects become known.
	files []string
}

func newModuleComparison(r Request, other *folder, module string, t *tally) *moduleComparison {
	m := &moduleComparison{request: r, folder: other, tally: t, asked: r.Functions}
	if r.Only != nil {
		m.asked = r.Only[module]
	}
	m.request.Original.File = module
	m.request.Functions = nil
	m.request.Map = other.mapFor(module, r.Map)
	m.request.Progress = func(text string) { r.progress(path.Base(module) + ": " + text) }
	m.files = []string{other.mainFileFor(m.request.Original)}
	return m
}

// run returns a check only if one of the other's files is broken. A module that does not load is a gap.
func (m *moduleComparison) run(ctx context.Context) (*record.Check, error) {
	for i := 0; i < len(m.files); i++ {
		c := &comparison{Request: m.request, mode: lang.CallFunctions, folder: m.folder}
		c.Other.File = m.files[i]
		c.includes = func(s *subject) bool { return m.assign(s) == c.Other.File }
		if err := c.checkLanguages(); err != nil {
			return nil, err
		}
		broken, err := c.run(ctx, m.tally)
		if broken != nil && broken.Verdict == record.Unverified {
			s := wholeModuleSubject(c.Original.File)
			s.found.Gaps = []string{"it does not load: " + record.OneLine(broken.Log, maxReasonShown)}
			m.tally.subjects = append(m.tally.subjects, s)
		} else if broken != nil || err != nil {
			return broken, err
		}
	}
	return nil, nil
}

// assign returns the other's file for a subject, and adds it to the files. It returns "" for a subject that is not
// asked for, or that an index only offers again.
func (m *moduleComparison) assign(s *subject) string {
	module := m.request.Original.File
	isSame := func(done *subject) bool { return done.Name == s.Name && done.Owner == s.Owner }
	isRepeat := lang.IsIndex(module) && slices.ContainsFunc(m.tally.subjects, isSame)
	if isRepeat || m.asked != nil && !slices.ContainsFunc(m.asked, s.isNamed) {
		return ""
	}
	file := cmp.Or(m.folder.fileFor(module, s.Owner), m.folder.fileFor(module, s.Name), m.files[0])
	if !slices.Contains(m.files, file) {
		m.files = append(m.files, file)
	}
	return file
}
