package turn

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"vouch/runtime/model/modeltest"
	"vouch/runtime/record"
)

func distinctCalls(n int) (steps []modeltest.Step) {
	for i := range n {
		steps = append(steps, modeltest.Use("probe", "n", i))
	}
	return steps
}

func TestP1RutIsWarnedOfAndThenStopped(t *testing.T) {
	for name, c := range map[string]struct {
		steps  []modeltest.Step
		err    error
		reason string
	}{
		"the same call": {slices.Repeat(distinctCalls(1), 5), nil, "repeats"}, "two in turn": {slices.Repeat(distinctCalls(2), 5), nil, "repeats"},
		"errors": {distinctCalls(10), Mistakef("no"), "errors"}, "no change": {distinctCalls(45), nil, "stagnation"},
	} {
		turn, p, server := newTurn(t, c.steps...)
		p.err, turn.Changed = c.err, func() bool { return false }
		_, err := turn.Run(t.Context())
		requests := server.Requests()
		if stop, ok := errors.AsType[*Stop](err); !ok || stop.Reason != c.reason || !strings.Contains(requests[len(requests)-1].Body, "[Warning: ") {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func TestP5HugeResultsAreCappedAndCompacted(t *testing.T) {
	turn, p, server := newTurn(t, append(distinctCalls(12), done)...)
	turn.Window, p.result = 8000, strings.Repeat("x", 2<<20)
	replayed, compactions := slices.Clone(turn.History), 0
	turn.Emit = func(e record.Event) error {
		switch e.Kind {
		case record.Said:
			replayed = append(replayed, *e.Message)
		case record.Compacted:
			replayed, compactions = Compacted(replayed, e.Keep), compactions+1
		}
		return nil
	}
	finish(t, turn)
	requests, rewritten := server.Requests(), 0
	for i, r := range requests[1:] {
		if len(r.Body) > 3*turn.Window || !strings.HasPrefix(r.Messages[1].Content, "go") {
			t.Errorf("request %d has %d bytes, or has lost the task", i, len(r.Body))
		}
		if before := requests[i].Messages; len(r.Messages) < len(before) || r.Messages[1].Content != before[1].Content {
			rewritten++
		}
	}
	if compactions == 0 || compactions > 4 || rewritten != compactions || len(replayed) != len(turn.History) || replayed[0].Text != turn.History[0].Text {
		t.Errorf("%d compactions changed the start of the prompt %d times, or the events do not give the history", compactions, rewritten)
	}
}

func TestOverflowIsCompactedAndTriedAgain(t *testing.T) {
	overflow := modeltest.Fail(400, "This model's maximum context length is 8192 tokens")
	turn, p, server := newTurn(t, append(distinctCalls(6), overflow, done)...)
	p.result = strings.Repeat("x", 4000)
	if finish(t, turn); 3*len(server.Requests()[7].Body) > 2*len(server.Requests()[6].Body) {
		t.Error("the second try is not much smaller")
	}
	turn, _, _ = newTurn(t, overflow)
	if _, err := turn.Run(t.Context()); err == nil || !strings.Contains(err.Error(), "too large for the model") {
		t.Errorf("got %v", err)
	}
}
