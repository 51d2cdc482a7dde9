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
	// productNames are patterns for the names of files and folders that tools make.
	productNames = []string{
		"__pycache__", "*.pyc", "*.class", "*.o", ".pytest_cache", ".mypy_cache", ".ruff_cache", ".tox",
		"*.egg-info", ".coverage", ".gradle", ".DS_Store", "*.swp", temporaryPrefix + "*",
	}
	// productFolders hold build output when one of these files is beside them.
	productFolders = map[string][]string{
		"target": {"pom.xml", "Cargo.toml"},
		"build":  {"build.gradle", "build.gradle.kts"},
	}
)

func matchesAny(patterns []string, name string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		ok, _ := path.Match(pattern, name) // the patterns are well formed
		return ok
	})
}

// ignoreRules are the gitignore patterns in force in one folder. Later ones take precedence.
type ignoreRules []gitignore.Pattern

// withPatterns returns r with the patterns in text, which are relative to dir.
func (r ignoreRules) withPatterns(text []byte, dir string) ignoreRules {
	var domain []string
	if dir != "." {
		domain = strings.Split(dir, "/")
	}
	r = slices.Clip(r) // sibling folders share r, so appending must copy it
	for line := range strings.Lines(strings.TrimPrefix(string(text), "\uFEFF")) {
		line = strings.TrimRight(line, "\r\n")
		if strings.TrimSpace(line) != "" && !strings.HasPrefix(line, "#") {
			r = append(r, gitignore.ParsePattern(line, domain))
		}
	}
	return r
}

// withGitignore returns r with the patterns of the .gitignore in dir, if there is one.
func (r ignoreRules) withGitignore(root *os.Root, dir string) ignoreRules {
	text, _, _ := ReadFile(root, path.Join(dir, ".gitignore")) // most folders have none
	return r.withPatterns(text, dir)
}

// drops reports whether a path that nobody tracks is ignored or a build product.
func (r ignoreRules) drops(root *os.Root, file string, isDir bool) bool {
	return isProduct(root, file, isDir) || r.ignores(file, isDir)
}

func (r ignoreRules) ignores(file string, isDir bool) bool {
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

// dropsPath reports whether a walk from the root would drop a file, or a folder on the way to it.
// It reads the .gitignore files on the way, so r should hold only the rules from outside the tree.
func (r ignoreRules) dropsPath(root *os.Root, file string) bool {
	current := "."
	parts := strings.Split(file, "/")
	for i, part := range parts {
		r = r.withGitignore(root, current)
		current = path.Join(current, part)
		isDir := i < len(parts)-1
		if isGit(part) || r.drops(root, current, isDir) {
			return true
		}
	}
	return false
}

// hasGitPart reports whether any element of a path is .git.
func hasGitPart(file string) bool {
	return slices.ContainsFunc(strings.Split(file, "/"), isGit)
}

// isGit reports whether a name is .git. It folds case, as some file systems do.
func isGit(name string) bool {
	return strings.EqualFold(name, ".git")
}
