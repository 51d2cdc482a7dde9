package lsp

// This file encodes a runs.View for a native client. docs/protocol.md describes the fields.

import (
	"cmp"

	"vouch/approvals"
	"vouch/runtime/record"
	"vouch/runtime/runs"
)

// Bounds, in characters, on the texts of a run that a client shows on one line.
const (
	maxTaskTitle = 200
	maxFinding   = 1000 // a check's summary, or a witness
)

// A runView is a run as a native client gets it. No list is ever null.
type runView struct {
	ID        string              `json:"id"`
	Parent    string              `json:"parent"`
	Title     string              `json:"title"`
	State     record.State        `json:"state"`
	Status    string              `json:"status"`
	Path      string              `json:"path"`
	Project   string              `json:"project"`
	Began     int64               `json:"began"`
	Updated   int64               `json:"updated"`
	Seconds   float64             `json:"seconds"`
	Tokens    int                 `json:"tokens"`
	Usage     string              `json:"usage"`
	Verdict   record.Verdict      `json:"verdict"`
	Checks    []record.Check      `json:"checks"`
	Witnesses []witnessView       `json:"witnesses"`
	Files     []string            `json:"files"`
	Tasks     []taskView          `json:"tasks"`
	Approval  *approvals.Approval `json:"approval,omitempty"`
	Offers    []offerView         `json:"offers"`

	// HasReport says that vouch/report has a page for the run.
	HasReport bool `json:"has_report"`
	// ApprovalID names the proposal or the question that waits. A review of any other is out of date.
	ApprovalID string `json:"approval_id"`
	// Rejected holds the numbers of the rejected hunks, for each file that has any.
	Rejected map[string][]int `json:"rejected"`
}

type witnessView struct {
	Path string `json:"path"`
	Line int    `json:"line"`
	Text string `json:"text"`
	Edge bool   `json:"edge"`
}

type taskView struct {
	ID      string           `json:"id"`
	Title   string           `json:"title"`
	Needs   []string         `json:"needs"`
	State   record.TaskState `json:"state"`
	Run     string           `json:"run"`
	Seconds float64          `json:"seconds"`
}

type offerView struct {
	Name     runs.Control `json:"name"`
	Title    string       `json:"title"`
	Command  string       `json:"command"`
	Argument runArgument  `json:"argument"`
}

// viewOf returns a run as a native client gets it. The caller must not hold s.mu.
func (s *server) viewOf(run record.Run) runView {
	view := s.recipes.View(run)
	choice, _ := runs.ChoiceOf(run) // a review or an apply reports picks that cannot be read
	return runView{
		ID:         run.ID,
		Parent:     run.Request.Parent,
		Title:      view.Title,
		State:      view.State,
		Status:     view.Status(),
		Path:       run.Request.Path,
		Project:    run.Base.Scope.Root,
		Began:      run.Began.UnixMilli(),
		Updated:    run.Updated.UnixMilli(),
		Seconds:    run.Elapsed().Seconds(),
		Tokens:     run.Usage.Input + run.Usage.Output,
		Usage:      run.Usage.String(),
		Verdict:    run.Verdict(),
		Checks:     checkViews(run),
		Witnesses:  witnessViews(run),
		Files:      run.Files(),
		Tasks:      taskViews(run),
		Approval:   questionView(run),
		Offers:     offerViews(run.ID, view.Offers(s.seenOf(run), choice)),
		HasReport:  view.HasComparison(),
		ApprovalID: runs.ApprovalID(run),
		Rejected:   rejectedHunks(choice),
	}
}

// checkViews returns a run's checks without their logs.
func checkViews(run record.Run) []record.Check {
	views := []record.Check{}
	if run.Report == nil {
		return views
	}
	for _, c := range run.Report.Checks {
		summary := record.OneLine(c.Summary, maxFinding)
		views = append(views, record.Check{Name: c.Name, Verdict: c.Verdict, Summary: summary})
	}
	return views
}

func witnessViews(run record.Run) []witnessView {
	views := []witnessView{}
	if run.Report == nil {
		return views
	}
	for _, w := range run.Report.Witnesses {
		views = append(views, witnessView{
			Path: cmp.Or(runs.WitnessPath(run, w), run.Request.Path),
			Line: max(w.Line, 1),
			Text: record.OneLine(w.Text, maxFinding),
			Edge: w.Edge,
		})
	}
	return views
}

func taskViews(run record.Run) []taskView {
	views := []taskView{}
	for _, t := range run.ShownTasks() {
		views = append(views, taskView{
			ID:      t.ID,
			Title:   record.OneLine(t.Title, maxTaskTitle),
			Needs:   nonNil(t.Needs),
			State:   t.State,
			Run:     t.Run,
			Seconds: t.Elapsed().Seconds(),
		})
	}
	return views
}

// questionView returns the question that a waiting run asks, or nil for any other run.
func questionView(run record.Run) *approvals.Approval {
	if run.State != record.Waiting {
		return nil
	}
	return &approvals.Approval{
		ID:      run.Approval.ID,
		Kind:    run.Approval.Kind,
		Subject: record.EscapeControls(run.Approval.Subject),
		Reason:  record.OneLine(run.Approval.Reason, maxLine),
	}
}

func offerViews(id string, offers []runs.Offer) []offerView {
	views := []offerView{}
	for _, o := range offers {
		command, argument := commandFor(id, o)
		views = append(views, offerView{Name: o.Control, Title: o.Title, Command: command, Argument: argument})
	}
	return views
}

// rejectedHunks returns the numbers of the rejected hunks, for each file that has any.
func rejectedHunks(choice runs.Choice) map[string][]int {
	rejected := map[string][]int{}
	for _, part := range choice.Rejected {
		rejected[part.Path] = append(rejected[part.Path], part.Hunk)
	}
	return rejected
}

// nonNil returns a slice that JSON encodes as a list even if it is empty.
func nonNil[T any](list []T) []T {
	if list == nil {
		return []T{}
	}
	return list
}
