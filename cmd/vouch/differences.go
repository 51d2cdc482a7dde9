package main

// This file has the commands that act on the result of a comparison.

import (
	"context"
	"fmt"
	"strconv"

	"github.com/spf13/cobra"

	"vouch/runtime/actions"
	"vouch/runtime/config"
	"vouch/runtime/record"
	"vouch/runtime/runs"
)

func (a *app) acceptCommand() *cobra.Command {
	var acceptance runs.Acceptance
	accept := func(ctx context.Context, id string, rest []string) (err error) {
		if len(rest) > 0 {
			if acceptance.Witness, err = strconv.Atoi(rest[0]); err != nil || acceptance.Witness < 1 {
				return config.Setupf("%q is not the number of a witness, which counts from 1", rest[0])
			}
		}
		entry, err := a.engine().Accept(ctx, id, acceptance)
		if err == nil {
			a.printEntry(id, entry)
		}
		return err
	}
	cmd := a.commandOnRun("accept ID [N] --why TEXT", "Record a witness's kind of difference as deliberate", accept)
	cmd.Args = cobra.RangeArgs(1, 2)
	cmd.Flags().StringVar(&acceptance.Why, "why", "", "the `reason`, which every later verdict shows")
	cmd.Flags().StringVar(&acceptance.When, "when", "", "accept it on the inputs that meet this `condition`")
	cmd.Flags().StringVar(&acceptance.Field, "field", "", "accept it in the result's field with this `name`")
	cmd.Flags().BoolVar(&acceptance.All, "all", false, "accept every difference in the witness's function")
	cmd.MarkFlagsMutuallyExclusive("all", "when")
	cmd.MarkFlagsMutuallyExclusive("all", "field")
	_ = cmd.MarkFlagRequired("why") // it exists
	return cmd
}

func (a *app) printEntry(id string, e runs.Entry) {
	switch {
	case a.json:
		a.printJSON(map[string]any{
			"id":       id,
			"file":     e.Path,
			"added":    e.IsNew,
			"function": e.Function,
			"field":    e.Field,
			"when":     e.When,
			"why":      e.Why,
		})
	case e.IsNew:
		const format = "Added to %s:\n\n%s\nComparisons no longer check %s. `vouch restart %s` runs this one again.\n"
		fmt.Print(record.EscapeControls(fmt.Sprintf(format, e.Path, e.TOML(), e.Scope(), id)))
	default:
		fmt.Println(record.EscapeControls(e.Path + " already accepts " + e.Scope() + "."))
	}
}

func (a *app) adaptCommand() *cobra.Command {
	adapt := func(ctx context.Context, e *runs.Engine, id string, _ []string) (record.Run, error) {
		return actions.StartAdapter(ctx, e, id)
	}
	return a.continuingCommand("adapt ID", "Have the model write an adapter for what a comparison left out", adapt)
}

// printComparisonHints says what can be done about the findings of a comparison.
func printComparisonHints(run record.Run) {
	if run.Report == nil {
		return
	}
	if n := len(run.Report.Witnesses); n > 0 {
		which := run.ID
		if n > 1 {
			which += " N"
		}
		fmt.Printf("If a difference is deliberate: `vouch accept %s --why TEXT`.\n", which)
	}
	if run.Report.MayNeedAdapter() && run.Report.Rows(record.NotCompared, record.NotPorted) != nil {
		fmt.Printf("If the other side's API has another shape: `vouch adapt %s` has a model write an adapter, "+
			"and `--adapter FILE` takes your own.\n", run.ID)
	}
}
