package runs

import (
	"context"
	"fmt"
	"time"

	"vouch/runtime/config"
	"vouch/runtime/record"
	"vouch/runtime/tools"
	"vouch/runtime/turn"
	"vouch/shell/bug"
)

// work runs a turn with tools.
func (r *Run) work(ctx context.Context, t *turn.Turn, q Question) (Response, error) {
	d := &desk{Run: r, stage: q.Stage, set: tools.Set{Timeout: config.Seconds(r.Settings.Limits.CommandSeconds)}}
	d.began = time.Now()
	ctx, cancel := context.WithCancelCause(ctx)
	all := d.set.All()
	d.busy.Go(func() {
		d.err = bug.Catch(func() error { return d.lay(ctx, q.Changes) })
		if d.err != nil {
			cancel(d.err)
		}
	})
	defer func() {
		cancel(nil)
		d.busy.Wait()
		d.close()
	}()
	servers := r.Settings.Servers
	if q.ReadOnly {
		all, servers = all[:2], nil
	} else {
		t.Changed = func() bool { return d.changed.Swap(false) }
	}
	for _, server := range servers {
		more, release, err := d.set.Connect(ctx, server)
		if err != nil {
			r.Warn(fmt.Sprintf("the MCP server %s cannot be used: %v", server.Name, err))
			continue
		}
		defer release()
		all = append(all, more...)
	}
	for _, tool := range all {
		t.Tools = append(t.Tools, onDesk{tool, d})
	}
	// The journal never has a reply to a result whose effects it lacks.
	emit := t.Emit
	t.Emit = func(e record.Event) error {
		if e.Kind == record.Said && e.Message.Role == record.Assistant {
			d.busy.Wait()
		}
		return emit(e)
	}
	answer, err := t.Run(ctx)
	if err != nil {
		return Response{}, err
	}
	changes, err := d.finish(ctx)
	return Response{answer.Text, answer.Cut, changes}, err
}
