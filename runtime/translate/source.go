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

// examine checks that a source builds and gives what its own examples and the user's cases say.
func (j *job) examine(ctx context.Context, side compare.Side, functions []string) (record.Check, error) {
	c, err := compare.CheckOriginal(ctx, compare.Request{Original: side, Functions: functions, Cases: j.cases})
	if err == nil && c.Verdict == record.Passed && j.from == check.Python && strings.Contains(j.source, ">>> ") {
		c, err = side.Runner.Doctests(ctx, side.Snapshot, side.File, functions)
	}
	return c.Masked(j.Mask), err
}

// looksAtSource reports whether the source is checked at all. The error is the gate's.
func (j *job) looksAtSource() (bool, error) {
	if !j.Settings.Translate.SourceLint || !j.Settings.Translate.Execute || j.original.Runner.Program(j.from.Program) == "" {
		return false, nil
	}
	_, err := j.Runner()
	if errors.As(err, new(*approvals.Denied)) {
		return false, nil
	}
	return err == nil, err
}

// checkSource returns a draft that mends the source, if that is broken.
func (j *job) checkSource(ctx context.Context, b briefing) (fix runs.Draft, err error) {
	if looks, err := j.looksAtSource(); !looks {
		return fix, err
	}
	found, err := runs.Stage(j.Run, "source", func() (record.Check, error) {
		j.Progress("checking the source")
		c, err := j.examine(ctx, j.original, b.Names)
		if err != nil || c.Verdict == record.Passed || !j.IsGlance() {
			return c, err
		} else if err := j.complete(ctx); err != nil { // what it lacks may be in the rest
			return c, err
		}
		return j.examine(ctx, j.original, b.Names)
	})
	if err != nil || found.Verdict != record.Failed {
		return fix, err
	}
	if j.Settings.Translate.Fix && j.original.Runner.Project.Root == j.Project.Root && len(j.source) <= maxSource {
		j.Progress("the source is broken: mending it")
		if fix, err = j.mend(ctx, b, found); err != nil || len(fix.Changes) > 0 {
			return fix, err
		}
	}
	return fix, fmt.Errorf("%s is broken, so it is not translated: %s. Mend it, or set translate.source_lint = false",
		path.Base(j.original.File), record.Line(found.Summary+": "+found.Log, 400))
}

// lintSource returns a note on the source's style. That blocks nothing, so the model does not wait for it.
func (j *job) lintSource(ctx context.Context) ([]string, error) {
	if looks, err := j.looksAtSource(); !looks {
		return nil, err
	}
	return runs.Stage(j.Run, "style", func() ([]string, error) {
		findings, err := j.original.Runner.Findings(ctx, j.original.Snapshot, j.original.File)
		if len(findings) == 0 {
			return nil, err
		}
		return []string{fmt.Sprintf("the source has %s, such as %s", record.Count(len(findings), "lint finding"), j.Mask(findings[0]))}, err
	})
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
