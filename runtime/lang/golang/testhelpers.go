package golang

// This file gives generated tests the helpers that they call, such as ptr.

import (
	_ "embed"
	"go/token"
	"regexp"
	"slices"
	"strings"

	"vouch/runtime/lang"
	"vouch/runtime/workspace"
)

// testHelpers is a Go file of the functions that generated tests may call.
//
//go:embed templates/helpers.txt
var testHelpers string

// withHelpers returns tests, and after them the helpers that they call and that their package lacks.
// Where the package has something else of a helper's name, the helper gets a number: ptr2.
func withHelpers(tests string, files workspace.Files, file string) string {
	declared := declaredInFolder(files, file)
	var code strings.Builder
	for _, other := range append(neighbours(files, file), file) {
		code.WriteString(files.Text(other))
	}
	for _, d := range sourceOf(testHelpers).Definitions {
		if callsOf(tests, d.Name) == nil {
			continue
		}
		helper := d.Text(testHelpers)
		tried := set{}
		name := lang.Unique(d.Name, "", tried)
		for declared[name] && !declaresHelper(code.String(), helper, d.Name, name) {
			name = lang.Unique(d.Name, "", tried)
		}
		if !declared[name] {
			tests += "\n" + strings.Replace(helper, "// "+d.Name+" ", "// "+name+" ", 1) + "\n"
		}
		for _, offset := range slices.Backward(callsOf(tests, d.Name)) {
			tests = tests[:offset] + name + tests[offset+len(d.Name):]
		}
	}
	return tests
}

// parameterName matches the name of a parameter, with the character before it.
var parameterName = regexp.MustCompile(`(\(|, )\w+ `)

// declaresHelper reports whether code has a function of some name with a helper's signature.
func declaresHelper(code, helper, helperName, name string) bool {
	signatureIn := func(text, function string) string {
		_, rest, _ := strings.Cut("\n"+text, "\nfunc "+function)
		signature, _, _ := strings.Cut(rest, " {")
		return parameterName.ReplaceAllString(signature, "$1")
	}
	return signatureIn(code, name) == signatureIn(helper, helperName)
}

// callsOf returns the offsets at which code calls or declares a function of some name.
func callsOf(code, name string) []int {
	var offsets []int
	previous := token.ILLEGAL
	for l := range lexemes(code) {
		isCalled := strings.HasPrefix(code[l.end:], "(") || strings.HasPrefix(code[l.end:], "[")
		if l.text == name && isCalled && previous != token.PERIOD {
			offsets = append(offsets, l.start)
		}
		previous = l.kind
	}
	return offsets
}
