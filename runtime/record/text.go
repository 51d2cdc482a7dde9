package record

import (
	"encoding/json"
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Inert spells out the characters of text that a terminal or editor would obey
// or that reorder what is read. Newlines, tabs and CRLF stay.
func Inert(text string) string {
	var b strings.Builder
	for i, r := range text {
		switch {
		case r == '\n' || r == '\t' || strings.HasPrefix(text[i:], "\r\n"):
			b.WriteRune(r)
		case r == utf8.RuneError && !strings.HasPrefix(text[i:], "\uFFFD"), r < 0x80 && unicode.IsControl(r):
			fmt.Fprintf(&b, `\x%02x`, text[i])
		case unicode.In(r, unicode.Cc, unicode.Bidi_Control, unicode.Zl, unicode.Zp):
			fmt.Fprintf(&b, `\u%04x`, r)
		default:
			b.WriteRune(r)
		}
	}
	return b.String()
}

// Line returns text as one inert line of at most limit characters.
func Line(text string, limit int) string {
	if strings.ContainsAny(text, "\n\t") {
		text = strings.Join(strings.Fields(text), " ")
	}
	if runes := []rune(text); len(runes) > limit {
		text = string(runes[:limit-1]) + "…"
	}
	return Inert(text)
}

// Count returns "1 thing" or "n things".
func Count(n int, thing string) string {
	if n != 1 {
		thing += "s"
	}
	return fmt.Sprint(n, " ", thing)
}

// String returns the call in one line: the tool, and what it is used on.
func (c Call) String() string {
	var args struct{ Command, Pattern, Path string }
	_ = json.Unmarshal([]byte(c.Arguments), &args) // bad arguments are reported to the model
	return Line(strings.TrimSpace(c.Name+" "+strings.TrimSpace(args.Command+args.Pattern+" "+args.Path)), 100)
}

// Status returns what the event says about a run's progress, in one line, or
// "" if it says nothing.
func (e Event) Status() string {
	switch e.Kind {
	case Progress, Warned, Compacted:
		return Line(e.Text, 300)
	case Called:
		return e.Call.String()
	case Tasked:
		if t := e.Tasks[0]; t.State != Pending && (len(e.Tasks) == 1 || t.State == Broken) {
			return Line(fmt.Sprintf("task %s: %s", t.ID, t.State), 300)
		}
		return Count(len(e.Tasks), "task") + " in the graph"
	case Checked:
		return Line(e.Report.Headline(), 300)
	}
	return ""
}

// Text returns the report for a reader, verdict first.
func (r Report) Text() string {
	var b strings.Builder
	fmt.Fprintf(&b, "Verdict: %s (snapshot %.12s)\n", r.Verdict, r.Snapshot)
	for _, c := range r.Checks {
		fmt.Fprintf(&b, "  %-8s %-10s %s\n", c.Name, c.Verdict, Line(c.Summary, 2000))
		for line := range strings.Lines(strings.TrimRight(c.Log, "\n")) {
			fmt.Fprintf(&b, "      %s\n", strings.TrimRight(line, "\r\n"))
		}
	}
	for _, f := range r.Functions {
		fmt.Fprintf(&b, "    %-12s %s\n", f.State, Line(f.File+": "+f.Name+": "+f.Text, 400))
	}
	for _, w := range r.Witnesses {
		label := "Witness"
		if w.Edge {
			label = "Witness (edge)"
		}
		fmt.Fprintf(&b, "%s: %s\n", label, Line(w.Text, 2000))
	}
	for _, note := range r.Notes {
		fmt.Fprintf(&b, "Note: %s\n", Line(note, 2000))
	}
	return Inert(b.String())
}

// String returns the tokens, the share of the input that was cached, and any cost.
func (u Usage) String() string {
	text := fmt.Sprintf("%d tokens in (%d%% cached), %d out", u.Input, 100*u.Cached/max(u.Input, 1), u.Output)
	if u.Cost > 0 {
		text += fmt.Sprintf(", costing %.4f", u.Cost)
	}
	return text
}

// Fence returns text as a fenced block of Markdown that nothing in it can close. Nothing gives nothing.
func Fence(tag, text string) string {
	if text == "" {
		return ""
	}
	fence := "```"
	for strings.Contains(text, fence) {
		fence += "`"
	}
	return fence + tag + "\n" + strings.TrimRight(text, "\n") + "\n" + fence
}

// Entry returns the event as a log shows it: one inert line, and any text that
// goes beneath. An event that only keeps the books has no heading.
func (e Event) Entry() (heading, body string) {
	switch e.Kind {
	case Began:
		return Line(e.Request.Action+" "+e.Request.Path, 300), e.Request.Text
	case Said:
		if heading = map[string]string{User: "prompt", Assistant: "model", Tool: "result"}[e.Message.Role]; e.Message.Reasoning != "" {
			body = "(thinking) " + strings.TrimSpace(e.Message.Reasoning) + "\n"
		}
		if body += e.Message.Text; body == "" {
			return "", ""
		}
		return heading, body
	case Followed:
		return "reply", e.Text
	case Reverted:
		return "undone", ""
	case Checked:
		return "checked", e.Report.Text()
	case Replied:
		return map[bool]string{true: "approved", false: "denied"}[e.Answer.Yes], e.Answer.Reason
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
