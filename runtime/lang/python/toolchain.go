package python

import (
	"cmp"
	"context"
	"encoding/json"
	"path"
	"regexp"
	"slices"

	"vouch/runtime/lang"
	"vouch/runtime/record"
	"vouch/runtime/workspace"
	"vouch/shell"
)

func newToolchain(python *lang.Language) *lang.Toolchain {
	return &lang.Toolchain{
		Extensions: python.Extensions,
		UnitFiles:  manifests,
		Settings: []string{
			"conftest.py", "sitecustomize.py", "pytest.ini", "tox.ini", "setup.cfg", "pyproject.toml",
			"ruff.toml", ".ruff.toml", ".pylintrc",
		},
		TestAddition: regexp.MustCompile(
			`^\s*(?:#.*\n\s*)*(?:$|def |async def |class |@pytest\.mark\.parametrize|import |from )`),
		Probes: func(tip *workspace.Workspace, unit lang.Unit) []lang.Probe {
			return checks{python: python, dir: cmp.Or(unit.Dir, "."), changed: unit.Files}.probes(tip)
		},
		FormatCommand: formatCommand,
		StartCommand:  startCommand,
		Crash:         regexp.MustCompile(`(?m)^Traceback \(most recent`),
		Examples:      runExamples,
		Dependencies:  dependencies,
	}
}

func formatCommand(file string) []string {
	return []string{"ruff", "format", "--no-cache", "--stdin-filename=" + file}
}

// startCommand runs main.py at the top of the project, or a package that has a __main__.py.
func startCommand(_ workspace.Files, file string) string {
	dir := path.Dir(file)
	switch {
	case file == "main.py":
		return "python3 main.py"
	case path.Base(file) == "__main__.py" && dir != ".":
		return "PYTHONPATH=$PYTHONPATH:" + shell.Quote(path.Dir(dir)) + " python3 -m " + shell.Quote(path.Base(dir))
	}
	return ""
}

// checks are those of the changed files of one distribution, whose folder is dir.
type checks struct {
	python  *lang.Language
	dir     string
	changed []string
}

func (c checks) probes(tip *workspace.Workspace) []lang.Probe {
	build := lang.Probe{Name: record.Build, Label: "python", Needs: interpreter, Run: c.compile}
	lints, _ := c.python.LintProbes(tip, linters, c.changed)
	test := lang.Probe{Name: record.Test, Label: "python tests", Run: c.test}
	return slices.Concat([]lang.Probe{build}, lints, []lang.Probe{test})
}

// compile finds syntax errors. In isolated mode, the interpreter loads none of the project's code.
func (c checks) compile(ctx context.Context, w *workspace.Workspace) (lang.Outcome, error) {
	script, err := scriptPath(w, "vouch_compile.py")
	if err != nil {
		return lang.Outcome{}, err
	}
	command := workspace.Command{Dir: c.dir, Argv: []string{interpreter, "-I", script}}
	return c.python.RunOnFiles(command, c.changed)(ctx, w)
}

// test runs the tests that the change can affect, and the doctests of the changed files.
func (c checks) test(ctx context.Context, w *workspace.Workspace) (lang.Outcome, error) {
	lacksDoctests := func(file string) bool { return countDoctests(w.Text(file)) == 0 }
	documented := c.python.Present(w.Files, c.dir, slices.DeleteFunc(slices.Clone(c.changed), lacksDoctests))
	tests := c.python.Present(w.Files, c.dir, c.affectedTests(w))
	count := len(tests) + len(documented)
	if count == 0 {
		return lang.Outcome{Scope: ": none names the changed files"}, nil
	}
	outcome, err := runCheck(ctx, w, c.dir, "test", slices.Concat(tests, []string{"--"}, documented))
	outcome.Scope = lang.DependantsScope(record.Count(count, "file"))
	return outcome, err
}

// affectedTests returns the files of tests to run. Any of them may read a changed file that is not Python.
func (c checks) affectedTests(w *workspace.Workspace) []string {
	isData := func(file string) bool { return !c.python.Owns(file) }
	if lang.WantsWholeSuite(w) || slices.ContainsFunc(c.changed, isData) {
		return w.Named(testPatterns...)
	}
	return slices.DeleteFunc(lang.Dependants(w.Files, c.changed, c.python), func(file string) bool {
		return !workspace.Matches(file, testPatterns...)
	})
}

// runExamples runs those of a file's doctests that state a value.
func runExamples(ctx context.Context, w *workspace.Workspace, file string, names []string) (lang.Outcome, error) {
	if countDoctests(w.Text(file)) == 0 {
		return lang.Outcome{}, nil
	}
	return runCheck(ctx, w, ".", "examples", append([]string{"./" + file}, names...))
}

// runCheck runs vouch_check.py, which explains the mode and its arguments, and reads its report.
func runCheck(ctx context.Context, w *workspace.Workspace, dir, mode string, args []string) (lang.Outcome, error) {
	const reportFile = "report"
	script, err := scriptPath(w, "vouch_check.py")
	if err != nil {
		return lang.Outcome{}, err
	}
	argv := append([]string{interpreter, script, mode, w.Scratch(reportFile)}, args...)
	result, err := w.Run(ctx, workspace.Command{Dir: dir, Argv: argv})
	return lang.Outcome{Result: result, Tests: readReport(w.Take(reportFile))}, err
}

// readReport returns the tests in a report. Code that ends the process leaves no report, and so no tests.
func readReport(report []byte) map[string]lang.Test {
	tests := map[string]lang.Test{}
	var logs map[string]*string
	if err := json.Unmarshal(report, &logs); err != nil {
		return tests
	}
	for id, log := range logs {
		if log == nil {
			tests[id] = lang.Test{Passed: true}
		} else {
			tests[id] = lang.Test{Log: *log}
		}
	}
	return tests
}
