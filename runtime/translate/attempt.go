package translate

import (
	"cmp"
	"context"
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
	response, err := a.run.Ask(ctx, j.question(a))
	if err != nil {
		return draft, err
	}
	// The prompt may have been made from the first files. Where the code goes is decided by the whole project.
	if j.pkg == nil {
		if err := cmp.Or(j.complete(ctx), j.refresh(&a)); err != nil {
			return draft, err
		}
	}
	r := parseReply(response.Text, j.target.Prompt())
	switch {
	case response.Cut:
		return failedDraft("the model's reply was cut off at its token limit"), nil
	case strings.TrimSpace(r.code) == "":
		return failedDraft("the model's reply held no " + j.to.Title + " code"), nil
	}
	return j.fit(a, r)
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
	around := j.files(a.onto)
	code := lang.Code{
		Place:     a.part.place,
		Text:      r.code,
		Others:    r.others,
		Libraries: r.libraries,
		Original:  j.originalFiles().Text(a.part.modules[0]),
		Replaces:  j.replacer(a.part, around),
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
func (j *job) replacer(own part, around workspace.Files) func(name string) bool {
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
