package java

// This file puts together the file of tests that goes with a translation.

import (
	"slices"
	"strings"

	"vouch/runtime/compare/value"
	"vouch/runtime/lang"
	"vouch/runtime/workspace"
)

// Tests writes tests for the project's JUnit, or with a main method where it has none.
func (target) Tests(files workspace.Files, at lang.Place, original string, examples []lang.Example) (string, string) {
	file := testFileFor(files, at.File)
	if len(examples) > 0 && examples[0].Scenario != nil {
		return file, "" // a service gets none
	}
	class := lang.BaseStem(file)
	w := testWriter{framework: frameworkOf(files, at.File), at: at, comment: "/** " + lang.Recorded(original) + " */"}
	code := files.Text(file)
	// The tests that stay in a file with a main method have no annotations.
	if parse(code).hasTestMain() {
		w.framework = framework{}
	}
	if code == "" {
		code = packageLine(at.Package) + w.visibility() + "class " + class + " {\n}\n"
	}
	subjects, groups := lang.GroupExamples(withAccessors(files, examples), subjectOf)
	code = withoutTests(code, groups)
	w.taken = memberNames(code)
	var members []string
	for _, subject := range subjects {
		if slices.ContainsFunc(groups[subject], lang.Example.Asserts) {
			members = append(members, w.testsOf(subject, groups[subject])...)
		}
	}
	if members == nil {
		return file, ""
	}
	code = withMembers(code, class, members)
	if !w.isJUnit() {
		code = withMembers(code, class, []string{testMain(class, testsIn(code))})
	}
	code = withMembers(code, class, w.helpersFor(code))
	return file, w.withImports(code, declaredNames(files, at.File))
}

// subjectOf returns what the names of an example's tests begin with, before an underscore.
func subjectOf(e lang.Example) string {
	class, member := e.Target()
	if member == "" {
		member = class[strings.LastIndex(class, ".")+1:]
	}
	return value.LowerFirst(lang.Camel(member))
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

// isRecorded reports whether vouch has written a member of a class of tests.
func (f *sourceFile) isRecorded(member declaration) bool {
	start, _ := f.span(member)
	return member.kind == methodDeclaration && lang.IsRecorded(member.name, f.text[start:f.tokens[member.first].start])
}

// isTestMain reports whether a member is a main method that testMain has written.
func (f *sourceFile) isTestMain(member declaration) bool {
	return member.name == "main" && strings.Contains(f.textOf(member), `System.out.println("ok `)
}

func (f *sourceFile) hasTestMain() bool {
	return slices.ContainsFunc(f.members(), f.isTestMain)
}

// members returns those of all the file's classes.
func (f *sourceFile) members() []declaration {
	var members []declaration
	for _, class := range f.ofKind(typeDeclaration) {
		members = append(members, class.members...)
	}
	return members
}

// testsIn returns the names of the tests in a file that vouch has written.
func testsIn(source string) []string {
	var names []string
	f := parse(source)
	for _, member := range f.members() {
		if f.isRecorded(member) {
			names = append(names, member.name)
		}
	}
	return names
}

func memberNames(source string) map[string]bool {
	names := map[string]bool{}
	for _, member := range parse(source).members() {
		names[member.name] = true
	}
	return names
}

// withoutTests removes the tests that vouch has written for some subjects, and the main method that runs them.
func withoutTests(source string, groups map[string][]lang.Example) string {
	legacy := map[string]bool{}
	for _, examples := range groups {
		legacy[value.LowerFirst(examples[0].LegacyName())] = true
	}
	f := parse(source)
	recorded := testsIn(source)
	for _, member := range slices.Backward(f.members()) {
		subject, _, _ := strings.Cut(member.name, "_")
		givesRows := slices.Contains(recorded, member.name) && f.modifier(member, "static") != noToken
		isReplaced := (f.isRecorded(member) || givesRows) && (groups[subject] != nil || legacy[member.name])
		if isReplaced || f.isTestMain(member) {
			start, end := f.span(member)
			source = strings.TrimRight(source[:start], "\n") + source[end:]
		}
	}
	return source
}

// withMembers adds members at the end of a class.
func withMembers(source, class string, members []string) string {
	f := parse(source)
	d, ok := f.typeNamed(class)
	if !ok || d.body == noToken || members == nil {
		return source
	}
	_, closingBrace := f.inside(d.body)
	at := f.token(closingBrace).start
	before := strings.TrimRight(source[:at], blanks+"\n") + "\n"
	if len(d.members) > 0 {
		before += "\n"
	}
	return before + strings.Join(members, "\n\n") + "\n" + source[at:]
}

// testMain returns a main method that runs tests, and prints "ok NAME" for each that passes.
func testMain(class string, tests []string) string {
	var lines []string
	for _, name := range tests {
		lines = append(lines, "new "+class+"()."+name+"();", `System.out.println("ok `+name+`");`)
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
