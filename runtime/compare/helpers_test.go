package compare

import (
	"os"
	"strings"
	"testing"

	"vouch/runtime/lang/all"
	"vouch/runtime/lang/langtest"
	"vouch/runtime/record"
	"vouch/shell/sandbox/sandboxtest"
)

func TestMain(m *testing.M) {
	all.Register()
	os.Exit(sandboxtest.WithCache(m))
}

type files = map[string]string

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// newRequest compares two files or folders of a new project, with the cases in its cases.jsonl.
func newRequest(t testing.TB, all files, original, other string) Request {
	host, snapshot := langtest.Project(t, all)
	return Request{
		Original: Side{Host: host, Snapshot: snapshot, File: original},
		Other:    Side{Host: host, Snapshot: snapshot, File: other},
		Cases:    must(ParseCases(all["cases.jsonl"])),
	}
}

// expect runs a comparison, and demands a verdict and a text in its report.
func expect(t *testing.T, r Request, verdict record.Verdict, text string) Result {
	t.Helper()
	result, err := Compare(t.Context(), r)
	report := record.Judge([]record.Check{result.Check}, result.Witnesses...)
	if err != nil || report.Verdict != verdict || !strings.Contains(report.Text(), text) {
		t.Errorf("want %s and %q, got %v\n%s", verdict, text, err, report.Text())
	}
	return result
}
