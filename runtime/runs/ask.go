package runs

import (
	"context"
	"path/filepath"
	"slices"

	"vouch/runtime/config"
	"vouch/runtime/model"
	"vouch/runtime/record"
	"vouch/runtime/tools"
	"vouch/runtime/turn"
	"vouch/shell/shadow"
)

// A Question is something to put to the model.
type Question struct {
	Stage  string // names it within the run
	Turn   string // names the conversation that it continues, or begins
	System string
	Prompt string
	// With Tools, the model works in a shadow of the base with these Changes made.
	Tools   bool
	Changes []shadow.Change
}

// A Response is the model's last word, and what the shadow then held.
type Response struct {
	Text    string          `json:"text"`
	Cut     bool            `json:"cut,omitempty"`
	Changes []shadow.Change `json:"changes,omitempty"`
}

// Model finds the run's model, and says which it is.
func (r *Run) Model(ctx context.Context) (_ *model.Client, err error) {
	if r.client == nil {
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
		t := &turn.Turn{Model: client, System: q.System, MaxSteps: r.Settings.Limits.Steps}
		t.Emit = func(e record.Event) error {
			if e.Kind == record.Said {
				e.Turn, e.Stage = q.Turn, q.Stage
			}
			return r.emit(e)
		}
		if !r.recall(t, &q) {
			prompt := record.Message{Role: record.User, Text: q.Prompt}
			t.History = append(t.History, prompt)
			if err := t.Emit(record.Event{Kind: record.Said, Message: &prompt}); err != nil {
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
		case e.Kind == record.Called && asked:
			t.Started = e.Call.ID
		case e.Kind == record.Checkpoint && e.Stage == q.Stage:
			q.Changes = e.Changes
		}
	}
	return asked
}

// work runs a turn with tools, and saves what the shadow holds after each call that can change it.
func (r *Run) work(ctx context.Context, t *turn.Turn, q Question) (Response, error) {
	site, err := r.runner.Open(ctx, r.Base.With(q.Changes...))
	if err != nil {
		return Response{}, err
	}
	defer site.Release()
	session, prelude := site.NewSession(ctx, filepath.Join(Dir(r.ID), "session"))
	defer session.Close()
	session.Stream = func(text string) { _ = r.emit(record.Event{Kind: record.Output, Text: text}) } // the result has it too
	set := tools.Set{Shadow: site.Shadow, Session: session, Prelude: prelude, Gate: r.Gate(), Timeout: config.Seconds(r.Settings.Limits.CommandSeconds)}
	t.Tools = set.All()

	checkpoint := func() error {
		now, err := site.Scan(ctx)
		if changes := r.Base.Diff(now); err == nil && !slices.Equal(changes, q.Changes) {
			q.Changes = changes
			return r.emit(record.Event{Kind: record.Checkpoint, Stage: q.Stage, Changes: changes})
		}
		return err
	}
	emit, mayHaveWritten := t.Emit, false
	t.Emit = func(e record.Event) error {
		if e.Kind == record.Called {
			mayHaveWritten = e.Call.Name != "read" && e.Call.Name != "search"
		} else if e.Kind == record.Said && mayHaveWritten {
			// A command that is still running can upset a scan; the last one, after it has been stopped, counts.
			mayHaveWritten, _ = false, checkpoint()
		}
		return emit(e)
	}
	answer, err := t.Run(ctx)
	if err != nil {
		return Response{}, err
	}
	session.Close()
	err = checkpoint()
	return Response{answer.Text, answer.Cut, q.Changes}, err
}
