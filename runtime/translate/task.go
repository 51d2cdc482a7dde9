package translate

import (
	"context"
	"slices"

	"vouch/runtime/check"
	"vouch/runtime/compare"
	"vouch/runtime/record"
	"vouch/runtime/runs"
	"vouch/shell/shadow"
)

// taskRecipe returns the recipe of the task that translates one part of a package.
func (j *job) taskRecipe(own part) runs.Recipe {
	return runs.Recipe{
		Make: func(ctx context.Context, run *runs.Run) (runs.Draft, error) {
			return j.translatePart(ctx, run, own)
		},
		Check: func(ctx context.Context, run *runs.Run, draft runs.Draft) (runs.Draft, error) {
			return j.checkTask(ctx, run, own, draft)
		},
	}
}

// checkTask builds a part with those that it needs, and compares what it adds to the package's public API.
// The project's own checks, and the tests, wait for the whole.
func (j *job) checkTask(ctx context.Context, run *runs.Run, own part, draft runs.Draft) (runs.Draft, error) {
	host, err := run.Host()
	if err != nil {
		return draft, err
	}
	b, err := j.readBasis(draft.Basis)
	if err != nil {
		return draft, err
	}
	tip, checks, err := check.Format(ctx, host, run.Base, run.Base.With(draft.Changes...))
	if err != nil {
		return draft, err
	}
	r := j.comparison(run, host, tip, draft)
	built, err := j.buildTask(ctx, run, &r.Other)
	checks = append(checks, built...)
	if err != nil || record.BuildFails(checks) {
		draft.Report = record.Judge(checks)
		return draft, err
	}
	// A command or a service can be judged only once all that it uses is there.
	if own.command != nil || j.pkg.serves() {
		const summary = "it builds, and is compared with the whole"
		later := record.Check{Name: record.Compare, Verdict: record.Unverified, Summary: summary}
		draft.Changes = run.Base.Diff(r.Other.Snapshot)
		draft.Report = record.Judge(append(checks, later))
		return draft, nil
	}

	r.Only = map[string][]string{}
	for _, module := range own.modules {
		r.Only[module] = own.names
	}
	r.Cases = append(r.Cases, compare.Proposed(j.proposedLines(b)...)...)
	result, err := compare.Folders(ctx, r, b.Maps)
	failIfUnmatched(&result)
	if result.Check.Cause == record.NothingToRun {
		result.Check.Summary = "it builds, and adds nothing to what the package exports"
	}
	// What differs in a part that is done is repaired with the whole.
	if result.Check.Verdict == record.Failed && blamesOthers(result.Witnesses, run.Base, tip) {
		result.Check.Verdict = record.Unverified
	}
	draft.Changes = run.Base.Diff(r.Other.Snapshot)
	draft.Report = record.Judge(append(checks, result.Check), result.Witnesses...)
	return draft, err
}

// buildTask builds each file that a task has changed, up to one that fails, and installs what they lack.
// It gives the side the snapshot that the installs lead to.
func (j *job) buildTask(ctx context.Context, run *runs.Run, side *compare.Side) ([]record.Check, error) {
	var checks []record.Check
	for _, c := range run.Base.Diff(side.Snapshot) {
		if !j.to.Owns(c.Path) {
			continue
		}
		file := compare.Side{Host: side.Host, Snapshot: side.Snapshot, File: c.Path}
		load := func() (record.Check, error) { return compare.CheckOriginal(ctx, compare.Request{Original: file}) }
		built, installs, err := run.RetryAfterInstall(ctx, load, &file)
		if err != nil {
			return nil, err
		}
		side.Snapshot = file.Snapshot
		checks = append(checks, installs...)
		if built.Verdict != record.Passed {
			built.Verdict = record.Failed
			built.Summary = c.Path + " does not build"
			return append(checks, built), nil
		}
	}
	return checks, nil
}

// blamesOthers reports whether there are witnesses, and all that count lie in files that a task has left alone.
func blamesOthers(witnesses []record.Witness, base, tip shadow.Snapshot) bool {
	return len(witnesses) > 0 && !slices.ContainsFunc(witnesses, func(w record.Witness) bool {
		return !w.Edge && (w.DeepestFile == "" || tip[w.DeepestFile] != base[w.DeepestFile])
	})
}
