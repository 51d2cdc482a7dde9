package github

// This file acts on a trigger.

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/gofrs/flock"
	"github.com/google/go-github/v93/github"

	"vouch/approvals"
	"vouch/runtime/actions"
	"vouch/runtime/config"
	"vouch/runtime/record"
	"vouch/runtime/runs"
	"vouch/shell/bug"
	"vouch/shell/shadow"
)

const lockPollInterval = 100 * time.Millisecond

// Handle does what an event asks for, until the work is done or needs a person. The kind is GitHub's name for the
// event, such as "issue_comment".
func (m *Manager) Handle(ctx context.Context, kind string, payload []byte) error {
	trig, err := parseTrigger(kind, payload)
	if err != nil {
		return config.Setupf("%v", err)
	}
	if trig == nil {
		return nil
	}
	return m.handle(ctx, trig)
}

// handle locks a trigger's thread, loads its state, and handles the trigger. It ignores a sender without write access.
func (m *Manager) handle(ctx context.Context, trig *trigger) error {
	allowed, err := m.canWrite(ctx, trig.Repository, trig.Sender)
	if err != nil || !allowed {
		return err
	}
	lock, err := lockThread(ctx, trig)
	if err != nil {
		return err
	}
	defer lock.Close()

	t, err := m.newThread(trig.Repository, trig.Number)
	if err != nil {
		return err
	}
	var stateCommit string
	if m.KeepsStateInRepository {
		stateCommit, err = t.downloadState(ctx)
		if err != nil {
			return err
		}
	}
	t.threadState, err = readThreadState(t.file())
	if err != nil {
		return err
	}
	err = t.handleAndReport(ctx, trig)
	if m.KeepsStateInRepository {
		// The state is uploaded even after an error or a cancellation, since the next job needs it to go on.
		saveErr := t.save()
		uploadErr := t.uploadState(context.WithoutCancel(ctx), stateCommit)
		return errors.Join(err, saveErr, uploadErr)
	}
	return err
}

// lockThread waits until no other process or goroutine is handling a trigger of the same thread.
func lockThread(ctx context.Context, trig *trigger) (*flock.Flock, error) {
	path := threadFile(trig.Repository, trig.Number) + ".lock"
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return nil, err
	}
	lock := flock.New(path)
	if _, err := lock.TryLockContext(ctx, lockPollInterval); err != nil {
		return nil, err
	}
	return lock, nil
}

// newThread returns a thread that has a folder for its clone, and whose state is yet to be read.
func (m *Manager) newThread(repo repository, number int) (*thread, error) {
	dir := filepath.Join(config.CacheDir(), "github", repo.Owner, repo.Name, strconv.Itoa(number))
	c, err := m.cloneAt(dir, repo)
	if err != nil {
		return nil, err
	}
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, err
	}
	return &thread{manager: m, repo: repo, number: number, clone: c}, nil
}

// handleAndReport handles a trigger. After an error or a panic it updates the status, which must not go on saying that
// work is under way. Work that was only interrupted keeps its status, because it will be resumed.
func (t *thread) handleAndReport(ctx context.Context, trig *trigger) error {
	err := bug.Catch(func() error {
		if err := t.actOnce(ctx, trig); err != nil {
			return err
		}
		return t.advance(ctx)
	})
	if err != nil && ctx.Err() == nil {
		status := "The work has stopped, for this error. Comment `/vouch` to try again.\n" + quote(err.Error())
		_ = t.postStatus(ctx, status) // if it is GitHub that fails, the caller's log still has the error
	}
	return err
}

// actOnce acts on a trigger unless that has been done before. A refusal is posted as a reply, and is not an error.
func (t *thread) actOnce(ctx context.Context, trig *trigger) error {
	if t.isHandled(trig) {
		return nil
	}
	err := t.act(ctx, trig)
	if reason, ok := errors.AsType[refusal](err); ok {
		postErr := t.post(ctx, trig.ID, "Nothing was done: "+string(reason)+".")
		return errors.Join(postErr, t.markHandled(trig))
	}
	return err
}

