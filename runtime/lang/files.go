package lang

// This file tells what a file is for from its name, by the conventions of the registered languages.

import (
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"vouch/runtime/workspace"
)

var (
	testFolders = []string{"test", "tests", "testdata", "__tests__"}
	// nonModuleFolders, at the top of a package, hold code that is no part of it.
	nonModuleFolders = []string{
		"doc", "docs", "example", "examples", "bin", "scripts", "bench", "benchmark", "benchmarks",
	}
	// sampleFolders hold stubs, samples and copies, which often have the names of real packages.
	sampleFolders = []string{
		"test", "tests", "testdata", "__tests__", "__mocks__", "fixtures", "__fixtures__", "stubs",
		"example", "examples", "samples", "docs", "vendor", "third_party", "node_modules",
	}
)

func isUnder(file string, folders []string) bool {
	return slices.ContainsFunc(strings.Split(path.Dir(file), "/"), func(dir string) bool {
		return slices.Contains(folders, dir)
	})
}

// IsTest reports whether a file is a test, or data for one.
func IsTest(file string) bool {
	return isUnder(file, testFolders) || slices.ContainsFunc(registered, func(l *Language) bool {
		return workspace.Matches(file, l.Conventions.Tests...)
	})
}

// IsSample reports whether a file is in a folder of tests, examples or other people's code.
func IsSample(file string) bool {
	return isUnder(file, sampleFolders)
}

// BaseStem returns a file's base name without its extension.
func BaseStem(file string) string {
	return strings.TrimSuffix(path.Base(file), path.Ext(file))
}

// IsIndex reports whether a file stands for its folder.
func IsIndex(file string) bool {
	l := Of(file)
	return l != nil && slices.Contains(l.Conventions.Indexes, BaseStem(file))
}

// Stem returns the name by which a module is known.
func Stem(file string) string {
	if IsIndex(file) {
		return path.Base(path.Dir(file))
	}
	return BaseStem(file)
}

// IsPrivate reports whether a module under dir is, by convention, no part of the package's API.
func IsPrivate(dir, file string) bool {
	rel, _ := workspace.Within(dir, file)
	if IsIndex(rel) {
		rel = path.Dir(rel)
	}
	return slices.ContainsFunc(strings.Split(rel, "/"), func(name string) bool {
		return name == "internal" || strings.HasPrefix(name, "_")
	})
}

// Modules returns the source files under dir in the language that most of them have, other than except.
// It leaves out tests, and what only builds or starts the rest.
func Modules(files workspace.Files, dir string, except *Language) []string {
	var most []string
	byProgram := map[string][]string{}
	for _, file := range files.Paths() {
		rel, isInside := workspace.Within(dir, file)
		l := Of(file)
		if !isInside || !l.HasModules() || l == except || !l.isModule(rel) {
			continue
		}
		byProgram[l.Program] = append(byProgram[l.Program], file)
		if len(byProgram[l.Program]) > len(most) {
			most = byProgram[l.Program]
		}
	}
	return most
}

// isModule reports whether a file, given relative to its package, is part of that.
func (l *Language) isModule(file string) bool {
	top, _, isNested := strings.Cut(file, "/")
	isHidden := strings.Contains("/"+file, "/.")
	if isHidden || IsTest(file) || isNested && slices.Contains(nonModuleFolders, top) {
		return false
	}
	return !workspace.Matches(file, slices.Concat(l.Conventions.NotModules, l.Conventions.Programs)...)
}

var wordPattern = regexp.MustCompile(`\w+`)

// Dependants returns changed, and the files of the given languages that name one of them, directly or
// through others. It goes by words and not by imports, to find too many rather than too few: that way
// it sees a module that is imported by a string or run as a script.
func Dependants(files workspace.Files, changed []string, languages ...*Language) []string {
	namedBy := map[string][]string{}
	for file := range files.Snapshot {
		if !slices.Contains(languages, Of(file)) {
			continue
		}
		words := wordPattern.FindAllString(files.Text(file), -1)
		slices.Sort(words)
		for _, word := range slices.Compact(words) {
			namedBy[word] = append(namedBy[word], file)
		}
	}
	found := map[string]bool{}
	for queue := slices.Clone(changed); len(queue) > 0; queue = queue[1:] {
		if file := queue[0]; !found[file] {
			found[file] = true
			queue = append(queue, namedBy[importedAs(files, file)]...)
			queue = append(queue, reachedByFixture(files, file)...)
		}
	}
	return slices.Sorted(maps.Keys(found))
}

// importedAs returns the word by which other files name this one.
func importedAs(files workspace.Files, file string) string {
	name := BaseStem(file)
	l := Of(file)
	if IsIndex(file) || l != nil && workspace.Matches(file, l.Conventions.Programs...) {
		name = path.Base(path.Dir(path.Join(files.Root, file)))
	}
	return wordPattern.FindString(name)
}

// reachedByFixture returns the files below a file of fixtures, or none for any other file.
func reachedByFixture(files workspace.Files, file string) []string {
	l := Of(file)
	if l == nil || !workspace.Matches(file, l.Conventions.Fixtures...) {
		return nil
	}
	return files.Where(func(other string) bool {
		_, isBelow := workspace.Within(path.Dir(file), other)
		return isBelow && l.Owns(other)
	})
}

// Present returns those of candidates that are in the snapshot, in the language and under dir.
// They are relative to dir and begin with "./", so that no command can take one for an option.
func (l *Language) Present(files workspace.Files, dir string, candidates []string) []string {
	var found []string
	for _, file := range candidates {
		if rel, ok := workspace.Within(dir, file); ok && files.Has(file) && l.Owns(file) {
			found = append(found, "./"+rel)
		}
	}
	return found
}
