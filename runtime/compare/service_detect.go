package compare

// This file decides whether the two sides are HTTP services, and finds the files that each is made of.

import (
	"cmp"
	"path"
	"slices"

	"vouch/runtime/config"
	"vouch/runtime/lang"
	"vouch/runtime/workspace"
)

// maxServiceSources bounds the files of one side that are read for paths and names.
const maxServiceSources = 60

// serves reports whether a file's code seems to start an HTTP server, or to make an application for one.
func (s Side) serves(file string) bool {
	language := lang.Of(file)
	return language.CanRun() && language.SeemsToServe(s.withFile(file).outline())
}

// sourcesAround returns a side's file, and those of its language that it is likely to use.
func (s Side) sourcesAround() []string {
	files := s.files()
	isKin := func(file string) bool { return s.language().IsKin(lang.Of(file)) && !lang.IsTest(file) }
	dir := cmp.Or(s.folder, path.Dir(s.File))
	all := []string{s.File}
	for i := 0; i < len(all) && len(all) < maxServiceSources; i++ {
		code := s.withFile(all[i]).outline().Code
		for _, file := range files.Where(isKin) {
			_, isNear := workspace.Within(dir, file)
			if isNear && !slices.Contains(all, file) && s.mayUse(all[i], code, file) {
				all = append(all, file)
			}
		}
	}
	return firstN(all, maxServiceSources)
}

// mayUse reports whether the code of one file may use another. Where files of a package
// need no import, or a framework finds them by itself, any that starts no program of its own may be used.
func (s Side) mayUse(user, code, file string) bool {
	outline := s.withFile(file).outline()
	if outline.Package != "" {
		return !outline.HasEntry && user == s.File
	}
	names := lang.Words(code)
	dir := path.Dir(file)
	namesFolder := dir != path.Dir(user) && slices.Contains(names, path.Base(dir))
	return namesFolder || slices.Contains(names, lang.Stem(file))
}

// asService returns the side with the file that starts it, and whether it seems to be a service.
func (s Side) asService() (Side, bool) {
	if s.folder == "" {
		return s, s.serves(s.File) || s.outline().HasEntry && slices.ContainsFunc(s.sourcesAround(), s.serves)
	}
	serving := slices.DeleteFunc(s.modules(), func(file string) bool { return !s.serves(file) })
	entries := slices.DeleteFunc(s.modules(), func(file string) bool { return !s.withFile(file).outline().HasEntry })
	both := slices.DeleteFunc(slices.Clone(entries), func(file string) bool { return !slices.Contains(serving, file) })
	for _, files := range [][]string{both, entries, serving} {
		if len(files) == 1 && len(serving) > 0 {
			s.File = files[0]
			s.more = nil
			return s, true
		}
	}
	return s, false
}

// asServices returns the request with the files that start the two sides, and whether they seem to be services.
func (r Request) asServices() (Request, bool) {
	if r.Functions != nil || r.Changed != nil || r.Only != nil || r.Adapter.Source != "" {
		return r, false
	}
	var isOurs, isTheirs bool
	r.Original, isOurs = r.Original.asService()
	r.Other, isTheirs = r.Other.asService()
	canServe := r.Original.language().Driver.Serves != nil && r.Other.language().Driver.Serves != nil
	if !canServe {
		return r, false
	}
	if r.asksForServices() {
		return r, true
	}
	return r, isOurs && (isTheirs || r.Other.outline().HasEntry)
}

func (r Request) asksForServices() bool {
	_, isSet := r.startOf(r.Original)
	return isSet || slices.ContainsFunc(r.Cases, Case.isOfService)
}

func (r Request) startOf(s Side) (config.Start, bool) {
	i := slices.IndexFunc(r.Starts, func(start config.Start) bool { return path.Clean(start.File) == s.File })
	if i < 0 {
		return config.Start{}, false
	}
	return r.Starts[i], true
}
