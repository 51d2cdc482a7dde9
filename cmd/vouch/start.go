package main

// This file has the commands that start a run.

import (
	"context"
	"io"
	"os"
	"strings"
	"unicode/utf8"

	"github.com/spf13/cobra"

	"vouch/approvals"
	"vouch/runtime/actions"
	"vouch/runtime/compare"
	"vouch/runtime/compare/match"
	"vouch/runtime/compare/ports"
	"vouch/runtime/config"
	"vouch/runtime/record"
	"vouch/runtime/runs"
	"vouch/shell/shadow"
)

// comparisonFlags holds the flags that translate and compare share.
type comparisonFlags struct {
	request   record.Request
	casesFile string
	mapFile   string
}

func (c *comparisonFlags) addFlags(cmd *cobra.Command) {
	cmd.Flags().StringVar(&c.request.Function, "function", "", "only this function, Class or Class.method")
	cmd.Flags().StringVar(&c.casesFile, "cases", "", "a `file` of inputs, one JSON object a line")
	cmd.Flags().StringVar(&c.mapFile, "map", "", "a JSON `file` that says what the other side calls things")
	cmd.Flags().Uint64Var(&c.request.Seed, "seed", 0, "the same seed gives the same inputs")
}

// requestFor returns the request for an action on a file or folder, with the texts of the flags' files.
func (c *comparisonFlags) requestFor(action, path string) (record.Request, error) {
	r := c.request
	info, err := os.Stat(path)
	if err != nil {
		return r, config.Setupf("%v", err)
	}
	if !info.Mode().IsRegular() && !info.IsDir() {
		return r, config.Setupf("%s is neither a file nor a folder", path)
	}
	r.Action = action
	r.Path = shadow.Resolve(path)
	if r.Other != "" {
		r.Other = shadow.Resolve(r.Other)
	}
	if r.Cases, err = readFlagFile(c.casesFile); err != nil {
		return r, err
	}
	if _, err := compare.ParseCases(r.Cases); err != nil {
		return r, config.Setupf("%s, %v", c.casesFile, err)
	}
	if r.Map, err = readFlagFile(c.mapFile); err != nil {
		return r, err
	}
	if _, err := match.ParseMap(r.Map); err != nil {
		return r, config.Setupf("%s: %v", c.mapFile, err)
	}
	r.Adapter, err = readAdapter(r.AdapterName)
	return r, err
}

// readAdapter returns the text of the file that --adapter names, or "" if the flag is not set.
func readAdapter(path string) (string, error) {
	text, err := readFlagFile(path)
	if err == nil && path != "" && strings.TrimSpace(text) == "" {
		return "", config.Setupf("the adapter %s is empty", path)
	}
	return approvals.PlainText([]byte(text)), err
}

// readFlagFile returns the text of the file that a flag names, or "" if the flag is not set.
func readFlagFile(path string) (string, error) {
	if path == "" {
		return "", nil
	}
	f, err := os.Open(path)
	if err != nil {
		return "", config.Setupf("%v", err)
	}
	defer f.Close()
	data, err := io.ReadAll(io.LimitReader(f, compare.MaxCases+1))
	switch {
	case err != nil:
		return "", config.Setupf("%v", err)
	case len(data) > compare.MaxCases:
		return "", config.Setupf("%s is larger than %d MiB", path, compare.MaxCases>>20)
	case !utf8.Valid(data):
		return "", config.Setupf("%s is not UTF-8: save it as that", path)
	}
	return string(data), nil
}

func (a *app) translateCommand() *cobra.Command {
	var c comparisonFlags
	cmd := &cobra.Command{
		Use:   "translate PATH --to go|java",
		Short: "Translate a function, a file or a package, and check it against the original",
		Args:  cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			r, err := c.requestFor(actions.Translate, args[0])
			if err != nil {
				return err
			}
			r.IsAttended = a.isInteractive() && !a.applyIfPassed
			return a.start(cmd.Context(), r)
		},
	}
	c.addFlags(cmd)
	cmd.Flags().StringVar(&c.request.To, "to", "", "the `language` to translate to")
	cmd.Flags().StringVarP(&c.request.Other, "output", "o", "", "the `path` to translate into")
	a.addApplyFlag(cmd)
	_ = cmd.MarkFlagRequired("to") // it exists
	return cmd
}

