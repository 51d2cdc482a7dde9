package turn

import (
	"fmt"
	"slices"
	"strings"

	"vouch/runtime/model"
	"vouch/runtime/record"
	"vouch/shell"
)

// room returns how many bytes of request the model's window holds, with space left for its reply.
func (t *Turn) room() int { return t.Window * model.BytesPerToken * 85 / 100 }

// Compacted returns history as such an event leaves it: the first message
// with a digest after it, and then the last keep messages.
func Compacted(history []record.Message, keep int) []record.Message {
	first, dropped := history[0], history[1:max(1, len(history)-keep)]
	task, digest, _ := strings.Cut(first.Text, digestHeading)
	for _, m := range dropped {
		switch {
		case m.Role == record.User:
			digest += "The user said: " + shell.Cap(m.Text, 1000) + "\n"
		case m.Role == record.Assistant && m.Text != "":
			digest += "You said: " + record.Line(m.Text, 300) + "\n"
		case m.Role == record.Tool:
			digest += "  result: " + record.Line(shell.Cap(m.Text, 100), 160) + "\n"
		}
		for _, call := range m.Calls {
			digest += "You called: " + call.String() + "\n"
		}
	}
	first.Text = task + digestHeading + shell.Cap(digest, maxDigest)
	return append([]record.Message{first}, history[1+len(dropped):]...)
}

const (
	digestHeading = "\n\n[Earlier steps, in short. Your edits are in the files; read again what you need.]\n"
	maxDigest     = 3000
)

// compact drops old steps until half the room is free. Doing much at once, and
// seldom, keeps the start of the prompt the same for the provider's cache.
func (t *Turn) compact(req model.Request) error {
	size, keep := req.Size(), len(t.History)-1
	for i := 1; i < len(t.History); i++ {
		// The history can resume only at the model's message, never between a call and its result.
		if t.History[i].Role == record.Assistant {
			if keep = len(t.History) - i; size+maxDigest <= t.room()/2 {
				break
			}
		}
		size -= model.SizeOf(req.Messages[i])
	}
	if keep >= len(t.History)-1 {
		return nil
	}
	text := fmt.Sprintf("compacting %s to fit the model's window", record.Count(len(t.History)-1-keep, "message"))
	t.History = Compacted(t.History, keep)
	return t.Emit(record.Event{Kind: record.Compacted, Keep: keep, Text: text})
}

// fitted caps the results in a request, should one have been made for a larger window.
func (t *Turn) fitted(history []record.Message) []record.Message {
	history = slices.Clone(history)
	for i, m := range history {
		if m.Role == record.Tool && t.Window > 0 && len(m.Text) > t.room()/4 {
			history[i].Text = shell.Cap(m.Text, t.room()/4)
		}
	}
	return history
}
