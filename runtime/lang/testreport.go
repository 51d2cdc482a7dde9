package lang

// This file reads the results of a test runner that vouch starts by a command of the project's, such as `make test`.
// That may be any runner of any language, so the formats are listed here together.

import (
	"context"
	"encoding/xml"
	"fmt"
	"io"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"vouch/runtime/workspace"
	"vouch/shell"
)

// reportEveryTest runs a command so that runners name their tests, do not wait for a user and use no cached result.
const reportEveryTest = `CI=true GOFLAGS="$GOFLAGS -v -count=1" exec "$@"`

// RunTests returns a RunFunc that runs tests by one command. They are counted from its JUnit
// reports, if a pattern for those under the command's Dir is given, or else from what it prints.
func RunTests(command workspace.Command, reports string) RunFunc {
	return func(ctx context.Context, w *workspace.Workspace) (Outcome, error) {
		if _, err := w.Stat(command.Dir); err != nil {
			return Outcome{}, nil //nolint:nilerr // the base need not have the folder
		}
		var counter testCounter
		var out shell.Output
		c := command
		c.Argv = slices.Concat([]string{"sh", "-c", reportEveryTest, "sh"}, command.Argv)
		c.Stdout = io.MultiWriter(&out, &shell.Lines{Each: counter.add})
		c.Stderr = c.Stdout
		result, err := w.Run(ctx, c)
		result.Output = shell.Clean(out.String())
		if reports != "" {
			return Outcome{Result: result, Tests: JUnitReports(w, path.Join(command.Dir, reports))}, err
		}
		return Outcome{Result: result, Tests: counter.result()}, err
	}
}

// testLines match a line of a runner's report that is about one test.
var testLines = []*regexp.Regexp{
	// go test -v
	regexp.MustCompile(`^--- (?P<outcome>PASS|FAIL): (?P<name>\S+)`),
	// cargo
	regexp.MustCompile(`^test (?P<name>.+?)(?: \(line \d+\))? \.\.\. (?P<outcome>ok|FAILED)$`),
	// TAP: node, tap, tape, prove
	regexp.MustCompile(`^\s*(?P<outcome>ok|not ok) \d+ (?:- )?(?P<name>[^#]*)(?:# time=.*)?$`),
	// mocha, jest, vitest, ava
	regexp.MustCompile(`^\s*(?P<outcome>✓|✔|✕|✖|×) (?P<name>.+?)(?: \(?[\d.]+ ?ms\)?)?$`),
	// ctest
	regexp.MustCompile(`^\s*\d+/\d+ Test +#\d+: (?P<name>\S+) \.+[ *]*(?P<outcome>Passed|Failed)`),
	// GoogleTest
	regexp.MustCompile(`^\[ +(?P<outcome>OK|FAILED) +\] (?P<name>\w\S*\.\S+) \(`),
}

var passingOutcomes = []string{"PASS", "ok", "✓", "✔", "Passed", "OK"}

// notATest matches what only looks like such a line: a heading of Node's, and ESLint's total.
var notATest = regexp.MustCompile(`failing tests|✖ \d+ problems? \(`)

// summaryStart matches a runner's closing line, up to one of its counts.
const summaryStart = `^(?:=+ |\s*Tests:? +|\w+: |\s*)(?:\d+ \w+(?:,| \|) )*`

// These match the closing line of a runner that names no tests. Each has three groups, of which one holds the
// count. The first is for pytest and its like, the second for unittest and the third for JUnit.
var (
	passedCount = regexp.MustCompile(summaryStart + `(\d+) pass(?:ed|ing)\b|^Ran (\d+) tests? in|` +
		`Tests run: (\d+), Failures: \d+, Errors: \d+, Skipped: \d+$`)
	failedCount = regexp.MustCompile(summaryStart + `(\d+) fail(?:ed|ing)\b|^FAILED \(\w+=(\d+)|` +
		`Tests run: \d+, Failures: ([1-9]\d*).*Skipped: \d+$`)
)

// labelledCount matches the totals of Automake, and of many a C project's own runner.
var labelledCount = regexp.MustCompile(`^(?:# )?(PASS|FAIL)(?:ED)?: +(\d+)$`)

// maxCount bounds the tests that one line can claim.
const maxCount = 1_000_000

