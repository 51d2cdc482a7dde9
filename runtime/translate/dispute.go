package translate

// This file handles a model that disputes a witness. The user decides, and the attempt goes on either way.

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"vouch/approvals"
	"vouch/runtime/record"
	"vouch/runtime/repair"
	"vouch/runtime/runs"
)

// maxDisputeRounds bounds the replies of one attempt that may dispute.
const maxDisputeRounds = 3

// disputeLine matches the number of a witness, the reason, and any condition on the next line.
var disputeLine = regexp.MustCompile(`(?m)^\s*(\d+)[:.] *(\S.*)$(?:\s*when: *(\S.*)$)?`)

// askUntilSettled asks a question, and again for as long as the model only disputes. If the last draft stands
// once the user has decided, it returns that in place of a reply.
func (j *job) askUntilSettled(
	ctx context.Context, a attempt, q runs.Question,
) (r reply, standing *runs.Draft, err error) {
	for round := 1; ; round++ {
		response, err := a.run.Ask(ctx, q)
		if err != nil {
			return r, nil, err
		}
		r = parseResponse(response, j.target.Prompt())
		disputes := disputeLine.FindAllStringSubmatch(r.disputes, -1)
		if disputes == nil || a.Last.Report.Witnesses == nil || round > maxDisputeRounds {
			return r, nil, nil
		}
		refusals, err := putToUser(a.run, disputes, a.Last.Report.Witnesses)
		if err != nil || refusals == "" && r.code != "" {
			return r, nil, err
		}
		q.Stage = fmt.Sprint(a.Stage, "/disputed/", round)
		b := j.brief(a)
		b["feedback"] = refusals
		if refusals == "" {
			if a.Last, err = checkAgain(ctx, a, q.Stage); err != nil || a.Last.Report.Verdict != record.Failed {
				return r, &a.Last, err
			}
			b["feedback"] = "The user accepts that. What is left:\n" + repair.Feedback(a.Last.Report)
		}
		q.Prompt = b.prompt("repair")
	}
}

// checkAgain checks an attempt's last draft with what the user has accepted since.
func checkAgain(ctx context.Context, a attempt, stage string) (runs.Draft, error) {
	return runs.Stage(a.run, stage+"/checked", func() (runs.Draft, error) {
		draft := a.Last
		draft.Earlier = a.Witnesses
		return a.run.Check(ctx, draft)
	})
}

// putToUser asks about each disputed witness, and returns what the model is told of those that are to be fixed.
func putToUser(run *runs.Run, disputes [][]string, witnesses []record.Witness) (refusals string, err error) {
	for _, found := range disputes {
		n, _ := strconv.Atoi(found[1]) // one that is too large is no witness's
		if n < 1 || n > len(witnesses) {
			refusals += fmt.Sprintf("There is no difference %s.\n", found[1])
			continue
		}
		err := run.AskToAccept(witnesses[n-1], found[2], strings.TrimSpace(found[3]))
		if denied, isDenied := errors.AsType[*approvals.Denied](err); isDenied {
			why := cmp.Or(denied.Reason, "do as the original does")
			refusals += fmt.Sprintf("The user wants this fixed (%s): %s\n", why, witnesses[n-1].WithCommands())
		} else if err != nil {
			return "", err
		}
	}
	return refusals, nil
}
