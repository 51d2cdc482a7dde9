package check

import (
	"cmp"
	"context"
	_ "embed"
	"encoding/json"
	"path"
	"slices"
	"strings"

	"vouch/runtime/record"
)

//go:embed drivers/check.py
var pythonDriver []byte

func pythonProbes(tip *Site, dir string, files []string) []probe {
	dir = cmp.Or(dir, ".")
	probes := []probe{{name: record.Build, label: "python", needs: "python3", run: func(ctx context.Context, s *Site) (outcome, error) {
		driver, err := s.Put("check.py", pythonDriver)
		if err != nil {
			return outcome{}, err
		}
		return onFiles(Running, Python, dir, files, "python3", "-I", driver, "compile")(ctx, s)
	}}}
	if tip.Program("ruff") != "" {
		argv := []string{"ruff", "check", "--no-cache", "--no-fix", "--output-format=concise"}
		if !tip.configures(files[0], "[tool.ruff", "ruff.toml", ".ruff.toml") {
			argv = append(argv, "--select=E9,F63,F7,F82") // faults, and no matters of style
		}
		probes = append(probes, probe{name: record.Lint, label: "ruff", run: onFiles(Running, Python, dir, files, argv...)})
	}
	return append(probes, probe{name: record.Test, label: "python tests", run: func(ctx context.Context, s *Site) (outcome, error) {
		return s.pythonTest(ctx, dir, files)
	}})
}

// configures reports whether the project has settings for a tool: in a file of
// its own, or in a section of pyproject.toml.
func (s *Site) configures(file, section string, names ...string) bool {
	if _, ok := Nearest(s.Snapshot, file, names...); ok {
		return true
	}
	dir, ok := Nearest(s.Snapshot, file, "pyproject.toml")
	return ok && strings.Contains(s.Text(path.Join(dir, "pyproject.toml")), section)
}

// PythonTests returns the test files that a change to files can affect.
func (s *Site) PythonTests(files []string) []string {
	candidates := s.Snapshot.Paths()
	if !slices.ContainsFunc(files, func(file string) bool { return LanguageOf(file) != Python }) {
		candidates = s.Dependants(files, Python)
	}
	return slices.DeleteFunc(candidates, func(file string) bool { return !matches(file, "test_*.py", "*_test.py", "test.py", "tests.py") })
}

func (s *Site) pythonTest(ctx context.Context, dir string, files []string) (outcome, error) {
	tests := s.present(Python, dir, s.PythonTests(files))
	documented := s.present(Python, dir, slices.DeleteFunc(slices.Clone(files), func(file string) bool { return !strings.Contains(s.Text(file), ">>> ") }))
	if len(tests)+len(documented) == 0 {
		return outcome{scope: ": none names the changed files"}, nil
	}
	driver, err := s.Put("check.py", pythonDriver)
	if err != nil {
		return outcome{}, err
	}
	result, err := s.Run(ctx, Running, dir, slices.Concat([]string{"python3", driver, "test", path.Join(s.Scratch, "report")}, tests, []string{"--"}, documented)...)
	o := outcome{Result: result, tests: map[string]test{}}
	o.scope = " in " + record.Count(len(tests)+len(documented), "file") + " (those changed, and their dependants)"
	var report map[string]*string // the log of each test that failed
	if json.Unmarshal(s.Take("report"), &report) == nil {
		for id, log := range report {
			o.tests[id] = test{log == nil, *cmp.Or(log, new(""))}
		}
	}
	return o, err
}
