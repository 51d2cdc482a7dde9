package translate

// This file asks the model, once, for what would close the gaps in a comparison that has found no fault. Its answer
// holds only inputs, names and an adapter. The original still says what is right, and the code stays.

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"vouch/runtime/compare/match"
	"vouch/runtime/record"
	"vouch/runtime/repair"
	"vouch/runtime/runs"
)

// closingGaps returns try with a check of each draft, and with one more where the model can add to the evidence.
func (j *job) closingGaps(try repair.TryFunc) repair.TryFunc {
	return func(ctx context.Context, a repair.Attempt) (runs.Draft, error) {
		draft, err := try(ctx, a)
		if err != nil || len(draft.Changes) == 0 || draft.Report.Verdict != "" {
			return draft, err
		}
		draft.Earlier = append(draft.Earlier, a.Witnesses...)
		checked, err := j.Check(ctx, draft)
		if err != nil || !j.Settings.Translate.Fix || !hasGaps(checked.Report) {
			return checked, err
		}
		response, err := j.Ask(ctx, j.gapsQuestion(a, checked))
		if err != nil {
			return j.withoutAnswer(ctx, checked, err)
		}
		return j.checkWithAnswer(ctx, draft, checked, parseReply(response.Text, j.target.Prompt()))
	}
}

// withoutAnswer returns a draft about whose gaps the model could not be asked, unless the run is only suspended.
func (j *job) withoutAnswer(ctx context.Context, draft runs.Draft, err error) (runs.Draft, error) {
	if repair.IsSuspension(ctx, err) {
		return draft, err
	}
	draft.Report.Notes = append(draft.Report.Notes, "the model could not be asked for more inputs: "+err.Error())
	return draft, nil
}

// checkWithAnswer checks a draft again with the inputs, names and adapter in a reply, if it has any that are new.
func (j *job) checkWithAnswer(ctx context.Context, draft, checked runs.Draft, r reply) (runs.Draft, error) {
	b, err := j.readBasis(draft.Basis)
	if err != nil {
		return checked, err
	}
	before, err := b.stored()
	if err != nil {
		return checked, err
	}
	j.addAnswer(&b, r, checked.Report)
	if draft.Basis, err = b.stored(); err != nil || bytes.Equal(draft.Basis, before) {
		return checked, err
	}
	j.Progress("checking again with the model's answer")
	again, err := j.Check(ctx, draft)
	if err != nil || len(again.Report.Witnesses) > 0 {
		return again, err
	}
	// A map that does not fit says nothing against the code, and an adapter has to earn its review.
	judged := func(d runs.Draft) int { return len(d.Report.Rows(record.Agreed, record.Differs)) }
	if r.adapter != "" && judged(again) <= judged(checked) {
		r.adapter = ""
		draft.Basis = before
		return j.checkWithAnswer(ctx, draft, checked, r)
	}
	if again.Report.Verdict == record.Failed {
		return checked, nil
	}
	return again, nil
}

// addAnswer adds to a basis what a reply has for the gaps in a report.
func (j *job) addAnswer(b *basis, r reply, report record.Report) {
	isKnown := func(line string) bool { return slices.Contains(b.Inputs, line) }
	b.Inputs = append(b.Inputs, slices.DeleteFunc(slices.Clone(r.cases), isKnown)...)
	b.Adapter = cmp.Or(r.adapter, b.Adapter)
	if j.pkg == nil {
		b.Map = cmp.Or(r.names, b.Map)
		return
	}
	names, err := match.ParseMap(r.names)
	if err != nil || r.names == "" {
		return
	}
	// The reply has one map, which is for the modules that have gaps.
	for _, f := range report.Rows(record.NotCompared, record.NotPorted) {
		b.Maps[f.File] = b.Maps[f.File].With(names)
	}
}

// gapsQuestion has one stage for all attempts, so that the model is asked once.
func (j *job) gapsQuestion(a repair.Attempt, draft runs.Draft) runs.Question {
	at := attempt{Attempt: a, run: j.Run, onto: j.Base.With(draft.Changes...)}
	if j.pkg == nil {
		at.part, _ = j.filePart() // the attempt has found it
	}
	b := j.brief(at)
	b["gaps"] = describeGaps(draft.Report)
	if slices.ContainsFunc(draft.Report.Functions, isNotCompared) && !at.part.place.Program {
		b["adapter"] = "yes"
	}
	stage := j.State().FollowUp.Stage("gaps")
	q := runs.Question{Stage: stage, Turn: a.Turn, System: b.prompt("system"), Prompt: b.prompt("gaps")}
	if j.pkg != nil {
		q.Turn = stage
	}
	bench := &workbench{job: j, attempt: at}
	return bench.equip(q, bench.originalTool())
}

// hasGaps reports whether a comparison falls short of passed, and more inputs or names might change that.
func hasGaps(report record.Report) bool {
	i := slices.IndexFunc(report.Checks, func(c record.Check) bool { return c.Name == record.Compare })
	if report.Verdict == record.Failed || i < 0 || report.Checks[i].Verdict == record.Passed {
		return false
	}
	e := report.Checks[i].Evidence
	return slices.ContainsFunc(report.Functions, isNotCompared) ||
		e != nil && e.Branches.Original.Missing()+e.Branches.Other.Missing()+e.Mutants.Missing() > 0
}

func isNotCompared(f record.FunctionResult) bool {
	return f.State == record.NotCompared || f.State == record.NotPorted
}

// describeGaps says what a report that has not failed leaves open.
func describeGaps(report record.Report) string {
	var text strings.Builder
	for _, c := range report.Checks {
		if c.Name == record.Compare || c.Verdict != record.Passed {
			fmt.Fprintf(&text, "%s: %s\n", c.Name, c.Summary)
		}
		if c.Verdict != record.Passed && c.Log != "" {
			text.WriteString(c.Log + "\n")
		}
	}
	for _, f := range report.Functions {
		if isNotCompared(f) {
			fmt.Fprintf(&text, "%s is not compared: %s\n", f.Name, f.Text)
		}
	}
	for _, w := range report.Witnesses {
		fmt.Fprintf(&text, "On %s\n", w.WithCommands())
	}
	return text.String()
}
