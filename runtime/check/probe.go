package check

import (
	"context"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"vouch/runtime/record"
	"vouch/shell"
)

// A probe is one check of one part of a project. It can be run on the change
// and on the base, to tell new faults from old.
type probe struct {
	name   string                             // of the check
	label  string                             // the tool, for the reader
	needs  string                             // a program
	advice bool                               // new findings are things to weigh, and break nothing
	warm   func(context.Context, *Site) error // if set, fills a cache from the base first
	run    func(context.Context, *Site) (outcome, error)
}

// An outcome is what a probe saw on one snapshot.
type outcome struct {
	shell.Result
	ran   bool            // set on the base's, which is not always run
	scope string          // what was covered, such as "in 3 packages"
	tests map[string]test // those that ran, by id
}

type test struct {
	passed bool
	log    string
}

// command returns the body of a probe that is one command.
func command(use Use, dir string, argv ...string) func(context.Context, *Site) (outcome, error) {
	return func(ctx context.Context, s *Site) (outcome, error) {
		result, err := s.Run(ctx, use, dir, argv...)
		return outcome{Result: result}, err
	}
}

func (o outcome) named(passed bool) (ids []string) {
	for _, id := range slices.Sorted(maps.Keys(o.tests)) {
		if o.tests[id].passed == passed {
			ids = append(ids, id)
		}
	}
	return ids
}

var (
	finding  = regexp.MustCompile(`(?m)^.*\.\w+(:\d+|:\[\d+|\(\d+).*$`)
	position = regexp.MustCompile(`:\[?\d+([:,]\d+)?\]?|\(\d+,\d+\)`)
)

// newFindings returns the lines that point into a file and that base does not
// have. An edit moves old findings, so positions do not count.
func newFindings(output, base string) (lines []string) {
	old := map[string]int{}
	for _, line := range finding.FindAllString(base, -1) {
		old[position.ReplaceAllString(line, "")]++
	}
	for _, line := range finding.FindAllString(output, -1) {
		if key := position.ReplaceAllString(line, ""); old[key] > 0 {
			old[key]--
		} else {
			lines = append(lines, line)
		}
	}
	return lines
}

// logCap bounds the log of a check.
const logCap = 4000

const mend = "if that is for want of an ignored file, a variable, a local port or a folder, name it in shadow.include, sandbox.env, sandbox.forward or sandbox.read"

func (p probe) check(verdict record.Verdict, log, format string, args ...any) record.Check {
	return record.Check{Name: p.name, Verdict: verdict, Summary: p.label + ": " + fmt.Sprintf(format, args...), Log: shell.Cap(strings.TrimSpace(log), logCap)}
}

// judgeFindings judges a build or a lint.
func (p probe) judgeFindings(now, base outcome) record.Check {
	fresh, bad := newFindings(now.Output, base.Output), record.Failed
	if p.advice {
		bad = record.Caveats
	}
	switch {
	case now.Killed != "" && base.Killed != "":
		return p.check(record.Unverified, "", "takes %s, on the base too; see limits.check_seconds and limits.memory_mib", now.Killed)
	case now.Killed != "":
		return p.check(bad, now.Output, "takes %s", now.Killed)
	case len(fresh) > 0 && p.name == record.Lint:
		return p.check(bad, strings.Join(fresh, "\n"), "%s", record.Count(len(fresh), "new finding"))
	case !now.OK() && (base.OK() || len(fresh) > 0):
		return p.check(bad, now.Output, "fails")
	case p.name == record.Lint && !now.OK() && !finding.MatchString(now.Output):
		return p.check(record.Caveats, now.Output, "cannot run, on the base either")
	case p.name == record.Lint:
		return p.check(record.Passed, "", "no new findings")
	case !now.OK():
		return p.check(record.Unverified, now.Output, "fails on the base too; %s", mend)
	}
	return p.check(record.Passed, "", "ok%s", now.scope)
}

// What a check says when it has found nothing to run.
const (
	noTests = "no tests ran"
	noCheck = "no check is known for "
)

// FoundNothingToRun reports whether a check is unverified only for want of tests, which a comparison can make up for.
func FoundNothingToRun(c record.Check) bool {
	return c.Verdict == record.Unverified && (strings.Contains(c.Summary, noTests) || strings.HasPrefix(c.Summary, noCheck))
}

// judgeTests judges by the tests that the runner itself reported.
func (p probe) judgeTests(now, base outcome) record.Check {
	passed, failed := now.named(true), now.named(false)
	broken := slices.DeleteFunc(slices.Clone(failed), func(id string) bool { t, ran := base.tests[id]; return ran && !t.passed })
	missing := slices.DeleteFunc(base.named(true), func(id string) bool { _, ran := now.tests[id]; return ran })
	logOf := func(ids []string) (log string) {
		for _, id := range ids[:min(len(ids), 5)] {
			log += now.tests[id].log + "\n"
		}
		if strings.TrimSpace(log) == "" {
			return now.Output
		}
		return log
	}
	switch {
	case now.Killed != "" && base.Killed != "":
		return p.check(record.Unverified, "", "takes %s, on the base too; raise limits.check_seconds, or name quicker tests under [[checks]]", now.Killed)
	case now.Killed != "":
		return p.check(record.Failed, now.Output, "takes %s, which the base does not", now.Killed)
	case !now.OK() && !base.OK() && len(passed)+len(base.named(true)) == 0:
		return p.check(record.Unverified, logOf(failed), "no test passes, on the base either; %s", mend)
	case len(broken) > 0:
		return p.check(record.Failed, logOf(broken), "%s failed: %s", record.Count(len(broken), "test"), some(broken))
	case !now.OK() && (base.OK() || len(passed) == 0):
		return p.check(record.Failed, now.Output, "fails")
	case len(passed) == 0 && len(missing) > 0:
		return p.check(record.Unverified, "", "%s on the base, and none runs now: %s", record.Count(len(missing), "test")+" passed", some(missing))
	case len(passed) == 0:
		return p.check(record.Unverified, "", "%s%s", noTests, now.scope)
	}
	verdict, summary := record.Passed, record.Count(len(passed), "test")+" passed"+now.scope
	if len(failed) > 0 {
		verdict, summary = record.Caveats, summary+"; already failing: "+some(failed)
	} else if !now.OK() {
		verdict, summary = record.Caveats, summary+"; it ends with an error, on the base too"
	}
	if len(missing) > 0 {
		verdict, summary = record.Caveats, summary+"; no longer run: "+some(missing)
	}
	return p.check(verdict, "", "%s", summary)
}

func tally(now, base outcome) (t record.Tally) {
	for id, result := range now.tests {
		before, existed := base.tests[id]
		if !existed && base.ran {
			t.New++
		}
		if !result.passed && (!existed || before.passed) {
			if t.Broken++; !existed {
				t.NewFailing++
			}
		}
	}
	return t
}

// some lists the first few names.
func some(names []string) string {
	if len(names) > 5 {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:5], ", "), len(names)-5)
	}
	return strings.Join(names, ", ")
}
