package java

// This file writes the tests that go with a translation, and runs them.

import (
	"context"
	"encoding/json"
	"fmt"
	"path"
	"slices"
	"strings"

	"vouch/runtime/compare/value"
	"vouch/runtime/lang"
	"vouch/runtime/workspace"
)

// testSuffix ends the name of each test that vouch writes.
const testSuffix = "MatchesOriginal"

// The annotations that mark a test.
const (
	junit4 = "@org.junit.Test"
	junit5 = "@org.junit.jupiter.api.Test"
)

// Tests writes tests for the project's JUnit, or with a main method where it has none.
func (target) Tests(files workspace.Files, at lang.Place, original string, examples []lang.Example) (string, string) {
	file := testFileFor(files, at.File)
	class := lang.BaseStem(file)
	existing := files.Text(file)
	annotation := testAnnotation(files, at.File)
	names, members := testMethods(withAccessors(files, examples), at, annotation)
	if members == nil {
		return file, ""
	}
	if annotation == "" {
		members = append(members, testMain(class, slices.Concat(testsIn(existing), names)))
	}
	members = append(members, helpersFor(strings.Join(members, "\n"))...)
	code := fmt.Sprintf("// %s\npublic class %s {\n%s\n}\n",
		lang.TestsHeading(original), class, strings.Join(members, "\n\n"))
	if existing == "" {
		code = packageLine(at.Package) + code
	} else {
		isOurs := func(name string) bool { return name == "main" || strings.HasSuffix(name, testSuffix) }
		code = merge(existing, code, class, isOurs)
	}
	return file, addImports(code, nil, declaredNames(files, at.File))
}

// withAccessors returns examples that read the fields of records through their methods.
func withAccessors(files workspace.Files, examples []lang.Example) []lang.Example {
	examples = slices.Clone(examples)
	for i, example := range examples {
		examples[i].Steps = slices.Clone(example.Steps)
		for j, step := range example.Steps {
			simpleName := step.Class[strings.LastIndex(step.Class, ".")+1:]
			if step.IsField && parse(files.Text(example.File)).mentions("record", simpleName) {
				examples[i].Steps[j].IsField = false
				examples[i].Steps[j].IsMethod = true
			}
		}
	}
	return examples
}

// testFileFor returns the file for a translation's tests. It is never one that holds only the user's own.
func testFileFor(files workspace.Files, translation string) string {
	stem := strings.TrimSuffix(translation, extension)
	if _, ok := files.Nearest(translation, buildFiles...); ok {
		stem = strings.Replace(stem, mainSources, testSources, 1)
	}
	file := stem + "Test" + extension
	if existing := files.Text(file); existing != "" && testsIn(existing) == nil {
		return stem + "OriginalTest" + extension
	}
	return file
}

// testsIn returns the names of the tests in a file that vouch has written.
func testsIn(source string) []string {
	var names []string
	for _, class := range parse(source).ofKind(typeDeclaration) {
		for _, member := range class.members {
			if member.kind == methodDeclaration && strings.HasSuffix(member.name, testSuffix) {
				names = append(names, member.name)
			}
		}
	}
	return names
}

// testAnnotation returns the one of the JUnit that a file's module uses, or "".
func testAnnotation(files workspace.Files, file string) string {
	module, ok := files.Nearest(file, buildFiles...)
	if !ok {
		return ""
	}
	buildFile := buildFileIn(files, module)
	libraries := files.Text(buildFile)
	if path.Base(buildFile) == pomFile {
		libraries = ""
		for _, dependency := range readPOM(files, module).allDependencies() {
			libraries += dependency.id() + "\n"
		}
	}
	switch {
	case strings.Contains(libraries, "jupiter"):
		return junit5
	case strings.Contains(libraries, "junit"):
		return junit4
	}
	return ""
}

// testMethods returns a method for each subject whose examples check anything, and the names of those methods.
func testMethods(examples []lang.Example, at lang.Place, annotation string) (names, methods []string) {
	subjects, groups := lang.BySubject(examples)
	for _, subject := range subjects {
		var lines []string
		for _, example := range groups[subject] {
			lines = append(lines, exampleLines(example, at)...)
		}
		if !slices.ContainsFunc(lines, isAssertion) {
			continue
		}
		name := value.LowerFirst(subject) + testSuffix
		method := braced("public void "+name+"() throws Exception {", lines)
		if annotation != "" {
			method = slices.Insert(method, 0, annotation)
		}
		names = append(names, name)
		methods = append(methods, strings.Join(indented(method), "\n"))
	}
	return names, methods
}

func isAssertion(line string) bool {
	return strings.HasPrefix(strings.TrimSpace(line), "expect")
}

// testMain returns a main method that runs tests, and prints "ok NAME" for each that passes.
func testMain(class string, tests []string) string {
	var lines []string
	for i, name := range tests {
		if !slices.Contains(tests[:i], name) {
			lines = append(lines, "new "+class+"()."+name+"();", `System.out.println("ok `+name+`");`)
		}
	}
	return strings.Join(indented(braced("public static void main(String[] args) throws Exception {", lines)), "\n")
}

// braced returns the lines of a block. Its head ends with the opening brace.
func braced(head string, body []string) []string {
	return slices.Concat([]string{head}, indented(body), []string{"}"})
}

