package actions

import (
	"context"
	"errors"
	"time"

	"vouch/runtime/compare"
	"vouch/runtime/compare/match"
	"vouch/runtime/config"
	"vouch/runtime/record"
	"vouch/runtime/runs"
)

// compareFiles runs Request.Path and Request.Other side by side, and changes nothing.
func compareFiles(ctx context.Context, run *runs.Run) (runs.Draft, error) {
	return run.Check(ctx, runs.Draft{})
}

// checkComparison does the work of compareFiles, as the check of an empty draft.
func checkComparison(ctx context.Context, run *runs.Run, draft runs.Draft) (runs.Draft, error) {
	request, err := comparisonRequest(ctx, run)
	if err != nil {
		return draft, err
	}
	var result compare.Result
	var installs []record.Check
	try := func() (_ record.Check, err error) {
		if isFile(request.Original) {
			result, err = compare.Compare(ctx, request)
		} else {
			result, err = compare.Folders(ctx, request, nil)
		}
		return result.Check, err
	}
	request.Map, err = match.ParseMap(run.Request.Map)
	if err == nil {
		_, installs, err = run.RetryAfterInstall(ctx, try, &request.Original, &request.Other)
	}
	if _, isMapError := errors.AsType[*match.MapError](err); isMapError {
		return draft, config.Setupf("%v", err)
	}
	// A package that is not installed says nothing against either side.
	if result.Check.Name == record.Build && result.Check.Cause == record.MayLackPackage {
		result.Check.Verdict = record.Unverified
	}
	draft.Report = record.Judge(append(installs, result.Check), result.Witnesses...)
	draft.Report.Functions = result.Functions
	if run.Request.Map != "" {
		draft.Report.Notes = []string{"compared by this map of names: " + run.Request.Map}
	}
	return draft, err
}

// comparisonRequest returns the two sides of a run's comparison, and its inputs.
func comparisonRequest(ctx context.Context, run *runs.Run) (r compare.Request, err error) {
	r = compare.Request{
		Seed:     run.Request.Seed,
		Replay:   run.Request.Replay,
		Duration: time.Duration(run.Request.Seconds) * time.Second,
		Progress: run.Progress,
	}
	if run.Request.Function != "" {
		r.Functions = []string{run.Request.Function}
	}
	if r.Cases, err = compare.ParseCases(run.Request.Cases); err != nil {
		return r, config.Setupf("the cases, %v", err)
	}
	if r.Original, err = run.Original(ctx); err != nil {
		return r, err
	}
	r.Other = compare.Side{Snapshot: run.Base, File: run.File(run.Request.Other)}
	if isFile(r.Original) && !isFile(r.Other) {
		return r, config.Setupf("cannot read %s: it is not a file", run.Request.Other)
	}
	r.Other.Host, err = run.Host()
	return r, err
}

// isFile reports whether a side is a single file, as opposed to a folder.
func isFile(side compare.Side) bool { return side.Snapshot[side.File].Exists() }
