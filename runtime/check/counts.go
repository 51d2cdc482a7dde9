package check

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"vouch/shell"
)

// A line of a runner's own report that is about one test. Its groups are the outcome and the name, in either order.
var testLines = []*regexp.Regexp{
	regexp.MustCompile(`^--- (?P<outcome>PASS|FAIL): (?P<name>\S+)`),                               // go test -v
	regexp.MustCompile(`^test (?P<name>.+?)(?: \(line \d+\))? \.\.\. (?P<outcome>ok|FAILED)$`),     // cargo
	regexp.MustCompile(`^\s*(?P<outcome>ok|not ok) \d+ (?:- )?(?P<name>[^#]*)(?:# time=.*)?$`),     // TAP: node, tap, tape, prove
	regexp.MustCompile(`^\s*(?P<outcome>✓|✔|✕|✖|×) (?P<name>.+?)(?: \(?[\d.]+ ?ms\)?)?$`),          // mocha, jest, vitest, ava
	regexp.MustCompile(`^\s*\d+/\d+ Test +#\d+: (?P<name>\S+) \.+[ *]*(?P<outcome>Passed|Failed)`), // ctest
	regexp.MustCompile(`^\[ +(?P<outcome>OK|FAILED) +\] (?P<name>\w\S*\.\S+) \(`),                  // GoogleTest
}

// noTest matches what only looks like such a line: a heading of Node's, and ESLint's total.
var noTest = regexp.MustCompile(`failing tests|✖ \d+ problems? \(`)

// A runner's closing line, for those that name no tests.
var (
	passedCount   = regexp.MustCompile(`^(?:=+ |\s*Tests:? +|\w+: |\s*)(?:\d+ \w+(?:,| \|) )*(\d+) pass(?:ed|ing)\b|^Ran (\d+) tests? in|Tests run: (\d+), Failures: \d+, Errors: \d+, Skipped: \d+$`)
	labelledCount = regexp.MustCompile(`^(?:# )?(PASS|FAIL)(?:ED)?: +(\d+)$`) // Automake, and many a C project's own
	failedCount   = regexp.MustCompile(`^(?:=+ |\s*Tests:? +|\w+: |\s*)(?:\d+ \w+(?:,| \|) )*(\d+) fail(?:ed|ing)\b|^FAILED \(\w+=(\d+)|Tests run: \d+, Failures: ([1-9]\d*).*Skipped: \d+$`)
)

// A tallier reads the report of a test runner that we know nothing else about.
type tallier struct {
	tests          map[string]test
	passed, failed int
}

func (t *tallier) add(raw []byte) {
	line := strings.TrimRight(shell.Clean(string(raw)), "\n")
	if m := labelledCount.FindStringSubmatch(line); m != nil {
		line = m[2] + " " + strings.ToLower(m[1]) + "ed"
	}
	for _, re := range testLines {
		if m := re.FindStringSubmatch(line); m != nil && !noTest.MatchString(line) {
			name, passed := strings.TrimSpace(m[re.SubexpIndex("name")]), strings.Contains(" PASS ok ✓ ✔ Passed OK ", " "+m[re.SubexpIndex("outcome")]+" ")
			// Two tests may have one name, and a failure is often printed twice.
			for _, taken := t.tests[name]; taken && passed; _, taken = t.tests[name] {
				name += "'"
			}
			t.tests[name] = test{passed: passed}
			return
		}
	}
	for re, total := range map[*regexp.Regexp]*int{passedCount: &t.passed, failedCount: &t.failed} {
		if m := re.FindStringSubmatch(line); m != nil {
			n, _ := strconv.Atoi(m[1] + m[2] + m[3]) // one of them is digits
			if *total += min(n, 1_000_000); re == failedCount && m[1] == "" {
				t.passed -= n // that runner's total includes them
			}
		}
	}
}

// result gives a number for a name to the tests that were only counted.
func (t *tallier) result() map[string]test {
	o := outcome{tests: t.tests}
	for passed, total := range map[bool]int{true: t.passed, false: t.failed} {
		for n := len(o.named(passed)); n < total; n++ {
			t.tests[fmt.Sprint(map[bool]string{true: "test ", false: "failure "}[passed], n+1)] = test{passed: passed}
		}
	}
	return t.tests
}
