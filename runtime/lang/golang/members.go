package golang

// This file finds the files that are compiled together with a given one.

import (
	"go/build"
	"io"
	"path"
	"slices"
	"strings"

	"vouch/runtime/workspace"
)

func isTestFile(file string) bool {
	return strings.HasSuffix(file, testSuffix)
}

// siblings returns the other files of file's package that are in its folder, without tests.
func siblings(files workspace.Files, file parsedFile) []parsedFile {
	var found []parsedFile
	for _, other := range neighbours(files, file.path) {
		if other == file.path || isTestFile(other) {
			continue
		}
		// The compiler reports what does not parse.
		if parsed, _ := parse(other, files.Text(other)); parsed.Name.Name == file.Name.Name {
			found = append(found, parsed)
		}
	}
	return found
}

// builtSiblings returns those siblings that are built on this system. It is for a file in a module.
func builtSiblings(files workspace.Files, file parsedFile) []parsedFile {
	return slices.DeleteFunc(siblings(files, file), func(other parsedFile) bool {
		return !isBuilt(build.Default, path.Base(other.path), other.source)
	})
}

// isBuilt reports whether the name and the constraints of a file let it be built on a system.
func isBuilt(system build.Context, name, source string) bool {
	system.OpenFile = func(string) (io.ReadCloser, error) { return io.NopCloser(strings.NewReader(source)), nil }
	matches, _ := system.MatchFile("", name) // one with malformed constraints is not built
	return matches
}

// withOthers returns some files, and then those of the others that are not among them.
func withOthers(files, others []parsedFile) []parsedFile {
	return append(files, without(others, files)...)
}

func without(files, unwanted []parsedFile) []parsedFile {
	return slices.DeleteFunc(files, func(file parsedFile) bool {
		return slices.ContainsFunc(unwanted, func(other parsedFile) bool { return other.path == file.path })
	})
}

// neededSiblings returns the wanted siblings of a file, and those that they or it use, directly or through each other.
// It is for a folder outside any module, which often holds several programs that cannot be built together.
func neededSiblings(files workspace.Files, file parsedFile, wanted ...parsedFile) []parsedFile {
	candidates := without(siblings(files, file), wanted)
	needed := append([]parsedFile{file}, wanted...)
	declared, used := set{}, set{}
	for _, member := range needed {
		declared.add(member.names())
	}
	for i := 0; i < len(needed); i++ {
		used.add(identifiers(needed[i].source))
		candidates = slices.DeleteFunc(candidates, func(other parsedFile) bool {
			names := other.names()
			isUsed := slices.ContainsFunc(owners(names), func(name string) bool { return used[name] && name != "main" })
			if !isUsed || declared.hasAny(names) {
				return false
			}
			declared.add(names)
			needed = append(needed, other)
			return true
		})
	}
	return needed[1:]
}

type set map[string]bool

func newSet(names []string) set {
	s := set{}
	s.add(names)
	return s
}

func (s set) add(names []string) {
	for _, name := range names {
		s[name] = true
	}
}

func (s set) hasAny(names []string) bool {
	return slices.ContainsFunc(names, func(name string) bool { return s[name] })
}

// cExtensions are those of the C and C++ files that go refuses to see in a package without cgo.
var cExtensions = []string{".c", ".cpp", ".cc", ".cxx"}

// cFilesIn returns the C and C++ sources directly in dir.
func cFilesIn(files workspace.Files, dir string) []string {
	return files.Where(func(file string) bool {
		return path.Dir(file) == dir && slices.Contains(cExtensions, path.Ext(file))
	})
}
