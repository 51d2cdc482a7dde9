package turn

import (
	"context"
	"errors"
	"slices"
	"strings"
	"testing"
	"time"

	"vouch/approvals"
	"vouch/runtime/config"
	"vouch/runtime/model"
	"vouch/runtime/model/modeltest"
	"vouch/runtime/record"
)

// A fakeTool is a tool named "probe" that records its calls.
type fakeTool struct {
	gate   approvals.Gate
	result string
	err    error
	ran    []string // the arguments of each call that was carried out
}

func (*fakeTool) Declare() model.Tool { return model.Tool{Name: "probe"} }

func (f *fakeTool) Prepare(call record.Call) (func(context.Context) (string, error), error) {
	run := func(context.Context) (string, error) {
		f.ran = append(f.ran, call.Arguments)
		return f.result, f.err
	}
	return run, f.gate.Command(call.ID, call.Arguments)
}

// task is the user's message in every test.
const task = "go"

// done is the step that ends a turn.
var done = modeltest.Say("done")

// newTurn returns a turn with one fake tool, and a model that answers with steps.
func newTurn(t *testing.T, steps ...modeltest.Step) (*Turn, *fakeTool, *modeltest.Server) {
	server := modeltest.New(t, steps...)
	tool := &fakeTool{gate: approvals.Gate{Confined: true}, result: "result"}
	turn := &Turn{
		Model:    &model.Client{Endpoint: config.Endpoint{BaseURL: server.URL, Model: "m"}, Stall: time.Minute},
		Tools:    []Tool{tool},
		History:  []record.Message{{Role: record.User, Text: task}},
		MaxSteps: 50,
		Emit:     func(record.Event) error { return nil },
	}
	return turn, tool, server
}

// runToEnd runs a turn, which must end with the step done.
func runToEnd(t *testing.T, turn *Turn) {
	t.Helper()
	if answer, err := turn.Run(t.Context()); err != nil || answer.Text != "done" {
		t.Fatalf("got %+v, %v", answer, err)
	}
}

func wantRan(t *testing.T, tool *fakeTool, arguments ...string) {
	t.Helper()
	if !slices.Equal(tool.ran, arguments) {
		t.Errorf("the tool ran with %q, want %q", tool.ran, arguments)
	}
}

// wantLastMessage checks that the last message of a request contains part.
func wantLastMessage(t *testing.T, request modeltest.Request, part string) {
	t.Helper()
	if !strings.Contains(request.Last(), part) {
		t.Errorf("the model was told %q, want %q in it", request.Last(), part)
	}
}

// probeCalls returns a call of the fake tool for each of arguments.
func probeCalls(arguments ...string) []modeltest.Call {
	var calls []modeltest.Call
	for _, text := range arguments {
		calls = append(calls, modeltest.Call{Name: "probe", Arguments: text})
	}
	return calls
}

func TestEachMessageAndCallIsAnEvent(t *testing.T) {
	turn, _, _ := newTurn(t, modeltest.Use("probe"), done)
	var kinds []record.Kind
	turn.Emit = func(e record.Event) error {
		kinds = append(kinds, e.Kind)
		return nil
	}
	runToEnd(t, turn)
	want := []record.Kind{record.Said, record.Called, record.Said, record.Said}
	if !slices.Equal(kinds, want) {
		t.Errorf("got the events %v, want %v", kinds, want)
	}
}

func TestUndeclaredToolIsNeverRun(t *testing.T) {
	turn, tool, server := newTurn(t, modeltest.Use("shell", "command", "ls"), done)
	runToEnd(t, turn)
	wantRan(t, tool)
	wantLastMessage(t, server.Requests()[1], `there is no tool "shell"; the tools are probe`)
}

func TestCallThatWasCutOffIsNeverRun(t *testing.T) {
	turn, tool, server := newTurn(t, modeltest.Step{Calls: probeCalls("{}", `{"a":"cu`), Finish: "length"}, done)
	runToEnd(t, turn)
	wantRan(t, tool, "{}")
	wantLastMessage(t, server.Requests()[1], "cut off")
}

func TestCallsAndNotTheFinishReasonDecideWhetherTheTurnGoesOn(t *testing.T) {
	turn, tool, _ := newTurn(t,
		modeltest.Step{Calls: probeCalls("{}"), Finish: "stop"},
		modeltest.Step{Text: "done", Finish: "eos"},
	)
	runToEnd(t, turn)
	wantRan(t, tool, "{}")
}

func TestMistakeGoesToTheModel(t *testing.T) {
	turn, tool, server := newTurn(t, modeltest.Use("probe"), done)
	tool.err = Mistakef("no such file")
	runToEnd(t, turn)
	if got := server.Requests()[1].Last(); got != "Error: no such file" {
		t.Errorf("the model was told %q", got)
	}
}

func TestOtherErrorOfAToolEndsTheTurn(t *testing.T) {
	turn, tool, _ := newTurn(t, modeltest.Use("probe"))
	tool.err = errors.New("disk full")
	if _, err := turn.Run(t.Context()); !errors.Is(err, tool.err) {
		t.Errorf("got %v", err)
	}
}

func TestApprovalSuspendsAndResumes(t *testing.T) {
	turn, tool, server := newTurn(t, modeltest.Step{Calls: probeCalls("1", "2")}, done)
	tool.gate.Ask = true
	// The first call is approved, and the second is denied.
	for _, yes := range []bool{true, false} {
		_, err := turn.Run(t.Context())
		pending, ok := errors.AsType[*approvals.Pending](err)
		if !ok {
			t.Fatalf("got %v", err)
		}
		answer := approvals.Answer{Approval: pending.ID, Yes: yes, Reason: "too slow"}
		tool.gate.Answers = append(tool.gate.Answers, answer)
	}
	runToEnd(t, turn)
	wantRan(t, tool, "1")
	wantLastMessage(t, server.Requests()[1], "too slow")
}

func TestInterruptedCallIsNotReplayed(t *testing.T) {
	turn, tool, server := newTurn(t, done)
	call := record.Call{ID: "a", Name: "probe"}
	turn.History = append(turn.History, record.Message{Role: record.Assistant, Calls: []record.Call{call}})
	turn.InterruptedCall = call.ID
	runToEnd(t, turn)
	wantRan(t, tool)
	wantLastMessage(t, server.Requests()[0], "interrupted")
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
