package golang

// This file decides which of a side's files can be served by one executable.

import (
	"go/build"
	"path"
	"slices"

	"vouch/runtime/compare/protocol"
	"vouch/runtime/lang"
	"vouch/runtime/workspace"
)

// An offer is the files whose functions a side offers.
type offer struct {
	// files is never empty. The package of the first is the side's own.
	files    []parsedFile
	unloaded []protocol.Unloaded
}

func newOffer(files workspace.Files, side lang.Side) (offer, error) {
	var all []parsedFile
	for _, name := range side.Files() {
		file, err := parse(name, files.Text(name))
		if err != nil {
			return offer{}, &protocol.LoadError{Cause: protocol.BrokenSource, Log: err.Error()}
		}
		all = append(all, file)
	}
	if side.Folder != "" {
		all = preferring(all, func(f parsedFile) bool {
			return !isTestFile(f.path) && isBuilt(build.Default, path.Base(f.path), f.source)
		})
		all = preferring(all, func(f parsedFile) bool { return !f.isProgram() })
		moduleDepth := func(f parsedFile) int {
			dir, _ := files.Nearest(f.path, manifest)
			return len(dir)
		}
		slices.SortStableFunc(all, func(a, b parsedFile) int { return moduleDepth(a) - moduleDepth(b) })
	}
	o := offer{files: all[:1:1]}
	for _, file := range all[1:] {
		if reason := whyApart(files, all[0], file); reason != "" {
			o.unloaded = append(o.unloaded, protocol.Unloaded{File: file.path, Log: reason})
		} else {
			o.files = append(o.files, file)
		}
	}
	return o, nil
}

// preferring returns the files that pass a test, or all of them if none does.
func preferring(files []parsedFile, test func(parsedFile) bool) []parsedFile {
	if !slices.ContainsFunc(files, test) {
		return files
	}
	return slices.DeleteFunc(files, func(f parsedFile) bool { return !test(f) })
}

// whyApart returns why a file cannot be in one executable with the first, or "".
func whyApart(files workspace.Files, first, file parsedFile) string {
	firstModule, _ := files.Nearest(first.path, manifest)
	module, _ := files.Nearest(file.path, manifest)
	isBeside := path.Dir(file.path) == path.Dir(first.path)
	switch {
	case module != firstModule:
		return "it is not in the module of " + first.path
	case isBeside && file.Name.Name != first.Name.Name:
		return "it is not in the package of " + first.path
	case !isBeside && (file.isProgram() || first.isProgram()):
		return "a package main cannot be built with another package beside it"
	}
	return ""
}

// isProgram reports whether the file is in a package that cannot be imported.
func (f parsedFile) isProgram() bool {
	return f.Name.Name == "main"
}

// in returns the files that are directly in a folder.
func (o offer) in(dir string) []parsedFile {
	return slices.DeleteFunc(slices.Clone(o.files), func(f parsedFile) bool { return path.Dir(f.path) != dir })
}

// dirs returns the folders of the files, each once.
func (o offer) dirs() []string {
	var dirs []string
	for _, file := range o.files {
		if dir := path.Dir(file.path); !slices.Contains(dirs, dir) {
			dirs = append(dirs, dir)
		}
	}
	return dirs
}