// A testCounter reads a runner's output, a line at a time.
type testCounter struct {
	tests          map[string]Test
	passed, failed int
}

func (c *testCounter) add(raw []byte) {
	line := strings.TrimRight(shell.Clean(string(raw)), "\n")
	if m := labelledCount.FindStringSubmatch(line); m != nil {
		line = m[2] + " " + strings.ToLower(m[1]) + "ed"
	}
	for _, re := range testLines {
		if m := re.FindStringSubmatch(line); m != nil && !notATest.MatchString(line) {
			name := strings.TrimSpace(m[re.SubexpIndex("name")])
			c.addTest(name, slices.Contains(passingOutcomes, m[re.SubexpIndex("outcome")]))
			return
		}
	}
	if m := passedCount.FindStringSubmatch(line); m != nil {
		c.passed += countIn(m)
	}
	if m := failedCount.FindStringSubmatch(line); m != nil {
		c.failed += countIn(m)
		if m[1] == "" {
			c.passed -= countIn(m) // unittest and JUnit give a total, which includes the failures
		}
	}
}

func countIn(match []string) int {
	n, _ := strconv.Atoi(match[1] + match[2] + match[3]) // one of them is digits
	return min(n, maxCount)
}

func (c *testCounter) addTest(name string, passed bool) {
	if c.tests == nil {
		c.tests = map[string]Test{}
	}
	// Two tests that pass may have one name. A failure is often printed twice.
	for passed && c.has(name) {
		name += "'"
	}
	c.tests[name] = Test{Passed: passed}
}

func (c *testCounter) has(name string) bool {
	_, ok := c.tests[name]
	return ok
}

// result returns the tests. Those that were only counted get a number for a name.
func (c *testCounter) result() map[string]Test {
	named := Outcome{Tests: c.tests}
	passed, failed := len(named.Passed()), len(named.Failed())
	for n := passed; n < c.passed; n++ {
		c.addTest(fmt.Sprint("test ", n+1), true)
	}
	for n := failed; n < c.failed; n++ {
		c.addTest(fmt.Sprint("failure ", n+1), false)
	}
	return c.tests
}

// Passed returns the ids of the tests that passed, in order.
func (o Outcome) Passed() []string {
	return o.testsWhere(func(t Test) bool { return t.Passed })
}

// Failed returns the ids of the tests that failed, in order.
func (o Outcome) Failed() []string {
	return o.testsWhere(func(t Test) bool { return !t.Passed })
}

func (o Outcome) testsWhere(test func(Test) bool) []string {
	var ids []string
	for id, t := range o.Tests {
		if test(t) {
			ids = append(ids, id)
		}
	}
	slices.Sort(ids)
	return ids
}

// JUnitReports reads the reports that a test runner has written in the workspace.
func JUnitReports(w *workspace.Workspace, pattern string) map[string]Test {
	tests := map[string]Test{}
	for _, file := range w.Glob(pattern) {
		// One that is part of the snapshot was not written by this run.
		if content, err := w.ReadFile(file); err == nil && !w.Has(file) {
			readJUnit(content, tests)
		}
	}
	return tests
}

type junitSuite struct {
	Suites []junitSuite `xml:"testsuite"`
	Cases  []junitCase  `xml:"testcase"`
}

type junitCase struct {
	Class    string    `xml:"classname,attr"`
	Name     string    `xml:"name,attr"`
	Failures []string  `xml:"failure"`
	Errors   []string  `xml:"error"`
	Skipped  *struct{} `xml:"skipped"`
}

func readJUnit(report []byte, into map[string]Test) {
	suites := make([]junitSuite, 1)
	_ = xml.Unmarshal(report, &suites[0]) // a report that was cut short counts as far as it goes
	for i := 0; i < len(suites); i++ {
		suites = append(suites, suites[i].Suites...)
		for _, c := range suites[i].Cases {
			id := c.Class + "." + c.Name
			faults := slices.Concat(c.Failures, c.Errors)
			// Of several runs under one id, a failure stands.
			if before, hasRun := into[id]; c.Skipped == nil && (!hasRun || before.Passed) {
				into[id] = Test{Passed: len(faults) == 0, Log: strings.Join(faults, "\n")}
			}
		}
	}
}
