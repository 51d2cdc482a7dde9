package github

import (
	"bytes"
	"cmp"
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"vouch/approvals"
	"vouch/runtime/record"
	"vouch/runtime/runs"
	"vouch/shell/sandbox"
	"vouch/shell/shadow"
)

// A clone is a git folder, and the means to reach its repository. The token is in no file and on no command line.
type clone struct {
	repository
	dir string
	env []string
}

func (m *Manager) cloneAt(dir string, r repository) (clone, error) {
	remote, err := url.Parse(r.URL)
	api, _ := url.Parse(m.url) // the client has parsed it
	if err != nil || remote.Scheme != api.Scheme || remote.Hostname() != api.Hostname() && "api."+remote.Hostname() != api.Hostname() {
		return clone{}, fmt.Errorf("%s is not on the host of GITHUB_API_URL, so the token does not go there", record.Line(r.URL, 200))
	}
	env := slices.DeleteFunc(os.Environ(), func(v string) bool { return strings.HasPrefix(v, "GIT_") && !strings.HasPrefix(v, "GIT_SSL_") })
	header := "Authorization: Basic " + base64.StdEncoding.EncodeToString([]byte("x-access-token:"+m.token))
	return clone{r, dir, append(env, "GIT_TERMINAL_PROMPT=0", "GIT_LFS_SKIP_SMUDGE=1", "GIT_CONFIG_COUNT=1", "GIT_CONFIG_KEY_0=http."+r.URL+".extraHeader", "GIT_CONFIG_VALUE_0="+header)}, nil
}

func (c clone) with(env ...string) clone {
	c.env = slices.Concat(c.env, env)
	return c
}

func (c clone) pipe(ctx context.Context, input []byte, args ...string) (string, error) {
	cmd := exec.CommandContext(ctx, "git", append([]string{"-c", "core.hooksPath=" + os.DevNull, "-c", "core.fsmonitor=false", "-c", "core.autocrlf=false", "-c", "gc.auto=0"}, args...)...)
	var stderr bytes.Buffer
	cmd.Dir, cmd.Env, cmd.Stdin, cmd.Stderr, cmd.SysProcAttr = c.dir, c.env, bytes.NewReader(input), &stderr, sandbox.Tied(&syscall.SysProcAttr{})
	out, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("git %s: %w: %s", args[0], err, record.Line(stderr.String(), 500))
	}
	return string(out), nil
}

func (c clone) git(ctx context.Context, args ...string) (string, error) {
	out, err := c.pipe(ctx, nil, args...)
	return strings.TrimSpace(out), err
}

// head returns the commit that a ref of the repository is at, or "".
func (c clone) head(ctx context.Context, ref string) (string, error) {
	out, err := c.pipe(ctx, nil, "ls-remote", c.URL, ref)
	for line := range strings.Lines(out) {
		if commit, ok := strings.CutSuffix(line, "\t"+ref+"\n"); ok {
			return commit, nil
		}
	}
	return "", err
}

// renew makes the folder an empty repository. What a killed git has left in it is of no use.
func (c clone) renew(ctx context.Context) error {
	if err := errors.Join(shadow.RemoveAll(c.dir), os.MkdirAll(c.dir, 0o700)); err != nil {
		return err
	}
	_, err := c.git(ctx, "init", "--quiet", "--template=")
	return err
}

// checkOut makes the folder hold a commit of the repository's, with some of its history.
func (c clone) checkOut(ctx context.Context, commit string) error {
	if now, _ := c.git(ctx, "--git-dir=.git", "rev-parse", "HEAD"); now == commit { // there need be no folder yet
		return nil
	}
	err := c.renew(ctx)
	if err == nil {
		_, err = c.git(ctx, "fetch", "--quiet", "--depth=50", c.URL, commit)
	}
	if err == nil {
		_, err = c.git(ctx, "checkout", "--quiet", "--detach", commit)
	}
	return err
}

// record returns a commit of the tree that fill puts in an index of its own. The same work at the same time gives the same commit.
func (c clone) record(ctx context.Context, parent, message string, when int64, fill func(clone) error) (string, error) {
	dir, err := os.MkdirTemp("", "vouch-index-")
	if err != nil {
		return "", err
	}
	defer os.RemoveAll(dir)
	c = c.with("GIT_INDEX_FILE=" + filepath.Join(dir, "index"))
	for _, role := range []string{"AUTHOR", "COMMITTER"} {
		c = c.with("GIT_"+role+"_NAME=vouch", "GIT_"+role+"_EMAIL=vouch@localhost", fmt.Sprintf("GIT_%s_DATE=@%d +0000", role, when))
	}
	if err := fill(c); err != nil {
		return "", err
	}
	tree, err := c.git(ctx, "write-tree")
	args := []string{"commit-tree", "--no-gpg-sign", "-m", message, tree}
	if parent != "" {
		args = append(args, "-p", parent)
	}
	if err != nil {
		return "", err
	}
	return c.git(ctx, args...)
}

// commit returns parent with a run's proposal on top. It touches no file, index or ref.
func (c clone) commit(ctx context.Context, parent, message string, run record.Run) (string, error) {
	store := runs.Project(run.Base.Scope).Store
	return c.record(ctx, parent, message, run.Began.Unix(), func(c clone) error {
		entries := ""
		for _, change := range run.Proposal.Changes {
			old, errOld := store.Read(change.Old)
			proposed, errNew := store.Read(change.New)
			committed, absent := c.pipe(ctx, nil, "cat-file", "blob", parent+":"+change.Path)
			if err := errors.Join(errOld, errNew); err != nil {
				return err
			} else if (absent == nil) != change.Old.Exists() || approvals.Plain(committed) != approvals.Plain(string(old)) {
				return refusal(change.Path + " was not as it is committed when the run began")
			} else if committed != string(old) {
				proposed = []byte(approvals.Conform(string(proposed), committed)) // git has changed its line endings on the way out
			}
			blob, err := c.pipe(ctx, proposed, "hash-object", "-w", "--no-filters", "--stdin")
			if err != nil {
				return err
			}
			entries += fmt.Sprintf("%s %s\t%s\x00", cmp.Or(change.New.Mode.Git(), "0"), strings.TrimSpace(blob), change.Path)
		}
		_, err := c.git(ctx, "read-tree", parent)
		if err == nil {
			_, err = c.pipe(ctx, []byte(entries), "update-index", "-z", "--index-info")
		}
		return err
	})
}

// A refusal is a reason that trying again cannot change.
type refusal string

func (r refusal) Error() string { return string(r) }

// push moves a branch forward, and never the default one.
func (c clone) push(ctx context.Context, commit, branch string) error {
	if branch == c.DefaultBranch {
		return refusal("vouch never pushes to the default branch")
	}
	_, err := c.git(ctx, "push", "--quiet", "--no-follow-tags", "--no-recurse-submodules", c.URL, commit+":refs/heads/"+branch)
	if err != nil && strings.Contains(err.Error(), "rejected]") {
		return refusal(err.Error())
	}
	return err
}
