package runs

// This file turns a run's events into the blocks of its log.

import (
	"strings"
	"sync"

	"vouch/approvals"
	"vouch/runtime/record"
	"vouch/shell"
)

// A Block is one piece of a run's log, as an editor shows it. Its text has no control characters.
type Block struct {
	Kind  string `json:"kind"` // prompt, thinking, answer, tool, output, result, diff, verdict or status
	Title string `json:"title"`
	Text  string `json:"text"`
}

// maxBlock bounds the bytes of a block's text.
const maxBlock = 32 << 10

// isShown reports whether a block has anything to show. For a status or a tool call, the title is enough.
func (b Block) isShown() bool {
	return b.Title != "" && (b.Text != "" || b.Kind == "status" || b.Kind == "tool")
}

// Blocks returns the log of a run's events, from the one numbered from.
func Blocks(run record.Run, events []record.Event, from int) []Block {
	blocks := []Block{}
	streamed := false // the output of the current call has been shown as it came
	for i, e := range events {
		if i >= from {
			blocks = appendShown(blocks, blocksOf(run, e, streamed))
		}
		if e.Kind == record.Output {
			streamed = true
		} else if e.Kind == record.Called || isToolResult(e) {
			streamed = false
		}
	}
	return blocks
}

func appendShown(blocks, more []Block) []Block {
	for _, b := range more {
		if b.isShown() {
			b.Text = record.EscapeControls(shell.Truncate(b.Text, maxBlock))
			blocks = append(blocks, b)
		}
	}
	return blocks
}

func isToolResult(e record.Event) bool {
	return e.Kind == record.Said && e.Message.Role != record.Assistant && e.Message.Role != record.User
}

// blocksOf returns the blocks of one event. If the output of its call was streamed, a result does not repeat that.
func blocksOf(run record.Run, e record.Event, streamed bool) []Block {
	heading, body := e.LogEntry()
	switch {
	case e.Kind == record.Called:
		return []Block{{"tool", heading, e.Call.Arguments}}
	case e.Kind == record.Output:
		return []Block{{"output", "output", e.Text}}
	case e.Kind == record.Checkpoint && e.Whole:
		return nil
	case e.Kind == record.Checkpoint:
		diff, _ := approvals.Diff(Project(run.Base.Scope).Store, e.Changes) // a review would report the error
		return []Block{{"diff", "diff", maskDiff(run, diff)}}
	case e.Kind == record.Checked:
		return []Block{{"verdict", string(e.Report.Verdict), body}}
	case e.Kind != record.Said:
		return []Block{{"status", heading, body}}
	case e.Message.Role == record.Assistant:
		return []Block{{"thinking", "thinking", e.Message.Reasoning}, {"answer", "model", e.Message.Text}}
	case e.Message.Role == record.User:
		return []Block{{"prompt", heading, body}}
	case streamed:
		// A command's result ends with a line in brackets that says how it ended.
		ending := body[strings.LastIndex(body, "\n[")+1:]
		return []Block{{"result", heading, ending}}
	}
	return []Block{{"result", heading, body}}
}

// maskDiff masks a diff for a log. Unlike the rest, it comes from the stored files and not from the journal.
func maskDiff(run record.Run, diff string) string {
	if diff == "" {
		return ""
	}
	if _, isLearned := learnedFor.LoadOrStore(run.ID, true); !isLearned {
		learnWithheld(run.Request)
	}
	return Masker().Mask(diff)
}

// learnedFor holds the ids of the runs whose withheld files have been read for a log.
var learnedFor sync.Map
