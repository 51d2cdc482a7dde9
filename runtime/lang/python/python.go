// Package python holds all that vouch knows of Python: how to read it, check it, install its packages and call it.
// Python can be translated from, and is no target.
package python

import "vouch/runtime/lang"

// interpreter is the program that runs Python.
const interpreter = "python3"

// Language is Python.
var Language = newLanguage()

// testPatterns match the files that a test runner collects.
var testPatterns = []string{"test_*.py", "*_test.py", "test.py", "tests.py"}

// manifests are the files that make their folder a distribution.
var manifests = []string{"pyproject.toml", "setup.cfg", "setup.py"}

func newLanguage() *lang.Language {
	python := &lang.Language{
		Name:        "python",
		Title:       "Python",
		Extensions:  []string{".py"},
		Program:     interpreter,
		LineComment: "#",
		Traps:       traps,
		Conventions: lang.Conventions{
			Tests:      testPatterns,
			Manifests:  manifests,
			Indexes:    []string{"__init__"},
			Typings:    ".pyi",
			Programs:   []string{"__main__.py"},
			NotModules: []string{"setup.py", "conftest.py", "noxfile.py"},
			Fixtures:   []string{"conftest.py"},
		},
		Machine:     machine,
		ProjectName: projectName,
		Commands:    commands,
		Syntax:      syntax{},
		Driver:      driver,
	}
	python.Toolchain = newToolchain(python)
	return python
}

var traps = []lang.Trap{
	{
		To:   []string{"go", "java"},
		Text: "`//` and `%` round toward minus infinity, so `-7 % 3` is 2; `/` always gives a float.",
	},
	{
		To:   []string{"go", "java"},
		Text: "Integers never overflow. Use 64 bits, or big integers where values can grow past them.",
	},
	{
		To:   []string{"go", "java"},
		Text: "`round` goes to the even neighbour on a half. A float prints as `2.0`, and a boolean as `True`.",
	},
	{
		To: []string{"go", "java"},
		Text: "`split()` with no argument splits on any run of white space and drops empty pieces. " +
			"Negative indexes count from the end, and slices are clamped.",
	},
	{
		To:   []string{"go", "java"},
		Text: "Dictionaries keep their insertion order, and sorting is stable.",
	},
	{
		To:   []string{"go"},
		Text: "`len`, indexes and slices count characters; Go's count bytes, so use runes.",
	},
	{
		To:   []string{"java"},
		Text: "Strings count code points; Java's count UTF-16 units.",
	},
}
