package main

// This file has the commands that show runs, and change nothing.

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

	"vouch/runtime/record"
	"vouch/runtime/runs"
)

func (a *app) listCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "list",
		Short: "List the runs of all projects, the newest first",
		Args:  cobra.NoArgs,
		RunE:  func(*cobra.Command, []string) error { return a.list() },
	}
}

func (a *app) list() error {
	all, err := runs.List()
	if err != nil {
		fmt.Fprintln(os.Stderr, "vouch: warning:", record.EscapeControls(err.Error()))
	}
	all = slices.DeleteFunc(all, func(run record.Run) bool { return run.Request.Parent != "" })
	if a.json {
		results := []result{}
		for _, run := range all {
			results = append(results, a.resultOf(run))
		}
		a.printJSON(map[string]any{"runs": results})
		return nil
	}
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "ID\tBEGAN\tSTATE\tVERDICT\tACTION\tWHERE")
	for _, run := range all {
		view := a.recipes.View(run)
		began := run.Began.Local().Format("Jan _2 15:04")
		verdict := cmp.Or(run.Verdict(), "-")
		where := record.EscapeControls(run.Request.Path)
		fmt.Fprintf(table, "%s\t%s\t%s\t%s\t%s\t%s\n", run.ID, began, view.State, verdict, view.Title, where)
	}
	return table.Flush()
}

func (a *app) show(_ context.Context, id string, _ []string) error {
	run, err := runs.Load(id)
	if err != nil && run.State != record.Damaged {
		return err
	}
	if err := a.printRun(run, nil); err != nil {
		return err
	}
	a.printNext(run)
	return nil
}

// A resultWithEvents is a run as `vouch log --json` prints it.
type resultWithEvents struct {
	result
	Events []record.Event `json:"events"`
}

// showLog prints a run's events. Of a damaged journal it prints what can be read, and then returns the error.
func (a *app) showLog(_ context.Context, id string, _ []string) error {
	run, events, err := runs.LoadEvents(id)
	if a.json && err == nil {
		a.printJSON(resultWithEvents{result: a.resultOf(run), Events: events})
		return nil
	}
	for _, e := range events {
		heading, body := e.LogEntry()
		if heading == "" {
			continue
		}
		fmt.Printf("%s  %s\n", e.Time.Local().Format(time.TimeOnly), heading)
		for line := range strings.Lines(strings.TrimRight(record.EscapeControls(body), "\n")) {
			fmt.Println("          |", strings.TrimRight(line, "\n"))
		}
	}
	return err
}
