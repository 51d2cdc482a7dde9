package record

// This file turns events and reports into text for people.

import (
	"encoding/json"
	"fmt"
	"strings"
)

// Bounds on lines, in characters.
const (
	maxCallLength     = 100  // a tool call
	maxStatusLength   = 300  // a line of progress, a heading in a log, or a path
	maxFunctionLength = 400  // a function's row in a report
	maxDetailLength   = 2000 // a summary, a witness or a note in a report
)

// String returns the call in one line: the tool, and what it is used on.
func (c Call) String() string {
	var args struct{ Command, Pattern, Path string }
	_ = json.Unmarshal([]byte(c.Arguments), &args) // bad arguments are reported to the model
	target := strings.TrimSpace(args.Command + args.Pattern + " " + args.Path)
	return OneLine(strings.TrimSpace(c.Name+" "+target), maxCallLength)
}

// String returns the tokens, the share of the input that was cached, and any cost.
func (u Usage) String() string {
	percentCached := 100 * u.Cached / max(u.Input, 1)
	text := fmt.Sprintf("%d tokens in (%d%% cached), %d out", u.Input, percentCached, u.Output)
	if u.Cost > 0 {
		text += fmt.Sprintf(", costing %.4f", u.Cost)
	}
	return text
}

// Text returns the report for a reader, verdict first.
func (r Report) Text() string {
	var b strings.Builder
	fmt.Fprintf(&b, "Verdict: %s (snapshot %.12s)\n", r.Verdict, r.Snapshot)
	for _, c := range r.Checks {
		fmt.Fprintf(&b, "  %-8s %-10s %s\n", c.Name, c.Verdict, OneLine(c.Summary, maxDetailLength))
		for line := range strings.Lines(strings.TrimRight(c.Log, "\n")) {
			fmt.Fprintf(&b, "      %s\n", strings.TrimRight(line, "\r\n"))
		}
	}
	b.WriteString(r.rowsText())
	for i, w := range r.Witnesses {
		label := "Witness"
		if len(r.Witnesses) > 1 {
			label = fmt.Sprint("Witness ", i+1) // for `vouch accept`
		}
		if w.Edge {
			label += " (edge)"
		}
		fmt.Fprintf(&b, "%s: %s\n", label, OneLine(w.Text, maxDetailLength))
		for _, command := range w.Commands {
			fmt.Fprintf(&b, "    %s\n", command)
		}
	}
	for _, note := range r.Notes {
		fmt.Fprintf(&b, "Note: %s\n", OneLine(note, maxDetailLength))
	}
	return EscapeControls(b.String())
}

// Status returns what the event says about a run's progress, in one line, or "" if it says nothing.
func (e Event) Status() string {
	switch e.Kind {
	case Progress, Warned, Compacted:
		return OneLine(e.Text, maxStatusLength)
	case Called:
		return e.Call.String()
	case Tasked:
		return tasksStatus(e.Tasks)
	case Checked:
		return OneLine(e.Report.Headline(), maxStatusLength)
	}
	return ""
}

// tasksStatus describes a Tasked event. That holds one task in its new state, or a failed task followed by those that
// it blocks, or else the whole graph.
func tasksStatus(tasks []Task) string {
	first := tasks[0]
	isOneUpdate := len(tasks) == 1 && first.State != TaskPending
	if isOneUpdate || first.State == TaskFailed {
		return OneLine(fmt.Sprintf("task %s: %s", first.ID, first.State), maxStatusLength)
	}
	return Count(len(tasks), "task") + " in the graph"
}

// LogEntry returns the event as a log shows it: a heading of one line that is safe to show, and any text that goes
// beneath. The heading is empty for an event that a log leaves out.
func (e Event) LogEntry() (heading, body string) {
	switch e.Kind {
	case Began:
		return OneLine(e.Request.Action+" "+e.Request.Path, maxStatusLength), e.Request.Text
	case Said:
		return messageEntry(e.Message)
	case Followed:
		return "reply", e.Text
	case Reverted:
		return "undone", ""
	case Checked:
		return "checked", e.Report.Text() + e.Report.phasesText()
	case Replied:
		if e.Answer.Yes {
			return "approved", e.Answer.Reason
		}
		return "denied", e.Answer.Reason
	case Entered:
		switch e.State {
		case Waiting:
			body = e.Approval.Subject
		case Errored, Paused:
			body = e.Text
		}
		return string(e.State), body
	}
	return e.Status(), ""
}

var roleHeadings = map[string]string{
	User:      "prompt",
	Assistant: "model",
	Tool:      "result",
}

func messageEntry(m *Message) (heading, body string) {
	body = m.Text
	if m.Reasoning != "" {
		body = "(thinking) " + strings.TrimSpace(m.Reasoning) + "\n" + body
	}
	if body == "" {
		return "", ""
	}
	return roleHeadings[m.Role], body
}
