package turn

import (
	"cmp"
	"context"
	"errors"
	"strings"
	"testing"
	"time"

	"vouch/approvals"
	"vouch/runtime/config"
	"vouch/runtime/model"
	"vouch/runtime/model/modeltest"
	"vouch/runtime/record"
)

// probe is a tool that notes its calls.
type probe struct {
	gate   approvals.Gate
	ran    []string
	err    error
	result string
}

func (*probe) Declare() model.Tool { return model.Tool{Name: "probe"} }

func (p *probe) Prepare(call record.Call) (func(context.Context) (string, error), error) {
	return func(context.Context) (string, error) {
		p.ran = append(p.ran, call.Arguments)
		return cmp.Or(p.result, "result"), p.err
	}, p.gate.Command(call.ID, call.Arguments)
}

func newTurn(t *testing.T, steps ...modeltest.Step) (*Turn, *probe, *modeltest.Server) {
	server, p := modeltest.New(t, steps...), &probe{gate: approvals.Gate{Confined: true}}
	return &Turn{
		Model: &model.Client{Endpoint: config.Endpoint{BaseURL: server.URL, Model: "m"}, Stall: time.Minute},
		Tools: []Tool{p}, History: []record.Message{{Role: record.User, Text: "go"}}, MaxSteps: 50,
		Emit: func(record.Event) error { return nil },
	}, p, server
}

func finish(t *testing.T, turn *Turn) {
	t.Helper()
	if answer, err := turn.Run(t.Context()); err != nil || answer.Text != "done" {
		t.Fatalf("got %+v, %v", answer, err)
	}
}

var done = modeltest.Say("done")

func TestEventsOfAStep(t *testing.T) {
	turn, _, _ := newTurn(t, modeltest.Use("probe"), done)
	var kinds []string
	turn.Emit = func(e record.Event) error {
		kinds = append(kinds, string(e.Kind))
		return nil
	}
	if finish(t, turn); strings.Join(kinds, " ") != "said called said said" {
		t.Errorf("events: %v", kinds)
	}
}

func TestP7UndeclaredToolIsNeverRun(t *testing.T) {
	turn, p, server := newTurn(t, modeltest.Use("shell", "command", "ls"), done)
	if finish(t, turn); len(p.ran) > 0 || !strings.Contains(server.Requests()[1].Last(), `there is no tool "shell"; the tools are probe`) {
		t.Errorf("ran %v, told %q", p.ran, server.Requests()[1].Last())
	}
}

func TestE4CutCallIsNeverRun(t *testing.T) {
	turn, p, server := newTurn(t, modeltest.Step{Finish: "length", Calls: []modeltest.Call{{Name: "probe", Arguments: "{}"}, {Name: "probe", Arguments: `{"a":"cu`}}}, done)
	if finish(t, turn); len(p.ran) != 1 || !strings.Contains(server.Requests()[1].Last(), "cut off") {
		t.Errorf("ran %v, told %q", p.ran, server.Requests()[1].Last())
	}
}

func TestP2CallsPresentDecide(t *testing.T) {
	call := modeltest.Use("probe")
	call.Finish = "stop"
	turn, p, _ := newTurn(t, call, modeltest.Step{Text: "done", Finish: "eos"})
	if finish(t, turn); len(p.ran) != 1 {
		t.Errorf("ran %v", p.ran)
	}
}

func TestMistakeGoesToTheModelAndOtherErrorsDoNot(t *testing.T) {
	turn, p, server := newTurn(t, modeltest.Use("probe"), done)
	p.err = Mistakef("no such file")
	if finish(t, turn); server.Requests()[1].Last() != "Error: no such file" {
		t.Errorf("told %q", server.Requests()[1].Last())
	}
	turn, p, _ = newTurn(t, modeltest.Use("probe"))
	p.err = errors.New("disk full")
	if _, err := turn.Run(t.Context()); !errors.Is(err, p.err) {
		t.Errorf("got %v", err)
	}
}

func TestApprovalSuspendsAndResumes(t *testing.T) {
	turn, p, server := newTurn(t, modeltest.Step{Calls: []modeltest.Call{{Name: "probe", Arguments: "1"}, {Name: "probe", Arguments: "2"}}}, done)
	p.gate.Ask = true
	for _, yes := range []bool{true, false} {
		_, err := turn.Run(t.Context())
		pending, ok := errors.AsType[*approvals.Pending](err)
		if !ok {
			t.Fatalf("got %v", err)
		}
		p.gate.Answers = append(p.gate.Answers, approvals.Answer{Approval: pending.ID, Yes: yes, Reason: "too slow"})
	}
	if finish(t, turn); strings.Join(p.ran, " ") != "1" || !strings.Contains(server.Requests()[1].Last(), "too slow") {
		t.Errorf("ran %v, told %q", p.ran, server.Requests()[1].Last())
	}
}

func TestInterruptedCallIsNotReplayed(t *testing.T) {
	turn, p, server := newTurn(t, done)
	turn.History = append(turn.History, record.Message{Role: record.Assistant, Calls: []record.Call{{ID: "a", Name: "probe"}}})
	turn.Started = "a"
	if finish(t, turn); len(p.ran) > 0 || !strings.Contains(server.Requests()[0].Last(), "interrupted") {
		t.Errorf("ran %v", p.ran)
	}
}

func TestStepLimit(t *testing.T) {
	turn, _, _ := newTurn(t, modeltest.Use("probe", "n", 1), modeltest.Use("probe", "n", 2))
	turn.MaxSteps = 2
	if _, err := turn.Run(t.Context()); err == nil || err.Error() != "it has taken 2 steps (limits.steps)" {
		t.Errorf("got %v", err)
	}
}

func TestCancelWhileTheModelThinks(t *testing.T) {
	turn, _, server := newTurn(t, modeltest.Step{Hold: make(chan struct{})})
	ctx, cancel := context.WithCancel(t.Context())
	go func() {
		<-server.Asked
		cancel()
	}()
	if _, err := turn.Run(ctx); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}
