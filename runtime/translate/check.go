package translate

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"slices"
	"strings"

	"vouch/runtime/check"
	"vouch/runtime/compare"
	"vouch/runtime/record"
	"vouch/runtime/runs"
	"vouch/shell/shadow"
)

// checkDraft formats, builds and lints a translation, compares it with its
// original, and gives it tests.
func checkDraft(ctx context.Context, run *runs.Run, draft runs.Draft) (runs.Draft, error) {
	if isPackage(run) {
		return checkPackage(ctx, run, draft)
	}
	j, err := newJob(ctx, run)
	if err != nil {
		return draft, err
	}
	if draft.Basis == nil {
		return j.checkFix(ctx, draft)
	}
	var b basis
	if err := json.Unmarshal(draft.Basis, &b); err != nil {
		return draft, err
	}
	if !j.executes() {
		why := map[bool]string{true: "nothing was run, because translate.execute is off", false: "vouch cannot run " + j.to.title + ", so nothing was checked"}[j.runnable]
		draft.Report = record.Judge([]record.Check{{Name: record.Compare, Verdict: record.Unverified, Summary: why}})
		return draft, nil
	}
	runner, err := run.Runner()
	if err != nil {
		return draft, err
	}
	tip, checks := run.Base.With(draft.Changes...), []record.Check(nil)
	if !draft.Final {
		if tip, checks, err = runner.Format(ctx, run.Base, tip); err != nil {
			return draft, err
		}
		other := compare.Side{Runner: runner, Snapshot: tip, File: b.File}
		installs, err := run.Provide(ctx, &j.original, &other)
		if err != nil {
			return draft, err
		}
		tip, checks = other.Snapshot, append(checks, installs...)
	}
	built, notes, err := j.build(ctx, runner, tip)
	if checks = append(checks, built...); err != nil {
		return draft, err
	}
	var result compare.Result
	if !record.BuildFails(checks) {
		if result, err = j.compare(ctx, runner, tip, b, draft); err != nil {
			return draft, err
		}
		if checks = append(checks, result.Check); cmp.Or(j.Request.Map, b.Map) != "" {
			notes = append(notes, "compared by this map of names: "+cmp.Or(j.Request.Map, b.Map))
		}
	}
	if record.Judge(checks).Verdict != record.Failed && len(result.Examples) > 0 {
		var tested []record.Check
		if tip, tested, err = j.addTests(ctx, runner, tip, b.place, result.Examples); err != nil {
			return draft, err
		}
		checks = append(checks, tested...)
	}
	draft.Changes, draft.Report = run.Base.Diff(tip), record.Judge(checks, result.Witnesses...)
	draft.Report.Notes = notes
	return draft, nil
}

// build runs the target project's own checks. The comparison is the evidence
// for a translation, so it is no fault that they find no test to run, or cannot
// run on the base either.
func (j *job) build(ctx context.Context, runner *check.Runner, tip shadow.Snapshot) (checks []record.Check, notes []string, err error) {
	all, err := runner.Changes(ctx, j.Base, tip, check.Options{Progress: j.Progress, NoLint: !j.Settings.Translate.TargetLint})
	for _, c := range all {
		if c.Verdict != record.Unverified {
			checks = append(checks, c)
		} else if !check.FoundNothingToRun(c) {
			notes = append(notes, c.Summary)
		}
	}
	return checks, notes, err
}

// compare runs the user's cases, the witnesses of earlier attempts and inputs
// that no attempt has seen, so a repair cannot pass by knowing its witness.
func (j *job) compare(ctx context.Context, runner *check.Runner, tip shadow.Snapshot, b basis, draft runs.Draft) (compare.Result, error) {
	r := compare.Request{
		Original: j.original, Other: compare.Side{Runner: runner, Snapshot: tip, File: b.File}, Functions: b.Functions,
		Cases: slices.Concat(j.cases, compare.Earlier(draft.Earlier)), Seed: j.Request.Seed + uint64(b.Attempt-1), WithExamples: !draft.Final && j.to.tests != nil, Progress: j.Progress,
	}
	for _, c := range compare.Hints(b.Inputs...) {
		if c.Proposed = true; c.IsProgram() == b.Program {
			r.Cases = append(r.Cases, c)
		}
	}
	var result compare.Result
	var err error
	if r.Map, err = compare.ParseMap(cmp.Or(j.Request.Map, b.Map)); err == nil {
		result, err = compare.Compare(ctx, r)
	}
	// The model's map is part of its answer, and its to mend.
	if _, isMap := errors.AsType[*compare.MapError](err); isMap && j.Request.Map == "" {
		return compare.Result{Check: record.Check{Name: record.Compare, Verdict: record.Failed, Summary: err.Error()}}, nil
	}
	// So is a function that it has left out, or has given other parameters.
	if len(result.Unmatched) > 0 && result.Check.Verdict != record.Failed && b.Attempt < j.attempts() {
		result.Check.Verdict, result.Check.Summary = record.Failed, "not compared: "+strings.Join(result.Unmatched, "; ")
	}
	return result, err
}
