package main

// This file has `vouch compare` without arguments, which checks the ports that a project has recorded.

import (
	"context"
	"fmt"
	"os"

	"vouch/runtime/actions"
	"vouch/runtime/compare/ports"
	"vouch/runtime/config"
	"vouch/runtime/lang"
	"vouch/runtime/record"
)

// compareRecorded compares each pair. The exit status is that of the worst verdict.
func (a *app) compareRecorded(ctx context.Context, flags comparisonFlags, reportFile string) error {
	requests, err := recordedRequests(flags)
	switch {
	case err != nil:
		return err
	case reportFile != "" && len(requests) > 1:
		return config.Setupf("--report is for one pair: name its two sides, or use `vouch report ID` for each run")
	case reportFile != "":
		return a.startAndReport(ctx, requests[0], reportFile)
	}
	results := []result{}
	worst := record.Passed
	isWaiting := false
	for _, r := range requests {
		if !a.json {
			fmt.Printf("%s and %s\n", record.EscapeControls(r.Path), record.EscapeControls(r.Other))
		}
		run, err := a.engine().Start(ctx, r)
		if !a.json {
			err = a.printRun(run, err)
			a.printNext(run)
		}
		if err != nil {
			return err
		}
		results = append(results, a.resultOf(run))
		isWaiting = isWaiting || run.State == record.Waiting
		if run.Verdict().Rank() > worst.Rank() {
			worst = run.Verdict()
		}
	}
	if a.json {
		a.printJSON(map[string]any{"runs": results})
	}
	a.status = exitStatusOfVerdict(worst)
	if isWaiting && worst != record.Failed {
		a.status = statusWaiting
	}
	return nil
}

// recordedRequests returns one for each port of the project around the current folder.
func recordedRequests(flags comparisonFlags) ([]record.Request, error) {
	dir, err := os.Getwd()
	if err != nil {
		return nil, err
	}
	scope, err := lang.FindProject(dir)
	if err != nil {
		return nil, config.Setupf("%v", err)
	}
	files := ports.FilesIn(os.DirFS(scope.Root))
	if len(files) == 0 {
		return nil, config.Setupf("%s records no port: say what to compare, as in vouch compare a.py a.go", ports.Dir)
	}
	isForOnePair := flags.request.Function+flags.casesFile+flags.mapFile+flags.request.AdapterName != ""
	if isForOnePair && len(files) > 1 {
		return nil, config.Setupf("--function, --cases, --map and --adapter are for one pair: name its two sides")
	}
	var requests []record.Request
	for _, file := range files {
		text, err := readFlagFile(scope.Abs(file))
		if err != nil {
			return nil, err
		}
		p, err := ports.Parse(file, text)
		if err != nil {
			return nil, config.Setupf("%v", err)
		}
		pairs := p.Pairs()
		if isForOnePair {
			pairs = pairs[:1]
		}
		for _, pair := range pairs {
			flags.request.Other = scope.Abs(pair[1])
			r, err := flags.requestFor(actions.Compare, scope.Abs(pair[0]))
			if err != nil {
				return nil, config.Setupf("%s: %v", file, err)
			}
			requests = append(requests, r)
		}
	}
	return requests, nil
}
