package lsp

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"vouch/approvals"
	"vouch/runtime/actions"
	"vouch/runtime/record"
	"vouch/runtime/runs"
)

// A runView is a run as a native client shows it.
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
	Name     string `json:"name"`
	Title    string `json:"title"`
	Command  string `json:"command"`
	Argument any    `json:"argument"`
}

func (s *server) viewOf(run record.Run) runView {
	v := runView{
		ID: run.ID, Parent: run.Request.Parent, Title: s.recipes.Title(run.Request), State: runs.ShownState(run), Status: run.Status, Path: run.Request.Path, Project: run.Base.Scope.Root,
		Began: run.Began.UnixMilli(), Updated: run.Updated.UnixMilli(), Seconds: run.Elapsed().Seconds(), Tokens: run.Usage.Input + run.Usage.Output, Usage: run.Usage.String(),
		Verdict: run.Verdict(), Checks: []record.Check{}, Witnesses: []witnessView{}, Files: run.Files(), Tasks: []taskView{}, Offers: []offerView{},
	}
	if run.State == record.Errored || run.State == record.Damaged || run.Stop != "" {
		v.Status = record.Line(run.Text, 400)
	}
	if a := run.Approval; run.State == record.Waiting {
		v.Approval = &approvals.Approval{ID: a.ID, Kind: a.Kind, Subject: record.Inert(a.Subject), Reason: record.Line(a.Reason, 400)}
	}
	if report := run.Report; report != nil {
		for _, c := range report.Checks {
			v.Checks = append(v.Checks, record.Check{Name: c.Name, Verdict: c.Verdict, Summary: record.Line(c.Summary, 1000)})
		}
		for _, w := range report.Witnesses {
			v.Witnesses = append(v.Witnesses, witnessView{cmp.Or(witnessPath(run, w), run.Request.Path), max(w.Line, 1), record.Line(w.Text, 1000), w.Edge})
		}
	}
	for _, t := range run.Graph() {
		v.Tasks = append(v.Tasks, taskView{t.ID, record.Line(t.Title, 200), append([]string{}, t.Needs...), t.State, t.Run, t.Elapsed().Seconds()})
	}
	choice, _ := runs.ChoiceOf(run) // a review or an apply reports picks that cannot be read
	v.Rejected = rejectedHunks(choice)
	v.ApprovalID = (&waiting{Run: run}).approval()
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, o := range withPartialApply(s.controls(run), choice) {
		v.Offers = append(v.Offers, offerView{offerName(run, o), o.title, o.command, o.argument})
	}
	return v
}

// offerName tells apart the offers that share a command.
func offerName(run record.Run, o offer) string {
	switch a := o.argument.(answer); {
	case a.Always:
		return "always"
	case a.Force:
		return "force"
	case run.State == record.Damaged:
		return "remove"
	}
	return strings.TrimPrefix(o.command, "vouch.")
}

func rejectedHunks(choice runs.Choice) map[string][]int {
	rejected := map[string][]int{}
	for _, part := range choice.Rejected {
		rejected[part.Path] = append(rejected[part.Path], part.Hunk)
	}
	return rejected
}

// withPartialApply makes Apply say how much it takes once hunks are rejected. It is then
// offered for a failed draft too, because what is left is checked by itself and may pass.
func withPartialApply(offers []offer, choice runs.Choice) []offer {
	i := slices.IndexFunc(offers, func(o offer) bool { return o.command == commandApply })
	if i < 0 || choice.Rejected == nil {
		return offers
	}
	whole := offers[i].argument.(answer)
	total := len(choice.Accepted) + len(choice.Rejected)
	title := fmt.Sprintf("Apply %d of %s", len(choice.Accepted), record.Count(total, "hunk"))
	part := offer{quickFix, title, commandApply, answer{Run: whole.Run, Approval: whole.Approval}}
	if whole.Force {
		return slices.Insert(offers, i, part)
	}
	return slices.Replace(offers, i, i+1, part)
}

func witnessPath(run record.Run, w record.Witness) string {
	if w.File != "" {
		return run.Base.Scope.Abs(w.File)
	}
	return cmp.Or(mainPath(run), run.Request.Other)
}

// controls returns all that the user can do with a run. The caller holds s.mu.
func (s *server) controls(run record.Run) (all []offer) {
	add := func(when bool, title, command string) {
		if when && run.Request.Parent == "" {
			all = append(all, offer{quickFix, title, command, answer{Run: run.ID}})
		}
	}
	state := run.State
	if state == record.Damaged {
		add(true, "Remove", commandReject)
		return all
	}
	stopped := state == record.Paused || state == record.Interrupted
	if add(state.Open(), "Review", commandReview); all != nil {
		w := waiting{Run: run}
		if known := s.waiting[run.ID]; known != nil && known.State == state {
			w.reviewed, w.conflict = known.reviewed, known.conflict
		}
		all = append(all, w.answers(cmp.Or(w.reviewed, w.approval()))...)
	}
	add(state == record.Running && run.Drafted, "Skip the checks", commandSkip)
	add(state == record.Running, "Pause", commandPause)
	add(stopped || state == record.Errored || state == record.Cancelled, "Resume", commandResume)
	add(state == record.Running || stopped, "Cancel", commandCancel)
	add(state != record.Running && run.LastApplication() != nil, "Undo", commandUndo)
	add(state != record.Running && state != record.Applying && run.Request.Action != actions.Compare, "Reply", commandReply)
	add(all == nil || all[len(all)-1].command != commandRestart, "Restart", commandRestart)
	return all
}
