package translate

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"vouch/runtime/check"
	"vouch/runtime/compare"
	"vouch/runtime/compare/match"
	"vouch/runtime/plan"
	"vouch/runtime/record"
	"vouch/runtime/runs"
	"vouch/runtime/workspace"
	"vouch/shell/shadow"
)

// A verification is the checking of one draft of the whole translation.
type verification struct {
	*job
	draft runs.Draft
	basis basis
	host  *workspace.Host

	// What the steps have done so far.
	tip    shadow.Snapshot
	checks []record.Check
	notes  []string
	result compare.Result
}

// checkDraft formats, builds and lints a translation, compares it with its original, and gives it tests.
func checkDraft(ctx context.Context, run *runs.Run, draft runs.Draft) (runs.Draft, error) {
	j, err := newJob(ctx, run)
	switch {
	case err != nil:
		return draft, err
	case j.pkg == nil && draft.Basis == nil:
		return j.checkSourceFix(ctx, draft)
	case !j.executes():
		draft.Report = j.unchecked()
		return draft, nil
	}
	v := &verification{job: j, draft: draft, tip: run.Base.With(draft.Changes...), checks: plan.TasksCheck(run.State())}
	if v.basis, err = j.readBasis(draft.Basis); err != nil {
		return draft, err
	}
	if v.host, err = run.Host(); err != nil {
		return draft, err
	}
	for _, step := range v.steps() {
		if err := step(ctx); err != nil {
			return draft, err
		}
	}
	draft.Changes = withRecordLast(run.Base.Diff(v.tip))
	draft.Report = record.Judge(v.checks, v.result.Witnesses...)
	draft.Report.Notes = slices.Concat(v.notes, v.result.Notes, v.layoutNotes(), v.removals())
	draft.Report.Functions = v.result.Functions
	return draft, nil
}

// steps returns the stages of the check, in order.
func (v *verification) steps() []func(context.Context) error {
	if v.earlierPort() == nil || v.draft.Final {
		return []func(context.Context) error{v.prepare, v.build, v.compare, v.addTests, v.recordPort}
	}
	return []func(context.Context) error{v.prepare, v.compare, v.renewTestsAndBuild, v.recordPort}
}

// renewTestsAndBuild is for an update. The tests that came with the port hold what the original used to do, so they are
// made anew before any is run. The new ones are the original's word too, and so do not count as changed tests.
func (v *verification) renewTestsAndBuild(ctx context.Context) error {
	if v.draft.IsTrial || v.result.Check.Verdict == record.Failed {
		return nil
	}
	before := v.tip
	if err := v.addTests(ctx); err != nil {
		return err
	}
	return v.buildAgainst(ctx, v.Base.With(before.Diff(v.tip)...))
}

// unchecked returns the report on a translation that is not run.
func (j *job) unchecked() record.Report {
	why := "nothing was run, because translate.execute is off"
	if !j.to.CanRun() {
		why = "vouch cannot run " + j.to.Title + ", so nothing was checked"
	}
	return record.Judge([]record.Check{{Name: record.Compare, Verdict: record.Unverified, Summary: why}})
}

// prepare formats the draft and installs what it lacks, unless the user has seen it as it is.
func (v *verification) prepare(ctx context.Context) error {
	if v.draft.Final {
		return nil
	}
	tip, formatted, err := check.Format(ctx, v.host, v.Base, v.tip)
	if err != nil {
		return err
	}
	other := compare.Side{Host: v.host, Snapshot: tip, File: v.basis.File}
	sides := []*compare.Side{&v.original, &other}
	if v.pkg != nil {
		// Each part has seen to its own imports. What is left is what the project's build needs.
		other.File = v.pkg.Manifest
		sides = slices.DeleteFunc(sides, func(s *compare.Side) bool { return s != &other || !tip[s.File].Exists() })
	}
	other.File = cmp.Or(v.basis.Manifest, other.File)
	installs, err := v.InstallMissing(ctx, sides...)
	v.tip = other.Snapshot
	v.checks = slices.Concat(v.checks, formatted, installs)
	return err
}

func (v *verification) build(ctx context.Context) error {
	return v.buildAgainst(ctx, v.Base)
}

// buildAgainst runs the target project's own checks. The comparison is the evidence for a
// translation, so it is no fault that they find no test to run, or cannot run on the base either.
func (v *verification) buildAgainst(ctx context.Context, base shadow.Snapshot) error {
	options := check.Options{Progress: v.Progress, NoLint: !v.Settings.Translate.TargetLint}
	checks, err := check.Changes(ctx, v.host, base, v.tip, options)
	for _, c := range checks {
		if c.Verdict != record.Unverified {
			v.checks = append(v.checks, c)
		} else if c.Cause != record.NothingToRun {
			v.notes = append(v.notes, c.Summary)
		}
	}
	return err
}

