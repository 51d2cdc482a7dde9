package main

import (
	"context"
	"fmt"
	"log"
	"net"
	"os"

	"github.com/spf13/cobra"

	"vouch/runtime/actions"
	"vouch/runtime/config"
	"vouch/runtime/github"
	"vouch/runtime/runs"
	"vouch/shell/sandbox"
)

// unattended returns a manager for work that nobody watches, which so needs a sandbox.
func unattended() (*github.Manager, error) {
	m, err := github.New(actions.Builtin().Recipes())
	if err != nil {
		return nil, err
	} else if _, err := sandbox.Detect(); err != nil {
		return nil, config.Setupf("%v", err)
	}
	return m, nil
}

func handleEvent(cmd *cobra.Command, _ []string) error {
	m, err := unattended()
	if err != nil {
		return err
	}
	kind := os.Getenv("GITHUB_EVENT_NAME")
	payload, err := os.ReadFile(os.Getenv("GITHUB_EVENT_PATH"))
	if err != nil || kind == "" {
		return config.Setupf("GITHUB_EVENT_NAME and GITHUB_EVENT_PATH must name an event and its file, as they do in GitHub Actions")
	}
	m.Travels = true
	return m.Handle(cmd.Context(), kind, payload)
}

func (a *app) githubCommand() *cobra.Command {
	var address string
	var workers int
	var workflows bool
	serve := &cobra.Command{Use: "serve", Short: "Receive webhooks", Args: cobra.NoArgs, RunE: func(cmd *cobra.Command, _ []string) error {
		secret := os.Getenv("VOUCH_WEBHOOK_SECRET")
		if os.Unsetenv("VOUCH_WEBHOOK_SECRET"); secret == "" {
			return config.Setupf("set VOUCH_WEBHOOK_SECRET to the webhook's secret: without one, anyone could start work")
		} else if workers < 1 {
			return config.Setupf("--workers must be at least 1")
		}
		m, err := unattended()
		if err != nil {
			return err
		}
		listener, err := net.Listen("tcp", address)
		if err != nil {
			return config.Setupf("%v", err)
		}
		log.Printf("listening on http://%s/", listener.Addr())
		// However it is ended, its runs are left for the next start.
		ctx, cancel := context.WithCancelCause(context.WithoutCancel(cmd.Context()))
		defer cancel(nil)
		defer context.AfterFunc(cmd.Context(), func() { cancel(runs.ErrInterrupted) })()
		return m.Serve(ctx, listener, secret, workers)
	}}
	serve.Flags().StringVar(&address, "listen", "127.0.0.1:8080", "the `address` to listen on")
	serve.Flags().IntVar(&workers, "workers", 2, "how many issues are worked on at once")
	pr := onRun("pr ID", "Open a draft pull request from a proposal", cobra.ExactArgs(1), func(ctx context.Context, id string, _ []string) error {
		m, err := github.New(nil)
		if err != nil {
			return err
		}
		run, err := runs.Load(id)
		if err != nil {
			return err
		}
		url, err := m.Open(ctx, run, workflows)
		if err == nil && a.json {
			a.printJSON(map[string]string{"id": id, "url": url})
		} else if err == nil {
			fmt.Println(url)
		}
		return err
	})
	pr.Flags().BoolVar(&workflows, "workflows", false, "approve its changes under .github/")
	cmd := &cobra.Command{Use: "github", Short: "Work on issues, and open pull requests", Long: "Work on issues, and open pull requests. Each reads GITHUB_TOKEN and GITHUB_API_URL."}
	cmd.AddCommand(serve, pr, &cobra.Command{Use: "event", Short: "Handle the one event of a job in GitHub Actions", Args: cobra.NoArgs, RunE: handleEvent})
	return cmd
}
