package github

import (
	"context"
	"crypto/sha1"
	"errors"
	"fmt"
	"os"
	"regexp"
	"strings"

	"vouch/runtime/config"
	"vouch/runtime/record"
	"vouch/runtime/runs"
)

var remoteName = regexp.MustCompile(`([\w.-]+)/([\w.-]+?)(?:\.git)?/?$`)

// Open pushes a local proposal as one commit on the current branch's head, and returns the address of
// its draft pull request. With workflows it may change .github/. The user's files and refs stay as they are.
func (m *Manager) Open(ctx context.Context, run record.Run, workflows bool) (string, error) {
	if run.Proposal == nil || run.Request.Parent != "" || run.State != record.Proposed && run.State != record.Applied {
		return "", fmt.Errorf("run %s is %s, and has no proposal to open", run.ID, run.State)
	} else if run.Verdict() == record.Failed {
		return "", runs.ErrFailedDraft
	} else if diff, err := workflowDiff(run); err != nil {
		return "", err
	} else if diff != "" && !workflows {
		return "", errors.New("the proposal changes .github/, which GitHub would obey as soon as it is pushed: read that part, and then add --workflows")
	}
	choice, err := runs.ChoiceOf(run)
	if err != nil {
		return "", err
	}
	if choice.Rejected != nil {
		return "", errors.New("some of its hunks are rejected in a review: apply the rest first, or accept them again")
	}
	c := clone{dir: run.Base.Scope.Root, env: os.Environ()}
	origin, err := c.git(ctx, "--git-dir=.git", "config", "remote.origin.url")
	name := remoteName.FindStringSubmatch(origin)
	base, errBase := c.git(ctx, "symbolic-ref", "--short", "HEAD")
	head, errHead := c.git(ctx, "rev-parse", "HEAD")
	if name == nil || errors.Join(err, errBase, errHead) != nil {
		return "", config.Setupf("%s must be a git repository that is on a branch, with a remote named origin", c.dir)
	}
	found, _, err := m.api.Repositories.Get(ctx, name[1], name[2])
	if err != nil {
		return "", err
	} else if c, err = m.cloneAt(c.dir, repositoryOf(found)); err != nil {
		return "", err
	}
	// Pushing on top of a commit publishes that too.
	if pushed, err := c.head(ctx, "refs/heads/"+base); err != nil {
		return "", err
	} else if _, err := c.git(ctx, "merge-base", "--is-ancestor", head, pushed); err != nil {
		return "", fmt.Errorf("%s has commits that GitHub does not, or has not been fetched: push or fetch it first", base)
	}
	title, branch := defused(record.Line(strings.TrimPrefix(runs.Title(run.Request), "do: "), 200)), branchPrefix+"run-"+run.ID
	commit, err := c.commit(ctx, head, fmt.Sprintf("%s\n\nVerdict: %s.", title, run.Verdict()), run)
	if err == nil {
		err = c.push(ctx, commit, branch)
	}
	if err != nil {
		return "", err
	}
	body := evidence(run)
	if n := c.uncommitted(ctx, head, run); n > 0 {
		body += "The checks ran with " + record.Count(n, "uncommitted file") + ", which this pull request does not have."
	}
	pull, err := m.pull(ctx, c.repository, branch, base, title, body)
	return pull.GetHTMLURL(), err
}

// uncommitted counts the files of a run's base that a commit does not have as they are.
func (c clone) uncommitted(ctx context.Context, commit string, run record.Run) (n int) {
	store := runs.Project(run.Base.Scope).Store
	base, _ := store.Load(run.Base.Snapshot) // its proposal has just been read
	listing, _ := c.git(ctx, "ls-tree", "-rz", commit)
	committed := map[string]bool{}
	for entry := range strings.SplitSeq(listing, "\x00") {
		_, blob, _ := strings.Cut(entry, " blob ")
		committed[blob] = true
	}
	for path, file := range base {
		content, _ := store.Read(file) // what cannot be read counts
		if !committed[fmt.Sprintf("%x\t%s", sha1.Sum(fmt.Appendf(nil, "blob %d\x00%s", len(content), content)), path)] {
			n++
		}
	}
	return n
}
