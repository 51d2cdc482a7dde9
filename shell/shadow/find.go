package shadow

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
)

// projectMarkers are the files that make a folder a project, where there is no repository.
var projectMarkers = []string{
	".vouch.toml", "go.work", "go.mod", "pom.xml", "settings.gradle", "settings.gradle.kts", "build.gradle",
	"build.gradle.kts", "pyproject.toml", "setup.py", "setup.cfg", "package.json", "Cargo.toml",
}

// A Scope is the part of the disk that a snapshot covers.
type Scope struct {
	Root string `json:"root"`
	// Only, if set, lists patterns for the names in Root that are covered. It is
	// for a file with no project around it.
	Only []string `json:"only,omitempty"`
}

// Find returns the project around path, which is absolute and holds no links. It is the first of these:
//
//  1. the nearest repository
//  2. the nearest folder with a build file
//  3. path itself, if it is a folder
//  4. the outermost Python package around the file
//  5. the file with those of its siblings that have its extension or match a pattern in also
//
// The home folder, those above it and the temporary folder are never projects as a whole.
func Find(path string, also ...string) (Scope, error) {
	return FindWith(func(string, func() string) string { return "" }, path, also...)
}

// A SourceRoot returns the folder from which a file says that its imports start, or "". It reads the file if need be.
type SourceRoot func(file string, read func() string) string

// of returns the root that a file declares, or the first that the files in a folder do.
func (find SourceRoot) of(path string) string {
	files := []string{path}
	entries, _ := os.ReadDir(path) // a file has none
	for _, entry := range entries {
		files = append(files, filepath.Join(path, entry.Name()))
	}
	for _, file := range files {
		read := func() string {
			if info, err := os.Stat(file); err != nil || !info.Mode().IsRegular() {
				return ""
			}
			source, _ := os.ReadFile(file) // one that cannot be read declares nothing
			return string(source)
		}
		if root := find(file, read); root != "" {
			return root
		}
	}
	return ""
}

// FindWith is Find with one more way, which it tries after the second: the source root that the code at path
// declares.
func FindWith(sourceRoot SourceRoot, path string, also ...string) (Scope, error) {
	info, err := os.Stat(path)
	isFolder := err == nil && info.IsDir()
	dir := path
	if !isFolder {
		dir = filepath.Dir(path)
	}
	if root, ok := nearestContaining(dir, ".git"); ok {
		return Scope{Root: root}, nil
	}
	if root, ok := nearestContaining(dir, projectMarkers...); ok {
		return Scope{Root: root}, nil
	}
	if root := sourceRoot.of(path); root != "" && !isTooWide(root) {
		return Scope{Root: root}, nil
	}
	if isFolder {
		if isTooWide(dir) {
			return Scope{}, fmt.Errorf("%s is not a project: change to the project's folder", dir)
		}
		return Scope{Root: dir}, nil
	}
	if isPythonPackage(dir) {
		for isPythonPackage(filepath.Dir(dir)) {
			dir = filepath.Dir(dir)
		}
		return Scope{Root: dir}, nil
	}
	patterns := slices.Clone(also)
	if ext := filepath.Ext(path); ext != "" {
		patterns = append(patterns, "*"+ext)
	}
	return Scope{Root: dir, Only: append(patterns, filepath.Base(path))}, nil
}

// nearestContaining returns dir, or the nearest folder above it, that contains one of names and may be a project.
func nearestContaining(dir string, names ...string) (string, bool) {
	for ; !isTooWide(dir); dir = filepath.Dir(dir) {
		if containsAny(dir, names...) {
			return dir, true
		}
	}
	return "", false
}

func isPythonPackage(dir string) bool {
	return containsAny(dir, "__init__.py") && !isTooWide(dir)
}

// containsAny reports whether dir has an entry with one of these names.
func containsAny(dir string, names ...string) bool {
	return slices.ContainsFunc(names, func(name string) bool {
		_, err := os.Lstat(filepath.Join(dir, name))
		return err == nil
	})
}

// isTooWide reports whether dir holds too much of the user's to be a project.
func isTooWide(dir string) bool {
	home, _ := os.UserHomeDir()
	rel, err := filepath.Rel(dir, Resolve(home))
	containsHome := err == nil && filepath.IsLocal(rel)
	return containsHome || dir == "/" || dir == Resolve(os.TempDir())
}

// Resolve returns path as an absolute path without links, so that a file has one
// name. The file and its folders need not exist.
func Resolve(path string) string {
	if abs, err := filepath.Abs(path); err == nil {
		path = abs
	}
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	if dir := filepath.Dir(path); dir != path {
		return filepath.Join(Resolve(dir), filepath.Base(path))
	}
	return path
}

// Rel returns the snapshot's name for an absolute path, and whether it is in the project.
func (s Scope) Rel(path string) (string, bool) {
	rel, err := filepath.Rel(s.Root, path)
	return filepath.ToSlash(rel), err == nil && filepath.IsLocal(rel)
}

// Abs returns the absolute path of a snapshot's file.
func (s Scope) Abs(file string) string {
	return filepath.Join(s.Root, filepath.FromSlash(file))
}
