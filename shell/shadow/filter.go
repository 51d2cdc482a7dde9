package shadow

import (
	"os"
	"path"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/plumbing/format/gitignore"
)

var (
	// dependencyFolders are mounted in the sandbox and not copied.
	dependencyFolders = []string{"node_modules", ".venv", "venv"}
	productNames      = []string{
		"__pycache__", "*.pyc", "*.class", "*.o", ".pytest_cache", ".mypy_cache", ".ruff_cache", ".tox",
		"*.egg-info", ".coverage", ".gradle", ".DS_Store", "*.swp", temporaryPrefix + "*",
	}
	// productFolders hold build output when one of these files is beside them.
	productFolders = map[string][]string{"target": {"pom.xml", "Cargo.toml"}, "build": {"build.gradle", "build.gradle.kts"}}
)

func matchesAny(patterns []string, name string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		ok, _ := path.Match(pattern, name) // the patterns are well formed
		return ok
	})
}

// rules are the ignore rules in force in one folder.
type rules []gitignore.Pattern

func (r rules) with(text []byte, dir string) rules {
	var domain []string
	if dir != "." {
		domain = strings.Split(dir, "/")
	}
	r = slices.Clip(r)
	for line := range strings.Lines(strings.TrimPrefix(string(text), "\uFEFF")) {
		if line = strings.TrimRight(line, "\r\n"); strings.TrimSpace(line) != "" && line[0] != '#' {
			r = append(r, gitignore.ParsePattern(line, domain))
		}
	}
	return r
}

// enter adds the rules of dir.
func (r rules) enter(root *os.Root, dir string) rules {
	text, _, _ := ReadFile(root, path.Join(dir, ".gitignore")) // most folders have none
	return r.with(text, dir)
}

// drops reports whether a path that nobody tracks is ignored or a build product.
func (r rules) drops(root *os.Root, file string, isDir bool) bool {
	return isProduct(root, file, isDir) || r.ignores(file, isDir)
}

func (r rules) ignores(file string, isDir bool) bool {
	return len(r) > 0 && gitignore.NewMatcher(r).Match(strings.Split(file, "/"), isDir)
}

// isProduct reports whether a path's name says that a build or an install has made it.
func isProduct(root *os.Root, file string, isDir bool) bool {
	name := path.Base(file)
	if matchesAny(productNames, name) {
		return true
	}
	if !isDir {
		return false
	}
	for _, marker := range productFolders[name] {
		if _, err := root.Lstat(path.Join(path.Dir(file), marker)); err == nil {
			return true
		}
	}
	return slices.Contains(dependencyFolders, name)
}

// dropsPath is drops for a file and each folder on the way to it.
func (r rules) dropsPath(root *os.Root, file string) bool {
	dir, parts := ".", strings.Split(file, "/")
	for i, part := range parts {
		r = r.enter(root, dir)
		if dir = path.Join(dir, part); isGit(part) || r.drops(root, dir, i < len(parts)-1) {
			return true
		}
	}
	return false
}

func hasGitPart(file string) bool { return slices.ContainsFunc(strings.Split(file, "/"), isGit) }

// isGit folds case, as some file systems do.
func isGit(name string) bool { return strings.EqualFold(name, ".git") }
