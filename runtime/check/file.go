package check

// This file holds the checks of a single file, which a translation needs of its source and of its tests.

import (
	"context"
	"path"
	"slices"
	"strings"

	"vouch/runtime/lang"
	"vouch/runtime/record"
	"vouch/runtime/workspace"
	"vouch/shell/shadow"
)

// Findings returns what the linters say about a file as it is.
func Findings(ctx context.Context, host *workspace.Host, snapshot shadow.Snapshot, file string) ([]string, error) {
	w, err := host.Open(ctx, snapshot)
	if err != nil {
		return nil, err
	}
	defer w.Release()
	groups, _ := detectProbes(w, []string{file})
	var all []string
	for _, probe := range slices.Concat(groups...) {
		if probe.Name != record.Lint {
			continue
		}
		outcome, err := probe.Run(ctx, w)
		if err != nil {
			return nil, err
		}
		for _, line := range newFindings(outcome.Output, "") {
			if strings.Contains(line, path.Base(file)) {
				all = append(all, probe.Label+": "+line)
			}
		}
	}
	return all, nil
}

// Examples runs those examples in a file's documentation that state a value. With names, it runs
// only the examples of those definitions. It returns false if none is wrong.
func Examples(
	ctx context.Context, host *workspace.Host, snapshot shadow.Snapshot, file string, names []string,
) (failure record.Check, isWrong bool, err error) {
	l := lang.Of(file)
	if l.Toolchain == nil || l.Toolchain.Examples == nil || !hasExamples(l, host.Files(snapshot).Text(file)) {
		return record.Check{}, false, nil
	}
	run := func(ctx context.Context, w *workspace.Workspace) (lang.Outcome, error) {
		return l.Toolchain.Examples(ctx, w, file, names)
	}
	j := judge{Probe: lang.Probe{Name: record.Test, Label: "its own examples"}}
	j.now, err = inWorkspace(ctx, host, snapshot, run)
	return j.tests(), len(j.now.Failed()) > 0, err
}

func hasExamples(l *lang.Language, source string) bool {
	return l.CanRun() && l.Driver.CountExamples != nil && l.Driver.CountExamples(source) > 0
}

// TargetTests runs a file of tests that a [lang.Target] has made. They are new, so any failure counts.
func TargetTests(
	ctx context.Context, host *workspace.Host, snapshot shadow.Snapshot, file string,
) (record.Check, error) {
	run := func(ctx context.Context, w *workspace.Workspace) (lang.Outcome, error) {
		return lang.Of(file).Target.RunTests(ctx, w, file)
	}
	outcome, err := inWorkspace(ctx, host, snapshot, run)
	outcome.Scope = ""
	return judge{Probe: lang.Probe{Name: record.Test, Label: path.Base(file)}, now: outcome}.tests(), err
}

// inWorkspace calls run in a clean workspace of its own.
func inWorkspace(
	ctx context.Context, host *workspace.Host, snapshot shadow.Snapshot, run lang.RunFunc,
) (lang.Outcome, error) {
	w, err := host.Open(ctx, snapshot)
	if err != nil {
		return lang.Outcome{}, err
	}
	defer w.Release()
	return run(ctx, w)
}
