package turn

// This file keeps a conversation within the model's context window.
//
// When a request grows too large, the oldest steps are replaced by a digest of a line or two each, which is appended
// to the first message. That message, the task, is always kept. No model writes the digest: it follows from the history
// and the number of messages kept, so replaying the journal gives the same history again.

import (
	"fmt"
	"slices"
	"strings"

	"vouch/runtime/model"
	"vouch/runtime/record"
	"vouch/shell"
)

const digestHeading = "\n\n[Earlier steps, in short. Your edits are in the files; read again what you need.]\n"

// Bounds on a digest, and on what it keeps of each message.
const (
	maxDigestBytes        = 3000
	maxDigestUserBytes    = 1000
	maxDigestAssistantLen = 300
	maxDigestResultBytes  = 100
	maxDigestResultLen    = 160 // in characters, with the mark of what was cut
)

// requestPercent is the share of the window that a request may fill. The rest is left for the reply.
const requestPercent = 85

// maxRequestSize returns how many bytes a request may have.
func (t *Turn) maxRequestSize() int {
	return t.Window * model.BytesPerToken * requestPercent / 100
}

// Compacted returns history as it is after a Compacted event: the first message with a digest of those that are
// dropped, and then the last keep messages.
func Compacted(history []record.Message, keep int) []record.Message {
	firstKept := max(1, len(history)-keep)
	first := history[0]
	task, digest, _ := strings.Cut(first.Text, digestHeading) // an earlier compaction may have left a digest
	for _, m := range history[1:firstKept] {
		digest += summarize(m)
	}
	first.Text = task + digestHeading + shell.Truncate(digest, maxDigestBytes)
	return append([]record.Message{first}, history[firstKept:]...)
}

// summarize returns a message's lines in a digest.
func summarize(m record.Message) string {
	summary := ""
	switch {
	case m.Role == record.User:
		summary = "The user said: " + shell.Truncate(m.Text, maxDigestUserBytes) + "\n"
	case m.Role == record.Assistant && m.Text != "":
		summary = "You said: " + record.OneLine(m.Text, maxDigestAssistantLen) + "\n"
	case m.Role == record.Tool:
		summary = "  result: " + record.OneLine(shell.Truncate(m.Text, maxDigestResultBytes), maxDigestResultLen) + "\n"
	}
	for _, call := range m.Calls {
		summary += "You called: " + call.String() + "\n"
	}
	return summary
}

// fitHistory sets the request's messages to the history, which it compacts first if the request would be too large.
func (t *Turn) fitHistory(req *model.Request) error {
	req.Messages = t.historyWithCappedResults()
	if t.Window <= 0 || req.Size() <= t.maxRequestSize() {
		return nil
	}
	keep := t.messagesToKeep(*req)
	dropped := len(t.History) - 1 - keep
	if dropped <= 0 {
		return nil
	}
	t.History = Compacted(t.History, keep)
	req.Messages = t.historyWithCappedResults()
	text := fmt.Sprintf("compacting %s to fit the model's window", record.Count(dropped, "message"))
	return t.Emit(record.Event{Kind: record.Compacted, Keep: keep, Text: text})
}

// messagesToKeep returns how many of the latest messages to keep so that the request shrinks to half of its limit, or
// as near to that as it can. Compacting much at once, and so seldom, keeps the start of the prompt the same for longer,
// which lets the provider cache it.
func (t *Turn) messagesToKeep(req model.Request) int {
	target := t.maxRequestSize() / 2
	size := req.Size() + maxDigestBytes
	keep := len(req.Messages) - 1
	for i := 1; i < len(req.Messages); i++ {
		// What is kept must begin with a message of the model's, so that no call is parted from its result.
		if req.Messages[i].Role == record.Assistant {
			keep = len(req.Messages) - i
			if size <= target {
				break
			}
		}
		size -= model.SizeOf(req.Messages[i])
	}
	return keep
}

// historyWithCappedResults returns a copy of the history in which no tool's result takes more than a quarter of a
// request. A result may have been made while the window was believed to be larger.
func (t *Turn) historyWithCappedResults() []record.Message {
	history := slices.Clone(t.History)
	if t.Window <= 0 {
		return history
	}
	limit := t.maxRequestSize() / 4
	for i, m := range history {
		if m.Role == record.Tool && len(m.Text) > limit {
			history[i].Text = shell.Truncate(m.Text, limit)
		}
	}
	return history
}
