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

// MaxNotes bounds the bytes of a project's notes, because they go into every later prompt.
const MaxNotes = 2000

// Bounds on what the model is shown when it writes the notes.
const (
	maxReportsBytes = 12 << 10 // the reports of all tasks
	maxOutputBytes  = 120      // the output of one command
	maxOutputLine   = 160      // the same in characters, with the mark of what was cut
)

//go:embed prompts/notes.md
var notesPrompt string

// WithNotes asks the model to update the project's notes with what the run's tasks have learned, and returns tip with
// the new notes in it. If the model fails or has nothing to add, it returns tip as it is.
func WithNotes(ctx context.Context, run *runs.Run, tip shadow.Snapshot) (shadow.Snapshot, error) {
	old, err := run.Text(tip, runs.NotesFile)
	if err != nil {
		return nil, err
	}
	var reports strings.Builder
	for _, task := range run.State().Tasks {
		writeTaskReport(&reports, task)
	}
	prompt := "Old notes:\n" + shell.Truncate(approvals.Plain(old), MaxNotes) +
		"\n\nReports:\n" + shell.Truncate(reports.String(), maxReportsBytes)
	response, err := run.Ask(ctx, runs.Question{Stage: "notes", Turn: "notes", System: notesPrompt, Prompt: prompt})
	if errors.As(err, new(*turn.Stop)) || ctx.Err() != nil {
		return nil, errors.Join(err, context.Cause(ctx))
	}
	if err != nil {
		run.Warn("no notes go with the proposal: " + err.Error())
	}
	notes := notesIn(response.Text)
	if notes == "" {
		return tip, nil
	}
	return run.WithText(tip, runs.NotesFile, notes)
}

// writeTaskReport writes a task's summary, and each shell command that it ran with a little of the output.
func writeTaskReport(report *strings.Builder, task record.Task) {
	report.WriteString("## " + task.Title + "\n" + task.Text + "\n")
	_, events, _ := runs.LoadEvents(task.Run) // if the journal cannot be read, the summary is enough
	lastCall := ""
	for _, event := range events {
		if event.Kind == record.Called {
			lastCall = event.Call.String()
		}
		isToolResult := event.Kind == record.Said && event.Message.Role == record.Tool
		if isToolResult && strings.HasPrefix(lastCall, "shell ") {
			output := record.OneLine(shell.Truncate(event.Message.Text, maxOutputBytes), maxOutputLine)
			report.WriteString(lastCall + " => " + output + "\n")
		}
	}
}

// notesIn returns the lines of the model's reply that fit in MaxNotes, without any fences. It returns "" if the reply
// says that nothing was learned.
func notesIn(reply string) string {
	notes := ""
	for line := range strings.Lines(strings.TrimSpace(reply) + "\n") {
		if len(notes)+len(line) <= MaxNotes && !fenceLine.MatchString(line) {
			notes += line
		}
	}
	if content := strings.Trim(notes, ".\n "); content == "" || content == "NONE" {
		return ""
	}
	return notes
}