// maxSeconds bounds the time of a comparison, at a day.
const maxSeconds = 24 * 60 * 60

func (a *app) compareCommand() *cobra.Command {
	var c comparisonFlags
	var reportFile string
	cmd := &cobra.Command{
		Use:   "compare [ORIGINAL OTHER]",
		Short: "Look for an input on which two files or folders differ; needs no model",
		Long: "Look for an input on which two files or folders differ. It needs no model.\n" +
			"Without arguments, it compares each pair in " + ports.Dir + ".",
		Args: cobra.MaximumNArgs(2),
		RunE: func(cmd *cobra.Command, args []string) error {
			if c.request.Replay && c.casesFile == "" {
				return config.Setupf("--replay runs the inputs in --cases, so it needs that")
			}
			if c.request.Seconds < 0 || c.request.Seconds > maxSeconds {
				return config.Setupf("--seconds must be between 1 and %d", maxSeconds)
			}
			switch len(args) {
			case 0:
				return a.compareRecorded(cmd.Context(), c, reportFile)
			case 1:
				return config.Setupf("say what to compare %s with: vouch compare ORIGINAL OTHER", args[0])
			}
			c.request.Other = args[1]
			r, err := c.requestFor(actions.Compare, args[0])
			if err != nil {
				return err
			}
			if reportFile != "" {
				return a.startAndReport(cmd.Context(), r, reportFile)
			}
			return a.start(cmd.Context(), r)
		},
	}
	c.addFlags(cmd)
	cmd.Flags().StringVar(&reportFile, "report", "", "also write the evidence to this HTML `file`")
	cmd.Flags().BoolVar(&c.request.Replay, "replay", false, "run only the inputs in --cases")
	cmd.Flags().IntVar(&c.request.Seconds, "seconds", 0, "search for this long, on all cores")
	const adapterUsage = "a `file` in the other side's language that offers the original's API on top of it"
	cmd.Flags().StringVar(&c.request.AdapterName, "adapter", "", adapterUsage)
	cmd.MarkFlagsMutuallyExclusive("replay", "seconds")
	return cmd
}

// runFlags holds the flags of `vouch run`.
type runFlags struct {
	action string
	plan   bool
	path   string
}

// requestFor returns the request for an instruction, which may be empty.
func (f runFlags) requestFor(table actions.Table, text string) (record.Request, error) {
	r := record.Request{Path: shadow.Resolve(f.path), Text: strings.TrimSpace(text)}
	r = table.WithFlag(r, f.action)
	if r.Text == "" && table.Lookup(r.Action).NeedsText {
		return r, config.Setupf("say what to do: vouch run TEXT")
	}
	if f.plan {
		if r.Action != actions.Do {
			return r, config.Setupf("--plan takes an instruction, and no --action")
		}
		r.Action = actions.Plan
	}
	return r, nil
}

func (a *app) runCommand() *cobra.Command {
	var flags runFlags
	cmd := &cobra.Command{
		Use:   "run TEXT",
		Short: "Carry out a task in the project around the current folder",
		RunE: func(cmd *cobra.Command, args []string) error {
			r, err := flags.requestFor(a.actions, strings.Join(args, " "))
			if err != nil {
				return err
			}
			return a.start(cmd.Context(), r)
		},
	}
	actionUsage := a.actions.FlagValues() + ", or the title of one in the settings"
	cmd.Flags().StringVar(&flags.action, "action", actions.Do, actionUsage)
	cmd.Flags().BoolVar(&flags.plan, "plan", false, "make a plan of tasks first, for you to approve")
	cmd.Flags().StringVar(&flags.path, "file", ".", "the `path` that the task is about")
	a.addApplyFlag(cmd)
	return cmd
}

func (a *app) start(ctx context.Context, r record.Request) error {
	return a.follow(ctx, func(e *runs.Engine) (record.Run, error) { return e.Start(ctx, r) })
}
