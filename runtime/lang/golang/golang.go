// Package golang is all that vouch knows of Go: how to read it, check it, run it as one side
// of a comparison, and fit a translation into a Go project.
package golang

import (
	"path"
	"regexp"

	"vouch/runtime/lang"
	"vouch/runtime/workspace"
)

// Language is Go.
var Language = newLanguage()

const (
	extension  = ".go"
	testSuffix = "_test.go"
	manifest   = "go.mod"
)

var traps = []lang.Trap{{
	To:   []string{"java"},
	Text: "`int` has 64 bits and Java's has 32. Strings count bytes. Structs and arrays are copied on assignment.",
}}

func newLanguage() *lang.Language {
	l := &lang.Language{
		Name:        "go",
		Title:       "Go",
		Extensions:  []string{extension},
		Program:     "go",
		LineComment: "//",
		Traps:       traps,
		Conventions: lang.Conventions{
			Tests:     []string{"*" + testSuffix},
			Manifests: []string{manifest, "go.sum", "go.work"},
		},
		Machine: machine,
		Syntax:  syntax{},
		Driver: &lang.Driver{
			Start:             start,
			Serves:            serves,
			Callers:           neighbours,
			ProcessPerProgram: true,
			ListsInstances:    true,
		},
		Target: target{},
	}
	l.Toolchain = newToolchain(l)
	return l
}

// neighbours returns the Go files in the folder of file, which can call it without importing it.
func neighbours(files workspace.Files, file string) []string {
	return files.In(path.Dir(file), extension)
}

// serves matches the start of a server, and the making of a framework's.
var serves = regexp.MustCompile(`\bListenAndServe\(|\bhttp\.Serve(\(|r\{)|\b(gin|echo|fiber)\.(New|Default)\(`)
