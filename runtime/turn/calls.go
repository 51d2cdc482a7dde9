package turn

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"vouch/approvals"
	"vouch/runtime/model"
	"vouch/runtime/record"
)

// A Tool is something that the model may call.
type Tool interface {
	// Declare describes the tool to the model.
	Declare() model.Tool
	// Prepare checks a call without any effects, and returns the function that carries it out. A *Mistake or an
	// *approvals.Denied from either goes to the model as the call's result. An *approvals.Pending suspends the turn,
	// and any other error ends it.
	Prepare(record.Call) (func(context.Context) (string, error), error)
}

// A Mistake is an error that the model has made. It is reported to the model, which can then correct it.
type Mistake struct{ Text string }

func (m *Mistake) Error() string { return m.Text }

// Mistakef returns a *Mistake with formatted text.
func Mistakef(format string, args ...any) error {
	return &Mistake{Text: fmt.Sprintf(format, args...)}
}

// What the model is told in place of a call's result.
const (
	callInterrupted = "this call was interrupted, and may have had part of its effect: look before you repeat it"
	callCutOff      = "the call was not run, because your reply was cut off at the token limit: work in smaller pieces"
)

// Unanswered returns the last message that is not a tool's result, and those of its calls that have no result yet.
func Unanswered(history []record.Message) (record.Message, []record.Call) {
	results := 0
	for _, m := range slices.Backward(history) {
		if m.Role != record.Tool {
			return m, m.Calls[min(results, len(m.Calls)):] // results come in the order of the calls
		}
		results++
	}
	return record.Message{}, nil
}

// answerCalls runs the calls of the model's last message that have no result yet. Providers refuse a history in which
// a call does not have exactly one.
func (t *Turn) answerCalls(ctx context.Context) error {
	message, calls := Unanswered(t.History)
	for _, call := range calls {
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
		result, err := t.runCall(ctx, message, call)
		if isForTheModel(err) {
			result = "Error: " + err.Error()
		} else if err != nil {
			return err
		}
		warning := t.loops.observe(callOutcome{
			call:         call,
			result:       result,
			failed:       err != nil,
			changedFiles: t.Changed == nil || t.Changed(),
		})
		if err := t.addResult(call, result+warning); err != nil {
			return err
		}
	}
	return nil
}

// isForTheModel reports whether err becomes the result of a call, and lets the turn go on.
func isForTheModel(err error) bool {
	return errors.As(err, new(*Mistake)) || errors.As(err, new(*approvals.Denied))
}

// runCall carries out one of the calls in message.
func (t *Turn) runCall(ctx context.Context, message record.Message, call record.Call) (string, error) {
	if call.ID == t.InterruptedCall {
		return "", Mistakef(callInterrupted)
	}
	tool, err := t.findTool(call.Name)
	if err != nil {
		return "", err
	}
	// In a message that was cut off, the last call may lack part of its arguments.
	if lastCall := message.Calls[len(message.Calls)-1]; message.Cut && call.ID == lastCall.ID {
		return "", Mistakef(callCutOff)
	}
	run, err := tool.Prepare(call)
	if err != nil {
		return "", err
	}
	if err := t.Emit(record.Event{Kind: record.Called, Call: &call}); err != nil {
		return "", err
	}
	return run(ctx)
}

// findTool returns the tool with a name, or a *Mistake that lists the tools that there are.
func (t *Turn) findTool(name string) (Tool, error) {
	if len(t.Tools) == 0 {
		return nil, Mistakef("there is no tool %q, nor any other: answer in text", name)
	}
	var names []string
	for _, tool := range t.Tools {
		declared := tool.Declare().Name
		if declared == name {
			return tool, nil
		}
		names = append(names, declared)
	}
	return nil, Mistakef("there is no tool %q; the tools are %s", name, strings.Join(names, ", "))
}

func (t *Turn) addResult(call record.Call, result string) error {
	return t.addMessage(record.Message{Role: record.Tool, CallID: call.ID, Text: result}, record.Usage{})
}
