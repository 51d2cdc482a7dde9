package runs

import (
	"context"
	"fmt"
	"slices"
	"time"

	"vouch/runtime/config"
	"vouch/runtime/record"
	"vouch/runtime/tools"
	"vouch/runtime/turn"
	"vouch/shell/bug"
)

// readOnlyTools is how many of the tools, from the first, change nothing: read and search.
const readOnlyTools = 2

// runWithTools runs a turn in which the model has its tools, and a shadow to use them in.
func (r *Run) runWithTools(ctx context.Context, t *turn.Turn, q Question) (Response, error) {
	s := &turnShadow{
		Run:   r,
		stage: q.Stage,
		began: time.Now(),
		set:   tools.Set{Timeout: config.Seconds(r.Settings.Limits.CommandSeconds)},
	}
	available := s.set.All()
	ctx, cancel := context.WithCancelCause(ctx)
	s.background.Go(func() {
		s.err = bug.Catch(func() error { return s.setUp(ctx, q.Changes) })
		if s.err != nil {
			cancel(s.err)
		}
	})
	defer func() {
		cancel(nil)
		s.background.Wait()
		s.close()
	}()

	servers := r.Settings.Servers
	if q.ReadOnly {
		available = available[:readOnlyTools]
		servers = nil
	} else {
		t.Changed = func() bool { return s.changed.Swap(false) }
	}
	for _, server := range servers {
		more, release, err := s.set.Connect(ctx, server)
		if err != nil {
			r.Warn(fmt.Sprintf("the MCP server %s cannot be used: %v", server.Name, err))
			continue
		}
		defer release()
		available = append(available, more...)
	}
	for _, tool := range slices.Concat(available, q.MoreTools) {
		t.Tools = append(t.Tools, checkpointedTool{Tool: tool, shadow: s})
	}

	// The model's reply to a call is journalled only after that call's checkpoint, so a resume never lacks its effects.
	emit := t.Emit
	t.Emit = func(e record.Event) error {
		if e.Kind == record.Said && e.Message.Role == record.Assistant {
			s.background.Wait()
		}
		return emit(e)
	}
	answer, err := t.Run(ctx)
	if err != nil {
		return Response{}, err
	}
	changes, err := s.finish(ctx)
	return Response{Text: answer.Text, Cut: answer.Cut, Changes: changes, Draft: lastCall(t.History, q.DraftTool)}, err
}

// lastCall returns the arguments of the last call of a tool since the user has spoken, or "".
func lastCall(history []record.Message, tool string) string {
	for _, m := range slices.Backward(history) {
		if m.Role == record.User {
			break
		}
		for _, call := range slices.Backward(m.Calls) {
			if call.Name == tool {
				return call.Arguments
			}
		}
	}
	return ""
}
