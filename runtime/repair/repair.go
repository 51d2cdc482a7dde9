// Package repair holds the loop that every action uses to get a draft through its checks.
//
// Each attempt makes a draft, and vouch checks it. If it fails, the failures go back to the model as feedback for the
// next attempt. If an attempt makes no progress, the next starts a new conversation. If none passes, the result is the
// draft that came nearest to passing. Each attempt is a stage of the run, so a resumed run does not repeat it.
package repair

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"vouch/approvals"
	"vouch/runtime/record"
	"vouch/runtime/runs"
	"vouch/runtime/turn"
)

// maxExtraAttempts is how many attempts may be added to the limit, while each breaks fewer tests than the last.
const maxExtraAttempts = 2

// An Attempt is one try at a draft.
type Attempt struct {
	N     int    // from 1
	Stage string // its name within the run
	Turn  string // the name of the conversation, which is a new one after a repair that made no progress
	// Feedback says what was wrong with Last. It is empty at the start of a conversation.
	Feedback string
	Reply    bool       // the Feedback is the user's reply, and not the result of checks
	Last     runs.Draft // the previous draft in this conversation
	// Witnesses are those of all earlier attempts.
	Witnesses []record.Witness
}

// A TryFunc makes the draft of one attempt.
type TryFunc func(context.Context, Attempt) (runs.Draft, error)

// Loop calls try until a draft does not fail its checks, or until it has made limit attempts, and returns the best
// draft. A draft that comes with a verdict is not checked again. Loops within one run need different names.
func Loop(ctx context.Context, run *runs.Run, name string, limit int, try TryFunc) (runs.Draft, error) {
	followUp := run.State().FollowUp
	attempt := firstAttempt(name, followUp)
	maxLimit := limit + maxExtraAttempts
	var best runs.Draft
	for attempt.N = 1; attempt.N <= limit; attempt.N++ {
		attempt.Stage = fmt.Sprintf("%s/%d", followUp.Stage(name), attempt.N)
		draft, err := tryAndCheck(ctx, run, attempt, limit, try)
		if err != nil {
			return SettleAfterError(ctx, best, attempt, err)
		}
		if isAcceptable(draft, attempt) {
			return draft, nil
		}
		if attempt.N == 1 || distanceFromPassing(draft) <= distanceFromPassing(best) {
			best = draft
		}
		if attempt.N == limit && limit < maxLimit && breaksFewerTests(draft, attempt.Last) {
			limit++
		}
		attempt.Witnesses = append(attempt.Witnesses, draft.Report.Witnesses...)
		// A new conversation would lose the user's reply, so a follow-up never starts one.
		if followUp.N == 0 && madeNoProgress(draft, attempt) {
			attempt.startNewConversation()
		} else {
			attempt.continueFrom(draft)
		}
	}
	note := fmt.Sprintf("this is the best of %s. A stronger model, a smaller piece of work or a higher "+
		"limits.attempts may help; `vouch log %s` has them all", record.Count(limit, "attempt"), run.ID)
	best.Report.Notes = append(best.Report.Notes, note)
	return best, nil
}

// firstAttempt continues the conversation that the user has replied to, if there is one, and otherwise starts one.
func firstAttempt(name string, followUp record.FollowUp) Attempt {
	if followUp.N == 0 || followUp.Turn == "" {
		return Attempt{Turn: name}
	}
	return Attempt{
		Turn:     followUp.Turn,
		Feedback: followUp.Text,
		Reply:    true,
		Last:     runs.Draft{Proposal: followUp.Draft},
	}
}

// continueFrom sets up the next attempt as a repair of draft.
func (a *Attempt) continueFrom(draft runs.Draft) {
	a.Feedback = Feedback(draft.Report)
	a.Reply = false
	a.Last = draft
}

// startNewConversation sets up the next attempt to start afresh. A model that is stuck tends to repeat what it sees
// in its history, and does better without it.
func (a *Attempt) startNewConversation() {
	a.Turn = a.Stage
	a.Feedback = ""
	a.Last = runs.Draft{}
}

