package translate

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"vouch/runtime/compare/ports"
	"vouch/runtime/lang"
	"vouch/runtime/runs"
	"vouch/runtime/workspace"
	"vouch/shell/shadow"
)

var pathPart = regexp.MustCompile(`[\w-]+`)

// importedNames returns the words that may be the name of a file or a folder that a source imports.
func importedNames(outline *lang.Outline) []string {
	return pathPart.FindAllString(strings.Join(outline.Imports, "\n"), -1)
}

// A neighbourhood is what is likely enough to check a source and to brief the model: what it imports,
// and what is around its translation. A wrong guess costs time, or a detail of the prompt, and no more.
type neighbourhood struct {
	from *lang.Language
	// homes are the folders where the translation may go.
	homes     []string
	onTheWay  shadow.Filter // to the homes
	imported  map[string]bool
	manifests []string
}

// firstFiles returns the filter for the files that the first prompt needs, or nil if that is all of them.
func firstFiles(run *runs.Run) shadow.Filter {
	from, to := lang.Of(run.Request.Path), targetLanguage(run.Request.To)
	if !from.CanRun() || to == nil || isPackage(run) || run.Request.Text != "" {
		return nil
	}
	files, source := workspace.FilesOf(run.Project, run.Base), run.File(run.Request.Path)
	// An earlier port may be anywhere. A broken record is reported later.
	recorded, _ := run.Ports()
	if slices.ContainsFunc(recorded, func(p ports.Port) bool { return p.Original == source }) {
		return nil
	}
	n := neighbourhood{from: from, imported: importedBy(files, source)}
	// A program may get a folder of its own.
	n.homes = []string{path.Dir(source), path.Join(path.Dir(source), lang.Stem(source))}
	n.homes = append(n.homes, targetOf(to).Homes(files, source)...)
	if run.Request.Other != "" {
		n.homes = append(n.homes, path.Dir(run.File(run.Request.Other)))
	}
	n.onTheWay = shadow.OnlyFiles(n.homes...)
	for _, l := range lang.All() {
		n.manifests = append(n.manifests, l.Conventions.Manifests...)
	}
	return n.takes
}

// importedBy returns the names that source imports, and that the files taken so far do.
func importedBy(files workspace.Files, source string) map[string]bool {
	from := lang.Of(source)
	imported := map[string]bool{}
	for file := range files.Snapshot {
		l := lang.Of(file)
		if !from.IsKin(l) {
			continue
		}
		// The classes beside a class are taken whether or not it needs them, so their imports are not followed.
		if outline := l.Outline(file, files.Text(file)); file == source || !outline.HasNamespaces() {
			for _, name := range importedNames(outline) {
				imported[name] = true
			}
		}
	}
	return imported
}

func (n neighbourhood) takes(file string, isDir bool) bool {
	l, name := lang.Of(file), path.Base(file)
	switch {
	case isDir:
		return n.onTheWay(file, true) || n.imported[name]
	case slices.Contains(n.manifests, name):
		return true
	case slices.Contains(n.homes, path.Dir(file)) && isBuiltByFolder(l):
		return !lang.IsTest(name)
	case n.from.Conventions.Typings != "" && strings.HasSuffix(name, n.from.Conventions.Typings):
		return path.Dir(file) == n.homes[0] // which is the source's folder
	case !n.from.IsKin(l):
		return slices.Contains(n.from.Conventions.Includes, path.Ext(file)) && n.imported[lang.BaseStem(file)]
	case lang.IsIndex(file) || n.imported[lang.BaseStem(file)]:
		return true
	}
	return isBuiltByFolder(l) && !lang.IsTest(name) && n.imported[path.Base(path.Dir(file))]
}

// isBuiltByFolder reports whether all of a language's files in a folder belong together.
// That is so unless the language has an index file, which says what its folder offers.
func isBuiltByFolder(l *lang.Language) bool {
	return l.CanRun() && len(l.Conventions.Indexes) == 0
}
