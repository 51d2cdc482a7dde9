package github

// This file keeps a thread's state in its repository, for GitHub Actions, where each event gets a new machine.
//
// The thread's file and its run's files are committed to refs/vouch/threads/NUMBER. That ref is not a branch, so it
// does not show among them, and only those with write access can move it.

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"vouch/runtime/config"
	"vouch/runtime/runs"
	"vouch/shell/shadow"
)

// stateRef returns the ref that holds the thread's state.
func (t *thread) stateRef() string {
	return fmt.Sprint("refs/vouch/threads/", t.number)
}

// stateClone returns a temporary clone, beside the thread's own, for fetching and pushing the state.
func (t *thread) stateClone() clone {
	c := t.clone
	c.dir += "-state"
	return c
}

// inStateDir returns the clone with vouch's state folder as its work tree.
func (c clone) inStateDir() clone {
	return c.withEnv("GIT_DIR="+filepath.Join(c.dir, ".git"), "GIT_WORK_TREE="+config.StateDir())
}

// downloadState copies the thread's state from its repository into the state folder. It returns the commit that holds
// that state, or "" if there is none yet.
func (t *thread) downloadState(ctx context.Context) (string, error) {
	if err := t.stateClone().reset(ctx); err != nil {
		return "", err
	}
	if err := os.MkdirAll(config.StateDir(), 0o700); err != nil {
		return "", err
	}
	c := t.stateClone().inStateDir()
	commit, err := c.remoteCommit(ctx, t.stateRef())
	if err != nil || commit == "" {
		return "", err
	}
	if _, err := c.git(ctx, "fetch", "--quiet", "--depth=1", c.repo.URL, t.stateRef()); err != nil {
		return "", err
	}
	if _, err := c.git(ctx, "read-tree", commit); err != nil {
		return "", err
	}
	_, err = c.git(ctx, "-C", config.StateDir(), "checkout-index", "--all", "--force")
	return commit, err
}

// uploadState pushes the thread's file and its run's files, as a commit on top of the one that downloadState returned.
func (t *thread) uploadState(ctx context.Context, parent string) error {
	paths := []string{t.file()}
	if run, err := runs.Load(t.Run); err == nil {
		paths = append(paths, runs.StateFiles(run)...)
	}
	c := t.stateClone().inStateDir()
	info := commitInfo{parent: parent, message: "The state of vouch's work", time: time.Now()}
	commit, err := c.makeCommit(ctx, info, func(c clone) error {
		input := []byte(strings.Join(paths, "\x00"))
		_, err := c.gitRaw(ctx, input, "-C", config.StateDir(), "update-index", "--add", "-z", "--stdin")
		return err
	})
	if err == nil {
		_, err = c.git(ctx, "push", "--quiet", c.repo.URL, commit+":"+t.stateRef())
	}
	return errors.Join(err, shadow.RemoveAll(c.dir))
}
