package translate

import (
	"os"
	"path"
	"regexp"
	"slices"
	"strings"

	"vouch/runtime/check"
	"vouch/runtime/check/outline"
	"vouch/runtime/runs"
	"vouch/shell/shadow"
)

var (
	importLine = regexp.MustCompile(`(?m)^\s*(import|from|#include)\b.*|\bfrom\s+["'].*|require\(.*|^\s*(\w+ )?"[\w./-]+"$`)
	pathPart   = regexp.MustCompile(`[\w-]+`)
)

// importedNames returns the words that may be the name of a file or a folder that source imports.
func importedNames(source string) []string {
	return pathPart.FindAllString(strings.Join(importLine.FindAllString(source, -1), "\n"), -1)
}

// projectFiles say how the sources around them are loaded or built.
var projectFiles = append(strings.Fields("go.mod go.sum go.work package.json tsconfig.json pyproject.toml setup.cfg setup.py"), javaBuildFiles...)

// glance takes what is likely enough to check a source and to brief the model: what it imports,
// and what is around its translation. A wrong guess costs time, or a detail of the prompt, and no more.
func glance(run *runs.Run) shadow.Filter {
	from, source := check.LanguageOf(run.Request.Path), run.File(run.Request.Path)
	if from == nil || isPackage(run) {
		return nil
	}
	homes := []string{path.Dir(source), path.Join(path.Dir(source), outline.Stem(source))} // a program may get a folder of its own
	if module, ok := check.Nearest(run.Base, source, javaBuildFiles...); ok {
		homes = append(homes, javaHome(run.Project.Scope, module))
	}
	if run.Request.Other != "" {
		homes = append(homes, path.Dir(run.File(run.Request.Other)))
	}
	named := map[string]bool{"__init__": true, "index": true}
	for file := range run.Base {
		// Java's neighbours are taken whether or not the source needs them.
		if file == source || isKin(from, file) && from != check.Java {
			for _, name := range importedNames(check.TextOf(run.Project, run.Base[file])) {
				named[name] = true
			}
		}
	}
	onTheWay := shadow.Named(homes...)
	return func(file string, isDir bool) bool {
		language, name := check.LanguageOf(file), path.Base(file)
		switch {
		case isDir:
			return onTheWay(file, true) || named[name]
		case slices.Contains(projectFiles, name):
			return true
		case slices.Contains(homes, path.Dir(file)) && (language == check.Go || language == check.Java || check.IsNative(file)):
			return !check.IsTest(name)
		}
		return isKin(from, file) && (named[strings.TrimSuffix(name, path.Ext(name))] || from == check.Go && !check.IsTest(name) && named[path.Base(path.Dir(file))])
	}
}

// isKin reports whether a source in a language can import a file.
func isKin(from *check.Language, file string) bool {
	language := check.LanguageOf(file)
	return language != nil && language.Program == from.Program || slices.Contains([]string{".h", ".hpp", ".json"}, path.Ext(file))
}

// javaHome returns the folder of a module's top package, by the names on disk.
func javaHome(project shadow.Scope, module string) string {
	for dir := path.Join(module, javaSources); ; {
		entries, _ := os.ReadDir(project.Abs(dir)) // a new project has none
		entries = slices.DeleteFunc(entries, func(e os.DirEntry) bool { return e.Name() == "module-info.java" })
		if len(entries) != 1 || !entries[0].IsDir() {
			return dir
		}
		dir = path.Join(dir, entries[0].Name())
	}
}
