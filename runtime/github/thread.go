package github

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/google/go-github/v93/github"

	"vouch/runtime/config"
	"vouch/runtime/runs"
	"vouch/shell/shadow"
)

// format is the version of a thread's file.
const format = 1

// A thread is all that is known of one issue or pull request.
type thread struct {
	Format       int
	Branch, Base string // where the work goes, and what that is to be merged into
	Title        string
	Head         string // the commit that the run began from
	Run          string
	Outcome      string   // of the run, once nothing more is to be done for it
	Asked        question // what waits for an answer
	Granted      []string // the keys of questions of ours that were approved
	Filed        int      // follow-up issues of the run
	Taken        []string // the ids of orders
	Comments     map[string]*comment

	m      *Manager
	number int
	clone  clone
	mu     sync.Mutex // the status is written beside the work
}

// A question is one that has been posted.
type question struct {
	Key      string // of its comment
	Approval string // if it is the run's
}

// A comment is one of ours. Its mark is saved before it is posted, so that after a kill it is found and not posted again.
type comment struct {
	Mark string
	ID   int64
	Hash string // of its text
}

func threadFile(o *order) string {
	return filepath.Join(config.StateDir(), "github", o.Repository.Owner, o.Repository.Name, strconv.Itoa(o.Number)+".json")
}

func readThread(o *order) (*thread, error) {
	t := &thread{Format: format, Comments: map[string]*comment{}, number: o.Number}
	data, err := os.ReadFile(threadFile(o))
	if errors.Is(err, fs.ErrNotExist) {
		return t, nil
	} else if err == nil {
		err = json.Unmarshal(data, t)
	}
	if t.Format > format {
		err = fmt.Errorf("%s was written by a newer vouch: upgrade to open it", threadFile(o))
	}
	return t, err
}

func (t *thread) file() string {
	return threadFile(&order{Repository: t.clone.repository, Number: t.number})
}

// change makes a change and saves it.
func (t *thread) change(f func()) error {
	t.mu.Lock()
	defer t.mu.Unlock()
	f()
	data, err := json.Marshal(t)
	if err != nil {
		return err
	}
	return shadow.ReplaceFile(t.file(), data)
}

// post makes the comment with a key say text, whether or not there is one yet.
func (t *thread) post(ctx context.Context, key, text string) error {
	issues, r := t.m.api.Issues, t.clone.repository
	var c comment
	isNew := false
	if err := t.change(func() {
		if isNew = t.Comments[key] == nil; isNew {
			t.Comments[key] = &comment{Mark: markPrefix + rand.Text() + " -->"}
		}
		c = *t.Comments[key]
	}); err != nil {
		return err
	}
	body := github.IssueCommentRequest{Body: text + "\n\n" + c.Mark}
	if hashOf(body.Body) == c.Hash {
		return nil
	}
	if c.ID == 0 && !isNew {
		for posted, err := range issues.ListCommentsIter(ctx, r.Owner, r.Name, t.number, &github.IssueListCommentsOptions{ListOptions: github.ListOptions{PerPage: 100}}) {
			if err != nil {
				return err
			} else if c.ID == 0 && strings.Contains(posted.GetBody(), c.Mark) {
				c.ID = posted.GetID()
			}
		}
	}
	var err error
	if c.ID != 0 {
		_, _, err = issues.UpdateComment(ctx, r.Owner, r.Name, c.ID, body)
	}
	if c.ID == 0 || isNotFound(err) {
		var made *github.IssueComment
		made, _, err = issues.CreateComment(ctx, r.Owner, r.Name, t.number, body)
		c.ID = made.GetID()
	}
	if c.Hash = hashOf(body.Body); err != nil {
		return err
	}
	return t.change(func() { t.Comments[key] = &c })
}

func hashOf(text string) string {
	return shadow.Hash([]byte(strings.TrimSpace(strings.ReplaceAll(text, "\r", ""))))
}

// The state of a thread that travels is a ref of its own, which is no branch, and which only those with write access can move.
func (t *thread) luggage() (clone, string) {
	c := t.clone
	c.dir += "-state"
	return c.with("GIT_DIR="+filepath.Join(c.dir, ".git"), "GIT_WORK_TREE="+config.StateDir()), fmt.Sprint("refs/vouch/threads/", t.number)
}

// unpack brings the thread's state from its repository, and returns the commit that holds it, or "".
func (t *thread) unpack(ctx context.Context) (string, error) {
	c, ref := t.luggage()
	err := errors.Join(clone{dir: c.dir, env: t.clone.env}.renew(ctx), os.MkdirAll(config.StateDir(), 0o700))
	if err != nil {
		return "", err
	}
	commit, err := c.head(ctx, ref)
	for _, args := range [][]string{{"fetch", "--quiet", "--depth=1", c.URL, ref}, {"read-tree", commit}, {"-C", config.StateDir(), "checkout-index", "--all", "--force"}} {
		if err == nil && commit != "" {
			_, err = c.git(ctx, args...)
		}
	}
	return commit, err
}

// pack sends the thread and its run to its repository.
func (t *thread) pack(ctx context.Context, parent string) error {
	c, ref := t.luggage()
	paths := []string{t.file()}
	if run, err := runs.Load(t.Run); err == nil {
		paths = append(paths, runs.Files(run)...)
	}
	commit, err := c.record(ctx, parent, "The state of vouch's work", time.Now().Unix(), func(c clone) error {
		_, err := c.pipe(ctx, []byte(strings.Join(paths, "\x00")), "-C", config.StateDir(), "update-index", "--add", "-z", "--stdin")
		return err
	})
	if err == nil {
		_, err = c.git(ctx, "push", "--quiet", c.URL, commit+":"+ref)
	}
	return errors.Join(err, shadow.RemoveAll(c.dir))
}
