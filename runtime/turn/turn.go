// Package turn is the loop of a model and its tools. It knows no files, shell or editor.
//
// Each step calls the model and runs the tools that it asks for. The turn ends when the model answers without calling
// a tool, or when it reaches a limit. Every message is emitted as an event, so a turn that is interrupted can be built
// again from the journal and continued.
package turn

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"vouch/runtime/model"
	"vouch/runtime/record"
	"vouch/shell/secret"
)

// A Model answers one request.
type Model interface {
	Complete(context.Context, model.Request) (model.Reply, error)
}

// A Stop is the error of a turn that has reached a limit. The turn can be resumed.
type Stop struct {
	Reason string // one word that names the limit
	Text   string
}

func (s *Stop) Error() string { return s.Text }

// A Turn is a conversation that waits for the model: the user has spoken last, or it was interrupted. To resume one,
// build it again from its events.
type Turn struct {
	Model           Model
	Tools           []Tool
	System          string
	History         []record.Message
	InterruptedCall string // the id of a call that had begun when the turn was interrupted, and must not be run again
	MaxSteps        int
	Window          int // the model's context window, in tokens; 0 is no limit
	// CheckBudget, if set, is called before each step. An error means that a budget is used up, and ends the turn.
	CheckBudget func() error
	// Changed, if set, reports whether the last call has changed any file.
	Changed func() bool
	// Mask, if set, takes the secrets out of each message that the model is sent.
	Mask record.Mask
	// NeedsWholeAnswer says that an answer which is cut off means unfinished work, even if it has text.
	NeedsWholeAnswer bool
	// ToolsAreOptional is as in [model.Request].
	ToolsAreOptional bool
	// Emit gets every Said, Called, Compacted and Progress event. Its error ends the turn.
	Emit func(record.Event) error

	loops loopDetector
}

// Run takes steps until the model answers without calling a tool, and returns that answer.
func (t *Turn) Run(ctx context.Context) (record.Message, error) {
	for steps := 0; ; steps++ {
		if err := t.answerCalls(ctx); err != nil {
			return record.Message{}, err
		}
		if last := t.lastMessage(); last.Role == record.Assistant {
			return last, nil
		}
		if err := t.checkLimits(steps); err != nil {
			return record.Message{}, err
		}
		reply, err := t.callModel(ctx)
		if err != nil {
			return record.Message{}, err
		}
		if err := t.addReply(reply); err != nil {
			return record.Message{}, err
		}
	}
}

// AddUserMessage adds the user's message to the history. Calls that have no result are first answered as interrupted.
func (t *Turn) AddUserMessage(text string) error {
	_, calls := Unanswered(t.History)
	for _, call := range calls {
		if err := t.addResult(call, "Error: "+callInterrupted); err != nil {
			return err
		}
	}
	return t.addMessage(record.Message{Role: record.User, Text: text}, record.Usage{})
}

func (t *Turn) lastMessage() record.Message {
	return t.History[len(t.History)-1]
}

// checkLimits returns an error if a turn that has taken this many steps may not take another.
func (t *Turn) checkLimits(steps int) error {
	switch {
	case t.loops.stop != nil:
		return t.loops.stop
	case steps == t.MaxSteps:
		return &Stop{Reason: "steps", Text: fmt.Sprintf("it has taken %s (limits.steps)", record.Count(steps, "step"))}
	case t.CheckBudget != nil:
		return t.CheckBudget()
	}
	return nil
}

// callModel sends the history to the model. If the model refuses it as too large, callModel lowers Window and tries
// again, for as long as that makes the request smaller.
func (t *Turn) callModel(ctx context.Context) (model.Reply, error) {
	req := t.newRequest()
	if err := t.fitHistory(&req); err != nil {
		return model.Reply{}, err
	}
	for {
		reply, err := t.Model.Complete(ctx, req)
		overflow, isOverflow := errors.AsType[*model.Overflow](err)
		if !isOverflow {
			return reply, err
		}
		refusedSize := req.Size()
		t.Window = windowAfter(overflow, refusedSize)
		if err := t.fitHistory(&req); err != nil {
			return model.Reply{}, err
		}
		if req.Size() >= refusedSize {
			return model.Reply{}, fmt.Errorf("the request is too large for the model even when compacted: %w", overflow)
		}
	}
}

