package turn

import (
	"errors"
	"net/http"
	"slices"
	"strings"
	"testing"

	"vouch/runtime/model"
	"vouch/runtime/model/modeltest"
	"vouch/runtime/record"
)

// distinctCalls returns n steps that each call the fake tool with different arguments.
func distinctCalls(n int) []modeltest.Step {
	var steps []modeltest.Step
	for i := range n {
		steps = append(steps, modeltest.Use("probe", "n", i))
	}
	return steps
}

func TestStepLimit(t *testing.T) {
	turn, _, _ := newTurn(t, distinctCalls(2)...)
	turn.MaxSteps = 2
	if _, err := turn.Run(t.Context()); err == nil || err.Error() != "it has taken 2 steps (limits.steps)" {
		t.Errorf("got %v", err)
	}
}

func TestModelInALoopIsWarnedAndThenStopped(t *testing.T) {
	tests := []struct {
		name       string
		steps      []modeltest.Step
		toolErr    error
		wantReason string
	}{
		{"the same call", slices.Repeat(distinctCalls(1), 5), nil, "repeats"},
		{"two calls in turn", slices.Repeat(distinctCalls(2), 5), nil, "repeats"},
		{"calls that all fail", distinctCalls(10), Mistakef("no"), "errors"},
		{"calls that change no file", distinctCalls(45), nil, "stagnation"},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			turn, tool, server := newTurn(t, test.steps...)
			tool.err = test.toolErr
			turn.Changed = func() bool { return false }
			_, err := turn.Run(t.Context())
			if stop, ok := errors.AsType[*Stop](err); !ok || stop.Reason != test.wantReason {
				t.Errorf("got %v, want a stop for %s", err, test.wantReason)
			}
			requests := server.Requests()
			if !strings.Contains(requests[len(requests)-1].Body, "[Warning: ") {
				t.Error("the model was not warned")
			}
		})
	}
}

func TestHugeResultsAreCappedAndCompacted(t *testing.T) {
	turn, tool, server := newTurn(t, append(distinctCalls(12), done)...)
	turn.Window = 8000
	tool.result = strings.Repeat("x", 2<<20)
	replayed := slices.Clone(turn.History)
	compactions := 0
	turn.Emit = func(e record.Event) error {
		switch e.Kind {
		case record.Said:
			replayed = append(replayed, *e.Message)
		case record.Compacted:
			replayed = Compacted(replayed, e.Keep)
			compactions++
		}
		return nil
	}
	runToEnd(t, turn)

	for i, request := range server.Requests() {
		if len(request.Body) > model.BytesPerToken*turn.Window {
			t.Errorf("request %d has %d bytes", i, len(request.Body))
		}
		if !strings.HasPrefix(request.Messages[1].Content, task) {
			t.Errorf("request %d has lost the task", i)
		}
	}
	if compactions == 0 || compactions > 4 {
		t.Errorf("got %d compactions, want from 1 to 4", compactions)
	}
	if changes := prefixChanges(server.Requests()); changes != compactions {
		t.Errorf("%d compactions changed the start of the prompt %d times", compactions, changes)
	}
	if len(replayed) != len(turn.History) || replayed[0].Text != turn.History[0].Text {
		t.Error("replaying the events does not give the history")
	}
}

// prefixChanges counts the requests that do not simply continue the one before, and so would miss a provider's cache.
func prefixChanges(requests []modeltest.Request) int {
	changes := 0
	for i := 1; i < len(requests); i++ {
		before, after := requests[i-1].Messages, requests[i].Messages
		if len(after) < len(before) || after[1].Content != before[1].Content {
			changes++
		}
	}
	return changes
}

var overflow = modeltest.Fail(http.StatusBadRequest, "This model's maximum context length is 8192 tokens")

func TestOverflowIsCompactedAndTriedAgain(t *testing.T) {
	turn, tool, server := newTurn(t, append(distinctCalls(6), overflow, done)...)
	tool.result = strings.Repeat("x", 4000)
	runToEnd(t, turn)
	refused := len(server.Requests()[6].Body)
	retried := len(server.Requests()[7].Body)
	if retried > refused*2/3 {
		t.Errorf("%d bytes were refused, and the second try has %d", refused, retried)
	}
}

func TestOverflowWithNothingToCompactEndsTheTurn(t *testing.T) {
	turn, _, _ := newTurn(t, overflow)
	if _, err := turn.Run(t.Context()); err == nil || !strings.Contains(err.Error(), "too large for the model") {
		t.Errorf("got %v", err)
	}
}
