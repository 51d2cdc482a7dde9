// Package c is all that vouch knows of C and C++. They are compared as whole programs,
// and a change to them is checked by the project's Makefile.
package c

import (
	"regexp"
	"vouch/runtime/lang"
	"vouch/runtime/workspace"
)

// The two languages.
var (
	C = newLanguage("c", "C", []string{".c"},
		workspace.Program{Name: "gcc", Package: "gcc", Executables: "*cc*"})
	CPP = newLanguage("cpp", "C++", []string{".cpp", ".cc", ".cxx"},
		workspace.Program{Name: "g++", Package: "g++", Executables: "*g++*"})
)

var traps = []lang.Trap{
	{
		To:   []string{"go"},
		Text: "`int` has 32 bits and Go's has 64. Go has no implicit conversions between number types.",
	},
	{
		To: []string{"go", "java"},
		Text: "`scanf` and `cin` skip any white space, newlines too. Unsigned arithmetic wraps. " +
			"A number can stand for a condition.",
	},
}

func newLanguage(name, title string, extensions []string, compiler workspace.Program) *lang.Language {
	return &lang.Language{
		Name:        name,
		Title:       title,
		Extensions:  extensions,
		Program:     compiler.Name,
		LineComment: "//",
		Traps:       traps,
		Conventions: lang.Conventions{Includes: []string{".h", ".hpp"}},
		Machine:     workspace.Toolchain{Programs: []workspace.Program{compiler}},
		Syntax:      syntax{},
		Driver: &lang.Driver{
			Start:             builder{compiler: compiler.Name}.start,
			OnlyPrograms:      true,
			UnseenEffects:     unseenEffects,
			ProcessPerProgram: true,
		},
	}
}

// unseenEffects matches the ways to files, variables, the network and other programs.
var unseenEffects = regexp.MustCompile(
	`\b(fopen|freopen|creat|mkdir|unlink|getenv|socket|system|popen|fork|exec[lv]p?e?)\s*\(|` +
		`\b[io]?fstream\s+\w|\bfilesystem::|\bO_(WRONLY|RDWR)\b|\b(remove|rename)\s*\(\s*("|argv)`)
