package check

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"vouch/runtime/lang"
	"vouch/runtime/record"
	"vouch/shell"
)

const (
	// maxLog bounds the bytes of a check's log.
	maxLog = 4000
	// maxListed bounds the names in a summary, and the tests whose logs are shown.
	maxListed = 5
)

const sandboxAdvice = "if that is for want of an ignored file, a variable, a local port or a folder, " +
	"name it in shadow.include, sandbox.env, sandbox.forward or sandbox.read"

// A judge gives a verdict on what a probe saw on the change and, if it was run there, on the base.
type judge struct {
	lang.Probe
	now, base lang.Outcome
	hasBase   bool
}

func (j judge) check(verdict record.Verdict, summary, log string) record.Check {
	return record.Check{
		Name:    j.Name,
		Verdict: verdict,
		Summary: j.Label + ": " + summary,
		Log:     shell.Truncate(strings.TrimSpace(log), maxLog),
	}
}

var (
	// findingLine matches a line that points into a file, in the forms of most compilers, of Maven and of tsc.
	findingLine = regexp.MustCompile(`(?m)^.*\.\w+(:\d+|:\[\d+|\(\d+).*$`)
	position    = regexp.MustCompile(`:\[?\d+([:,]\d+)?\]?|\(\d+,\d+\)`)
)

// newFindings returns the lines that point into a file and that base does not
// have. An edit moves old findings, so positions do not count.
func newFindings(output, base string) []string {
	old := map[string]int{}
	for _, line := range findingLine.FindAllString(base, -1) {
		old[position.ReplaceAllString(line, "")]++
	}
	var lines []string
	for _, line := range findingLine.FindAllString(output, -1) {
		if key := position.ReplaceAllString(line, ""); old[key] > 0 {
			old[key]--
		} else {
			lines = append(lines, line)
		}
	}
	return lines
}

// findings judges a build or a lint.
func (j judge) findings() record.Check {
	now, base := j.now, j.base
	fresh := newFindings(now.Output, base.Output)
	isLint := j.Name == record.Lint
	bad := record.Failed
	if j.IsAdvice {
		bad = record.Caveats
	}
	switch {
	case now.Killed != "" && base.Killed != "":
		summary := "takes " + now.Killed + ", on the base too; see limits.check_seconds and limits.memory_mib"
		return j.check(record.Unverified, summary, "")
	case now.Killed != "":
		return j.check(bad, "takes "+now.Killed, now.Output)
	case isLint && len(fresh) > 0:
		return j.check(bad, record.Count(len(fresh), "new finding"), strings.Join(fresh, "\n"))
	case !now.OK() && (base.OK() || len(fresh) > 0):
		return j.check(bad, "fails", now.Output)
	case isLint && !now.OK() && !findingLine.MatchString(now.Output):
		return j.check(record.Caveats, "cannot run, on the base either", now.Output)
	case isLint:
		return j.check(record.Passed, "no new findings", "")
	case !now.OK():
		return j.check(record.Unverified, "fails on the base too; "+sandboxAdvice, now.Output)
	}
	return j.check(record.Passed, "ok"+now.Scope, "")
}

// tests judges by the tests that the runner itself reported.
func (j judge) tests() record.Check {
	now, base := j.now, j.base
	passed, broken, missing := now.Passed(), j.broken(), j.missing()
	switch {
	case now.Killed != "" && base.Killed != "":
		advice := "raise limits.check_seconds, or name quicker tests under [[checks]]"
		return j.check(record.Unverified, "takes "+now.Killed+", on the base too; "+advice, "")
	case now.Killed != "":
		return j.check(record.Failed, "takes "+now.Killed+", which the base does not", now.Output)
	case !now.OK() && !base.OK() && len(passed)+len(base.Passed()) == 0:
		return j.check(record.Unverified, "no test passes, on the base either; "+sandboxAdvice, j.logOf(now.Failed()))
	case len(broken) > 0:
		return j.check(record.Failed, record.Count(len(broken), "test")+" failed: "+listSome(broken), j.logOf(broken))
	case !now.OK() && (base.OK() || len(passed) == 0):
		return j.check(record.Failed, "fails", now.Output)
	case len(passed) == 0 && len(missing) > 0:
		summary := record.Count(len(missing), "test") + " passed on the base, and none runs now: " + listSome(missing)
		return j.check(record.Unverified, summary, "")
	case len(passed) == 0:
		c := j.check(record.Unverified, "no tests ran"+now.Scope, "")
		c.Cause = record.NothingToRun
		return c
	}
	summary := record.Count(len(passed), "test") + " passed" + now.Scope
	if caveats := j.caveats(); caveats != "" {
		return j.check(record.Caveats, summary+caveats, "")
	}
	return j.check(record.Passed, summary, "")
}

// caveats returns what must be added to the summary of tests that the change has not broken.
func (j judge) caveats() string {
	caveats := ""
	if failed := j.now.Failed(); len(failed) > 0 {
		caveats = "; already failing: " + listSome(failed)
	} else if !j.now.OK() {
		caveats = "; it ends with an error, on the base too"
	}
	if missing := j.missing(); len(missing) > 0 {
		caveats += "; no longer run: " + listSome(missing)
	}
	return caveats
}

// broken returns the tests that fail, and did not on the base.
func (j judge) broken() []string {
	return slices.DeleteFunc(j.now.Failed(), func(id string) bool {
		before, hasRun := j.base.Tests[id]
		return hasRun && !before.Passed
	})
}

// missing returns the tests that passed on the base, and no longer run.
func (j judge) missing() []string {
	return slices.DeleteFunc(j.base.Passed(), func(id string) bool {
		_, hasRun := j.now.Tests[id]
		return hasRun
	})
}

// logOf returns the logs of the first few tests, or all the output if they have none.
func (j judge) logOf(ids []string) string {
	log := ""
	for _, id := range ids[:min(len(ids), maxListed)] {
		log += j.now.Tests[id].Log + "\n"
	}
	if strings.TrimSpace(log) == "" {
		return j.now.Output
	}
	return log
}

func (j judge) tally() record.TestCounts {
	t := record.TestCounts{Broken: len(j.broken())}
	for id, test := range j.now.Tests {
		if _, existed := j.base.Tests[id]; existed {
			continue
		}
		if j.hasBase {
			t.New++
		}
		if !test.Passed {
			t.NewFailing++
		}
	}
	return t
}

// listSome lists the first few names.
func listSome(names []string) string {
	if len(names) > maxListed {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:maxListed], ", "), len(names)-maxListed)
	}
	return strings.Join(names, ", ")
}
