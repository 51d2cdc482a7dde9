package python

import (
	"fmt"
	"strings"
	"testing"

	"vouch/runtime/lang"
	"vouch/runtime/lang/langtest"
	"vouch/runtime/record"
)

// runProbe runs the probe of one name on a project in which one file has changed.
func runProbe(t *testing.T, name string, project texts, changed string) lang.Outcome {
	t.Helper()
	w := langtest.Workspace(t, project)
	for _, probe := range Language.Toolchain.Probes(w, lang.Unit{Files: []string{changed}}) {
		if probe.Name != name {
			continue
		}
		outcome, err := probe.Run(t.Context(), w)
		if err != nil {
			t.Fatal(err)
		}
		return outcome
	}
	t.Fatalf("there is no %s probe", name)
	return lang.Outcome{}
}

// tally says how a run of tests ended.
func tally(o lang.Outcome) string {
	return fmt.Sprintf("status %d, %d passed, %d failed", o.Status, len(o.Passed()), len(o.Failed()))
}

func TestBuildReportsSyntaxErrorsAndRunsNothing(t *testing.T) {
	t.Parallel()
	broken := runProbe(t, record.Build, texts{"m.py": "\ndef one(:\n"}, "m.py")
	if broken.OK() || !strings.Contains(broken.Output, "m.py:2: ") {
		t.Errorf("got %+v", broken)
	}
	expectEqual(t, runProbe(t, record.Build, texts{"m.py": "raise SystemExit(1)\n"}, "m.py").OK(), true)
}

func TestOnlyAffectedTestsRun(t *testing.T) {
	project := texts{
		"pkg/__init__.py":     "from .core import one\n",
		"pkg/core.py":         "def one():\n    return 1\n",
		"pkg/data.json":       "",
		"alone.py":            "",
		"tests/test_pkg.py":   "import pkg\n\ndef test_one():\n    assert pkg.one() == 1\n",
		"tests/test_other.py": "def test_unrelated():\n    assert False\n",
	}
	for _, c := range []struct{ name, file, text, want string }{
		{"a dependant's test passes", "pkg/core.py", "def one():\n    return 2 - 1\n", "status 0, 1 passed, 0 failed"},
		{"a dependant's test fails", "pkg/core.py", "def one():\n    return 2\n", "status 1, 0 passed, 1 failed"},
		{"an early exit passes nothing", "pkg/core.py", "import os\nos._exit(0)\n", "status 0, 0 passed, 0 failed"},
		{"any test may read data", "pkg/data.json", "{}", "status 1, 1 passed, 1 failed"},
		{"no test names the file", "alone.py", "A = 1\n", "status 0, 0 passed, 0 failed"},
		{"its own doctest fails", "alone.py", "'''\n>>> 1\n2\n'''\n", "status 1, 0 passed, 1 failed"},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			outcome := runProbe(t, record.Test, with(project, texts{c.file: c.text}), c.file)
			expectEqual(t, tally(outcome), c.want)
		})
	}
}

func TestExamplesFailOnlyOnAWrongValue(t *testing.T) {
	t.Parallel()
	w := langtest.Workspace(t, texts{"none.py": "raise SystemExit(1)\n", "m.py": `
def loose():
    """
    >>> loose()
    0.3333333
    >>> loose()
    about a third
    >>> undefined()
    1
    """
    return 1 / 3

def wrong():
    """
    >>> wrong()
    1
    """
    return 2
`})
	run := func(file string, names ...string) string {
		outcome, err := Language.Toolchain.Examples(t.Context(), w, file, names)
		if err != nil {
			t.Fatal(err)
		}
		return tally(outcome)
	}
	expectEqual(t, run("m.py"), "status 1, 1 passed, 1 failed")
	expectEqual(t, run("m.py", "loose"), "status 0, 1 passed, 0 failed")
	expectEqual(t, run("none.py"), "status 0, 0 passed, 0 failed")
}

func TestLinterSettingsAreFoundInPyproject(t *testing.T) {
	files := langtest.Files(texts{"a/pyproject.toml": "# [tool.pylint]\n[tool.ruff.lint]\nselect = ['E']\n"})
	config, dir := inPyproject("ruff")(files, "a/b/m.py")
	expectEqual(t, dir+"/"+config, "a/pyproject.toml")
	config, _ = inPyproject("pylint")(files, "a/b/m.py")
	expectEqual(t, config, "")
}

func TestEntryPointsHaveStartCommands(t *testing.T) {
	files := langtest.Files(nil)
	expectEqual(t, startCommand(files, "main.py"), "python3 main.py")
	expectEqual(t, startCommand(files, "tools/main.py"), "")
	expectEqual(t, startCommand(files, "__main__.py"), "")
	command := strings.ReplaceAll(startCommand(files, "src/app/__main__.py"), "'", "")
	expectEqual(t, command, "PYTHONPATH=$PYTHONPATH:src python3 -m app")
}
