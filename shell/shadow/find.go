package shadow

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
)

// markers are the files that make a folder a project, where there is no repository.
var markers = []string{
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

// Find returns the project around path, which is absolute and holds no links:
// the nearest repository, else the nearest folder with a build file. The home
// folder and those above it are never projects. Failing that, a folder or a
// Python package is a project of its own, and a file comes with its siblings
// that end as it does or match a pattern in also.
func Find(path string, also ...string) (Scope, error) {
	dir := path
	if info, err := os.Stat(path); err != nil || !info.IsDir() {
		dir = filepath.Dir(path)
	}
	for _, names := range [][]string{{".git"}, markers} {
		for at := dir; !tooWide(at); at = filepath.Dir(at) {
			if holds(at, names...) {
				return Scope{Root: at}, nil
			}
		}
	}
	if dir == path && tooWide(dir) {
		return Scope{}, fmt.Errorf("%s is not a project: change to the project's folder", dir)
	}
	if dir == path {
		return Scope{Root: dir}, nil
	}
	if holds(dir, "__init__.py") && !tooWide(dir) {
		for parent := filepath.Dir(dir); holds(parent, "__init__.py") && !tooWide(parent); parent = filepath.Dir(dir) {
			dir = parent
		}
		return Scope{Root: dir}, nil
	}
	if ext := filepath.Ext(path); ext != "" {
		also = append(slices.Clone(also), "*"+ext)
	}
	return Scope{Root: dir, Only: append(also, filepath.Base(path))}, nil
}

func holds(dir string, names ...string) bool {
	return slices.ContainsFunc(names, func(name string) bool {
		_, err := os.Lstat(filepath.Join(dir, name))
		return err == nil
	})
}

func tooWide(dir string) bool {
	home, _ := os.UserHomeDir()
	rel, err := filepath.Rel(dir, Resolve(home))
	return dir == "/" || dir == Resolve(os.TempDir()) || err == nil && filepath.IsLocal(rel)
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
func (s Scope) Abs(file string) string { return filepath.Join(s.Root, filepath.FromSlash(file)) }