// tryAndCheck makes an attempt's draft and checks it, or returns the result that the journal already has.
func tryAndCheck(ctx context.Context, run *runs.Run, attempt Attempt, limit int, try TryFunc) (runs.Draft, error) {
	return runs.Stage(run, attempt.Stage+"/checked", func() (runs.Draft, error) {
		if attempt.N > 1 {
			run.Progress(fmt.Sprintf("repairing: attempt %d of %d", attempt.N, limit))
		}
		draft, err := try(ctx, attempt)
		if err != nil || len(draft.Changes) == 0 || draft.Report.Verdict != "" {
			return draft, err
		}
		draft.Earlier = append(draft.Earlier, attempt.Witnesses...)
		return run.Check(ctx, draft)
	})
}

// SettleAfterError returns the loop's result when an attempt could not be made. If there is an earlier draft, the
// error becomes a note on it, unless the run is only waiting or paused, or has been cancelled.
func SettleAfterError(ctx context.Context, best runs.Draft, attempt Attempt, err error) (runs.Draft, error) {
	if len(best.Changes) == 0 || IsSuspension(ctx, err) {
		return best, err
	}
	best.Report.Notes = append(best.Report.Notes, fmt.Sprintf("attempt %d could not be made: %v", attempt.N, err))
	return best, nil
}

// IsSuspension reports whether an error says that the run waits, has paused or has been cancelled.
func IsSuspension(ctx context.Context, err error) bool {
	return errors.As(err, new(*approvals.Pending)) || errors.As(err, new(*turn.Stop)) || ctx.Err() != nil
}

// isAcceptable reports whether a draft ends the loop. A first attempt may change nothing, as when it answers a
// question. A repair that leaves no changes has only dropped the work.
func isAcceptable(draft runs.Draft, attempt Attempt) bool {
	if draft.Report.Verdict == record.Failed {
		return false
	}
	return len(draft.Changes) > 0 || attempt.N == 1
}

// madeNoProgress reports whether a repair has given the same changes, or the same failures, as the attempt before.
func madeNoProgress(draft runs.Draft, attempt Attempt) bool {
	if attempt.Feedback == "" {
		return false // it was not a repair
	}
	return slices.Equal(draft.Changes, attempt.Last.Changes) || Feedback(draft.Report) == attempt.Feedback
}

// breaksFewerTests reports whether draft still breaks tests, but fewer than previous did.
func breaksFewerTests(draft, previous runs.Draft) bool {
	broken := brokenTests(draft)
	return broken > 0 && broken < brokenTests(previous)
}

func brokenTests(draft runs.Draft) int {
	count := 0
	for _, check := range draft.Report.Checks {
		count += check.Tests.Broken
	}
	return count
}

// The weights that rank failed drafts. Each broken test counts 1.
const (
	emptyDraftWeight = 1 << 30
	witnessWeight    = 10
)

// failedCheckWeights has the weight of each check that fails. A draft that does not build is worse than nearly any
// that does.
var failedCheckWeights = map[string]int{
	record.Build:   1000,
	record.Test:    10,
	record.Compare: 10,
	record.Lint:    1,
}

// distanceFromPassing scores a failed draft: the lower, the better.
func distanceFromPassing(draft runs.Draft) int {
	if len(draft.Changes) == 0 {
		return emptyDraftWeight
	}
	distance := brokenTests(draft) + witnessWeight*len(draft.Report.Witnesses)
	for _, check := range draft.Report.Checks {
		if check.Verdict == record.Failed {
			distance += failedCheckWeights[check.Name]
		}
	}
	return distance
}

// Feedback returns the text that tells the model what failed.
func Feedback(report record.Report) string {
	var text strings.Builder
	for _, check := range report.Checks {
		isIncompleteInstall := check.Name == record.Install && check.Verdict != record.Passed
		if check.Verdict == record.Failed || isIncompleteInstall {
			fmt.Fprintf(&text, "%s failed: %s\n%s\n", check.Name, check.Summary, check.Log)
		}
	}
	for _, witness := range report.Witnesses {
		fmt.Fprintf(&text, "On %s\n", witness.WithCommands())
	}
	if text.Len() == 0 {
		return "You changed nothing.\n"
	}
	return strings.ReplaceAll(text.String(), "\n\n", "\n")
}
