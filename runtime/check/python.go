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
	"vouch/shell/shadow"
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
	lints, _ := lintProbes(tip, Python, files)
	return append(append(probes, lints...), probe{name: record.Test, label: "python tests", run: func(ctx context.Context, s *Site) (outcome, error) {
		return s.pythonTest(ctx, dir, files)
	}})
}

// PythonTests returns the test files that a change to files can affect.
func (s *Site) PythonTests(files []string) []string {
	candidates := s.Snapshot.Paths()
	if !s.wholeSuite() && !slices.ContainsFunc(files, func(file string) bool { return LanguageOf(file) != Python }) {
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
	o, err := s.pythonReport(ctx, dir, "test", slices.Concat(tests, []string{"--"}, documented))
	o.scope = " in " + record.Count(len(tests)+len(documented), "file") + " (those changed, and their dependants)"
	return o, err
}

// Doctests runs the examples in a file, or in the named parts of it, that state a value.
func (r *Runner) Doctests(ctx context.Context, snapshot shadow.Snapshot, file string, names []string) (record.Check, error) {
	site, err := r.Open(ctx, snapshot)
	if err != nil {
		return record.Check{}, err
	}
	defer site.Release()
	o, err := site.pythonReport(ctx, ".", "examples", append([]string{"./" + file}, names...))
	if len(o.named(false)) == 0 {
		return record.Check{Name: record.Build, Verdict: record.Passed, Summary: "it loads, and no example is wrong"}, err
	}
	return probe{name: record.Test, label: "its own examples"}.judgeTests(o, outcome{}), err
}

func (s *Site) pythonReport(ctx context.Context, dir, mode string, args []string) (outcome, error) {
	driver, err := s.Put("check.py", pythonDriver)
	if err != nil {
		return outcome{}, err
	}
	result, err := s.Run(ctx, Running, dir, append([]string{"python3", driver, mode, path.Join(s.Scratch, "report")}, args...)...)
	o := outcome{Result: result, tests: map[string]test{}}
	var report map[string]*string // the log of each test that failed
	if json.Unmarshal(s.Take("report"), &report) == nil {
		for id, log := range report {
			o.tests[id] = test{log == nil, *cmp.Or(log, new(""))}
		}
	}
	return o, err
}
