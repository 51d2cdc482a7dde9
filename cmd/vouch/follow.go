package main

import (
	"context"
	"os"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"vouch/runtime/record"
	"vouch/runtime/runs"
)

// engine returns an engine whose progress is shown on standard error.
func (a *app) engine() *runs.Engine {
	progress := &progressPrinter{began: time.Now(), quiet: a.json, onTerminal: isTerminal(os.Stderr)}
	return &runs.Engine{Recipes: a.recipes, Observe: progress.observe}
}

func isTerminal(f *os.File) bool { return term.IsTerminal(int(f.Fd())) }

// addApplyFlag adds --apply to a command that follows a run.
func (a *app) addApplyFlag(cmd *cobra.Command) {
	cmd.Flags().BoolVar(&a.applyIfPassed, "apply", false, "apply the proposal if its verdict is passed")
}

func (a *app) isInteractive() bool {
	return !a.json && isTerminal(os.Stdin) && isTerminal(os.Stdout)
}

// follow drives a run and shows how it comes out. On a terminal it asks what
// the run waits for; elsewhere that is left waiting.
func (a *app) follow(ctx context.Context, drive func(*runs.Engine) (record.Run, error)) error {
	engine := a.engine()
	user := newPrompter(engine)
	interactive := a.isInteractive()

	run, err := drive(engine)
	if err == nil && interactive {
		run, err = user.answerApprovals(ctx, run)
	}
	if err == nil && a.applyIfPassed && run.State == record.Proposed {
		run, err = engine.Apply(ctx, run.ID, runs.Terms{Approval: run.Approval.ID, IfPassed: true})
	}
	a.status = exitStatusOf(run)
	if err := a.printRun(run, err); err != nil {
		return err
	}
	if interactive && !a.applyIfPassed && run.State == record.Proposed {
		if run, err = user.answerProposal(ctx, run); err != nil {
			return err
		}
	}
	a.printNext(run)
	return nil
}

func exitStatusOf(run record.Run) int {
	switch run.State {
	case record.Waiting:
		return statusWaiting
	case record.Proposed, record.Applied, record.Answered:
		return exitStatusOfVerdict(run.Verdict())
	}
	return statusFailed
}

func exitStatusOfVerdict(verdict record.Verdict) int {
	switch verdict {
	case record.Failed:
		return statusFailed
	case record.Unverified:
		return statusUnverified
	case record.Caveats:
		return statusCaveats
	}
	return statusDone
}
