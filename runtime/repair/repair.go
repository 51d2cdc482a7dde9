// Package repair is the one loop of attempt, check and try again.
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

// An Attempt is one try at a draft.
type Attempt struct {
	N     int    // from 1
	Stage string // its name within the run
	Turn  string // the conversation, which is a new one after a repair that made no progress
	// Feedback says what was wrong with Last. It is empty at the start of a conversation.
	Feedback string
	Reply    bool // the Feedback is the user's own
	Last     runs.Draft
	// Witnesses are those of all earlier attempts.
	Witnesses []record.Witness
}

// Loop tries until a draft does not fail its checks, at most limit times, and
// returns the best. A draft that comes with a verdict is not checked. Loops
// within one run need different names.
func Loop(ctx context.Context, run *runs.Run, name string, limit int, try func(context.Context, Attempt) (runs.Draft, error)) (best runs.Draft, err error) {
	f := run.State().FollowUp
	a := Attempt{Turn: name}
	if name = f.Stage(name); f.N > 0 && f.Turn != "" {
		a = Attempt{Turn: f.Turn, Feedback: f.Text, Reply: true, Last: runs.Draft{Proposal: f.Draft}}
	}
	extensions := 0
	for a.N = 1; a.N <= limit; a.N++ {
		a.Stage = fmt.Sprintf("%s/%d", name, a.N)
		draft, err := runs.Stage(run, a.Stage+"/checked", func() (runs.Draft, error) {
			if a.N > 1 {
				run.Progress(fmt.Sprintf("repairing: attempt %d of %d", a.N, limit))
			}
			draft, err := try(ctx, a)
			if err != nil || len(draft.Changes) == 0 || draft.Report.Verdict != "" {
				return draft, err
			}
			draft.Earlier = a.Witnesses
			return run.Check(ctx, draft)
		})
		_, isPending := errors.AsType[*approvals.Pending](err)
		_, isStop := errors.AsType[*turn.Stop](err)
		switch {
		case err != nil && (len(best.Changes) == 0 || isPending || isStop || ctx.Err() != nil):
			return best, err
		case err != nil:
			best.Report.Notes = append(best.Report.Notes, fmt.Sprintf("attempt %d could not be made: %v", a.N, err))
			return best, nil
		case draft.Report.Verdict != record.Failed && (len(draft.Changes) > 0 || a.N == 1):
			return draft, nil
		case a.N == 1 || distance(draft) <= distance(best):
			best = draft
		}
		if now := broken(draft); a.N == limit && 0 < now && now < broken(a.Last) && extensions < maxExtensions {
			limit, extensions = limit+1, extensions+1
		}
		a.Witnesses = append(a.Witnesses, draft.Report.Witnesses...)
		if stuck := a.Feedback != "" && f.N == 0 && (slices.Equal(draft.Changes, a.Last.Changes) || Feedback(draft.Report) == a.Feedback); stuck {
			// A model that has argued itself into a corner does better with a clean slate.
			a.Turn, a.Feedback, a.Last = a.Stage, "", runs.Draft{}
		} else {
			a.Feedback, a.Reply, a.Last = Feedback(draft.Report), false, draft
		}
	}
	best.Report.Notes = append(best.Report.Notes, fmt.Sprintf("this is the best of %s. A stronger model, a smaller piece of work or a higher limits.attempts may help; "+
		"`vouch log %s` has them all", record.Count(limit, "attempt"), run.ID))
	return best, nil
}

// maxExtensions is how many attempts are added while each leaves fewer tests broken than the last.
const maxExtensions = 2

func broken(d runs.Draft) (n int) {
	for _, c := range d.Report.Checks {
		n += c.Tests.Broken
	}
	return n
}

// distance says how far a failed draft is from passing.
func distance(d runs.Draft) (n int) {
	if len(d.Changes) == 0 {
		return 1 << 30
	}
	for _, c := range d.Report.Checks {
		if c.Verdict == record.Failed {
			n += map[string]int{record.Build: 1000, record.Test: 10, record.Compare: 10, record.Lint: 1}[c.Name]
		}
	}
	return n + broken(d) + 10*len(d.Report.Witnesses)
}

// Feedback tells the model what failed.
func Feedback(report record.Report) string {
	var b strings.Builder
	for _, c := range report.Checks {
		if c.Verdict == record.Failed || c.Name == record.Install && c.Verdict != record.Passed {
			fmt.Fprintf(&b, "%s failed: %s\n%s\n", c.Name, c.Summary, c.Log)
		}
	}
	for _, w := range report.Witnesses {
		fmt.Fprintf(&b, "On %s\n", w.Text)
	}
	if b.Len() == 0 {
		return "You changed nothing.\n"
	}
	return strings.ReplaceAll(b.String(), "\n\n", "\n")
}
