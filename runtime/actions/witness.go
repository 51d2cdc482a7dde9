package actions

// This file makes the request that repairs a port for a witness of a comparison.

import (
	"os"

	"vouch/runtime/compare/ports"
	"vouch/runtime/lang"
	"vouch/runtime/record"
	"vouch/runtime/runs"
)

// FixOf returns the request that has the model fix a witness in a port that is in the project. It returns false for the
// witness of a draft, of a port that only an adapter fits, and of a folder whose layout is not vouch's.
func FixOf(run record.Run, w record.Witness) (record.Request, bool) {
	compared := run.Request
	from, to := lang.Of(compared.Path), lang.Of(runs.WitnessPath(run, w))
	if compared.Action != Compare || compared.Adapter != "" || !to.IsTarget() || from == to {
		return record.Request{}, false
	}
	if isOfFiles := from != nil && lang.Of(compared.Other) != nil; !isOfFiles && !isRecorded(run) {
		return record.Request{}, false
	}
	fix := record.Request{Action: Translate, Path: compared.Path, Other: compared.Other, To: to.Name}
	fix.Text = w.WithCommands()
	fix.Cases = string(w.Case)
	return fix, true
}

func isRecorded(run record.Run) bool {
	scope := run.Base.Scope
	var p ports.Port
	p.Original, _ = scope.Rel(run.Request.Path)
	p.Port, _ = scope.Rel(run.Request.Other)
	_, err := os.Stat(scope.Abs(p.File()))
	return err == nil
}
