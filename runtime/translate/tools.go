package translate

// This file has the tools that a model has while it translates, besides reading and searching. They change nothing:
// the translation is the model's reply, and vouch checks that itself, on inputs that no tool has shown.

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"vouch/runtime/compare"
	"vouch/runtime/config"
	"vouch/runtime/record"
	"vouch/runtime/repair"
	"vouch/runtime/runs"
	"vouch/runtime/tools"
	"vouch/runtime/turn"
)

// compareTool names the tool whose last code is the translation, if the reply has none.
const compareTool = "compare"

// maxObserved bounds the cases of one call of run_original.
const maxObserved = 40

type originalArgs struct {
	Cases string `json:"cases" jsonschema:"one JSON object a line, as in a cases block"`
}

type compareArgs struct {
	Code         string `json:"code" jsonschema:"the code that your reply would have, with no fence"`
	Map          string `json:"map,omitempty" jsonschema:"as in a map block"`
	Dependencies string `json:"dependencies,omitempty" jsonschema:"as in a dependencies block"`
}

func (args compareArgs) reply() reply {
	return reply{code: args.Code, names: args.Map, libraries: args.Dependencies}
}

// A workbench is the tools of one attempt.
type workbench struct {
	*job
	attempt attempt
	// witnesses are those that its comparisons have shown the model.
	witnesses []record.Witness
}

// equip gives a question some tools, with those that read what the attempt builds on.
func (w *workbench) equip(q runs.Question, more ...turn.Tool) runs.Question {
	q.Tools = true
	q.ReadOnly = true
	q.ToolsAreOptional = true
	q.Changes = w.attempt.run.Base.Diff(w.attempt.onto)
	q.MoreTools = more
	return q
}

func (w *workbench) tools() []turn.Tool {
	if !w.executes() {
		return nil
	}
	const description = "Build a draft, and run it side by side with the original. " +
		"If the last draft that you have compared is your answer, end with a reply that says so and has no code."
	return []turn.Tool{w.originalTool(), tools.New(compareTool, description, w.compare)}
}

func (w *workbench) originalTool() turn.Tool {
	return tools.New("run_original", "See what the original does with some inputs.", w.runOriginal)
}

func (w *workbench) runOriginal(ctx context.Context, args originalArgs) (string, error) {
	cases, err := compare.ParseCases(args.Cases)
	switch {
	case err != nil:
		return "", turn.Mistakef("%v", err)
	case len(cases) == 0 || len(cases) > maxObserved:
		return "", turn.Mistakef("give from 1 to %d cases", maxObserved)
	}
	if err := w.catchUp(ctx, &w.attempt); err != nil {
		return "", err
	}
	host, err := w.attempt.run.Host()
	if err != nil {
		return "", err
	}
	r := w.comparison(w.attempt.run, host, w.attempt.onto, w.attempt.Last)
	r.Cases = cases
	lines, err := compare.Observe(ctx, r)
	return strings.Join(lines, "\n"), err
}

func (w *workbench) compare(ctx context.Context, args compareArgs) (string, error) {
	if err := w.catchUp(ctx, &w.attempt); err != nil {
		return "", err
	}
	draft, err := w.fit(w.attempt, args.reply())
	if err != nil {
		return "", err
	}
	draft.Earlier = append(draft.Earlier, w.attempt.Witnesses...)
	draft.Earlier = append(draft.Earlier, w.witnesses...)
	report, err := w.attempt.run.Try(ctx, draft)
	if setup, isSetup := errors.AsType[*config.SetupError](err); isSetup {
		return "", turn.Mistakef("%v", setup)
	}
	if err != nil {
		return "", err
	}
	w.witnesses = append(w.witnesses, report.Witnesses...)
	if report.Verdict == record.Failed {
		return "failed. \"The other\" is your code.\n" + repair.Feedback(report), nil
	}
	return fmt.Sprintf("%s\n%s", report.Verdict, describeGaps(report)), nil
}
