package plan

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
	"regexp"
	"strings"

	"vouch/approvals"
	"vouch/runtime/runs"
)

//go:embed prompts/planner.md
var plannerPrompt string

// Agree has the model write a plan for a request, and returns it once the user has approved it. They may edit it or
// ask for a revision first, any number of times.
//
// While an answer is awaited, the error is an *approvals.Pending. The run then calls Agree again when it resumes, and
// the rounds so far are replayed from its journal.
func Agree(ctx context.Context, run *runs.Run, request string) (Plan, error) {
	text, err := writePlan(ctx, run, 0, request)
	if err != nil {
		return Plan{}, err
	}
	if run.Settings.Approvals.Plans == "auto" {
		return Parse(text)
	}
	reason := "nothing is done until you agree. You can edit it first"
	for round := 1; ; round++ {
		approval := approvals.New(approvals.Plan, fmt.Sprint(run.ID, round), text, reason)
		answer, answered := run.Gate().AnswerTo(approval)
		switch {
		case !answered:
			return Plan{}, &approvals.Pending{Approval: approval}
		case answer.Yes:
			// The answer's subject is the plan as the user left it, with their edits.
			approved, err := Parse(answer.Subject)
			if err == nil {
				return approved, nil
			}
			text = answer.Subject
			reason = "the edited plan cannot be used: " + err.Error()
		case answer.Reason == "":
			return Plan{}, runs.ErrRejected
		default:
			text, err = writePlan(ctx, run, round, revisionPrompt(text, answer))
			if err != nil {
				return Plan{}, err
			}
			reason = "the plan has been revised"
		}
	}
}

// revisionPrompt passes on the user's request for a revision, with any edits that they made to the offered plan.
func revisionPrompt(offered string, answer approvals.Answer) string {
	prompt := "The user asks for a revision: " + answer.Reason + "\n\nAnswer with the whole plan again."
	if answer.Subject != offered {
		prompt = "The user has edited the plan:\n\n" + answer.Subject + "\n\n" + prompt
	}
	return prompt
}

// fencedReply matches a reply that puts the whole plan in a fenced block. Its second group is the plan.
var fencedReply = regexp.MustCompile("(?s)^(?:[^#]*\n)?(```+)(?:markdown|md)?\n(.*)\n```+[^`]*$")

var errCutOff = errors.New("it was cut off at the token limit, so it must be shorter")

// writePlan asks the model for a plan, and asks again until the reply parses or the attempts run out.
func writePlan(ctx context.Context, run *runs.Run, round int, prompt string) (string, error) {
	var problem error
	for attempt := range run.Settings.Limits.Attempts {
		question := runs.Question{
			Stage:    fmt.Sprintf("plan/%d/%d", round, attempt),
			Turn:     "plan",
			System:   plannerPrompt,
			Prompt:   prompt,
			Tools:    true,
			ReadOnly: true,
		}
		if _, isDone := run.State().Stages[question.Stage]; !isDone {
			run.Progress("planning")
		}
		response, err := run.Ask(ctx, question)
		if err != nil {
			return "", err
		}
		text := fencedReply.ReplaceAllString(approvals.Plain(response.Text), "$2")
		text = strings.TrimSpace(text) + "\n"
		if response.Cut {
			problem = errCutOff
		} else {
			_, problem = Parse(text)
		}
		if problem == nil {
			return text, nil
		}
		prompt = "That plan cannot be used: " + problem.Error() + ". Answer with the whole plan again."
	}
	return "", fmt.Errorf("the model wrote no plan that can be used (%w): a stronger model may help", problem)
}
