package github

// This file does what the state of a thread's run calls for.

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/google/go-github/v93/github"

	"vouch/approvals"
	"vouch/runtime/actions"
	"vouch/runtime/record"
	"vouch/runtime/runs"
	"vouch/shell/shadow"
)

// pushedPrefix begins the outcome of a thread whose work is in a pull request, and no other outcome. Saved threads
// have it, so it must not change.
const pushedPrefix = "Pushed "

// advance takes the thread's run as far as it can go without a person, and updates the status comment.
func (t *thread) advance(ctx context.Context) error {
	if t.Run == "" {
		return nil
	}
	run, err := runs.Load(t.Run)
	switch {
	case strings.HasPrefix(t.Outcome, pushedPrefix) && run.State == record.Proposed:
		return t.markDelivered(ctx)
	case t.Outcome != "":
		if err := t.fileFollowUps(ctx, run); err != nil {
			return err
		}
		return t.conclude(ctx, run, t.Outcome)
	case run.State == record.Damaged:
		return t.postStatus(ctx, "The run's journal is damaged. Comment `/vouch` to start again.")
	case err != nil:
		return err
	case run.State == record.Interrupted:
		return t.driveAndAdvance(ctx, func(engine *runs.Engine) (record.Run, error) {
			return engine.Resume(ctx, t.Run)
		})
	case run.State == record.Waiting:
		return t.relayApproval(ctx, run)
	case run.State == record.Proposed && run.Verdict() != record.Failed:
		return t.deliver(ctx, run)
	default:
		return t.conclude(ctx, run, stoppedStatus(run))
	}
}

func (t *thread) driveAndAdvance(ctx context.Context, call engineCall) error {
	if err := t.drive(ctx, nil, call); err != nil {
		return err
	}
	return t.advance(ctx)
}

// conclude posts the status with which advance ends. If the run is over, it first removes the clone.
func (t *thread) conclude(ctx context.Context, run record.Run, status string) error {
	if !run.State.Unfinished() {
		if err := shadow.RemoveAll(t.clone.dir); err != nil {
			return err
		}
	}
	return t.postStatus(ctx, status)
}

// stoppedStatus returns the status of a run that has nothing to push and nothing to ask.
func stoppedStatus(run record.Run) string {
	switch run.State {
	case record.Proposed:
		return "The work failed its checks, so nothing is pushed. Comment `/vouch` and what to do about it.\n\n" +
			evidence(run)
	case record.Errored, record.Paused:
		return "The run has stopped, and nothing is pushed. Comment `/vouch` to go on.\n" + evidence(run)
	case record.Answered:
		return "Nothing changed.\n" + evidence(run)
	default:
		return "The run is " + string(run.State) + "."
	}
}

// relayApproval posts the approval that the run waits for as a question.
func (t *thread) relayApproval(ctx context.Context, run record.Run) error {
	approval := run.Approval
	// Trust is always denied. Nobody on GitHub can judge what a project's settings would let out of this machine.
	if approval.Kind == approvals.Trust {
		return t.driveAndAdvance(ctx, func(engine *runs.Engine) (record.Run, error) {
			return engine.Answer(ctx, t.Run, approvals.Answer{Yes: false})
		})
	}
	q := question{Key: approval.ID, Approval: approval.ID}
	status, err := t.ask(ctx, q, approval.Kind.WithArticle(), approval.Subject)
	if err != nil {
		return err
	}
	return t.postStatus(ctx, status)
}

// ask posts a request to approve subject, and returns the status to show meanwhile. The noun says what subject is, as
// in "a plan". A subject that cannot be shown in full cannot be approved.
func (t *thread) ask(ctx context.Context, q question, noun, subject string) (status string, err error) {
	if len(sanitize(subject)) > maxQuotedBytes {
		return "There is " + noun + " that is too long to be shown here, and so cannot be approved. " +
			"Comment `/vouch revise` and ask for less, or `/vouch cancel`.", nil
	}
	if err := t.update(func() { t.Asked = q }); err != nil {
		return "", err
	}
	text := "Approve " + noun + "?\n" + quote(subject) +
		"Answer with `/vouch approve`, `/vouch revise` and what to change, or `/vouch cancel`."
	return "Waiting for the approval of " + noun + ".", t.post(ctx, q.Key, text)
}

// workflowDiff returns the diff of a proposal's changes under .github/. GitHub acts on those as soon as they are
// pushed, before anyone has reviewed them.
func workflowDiff(run record.Run) (string, error) {
	var changes []shadow.Change
	for _, change := range run.Proposal.Changes {
		topLevel, _, _ := strings.Cut(change.Path, "/")
		if strings.ToLower(topLevel) == ".github" {
			changes = append(changes, change)
		}
	}
	return approvals.Diff(runs.Project(run.Base.Scope).Store, changes)
}

