package github

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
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

// Handle does what an event asks for, as far as that goes without a person.
func (m *Manager) Handle(ctx context.Context, kind string, payload []byte) error {
	o, err := orderIn(kind, payload)
	if err != nil {
		return config.Setupf("%v", err)
	} else if o == nil {
		return nil
	}
	return m.handle(ctx, o)
}

// handle can be repeated with one order, after a kill or for a redelivery, and then does only what is left to do.
func (m *Manager) handle(ctx context.Context, o *order) (err error) {
	if allowed, err := m.canWrite(ctx, o.Repository, o.Sender); !allowed {
		return err
	}
	lock := flock.New(threadFile(o) + ".lock")
	if err := os.MkdirAll(filepath.Dir(lock.Path()), 0o700); err != nil {
		return err
	} else if _, err := lock.TryLockContext(ctx, 100*time.Millisecond); err != nil {
		return err
	}
	defer lock.Close()
	c, err := m.cloneAt(filepath.Join(config.CacheDir(), "github", o.Repository.Owner, o.Repository.Name, strconv.Itoa(o.Number)), o.Repository)
	if err == nil {
		err = os.MkdirAll(c.dir, 0o700)
	}
	packed := ""
	if err == nil && m.Travels {
		packed, err = (&thread{clone: c, number: o.Number}).unpack(ctx)
	}
	if err != nil {
		return err
	}
	t, err := readThread(o)
	if err != nil {
		return err
	}
	if t.m, t.clone = m, c; m.Travels {
		defer func() { err = errors.Join(err, t.change(func() {}), t.pack(context.WithoutCancel(ctx), packed)) }()
	}
	err = bug.Catch(func() error { return t.carryOut(ctx, o) })
	// The status must not go on saying that work is under way. Work that is interrupted is taken up again.
	if err != nil && ctx.Err() == nil {
		stopped := "The work has stopped, for this error. Comment `/vouch` to try again.\n" + quoted(err.Error())
		_ = t.post(ctx, "status", stopped) // if GitHub is what fails, the caller's log has the error
	}
	return err
}

func (t *thread) carryOut(ctx context.Context, o *order) (err error) {
	if !slices.Contains(t.Taken, o.ID) {
		err = t.take(ctx, o)
	}
	if why, ok := errors.AsType[refusal](err); ok {
		err = errors.Join(t.post(ctx, o.ID, "Nothing was done: "+string(why)+"."), t.taken(o))
	}
	if err != nil {
		return err
	}
	return t.advance(ctx)
}

func (t *thread) taken(o *order) error {
	return t.change(func() {
		if o != nil && !slices.Contains(t.Taken, o.ID) {
			t.Taken = append(t.Taken, o.ID)
		}
	})
}

// take acts on an order that is new.
func (t *thread) take(ctx context.Context, o *order) (err error) {
	run, _ := runs.Load(t.Run) // there need be none
	if o.Review != 0 {
		if o.Text, err = t.review(ctx, o); err != nil || o.Text == "" {
			return err
		}
	}
	goesOn := t.Outcome == "" && run.State.Unfinished() || o.Text == "" && o.Comment != 0 && (run.State == record.Errored || runs.HasTasksLeft(run))
	switch {
	case o.Verb == "cancel":
		return t.cancel(ctx, o, run)
	case o.Verb == "approve":
		return t.approve(ctx, o)
	case o.Verb == "revise" && o.Text == "":
		return refusal("say what to revise")
	case !goesOn:
		return t.start(ctx, o, run)
	case o.Text != "":
		return t.drive(ctx, o, func(e *runs.Engine) (record.Run, error) { return e.Reply(ctx, t.Run, o.Text) })
	case run.State == record.Proposed && run.Verdict() != record.Failed && t.Asked.Key == "":
		return t.taken(o) // its delivery has failed, and is tried again
	case run.State == record.Waiting || run.State == record.Proposed && !runs.HasTasksLeft(run):
		return refusal("a run waits for an answer already")
	}
	return t.drive(ctx, o, func(e *runs.Engine) (record.Run, error) { return e.Resume(ctx, t.Run) })
}

// review returns all that a review says, with the place of each comment.
func (t *thread) review(ctx context.Context, o *order) (string, error) {
	pulls, r := t.m.api.PullRequests, o.Repository
	review, _, err := pulls.GetReview(ctx, r.Owner, r.Name, o.Number, o.Review)
	if err != nil {
		return "", err
	}
	text := strings.TrimPrefix(review.GetBody(), "/vouch")
	for c, err := range pulls.ListReviewCommentsIter(ctx, r.Owner, r.Name, o.Number, o.Review, &github.ListOptions{PerPage: 100}) {
		if err != nil {
			return "", err
		}
		text += fmt.Sprintf("\n\nOn line %d of %s: %s", cmp.Or(c.GetLine(), c.GetOriginalLine()), c.GetPath(), strings.TrimPrefix(c.GetBody(), "/vouch"))
	}
	if text = strings.TrimSpace(text); text != "" {
		text = "A review asks for this:\n\n" + text
	}
	return text, nil
}

