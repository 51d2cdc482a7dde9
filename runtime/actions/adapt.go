package actions

// This file has the model write an adapter for a comparison.
//
// Each draft is checked by comparing through it. The verdict is then about the port, so unlike other drafts an
// adapter is not repaired until it passes: only until it builds, and leaves nothing that is not compared.

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"vouch/runtime/compare"
	"vouch/runtime/config"
	"vouch/runtime/record"
	"vouch/runtime/repair"
	"vouch/runtime/runs"
	"vouch/runtime/translate"
)

// StartAdapter starts a run that writes an adapter for the comparison that another run has made.
func StartAdapter(ctx context.Context, e *runs.Engine, id string) (record.Run, error) {
	run, err := runs.Load(id)
	if err != nil {
		return record.Run{}, err
	}
	r := runs.TypedRequest(run)
	if r.Action != Compare && r.Action != Adapt || run.Report == nil {
		return record.Run{}, config.Setupf("run %s is not a finished comparison: give the id of a `vouch compare`", id)
	}
	r.Action = Adapt
	r.From = run.ID
	r.Replay = false // mutants are not caught by the cases alone
	r.Seconds = 0
	return e.Start(ctx, r)
}

// An adapterBasis is what the check of an adapter needs beside its file.
type adapterBasis struct {
	// Differed are the functions that had a witness without it, or through an earlier draft.
	Differed []string `json:"differed,omitempty"`
}

func readAdapterBasis(data json.RawMessage) (basis adapterBasis) {
	_ = json.Unmarshal(data, &basis) // without one, nothing is known to have differed
	return basis
}

// An adaptation is the writing of one adapter.
type adaptation struct {
	*runs.Run
	compare.Pair
	// before is the report of the comparison that it is for.
	before record.Report
	// witnesses are those that have been shown to the model as possibly the adapter's fault.
	witnesses []record.Witness
}

func writeAdapter(ctx context.Context, run *runs.Run) (runs.Draft, error) {
	if _, err := run.Model(ctx); err != nil {
		if setup, ok := errors.AsType[*config.SetupError](err); ok {
			const hint = "an adapter that you write yourself needs no model: `vouch compare --adapter FILE`"
			return runs.Draft{}, config.ModelSetupf("%s. Or %s", strings.TrimSuffix(setup.Text, "."), hint)
		}
		return runs.Draft{}, err
	}
	request, err := comparisonRequest(ctx, run)
	if err != nil {
		return runs.Draft{}, err
	}
	a := &adaptation{Run: run, Pair: compare.Pair{Original: request.Original, Other: request.Other}}
	a.before, err = runs.Stage(run, "before", func() (record.Report, error) { return reportBefore(ctx, run) })
	if err != nil {
		return runs.Draft{}, err
	}
	// An adapter that has stopped building leaves no rows, and is worth writing again.
	hasBrokenAdapter := a.currentAdapter() != "" && slices.ContainsFunc(a.before.Checks, isUnbuiltAdapter)
	if !a.before.MayNeedAdapter() && !hasBrokenAdapter {
		return runs.Draft{}, config.Setupf("no adapter can help: the comparison is %s", a.before.Headline())
	}
	return a.attempts(ctx)
}

// reportBefore returns the report of the comparison that the run is for. It is made anew if files have changed since.
func reportBefore(ctx context.Context, run *runs.Run) (record.Report, error) {
	if id, err := runs.Find(run.Request.From); err == nil && run.Request.From != "" {
		earlier, err := runs.Load(id)
		if err == nil && earlier.Report != nil && earlier.Report.Snapshot == run.Base.ID() {
			return *earlier.Report, nil
		}
	}
	draft, err := checkComparison(ctx, run, runs.Draft{})
	return draft.Report.Masked(run.Mask), err
}

// currentAdapter returns the source of the adapter that the comparison has gone through, or "".
func (a *adaptation) currentAdapter() string {
	adapter, _ := a.AdapterFor(a.Request)
	return adapter.Source
}

// attempts returns the best of the model's drafts.
func (a *adaptation) attempts(ctx context.Context) (runs.Draft, error) {
	followUp := a.State().FollowUp
	prompt := a.firstPrompt()
	if followUp.N > 0 && followUp.Turn != "" {
		prompt = replyPrompt(a.Run, followUp.Text) + "\n\n" + wholeFileAgain
	}
	var best, last runs.Draft
	for n := 1; n <= a.Settings.Limits.Attempts && prompt != ""; n++ {
		attempt := repair.Attempt{N: n, Stage: fmt.Sprintf("%s/%d", followUp.Stage(Adapt), n), Last: last}
		draft, err := runs.Stage(a.Run, attempt.Stage+"/checked", func() (runs.Draft, error) {
			return a.attempt(ctx, attempt, prompt)
		})
		switch {
		case err != nil:
			return repair.SettleAfterError(ctx, best, attempt, err)
		case draft.Changes == nil && last.Changes == nil:
			prompt = "Your reply has no complete block of code that is new. " + wholeFileAgain
			continue
		case draft.Changes == nil:
			return best, nil // the model stands by its last draft
		case best.Changes == nil || adapterScore(draft) >= adapterScore(best):
			best = draft
		}
		last = draft
		prompt = a.repairPrompt(draft)
	}
	if best.Changes == nil && len(followUp.Draft.Changes) > 0 {
		return a.Check(ctx, runs.Draft{Proposal: followUp.Draft})
	}
	if best.Changes == nil {
		return best, fmt.Errorf("the model wrote no adapter: `vouch log %s` has its replies", a.ID)
	}
	return best, nil
}

