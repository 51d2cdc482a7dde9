// Package check knows the toolchains, and runs the checks of a change on a
// clean shadow, apart from the model and its session.
package check

import (
	"path"
	"slices"
	"strings"
)

// A Language is one that vouch can run.
type Language struct {
	Name       string // as on the command line
	Title      string
	Extensions []string // the first is for new files
	Program    string   // the one without which nothing of it runs
}

// The languages.
var (
	Go         = &Language{"go", "Go", []string{".go"}, "go"}
	Java       = &Language{"java", "Java", []string{".java"}, "javac"}
	Python     = &Language{"python", "Python", []string{".py"}, "python3"}
	JavaScript = &Language{"javascript", "JavaScript", []string{".js", ".mjs", ".cjs", ".jsx"}, "node"}
	TypeScript = &Language{"typescript", "TypeScript", []string{".ts", ".mts", ".cts", ".tsx"}, "node"}
	C          = &Language{"c", "C", []string{".c"}, "gcc"}
	CPP        = &Language{"cpp", "C++", []string{".cpp", ".cc", ".cxx"}, "g++"}

	Languages = []*Language{Go, Java, Python, JavaScript, TypeScript, C, CPP}
)

// LanguageOf returns the language of a file, or nil.
func LanguageOf(file string) *Language {
	for _, l := range Languages {
		if slices.Contains(l.Extensions, path.Ext(file)) {
			return l
		}
	}
	return nil
}

// LanguageNamed returns the language with this name, or nil.
func LanguageNamed(name string) *Language {
	for _, l := range Languages {
		if strings.EqualFold(l.Name, name) {
			return l
		}
	}
	return nil
}

// IsNative reports whether a file is of C or C++.
func IsNative(file string) bool { return LanguageOf(file) == C || LanguageOf(file) == CPP }

func matches(file string, patterns ...string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		ok, _ := path.Match(pattern, path.Base(file)) // the patterns are well formed
		return ok
	})
}

// IsTest reports whether a file is a test, or data for one, by the usual conventions.
func IsTest(file string) bool {
	return matches(file, "*_test.go", "test_*.py", "*_test.py", "test.py", "tests.py", "*Test.java", "*Tests.java", "*.test.*", "*.spec.*", "test.js") ||
		slices.ContainsFunc(strings.Split(path.Dir(file), "/"), func(dir string) bool {
			return slices.Contains([]string{"test", "tests", "testdata", "__tests__"}, dir)
		})
}

// steersChecks reports whether a file decides what the checks do.
func steersChecks(file string) bool {
	return matches(file, "Makefile", "makefile", "GNUmakefile", "*.mk", ".vouch.toml", "conftest.py", "pytest.ini", "tox.ini", "setup.cfg",
		"pyproject.toml", "ruff.toml", ".ruff.toml", ".pylintrc", "sitecustomize.py", ".golangci.*", "pom.xml", "*.gradle", "*.gradle.kts",
		"checkstyle.xml", "package.json", "*.config.*js", "*.config.ts", ".eslintrc*", "tsconfig.json", "Cargo.toml")
}

func isProse(file string) bool {
	return matches(file, "*.md", "*.rst", "*.adoc", "LICENSE*", ".gitignore") && !IsTest(file)
}
