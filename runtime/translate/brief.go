package translate

import (
	"path"
	"slices"
	"strings"

	"vouch/approvals"
	"vouch/runtime/check/outline"
	"vouch/runtime/compare"
	"vouch/runtime/compare/value"
	"vouch/runtime/config"
)

// brief decides what is translated and where it goes.
func (j *job) brief() (briefing, error) {
	r, p := j.Request, projectOf(j.Project, j.Base)
	b := briefing{From: j.from.Title, To: j.to.title, Tag: j.from.Name, ToTag: j.to.tags[0], Traps: traps(j.from.Name, j.to.tags[0]), Source: j.source}
	lineAt := func(offset int) int { return 1 + strings.Count(j.source[:offset], "\n") }
	picked := func(d outline.Definition) bool {
		if r.Function != "" {
			owner, _, _ := strings.Cut(r.Function, ".")
			return value.Fold(d.Name) == value.Fold(r.Function) || value.Fold(d.Name) == value.Fold(owner)
		}
		text := j.source[d.Start:d.End]
		return lineAt(d.End-len(strings.TrimLeft(text, " \t\n"))) <= r.EndLine && r.Line <= lineAt(d.Start+len(strings.TrimRight(text, " \t\n")))
	}
	// A selection of everything, or of a script's statements, is the whole file.
	all, isProgram := outline.Of(j.from, j.source), compare.IsProgram(j.from, j.source)
	isPart := r.Function != "" || slices.ContainsFunc(all, func(d outline.Definition) bool { return d.Callable && picked(d) }) &&
		slices.ContainsFunc(all, func(d outline.Definition) bool {
			return !picked(d) && (d.Callable || isProgram)
		})

	at := place{Program: !isPart && (isProgram || slices.ContainsFunc(j.cases, compare.Case.IsProgram))}
	if r.Other != "" {
		at.File, at.Fixed = j.File(r.Other), true
	}
	b.place = j.to.locate(p, path.Dir(j.File(r.Path)), outline.Stem(r.Path), at)
	b.Existing = p.text(b.File)
	declared := j.to.declared(p, b.place)
	if isPart {
		s := choose(j.from, j.source, picked, declared)
		if b.Source, b.Names = s.text, s.names; s.names == nil {
			return b, config.Setupf("%s has no function or class %q", path.Base(r.Path), r.Function)
		}
	}
	// Of what the package has, the model needs to know what the source names.
	named := map[string]bool{}
	for _, name := range word.FindAllString(b.Source, -1) {
		named[value.Fold(name)] = true
	}
	b.Declared = slices.DeleteFunc(declared, func(name string) bool { return !named[value.Fold(name)] || j.translates(b, name) })
	b.Imports = importsOf(projectOf(j.original.Runner.Project, j.original.Snapshot), j.original.File, b.Source)
	switch {
	case strings.TrimSpace(b.Source) == "":
		return b, config.Setupf("%s is empty", path.Base(r.Path))
	case len(b.Source) > maxSource || approvals.IsBinary([]byte(b.Source)):
		return b, config.Setupf("%s is not UTF-8 text of at most %d KiB: select a part of it, or use --function", path.Base(r.Path), maxSource>>10)
	}
	return b, nil
}

// translates reports whether a name of the target's stands for something that is being translated now.
func (j *job) translates(b briefing, name string) bool {
	names := b.Names
	if names == nil {
		for _, d := range outline.Of(j.from, j.source) {
			names = append(names, d.Name)
		}
	}
	owner, _, _ := strings.Cut(name, ".")
	return b.Program && name == "main" || slices.ContainsFunc(names, func(own string) bool {
		return own != "" && (value.Fold(own) == value.Fold(owner) || "new"+value.Fold(own) == value.Fold(name))
	})
}