// act does what a new trigger asks for.
func (t *thread) act(ctx context.Context, trig *trigger) error {
	run, _ := runs.Load(t.Run) // a new thread has no run, and then its state is empty
	if trig.ReviewID != 0 {
		text, err := t.reviewText(ctx, trig.ReviewID)
		if err != nil || text == "" {
			return err
		}
		trig.Text = text
	}
	switch {
	case trig.Verb == verbCancel:
		return t.cancel(ctx, trig, run)
	case trig.Verb == verbApprove:
		return t.approve(ctx, trig)
	case trig.Verb == verbRevise && trig.Text == "":
		return refusal("say what to revise")
	case t.continuesRun(trig, run):
		return t.continueRun(ctx, trig, run)
	default:
		return t.startRun(ctx, trig, run)
	}
}

// continuesRun reports whether a trigger is for the thread's latest run, and does not call for a new one.
func (t *thread) continuesRun(trig *trigger, run record.Run) bool {
	if t.Outcome == "" && run.State.Unfinished() {
		return true
	}
	// A bare `/vouch` retries what has failed.
	isBareCommand := trig.CommentID != 0 && trig.Text == ""
	return isBareCommand && (run.State == record.Errored || runs.HasTasksLeft(run))
}

// continueRun passes a trigger's text to the run as a reply or, if it has none, resumes the run.
func (t *thread) continueRun(ctx context.Context, trig *trigger, run record.Run) error {
	if trig.Text != "" {
		return t.drive(ctx, trig, func(engine *runs.Engine) (record.Run, error) {
			return engine.Reply(ctx, t.Run, trig.Text)
		})
	}
	isProposed := run.State == record.Proposed
	if isProposed && run.Verdict() != record.Failed && t.Asked.Key == "" {
		// Nothing holds this proposal back, so its delivery must have failed. advance tries that again.
		return t.markHandled(trig)
	}
	if run.State == record.Waiting || (isProposed && !runs.HasTasksLeft(run)) {
		return refusal("a run waits for an answer already")
	}
	return t.drive(ctx, trig, func(engine *runs.Engine) (record.Run, error) {
		return engine.Resume(ctx, t.Run)
	})
}

// reviewText returns all that a review says, with the place of each comment, or "" if it says nothing.
func (t *thread) reviewText(ctx context.Context, id int64) (string, error) {
	pulls := t.manager.api.PullRequests
	review, _, err := pulls.GetReview(ctx, t.repo.Owner, t.repo.Name, t.number, id)
	if err != nil {
		return "", err
	}
	text := strings.TrimPrefix(review.GetBody(), commandPrefix)
	options := &github.ListOptions{PerPage: pageSize}
	for c, err := range pulls.ListReviewCommentsIter(ctx, t.repo.Owner, t.repo.Name, t.number, id, options) {
		if err != nil {
			return "", err
		}
		line := cmp.Or(c.GetLine(), c.GetOriginalLine()) // an outdated comment has only the second
		body := strings.TrimPrefix(c.GetBody(), commandPrefix)
		text += fmt.Sprintf("\n\nOn line %d of %s: %s", line, c.GetPath(), body)
	}
	text = strings.TrimSpace(text)
	if text == "" {
		return "", nil
	}
	return "A review asks for this:\n\n" + text, nil
}

// cancel ends the run, withdraws any question, and declines the run's follow-up issues.
func (t *thread) cancel(ctx context.Context, trig *trigger, run record.Run) error {
	engine := &runs.Engine{Recipes: t.manager.Recipes}
	var stopErr error
	switch {
	case run.State == record.Proposed:
		_, stopErr = engine.Reject(ctx, t.Run)
	case run.State.Unfinished():
		_, stopErr = engine.Stop(ctx, t.Run, record.Cancelled)
	}
	saveErr := t.update(func() {
		t.Asked = question{}
		t.IssuesFiled = len(actions.Later(run))
		t.addHandled(trig)
	})
	return errors.Join(stopErr, saveErr)
}

