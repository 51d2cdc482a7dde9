package github

import (
	"bytes"
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"net/url"
	"os"
	"os/exec"
	"slices"
	"strings"
	"syscall"

	"vouch/runtime/record"
	"vouch/shell/sandbox"
	"vouch/shell/shadow"
)

// Bounds on what an error quotes, in characters.
const (
	maxURLLength    = 200
	maxStderrLength = 500
)

// checkoutDepth is the number of commits of history that a run gets to see.
const checkoutDepth = "50"

// gitOptions keep git from running anything that a repository configures, from converting line endings, and from
// collecting garbage in the background.
var gitOptions = []string{
	"-c", "core.hooksPath=" + os.DevNull,
	"-c", "core.fsmonitor=false",
	"-c", "core.autocrlf=false",
	"-c", "gc.auto=0",
}

// A clone is a local git repository, with the means to reach its counterpart on GitHub.
type clone struct {
	repo repository
	dir  string
	env  []string // git's environment. The token is passed only in here: in no file and on no command line
}

// cloneAt returns a clone of repo in dir. It does not touch the folder.
func (m *Manager) cloneAt(dir string, repo repository) (clone, error) {
	if !m.isOnAPIHost(repo.URL) {
		return clone{}, fmt.Errorf("%s is not on the host of GITHUB_API_URL, so the token does not go there",
			record.OneLine(repo.URL, maxURLLength))
	}
	// The user's GIT_ variables could point git at another repository. Those for TLS may be needed to connect.
	env := slices.DeleteFunc(os.Environ(), func(variable string) bool {
		return strings.HasPrefix(variable, "GIT_") && !strings.HasPrefix(variable, "GIT_SSL_")
	})
	credentials := base64.StdEncoding.EncodeToString([]byte("x-access-token:" + m.token))
	env = append(env,
		"GIT_TERMINAL_PROMPT=0",
		"GIT_LFS_SKIP_SMUDGE=1",
		"GIT_CONFIG_COUNT=1",
		"GIT_CONFIG_KEY_0=http."+repo.URL+".extraHeader",
		"GIT_CONFIG_VALUE_0=Authorization: Basic "+credentials,
	)
	return clone{repo: repo, dir: dir, env: env}, nil
}

// isOnAPIHost reports whether a repository's URL belongs to the GitHub that the token is for. The API of github.com is
// at api.github.com, and that of an Enterprise Server is on the server's own host.
func (m *Manager) isOnAPIHost(repoURL string) bool {
	remote, err := url.Parse(repoURL)
	if err != nil {
		return false
	}
	api, _ := url.Parse(m.apiURL) // New has seen it parse
	if remote.Scheme != api.Scheme {
		return false
	}
	return api.Hostname() == remote.Hostname() || api.Hostname() == "api."+remote.Hostname()
}

// withEnv returns a copy of the clone with more environment variables.
func (c clone) withEnv(variables ...string) clone {
	c.env = slices.Concat(c.env, variables)
	return c
}

// gitRaw runs git with input on its standard input, and returns its output exactly.
func (c clone) gitRaw(ctx context.Context, input []byte, args ...string) (string, error) {
	var stderr bytes.Buffer
	cmd := exec.CommandContext(ctx, "git", slices.Concat(gitOptions, args)...)
	cmd.Dir = c.dir
	cmd.Env = c.env
	cmd.Stdin = bytes.NewReader(input)
	cmd.Stderr = &stderr
	cmd.SysProcAttr = sandbox.KillWithParent(&syscall.SysProcAttr{})
	out, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("git %s: %w: %s", args[0], err, record.OneLine(stderr.String(), maxStderrLength))
	}
	return string(out), nil
}

// git runs git, and returns its output without surrounding space.
func (c clone) git(ctx context.Context, args ...string) (string, error) {
	out, err := c.gitRaw(ctx, nil, args...)
	return strings.TrimSpace(out), err
}

// remoteCommit returns the commit that a ref is at on GitHub, or "" if there is no such ref.
func (c clone) remoteCommit(ctx context.Context, ref string) (string, error) {
	out, err := c.gitRaw(ctx, nil, "ls-remote", c.repo.URL, ref)
	if err != nil {
		return "", err
	}
	// ls-remote also lists refs whose names only end like this one.
	for line := range strings.Lines(out) {
		if commit, ok := strings.CutSuffix(line, "\t"+ref+"\n"); ok {
			return commit, nil
		}
	}
	return "", nil
}

// branchHead returns the commit that a branch is at on GitHub, or "" if there is no such branch.
func (c clone) branchHead(ctx context.Context, branch string) (string, error) {
	return c.remoteCommit(ctx, "refs/heads/"+branch)
}

// reset makes the folder an empty repository. That also clears away whatever a killed git has left in it.
func (c clone) reset(ctx context.Context) error {
	if err := errors.Join(shadow.RemoveAll(c.dir), os.MkdirAll(c.dir, 0o700)); err != nil {
		return err
	}
	_, err := c.git(ctx, "init", "--quiet", "--template=")
	return err
}

// checkOut makes the folder hold a commit from GitHub, with some of its history.
func (c clone) checkOut(ctx context.Context, commit string) error {
	current, _ := c.git(ctx, "--git-dir=.git", "rev-parse", "HEAD") // this fails if there is no clone yet
	if current == commit {
		return nil
	}
	if err := c.reset(ctx); err != nil {
		return err
	}
	if _, err := c.git(ctx, "fetch", "--quiet", "--depth="+checkoutDepth, c.repo.URL, commit); err != nil {
		return err
	}
	_, err := c.git(ctx, "checkout", "--quiet", "--detach", commit)
	return err
}

// push moves a branch on GitHub forward to a commit. It never forces, and never pushes to the default branch.
func (c clone) push(ctx context.Context, commit, branch string) error {
	if branch == c.repo.DefaultBranch {
		return refusal("vouch never pushes to the default branch")
	}
	refspec := commit + ":refs/heads/" + branch
	_, err := c.git(ctx, "push", "--quiet", "--no-follow-tags", "--no-recurse-submodules", c.repo.URL, refspec)
	// git prints "[rejected]" or "[remote rejected]".
	if err != nil && strings.Contains(err.Error(), "rejected]") {
		return refusal(err.Error())
	}
	return err
}
