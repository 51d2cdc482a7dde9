package actions

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"vouch/runtime/check"
	"vouch/runtime/compare"
	"vouch/runtime/record"
	"vouch/runtime/repair"
	"vouch/runtime/runs"
	"vouch/shell/shadow"
)

// do follows the user's instruction.
func do(ctx context.Context, run *runs.Run) (runs.Draft, error) {
	return change(ctx, run, instructionOf(run))
}

// instructionOf returns the user's words, with where they stand or what they are about.
func instructionOf(run *runs.Run) string {
	r, file := run.Request, run.File(run.Request.Path)
	if r.Line == 0 {
		return r.Text
	}
	lines := strings.Split(check.TextOf(run.Project, run.Base[file]), "\n")
	if text, _ := Instruction(lines[min(r.Line, len(lines))-1]); text == r.Text {
		return fmt.Sprintf("Do what the comment at line %d of %s says: %s", r.Line, file, r.Text)
	}
	return r.Text + "\n\nThe user is looking at " + where(run) + "."
}

// where names the part of the project that the user pointed at.
func where(run *runs.Run) string {
	switch r, file := run.Request, run.File(run.Request.Path); {
	case r.EndLine > 0:
		return fmt.Sprintf("lines %d to %d of %s", r.Line, r.EndLine, file)
	case r.Line > 0:
		return fmt.Sprintf("the code around line %d of %s", r.Line, file)
	case file == ".":
		return "the project"
	default:
		return file
	}
}

// change has the model carry out a task with its tools, and repair what fails.
func change(ctx context.Context, run *runs.Run, task string) (runs.Draft, error) {
	return repair.Loop(ctx, run, "change", run.Settings.Limits.Attempts, func(ctx context.Context, a repair.Attempt) (draft runs.Draft, err error) {
		q := runs.Question{Stage: a.Stage, Turn: a.Turn, System: systemPrompt, Tools: true, Changes: a.Last.Changes}
		if q.Prompt = "The checks of your change failed. Find the cause and mend it.\n\n" + a.Feedback; a.Feedback == "" {
			q.Prompt = requestPrompt(run, task+"\n"+run.State().FollowUp.Text)
		} else if a.Reply {
			q.Prompt = strings.Join(append(mentionedFiles(run, a.Feedback), a.Feedback), "\n\n")
		}
		response, err := run.Ask(ctx, q)
		draft.Changes, draft.Answer, draft.Basis = response.Changes, response.Text, a.Last.Basis
		if err != nil || len(draft.Changes) == 0 {
			return draft, err
		}
		return withoutInstruction(run, draft)
	})
}

// withoutInstruction takes the comment that asked for a change out of it.
func withoutInstruction(run *runs.Run, draft runs.Draft) (runs.Draft, error) {
	tip, file := run.Base.With(draft.Changes...), run.File(run.Request.Path)
	text, err := run.Text(tip, file)
	lines := slices.Collect(strings.Lines(text))
	for i, line := range lines {
		body := strings.TrimRight(line, "\r\n")
		if instruction, code := Instruction(body); instruction != "" && instruction == run.Request.Text && run.Request.Line > 0 && err == nil {
			if lines[i] = code + line[len(body):]; code == "" {
				lines[i] = ""
			}
			tip, err = run.WithText(tip, file, strings.Join(lines, ""))
			break
		}
	}
	draft.Changes = run.Base.Diff(tip)
	return draft, err
}

// checkChanges formats a draft, and runs the project's checks on it.
func checkChanges(ctx context.Context, run *runs.Run, draft runs.Draft) (runs.Draft, error) {
	runner, err := run.Runner()
	if err != nil {
		return draft, err
	}
	tip, formatted := run.Base.With(draft.Changes...), []record.Check(nil)
	if !draft.Final {
		if tip, formatted, err = runner.Format(ctx, run.Base, tip); err != nil {
			return draft, err
		}
	}
	draft.Changes = run.Base.Diff(tip)
	for _, c := range draft.Changes {
		if !c.Old.Exists() && draft.Main == "" {
			draft.Main = c.Path
		}
	}
	if !draft.Final && len(draft.Changes) > 0 {
		if err := run.Offer(draft); err != nil {
			return draft, err
		}
	}
	options := check.Options{Progress: run.Progress}
	checks, err := runner.Changes(ctx, run.Base, tip, options)
	if err == nil && !draft.Final && slices.ContainsFunc(checks, func(c record.Check) bool { return check.LacksPackage.MatchString(c.Log) }) {
		var installs []record.Check
		before := tip
		if tip, installs, err = provide(ctx, run, runner, tip); err == nil && (installs != nil || len(before.Diff(tip)) > 0) {
			formatted = append(formatted, installs...)
			checks, err = runner.Changes(ctx, run.Base, tip, options)
		}
	}
	draft.Changes, draft.Report = run.Base.Diff(tip), record.Judge(append(formatted, checks...))
	return draft, err
}

// maxProvided bounds the changed files whose imports are looked at.
const maxProvided = 8

// provide installs what the changed files import, and returns tip with the go.mod that it then has.
func provide(ctx context.Context, run *runs.Run, runner *check.Runner, tip shadow.Snapshot) (shadow.Snapshot, []record.Check, error) {
	var sides []*compare.Side
	for _, c := range run.Base.Diff(tip) {
		if c.New.Exists() && check.LanguageOf(c.Path) != nil && len(sides) < maxProvided {
			sides = append(sides, &compare.Side{Runner: runner, Snapshot: tip, File: c.Path})
		}
	}
	installs, err := run.Provide(ctx, sides...)
	provided := tip
	for _, side := range sides {
		provided = provided.With(tip.Diff(side.Snapshot)...)
	}
	return provided, installs, err
}
