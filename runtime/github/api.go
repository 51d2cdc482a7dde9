// Package github takes work from issues and pull requests, and hands back pull
// requests. The planning and the programming are ordinary runs.
package github

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"strconv"
	"strings"
	"time"

	"github.com/google/go-github/v93/github"

	"vouch/runtime/config"
	"vouch/runtime/runs"
)

// A Manager acts for one token.
type Manager struct {
	Recipes map[string]runs.Recipe
	// Travels keeps each thread's state in its repository too, for a machine that is gone after one event.
	Travels bool

	api   *github.Client
	url   string
	token string
}

// New takes the token out of the environment, so that no setting can pass it on to a command.
func New(recipes map[string]runs.Recipe) (m *Manager, err error) {
	m = &Manager{Recipes: recipes, token: strings.TrimSpace(os.Getenv("GITHUB_TOKEN"))}
	if m.token == "" {
		return nil, config.Setupf("set GITHUB_TOKEN to a token that can write to the repository's contents, issues and pull requests")
	}
	runs.Masker().LearnVariable("GITHUB_TOKEN", m.token)
	m.url = strings.TrimRight(cmp.Or(os.Getenv("GITHUB_API_URL"), "https://api.github.com"), "/") + "/"
	// A redirect could take the token somewhere that it was not set for.
	client := &http.Client{Transport: patient{}, CheckRedirect: func(next *http.Request, via []*http.Request) error {
		if next.URL.Host != via[0].URL.Host || len(via) > 5 {
			return http.ErrUseLastResponse
		}
		return nil
	}}
	if m.api, err = github.NewClient(github.WithHTTPClient(client), github.WithAuthToken(m.token), github.WithURLs(&m.url, nil), github.WithDisableRateLimitCheck()); err != nil {
		return nil, config.Setupf("GITHUB_API_URL: %v", err)
	}
	return m, os.Unsetenv("GITHUB_TOKEN")
}

// patient waits as GitHub asks when a rate limit is reached, and tries a read again after a server's error.
type patient struct{}

var transport = func() *http.Transport {
	t := http.DefaultTransport.(*http.Transport).Clone()
	t.ResponseHeaderTimeout = time.Minute
	return t
}()

func (patient) RoundTrip(req *http.Request) (*http.Response, error) {
	for try := 0; ; try++ {
		resp, err := transport.RoundTrip(req)
		if err != nil || try == 4 {
			return resp, err
		}
		wait, again := waitFor(resp, try)
		if !again {
			return resp, nil
		}
		resp.Body.Close()
		select {
		case <-time.After(wait):
		case <-req.Context().Done():
			return nil, context.Cause(req.Context())
		}
		if req = req.Clone(req.Context()); req.GetBody != nil {
			if req.Body, err = req.GetBody(); err != nil {
				return nil, err
			}
		}
	}
}

func waitFor(resp *http.Response, try int) (time.Duration, bool) {
	after, afterErr := strconv.Atoi(resp.Header.Get("Retry-After"))
	reset, _ := strconv.ParseInt(resp.Header.Get("X-Ratelimit-Reset"), 10, 64) // without it there is no wait
	switch limited := resp.StatusCode == http.StatusForbidden || resp.StatusCode == http.StatusTooManyRequests; {
	case limited && afterErr == nil:
		return time.Duration(min(after, 3600)) * time.Second, true
	case limited && resp.Header.Get("X-Ratelimit-Remaining") == "0":
		return min(time.Until(time.Unix(reset+1, 0)), time.Hour), true
	case resp.StatusCode == http.StatusTooManyRequests:
		return time.Minute << try, true
	}
	return time.Second << try, resp.StatusCode >= 500 && resp.Request.Method == http.MethodGet
}

// A repository is one on GitHub.
type repository struct {
	Owner, Name   string
	URL           string // for git
	DefaultBranch string
}

func repositoryOf(r *github.Repository) repository {
	return repository{r.GetOwner().GetLogin(), r.GetName(), r.GetCloneURL(), r.GetDefaultBranch()}
}

// statusOf returns the HTTP status of an error that GitHub has answered with, or 0.
func statusOf(err error) int {
	if answer, ok := errors.AsType[*github.ErrorResponse](err); ok {
		return answer.Response.StatusCode
	}
	return 0
}

func isNotFound(err error) bool { return statusOf(err) == http.StatusNotFound }

// canWrite asks GitHub, since what a payload says of its author does not tell read access from write.
func (m *Manager) canWrite(ctx context.Context, r repository, user string) (bool, error) {
	level, _, err := m.api.Repositories.GetPermissionLevel(ctx, r.Owner, r.Name, user)
	if isNotFound(err) {
		return false, nil
	}
	return level.GetPermission() == "admin" || level.GetPermission() == "write", err
}

// pull returns the open pull request for a branch, which it opens if there is none:
// as a draft, where the repository has those.
func (m *Manager) pull(ctx context.Context, r repository, branch, base, title, body string) (*github.PullRequest, error) {
	filter := &github.PullRequestListOptions{State: "open", Head: r.Owner + ":" + branch}
	open, _, err := m.api.PullRequests.List(ctx, r.Owner, r.Name, filter)
	if err != nil {
		return nil, err
	}
	if len(open) > 0 {
		return open[0], nil
	}
	request := github.CreatePullRequest{Title: &title, Head: branch, Base: base, Body: &body, Draft: new(true)}
	made, _, err := m.api.PullRequests.Create(ctx, r.Owner, r.Name, request)
	// GitHub says only in prose that drafts are the trouble, so any such refusal gets the second try.
	if statusOf(err) == http.StatusUnprocessableEntity {
		request.Draft = nil
		made, _, err = m.api.PullRequests.Create(ctx, r.Owner, r.Name, request)
	}
	switch statusOf(err) {
	case http.StatusForbidden, http.StatusNotFound:
		return nil, &pullRefusal{branch, err, allowPulls}
	case http.StatusUnprocessableEntity:
		return nil, &pullRefusal{branch, err, "Mend what GitHub objects to"}
	}
	return made, err
}

const allowPulls = "In the repository's Settings, under Actions and then General, turn on " +
	`"Allow GitHub Actions to create and approve pull requests", and see that the token has "pull-requests: write"`

// A pullRefusal is GitHub's refusal to open a pull request for a branch that has been pushed.
type pullRefusal struct {
	branch string
	cause  error
	fix    string
}

func (r *pullRefusal) Error() string {
	return fmt.Sprintf("%s is pushed, but GitHub refused its pull request: %v. %s", r.branch, r.cause, r.fix)
}
