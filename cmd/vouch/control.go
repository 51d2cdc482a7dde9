package main

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"vouch/approvals"
	"vouch/runtime/actions"
	"vouch/runtime/record"
	"vouch/runtime/runs"
)

// onRun returns a command whose first argument is a run's id, or the start of one.
func onRun(use, short string, args cobra.PositionalArgs, f func(ctx context.Context, id string, rest []string) error) *cobra.Command {
	return &cobra.Command{Use: use, Short: short, Args: args, ValidArgsFunction: latestRuns, RunE: func(cmd *cobra.Command, args []string) error {
		id, err := runs.Find(args[0])
		if err != nil {
			return err
		}
		return f(cmd.Context(), id, args[1:])
	}}
}

func latestRuns(_ *cobra.Command, args []string, _ string) (ids []string, _ cobra.ShellCompDirective) {
	for _, run := range runs.Latest(20, func(record.Request) bool { return len(args) == 0 }) {
		ids = append(ids, fmt.Sprintf("%s\t%s, %s", run.ID, actions.Builtin().Recipes().Title(run.Request), run.State))
	}
	return ids, cobra.ShellCompDirectiveNoFileComp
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

func picksOf(only []string) (picks []approvals.Pick) {
	for _, text := range only {
		pick, at := approvals.Pick{Path: text}, strings.LastIndexByte(text, ':')
		if n, err := strconv.Atoi(text[at+1:]); err == nil && at > 0 {
			pick = approvals.Pick{Path: text[:at], Hunk: n}
		}
		picks = append(picks, pick)
	}
	return picks
}

func (a *app) decisionCommands() []*cobra.Command {
	var force, applyAfter, always bool
	var only []string
	one := cobra.ExactArgs(1)
	apply := onRun("apply ID", "Apply a proposal to your files", one, func(ctx context.Context, id string, _ []string) error {
		run, err := a.engine().Apply(ctx, id, runs.Terms{Force: force, Picks: picksOf(only)})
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
	apply.Flags().StringArrayVar(&only, "only", nil, "apply only this `PATH[:HUNK]` of the diff, after checking that part; may be repeated")
	driving := []*cobra.Command{
		onRun("approve ID", "Allow what a run waits for, and let it go on", one, func(ctx context.Context, id string, _ []string) error {
			return a.follow(ctx, applyAfter, func(e *runs.Engine) (record.Run, error) {
				return e.Answer(ctx, id, approvals.Answer{Yes: true, Always: always})
			})
		}),
		onRun("reply ID TEXT", "Ask for a revision, follow up, or refuse a command with a reason", cobra.MinimumNArgs(2), func(ctx context.Context, id string, words []string) error {
			return a.follow(ctx, applyAfter, func(e *runs.Engine) (record.Run, error) { return e.Reply(ctx, id, strings.Join(words, " ")) })
		}),
		onRun("resume ID", "Go on with a run that was paused, interrupted or stopped at a limit", one, func(ctx context.Context, id string, _ []string) error {
			return a.follow(ctx, applyAfter, func(e *runs.Engine) (record.Run, error) { return e.Resume(ctx, id) })
		}),
		onRun("restart ID", "Begin a run again, on the files as they are now", one, func(ctx context.Context, id string, _ []string) error {
			return a.follow(ctx, applyAfter, func(e *runs.Engine) (record.Run, error) { return e.Restart(ctx, id) })
		}),
	}
	driving[0].Flags().BoolVar(&always, "always", false, "allow the same for the rest of the run")
	for _, cmd := range driving {
		cmd.Flags().BoolVar(&applyAfter, "apply", false, applyUsage)
	}
	return append(driving, apply,
		onRun("undo ID", "Take a run's last apply out of your files again", one, a.undo),
		onRun("pause ID", "Pause a run, in any process", one, func(ctx context.Context, id string, _ []string) error {
			return a.done(a.engine().Stop(ctx, id, record.Paused))
		}),
		onRun("cancel ID", "Cancel a run, in any process", one, func(ctx context.Context, id string, _ []string) error {
			return a.done(a.engine().Stop(ctx, id, record.Cancelled))
		}),
		onRun("reject ID", "End a run that waits, and change nothing", one, func(ctx context.Context, id string, _ []string) error {
			return a.done(a.engine().Reject(ctx, id))
		}),
	)
}

func (a *app) undo(ctx context.Context, id string, _ []string) error {
	before, _ := runs.Load(id) // Undo reports a journal that cannot be read
	run, err := a.engine().Undo(ctx, id)
	if err != nil || a.json {
		return a.done(run, err)
	}
	var files []string
	if last := before.LastApplication(); last != nil {
		for _, c := range last.Written {
			files = append(files, c.Path)
		}
	}
	names := record.Line(strings.Join(files, ", "), 300)
	if run.State == record.Undone {
		fmt.Printf("Run %s is undone in %s.\n", id, names)
		return nil
	}
	fmt.Printf("The last apply of run %s is undone in %s.\n", id, names)
	if run.LastApplication() != nil {
		fmt.Printf("An earlier one is still in your files: `vouch undo %s` takes that out too.\n", id)
	}
	if run.State != record.Applied {
		a.printNext(run)
	}
	return nil
}
