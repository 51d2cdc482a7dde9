package translate

// A file is checked before it is translated. If it is broken, the run proposes a fix for it instead:
// the user should see that change apart from any translation.

import (
	"context"
	"errors"
	"fmt"
	"path"

	"vouch/approvals"
	"vouch/runtime/check"
	"vouch/runtime/compare"
	"vouch/runtime/record"
	"vouch/runtime/repair"
	"vouch/runtime/runs"
)

// examine checks that a source builds, and gives what its own examples and the user's cases say.
func (j *job) examine(ctx context.Context, side compare.Side, functions []string) (record.Check, error) {
	c, err := compare.CheckOriginal(ctx, compare.Request{Original: side, Functions: functions, Cases: j.cases})
	if err != nil || c.Verdict != record.Passed {
		return c.Masked(j.Mask), err
	}
	failure, isWrong, err := check.Examples(ctx, side.Host, side.Snapshot, side.File, functions)
	if isWrong {
		c = failure
	}
	return c.Masked(j.Mask), err
}

// looksAtSource reports whether the source is checked at all. The error is the gate's.
func (j *job) looksAtSource() (bool, error) {
	settings := j.Settings.Translate
	if !settings.SourceLint || !settings.Execute || j.original.Host.Program(j.from.Program) == "" {
		return false, nil
	}
	_, err := j.Host()
	if errors.As(err, new(*approvals.Denied)) {
		return false, nil
	}
	return err == nil, err
}

// checkSource returns a draft that fixes the source, if that is broken.
func (j *job) checkSource(ctx context.Context, own part) (fix runs.Draft, err error) {
	if looks, err := j.looksAtSource(); !looks {
		return fix, err
	}
	found, err := runs.Stage(j.Run, "source", func() (record.Check, error) {
		j.Progress("checking the source")
		c, err := j.examine(ctx, j.original, own.selected())
		if err != nil || c.Verdict == record.Passed || !j.HasPartialBase() {
			return c, err
		}
		// What it lacks may be in the rest of the project.
		if err := j.complete(ctx); err != nil {
			return c, err
		}
		return j.examine(ctx, j.original, own.selected())
	})
	if err != nil || found.Verdict != record.Failed {
		return fix, err
	}
	isInProject := j.original.Host.Project.Root == j.Project.Root
	if j.Settings.Translate.Fix && isInProject && len(j.source()) <= maxSource {
		j.Progress("the source is broken: fixing it")
		if fix, err = j.fixSource(ctx, found); err != nil || len(fix.Changes) > 0 {
			return fix, err
		}
	}
	const maxReason = 400
	return fix, fmt.Errorf("%s is broken, so it is not translated: %s. Fix it, or set translate.source_lint = false",
		path.Base(j.original.File), record.OneLine(found.Summary+": "+found.Log, maxReason))
}

// lintSource returns a note on the source's style. That blocks nothing, so the model does not wait for it.
func (j *job) lintSource(ctx context.Context) ([]string, error) {
	if looks, err := j.looksAtSource(); !looks {
		return nil, err
	}
	return runs.Stage(j.Run, "style", func() ([]string, error) {
		findings, err := check.Findings(ctx, j.original.Host, j.original.Snapshot, j.original.File)
		if len(findings) == 0 {
			return nil, err
		}
		count := record.Count(len(findings), "lint finding")
		return []string{"the source has " + count + ", such as " + j.Mask(findings[0])}, err
	})
}

// fixSource has the model fix the source.
func (j *job) fixSource(ctx context.Context, broken record.Check) (runs.Draft, error) {
	try := func(ctx context.Context, a repair.Attempt) (draft runs.Draft, err error) {
		b := briefing{"source": record.Fence(j.from.Name, j.source()), "file": j.original.File, "feedback": a.Feedback}
		if a.Feedback == "" {
			b["feedback"] = repair.Feedback(record.Report{Checks: []record.Check{broken}})
		}
		system := "You fix broken " + j.from.Title + "."
		question := runs.Question{Stage: a.Stage, Turn: a.Turn, System: system, Prompt: b.prompt("source")}
		response, err := j.Ask(ctx, question)
		code := parseReply(response.Text, targetOf(j.from).Prompt()).code
		if err != nil || code == "" || response.Cut {
			return draft, err
		}
		tip, err := j.write(j.Base, map[string]string{j.original.File: code})
		draft.Changes = j.Base.Diff(tip)
		return draft, err
	}
	// The loop's name is in stored journals.
	draft, err := repair.Loop(ctx, j.Run, "mend", j.attempts(), try)
	draft.Report.Notes = append(draft.Report.Notes, "before: "+broken.Summary+": "+broken.Log)
	return draft, err
}

// checkSourceFix checks a fixed source. It never passes, so that --apply does not take it for the translation.
func (j *job) checkSourceFix(ctx context.Context, draft runs.Draft) (runs.Draft, error) {
	side := j.original
	side.Snapshot = j.Base.With(draft.Changes...)
	c, err := j.examine(ctx, side, nil)
	if err != nil {
		return draft, err
	}
	why := path.Base(side.File) + " is broken. This fixes it and translates nothing: apply it, then translate again"
	checks := []record.Check{{Name: record.Lint, Verdict: record.Caveats, Summary: why}, c}
	if c.Verdict != record.Failed {
		more, err := check.Changes(ctx, side.Host, j.Base, side.Snapshot, check.Options{Progress: j.Progress})
		if err != nil {
			return draft, err
		}
		checks = append(checks, more...)
	}
	draft.Report = record.Judge(checks)
	return draft, nil
}