// deliver pushes a run's proposal and makes sure that it has a pull request. If the proposal changes .github/, it asks
// first.
func (t *thread) deliver(ctx context.Context, run record.Run) error {
	diff, err := workflowDiff(run)
	if err != nil {
		return err
	}
	if key := "push " + run.Approval.ID; diff != "" && !t.isGranted(key) {
		status, err := t.ask(ctx, question{Key: key}, "a change under `.github/`", diff)
		if err != nil {
			return err
		}
		return t.postStatus(ctx, status)
	}

	title := sanitizeLine(t.Title, maxTitleLength)
	commit, err := t.pushProposal(ctx, run, title)
	if reason, ok := errors.AsType[refusal](err); ok {
		return t.giveUpDelivery(ctx, reason)
	}
	if err != nil {
		return err
	}

	body := fmt.Sprintf("Closes #%d.\n\n%sThis is for %s. Review it to have more commits made.",
		t.number, evidence(run), commit)
	wanted := newPull{branch: t.Branch, base: t.Base, title: title, body: body}
	pull, err := t.manager.findOrOpenPull(ctx, t.repo, wanted)
	if refused, ok := errors.AsType[*pullRefusal](err); ok {
		// The thread gets no outcome, so the next `/vouch` tries the delivery again.
		return t.postStatus(ctx, pullRefusedStatus(run, refused))
	}
	if err != nil {
		return err
	}
	return t.finishDelivery(ctx, run, commit, pull)
}

// pushProposal commits a run's proposal on the commit that the run began from, pushes it, and returns the new commit.
func (t *thread) pushProposal(ctx context.Context, run record.Run, title string) (string, error) {
	if err := t.clone.checkOut(ctx, t.Head); err != nil {
		return "", err
	}
	message := fmt.Sprintf("%s\n\nFor #%d. Verdict: %s.", title, t.number, run.Verdict())
	commit, err := t.clone.commitProposal(ctx, run, t.Head, message)
	if err != nil {
		return "", err
	}
	return commit, t.clone.push(ctx, commit, t.Branch)
}

// giveUpDelivery makes it the thread's outcome that the proposal cannot be pushed.
func (t *thread) giveUpDelivery(ctx context.Context, reason refusal) error {
	outcome := "The work could not be pushed. If the branch has moved, ask again, and it is done on the new head.\n" +
		quote(string(reason))
	if err := t.update(func() { t.Outcome = outcome }); err != nil {
		return err
	}
	return t.advance(ctx)
}

func pullRefusedStatus(run record.Run, refused *pullRefusal) string {
	return fmt.Sprintf("The work is pushed to `%s`, but GitHub refused to open the pull request.\n%s"+
		"%s. Then comment `/vouch`, or open the pull request yourself.\n\n%s",
		refused.branch, quote(refused.cause.Error()), refused.fix, evidence(run))
}

// finishDelivery makes it the thread's outcome that the proposal is in a pull request. Until that is saved, a retry
// repeats the delivery. Once it is, advance marks the run as delivered, now or after a kill.
func (t *thread) finishDelivery(ctx context.Context, run record.Run, commit string, pull *github.PullRequest) error {
	outcome := pushedPrefix + fmt.Sprintf("%s to #%d.\n\n%s", commit, pull.GetNumber(), evidence(run))
	// A pull request that was already open describes an earlier commit, so the evidence for this one goes in a comment.
	// If the pull request is this thread, its status comment has that evidence.
	if pull.GetNumber() != t.number && !strings.Contains(pull.GetBody(), commit) {
		request := github.IssueCommentRequest{Body: outcome}
		_, _, err := t.manager.api.Issues.CreateComment(ctx, t.repo.Owner, t.repo.Name, pull.GetNumber(), request)
		if err != nil {
			return err
		}
	}
	if err := t.update(func() { t.Outcome = outcome }); err != nil {
		return err
	}
	return t.advance(ctx)
}

// markDelivered ends the thread's run, whose proposal is in a pull request.
func (t *thread) markDelivered(ctx context.Context) error {
	if _, err := (&runs.Engine{}).MarkDelivered(ctx, t.Run); err != nil {
		return err
	}
	return t.advance(ctx)
}

// fileFollowUps offers to file an issue for each thing that the plan of a delivered run has left for later, and files
// them once that is approved.
func (t *thread) fileFollowUps(ctx context.Context, run record.Run) error {
	later := actions.Later(run)
	if run.State != record.Applied || t.IssuesFiled >= len(later) {
		return nil
	}
	if key := "issues " + run.ID; !t.isGranted(key) {
		const noun = "an issue for each thing that the plan has left out"
		_, err := t.ask(ctx, question{Key: key}, noun, strings.Join(later, "\n"))
		return err
	}
	for _, text := range later[t.IssuesFiled:] {
		body := fmt.Sprintf("The plan for #%d has left this out:\n%s", t.number, quote(text))
		request := github.CreateIssueRequest{Title: sanitizeLine(text, maxIssueTitleLength), Body: &body}
		if _, _, err := t.manager.api.Issues.Create(ctx, t.repo.Owner, t.repo.Name, request); err != nil {
			return err
		}
		if err := t.update(func() { t.IssuesFiled++ }); err != nil {
			return err
		}
	}
	return nil
}
