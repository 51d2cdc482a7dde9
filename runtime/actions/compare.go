package actions

import (
	"cmp"
	"context"
	"errors"
	"time"

	"vouch/runtime/compare"
	"vouch/runtime/compare/match"
	"vouch/runtime/compare/ports"
	"vouch/runtime/config"
	"vouch/runtime/lang"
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
	adapter, notes := compare.Pair{Original: request.Original, Other: request.Other}.AdapterFor(run.Request)
	request.Adapter = adapter
	draft.Report, err = runComparison(ctx, run, request)
	draft.Report.Notes = append(notes, draft.Report.Notes...)
	return draft, err
}

// runComparison compares two files or folders, and installs what they lack.
func runComparison(ctx context.Context, run *runs.Run, request compare.Request) (report record.Report, err error) {
	var result compare.Result
	var installs []record.Check
	list, err := run.Ports()
	if err != nil {
		return report, err
	}
	if request.Original.Host.Project.Root != run.Project.Root {
		list = nil // the records are of pairs within one project
	}
	port := list.Find(request.Original.File, request.Other.File)
	recorded, err := recordedMaps(run, port)
	if err != nil {
		return report, err
	}
	if port != nil && request.Functions == nil {
		request.Except = port.Except
	}
	ofCommand := list.FindCommand(request.Original.File, request.Other.File)
	if owner := cmp.Or(port, ofCommand); owner != nil && !request.Replay && request.Functions == nil {
		request.Cases = append(request.Cases, compare.Proposed(owner.Cases...)...)
	}
	try := func() (_ record.Check, err error) {
		switch {
		case ofCommand != nil && request.Functions == nil:
			result, err = compare.Programs(ctx, request)
		case request.Original.IsFile():
			result, err = compare.Compare(ctx, request)
		default:
			result, err = compare.Folders(ctx, request, recorded)
		}
		return result.Check, err
	}
	request.Map, err = match.ParseMap(run.Request.Map)
	if names, isRecorded := recorded[request.Original.File]; isRecorded {
		request.Map = names
	}
	if err == nil {
		_, installs, err = run.RetryAfterInstall(ctx, try, &request.Original, &request.Other)
	}
	if _, isMapError := errors.AsType[*match.MapError](err); isMapError {
		return report, config.Setupf("%v", err)
	}
	// A package that is not installed says nothing against either side.
	if result.Check.Name == record.Build && result.Check.Cause == record.MayLackPackage {
		result.Check.Verdict = record.Unverified
	}
	report = record.Judge(append(installs, result.Check), result.Witnesses...)
	report.Functions = result.Functions
	report.Notes = result.Notes
	if run.Request.Map != "" {
		report.Notes = append(report.Notes, "compared by this map of names: "+run.Request.Map)
	}
	if len(request.Except) > 0 {
		note := ports.Dir + " leaves out the functions of " + lang.JoinWords(request.Except, "and")
		report.Notes = append(report.Notes, note)
	}
	if len(recorded) > 0 {
		report.Notes = append(report.Notes, "compared by the maps of names in "+ports.Dir)
	}
	return report, err
}

// recordedMaps returns, by the original's file, the maps of names that a pair was translated with.
// A map that the user gives takes their place.
func recordedMaps(run *runs.Run, port *ports.Port) (all map[string]match.Map, err error) {
	if port == nil || run.Request.Map != "" {
		return nil, nil
	}
	all = map[string]match.Map{}
	for file, text := range port.Maps {
		if all[file], err = match.ParseMap(text); err != nil {
			return nil, config.Setupf("%s: %v", port.File(), err)
		}
	}
	return all, nil
}

// comparisonRequest returns the two sides of a run's comparison, and its inputs.
func comparisonRequest(ctx context.Context, run *runs.Run) (r compare.Request, err error) {
	r = compare.Request{
		Seed:     run.Request.Seed,
		Replay:   run.Request.Replay,
		Starts:   run.Settings.Starts,
		Duration: time.Duration(run.Request.Seconds) * time.Second,
		Progress: run.Progress,
	}
	if run.Request.Function != "" {
		r.Functions = []string{run.Request.Function}
	}
	if r.Cases, err = compare.ParseCases(run.Request.Cases); err != nil {
		return r, config.Setupf("the cases, %v", err)
	}
	if r.Accepted, err = run.Accepted(); err != nil {
		return r, err
	}
	if r.Original, err = run.Original(ctx); err != nil {
		return r, err
	}
	r.Other = compare.Side{Snapshot: run.Base, File: run.File(run.Request.Other)}
	if r.Other.Host, err = run.Host(); err != nil {
		return r, err
	}
	if r.Original.IsFile() && len(compare.SourcesOf(r.Other, r.Original)) == 0 {
		return r, config.Setupf("cannot read %s: it is not a file, nor a folder with source files", run.Request.Other)
	}
	return r, nil
}
