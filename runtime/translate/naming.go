package translate

// This file takes the names of a translation from the original's manifest and from the settings.

import (
	"path"
	"slices"
	"strings"

	"vouch/runtime/lang"
	"vouch/runtime/workspace"
)

// sourceFolders hold a project's code, and say nothing of what that is.
var sourceFolders = []string{"src", "lib"}

// projectAround returns the nearest folder, from one of the original's upward, whose manifest has a name.
func (j *job) projectAround(dir string) (top, name string) {
	if j.from.ProjectName == nil {
		return "", ""
	}
	for _, folder := range workspace.FoldersAround(path.Join(dir, "file")) {
		if name := j.from.ProjectName(j.originalFiles(), folder); name != "" {
			return folder, name
		}
	}
	return "", ""
}

// nameOfFolder returns the name by which a folder of the original is known to its users.
func (j *job) nameOfFolder(dir string) string {
	top, name := j.projectAround(dir)
	isTop := dir == top || path.Dir(dir) == top && slices.Contains(sourceFolders, path.Base(dir))
	if name != "" && isTop {
		return name
	}
	return path.Base(path.Join(j.originalFiles().Root, dir))
}

// isNameless reports whether a library's file has a name that says nothing of it, or that is a program's.
func isNameless(file string) bool {
	return lang.IsIndex(file) || strings.EqualFold(lang.BaseStem(file), "main")
}

// stemOf returns the name for the translation of the original's file.
func (j *job) stemOf(isProgram bool) string {
	file := j.original.File
	if lang.IsIndex(file) || isNameless(file) && !isProgram {
		return j.nameOfFolder(path.Dir(file))
	}
	return lang.BaseStem(file)
}

// naming returns the names for a new project that holds the translation of a folder, or of a file in it.
func (j *job) naming(dir string) lang.Naming {
	naming := lang.Naming{Name: j.nameOfFolder(dir)}
	if j.to.IsTarget() {
		naming.Path = j.to.Target.PathIn(j.Settings.Translate)
	}
	return naming
}

// isLeftOut reports whether the settings exclude one of the original's modules.
func (j *job) isLeftOut(module string) bool {
	matches := func(pattern string) bool {
		_, isWithin := workspace.Within(path.Clean(pattern), module)
		isMatch, _ := path.Match(pattern, module) // a broken pattern matches nothing
		return isWithin || isMatch || workspace.Matches(module, pattern)
	}
	return slices.ContainsFunc(j.Settings.Translate.LeaveOut, matches)
}
