package runs

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"vouch/approvals"
	"vouch/runtime/record"
	"vouch/shell/bug"
	"vouch/shell/shadow"
)

// maxCheckTries bounds how often checks are begun again because their shadow was damaged.
const maxCheckTries = 3

// maxFileList bounds the characters of a list of files in a message.
const maxFileList = 1000

// Check gives a draft its report: the recipe's checks, and the engine's own of the files that it changes.
func (r *Run) Check(ctx context.Context, draft Draft) (Draft, error) {
	checked, err := r.check(ctx, draft)
	if err != nil {
		return checked, err
	}
	return checked, r.emit(record.Event{Kind: record.Checked, Report: &checked.Report})
}

// Try checks a draft for the model. The report is not the run's, and so is not in its journal.
func (r *Run) Try(ctx context.Context, draft Draft) (record.Report, error) {
	draft.IsTrial = true
	checked, err := r.check(ctx, draft)
	return checked.Report, err
}

func (r *Run) check(ctx context.Context, draft Draft) (_ Draft, err error) {
	var fileChecks []record.Check
	if !draft.Final {
		if draft, fileChecks, err = r.unmaskDraft(draft); err != nil {
			return draft, err
		}
	}
	checked, err := r.checkOnIntactShadows(ctx, draft)
	_, isDenied := errors.AsType[*approvals.Denied](err)
	_, isBug := errors.AsType[*bug.Error](err)
	switch {
	case isDenied:
		checked = r.unchecked(draft, "the checks were not allowed to run: `vouch doctor` says how to get a sandbox")
	case isBug:
		checked = r.unchecked(draft, "the checks did not finish, for "+r.reportBug(err).Error())
	case err != nil:
		return draft, err
	}

	copies, dropsSecret := r.movesOfSecrets(checked.Changes)
	if copies != nil {
		text := "a secret of the project's is written to " + record.OneLine(strings.Join(copies, ", "), maxFileList)
		if r.Request.To == "" {
			fileChecks = append(fileChecks, record.Check{Name: record.Files, Verdict: record.Caveats, Summary: text})
		} else {
			checked.Report.Notes = append(checked.Report.Notes, text) // a translation has to have it
		}
	}
	mayBeMove := dropsSecret || shadow.Deletes(checked.Changes)
	fileChecks = append(fileChecks, r.checkOmissions(checked.Changes, mayBeMove)...)
	fileChecks = append(fileChecks, r.checkComparisonFiles(checked.Changes)...)
	for _, c := range fileChecks {
		checked.Report.Add(c)
	}
	checked.Report = checked.Report.Masked(r.Mask)
	checked.Report.Snapshot = r.Base.With(checked.Changes...).ID()
	return checked, nil
}

// checkOnIntactShadows runs the recipe's checks. What they found in a shadow that lost its files means nothing.
func (r *Run) checkOnIntactShadows(ctx context.Context, draft Draft) (checked Draft, err error) {
	for range maxCheckTries {
		before := shadow.DamagedCount()
		err = bug.Catch(func() (err error) {
			checked, err = r.recipe.Check(ctx, r, draft)
			return err
		})
		if shadow.DamagedCount() == before || ctx.Err() != nil {
			return checked, err
		}
		r.Progress("vouch's cache was emptied during the checks: checking again")
	}
	return draft, shadow.ErrDamaged
}

// checkOmissions returns a caveat if what is left out of a proposal may change what applying it means:
// a file of the user's would not get its change, or the deletion of a file or a secret may really be a move.
func (r *Run) checkOmissions(changes []shadow.Change, mayBeMove bool) []record.Check {
	var serious []shadow.Omission
	for _, o := range r.State().LeftOutOf(changes) {
		affectsUser := mayBeMove || r.Base[o.Path].Exists() || o.Reason == shadow.Lost
		if o.MayHoldWork() && affectsUser {
			serious = append(serious, o)
		}
	}
	if serious == nil {
		return nil
	}
	leftOut := strings.Join(record.DescribeOmissions(serious), "; ")
	summary := "the proposal is not all that the run did. It leaves out " + leftOut
	return []record.Check{{Name: record.Files, Verdict: record.Caveats, Summary: summary}}
}

// reportBug journals the trace of a recovered panic, and returns the error to show, which is no longer
// a *bug.Error and so is reported once. Any other error is returned as it is.
func (r *Run) reportBug(err error) error {
	caught, isBug := errors.AsType[*bug.Error](err)
	if !isBug {
		return err
	}
	_ = r.emit(record.Event{Kind: record.Output, Text: caught.Stack}) // the error itself is reported in any case
	return fmt.Errorf("%s (`vouch log --json %s` has the trace)", caught.Error(), r.ID)
}
