package runs

import (
	"strings"
	"sync"

	"vouch/approvals"
	"vouch/runtime/record"
	"vouch/shell"
)

// A Block is one piece of a run's log, as an editor shows it. Its text is inert.
type Block struct {
	Kind  string `json:"kind"` // prompt, thinking, answer, tool, output, result, diff, verdict or status
	Title string `json:"title"`
	Text  string `json:"text"`
}

const maxBlock = 32 << 10

// Blocks returns the log of a run's events from the one numbered from.
func Blocks(run record.Run, events []record.Event, from int) (blocks []Block) {
	blocks = []Block{}
	streamed := false
	for i, e := range events {
		add := func(kind, title, text string) {
			if i >= from && (text != "" || kind == "status" || kind == "tool") && title != "" {
				blocks = append(blocks, Block{kind, title, record.Inert(shell.Cap(text, maxBlock))})
			}
		}
		switch heading, body := e.Entry(); {
		case e.Kind == record.Called:
			add("tool", heading, e.Call.Arguments)
			streamed = false
		case e.Kind == record.Output:
			add("output", "output", e.Text)
			streamed = true
		case e.Kind == record.Checkpoint:
			if i >= from && !e.Whole {
				diff, _ := approvals.Diff(Project(run.Base.Scope).Store, e.Changes) // a review would say what is wrong
				add("diff", "diff", maskDiff(run, diff))
			}
		case e.Kind == record.Checked:
			add("verdict", string(e.Report.Verdict), body)
		case e.Kind != record.Said:
			add("status", heading, body)
		case e.Message.Role == record.Assistant:
			add("thinking", "thinking", e.Message.Reasoning)
			add("answer", "model", e.Message.Text)
		case e.Message.Role == record.User:
			add("prompt", heading, body)
		case streamed:
			add("result", heading, body[strings.LastIndex(body, "\n[")+1:])
			streamed = false
		default:
			add("result", heading, body)
		}
	}
	return blocks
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
