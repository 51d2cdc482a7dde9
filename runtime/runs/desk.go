package runs

import (
	"context"
	"fmt"
	"path/filepath"
	"sync"
	"sync/atomic"

	"vouch/runtime/check"
	"vouch/runtime/config"
	"vouch/runtime/record"
	"vouch/runtime/tools"
	"vouch/runtime/turn"
	"vouch/shell"
	"vouch/shell/shadow"
)

// A desk is the shadow that a turn works in. It is laid, and saved after each call, while the model thinks.
type desk struct {
	*Run
	stage string
	set   tools.Set

	busy     sync.WaitGroup // what follows may be used only once this is done
	site     *check.Site
	saved    shadow.Snapshot
	written  *struct{ file, text string } // all that has changed, if that is known without a scan
	isBehind bool                         // the last scan has failed
	err      error
	changed  atomic.Bool
}

func (d *desk) lay(ctx context.Context, changes []shadow.Change) (err error) {
	if err := d.Complete(ctx); err != nil {
		return err
	}
	d.saved = d.Base.With(changes...)
	if d.site, err = d.runner.Open(ctx, d.saved); err != nil {
		return err
	}
	d.set.Shadow, d.set.Gate = d.site.Shadow, d.Gate()
	d.set.Saved = func(file, text string) { d.written = &struct{ file, text string }{file, text} }
	var newSession func(string) *shell.Session
	d.set.NewSession = func(name string) *shell.Session {
		if newSession == nil {
			newSession, d.set.Prelude = d.site.Sessions(ctx, filepath.Join(Dir(d.ID), "sessions"))
		}
		session := newSession(name)
		session.Stream = func(text string) { _ = d.emit(record.Event{Kind: record.Output, Text: text}) } // the result has it too
		return session
	}
	return d.emit(record.Event{Kind: record.Checkpoint, Stage: d.stage, Changes: changes, Whole: true})
}

// save writes a checkpoint of what has changed since the last.
func (d *desk) save(ctx context.Context) error {
	var now shadow.Snapshot
	var err error
	if w := d.written; w != nil && !d.isBehind {
		now, err = d.Project.Store.Write(d.saved, w.file, []byte(w.text))
	} else {
		now, err = d.site.Scan(ctx)
	}
	d.written = nil
	if d.isBehind = err != nil; err != nil {
		return err
	}
	changes := d.saved.Diff(now)
	if d.saved = now; changes != nil {
		d.changed.Store(true)
	}
	return d.emit(record.Event{Kind: record.Checkpoint, Stage: d.stage, Changes: changes})
}

// onDesk is a tool that waits for the desk, and has it saved after each call that can change it.
type onDesk struct {
	turn.Tool
	desk *desk
}

func (t onDesk) Prepare(call record.Call) (func(context.Context) (string, error), error) {
	if t.desk.busy.Wait(); t.desk.err != nil {
		return nil, t.desk.err
	}
	run, err := t.Tool.Prepare(call)
	if err != nil || tools.OnlyLooks(call) {
		return run, err
	}
	return func(ctx context.Context) (string, error) {
		// A command that is still running can upset a scan; the last one, after it has been stopped, counts.
		defer t.desk.busy.Go(func() { _ = t.desk.save(context.WithoutCancel(ctx)) })
		return run(ctx)
	}, nil
}

// work runs a turn with tools.
func (r *Run) work(ctx context.Context, t *turn.Turn, q Question) (Response, error) {
	d := &desk{Run: r, stage: q.Stage, set: tools.Set{Timeout: config.Seconds(r.Settings.Limits.CommandSeconds)}}
	ctx, cancel := context.WithCancelCause(ctx)
	all := d.set.All()
	d.busy.Go(func() {
		if d.err = d.lay(ctx, q.Changes); d.err != nil {
			cancel(d.err)
		}
	})
	defer func() {
		cancel(nil)
		d.busy.Wait()
		if d.set.Close(); d.site != nil {
			d.site.Release()
		}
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
	} else if d.busy.Wait(); d.err != nil {
		return Response{}, d.err
	}
	if d.set.Close() || d.isBehind {
		err = d.save(ctx)
	}
	return Response{answer.Text, answer.Cut, r.Base.Diff(d.saved)}, err
}
