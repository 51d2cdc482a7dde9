package main

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"vouch/approvals"
	"vouch/runtime/record"
	"vouch/runtime/runs"
)

// onRun returns a command whose first argument is a run's id, or the start of one.
func onRun(use, short string, args cobra.PositionalArgs, f func(ctx context.Context, id string, rest []string) error) *cobra.Command {
	return &cobra.Command{Use: use, Short: short, Args: args, RunE: func(cmd *cobra.Command, args []string) error {
		id, err := runs.Find(args[0])
		if err != nil {
			return err
		}
		return f(cmd.Context(), id, args[1:])
	}}
}

// done reports a command that changes a run's state and has no more to show.
func (a *app) done(run record.Run, err error) error {
	if a.json {
		return a.print(run, err)
	} else if err == nil {
		a.printNext(run)
	}
	return err
}

func (a *app) decisionCommands() []*cobra.Command {
	var force, applyAfter bool
	one := cobra.ExactArgs(1)
	apply := onRun("apply ID", "Apply a proposal to your files", one, func(ctx context.Context, id string, _ []string) error {
		run, err := a.engine().Apply(ctx, id, runs.Terms{Force: force})
		if _, isConflict := errors.AsType[*approvals.Conflict](err); isConflict {
			err = fmt.Errorf("%w. Nothing changed: `vouch restart %s` starts from the new text", err, id)
		} else if errors.Is(err, runs.ErrFailedDraft) {
			err = fmt.Errorf("%w: `vouch apply %s --force` keeps it anyway", err, id)
		} else if err == nil && !force && run.Verdict() == record.Failed {
			a.status = statusFailed // merged with the user's changes, it no longer passes
		}
		return a.done(run, err)
	})
	apply.Flags().BoolVar(&force, "force", false, "keep a draft that failed its checks")
	driving := []*cobra.Command{
		onRun("approve ID", "Allow what a run waits for, and let it go on", one, func(ctx context.Context, id string, _ []string) error {
			return a.follow(ctx, applyAfter, func(e *runs.Engine) (record.Run, error) { return e.Answer(ctx, id, approvals.Answer{Yes: true}) })
		}),
		onRun("restart ID", "Begin a run again, on the files as they are now", one, func(ctx context.Context, id string, _ []string) error {
			return a.follow(ctx, applyAfter, func(e *runs.Engine) (record.Run, error) { return e.Restart(ctx, id) })
		}),
	}
	for _, cmd := range driving {
		cmd.Flags().BoolVar(&applyAfter, "apply", false, applyUsage)
	}
	return append(driving, apply,
		onRun("reject ID", "End a run that waits, and change nothing", one, func(ctx context.Context, id string, _ []string) error {
			return a.done(a.engine().Reject(ctx, id))
		}),
	)
}