// newRequest returns a request that lacks only its messages.
func (t *Turn) newRequest() model.Request {
	req := model.Request{System: t.System, ToolsAreOptional: t.ToolsAreOptional}
	req.Progress = func(text string) {
		// If the journal cannot be written, the next event fails too, and that error ends the turn.
		_ = t.Emit(record.Event{Kind: record.Progress, Text: text})
	}
	for _, tool := range t.Tools {
		req.Tools = append(req.Tools, tool.Declare())
	}
	return req
}

// windowAfter guesses the model's window once it has refused a request of refusedSize bytes: two thirds of that
// request, or the window that the provider reports if that is smaller.
func windowAfter(overflow *model.Overflow, refusedSize int) int {
	guess := refusedSize / model.BytesPerToken * 2 / 3
	if overflow.Window == 0 {
		return guess
	}
	return min(overflow.Window, guess)
}

const replyCutOff = "the model's reply was cut off at its token limit: raise model.max_tokens, or ask for less"

var errEmptyReply = errors.New("the model's reply was empty: resume the run to ask again, or try another model")

// addReply adds the model's reply to the history. A reply that is of no use ends the turn with an error instead. It is
// left out of the history, so that resuming asks again, and only its usage is recorded.
func (t *Turn) addReply(reply model.Reply) error {
	var status string
	var problem error
	switch {
	case t.isCutShort(reply.Message):
		status = "the reply was cut off"
		problem = &Stop{Reason: "reply", Text: replyCutOff}
	case t.isEmptyAnswer(reply.Message):
		status = "the reply was empty"
		problem = errEmptyReply
	default:
		return t.addMessage(reply.Message, reply.Usage)
	}
	if err := t.Emit(record.Event{Kind: record.Progress, Text: status, Usage: reply.Usage}); err != nil {
		return err
	}
	return problem
}

// isCutShort reports whether a reply would end the turn only because the model ran out of tokens. In a turn without
// tools the reply is the whole result, and the caller judges it.
func (t *Turn) isCutShort(m record.Message) bool {
	if !m.Cut || len(m.Calls) > 0 || len(t.Tools) == 0 {
		return false
	}
	return t.NeedsWholeAnswer || strings.TrimSpace(m.Text) == ""
}

// isEmptyAnswer reports whether the model has answered the user's message with neither text nor a call. After a tool's
// result, an empty reply is a common way of being done.
func (t *Turn) isEmptyAnswer(m record.Message) bool {
	isEmpty := len(m.Calls) == 0 && strings.TrimSpace(m.Text) == ""
	return isEmpty && len(t.Tools) > 0 && t.lastMessage().Role == record.User
}

// placeholderNote is appended to the first message in which the model sees the placeholder of a secret.
const placeholderNote = "\n\n[" + secret.Prefix + "... stands for a secret that is kept from you. " +
	"Write it exactly as it is where that value belongs: files get the real value. Commands do not.]"

// addMessage masks a message, adds it to the history, and emits it.
func (t *Turn) addMessage(m record.Message, usage record.Usage) error {
	if t.Mask != nil {
		m = m.Masked(t.Mask)
	}
	if m.Role != record.Assistant && secret.HasPlaceholder(m.Text) && !t.hasExplainedPlaceholders() {
		m.Text += placeholderNote
	}
	t.History = append(t.History, m)
	return t.Emit(record.Event{Kind: record.Said, Message: &m, Usage: usage})
}

func (t *Turn) hasExplainedPlaceholders() bool {
	return slices.ContainsFunc(t.History, func(m record.Message) bool {
		return strings.Contains(m.Text, placeholderNote)
	})
}
