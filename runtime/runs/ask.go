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
	// MoreTools are the action's own. The response has the last call of the one that DraftTool names.
	MoreTools []turn.Tool
	DraftTool string
	// ToolsAreOptional says that a model which cannot call tools is to answer without them.
	ToolsAreOptional bool
}

// A Response is the model's last word, and what the shadow then held.
type Response struct {
	Text    string          `json:"text"`
	Cut     bool            `json:"cut,omitempty"`
	Changes []shadow.Change `json:"changes,omitempty"`
	// Draft holds the arguments of the last call of the question's DraftTool, if the model has made any.
	Draft string `json:"draft,omitempty"`
}

// Model returns the run's model. The first call finds it, and tells the user which it is.
func (r *Run) Model(ctx context.Context) (*model.Client, error) {
	if r.client != nil {
		return r.client, nil
	}
	if r.parent != nil {
		// A client adapts to its endpoint as it goes, so each task has a copy. The parent has found the model already.
		r.client = new(*r.parent.client)
		return r.client, nil
	}
	client, err := model.New(ctx, r.Settings)
	if err != nil {
		return nil, err
	}
	r.client = client
	Masker().LearnVariable("VOUCH_API_KEY", client.Endpoint.Key)
	r.Progress("using " + client.Endpoint.String())
	return client, nil
}

// Ask runs a turn. If the journal has part of it already, it goes on from there.
func (r *Run) Ask(ctx context.Context, q Question) (Response, error) {
	return Stage(r, q.Stage, func() (Response, error) {
		client, err := r.Model(ctx)
		if err != nil {
			return Response{}, err
		}
		t := r.newTurn(client, q)
		if wasAsked := r.restore(t, &q); !wasAsked {
			if err := t.AddUserMessage(q.Prompt); err != nil {
				return Response{}, err
			}
		}
		if q.Tools {
			return r.runWithTools(ctx, t, q)
		}
		return r.runWithoutTools(ctx, t, q)
	})
}

func (r *Run) newTurn(client *model.Client, q Question) *turn.Turn {
	return &turn.Turn{
		Model:            client,
		System:           q.System,
		MaxSteps:         r.Settings.Limits.Steps,
		Window:           r.Settings.Model.Window,
		CheckBudget:      r.checkTokenLimit,
		Mask:             r.Mask,
		NeedsWholeAnswer: q.Tools && !q.ReadOnly,
		ToolsAreOptional: q.ToolsAreOptional,
		Emit: func(e record.Event) error {
			r.root().tokens.Add(int64(e.Usage.Input - e.Usage.Cached + e.Usage.Output))
			if e.Kind == record.Said || e.Kind == record.Compacted {
				e.Turn = q.Turn
				e.Stage = q.Stage
			}
			return r.emit(e)
		},
	}
}

// runWithoutTools runs a turn, and captures the rest of the project while the model thinks.
func (r *Run) runWithoutTools(ctx context.Context, t *turn.Turn, q Question) (Response, error) {
	group, ctx := errgroup.WithContext(ctx)
	group.Go(bug.Catching(func() error { return r.CompleteBase(ctx) }))
	answer, err := t.Run(ctx)
	group.Go(func() error { return err }) // the first to fail ends the other
	return Response{Text: answer.Text, Cut: answer.Cut, Changes: q.Changes}, group.Wait()
}

// restore gives t the conversation so far and q its last checkpoint, and reports whether q has been asked before.
func (r *Run) restore(t *turn.Turn, q *Question) (wasAsked bool) {
	r.root().learnWithheld() // a journal of format 1 has not been masked
	r.mu.Lock()
	defer r.mu.Unlock()
	unsavedCall := "" // a call whose effects are in no checkpoint
	for _, e := range r.events {
		switch {
		case e.Kind == record.Said && e.Turn == q.Turn:
			dropResult(t, e.Message.CallID) // a second result for a call replaces one that an earlier resume dropped
			t.History = append(t.History, e.Message.Masked(Masker().Mask))
			t.InterruptedCall = ""
			wasAsked = wasAsked || e.Stage == q.Stage
		case e.Kind == record.Compacted && e.Turn == q.Turn:
			t.History = turn.Compacted(t.History, e.Keep)
		case e.Kind == record.Called && wasAsked:
			t.InterruptedCall = e.Call.ID
			if !tools.IsReadOnly(*e.Call) {
				unsavedCall = e.Call.ID
			}
		case e.Kind == record.Checkpoint && e.Stage == q.Stage:
			q.Changes = e.ChangesAfter(q.Changes)
			if !e.Whole {
				unsavedCall = ""
			}
		}
	}
	dropResult(t, unsavedCall)
	return wasAsked
}

// dropResult removes a call's result if that ends the conversation. The call then counts as interrupted.
func dropResult(t *turn.Turn, callID string) {
	last := len(t.History) - 1
	if callID != "" && last >= 0 && t.History[last].CallID == callID {
		t.History = t.History[:last]
		t.InterruptedCall = callID
	}
}
