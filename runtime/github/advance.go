package github

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/google/go-github/v93/github"

	"vouch/approvals"
	"vouch/runtime/actions"
	"vouch/runtime/record"
	"vouch/runtime/runs"
	"vouch/shell/shadow"
)

// advance does whatever the run's state calls for, and brings the status comment up to date.
func (t *thread) advance(ctx context.Context) error {
	if t.Run == "" {
		return nil
	}
	run, err := runs.Load(t.Run)
	status := t.Outcome
	switch {
	case status != "":
		err = t.followUp(ctx, run)
	case run.State == record.Damaged:
		return t.post(ctx, "status", "The run's journal is damaged. Comment `/vouch` to start again.")
	case err != nil:
	case run.State == record.Interrupted:
		return t.then(ctx, func(e *runs.Engine) (record.Run, error) { return e.Resume(ctx, t.Run) })
	// Nobody here can judge what a project's settings would let out of this machine.
	case run.State == record.Waiting && run.Approval.Kind == approvals.Trust:
		return t.then(ctx, func(e *runs.Engine) (record.Run, error) { return e.Answer(ctx, t.Run, approvals.Answer{}) })
	case run.State == record.Waiting:
		status, err = t.ask(ctx, question{run.Approval.ID, run.Approval.ID}, run.Approval.Kind.WithArticle(), run.Approval.Subject)
	case run.State == record.Proposed && run.Verdict() == record.Failed:
		status = "The work failed its checks, so nothing is pushed. Comment `/vouch` and what to do about it.\n\n" + evidence(run)
	case run.State == record.Proposed:
		if status, err = t.deliver(ctx, run); err == nil && t.Outcome != "" {
			return t.advance(ctx)
		}
	case run.State == record.Errored || run.State == record.Paused:
		status = "The run has stopped, and nothing is pushed. Comment `/vouch` to go on.\n" + evidence(run)
	case run.State == record.Answered:
		status = "Nothing changed.\n" + evidence(run)
	default:
		status = "The run is " + string(run.State) + "."
	}
	if err == nil && !run.State.Unfinished() {
		err = shadow.RemoveAll(t.clone.dir)
	}
	if err != nil {
		return err
	}
	return t.post(ctx, "status", status)
}

func (t *thread) then(ctx context.Context, work func(*runs.Engine) (record.Run, error)) error {
	if err := t.drive(ctx, nil, work); err != nil {
		return err
	}
	return t.advance(ctx)
}

// ask posts a question whole, and returns the status of waiting for its answer.
func (t *thread) ask(ctx context.Context, q question, what, subject string) (string, error) {
	if len(defused(subject)) > maxQuoted {
		return "There is " + what + " that is too long to be shown here, and so cannot be approved. Comment `/vouch revise` and ask for less, or `/vouch cancel`.", nil
	}
	text := "Approve " + what + "?\n" + quoted(subject) + "Answer with `/vouch approve`, `/vouch revise` and what to change, or `/vouch cancel`."
	return "Waiting for the approval of " + what + ".", cmp.Or(t.change(func() { t.Asked = q }), t.post(ctx, q.Key, text))
}

// workflowDiff returns the part of a proposal that GitHub itself would obey.
func workflowDiff(run record.Run) (string, error) {
	changes := slices.DeleteFunc(slices.Clone(run.Proposal.Changes), func(c shadow.Change) bool { return !strings.HasPrefix(strings.ToLower(c.Path)+"/", ".github/") })
	return approvals.Diff(runs.Project(run.Base.Scope).Store, changes)
}

// deliver pushes a proposal and sees that it has a pull request, unless it must ask first.
func (t *thread) deliver(ctx context.Context, run record.Run) (string, error) {
	diff, err := workflowDiff(run)
	if key := "push " + run.Approval.ID; err != nil {
		return "", err
	} else if diff != "" && !slices.Contains(t.Granted, key) {
		return t.ask(ctx, question{Key: key}, "a change under `.github/`", diff)
	}
	title, commit := defused(record.Line(t.Title, 200)), ""
	if err = t.clone.checkOut(ctx, t.Head); err == nil {
		commit, err = t.clone.commit(ctx, t.Head, fmt.Sprintf("%s\n\nFor #%d. Verdict: %s.", title, t.number, run.Verdict()), run)
	}
	if err == nil {
		err = t.clone.push(ctx, commit, t.Branch)
	}
	if why, ok := errors.AsType[refusal](err); ok {
		return "", t.change(func() {
			t.Outcome = "The work could not be pushed. If the branch has moved, ask again, and it is done on the new head.\n" + quoted(string(why))
		})
	} else if err != nil {
		return "", err
	}
	pull, err := t.m.pull(ctx, t.clone.repository, t.Branch, t.Base, title, fmt.Sprintf("Closes #%d.\n\n%sThis is for %s. Review it to have more commits made.", t.number, evidence(run), commit))
	if refused, ok := errors.AsType[*pullRefusal](err); ok {
		return fmt.Sprintf("The work is pushed to `%s`, but GitHub refused to open the pull request.\n%s"+
			"%s. Then comment `/vouch`, or open the pull request yourself.\n\n%s",
			t.Branch, quoted(refused.cause.Error()), refused.fix, evidence(run)), nil
	}
	if err != nil {
		return "", err
	}
	outcome := fmt.Sprintf("Pushed %s to #%d.\n\n%s", commit, pull.GetNumber(), evidence(run))
	if pull.GetNumber() != t.number && !strings.Contains(pull.GetBody(), commit) {
		// The pull request's own text is about an earlier commit.
		_, _, err = t.m.api.Issues.CreateComment(ctx, t.clone.Owner, t.clone.Name, pull.GetNumber(), github.IssueCommentRequest{Body: outcome})
	}
	if err = cmp.Or(err, t.change(func() { t.Outcome = outcome })); err == nil {
		_, err = (&runs.Engine{}).Delivered(ctx, run.ID)
	}
	return "", err
}

// followUp offers to file what the plan of a delivered run has left out, and does so once that is approved.
func (t *thread) followUp(ctx context.Context, run record.Run) error {
	later, key := actions.Later(run), "issues "+run.ID
	if run.State != record.Applied || t.Filed >= len(later) {
		return nil
	} else if !slices.Contains(t.Granted, key) {
		_, err := t.ask(ctx, question{Key: key}, "an issue for each thing that the plan has left out", strings.Join(later, "\n"))
		return err
	}
	for _, text := range later[t.Filed:] {
		body := fmt.Sprintf("The plan for #%d has left this out:\n%s", t.number, quoted(text))
		if _, _, err := t.m.api.Issues.Create(ctx, t.clone.Owner, t.clone.Name, github.CreateIssueRequest{Title: defused(record.Line(text, 120)), Body: &body}); err != nil {
			return err
		} else if err := t.change(func() { t.Filed++ }); err != nil {
			return err
		}
	}
	return nil
}
