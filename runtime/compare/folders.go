package compare

// This file compares two packages. Each side is all its modules, since a port may split and join files as it likes.

import (
	"context"
	"maps"
	"slices"
	"strings"

	"vouch/runtime/compare/match"
	"vouch/runtime/config"
	"vouch/runtime/lang"
	"vouch/runtime/workspace"
	"vouch/shell/shadow"
)

// ModulesOf returns the modules in a side's folder, without those of the opposite side's, if that is inside it.
func ModulesOf(s, opposite Side) []string {
	_, isWithin := workspace.Within(s.File, opposite.File)
	if isWithin && s.File != opposite.File && s.Host.Project.Root == opposite.Host.Project.Root {
		s.Snapshot = maps.Clone(s.Snapshot)
		maps.DeleteFunc(s.Snapshot, func(file string, _ shadow.File) bool {
			return strings.HasPrefix(file, opposite.File+"/")
		})
	}
	return lang.Modules(s.files(), s.File, nil)
}

// asPackage returns the side whose folder has these modules.
func (s Side) asPackage(modules []string) Side {
	s.folder = s.File
	s.File = modules[0]
	s.more = modules[1:]
	return s
}

// Folders compares what two packages export. The sides' files are their folders.
// A module may have a map of names in place of the request's.
func Folders(ctx context.Context, r Request, names map[string]match.Map) (Result, error) {
	ours := ModulesOf(r.Original, r.Other)
	theirs := ModulesOf(r.Other, r.Original)
	if len(ours) == 0 || len(theirs) == 0 {
		languages := lang.Titles(lang.Where((*lang.Language).HasModules), "or")
		return Result{}, config.Setupf("each of the two folders must hold %s", languages)
	}
	r.Original = r.Original.asPackage(ours)
	r.Other = r.Other.asPackage(theirs)
	r.fileNames = names
	if err := r.checkLanguages(); err != nil {
		return Result{}, err
	}
	return r.runAsItSuits(ctx, lang.CallFunctions)
}

func (r Request) isOfFolders() bool {
	return r.Original.folder != ""
}

// isExempt reports whether one of the original's modules needs no counterpart, being private or left out.
func (r Request) isExempt(module string) bool {
	return lang.IsPrivate(r.Original.folder, module) || slices.Contains(r.Except, module)
}

// unloadedSubjects returns a subject for each of the original's modules that does not load, and that is asked for.
func (c *comparison) unloadedSubjects() []*subject {
	var subjects []*subject
	for _, module := range c.original.API().Unloaded {
		isAsked := c.Only[module.File] != nil || c.Only == nil && c.Functions == nil && !c.Replay
		if isAsked && !c.isExempt(module.File) {
			s := wholeModuleSubject(module.File)
			s.found.Gaps = []string{"it does not load: " + lastLine(module.Log)}
			subjects = append(subjects, s)
		}
	}
	return subjects
}

// unusedModules returns the original's that have functions, none of which is exported or has been run.
func (c *comparison) unusedModules() []string {
	api := c.original.API()
	isUsed := map[string]bool{}
	for _, callable := range api.Callables {
		isUsed[callable.File] = isUsed[callable.File] || callable.Public
	}
	// A module that fails to load has sites, and no callables.
	for id, site := range api.Sites {
		isUsed[site.File] = isUsed[site.File] || c.original.Taken[id]
	}
	return slices.DeleteFunc(c.Original.modules(), func(file string) bool {
		used, hasFunctions := isUsed[file]
		return used || !hasFunctions || c.isExempt(file)
	})
}