// attempt asks for an adapter and checks it. The draft is empty if the reply has no code that is new.
func (a *adaptation) attempt(ctx context.Context, attempt repair.Attempt, prompt string) (runs.Draft, error) {
	a.Progress(fmt.Sprintf("writing an adapter: attempt %d of %d", attempt.N, a.Settings.Limits.Attempts))
	response, err := a.Ask(ctx, runs.Question{Stage: attempt.Stage, Turn: Adapt, System: adapterRules, Prompt: prompt})
	code := translate.CodeIn(response.Text, a.Language())
	if err != nil || response.Cut || code == "" {
		return runs.Draft{}, err
	}
	file := a.AdapterFile()
	tip, err := a.WithText(a.Base, file, a.WithHeader(code))
	changes := a.Base.Diff(tip)
	if err != nil || len(changes) == 0 || slices.Equal(changes, attempt.Last.Changes) {
		return runs.Draft{}, err
	}
	basis := readAdapterBasis(a.State().FollowUp.Draft.Basis)
	earlier := slices.Concat(a.before.Witnesses, a.witnesses)
	for _, w := range earlier {
		if !slices.Contains(basis.Differed, w.Function) {
			basis.Differed = append(basis.Differed, w.Function)
		}
	}
	draft := runs.Draft{Proposal: record.Proposal{Changes: changes}, Earlier: earlier}
	draft.Basis, _ = json.Marshal(basis) // it holds only strings
	return a.Check(ctx, draft)
}

// adapterScore ranks drafts by the functions that can be judged through them. One that does not build has none.
func adapterScore(draft runs.Draft) int {
	return len(draft.Report.Rows(record.Agreed, record.Differs))
}

// isUnbuiltAdapter reports whether a check of a comparison through an adapter says that the adapter does not build.
func isUnbuiltAdapter(c record.Check) bool {
	return c.Name == record.Build && c.Verdict == record.Unverified
}

// checkAdapter compares the two sides through the adapter that a draft holds.
func checkAdapter(ctx context.Context, run *runs.Run, draft runs.Draft) (runs.Draft, error) {
	request, err := comparisonRequest(ctx, run)
	if err != nil {
		return draft, err
	}
	file := compare.Pair{Original: request.Original, Other: request.Other}.AdapterFile()
	source, err := run.Text(run.Base.With(draft.Changes...), file)
	if err != nil {
		return draft, err
	}
	request.Adapter = compare.NewAdapter(file, source)
	request.Cases = append(request.Cases, compare.Earlier(draft.Earlier)...)
	if draft.Report, err = runComparison(ctx, run, request); err != nil {
		return draft, err
	}
	report := &draft.Report
	unbuilt := slices.IndexFunc(report.Checks, isUnbuiltAdapter)
	draft.IsAdapter = unbuilt < 0
	if !draft.IsAdapter {
		// Here the adapter is the work that is judged, and to keep it would stop every later comparison.
		report.Checks[unbuilt].Verdict = record.Failed
		report.Verdict = record.Failed
		return draft, nil
	}
	if hidden := readAdapterBasis(draft.Basis).noLongerDiffering(*report); len(hidden) > 0 {
		summary := "there was a witness in " + strings.Join(hidden, ", ") + ", and there is none through this " +
			"adapter: check that it only converts shapes, and hides no difference"
		report.Add(record.Check{Name: record.Files, Verdict: record.Caveats, Summary: summary})
	}
	report.Notes = append(report.Notes, "the verdict is about the port, as seen through this adapter. "+
		"Applying keeps the adapter for later comparisons, and changes none of your code")
	return draft, nil
}

// noLongerDiffering returns the functions that have differed, and have no witness in a report.
func (b adapterBasis) noLongerDiffering(report record.Report) []string {
	return slices.DeleteFunc(slices.Clone(b.Differed), func(function string) bool {
		isOfIt := func(w record.Witness) bool { return w.Function == function }
		return function == "" || slices.ContainsFunc(report.Witnesses, isOfIt)
	})
}