func indented(lines []string) []string {
	var result []string
	for _, line := range lines {
		result = append(result, "    "+line)
	}
	return result
}

// helpersFor returns the helpers that tests call, with the types that those need.
func helpersFor(tests string) []string {
	code := parse(tests)
	helpers := parse(template("test-helpers.txt"))
	var needed []string
	for _, helper := range helpers.declarations[0].members {
		caller := helper.name
		if helper.name == "Action" {
			caller = "expectThrow"
		}
		if code.mentions(caller, "(") {
			needed = append(needed, helpers.textOf(helper))
		}
	}
	return needed
}

// exampleLines returns the statements that check one example.
func exampleLines(e lang.Example, at lang.Place) []string {
	if len(e.Steps) == 0 {
		output := fmt.Sprintf("outputOf(%s.class, %s%s)",
			lang.BaseStem(at.File), quote(e.Stdin), lang.MoreArguments(e.Argv, quote))
		return []string{"expect(" + quote(e.Stdout) + ", " + output + ");"}
	}
	var lines []string
	for i, step := range e.Steps {
		lines = append(lines, statement(step, expression(step, i, at.Package)))
	}
	switch first := e.Steps[0]; {
	case first.IsConstructor && len(lines) > 1:
		return braced("{", lines) // each object has the same name
	case first.IsConstructor && !first.Fails:
		return nil
	}
	return lines
}

// expression returns the call that is an example's step with an index.
func expression(step lang.Step, index int, pkg string) string {
	class := strings.TrimPrefix(step.Type, pkg+".")
	arguments := "(" + strings.Join(step.Arguments, ", ") + ")"
	switch {
	case step.IsConstructor:
		return "new " + class + step.TypeArguments + arguments
	case step.IsField:
		return "x." + step.Name
	case step.IsMethod && index == 0:
		return "new " + class + "()." + step.Name + arguments
	case step.IsMethod:
		return "x." + step.Name + arguments
	case step.Type == "" && len(step.Arguments) > 0:
		// The driver names no class for a method of an enum, which takes the constant first.
		return step.Arguments[0] + "." + step.Name + "(" + strings.Join(step.Arguments[1:], ", ") + ")"
	}
	return class + "." + step.Name + arguments
}

func statement(step lang.Step, call string) string {
	switch {
	case step.Fails:
		return "expectThrow(() -> " + call + ");"
	case step.IsConstructor:
		return "var x = " + call + ";"
	case len(step.Results) == 0:
		return call + ";"
	}
	return "expect(" + step.Results[0] + ", " + call + ");"
}

// quote returns a string literal. JSON's escapes are Java's too, since it never writes a line end as \u.
func quote(text string) string {
	var literal strings.Builder
	encoder := json.NewEncoder(&literal)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(text) // any string can be encoded
	return strings.TrimSuffix(literal.String(), "\n")
}

// RunTests runs a file of tests by its main method, or else by its module's build tool.
func (target) RunTests(ctx context.Context, w *workspace.Workspace, file string) (lang.Outcome, error) {
	if parse(w.Text(file)).hasMain() {
		return runTestMain(ctx, w, file)
	}
	module, _ := w.Nearest(file, buildFiles...)
	_, test := buildAndTestProbes(w, lang.Unit{Dir: module, Files: []string{file}})
	outcome, err := test.Run(ctx, w)
	outcome.Scope = ""
	return outcome, err
}

// runTestMain compiles and runs a class of tests that has a testMain.
func runTestMain(ctx context.Context, w *workspace.Workspace, file string) (lang.Outcome, error) {
	inMain := func(name string) string { return strings.Replace(name, "src/test/", "src/main/", 1) }
	stem := strings.TrimSuffix(inMain(file), "Test"+extension)
	if !w.Has(stem + extension) {
		stem = strings.TrimSuffix(stem, "Original")
	}
	libraries, err := libraryJars(ctx, w, stem+extension)
	if err != nil {
		return lang.Outcome{}, err
	}
	root := sourceRoot(w.Files, file)
	classes := classPath(libraries, []string{w.Scratch(classesFolder)})
	javac := javacCommand(w, root+":"+inMain(root), "-cp", classes, "./"+file)
	result, err := w.Run(ctx, workspace.Command{Argv: javac})
	if err != nil || !result.OK() {
		return lang.Outcome{Result: result}, err
	}

	class := strings.TrimPrefix(parse(w.Text(file)).packageName()+"."+lang.BaseStem(file), ".")
	java := slices.Concat([]string{"java"}, jvmFlags, []string{"-Dfile.encoding=UTF-8", "-cp", classes, class})
	result, err = w.Run(ctx, workspace.Command{Argv: java})
	return lang.Outcome{Result: result, Tests: passedTests(result.Output)}, err
}

// passedTests reads the output of a testMain, among whatever the translation prints.
func passedTests(output string) map[string]lang.Test {
	tests := map[string]lang.Test{}
	for line := range strings.SplitSeq(output, "\n") {
		if _, name, ok := strings.Cut(line, "ok "); ok && strings.HasSuffix(name, testSuffix) {
			tests[name] = lang.Test{Passed: true}
		}
	}
	return tests
}
