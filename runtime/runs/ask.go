package runs

import (
	"context"

	"golang.org/x/sync/errgroup"

	"vouch/runtime/model"
	"vouch/runtime/record"
	"vouch/runtime/tools"
	"vouch/runtime/turn"
	"vouch/shell/bug"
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
		Masker().LearnVariable("VOUCH_API_KEY", client.Endpoint.Key)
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
		t.Mask = r.Mask
		t.NeedsWholeAnswer = q.Tools && !q.ReadOnly
		t.Emit = func(e record.Event) error {
			r.root().tokens.Add(int64(e.Usage.Input - e.Usage.Cached + e.Usage.Output))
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
		both, ctx := errgroup.WithContext(ctx)
		both.Go(bug.Catching(func() error { return r.Complete(ctx) }))
		answer, err := t.Run(ctx)
		both.Go(func() error { return err }) // the first to fail ends the other
		return Response{answer.Text, answer.Cut, q.Changes}, both.Wait()
	})
}

// recall gives t the conversation so far and q its last checkpoint, and reports whether q has been put.
func (r *Run) recall(t *turn.Turn, q *Question) (asked bool) {
	r.root().learnWithheld() // a journal of format 1 has not been masked
	r.mu.Lock()
	defer r.mu.Unlock()
	unsaved := "" // a call whose effects are in no checkpoint
	dropResult := func(id string) {
		if n := len(t.History) - 1; id != "" && n >= 0 && t.History[n].CallID == id {
			t.History, t.Started = t.History[:n], id
		}
	}
	for _, e := range r.events {
		switch {
		case e.Kind == record.Said && e.Turn == q.Turn:
			dropResult(e.Message.CallID) // an earlier resume has taken it back
			t.History = append(t.History, e.Message.Masked(Masker().Mask))
			t.Started = ""
			asked = asked || e.Stage == q.Stage
		case e.Kind == record.Compacted && e.Turn == q.Turn:
			t.History = turn.Compacted(t.History, e.Keep)
		case e.Kind == record.Called && asked:
			if t.Started = e.Call.ID; !tools.OnlyLooks(*e.Call) {
				unsaved = e.Call.ID
			}
		case e.Kind == record.Checkpoint && e.Stage == q.Stage:
			if q.Changes = e.After(q.Changes); !e.Whole {
				unsaved = ""
			}
		}
	}
	dropResult(unsaved)
	return asked
}
