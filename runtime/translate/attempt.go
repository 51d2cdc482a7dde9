package translate

import (
	"cmp"
	"context"
	"path"
	"slices"
	"strings"

	"vouch/runtime/lang"
	"vouch/runtime/record"
	"vouch/runtime/repair"
	"vouch/runtime/runs"
	"vouch/runtime/workspace"
	"vouch/shell/shadow"
)

// An attempt is one request for the translation of a part, or for its repair.
type attempt struct {
	repair.Attempt
	run  *runs.Run // the job's own, or a task of it
	part part
	// onto is the snapshot that the code is fitted into.
	onto shadow.Snapshot
	// fault, if set, says that the part has been translated, and what is wrong with the whole package.
	fault string
}

// attempt asks the model, and returns a draft with its code in place.
func (j *job) attempt(ctx context.Context, a attempt) (draft runs.Draft, err error) {
	if err := j.refresh(&a); err != nil {
		return draft, err
	}
	bench := &workbench{job: j, attempt: a}
	q := bench.equip(j.question(a), bench.tools()...)
	q.DraftTool = compareTool
	r, standing, err := j.askUntilSettled(ctx, a, q)
	if err != nil {
		return draft, err
	}
	if standing != nil {
		return *standing, nil
	}
	if err := j.catchUp(ctx, &a); err != nil {
		return draft, err
	}
	switch {
	case r.isCut:
		return failedDraft("the model's reply was cut off at its token limit"), nil
	case strings.TrimSpace(r.code) == "":
		return failedDraft("the model's reply held no " + j.to.Title + " code"), nil
	}
	draft, err = j.fit(a, r)
	draft.Earlier = bench.witnesses
	return draft, err
}

// catchUp gives an attempt the whole project, which decides where the code goes. Its prompt may have been made from
// the first files.
func (j *job) catchUp(ctx context.Context, a *attempt) error {
	if j.pkg != nil {
		return nil
	}
	return cmp.Or(j.complete(ctx), j.refresh(a))
}

// refresh brings the attempt at a file up to date with the run's base, which grows while the model thinks.
func (j *job) refresh(a *attempt) (err error) {
	if j.pkg == nil {
		a.onto = j.Base
		a.part, err = j.filePart()
	}
	return err
}

func failedDraft(why string) runs.Draft {
	report := record.Judge([]record.Check{{Name: record.Build, Verdict: record.Failed, Summary: why}})
	return runs.Draft{Proposal: record.Proposal{Report: report}}
}

// fit returns the draft that has the code of a reply in its place.
func (j *job) fit(a attempt, r reply) (draft runs.Draft, err error) {
	last, err := j.readBasis(a.Last.Basis)
	if err != nil {
		return draft, err
	}
	r.libraries = cmp.Or(r.libraries, last.Libraries)
	if a.part.project != nil {
		if a.onto, err = j.write(a.onto, a.part.project.Scaffold); err != nil {
			return draft, err
		}
	}
	around := j.files(a.onto)
	code := lang.Code{
		Place:     a.part.place,
		Text:      r.code,
		Others:    r.others,
		Libraries: r.libraries,
		Original:  j.originalFiles().Text(a.part.modules[0]),
		Naming:    j.naming(path.Dir(a.part.modules[0])),
		Replaces:  j.replacer(a, around),
		Part:      a.part.kind,
	}
	var files map[string]string
	a.part.place, files = j.target.Fit(j.original.Host, around, code)
	tip, err := j.write(a.onto, files)
	if err != nil {
		return draft, err
	}
	draft.Changes = a.run.Base.Diff(tip)
	if j.pkg == nil {
		draft.Main = a.part.place.File
	}
	draft.Basis, err = j.nextBasis(last, a, r)
	return draft, err
}

// replacer returns a function that tells whether a part's new code takes the place of a definition that is there.
func (j *job) replacer(a attempt, around workspace.Files) func(name string) bool {
	own := a.part
	if own.isUpdate {
		// What has not changed in the original stays as it is, unless a check has found fault with the port.
		unchanged := part{modules: own.modules, names: j.unchangedNames(own)}
		return func(name string) bool { return a.N > 1 || a.Reply || !j.defines(unchanged, name) }
	}
	// The helpers that the model has added to a whole module go with it.
	var written []string
	if own.kind == lang.WholeModule {
		for _, file := range j.filesOf(own, around) {
			for _, d := range j.to.Outline(file, around.Text(file)).Units() {
				written = append(written, d.Name)
			}
		}
	}
	return func(name string) bool {
		return j.defines(own, name) || slices.Contains(written, name)
	}
}
