package main

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"slices"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/spf13/cobra"

	"vouch/runtime/actions"
	"vouch/runtime/record"
	"vouch/runtime/runs"
)

func (a *app) listCommand() *cobra.Command {
	return &cobra.Command{Use: "list", Short: "List the runs of all projects, the newest first", Args: cobra.NoArgs, RunE: func(*cobra.Command, []string) error {
		all, err := runs.List()
		if err != nil {
			fmt.Fprintln(os.Stderr, "vouch: warning:", record.Inert(err.Error()))
		}
		if all = slices.DeleteFunc(all, func(run record.Run) bool { return run.Request.Parent != "" }); a.json {
			results := []result{}
			for _, run := range all {
				results = append(results, resultOf(run))
			}
			a.printJSON(map[string]any{"runs": results})
			return nil
		}
		table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
		fmt.Fprintln(table, "ID\tBEGAN\tSTATE\tVERDICT\tACTION\tWHERE")
		for _, run := range all {
			fmt.Fprintf(table, "%s\t%s\t%s\t%s\t%s\t%s\n", run.ID, run.Began.Local().Format("Jan _2 15:04"), runs.ShownState(run), cmp.Or(run.Verdict(), "-"), actions.Builtin().Recipes().Title(run.Request), record.Inert(run.Request.Path))
		}
		return table.Flush()
	}}
}

func (a *app) showCommand() *cobra.Command {
	return onRun("show ID", "Show a run's diff and verdict", cobra.ExactArgs(1), func(_ context.Context, id string, _ []string) error {
		run, err := runs.Load(id)
		if err != nil && run.State != record.Damaged {
			return err
		}
		if err := a.print(run, nil); err != nil {
			return err
		}
		a.printNext(run)
		return nil
	})
}

func (a *app) logCommand() *cobra.Command {
	return onRun("log ID", "Show a run's events", cobra.ExactArgs(1), func(_ context.Context, id string, _ []string) error {
		run, events, err := runs.LoadEvents(id)
		if a.json && err == nil {
			a.printJSON(struct {
				result
				Events []record.Event `json:"events"`
			}{resultOf(run), events})
			return nil
		}
		for _, e := range events {
			if heading, body := e.Entry(); heading != "" {
				fmt.Printf("%s  %s\n", e.Time.Local().Format(time.TimeOnly), heading)
				for line := range strings.Lines(strings.TrimRight(record.Inert(body), "\n")) {
					fmt.Println("          |", strings.TrimRight(line, "\n"))
				}
			}
		}
		return err
	})
}
