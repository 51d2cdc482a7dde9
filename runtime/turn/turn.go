// Package turn is the loop of a model and its tools. It knows no files, shell
// or editor.
package turn

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"vouch/approvals"
	"vouch/runtime/model"
	"vouch/runtime/record"
	"vouch/shell/secret"
)

// A Model answers one request.
type Model interface {
	Complete(context.Context, model.Request) (model.Reply, error)
}

// A Tool is something that the model may call.
type Tool interface {
	Declare() model.Tool
	// Prepare checks a call and has no effects; the function that it returns has
	// them. A *Mistake or *approvals.Denied from either goes to the model, an
	// *approvals.Pending suspends the turn, and any other error ends it.
	Prepare(record.Call) (func(context.Context) (string, error), error)
}

// A Mistake is an error of the model's, which it is told so that it can do better.
type Mistake struct{ Text string }

func (m *Mistake) Error() string { return m.Text }

// Mistakef returns a *Mistake.
func Mistakef(format string, args ...any) error { return &Mistake{fmt.Sprintf(format, args...)} }

// A Stop is the error of a turn that reached a limit.
type Stop struct {
	Reason string // one word
	Text   string
}

func (s *Stop) Error() string { return s.Text }

// A Turn is a conversation in which the user has spoken last, or which was
// broken off. To resume one, build it again from its events.
type Turn struct {
	Model    Model
	Tools    []Tool
	System   string
	History  []record.Message
	Started  string // the id of a call that began before the turn was broken off
	MaxSteps int
	Window   int // the model's, in tokens; 0 is no limit
	// Spent, if set, is asked before each step for a reason to stop.
	Spent func() error
	// Changed, if set, reports whether the last call has changed any file.
	Changed func() bool
	// Mask, if set, takes the secrets out of each message that the model is sent.
	Mask record.Mask
	// NeedsWholeAnswer says that an answer which is cut off means unfinished work, even if it has text.
	NeedsWholeAnswer bool
	// Emit gets every Said, Called, Compacted and Progress event. Its error ends the turn.
	Emit func(record.Event) error

	rut rut
}

// Run goes on until the model answers without calling a tool, and returns that answer.
func (t *Turn) Run(ctx context.Context) (record.Message, error) {
	for steps := 0; ; steps++ {
		if err := t.answerCalls(ctx); err != nil {
			return record.Message{}, err
		}
		if last := t.History[len(t.History)-1]; last.Role == record.Assistant {
			return last, nil
		}
		switch {
		case t.rut.stop != nil:
			return record.Message{}, t.rut.stop
		case steps == t.MaxSteps:
			return record.Message{}, &Stop{"steps", fmt.Sprintf("it has taken %s (limits.steps)", record.Count(steps, "step"))}
		case t.Spent != nil && t.Spent() != nil:
			return record.Message{}, t.Spent()
		}
		reply, err := t.ask(ctx)
		if err != nil {
			return record.Message{}, err
		}
		if t.isCutShort(reply.Message) {
			// It is left out of the history, so that resuming asks again.
			used := record.Event{Kind: record.Progress, Text: "the reply was cut off", Usage: reply.Usage}
			return record.Message{}, cmp.Or(t.Emit(used), error(&Stop{"reply", cutOff}))
		}
		if t.isNoAnswer(reply.Message) {
			used := record.Event{Kind: record.Progress, Text: "the reply was empty", Usage: reply.Usage}
			return record.Message{}, cmp.Or(t.Emit(used), errNoAnswer)
		}
		if err := t.say(reply.Message, reply.Usage); err != nil {
			return record.Message{}, err
		}
	}
}

const cutOff = "the model's reply was cut off at its token limit: raise model.max_tokens, or ask for less"

// isCutShort reports whether a reply ends the turn only because the model ran out of tokens.
// Without tools the reply is the whole result, and the caller judges it.
func (t *Turn) isCutShort(m record.Message) bool {
	if !m.Cut || len(m.Calls) > 0 || len(t.Tools) == 0 {
		return false
	}
	return t.NeedsWholeAnswer || strings.TrimSpace(m.Text) == ""
}

var errNoAnswer = errors.New("the model's reply was empty: resume the run to ask again, or try another model")

// isNoAnswer reports whether the model has met the user's message with neither text nor a call.
// After a tool's result, an empty reply is a common way of being done.
func (t *Turn) isNoAnswer(m record.Message) bool {
	isEmpty := len(m.Calls) == 0 && strings.TrimSpace(m.Text) == ""
	return isEmpty && len(t.Tools) > 0 && t.History[len(t.History)-1].Role == record.User
}

