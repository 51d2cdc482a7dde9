// Package github takes work from issues and pull requests, and hands back pull requests. The planning and the
// programming are ordinary runs.
//
// An event from GitHub that asks for something (a label, a `/vouch` comment or a review) is a trigger. All that vouch
// knows of one issue or pull request is a thread, which is saved in a file. Handling a trigger has two parts:
//
//  1. handle.go acts on the trigger: it starts, answers, resumes or cancels the thread's run.
//  2. advance.go does what the run's state then calls for: it asks a question, or pushes the proposal and opens a pull
//     request. It ends by updating the thread's status comment.
//
// Both parts can be repeated, after a kill or when GitHub delivers an event twice, and then do only what is left to do.
//
// Triggers come from webhooks ([Manager.Serve]) or from a job in GitHub Actions ([Manager.Handle]).
// [Manager.OpenPullRequest] stands apart: it makes a pull request of a proposal on the user's own machine.
package github

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"strings"

	"github.com/google/go-github/v93/github"

	"vouch/runtime/config"
	"vouch/runtime/runs"
)

const (
	defaultAPIURL = "https://api.github.com"
	pageSize      = 100 // the most that GitHub lists in one response
)

// A Manager does vouch's work on GitHub, with one token.
type Manager struct {
	Recipes runs.Recipes
	// KeepsStateInRepository also keeps each thread's state in its repository, for a machine that is discarded after
	// one event.
	KeepsStateInRepository bool

	api    *github.Client
	apiURL string
	token  string
}

// New returns a Manager for GITHUB_TOKEN and GITHUB_API_URL. It removes the token from the environment, so that no
// setting can pass it on to a command.
func New(recipes runs.Recipes) (*Manager, error) {
	token := strings.TrimSpace(os.Getenv("GITHUB_TOKEN"))
	if token == "" {
		return nil, config.Setupf("set GITHUB_TOKEN to a token that can write to the repository's contents, " +
			"issues and pull requests")
	}
	runs.Masker().LearnVariable("GITHUB_TOKEN", token)
	apiURL := strings.TrimRight(cmp.Or(os.Getenv("GITHUB_API_URL"), defaultAPIURL), "/") + "/"
	api, err := github.NewClient(
		github.WithHTTPClient(newHTTPClient()),
		github.WithAuthToken(token),
		github.WithURLs(&apiURL, nil),
		github.WithDisableRateLimitCheck(), // retryTransport waits, where the library would fail
	)
	if err != nil {
		return nil, config.Setupf("GITHUB_API_URL: %v", err)
	}
	m := &Manager{Recipes: recipes, api: api, apiURL: apiURL, token: token}
	return m, os.Unsetenv("GITHUB_TOKEN")
}

// A repository identifies one on GitHub. It is stored as part of a trigger.
type repository struct {
	Owner         string
	Name          string
	URL           string // for git
	DefaultBranch string
}

func repositoryOf(r *github.Repository) repository {
	return repository{
		Owner:         r.GetOwner().GetLogin(),
		Name:          r.GetName(),
		URL:           r.GetCloneURL(),
		DefaultBranch: r.GetDefaultBranch(),
	}
}

// statusOf returns the HTTP status of an error that GitHub has answered with, or 0.
func statusOf(err error) int {
	if answer, ok := errors.AsType[*github.ErrorResponse](err); ok {
		return answer.Response.StatusCode
	}
	return 0
}

func isNotFound(err error) bool { return statusOf(err) == http.StatusNotFound }

// canWrite reports whether a user has write access. It asks GitHub, because what a payload says of its author does not
// tell read access from write.
func (m *Manager) canWrite(ctx context.Context, repo repository, user string) (bool, error) {
	level, _, err := m.api.Repositories.GetPermissionLevel(ctx, repo.Owner, repo.Name, user)
	if isNotFound(err) {
		return false, nil
	}
	if err != nil {
		return false, err
	}
	permission := level.GetPermission()
	return permission == "admin" || permission == "write", nil
}

// A newPull describes a pull request to open.
type newPull struct {
	branch string
	base   string
	title  string
	body   string
}

// findOrOpenPull returns the open pull request for a branch. If there is none it opens one, as a draft where the
// repository allows drafts. If GitHub refuses, the error is a *pullRefusal.
func (m *Manager) findOrOpenPull(ctx context.Context, repo repository, pull newPull) (*github.PullRequest, error) {
	filter := &github.PullRequestListOptions{State: "open", Head: repo.Owner + ":" + pull.branch}
	existing, _, err := m.api.PullRequests.List(ctx, repo.Owner, repo.Name, filter)
	if err != nil {
		return nil, err
	}
	if len(existing) > 0 {
		return existing[0], nil
	}
	request := github.CreatePullRequest{
		Title: &pull.title,
		Head:  pull.branch,
		Base:  pull.base,
		Body:  &pull.body,
		Draft: new(true),
	}
	created, _, err := m.api.PullRequests.Create(ctx, repo.Owner, repo.Name, request)
	// GitHub has no error code for a repository without drafts, so any refusal of this kind gets a second try.
	if statusOf(err) == http.StatusUnprocessableEntity {
		request.Draft = nil
		created, _, err = m.api.PullRequests.Create(ctx, repo.Owner, repo.Name, request)
	}
	switch statusOf(err) {
	case http.StatusForbidden, http.StatusNotFound:
		return nil, &pullRefusal{branch: pull.branch, cause: err, fix: howToAllowPulls}
	case http.StatusUnprocessableEntity:
		return nil, &pullRefusal{branch: pull.branch, cause: err, fix: "Fix what GitHub objects to"}
	}
	return created, err
}

const howToAllowPulls = "In the repository's Settings, under Actions and then General, turn on " +
	`"Allow GitHub Actions to create and approve pull requests", and see that the token has "pull-requests: write"`

// A pullRefusal is GitHub's refusal to open a pull request for a branch that has been pushed.
type pullRefusal struct {
	branch string
	cause  error
	fix    string // what the user can do about it
}

func (r *pullRefusal) Error() string {
	return fmt.Sprintf("%s is pushed, but GitHub refused its pull request: %v. %s", r.branch, r.cause, r.fix)
}

// A refusal is an error that trying again cannot change. Its text is posted for the user.
type refusal string

func (r refusal) Error() string { return string(r) }
