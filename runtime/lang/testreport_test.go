package lang

import (
	"fmt"
	"strings"
	"testing"
)

func count(report string) Outcome {
	var counter testCounter
	for line := range strings.Lines(report) {
		counter.add([]byte(line))
	}
	return Outcome{Tests: counter.result()}
}

func TestTestsAreCountedFromWhatARunnerPrints(t *testing.T) {
	for name, c := range map[string]struct{ report, want string }{
		"TAP":                   {"ok 1 - a\nnot ok 2 - b\n", "[a] [b]"},
		"two passes of a name":  {"ok 1 - a\nok 2 - a\n", "[a a'] []"},
		"a failure shown twice": {"✖ a (3ms)\n✖ failing tests:\n✖ a (3ms)\n", "[] [a]"},
		"pytest's totals":       {"== 1 failed, 2 passed in 0.1s ==\n", "[test 1 test 2] [failure 1]"},
		"unittest's total":      {"Ran 2 tests in 0.1s\nFAILED (failures=1)\n", "[test 1] [failure 1]"},
		"Automake's totals":     {"# PASS:  1\n# FAIL:  0\n", "[test 1] []"},
		"a linter's total":      {"✖ 2 problems (0 errors)\n", "[] []"},
	} {
		outcome := count(c.report)
		if got := fmt.Sprint(outcome.Passed(), outcome.Failed()); got != c.want {
			t.Errorf("%s: got %s, want %s", name, got, c.want)
		}
	}
}

func FuzzNoTestsComeFromNowhere(f *testing.F) {
	f.Add("ok 1 - a\nnot ok 2 b\n  3 passing\nRan 2 tests in\nFAILED (failures=1)")
	f.Fuzz(func(t *testing.T, report string) {
		if tests := count(report).Tests; len(tests) > 0 && !strings.ContainsAny(report, "0123456789Ss✓✔✕✖×[") {
			t.Fatalf("got %v", tests)
		}
	})
}
