package plan

import (
	"context"
	_ "embed"
	"errors"
	"strings"

	"vouch/approvals"
	"vouch/runtime/record"
	"vouch/runtime/runs"
	"vouch/runtime/turn"
	"vouch/shell"
	"vouch/shell/shadow"
)

// MaxNotes bounds the bytes of a project's notes, which every later prompt pays for.
const MaxNotes = 2000

//go:embed prompts/notes.md
var notesPrompt string

// WithNotes returns tip with what the run's tasks have learned in the project's notes.
func WithNotes(ctx context.Context, run *runs.Run, tip shadow.Snapshot) (shadow.Snapshot, error) {
	old, err := run.Text(tip, runs.NotesFile)
	if err != nil {
		return nil, err
	}
	var reports strings.Builder
	for _, t := range run.State().Tasks {
		reports.WriteString("## " + t.Title + "\n" + t.Text + "\n")
		_, events, _ := runs.LoadEvents(t.Run) // without them there is less to learn from
		command := ""
		for _, e := range events {
			if e.Kind == record.Called {
				command = e.Call.String()
			} else if e.Kind == record.Said && e.Message.Role == record.Tool && strings.HasPrefix(command, "shell ") {
				reports.WriteString(command + " => " + record.Line(shell.Cap(e.Message.Text, 120), 160) + "\n")
			}
		}
	}
	prompt := "Old notes:\n" + shell.Cap(approvals.Plain(old), MaxNotes) + "\n\nReports:\n" + shell.Cap(reports.String(), 12<<10)
	response, err := run.Ask(ctx, runs.Question{Stage: "notes", Turn: "notes", System: notesPrompt, Prompt: prompt})
	if _, isStop := errors.AsType[*turn.Stop](err); isStop || ctx.Err() != nil {
		return nil, errors.Join(err, context.Cause(ctx))
	} else if err != nil {
		run.Warn("no notes go with the proposal: " + err.Error())
	}
	notes := ""
	for line := range strings.Lines(strings.TrimSpace(response.Text) + "\n") {
		if len(notes)+len(line) <= MaxNotes && !fence.MatchString(line) {
			notes += line
		}
	}
	if said := strings.Trim(notes, ".\n "); said == "" || said == "NONE" {
		return tip, nil
	}
	return run.WithText(tip, runs.NotesFile, notes)
}
