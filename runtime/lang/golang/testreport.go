package golang

import (
	"context"
	"encoding/json"
	"slices"
	"strings"

	"vouch/runtime/lang"
	"vouch/runtime/workspace"
	"vouch/shell"
)

// maxTestLog bounds the bytes that are kept of one test's output.
const maxTestLog = 4000

// runTests is the packageCheck that runs go test.
func runTests(ctx context.Context, w *workspace.Workspace, dir string, args []string) (lang.Outcome, error) {
	report := newTestReport()
	result, err := w.Run(ctx, workspace.Command{
		Dir:    dir,
		Argv:   slices.Concat([]string{"go", "test", "-json", "-vet=off", "-count=1"}, args),
		Stdout: &shell.Lines{Each: report.add},
	})
	return lang.Outcome{Result: result, Tests: report.tests}, err
}

// A testReport reads the events of go test -json. The id of a test is "PACKAGE.NAME".
type testReport struct {
	tests          map[string]lang.Test
	logs           map[string]*shell.Output
	failedPackages set
}

func newTestReport() *testReport {
	return &testReport{tests: map[string]lang.Test{}, logs: map[string]*shell.Output{}, failedPackages: set{}}
}

func (r *testReport) add(line []byte) {
	var event struct{ Action, Package, Test, Output string }
	if json.Unmarshal(line, &event) != nil {
		return
	}
	// A subtest's output and result count toward its test.
	name, _, isSubtest := strings.Cut(event.Test, "/")
	id := strings.TrimSuffix(event.Package+"."+name, ".")
	if r.logs[id] == nil {
		r.logs[id] = &shell.Output{Cap: maxTestLog}
	}
	switch {
	case event.Action == "output" && !strings.HasPrefix(event.Output, "=== "):
		_, _ = r.logs[id].Write([]byte(event.Output)) // it cannot fail
	case isSubtest:
	case event.Action == "pass" && name != "":
		r.tests[id] = lang.Test{Passed: true}
		delete(r.logs, id)
	// A package that fails counts as a test only if none of its tests explains that.
	case event.Action == "fail" && (name != "" || !r.failedPackages[event.Package]):
		r.tests[id] = lang.Test{Log: shell.Clean(r.logs[id].String())}
		r.failedPackages[event.Package] = true
	}
}
