package github

// This file makes a pull request of a proposal in the user's own repository, for `vouch github pr`.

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

// ownerAndName matches the end of a remote's URL, in its HTTPS or its SSH form.
var ownerAndName = regexp.MustCompile(`([\w.-]+)/([\w.-]+?)(?:\.git)?/?$`)

// OpenPullRequest pushes a local proposal as one commit on top of the current branch, to a new branch, and returns
// the URL of its draft pull request. The proposal may change .github/ only with allowWorkflows. The user's files and
// refs stay as they are.
func (m *Manager) OpenPullRequest(ctx context.Context, run record.Run, allowWorkflows bool) (string, error) {
	if err := checkCanBeOpened(run, allowWorkflows); err != nil {
		return "", err
	}
	local, err := readCheckout(ctx, run.Base.Scope.Root)
	if err != nil {
		return "", err
	}
	found, _, err := m.api.Repositories.Get(ctx, local.owner, local.name)
	if err != nil {
		return "", err
	}
	c, err := m.cloneAt(run.Base.Scope.Root, repositoryOf(found))
	if err != nil {
		return "", err
	}
	if err := c.checkIsPublished(ctx, local); err != nil {
		return "", err
	}

	title := sanitizeLine(strings.TrimPrefix(m.Recipes.Title(run.Request), "do: "), maxTitleLength)
	commit, err := c.commitProposal(ctx, run, local.head, fmt.Sprintf("%s\n\nVerdict: %s.", title, run.Verdict()))
	if err != nil {
		return "", err
	}
	branch := branchPrefix + "run-" + run.ID
	if err := c.push(ctx, commit, branch); err != nil {
		return "", err
	}

	body := evidence(run)
	if n := c.countUncommitted(ctx, local.head, run); n > 0 {
		files := record.Count(n, "uncommitted file")
		body += "The checks ran with " + files + ", which this pull request does not have."
	}
	pull, err := m.findOrOpenPull(ctx, c.repo, newPull{branch: branch, base: local.branch, title: title, body: body})
	return pull.GetHTMLURL(), err
}

// checkCanBeOpened returns an error unless a run has a proposal that may be published as it is.
func checkCanBeOpened(run record.Run, allowWorkflows bool) error {
	isTask := run.Request.Parent != ""
	isOffered := run.State == record.Proposed || run.State == record.Applied
	if run.Proposal == nil || isTask || !isOffered {
		return fmt.Errorf("run %s is %s, and has no proposal to open", run.ID, run.State)
	}
	if run.Verdict() == record.Failed {
		return runs.ErrFailedDraft
	}
	diff, err := workflowDiff(run)
	if err != nil {
		return err
	}
	if diff != "" && !allowWorkflows {
		return errors.New("the proposal changes .github/, which GitHub would obey as soon as it is pushed: " +
			"read that part, and then add --workflows")
	}
	choice, err := runs.ChoiceOf(run)
	if err != nil {
		return err
	}
	if choice.Rejected != nil {
		return errors.New("some of its hunks are rejected in a review: apply the rest first, or accept them again")
	}
	return nil
}

// A checkout describes the user's repository.
type checkout struct {
	owner  string // of the remote named origin
	name   string // likewise
	branch string // the current one
	head   string // its commit
}

func readCheckout(ctx context.Context, dir string) (checkout, error) {
	c := clone{dir: dir, env: os.Environ()}
	// --git-dir keeps git from using a repository in a folder above.
	origin, originErr := c.git(ctx, "--git-dir=.git", "config", "remote.origin.url")
	branch, branchErr := c.git(ctx, "symbolic-ref", "--short", "HEAD")
	head, headErr := c.git(ctx, "rev-parse", "HEAD")
	match := ownerAndName.FindStringSubmatch(origin)
	if match == nil || errors.Join(originErr, branchErr, headErr) != nil {
		return checkout{}, config.Setupf(
			"%s must be a git repository that is on a branch, with a remote named origin", dir)
	}
	return checkout{owner: match[1], name: match[2], branch: branch, head: head}, nil
}

// checkIsPublished returns an error unless GitHub already has the checkout's head on its branch. Pushing on top of a
// commit would publish that commit too.
func (c clone) checkIsPublished(ctx context.Context, local checkout) error {
	remoteHead, err := c.branchHead(ctx, local.branch)
	if err != nil {
		return err
	}
	if _, err := c.git(ctx, "merge-base", "--is-ancestor", local.head, remoteHead); err != nil {
		return fmt.Errorf("%s has commits that GitHub does not, or has not been fetched: push or fetch it first",
			local.branch)
	}
	return nil
}

// countUncommitted counts the files in a run's base that are not in a commit, or differ from it. A file that cannot be
// read counts too.
func (c clone) countUncommitted(ctx context.Context, commit string, run record.Run) int {
	store := runs.Project(run.Base.Scope).Store
	base, _ := store.Load(run.Base.Snapshot) // the proposal has just been read from the same store
	listing, _ := c.git(ctx, "ls-tree", "-rz", commit)
	committed := map[string]string{} // the id of each path's blob
	for entry := range strings.SplitSeq(listing, "\x00") {
		// The entry of a file is "MODE blob ID\tPATH".
		_, rest, _ := strings.Cut(entry, " blob ")
		id, path, _ := strings.Cut(rest, "\t")
		committed[path] = id
	}
	count := 0
	for path, file := range base {
		content, _ := store.Read(file)
		if committed[path] != blobID(content) {
			count++
		}
	}
	return count
}

// blobID returns the id that git gives to a file with this content.
func blobID(content []byte) string {
	object := fmt.Appendf(nil, "blob %d\x00%s", len(content), content)
	return fmt.Sprintf("%x", sha1.Sum(object))
}