// approve answers yes to the question that waits.
func (t *thread) approve(ctx context.Context, trig *trigger) error {
	if err := t.checkQuestionWasSeen(ctx, trig); err != nil {
		return err
	}
	asked := t.Asked
	if asked.Approval == "" {
		// The question was the thread's own. advance sees that it is granted, and goes on.
		return t.update(func() {
			t.Granted = append(t.Granted, asked.Key)
			t.Asked = question{}
			t.addHandled(trig)
		})
	}
	return t.drive(ctx, trig, func(engine *runs.Engine) (record.Run, error) {
		return engine.Answer(ctx, t.Run, approvals.Answer{Approval: asked.Approval, Yes: true})
	})
}

// checkQuestionWasSeen returns a refusal unless the waiting question was posted before the approval, and still reads
// exactly as vouch wrote it. Nobody must approve something that they have not seen.
func (t *thread) checkQuestionWasSeen(ctx context.Context, approval *trigger) error {
	posted := t.Comments[t.Asked.Key]
	if posted == nil || posted.ID == 0 {
		return refusal("nothing waits for an approval")
	}
	if approval.CommentID < posted.ID { // ids increase with time
		return refusal("that approval is older than what now waits for one. Read that, and approve again")
	}
	isIntact, err := t.isAsPosted(ctx, posted)
	if err != nil || isIntact {
		return err
	}
	// Once the comment is forgotten, advance posts the question anew.
	if err := t.update(func() { delete(t.Comments, t.Asked.Key) }); err != nil {
		return err
	}
	return refusal("the question has been edited or deleted since it was posted, so it is posted again")
}

// startRun begins a new run on the head of the thread's branch or, if that does not exist yet, of its base.
func (t *thread) startRun(ctx context.Context, trig *trigger, previous record.Run) error {
	branch, base, err := t.branches(ctx, trig)
	if err != nil {
		return err
	}
	head, err := t.clone.branchHead(ctx, branch)
	if err != nil {
		return err
	}
	// A review, or an instruction about work that vouch has already pushed, needs no plan.
	action := actions.Plan
	hasPushedWork := head != "" && strings.HasPrefix(branch, branchPrefix)
	if trig.ReviewID != 0 || (hasPushedWork && trig.Text != "") {
		action = actions.Do
	}
	if head == "" {
		head, err = t.clone.branchHead(ctx, base)
		if err != nil {
			return err
		}
	}
	if head == "" {
		return refusal("the repository has no commit to start from")
	}

	if previous.State.Open() {
		_, _ = (&runs.Engine{}).Reject(ctx, previous.ID) // if this fails, the old run only takes up space
	}
	err = t.update(func() {
		t.Branch = branch
		t.Base = base
		t.Head = head
		t.Title = trig.Title
		t.Run = ""
		t.IssuesFiled = 0
	})
	if err != nil {
		return err
	}
	return t.drive(ctx, trig, func(engine *runs.Engine) (record.Run, error) {
		request := record.Request{Action: action, Path: shadow.Resolve(t.clone.dir), Text: instruction(trig)}
		return engine.Start(ctx, request)
	})
}

// branches returns the branch that the thread's work is pushed to, and the one that it is to be merged into.
func (t *thread) branches(ctx context.Context, trig *trigger) (branch, base string, err error) {
	if !trig.IsPull {
		return fmt.Sprint(branchPrefix, "issue-", t.number), t.repo.DefaultBranch, nil
	}
	pull, _, err := t.manager.api.PullRequests.Get(ctx, t.repo.Owner, t.repo.Name, t.number)
	if err != nil {
		return "", "", err
	}
	source := pull.GetHead()
	if !strings.EqualFold(source.GetRepo().GetFullName(), t.repo.Owner+"/"+t.repo.Name) {
		return "", "", refusal("this pull request is from a fork, which vouch cannot push to")
	}
	if source.GetRef() == t.repo.DefaultBranch {
		return "", "", refusal("this pull request is from the default branch, which vouch never pushes to")
	}
	return source.GetRef(), pull.GetBase().GetRef(), nil
}
