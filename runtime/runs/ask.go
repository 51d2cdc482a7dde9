package runs

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"

	"vouch/runtime/config"
	"vouch/runtime/model"
	"vouch/runtime/record"
	"vouch/runtime/tools"
	"vouch/runtime/turn"
	"vouch/shell"
	"vouch/shell/shadow"
)

// A Question is something to put to the model.
type Question struct {
	Stage  string // names it within the run
	Turn   string // names the conversation that it continues, or begins
	System string
	Prompt string
	// With Tools, the model works in a shadow of the base with these Changes made.
	Tools    bool
	ReadOnly bool // it gets only those that change nothing
	Changes  []shadow.Change
}

// A Response is the model's last word, and what the shadow then held.
type Response struct {
	Text    string          `json:"text"`
	Cut     bool            `json:"cut,omitempty"`
	Changes []shadow.Change `json:"changes,omitempty"`
}

// Model finds the run's model, and says which it is.
func (r *Run) Model(ctx context.Context) (_ *model.Client, err error) {
	if r.client == nil && r.parent != nil {
		// A client learns as it goes, so each task has a copy. Its parent has found the model before it began.
		r.client = new(*r.parent.client)
	} else if r.client == nil {
		client, err := model.New(ctx, r.Settings)
		if err != nil {
			return nil, err
		}
		r.client = client
		r.Progress("using " + client.Endpoint.String())
	}
	return r.client, nil
}

// Ask runs a turn. If the journal has part of it already, it goes on from there.
func (r *Run) Ask(ctx context.Context, q Question) (Response, error) {
	return Stage(r, q.Stage, func() (Response, error) {
		client, err := r.Model(ctx)
		if err != nil {
			return Response{}, err
		}
		t := &turn.Turn{Model: client, System: q.System, MaxSteps: r.Settings.Limits.Steps, Window: r.Settings.Model.Window, Spent: r.spent}
		t.Emit = func(e record.Event) error {
			r.top().tokens.Add(int64(e.Usage.Input - e.Usage.Cached + e.Usage.Output))
			if e.Kind == record.Said || e.Kind == record.Compacted {
				e.Turn, e.Stage = q.Turn, q.Stage
			}
			return r.emit(e)
		}
		if !r.recall(t, &q) {
			if err := t.Tell(q.Prompt); err != nil {
				return Response{}, err
			}
		}
		if q.Tools {
			return r.work(ctx, t, q)
		}
		answer, err := t.Run(ctx)
		return Response{answer.Text, answer.Cut, q.Changes}, err
	})
}

// recall gives t the conversation so far and q its last checkpoint, and reports whether q has been put.
func (r *Run) recall(t *turn.Turn, q *Question) (asked bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, e := range r.events {
		switch {
		case e.Kind == record.Said && e.Turn == q.Turn:
			t.History, t.Started, asked = append(t.History, *e.Message), "", asked || e.Stage == q.Stage
		case e.Kind == record.Compacted && e.Turn == q.Turn:
			t.History = turn.Compacted(t.History, e.Keep)
		case e.Kind == record.Called && asked:
			t.Started = e.Call.ID
		case e.Kind == record.Checkpoint && e.Stage == q.Stage:
			q.Changes = e.Changes
		}
	}
	return asked
}

// work runs a turn with tools, and saves what the shadow holds after each call.
func (r *Run) work(ctx context.Context, t *turn.Turn, q Question) (Response, error) {
	site, err := r.runner.Open(ctx, r.Base.With(q.Changes...))
	if err != nil {
		return Response{}, err
	}
	defer site.Release()
	newSession, prelude := site.Sessions(ctx, filepath.Join(Dir(r.ID), "sessions"))
	set := tools.Set{Shadow: site.Shadow, Prelude: prelude, Gate: r.Gate(), Timeout: config.Seconds(r.Settings.Limits.CommandSeconds)}
	defer set.Close()
	set.NewSession = func(name string) *shell.Session {
		session := newSession(name)
		session.Stream = func(text string) { _ = r.emit(record.Event{Kind: record.Output, Text: text}) } // the result has it too
		return session
	}
	if t.Tools = set.All(); q.ReadOnly {
		t.Tools = t.Tools[:2]
		answer, err := t.Run(ctx)
		return Response{Text: answer.Text}, err
	}
	for _, server := range r.Settings.Servers {
		more, release, err := set.Connect(ctx, server)
		if err != nil {
			r.Warn(fmt.Sprintf("the MCP server %s cannot be used: %v", server.Name, err))
			continue
		}
		defer release()
		t.Tools = append(t.Tools, more...)
	}

	checkpoint := func() (changed bool, err error) {
		now, err := site.Scan(ctx)
		if changes := r.Base.Diff(now); err == nil && !slices.Equal(changes, q.Changes) {
			q.Changes = changes
			return true, r.emit(record.Event{Kind: record.Checkpoint, Stage: q.Stage, Changes: changes})
		}
		return false, err
	}
	t.Changed = func() bool {
		// A command that is still running can upset a scan; the last one, after it has been stopped, counts.
		changed, _ := checkpoint()
		return changed
	}
	answer, err := t.Run(ctx)
	if err != nil {
		return Response{}, err
	}
	set.Close()
	_, err = checkpoint()
	return Response{answer.Text, answer.Cut, q.Changes}, err
}
