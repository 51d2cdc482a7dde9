// Package translate is the pipeline of a translation. It knows no language.
//
// The source is divided into parts. A file, or a selection in it, is one part; a package has one for each
// module, or for each fragment of a large one. Every part goes the same way:
//
//	brief the model -> take the code from its reply -> fit that into the project -> check -> repair
//
// The one part of a file is translated in the run itself. The parts of a package are tasks, in the order of
// their imports, and each is checked with those that it needs. Either way the whole is then built, compared
// with the original and given tests, and a failure goes back to the part that is to blame.
package translate

import (
	"cmp"
	"context"
	"errors"

	"vouch/runtime/lang"
	"vouch/runtime/record"
	"vouch/runtime/repair"
	"vouch/runtime/runs"
)

// Recipe returns the recipe that translates Request.Path, or part of it, into Request.To.
func Recipe() runs.Recipe {
	var siblings []string
	for _, l := range lang.Where((*lang.Language).IsTarget) {
		siblings = append(siblings, "*"+l.Extensions[0])
		siblings = append(siblings, l.Conventions.Manifests...)
	}
	return runs.Recipe{Make: translate, Check: checkDraft, PromptFiles: firstFiles, Siblings: siblings}
}

func translate(ctx context.Context, run *runs.Run) (runs.Draft, error) {
	j, err := newJob(ctx, run)
	if err != nil {
		return runs.Draft{}, err
	}
	if j.pkg != nil {
		return j.translatePackage(ctx)
	}
	return j.translateFile(ctx)
}

// translateFile checks the source, and then translates its one part.
func (j *job) translateFile(ctx context.Context) (runs.Draft, error) {
	own, err := j.filePart()
	if err != nil {
		return runs.Draft{}, err
	}
	if own.isUpdate && own.changed == nil && j.State().FollowUp.N == 0 {
		return runs.Draft{Answer: j.upToDate()}, nil
	}
	if err := j.requireToolchains(); err != nil {
		return runs.Draft{}, err
	}
	if _, err := j.Model(ctx); err != nil {
		return runs.Draft{}, err
	}
	if fix, err := j.checkSource(ctx, own); err != nil || len(fix.Changes) > 0 {
		return fix, err
	}
	draft, err := j.translatePart(ctx, j.Run, own)
	if err != nil {
		return draft, err
	}
	if len(draft.Changes) == 0 {
		draft.Answer = "The translation is the same as " + own.place.File + "."
		return draft, nil
	}
	notes, err := j.lintSource(ctx)
	draft.Report.Notes = append(notes, draft.Report.Notes...)
	return draft, err
}

// translatePart makes attempts at one part in a run, which is the job's own or a task of it.
func (j *job) translatePart(ctx context.Context, run *runs.Run, own part) (runs.Draft, error) {
	var try repair.TryFunc = func(ctx context.Context, a repair.Attempt) (runs.Draft, error) {
		return j.attempt(ctx, attempt{Attempt: a, run: run, part: own, onto: run.Base})
	}
	if j.pkg == nil {
		try = j.closingGaps(try)
	}
	draft, err := repair.Loop(ctx, run, "translate", j.attempts(), try)
	if err == nil && len(draft.Changes) == 0 && draft.Report.Verdict == record.Failed {
		why := cmp.Or(draft.Report.Checks[0].Summary, "the model gave no code")
		return draft, errors.New(why + ": a stronger model may help")
	}
	return draft, err
}