// ask calls the model, and compacts the history before it overflows, or after.
func (t *Turn) ask(ctx context.Context) (model.Reply, error) {
	req := model.Request{System: t.System}
	// A journal that cannot be written fails again on the next event, which counts.
	req.Progress = func(text string) { _ = t.Emit(record.Event{Kind: record.Progress, Text: text}) }
	for _, tool := range t.Tools {
		req.Tools = append(req.Tools, tool.Declare())
	}
	var overflow *model.Overflow
	for refused := math.MaxInt; ; {
		if req.Messages = t.fitted(t.History); t.Window > 0 && req.Size() > t.room() {
			if err := t.compact(req); err != nil {
				return model.Reply{}, err
			}
			req.Messages = t.fitted(t.History)
		}
		if req.Size() >= refused {
			return model.Reply{}, fmt.Errorf("the request is too large for the model even when compacted: %w", overflow)
		}
		reply, err := t.Model.Complete(ctx, req)
		if !errors.As(err, &overflow) {
			return reply, err
		}
		refused = req.Size()
		t.Window = min(cmp.Or(overflow.Window, math.MaxInt), refused/model.BytesPerToken*2/3)
	}
}

// Tell adds the user's message, after a result for any call that was left without one.
func (t *Turn) Tell(text string) error {
	_, open := Unanswered(t.History)
	for _, call := range open {
		if err := t.say(record.Message{Role: record.Tool, CallID: call.ID, Text: "Error: " + interrupted}, record.Usage{}); err != nil {
			return err
		}
	}
	return t.say(record.Message{Role: record.User, Text: text}, record.Usage{})
}

const interrupted = "this call was interrupted, and may have had part of its effect: look before you repeat it"

// aboutPlaceholders follows the first message that has one.
const aboutPlaceholders = "\n\n[" + secret.Prefix + "... stands for a secret that is kept from you. " +
	"Write it exactly as it is where that value belongs: files get the real value. Commands do not.]"

func (t *Turn) say(m record.Message, usage record.Usage) error {
	if t.Mask != nil {
		m = m.Masked(t.Mask)
	}
	isExplained := func(earlier record.Message) bool { return strings.Contains(earlier.Text, aboutPlaceholders) }
	if m.Role != record.Assistant && secret.HasPlaceholder(m.Text) && !slices.ContainsFunc(t.History, isExplained) {
		m.Text += aboutPlaceholders
	}
	t.History = append(t.History, m)
	return t.Emit(record.Event{Kind: record.Said, Message: &m, Usage: usage})
}

// answerCalls gives each call of the model's last message its one result, so
// that the history is valid whenever it is sent.
func (t *Turn) answerCalls(ctx context.Context) error {
	asked, open := Unanswered(t.History)
	for _, call := range open {
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
		result, err := t.call(ctx, call, asked.Cut && call.ID == asked.Calls[len(asked.Calls)-1].ID)
		_, isMistake := errors.AsType[*Mistake](err)
		if _, isDenied := errors.AsType[*approvals.Denied](err); isMistake || isDenied {
			result = "Error: " + err.Error()
		} else if err != nil {
			return err
		}
		result += t.rut.note(call, result, err != nil, t.Changed == nil || t.Changed())
		if err := t.say(record.Message{Role: record.Tool, CallID: call.ID, Text: result}, record.Usage{}); err != nil {
			return err
		}
	}
	return nil
}

// Unanswered returns the model's last message, and those of its calls that have no result.
func Unanswered(history []record.Message) (record.Message, []record.Call) {
	for i, m := range slices.Backward(history) {
		if m.Role != record.Tool {
			return m, m.Calls[min(len(history)-1-i, len(m.Calls)):]
		}
	}
	return record.Message{}, nil
}

func (t *Turn) call(ctx context.Context, call record.Call, cut bool) (string, error) {
	var names []string
	for _, tool := range t.Tools {
		names = append(names, tool.Declare().Name)
	}
	i := slices.Index(names, call.Name)
	switch {
	case call.ID == t.Started:
		return "", Mistakef(interrupted)
	case len(names) == 0:
		return "", Mistakef("there is no tool %q, nor any other: answer in text", call.Name)
	case i < 0:
		return "", Mistakef("there is no tool %q; the tools are %s", call.Name, strings.Join(names, ", "))
	case cut:
		return "", Mistakef("the call was not run, because your reply was cut off at the token limit: work in smaller pieces")
	}
	run, err := t.Tools[i].Prepare(call)
	if err != nil {
		return "", err
	}
	if err := t.Emit(record.Event{Kind: record.Called, Call: &call}); err != nil {
		return "", err
	}
	return run(ctx)
}
