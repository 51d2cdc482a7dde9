package translate

import (
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"vouch/approvals"
	"vouch/runtime/check"
	"vouch/runtime/compare"
	"vouch/runtime/record"
	"vouch/runtime/repair"
	"vouch/runtime/runs"
)

// An examination is what checking the source found.
type examination struct {
	Check record.Check `json:"check"` // failed if it is broken
	Notes []string     `json:"notes,omitempty"`
}

// examine checks that a source builds and gives what its own examples and the user's cases say.
func (j *job) examine(ctx context.Context, side compare.Side, functions []string) (record.Check, error) {
	c, err := compare.CheckOriginal(ctx, compare.Request{Original: side, Functions: functions, Cases: j.cases})
	if err != nil || c.Verdict != record.Passed || j.from != check.Python || !strings.Contains(j.source, ">>> ") {
		return c, err
	}
	return side.Runner.Doctests(ctx, side.Snapshot, side.File, functions)
}

// checkSource returns notes on the source's style or, if it is broken, a draft that mends it.
func (j *job) checkSource(ctx context.Context, b briefing) (notes []string, fix runs.Draft, err error) {
	if !j.Settings.Translate.SourceLint || !j.Settings.Translate.Execute || j.original.Runner.Program(j.from.Program) == "" {
		return nil, fix, nil
	}
	found, err := runs.Stage(j.Run, "source", func() (e examination, err error) {
		if _, err := j.Runner(); errors.As(err, new(*approvals.Denied)) {
			return e, nil
		} else if err != nil {
			return e, err
		}
		j.Progress("checking the source")
		if e.Check, err = j.examine(ctx, j.original, b.Names); err != nil || e.Check.Verdict == record.Failed {
			return e, err
		}
		findings, err := j.original.Runner.Findings(ctx, j.original.Snapshot, j.original.File)
		if len(findings) > 0 {
			e.Notes = []string{fmt.Sprintf("the source has %s, such as %s", record.Count(len(findings), "lint finding"), findings[0])}
		}
		return e, err
	})
	if err != nil || found.Check.Verdict != record.Failed {
		return found.Notes, fix, err
	}
	if j.Settings.Translate.Fix && j.original.Runner.Project.Root == j.Project.Root && len(j.source) <= maxSource {
		j.Progress("the source is broken: mending it")
		if fix, err = j.mend(ctx, b, found.Check); err != nil || len(fix.Changes) > 0 {
			return nil, fix, err
		}
	}
	return nil, fix, fmt.Errorf("%s is broken, so it is not translated: %s. Mend it, or set translate.source_lint = false",
		path.Base(j.original.File), record.Line(found.Check.Summary+": "+found.Check.Log, 400))
}

// mend has the model fix the source. That is a proposal of its own: the user should see it apart from any translation.
func (j *job) mend(ctx context.Context, b briefing, broken record.Check) (runs.Draft, error) {
	b.Source, b.File, b.To = j.source, j.original.File, b.From
	draft, err := repair.Loop(ctx, j.Run, "mend", j.attempts(), func(ctx context.Context, a repair.Attempt) (draft runs.Draft, err error) {
		if b.Feedback = a.Feedback; a.Feedback == "" {
			b.Feedback = repair.Feedback(record.Report{Checks: []record.Check{broken}})
		}
		response, err := j.Ask(ctx, runs.Question{Stage: a.Stage, Turn: a.Turn, System: "You mend broken " + b.From + ".", Prompt: b.prompt("mend")})
		code := parseReply(response.Text, append([]string{j.from.Name, j.from.Extensions[0][1:]}, "")...).code
		if err != nil || code == "" || response.Cut {
			return draft, err
		}
		tip, err := j.write(j.Base, map[string]string{b.File: code})
		draft.Changes = j.Base.Diff(tip)
		return draft, err
	})
	draft.Report.Notes = append(draft.Report.Notes, "before: "+broken.Summary+": "+broken.Log)
	return draft, err
}

// checkFix checks a mended source. It never passes, so that --apply does not take it for the translation.
func (j *job) checkFix(ctx context.Context, draft runs.Draft) (runs.Draft, error) {
	side := j.original
	side.Snapshot = j.Base.With(draft.Changes...)
	c, err := j.examine(ctx, side, nil)
	if err != nil {
		return draft, err
	}
	checks := []record.Check{c}
	if c.Verdict != record.Failed {
		more, err := side.Runner.Changes(ctx, j.Base, side.Snapshot, check.Options{Progress: j.Progress})
		if err != nil {
			return draft, err
		}
		checks = slices.Concat(checks, more)
	}
	why := path.Base(side.File) + " is broken. This mends it and translates nothing: apply it, then translate again"
	draft.Report = record.Judge(append([]record.Check{{Name: record.Lint, Verdict: record.Caveats, Summary: why}}, checks...))
	return draft, nil
}
