package java

// This file runs the tests that go with a translation.

import (
	"context"
	"slices"
	"strings"

	"vouch/runtime/lang"
	"vouch/runtime/workspace"
)

// RunTests runs a file of tests by its main method, or else by its module's build tool.
func (target) RunTests(ctx context.Context, w *workspace.Workspace, file string) (lang.Outcome, error) {
	if parse(w.Text(file)).hasTestMain() {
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
	return lang.Outcome{Result: result, Tests: passedTests(result.Output, testsIn(w.Text(file)))}, err
}

// passedTests reads the output of a testMain, among whatever the translation prints.
func passedTests(output string, names []string) map[string]lang.Test {
	tests := map[string]lang.Test{}
	for line := range strings.SplitSeq(output, "\n") {
		name := line[strings.LastIndex(line, " ")+1:]
		if strings.HasSuffix(line, "ok "+name) && slices.Contains(names, name) {
			tests[name] = lang.Test{Passed: true}
		}
	}
	return tests
}
