package actions

// This file has the recipes that are little more than a prompt.

import (
	"context"
	"slices"

	"vouch/runtime/config"
	"vouch/runtime/runs"
)

// followInstruction does what the user has typed.
func followInstruction(ctx context.Context, run *runs.Run) (runs.Draft, error) {
	return change(ctx, run, instructionOf(run))
}

func fix(ctx context.Context, run *runs.Run) (runs.Draft, error) {
	task := "Fix the problem in " + describePlace(run) + ", at its cause and without silencing it. "
	return change(ctx, run, task+run.Request.Text)
}

const explainSystemPrompt = "You explain code to the engineer who has it open. " +
	"Read what you need, then answer briefly and concretely. Say so where you are unsure."

func explain(ctx context.Context, run *runs.Run) (runs.Draft, error) {
	q := runs.Question{Stage: "explain", Turn: "explain", System: explainSystemPrompt, Tools: true, ReadOnly: true}
	if followUp := run.State().FollowUp; followUp.N > 0 {
		q.Stage = followUp.Stage(q.Stage)
		q.Prompt = replyPrompt(run, followUp.Text)
	} else {
		q.Prompt = requestPrompt(run, "Explain "+describePlace(run)+". "+run.Request.Text)
	}
	response, err := run.Ask(ctx, q)
	if response.Cut {
		run.Warn("the answer was cut off at the model's token limit: reply to have it go on")
	}
	return runs.Draft{Answer: response.Text}, err
}

// runCustom carries out one of the actions in the settings.
func runCustom(ctx context.Context, run *runs.Run) (runs.Draft, error) {
	name := run.Request.Name
	i := slices.IndexFunc(run.Settings.Actions, func(a config.Action) bool { return a.Title == name })
	if i < 0 {
		const format = "there is no action %q: the actions are %s and those in the settings"
		return runs.Draft{}, config.Setupf(format, name, Builtin().FlagValues())
	}
	task := run.Settings.Actions[i].Prompt + "\n\nThis is about " + describePlace(run) + ". "
	return change(ctx, run, task+run.Request.Text)
}
