package main

// This file has the commands that answer or control an existing run.

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"vouch/approvals"
	"vouch/runtime/record"
	"vouch/runtime/runs"
)

// maxCompletions bounds the runs that the shell offers as completions.
const maxCompletions = 20

// A runHandler carries out a command on the run with this id. The rest are the arguments after the id.
type runHandler func(ctx context.Context, id string, rest []string) error

// commandOnRun returns a command whose one argument is a run's id, or the start of one.
func (a *app) commandOnRun(use, short string, handle runHandler) *cobra.Command {
	return &cobra.Command{
		Use:               use,
		Short:             short,
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: a.completeRunID,
		RunE: func(cmd *cobra.Command, args []string) error {
			id, err := runs.Find(args[0])
			if err != nil {
				return err
			}
			return handle(cmd.Context(), id, args[1:])
		},
	}
}

func (a *app) completeRunID(_ *cobra.Command, args []string, _ string) ([]string, cobra.ShellCompDirective) {
	if len(args) > 0 {
		return nil, cobra.ShellCompDirectiveNoFileComp
	}
	var completions []string
	for _, run := range runs.Latest(maxCompletions, func(record.Request) bool { return true }) {
		view := a.recipes.View(run)
		completions = append(completions, fmt.Sprintf("%s\t%s, %s", run.ID, view.Title, view.State))
	}
	return completions, cobra.ShellCompDirectiveNoFileComp
}

// reportState reports a command that changes a run's state and has no more to show.
func (a *app) reportState(run record.Run, err error) error {
	if a.json {
		return a.printRun(run, err)
	}
	if err == nil {
		a.printNext(run)
	}
	return err
}

func (a *app) controlCommands() []*cobra.Command {
	return []*cobra.Command{
		a.approveCommand(),
		a.replyCommand(),
		a.resumeCommand(),
		a.restartCommand(),
		a.applyCommand(),
		a.commandOnRun("undo ID", "Take a run's last apply out of your files again", a.undo),
		a.commandOnRun("pause ID", "Pause a run, in any process", a.stopAt(record.Paused)),
		a.commandOnRun("cancel ID", "Cancel a run, in any process", a.stopAt(record.Cancelled)),
		a.commandOnRun("reject ID", "End a run that waits, and change nothing", a.reject),
	}
}

// A continuation sets an existing run to work again.
type continuation func(ctx context.Context, e *runs.Engine, id string, rest []string) (record.Run, error)

// continuingCommand returns a command that continues a run, and follows it to its next stop.
func (a *app) continuingCommand(use, short string, continueRun continuation) *cobra.Command {
	cmd := a.commandOnRun(use, short, func(ctx context.Context, id string, rest []string) error {
		return a.follow(ctx, func(e *runs.Engine) (record.Run, error) { return continueRun(ctx, e, id, rest) })
	})
	a.addApplyFlag(cmd)
	return cmd
}

func (a *app) approveCommand() *cobra.Command {
	answer := approvals.Answer{Yes: true}
	approve := func(ctx context.Context, e *runs.Engine, id string, _ []string) (record.Run, error) {
		return e.Answer(ctx, id, answer)
	}
	cmd := a.continuingCommand("approve ID", "Allow what a run waits for, and let it go on", approve)
	cmd.Flags().BoolVar(&answer.Always, "always", false, "allow the same for the rest of the run")
	return cmd
}

func (a *app) replyCommand() *cobra.Command {
	reply := func(ctx context.Context, e *runs.Engine, id string, words []string) (record.Run, error) {
		return e.Reply(ctx, id, strings.Join(words, " "))
	}
	const short = "Ask for a revision, follow up, or refuse a command with a reason"
	cmd := a.continuingCommand("reply ID TEXT", short, reply)
	cmd.Args = cobra.MinimumNArgs(2)
	return cmd
}

func (a *app) resumeCommand() *cobra.Command {
	resume := func(ctx context.Context, e *runs.Engine, id string, _ []string) (record.Run, error) {
		return e.Resume(ctx, id)
	}
	const short = "Go on with a run that was paused, interrupted or stopped at a limit"
	return a.continuingCommand("resume ID", short, resume)
}

func (a *app) restartCommand() *cobra.Command {
	restart := func(ctx context.Context, e *runs.Engine, id string, _ []string) (record.Run, error) {
		return e.Restart(ctx, id)
	}
	return a.continuingCommand("restart ID", "Begin a run again, on the files as they are now", restart)
}

func (a *app) applyCommand() *cobra.Command {
	var force bool
	var only []string
	apply := func(ctx context.Context, id string, _ []string) error {
		return a.apply(ctx, id, runs.Terms{Force: force, Picks: parsePicks(only)})
	}
	cmd := a.commandOnRun("apply ID", "Apply a proposal to your files", apply)
	cmd.Flags().BoolVar(&force, "force", false, "keep a draft that failed its checks")
	const onlyUsage = "apply only this `PATH[:HUNK]` of the diff, after checking that part; may be repeated"
	cmd.Flags().StringArrayVar(&only, "only", nil, onlyUsage)
	return cmd
}

func (a *app) apply(ctx context.Context, id string, terms runs.Terms) error {
	run, err := a.engine().Apply(ctx, id, terms)
	_, isConflict := errors.AsType[*approvals.Conflict](err)
	switch {
	case isConflict:
		err = fmt.Errorf("%w. Nothing changed: `vouch restart %s` starts from the new text", err, id)
	case errors.Is(err, runs.ErrFailedDraft):
		err = fmt.Errorf("%w: `vouch apply %s --force` keeps it anyway", err, id)
	case err == nil && !terms.Force && run.HasFailedDraft():
		a.status = statusFailed // merged with the user's changes, it no longer passes
	}
	return a.reportState(run, err)
}

// parsePicks reads the values of --only, each of which is PATH or PATH:HUNK.
func parsePicks(values []string) (picks []approvals.Pick) {
	for _, value := range values {
		colon := strings.LastIndexByte(value, ':')
		hunk, err := strconv.Atoi(value[colon+1:])
		if colon > 0 && err == nil {
			picks = append(picks, approvals.Pick{Path: value[:colon], Hunk: hunk})
		} else {
			picks = append(picks, approvals.Pick{Path: value})
		}
	}
	return picks
}

func (a *app) stopAt(state record.State) runHandler {
	return func(ctx context.Context, id string, _ []string) error {
		return a.reportState(a.engine().Stop(ctx, id, state))
	}
}

func (a *app) reject(ctx context.Context, id string, _ []string) error {
	return a.reportState(a.engine().Reject(ctx, id))
}

func (a *app) undo(ctx context.Context, id string, _ []string) error {
	before, _ := runs.Load(id) // Undo reports a journal that cannot be read
	run, err := a.engine().Undo(ctx, id)
	if err != nil || a.json {
		return a.reportState(run, err)
	}
	var paths []string
	if last := before.LastApplication(); last != nil {
		for _, c := range last.Written {
			paths = append(paths, c.Path)
		}
	}
	if run.State == record.Undone {
		fmt.Printf("Run %s is undone in %s.\n", id, listOfPaths(paths))
		return nil
	}
	fmt.Printf("The last apply of run %s is undone in %s.\n", id, listOfPaths(paths))
	if run.LastApplication() != nil {
		fmt.Printf("An earlier one is still in your files: `vouch undo %s` takes that out too.\n", id)
	}
	if run.State != record.Applied {
		a.printNext(run)
	}
	return nil
}
