package github

// This file makes commits with git's plumbing and a temporary index. That changes no file, ref or index of the
// repository, which may be the user's own.

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"vouch/approvals"
	"vouch/runtime/record"
	"vouch/runtime/runs"
	"vouch/shell/shadow"
)

// commitInfo is all that goes into a commit besides its files.
type commitInfo struct {
	parent  string // "" for a root commit
	message string
	time    time.Time
}

// makeCommit returns a new commit of the files that fillIndex adds to an empty index. The same files and the same info
// give the same commit.
func (c clone) makeCommit(ctx context.Context, info commitInfo, fillIndex func(clone) error) (string, error) {
	indexDir, err := os.MkdirTemp("", "vouch-index-")
	if err != nil {
		return "", err
	}
	defer os.RemoveAll(indexDir)
	c = c.withEnv("GIT_INDEX_FILE=" + filepath.Join(indexDir, "index"))
	for _, role := range []string{"AUTHOR", "COMMITTER"} {
		c = c.withEnv(
			"GIT_"+role+"_NAME=vouch",
			"GIT_"+role+"_EMAIL=vouch@localhost",
			fmt.Sprintf("GIT_%s_DATE=@%d +0000", role, info.time.Unix()),
		)
	}
	if err := fillIndex(c); err != nil {
		return "", err
	}
	tree, err := c.git(ctx, "write-tree")
	if err != nil {
		return "", err
	}
	args := []string{"commit-tree", "--no-gpg-sign", "-m", info.message, tree}
	if info.parent != "" {
		args = append(args, "-p", info.parent)
	}
	return c.git(ctx, args...)
}

// commitProposal returns a commit of a run's proposal on top of parent. It is dated when the run began, so doing this
// again after a kill gives the same commit, and pushing that again is harmless.
func (c clone) commitProposal(ctx context.Context, run record.Run, parent, message string) (string, error) {
	store := runs.Project(run.Base.Scope).Store
	info := commitInfo{parent: parent, message: message, time: run.Began}
	return c.makeCommit(ctx, info, func(c clone) error {
		var entries []byte
		for _, change := range run.Proposal.Changes {
			entry, err := c.indexEntry(ctx, store, parent, change)
			if err != nil {
				return err
			}
			entries = append(entries, entry+"\x00"...)
		}
		if _, err := c.git(ctx, "read-tree", parent); err != nil {
			return err
		}
		_, err := c.gitRaw(ctx, entries, "update-index", "-z", "--index-info")
		return err
	})
}

// indexEntry stores a change's new content in the repository, and returns its line for `git update-index --index-info`.
func (c clone) indexEntry(
	ctx context.Context, store shadow.Store, parent string, change shadow.Change,
) (string, error) {
	old, oldErr := store.Read(change.Old)
	proposed, newErr := store.Read(change.New)
	if err := errors.Join(oldErr, newErr); err != nil {
		return "", err
	}
	committed, err := c.gitRaw(ctx, nil, "cat-file", "blob", parent+":"+change.Path)
	isCommitted := err == nil
	// Otherwise the commit would publish, or revert, something that is not part of the proposal.
	if isCommitted != change.Old.Exists() || approvals.Plain(committed) != approvals.Plain(string(old)) {
		return "", refusal(change.Path + " was not as it is committed when the run began")
	}
	if committed != string(old) {
		// git converted the line endings when it checked the file out, so convert them back.
		proposed = []byte(approvals.Conform(string(proposed), committed))
	}
	blob, err := c.gitRaw(ctx, proposed, "hash-object", "-w", "--no-filters", "--stdin")
	if err != nil {
		return "", err
	}
	mode := change.New.Mode.Git()
	if mode == "" {
		mode = "0" // removes the path
	}
	return fmt.Sprintf("%s %s\t%s", mode, strings.TrimSpace(blob), change.Path), nil
}
