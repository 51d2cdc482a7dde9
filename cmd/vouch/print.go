package main

import (
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"vouch/approvals"
	"vouch/runtime/actions"
	"vouch/runtime/record"
	"vouch/runtime/runs"
)

// A result is a run as --json prints it.
type result struct {
	ID        string              `json:"id"`
	Action    string              `json:"action"`
	Title     string              `json:"title"`
	Project   string              `json:"project"`
	Began     time.Time           `json:"began"`
	State     record.State        `json:"state"`
	Verdict   record.Verdict      `json:"verdict"`
	Snapshot  string              `json:"snapshot,omitempty"`
	Files     []string            `json:"files"`
	Diff      string              `json:"diff"`
	Checks    []record.Check      `json:"checks"`
	Witnesses []record.Witness    `json:"witnesses"`
	Functions []record.Compared   `json:"functions,omitempty"`
	Tasks     []record.Task       `json:"tasks,omitempty"`
	Plan      string              `json:"plan,omitempty"` // the file in which it can be edited
	Notes     []string            `json:"notes,omitempty"`
	Answer    string              `json:"answer,omitempty"`
	Approval  *approvals.Approval `json:"approval,omitempty"`
	Usage     record.Usage        `json:"usage"`
	Stop      string              `json:"stop,omitempty"`
	Error     string              `json:"error,omitempty"`
}

func resultOf(run record.Run) result {
	r := result{
		ID: run.ID, Action: run.Request.Action, Title: actions.Builtin().Recipes().Title(run.Request), Project: run.Base.Scope.Root, Began: run.Began, State: runs.ShownState(run),
		Files: run.Files(), Checks: []record.Check{}, Witnesses: []record.Witness{}, Answer: run.Text, Approval: run.Approval, Usage: run.Usage, Stop: run.Stop,
		Tasks: run.Graph(), Plan: runs.PlanFile(run),
	}
	if report := run.Report; report != nil {
		r.Verdict, r.Snapshot, r.Notes, r.Functions = report.Verdict, report.Snapshot, report.Notes, report.Functions
		r.Checks, r.Witnesses = append(r.Checks, report.Checks...), append(r.Witnesses, report.Witnesses...)
	}
	r.Notes = slices.Concat(r.Notes, runs.Notes(run))
	if run.State == record.Errored || run.State == record.Damaged || run.Stop != "" {
		r.Answer, r.Error = "", run.Text
	}
	return r
}

func (a *app) printJSON(v any) {
	encoder := json.NewEncoder(os.Stdout)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(v) // nobody is reading
	a.printed = true
}

// print shows a run's diff and verdict, and passes on the error that came with it.
func (a *app) print(run record.Run, runErr error) error {
	if run.ID == "" || runErr != nil && !a.json && run.Proposal == nil {
		return runErr
	}
	diff, err := runs.Diff(run)
	if err != nil {
		return err
	}
	if a.json {
		r := resultOf(run)
		if r.Diff = diff; runErr != nil {
			r.Error = runs.Masker().Mask(runErr.Error())
		}
		a.printJSON(r)
		return runErr
	}
	if diff != "" {
		fmt.Println(coloured(record.Inert(diff)))
	}
	for _, t := range run.Graph() {
		fmt.Println(record.Line(taskLine(t), 200))
	}
	fmt.Print(runs.Summary(run))
	return runErr
}

func coloured(diff string) string {
	if !isTerminal(os.Stdout) || os.Getenv("NO_COLOR") != "" {
		return diff
	}
	var b strings.Builder
	for line := range strings.Lines(diff) {
		if colour, ok := map[byte]string{'+': "32", '-': "31", '@': "36", 'd': "1"}[line[0]]; ok {
			line = "\x1b[" + colour + "m" + strings.TrimRight(line, "\r\n") + "\x1b[m\n"
		}
		b.WriteString(line)
	}
	return b.String()
}

// printNext says where the run stands, and what can be done about it.
func (a *app) printNext(run record.Run) {
	next := ""
	state := runs.ShownState(run)
	switch {
	case a.json, run.State == record.Answered && run.Request.Action == actions.Compare:
		return
	case run.Drafted:
		next = ": `vouch apply ID` takes its draft without waiting for the checks"
	case run.Request.Parent != "":
		next = ", as a task of run " + run.Request.Parent
	case runs.PlanFile(run) != "":
		fmt.Printf("To change the plan yourself, edit %s before you approve it.\n", runs.PlanFile(run))
		next = ": `vouch approve ID`, `vouch reply ID WHAT TO REVISE` or `vouch reject ID`"
	case run.State == record.Waiting:
		next = ": `vouch approve ID`, `vouch reply ID WHY NOT` or `vouch reject ID`"
	case run.State == record.Paused || run.State == record.Interrupted:
		next = ": `vouch resume ID` goes on"
	case run.State == record.Proposed && run.Verdict() == record.Failed:
		next = ", and nothing has changed: `vouch apply ID --force` keeps the draft, `vouch reject ID` drops it"
	case run.State == record.Proposed:
		next = ", and nothing has changed: `vouch apply ID` or `vouch reject ID`"
	case state == record.PartlyUndone:
		next = ": `vouch undo ID` takes the rest out, `vouch apply ID` puts it back"
	case state == record.Applying:
		next = ", and was stopped half-way: `vouch apply ID` finishes that, `vouch undo ID` takes it back"
	case state == record.Damaged:
		next = ": `vouch reject ID` removes it"
	case state == record.Applied:
		next = " to " + record.Line(strings.Join(run.Files(), ", "), 300)
		fmt.Printf("Run %s is %s%s. Verdict: %s.\n", run.ID, run.State, next, run.Verdict())
		return
	}
	if next == "" && run.LastApplication() != nil && state != record.Undone {
		next = ". Its earlier apply is in your files: `vouch undo ID` takes that out"
	}
	fmt.Printf("Run %s is %s%s.\n", run.ID, state, strings.ReplaceAll(next, "ID", run.ID))
}
