package golang

// This file writes the tests that go with a translation, from the examples on which it agreed with its original.

import (
	"context"
	_ "embed"
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"

	"vouch/runtime/lang"
	"vouch/runtime/workspace"
)

// testHelpers is a Go file of the functions that generated tests may call.
//
//go:embed templates/helpers.txt
var testHelpers string

// generatedSuffix ends the name of each test that vouch writes. It never changes another.
const generatedSuffix = "MatchesOriginal"

func (t target) Tests(
	files workspace.Files, at lang.Place, original string, examples []lang.Example,
) (file, text string) {
	file = testFileFor(files, at)
	tests := testFunctions(examples)
	if tests == "" {
		return file, ""
	}
	text = "// " + lang.TestsHeading(original) + "\n\npackage " + at.Package + "\n"
	text += tests + missingHelpers(files, file, tests)
	if old := files.Text(file); old != "" {
		isGenerated := func(name string) bool { return strings.HasSuffix(name, generatedSuffix) }
		text = lang.Splice{Old: sourceOf(old), New: sourceOf(text), At: len(old), Replaces: isGenerated}.String()
	}
	return file, fixImports(text, t.Declared(files, at), nil)
}

// testFileFor returns the file's usual tests, unless those are in an external package.
func testFileFor(files workspace.Files, at lang.Place) string {
	stem := strings.TrimSuffix(at.File, extension)
	if clause, ok := findPackageClause(files.Text(stem + testSuffix)); ok && clause.name != at.Package {
		return stem + "_original" + testSuffix
	}
	return stem + testSuffix
}

// testFunctions returns a test for each subject about whose examples something can be asserted.
func testFunctions(examples []lang.Example) string {
	var out strings.Builder
	names, groups := lang.BySubject(examples)
	for _, name := range names {
		var body testBody
		for _, e := range groups[name] {
			body.addExample(e)
		}
		if body.hasAssertion {
			fmt.Fprintf(&out, "\nfunc Test%s%s(t *testing.T) {\n%s}\n", name, generatedSuffix, body.String())
		}
	}
	return out.String()
}

// missingHelpers returns the helpers that tests call, and that no other file in the folder has.
func missingHelpers(files workspace.Files, file, tests string) string {
	called := identifiers(tests)
	declared := set{}
	for _, other := range neighbours(files, file) {
		if other != file {
			parsed, _ := parse(other, files.Text(other)) // what does parse is enough
			declared.add(parsed.names())
		}
	}
	var out strings.Builder
	for _, d := range sourceOf(testHelpers).Definitions {
		if slices.Contains(called, d.Name) && !declared[d.Name] {
			out.WriteString("\n" + d.Text(testHelpers) + "\n")
		}
	}
	return out.String()
}

// A testBody is the statements of one test. The object under test is called x.
type testBody struct {
	strings.Builder
	hasAssertion bool
}

func (b *testBody) addExample(e lang.Example) {
	switch {
	case len(e.Steps) == 0:
		fmt.Fprintf(b, "expectOutput(t, %q, %q%s)\n", e.Stdin, e.Stdout, lang.MoreArguments(e.Argv, strconv.Quote))
		b.hasAssertion = true
	case len(e.Steps) > 1 || e.Steps[0].IsMethod:
		b.WriteString("{\n")
		b.addSteps(e.Steps)
		b.WriteString("}\n")
	default:
		b.addSteps(e.Steps)
	}
}

func (b *testBody) addSteps(steps []lang.Step) {
	for i, s := range steps {
		arguments := "(" + strings.Join(s.Arguments, ", ") + ")"
		switch {
		case s.IsConstructor && s.Name == s.Class && len(steps) == 1:
			// A value that is never used shows nothing, and would not compile.
		case s.IsConstructor && s.Name == s.Class && len(s.Arguments) == 1:
			fmt.Fprintf(b, "x := %s\n", s.Arguments[0]) // which is the whole composite literal or conversion
		case s.IsConstructor && s.Name == s.Class:
			fmt.Fprintf(b, "x := new(%s%s)\n", s.Class, s.TypeArguments)
		case s.IsConstructor && !s.Fails && len(steps) > 1:
			ignored := strings.Repeat(", _", max(0, len(s.Results)-1))
			fmt.Fprintf(b, "x%s := %s\n", ignored, s.Name+s.TypeArguments+arguments)
		case s.IsField:
			b.addCall("x."+s.Name, s)
		case s.IsMethod && i == 0:
			b.addCall("new("+s.Class+s.TypeArguments+")."+s.Name+arguments, s)
		case s.IsMethod:
			b.addCall("x."+s.Name+arguments, s)
		case s.Class != "" && !s.IsConstructor: // it is a method that takes its receiver as an argument
			b.addCall(s.Class+s.TypeArguments+"."+s.Name+arguments, s)
		default:
			b.addCall(s.Name+s.TypeArguments+arguments, s)
		}
	}
}

// addCall adds a call, with an assertion of how it ends if one can be made.
func (b *testBody) addCall(call string, s lang.Step) {
	statement, asserts := assertion(call, s)
	b.WriteString(statement + "\n")
	b.hasAssertion = b.hasAssertion || asserts
}

func (target) RunTests(ctx context.Context, w *workspace.Workspace, file string) (lang.Outcome, error) {
	dir := path.Dir(file)
	packages := []string{"."}
	if _, hasModule := w.Nearest(file, manifest); !hasModule {
		packages = loosePackage(w.Files, []string{file})
	}
	// What a run of tests compiles is thrown away, and this may be the first that needs the package testing.
	if _, err := compile(buildWithTests)(ctx, w, dir, packages); err != nil {
		return lang.Outcome{}, err
	}
	return runTests(ctx, w, dir, append([]string{"-run=" + generatedSuffix + "$"}, packages...))
}
