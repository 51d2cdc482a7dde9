package main

import (
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"vouch/approvals"
	"vouch/runtime/record"
	"vouch/runtime/runs"
)

// A result is a run as --json prints it.
type result struct {
	ID        string                  `json:"id"`
	Action    string                  `json:"action"`
	Title     string                  `json:"title"`
	Project   string                  `json:"project"`
	Began     time.Time               `json:"began"`
	State     record.State            `json:"state"`
	Verdict   record.Verdict          `json:"verdict"`
	Snapshot  string                  `json:"snapshot,omitempty"`
	Files     []string                `json:"files"`
	Diff      string                  `json:"diff"`
	Checks    []record.Check          `json:"checks"`
	Witnesses []record.Witness        `json:"witnesses"`
	Evidence  *record.Evidence        `json:"evidence,omitempty"`
	Functions []record.FunctionResult `json:"functions,omitzero"`
	Tasks     []record.Task           `json:"tasks,omitempty"`
	Plan      string                  `json:"plan,omitempty"` // the file in which it can be edited
	Notes     []string                `json:"notes,omitempty"`
	Answer    string                  `json:"answer,omitempty"`
	Approval  *approvals.Approval     `json:"approval,omitempty"`
	Usage     record.Usage            `json:"usage"`
	Stop      string                  `json:"stop,omitempty"`
	Error     string                  `json:"error,omitempty"`
}

// Bounds, in characters, on lines that list what a run has done.
const (
	maxTaskLine = 200
	maxPathList = 300
)

func (a *app) resultOf(run record.Run) result {
	view := a.recipes.View(run)
	r := result{
		ID:        run.ID,
		Action:    run.Request.Action,
		Title:     view.Title,
		Project:   run.Base.Scope.Root,
		Began:     run.Began,
		State:     view.State,
		Files:     run.Files(),
		Checks:    []record.Check{},
		Witnesses: []record.Witness{},
		Tasks:     run.ShownTasks(),
		Plan:      runs.PlanFile(run),
		Answer:    view.Answer(),
		Approval:  run.Approval,
		Usage:     run.Usage,
		Stop:      run.Stop,
		Error:     view.Problem(),
	}
	if report := run.Report; report != nil {
		r.Verdict = report.Verdict
		r.Snapshot = report.Snapshot
		for _, c := range report.Checks {
			r.Checks = append(r.Checks, c.WithoutListing())
		}
		r.Witnesses = append(r.Witnesses, report.Witnesses...)
		r.Evidence = report.Evidence()
		r.Functions = report.Functions
		if r.Functions == nil && (view.Result == runs.ResultReport || r.Evidence != nil) {
			r.Functions = []record.FunctionResult{} // every comparison has the field
		}
		r.Notes = report.Notes
	}
	r.Notes = slices.Concat(r.Notes, runs.Notes(run))
	return r
}

func (a *app) printJSON(v any) {
	encoder := json.NewEncoder(os.Stdout)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(v) // it fails only if nobody is reading
	a.printed = true
}

// printRun shows a run's diff and verdict, and passes on the error that came with it.
func (a *app) printRun(run record.Run, runErr error) error {
	errorSaysAll := runErr != nil && !a.json && run.Proposal == nil
	if run.ID == "" || errorSaysAll {
		return runErr
	}
	diff, err := runs.Diff(run)
	if err != nil {
		return err
	}
	if a.json {
		r := a.resultOf(run)
		r.Diff = diff
		if runErr != nil {
			r.Error = runs.Masker().Mask(runErr.Error())
		}
		a.printJSON(r)
		return runErr
	}
	if diff != "" {
		fmt.Println(coloured(record.EscapeControls(diff)))
	}
	for _, t := range run.ShownTasks() {
		fmt.Println(record.OneLine(taskLine(t), maxTaskLine))
	}
	fmt.Print(runs.Summary(run))
	return runErr
}

// diffStyles holds the terminal's style for a line of a diff, by the line's first byte.
var diffStyles = map[byte]string{
	'+': "32", // green
	'-': "31", // red
	'@': "36", // cyan
	'd': "1",  // bold, for "diff --git"
}

func coloured(diff string) string {
	if !isTerminal(os.Stdout) || os.Getenv("NO_COLOR") != "" {
		return diff
	}
	var b strings.Builder
	for line := range strings.Lines(diff) {
		if style, ok := diffStyles[line[0]]; ok {
			line = "\x1b[" + style + "m" + strings.TrimRight(line, "\r\n") + "\x1b[m\n"
		}
		b.WriteString(line)
	}
	return b.String()
}

// nextSteps holds, for a situation, what follows "Run ID is STATE".
var nextSteps = map[runs.Situation]string{
	runs.SituationPlan:     ": `vouch approve ID`, `vouch reply ID WHAT TO REVISE` or `vouch reject ID`",
	runs.SituationTrust:    ": `vouch approve ID`, `vouch reply ID WHY NOT` or `vouch reject ID`",
	runs.SituationQuestion: ": `vouch approve ID`, `vouch reply ID WHY NOT` or `vouch reject ID`",
	runs.SituationStopped:  ": `vouch resume ID` goes on",
	runs.SituationProposal: ", and nothing has changed: `vouch apply ID` or `vouch reject ID`",
	runs.SituationFailedDraft: ", and nothing has changed: " +
		"`vouch apply ID --force` keeps the draft, `vouch reject ID` drops it",
	runs.SituationHalfApplied: ", and was stopped half-way: " +
		"`vouch apply ID` finishes that, `vouch undo ID` takes it back",
	runs.SituationPartlyUndone: ": `vouch undo ID` takes the rest out, `vouch apply ID` puts it back",
	runs.SituationDamaged:      ": `vouch reject ID` removes it",
}

// printNext says where the run stands, and what can be done about it.
func (a *app) printNext(run record.Run) {
	if a.json {
		return
	}
	view := a.recipes.View(run)
	switch {
	case view.Situation == runs.SituationAnswered && view.Result == runs.ResultReport:
		printComparisonHints(run)
		return
	case view.Situation == runs.SituationApplied && run.Proposal.IsAdapter:
		fmt.Printf("Run %s is %s: later comparisons go through %s.\n", run.ID, view.State, listOfPaths(run.Files()))
		return
	case view.Situation == runs.SituationApplied:
		fmt.Printf("Run %s is %s to %s. Verdict: %s.\n", run.ID, view.State, listOfPaths(run.Files()), run.Verdict())
		return
	case view.Situation == runs.SituationPlan:
		fmt.Printf("To change the plan yourself, edit %s before you approve it.\n", runs.PlanFile(run))
	}
	fmt.Printf("Run %s is %s%s.\n", run.ID, view.State, strings.ReplaceAll(nextStep(view), "ID", run.ID))
}

func nextStep(view runs.View) string {
	run := view.Run
	switch {
	case run.Drafted:
		return ": `vouch apply ID` takes its draft without waiting for the checks"
	case run.Request.Parent != "":
		return ", as a task of run " + run.Request.Parent
	case view.Situation == runs.SituationQuestion && run.Approval.Kind == approvals.Difference:
		return ": `vouch approve ID` accepts the difference, and `vouch reply ID WHY` has it fixed"
	case nextSteps[view.Situation] != "":
		return nextSteps[view.Situation]
	case run.LastApplication() != nil && view.State != record.Undone:
		return ". Its earlier apply is in your files: `vouch undo ID` takes that out"
	}
	return ""
}

func listOfPaths(paths []string) string {
	return record.OneLine(strings.Join(paths, ", "), maxPathList)
}
