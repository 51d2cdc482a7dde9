package actions

import (
	"context"
	"errors"

	"vouch/runtime/check"
	"vouch/runtime/compare"
	"vouch/runtime/config"
	"vouch/runtime/record"
	"vouch/runtime/runs"
)

// compareFiles runs Request.Path and Request.Other side by side, and changes nothing.
func compareFiles(ctx context.Context, run *runs.Run) (runs.Draft, error) {
	return run.Check(ctx, runs.Draft{})
}

func checkComparison(ctx context.Context, run *runs.Run, draft runs.Draft) (_ runs.Draft, err error) {
	r := compare.Request{Seed: run.Request.Seed, Progress: run.Progress}
	if run.Request.Function != "" {
		r.Functions = []string{run.Request.Function}
	}
	if r.Cases, err = compare.ParseCases(run.Request.Cases); err != nil {
		return draft, config.Setupf("the cases, %v", err)
	}
	if r.Original, err = run.Original(ctx); err != nil {
		return draft, err
	}
	r.Other = compare.Side{Snapshot: run.Base, File: run.File(run.Request.Other)}
	sideBySide := compare.Compare
	if !r.Original.Snapshot[r.Original.File].Exists() {
		sideBySide = func(ctx context.Context, r compare.Request) (compare.Result, error) {
			return compare.Folders(ctx, r, nil)
		}
	} else if !run.Base[r.Other.File].Exists() {
		return draft, config.Setupf("cannot read %s: it is not a file", run.Request.Other)
	}
	if r.Other.Runner, err = run.Runner(); err != nil {
		return draft, err
	}
	var result compare.Result
	var installs []record.Check
	if r.Map, err = compare.ParseMap(run.Request.Map); err == nil {
		_, installs, err = run.Providing(ctx, func() (_ record.Check, err error) {
			result, err = sideBySide(ctx, r)
			return result.Check, err
		}, &r.Original, &r.Other)
	}
	if result.Check.Name == record.Build && check.LacksPackage.MatchString(result.Check.Log) {
		result.Check.Verdict = record.Unverified
	}
	if _, isMap := errors.AsType[*compare.MapError](err); isMap {
		return draft, config.Setupf("%v", err)
	}
	if draft.Report = record.Judge(append(installs, result.Check), result.Witnesses...); run.Request.Map != "" {
		draft.Report.Notes = []string{"compared by this map of names: " + run.Request.Map}
	}
	draft.Report.Functions = result.Functions
	return draft, err
}
