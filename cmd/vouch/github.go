package main

import (
	"context"
	"fmt"
	"log"
	"net"
	"os"

	"github.com/spf13/cobra"

	"vouch/runtime/config"
	"vouch/runtime/github"
	"vouch/runtime/runs"
	"vouch/shell/sandbox"
)

func (a *app) githubCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "github",
		Short: "Work on issues, and open pull requests",
		Long:  "Work on issues, and open pull requests. Each reads GITHUB_TOKEN and GITHUB_API_URL.",
	}
	cmd.AddCommand(a.githubServeCommand(), a.githubEventCommand(), a.githubPullRequestCommand())
	return cmd
}

// unattendedManager returns a manager for work that nobody watches. With nobody to ask, it needs a sandbox.
func (a *app) unattendedManager() (*github.Manager, error) {
	manager, err := github.New(a.recipes)
	if err != nil {
		return nil, err
	}
	if _, err := sandbox.Detect(); err != nil {
		return nil, config.Setupf("%v", err)
	}
	return manager, nil
}

func (a *app) githubEventCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "event",
		Short: "Handle the one event of a job in GitHub Actions",
		Args:  cobra.NoArgs,
		RunE:  func(cmd *cobra.Command, _ []string) error { return a.handleGitHubEvent(cmd.Context()) },
	}
}

func (a *app) handleGitHubEvent(ctx context.Context) error {
	manager, err := a.unattendedManager()
	if err != nil {
		return err
	}
	kind := os.Getenv("GITHUB_EVENT_NAME")
	payload, err := os.ReadFile(os.Getenv("GITHUB_EVENT_PATH"))
	if err != nil || kind == "" {
		return config.Setupf("GITHUB_EVENT_NAME and GITHUB_EVENT_PATH must name an event and its file, " +
			"as they do in GitHub Actions")
	}
	manager.KeepsStateInRepository = true
	return manager.Handle(ctx, kind, payload)
}

func (a *app) githubServeCommand() *cobra.Command {
	var address string
	var workers int
	cmd := &cobra.Command{
		Use:   "serve",
		Short: "Receive webhooks",
		Args:  cobra.NoArgs,
		RunE:  func(cmd *cobra.Command, _ []string) error { return a.serveWebhooks(cmd.Context(), address, workers) },
	}
	cmd.Flags().StringVar(&address, "listen", "127.0.0.1:8080", "the `address` to listen on")
	cmd.Flags().IntVar(&workers, "workers", 2, "how many issues are worked on at once")
	return cmd
}

func (a *app) serveWebhooks(ctx context.Context, address string, workers int) error {
	secret := os.Getenv("VOUCH_WEBHOOK_SECRET")
	os.Unsetenv("VOUCH_WEBHOOK_SECRET") // no child process is to inherit it
	if secret == "" {
		return config.Setupf("set VOUCH_WEBHOOK_SECRET to the webhook's secret: without one, anyone could start work")
	}
	if workers < 1 {
		return config.Setupf("--workers must be at least 1")
	}
	manager, err := a.unattendedManager()
	if err != nil {
		return err
	}
	listener, err := net.Listen("tcp", address)
	if err != nil {
		return config.Setupf("%v", err)
	}
	log.Printf("listening on http://%s/", listener.Addr())

	// However the server is stopped, even by Control-C, its runs are left to be resumed at the next start.
	serving, cancel := context.WithCancelCause(context.WithoutCancel(ctx))
	defer cancel(nil)
	stopWatching := context.AfterFunc(ctx, func() { cancel(runs.ErrInterrupted) })
	defer stopWatching()
	return manager.Serve(serving, listener, secret, workers)
}

func (a *app) githubPullRequestCommand() *cobra.Command {
	var workflows bool
	open := func(ctx context.Context, id string, _ []string) error {
		manager, err := github.New(nil)
		if err != nil {
			return err
		}
		run, err := runs.Load(id)
		if err != nil {
			return err
		}
		url, err := manager.OpenPullRequest(ctx, run, workflows)
		if err != nil {
			return err
		}
		if a.json {
			a.printJSON(map[string]string{"id": id, "url": url})
		} else {
			fmt.Println(url)
		}
		return nil
	}
	cmd := a.commandOnRun("pr ID", "Open a draft pull request from a proposal", open)
	cmd.Flags().BoolVar(&workflows, "workflows", false, "approve its changes under .github/")
	return cmd
}