func (t *thread) cancel(ctx context.Context, o *order, run record.Run) (err error) {
	switch e := (&runs.Engine{Recipes: t.m.Recipes}); {
	case run.State == record.Proposed:
		_, err = e.Reject(ctx, t.Run)
	case run.State.Unfinished():
		_, err = e.Stop(ctx, t.Run, record.Cancelled)
	}
	// That also declines to file its follow-up issues.
	return errors.Join(err, t.change(func() { t.Asked, t.Filed = question{}, len(actions.Later(run)) }), t.taken(o))
}

// approve takes a yes only for a question that was there, in these very words, when it was given.
func (t *thread) approve(ctx context.Context, o *order) error {
	asked, r := t.Asked, o.Repository
	c := t.Comments[asked.Key]
	if c == nil || c.ID == 0 {
		return refusal("nothing waits for an approval")
	} else if o.Comment < c.ID {
		return refusal("that approval is older than what now waits for one. Read that, and approve again")
	}
	posted, _, err := t.m.api.Issues.GetComment(ctx, r.Owner, r.Name, c.ID)
	if isNotFound(err) || err == nil && hashOf(posted.GetBody()) != c.Hash {
		return cmp.Or[error](t.change(func() { delete(t.Comments, asked.Key) }), refusal("the question has been edited or deleted since it was posted, so it is posted again"))
	} else if err != nil {
		return err
	}
	if asked.Approval == "" {
		return t.change(func() { t.Granted, t.Asked, t.Taken = append(t.Granted, asked.Key), question{}, append(t.Taken, o.ID) })
	}
	return t.drive(ctx, o, func(e *runs.Engine) (record.Run, error) {
		return e.Answer(ctx, t.Run, approvals.Answer{Approval: asked.Approval, Yes: true})
	})
}

// start begins a run on the thread's branch as it is now. Work that is under review, or goes on from a pushed branch, needs no plan.
func (t *thread) start(ctx context.Context, o *order, last record.Run) error {
	r, action := o.Repository, actions.Plan
	branch, base := fmt.Sprint(branchPrefix, "issue-", o.Number), r.DefaultBranch
	if o.IsPull {
		pull, _, err := t.m.api.PullRequests.Get(ctx, r.Owner, r.Name, o.Number)
		if err != nil {
			return err
		} else if branch, base = pull.GetHead().GetRef(), pull.GetBase().GetRef(); !strings.EqualFold(pull.GetHead().GetRepo().GetFullName(), r.Owner+"/"+r.Name) {
			return refusal("this pull request is from a fork, which vouch cannot push to")
		} else if branch == r.DefaultBranch {
			return refusal("this pull request is from the default branch, which vouch never pushes to")
		}
	}
	head, err := t.clone.head(ctx, "refs/heads/"+branch)
	if o.Review != 0 || head != "" && strings.HasPrefix(branch, branchPrefix) && o.Text != "" {
		action = actions.Do
	}
	if head == "" && err == nil {
		head, err = t.clone.head(ctx, "refs/heads/"+base)
	}
	if err != nil {
		return err
	} else if head == "" {
		return refusal("the repository has no commit to start from")
	}
	if last.State.Open() {
		_, _ = (&runs.Engine{}).Reject(ctx, last.ID) // if it stays, it only takes room
	}
	if err := t.change(func() { t.Branch, t.Base, t.Head, t.Title, t.Run, t.Filed = branch, base, head, o.Title, "", 0 }); err != nil {
		return err
	}
	return t.drive(ctx, o, func(e *runs.Engine) (record.Run, error) {
		return e.Start(ctx, record.Request{Action: action, Path: shadow.Resolve(t.clone.dir), Text: instruction(o)})
	})
}

// statusEvery is how often the status comment is brought up to date. GitHub limits how fast content is made.
const statusEvery = 20 * time.Second

// drive does work on the run, with its project in place and its progress shown. An order is taken once the run's journal has it.
func (t *thread) drive(ctx context.Context, o *order, work func(*runs.Engine) (record.Run, error)) error {
	if err := cmp.Or(t.post(ctx, "status", "Working."), t.clone.checkOut(ctx, t.Head)); err != nil {
		return err
	}
	var first sync.Once
	var saveErr error
	var showing sync.WaitGroup
	ended := make(chan struct{})
	showing.Go(func() {
		for tick := time.Tick(statusEvery); ; {
			select {
			case <-ended:
				return
			case <-tick:
				t.mu.Lock()
				id := t.Run
				t.mu.Unlock()
				run, _ := runs.Load(id)                  // the next tick, or the end, tries again
				_ = t.post(ctx, "status", progress(run)) // likewise
			}
		}
	})
	run, err := work(&runs.Engine{Recipes: t.m.Recipes, Observe: func(run record.Run, _ record.Event) {
		first.Do(func() {
			saveErr = errors.Join(t.change(func() { t.Run, t.Outcome, t.Asked = run.ID, "", question{} }), t.taken(o))
		})
	}})
	close(ended)
	if showing.Wait(); run.State == record.Errored {
		err = nil // the status says why
	}
	return errors.Join(err, saveErr, context.Cause(ctx))
}
