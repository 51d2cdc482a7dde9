package golang

// This file writes the tests that go with a translation, from the examples on which it agreed with its original.

import (
	"context"
	"fmt"
	"go/ast"
	"go/token"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"vouch/runtime/lang"
	"vouch/runtime/workspace"
)

// secondSuffix ends the name of a test whose usual name one of the user's has.
const secondSuffix = "Recorded"

func (t target) Tests(
	files workspace.Files, at lang.Place, original string, examples []lang.Example,
) (file, text string) {
	if len(examples) > 0 && examples[0].Scenario != nil {
		return serviceTests(files, at, original, examples)
	}
	file = testFileFor(files, at)
	names, groups := lang.GroupExamples(examples, testName)
	text = withoutTests(files.Text(file), groups)
	if text == "" {
		text = "package " + at.Package + "\n"
	}
	taken := declaredInFolder(files.With(file, text), file)
	declared := t.Declared(files, at)
	var tests strings.Builder
	for _, name := range names {
		if !slices.ContainsFunc(groups[name], lang.Example.Asserts) {
			continue
		}
		body := testBody(groups[name], newSet(declared))
		if taken[name] {
			name += secondSuffix
		}
		name = lang.Unique(name, "", taken)
		fmt.Fprintf(&tests, "\n// %s\nfunc %s(t *testing.T) {\n%s}\n", lang.Recorded(original), name, body)
	}
	if tests.Len() == 0 {
		return file, ""
	}
	text += withHelpers(tests.String(), files.With(file, text), file)
	return file, withImportGroups(fixImports(text, declared, importsOfPackage(files, at)))
}

// plainImports matches a formatted list of imports that has no groups, names or comments.
var plainImports = regexp.MustCompile(`(?m)^import \(\n((?:\t"[^"\n]+"\n)+)\)`)

// withImportGroups puts the imports of other modules after those of the standard library, as goimports does.
func withImportGroups(code string) string {
	found := plainImports.FindStringSubmatch(code)
	if found == nil {
		return code
	}
	var standard, others strings.Builder
	for line := range strings.Lines(found[1]) {
		host, _, _ := strings.Cut(line, "/")
		if strings.Contains(host, ".") {
			others.WriteString(line)
		} else {
			standard.WriteString(line)
		}
	}
	if standard.Len() == 0 || others.Len() == 0 {
		return code
	}
	return strings.Replace(code, found[1], standard.String()+"\n"+others.String(), 1)
}

// literalLibraries are those outside the standard library whose values the driver spells.
var literalLibraries = []string{"github.com/google/uuid", "github.com/shopspring/decimal"}

// importsOfPackage returns those of the files at a place, through which their tests can name other packages' types.
func importsOfPackage(files workspace.Files, at lang.Place) []*ast.ImportSpec {
	var imports []*ast.ImportSpec
	for _, file := range files.In(path.Dir(at.File), extension) {
		parsed, _ := parse(file, files.Text(file)) // what does parse is enough
		for _, spec := range parsed.Imports {
			if line := readImport(spec); line.canBeDropped() && !isStandard(line.path) {
				imports = append(imports, &ast.ImportSpec{Path: spec.Path})
			}
		}
	}
	// A value of theirs may be in a struct of another package, which alone imports the library.
	for _, library := range literalLibraries {
		quoted := &ast.BasicLit{Kind: token.STRING, Value: strconv.Quote(library)}
		imports = append(imports, &ast.ImportSpec{Path: quoted})
	}
	return imports
}

// isStandard reports whether fixImports would find a package by itself.
func isStandard(importPath string) bool {
	return slices.ContainsFunc(strings.Fields(standardPackages), func(standard string) bool {
		return path.Base(standard) == path.Base(withoutMajorVersion(importPath))
	})
}

// testName returns the usual name for the test of an example, such as TestGcd or TestStack_Push.
func testName(e lang.Example) string {
	class, member := e.Target()
	switch {
	case member == "":
		return "Test" + lang.Camel(class)
	case class == "":
		return "Test" + lang.Camel(member)
	}
	return "Test" + lang.Camel(class) + "_" + member
}

// testFileFor returns the file's usual tests, unless those are in an external package.
func testFileFor(files workspace.Files, at lang.Place) string {
	stem := strings.TrimSuffix(at.File, extension)
	if clause, ok := findPackageClause(files.Text(stem + testSuffix)); ok && clause.name != at.Package {
		return stem + "_original" + testSuffix
	}
	return stem + testSuffix
}

// recordedTests returns the tests in a file that vouch has written.
func recordedTests(text string) []lang.Definition {
	return slices.DeleteFunc(sourceOf(text).Definitions, func(d lang.Definition) bool {
		return !strings.HasPrefix(d.Name, "Test") || d.Body == 0 || !lang.IsRecorded(d.Name, text[d.Start:d.Body])
	})
}

// withoutTests removes from a file the tests that vouch has written for the subjects of some groups of examples.
func withoutTests(text string, groups map[string][]lang.Example) string {
	replaced := set{}
	for name, examples := range groups {
		replaced.add([]string{name, name + secondSuffix, "Test" + examples[0].LegacyName()})
	}
	for _, d := range slices.Backward(recordedTests(text)) {
		if replaced[d.Name] {
			text = text[:d.Start] + text[d.End:]
		}
	}
	return text
}

// declaredInFolder returns the names that a file and those beside it declare.
func declaredInFolder(files workspace.Files, file string) set {
	declared := set{}
	for _, other := range append(neighbours(files, file), file) {
		parsed, _ := parse(other, files.Text(other)) // what does parse is enough
		declared.add(parsed.names())
	}
	return declared
}

// testBody returns a table of the examples that fit in one, and a subtest for each of the rest.
func testBody(examples []lang.Example, declared set) string {
	examples = slices.Clone(examples)
	taken := set{}
	for i, e := range examples {
		examples[i].Name = lang.Unique(e.Name, " #", taken)
	}
	if examples[0].Steps == nil {
		return programTable(examples)
	}
	rows, rest := splitRows(examples)
	var parts []string
	if rows != nil {
		parts = append(parts, newTable(rows).String())
	}
	for _, e := range rest {
		parts = append(parts, subtest(e, declared))
	}
	return strings.Join(parts, "\n")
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
	var names []string
	for _, d := range recordedTests(w.Text(file)) {
		names = append(names, d.Name)
	}
	return runTests(ctx, w, dir, append([]string{"-run=^(" + strings.Join(names, "|") + ")$"}, packages...))
}