// compare runs the user's cases, the witnesses of earlier attempts, and inputs
// that no attempt has seen, so that a repair cannot pass by knowing its witness.
func (v *verification) compare(ctx context.Context) (err error) {
	if record.BuildFails(v.checks) {
		return nil
	}
	r := v.comparison(v.Run, v.host, v.tip, v.draft)
	r.WithExamples = v.wantsTests()
	r.Cases = slices.Concat(r.Cases, v.basis.repairedCases(), compare.Proposed(v.proposedLines(v.basis)...))
	v.noteMaps()
	if err := v.useAdapter(&r); err != nil {
		return err
	}
	if v.pkg != nil {
		return v.comparePackage(ctx, r)
	}
	v.result, err = v.compareFile(ctx, r)
	v.checks = append(v.checks, v.result.Check)
	return err
}

// useAdapter gives a comparison the port's kept adapter, after it has added any of the model's to the draft.
func (v *verification) useAdapter(r *compare.Request) (err error) {
	if v.pkg == nil {
		r.Other.File = v.basis.File
	}
	pair := compare.Pair{Original: r.Original, Other: r.Other}
	if v.basis.Adapter != "" && !v.draft.Final {
		if v.tip, err = v.WithText(v.tip, pair.AdapterFile(), pair.WithHeader(v.basis.Adapter)); err != nil {
			return err
		}
		pair.Other.Snapshot = v.tip
	}
	var notes []string
	r.Adapter, notes = pair.AdapterFor(v.Request)
	v.notes = append(v.notes, notes...)
	return nil
}

// comparison returns the request that compares a draft with the original. For a package its other side is the folder.
func (j *job) comparison(run *runs.Run, host *workspace.Host, tip shadow.Snapshot, draft runs.Draft) compare.Request {
	r := compare.Request{
		Original: j.original,
		Other:    compare.Side{Host: host, Snapshot: tip},
		Cases:    slices.Concat(j.cases, compare.Earlier(draft.Earlier)),
		Seed:     run.Request.Seed + uint64(len(draft.Earlier)) + seedOffset(draft),
		Accepted: j.accepted,
		Starts:   run.Settings.Starts,
		Progress: run.Progress,
	}
	if j.pkg != nil {
		r.Other.File = j.pkg.dir
		r.Except = j.pkg.excepted()
	}
	return r
}

// seedOffset keeps the inputs that a model has been shown apart from those that decide the verdict.
func seedOffset(draft runs.Draft) uint64 {
	const ofTrials = 1 << 32
	if draft.IsTrial {
		return ofTrials
	}
	return 0
}

// compareFile adds to a comparison the names that the model has given beside its code.
func (v *verification) compareFile(ctx context.Context, r compare.Request) (result compare.Result, err error) {
	r.Functions = v.basis.Functions
	r.Seed = v.Request.Seed + uint64(v.basis.Attempt-1) + seedOffset(v.draft)
	if r.Map, err = match.ParseMap(cmp.Or(v.Request.Map, v.basis.Map)); err == nil {
		result, err = compare.Compare(ctx, r)
	}
	// The model's map is part of its answer, and so is its to repair.
	if _, isMapError := errors.AsType[*match.MapError](err); isMapError && v.Request.Map == "" {
		failure := record.Check{Name: record.Compare, Verdict: record.Failed, Summary: err.Error()}
		return compare.Result{Check: failure}, nil
	}
	if v.basis.Attempt < v.attempts() && !v.isFix() {
		failIfUnmatched(&result)
	}
	return result, err
}

// failIfUnmatched sends back to the model a function that it has left out, or has given other parameters.
func failIfUnmatched(result *compare.Result) {
	if len(result.Unmatched) > 0 && result.Check.Verdict != record.Failed {
		result.Check.Verdict = record.Failed
		result.Check.Summary = "not compared: " + strings.Join(result.Unmatched, "; ")
	}
}

// noteMaps shows the user each map of names that the comparison has relied on.
func (v *verification) noteMaps() {
	if names := cmp.Or(v.Request.Map, v.basis.Map); names != "" {
		v.notes = append(v.notes, "compared by this map of names: "+names)
	}
	for _, module := range slices.Sorted(maps.Keys(v.basis.Maps)) {
		names, _ := json.Marshal(v.basis.Maps[module]) // it holds only strings
		v.notes = append(v.notes, fmt.Sprintf("%s is compared by this map of names: %s", module, names))
	}
}
