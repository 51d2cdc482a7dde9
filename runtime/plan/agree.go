package plan

import (
	"context"
	_ "embed"
	"fmt"
	"regexp"
	"strings"

	"vouch/approvals"
	"vouch/runtime/runs"
)

//go:embed prompts/planner.md
var plannerPrompt string

// Agree returns the plan for a request, once the user has approved it. They may
// edit it or ask for a revision first, any number of times.
func Agree(ctx context.Context, run *runs.Run, request string) (Plan, error) {
	text, err := write(ctx, run, 0, request)
	reason := "nothing is done until you agree. You can edit it first"
	for round := 1; err == nil; round++ {
		if run.Settings.Approvals.Plans == "auto" {
			return Parse(text)
		}
		approval := approvals.New(approvals.Plan, fmt.Sprint(run.ID, round), text, reason)
		switch answer, answered := run.Gate().AnswerTo(approval); {
		case !answered:
			return Plan{}, &approvals.Pending{Approval: approval}
		case !answer.Yes && answer.Reason == "":
			return Plan{}, runs.ErrRejected
		case !answer.Yes:
			prompt := "The user asks for a revision: " + answer.Reason + "\n\nAnswer with the whole plan again."
			if answer.Subject != text {
				prompt = "The user has edited the plan:\n\n" + answer.Subject + "\n\n" + prompt
			}
			text, err = write(ctx, run, round, prompt)
			reason = "the plan has been revised"
		default:
			p, fault := Parse(answer.Subject)
			if fault == nil {
				return p, nil
			}
			text, reason = answer.Subject, "the edited plan cannot be used: "+fault.Error()
		}
	}
	return Plan{}, err
}

var wrapped = regexp.MustCompile("(?s)^(?:[^#]*\n)?(```+)(?:markdown|md)?\n(.*)\n```+[^`]*$")

// write has the planner write a plan, and mend it until it can be read.
func write(ctx context.Context, run *runs.Run, round int, prompt string) (text string, err error) {
	for attempt := range run.Settings.Limits.Attempts {
		q := runs.Question{Stage: fmt.Sprintf("plan/%d/%d", round, attempt), Turn: "plan", System: plannerPrompt, Prompt: prompt, Tools: true, ReadOnly: true}
		if _, isDone := run.State().Stages[q.Stage]; !isDone {
			run.Progress("planning")
		}
		response, askErr := run.Ask(ctx, q)
		if askErr != nil {
			return "", askErr
		}
		text = strings.TrimSpace(wrapped.ReplaceAllString(approvals.Plain(response.Text), "$2")) + "\n"
		if _, err = Parse(text); response.Cut {
			err = fmt.Errorf("it was cut off at the token limit, so it must be shorter")
		} else if err == nil {
			return text, nil
		}
		prompt = "That plan cannot be used: " + err.Error() + ". Answer with the whole plan again."
	}
	return "", fmt.Errorf("the model wrote no plan that can be used (%w): a stronger model may help", err)
}
