// Package check runs the checks of a change and judges them. They run in clean
// workspaces, apart from the model and its shells. It knows no language: each
// language's [lang.Toolchain] supplies the probes, and this package decides what their outcomes mean.
package check

import (
	"context"
	"slices"
	"strings"

	"vouch/runtime/lang"
	"vouch/runtime/record"
	"vouch/runtime/workspace"
	"vouch/shell/shadow"
)

// Options adjust the checks of a change.
type Options struct {
	Progress func(string)
	NoLint   bool
}

// Changes checks the way from base to tip. The base is run only where that is
// needed to tell old failures from new, or to see that no test went missing.
func Changes(ctx context.Context, host *workspace.Host, base, tip shadow.Snapshot, o Options) ([]record.Check, error) {
	w, err := host.Open(ctx, tip)
	if err != nil {
		return nil, err
	}
	defer w.Release()
	changes := base.Diff(tip)
	configured, rest := configuredProbes(host.Settings.Checks, filesToCheck(changes))
	groups, unchecked := detectProbes(w, rest)

	r := runner{tip: w, baseSnapshot: base, options: o}
	r.testsChanged = slices.ContainsFunc(changes, func(c shadow.Change) bool {
		return lang.IsTest(c.Path) || isCheckSetting(c.Path)
	})
	defer r.release()
	var checks []record.Check
	for _, probes := range append([][]lang.Probe{configured}, groups...) {
		more, err := r.runGroup(ctx, probes)
		if err != nil {
			return nil, err
		}
		checks = append(checks, more...)
	}

	if len(unchecked) > 0 {
		checks = append(checks, record.Check{
			Name:    record.Test,
			Verdict: record.Unverified,
			Summary: "no check is known for " + listSome(unchecked) + ": name one under [[checks]] in .vouch.toml",
			Cause:   record.NothingToRun,
		})
	}
	hasTests := slices.ContainsFunc(checks, func(c record.Check) bool { return c.Name == record.Test })
	if weakened := mayWeakenChecks(host, changes); hasTests && len(weakened) > 0 {
		checks = append(checks, record.Check{
			Name:    record.Test,
			Verdict: record.Caveats,
			Summary: "existing tests, or the way that checks run, changed: " + listSome(weakened),
		})
	}
	return checks, nil
}

// filesToCheck returns the changed files that are neither prose nor vouch's own.
func filesToCheck(changes []shadow.Change) []string {
	var files []string
	for _, c := range changes {
		isProse := workspace.Matches(c.Path, "*.md", "*.rst", "*.adoc", "LICENSE*", ".gitignore")
		isOurs := strings.HasPrefix(c.Path, ".vouch/")
		if !isOurs && (!isProse || lang.IsTest(c.Path)) {
			files = append(files, c.Path)
		}
	}
	return files
}

// A runner runs probes on the tip, and on the base when it must.
type runner struct {
	tip          *workspace.Workspace
	base         *workspace.Workspace // nil until it is needed
	baseSnapshot shadow.Snapshot
	testsChanged bool
	options      Options
}

// runGroup runs the probes of one unit, up to a build that does not pass.
func (r *runner) runGroup(ctx context.Context, probes []lang.Probe) ([]record.Check, error) {
	var checks []record.Check
	for _, probe := range probes {
		if r.options.NoLint && probe.Name == record.Lint {
			continue
		}
		c, err := r.run(ctx, probe)
		if err != nil {
			return nil, err
		}
		if mayLackPackage(c.Log) {
			c.Cause = record.MayLackPackage
		}
		checks = append(checks, c)
		if probe.Name == record.Build && c.Verdict != record.Passed {
			break
		}
	}
	return checks, nil
}

func (r *runner) run(ctx context.Context, probe lang.Probe) (record.Check, error) {
	j := judge{Probe: probe}
	if probe.Needs != "" {
		if missing := r.tip.Host.Require(probe.Needs); missing != nil {
			return j.check(record.Unverified, missing.Error(), ""), nil //nolint:nilerr // it is the check's result
		}
	}
	if err := r.warm(ctx, probe); err != nil {
		return record.Check{}, err
	}
	r.options.Progress("checking: " + probe.Label)
	var err error
	if j.now, err = probe.Run(ctx, r.tip); err != nil {
		return record.Check{}, err
	}
	if r.needsBase(probe, j.now) {
		if err := r.openBase(ctx); err != nil {
			return record.Check{}, err
		}
		r.options.Progress("checking the base: " + probe.Label)
		if j.base, err = probe.Run(ctx, r.base); err != nil {
			return record.Check{}, err
		}
		j.hasBase = true
	}
	if probe.Name != record.Test {
		return j.findings(), nil
	}
	c := j.tests()
	c.Tests = j.tally()
	return c, nil
}

func (r *runner) warm(ctx context.Context, probe lang.Probe) error {
	if probe.Warm == nil {
		return nil
	}
	r.options.Progress("building the base once, for " + probe.Label)
	if err := r.openBase(ctx); err != nil {
		return err
	}
	return probe.Warm(ctx, r.base)
}

// needsBase reports whether an outcome can be judged only beside the base's.
func (r *runner) needsBase(probe lang.Probe, now lang.Outcome) bool {
	switch {
	case !now.OK():
		return true
	case probe.Name == record.Test:
		return r.testsChanged
	}
	return probe.Name == record.Lint && findingLine.MatchString(now.Output)
}

func (r *runner) openBase(ctx context.Context) (err error) {
	if r.base == nil {
		r.base, err = r.tip.Host.Open(ctx, r.baseSnapshot)
	}
	return err
}

func (r *runner) release() {
	if r.base != nil {
		r.base.Release()
	}
}
