package main

import (
	"context"
	"io"
	"os"
	"strings"
	"unicode/utf8"

	"github.com/spf13/cobra"

	"vouch/runtime/actions"
	"vouch/runtime/compare"
	"vouch/runtime/config"
	"vouch/runtime/record"
	"vouch/runtime/runs"
	"vouch/shell/shadow"
)

// comparing holds the flags that translate and compare share.
type comparing struct {
	request      record.Request
	cases, names string
}

func (c *comparing) addFlags(cmd *cobra.Command) {
	cmd.Flags().StringVar(&c.request.Function, "function", "", "only this function, Class or Class.method")
	cmd.Flags().StringVar(&c.cases, "cases", "", "a `file` of inputs, one JSON object a line")
	cmd.Flags().StringVar(&c.names, "map", "", "a JSON `file` that says what the other side calls things")
	cmd.Flags().Uint64Var(&c.request.Seed, "seed", 0, "the same seed gives the same inputs")
}

// complete returns the request for an action on a file, with the texts of the flags' files.
func (c *comparing) complete(action, path string) (r record.Request, err error) {
	r = c.request
	r.Action, r.Path = action, shadow.Resolve(path)
	if info, err := os.Stat(path); err != nil {
		return r, config.Setupf("%v", err)
	} else if !info.Mode().IsRegular() && !info.IsDir() {
		return r, config.Setupf("%s is neither a file nor a folder", path)
	}
	if r.Other != "" {
		r.Other = shadow.Resolve(r.Other)
	}
	if r.Cases, err = readFlagFile(c.cases); err != nil {
		return r, err
	} else if _, err := compare.ParseCases(r.Cases); err != nil {
		return r, config.Setupf("%s, %v", c.cases, err)
	}
	if r.Map, err = readFlagFile(c.names); err != nil {
		return r, err
	} else if _, err := compare.ParseMap(r.Map); err != nil {
		return r, config.Setupf("%s: %v", c.names, err)
	}
	return r, nil
}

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

const applyUsage = "apply the proposal if its verdict is passed"

func (a *app) translateCommand() *cobra.Command {
	var c comparing
	var apply bool
	cmd := &cobra.Command{
		Use: "translate PATH --to go|java", Short: "Translate a function, a file or a package, and check it against the original", Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			r, err := c.complete(actions.Translate, args[0])
			if err != nil {
				return err
			}
			return a.start(cmd.Context(), r, apply)
		},
	}
	c.addFlags(cmd)
	cmd.Flags().StringVar(&c.request.To, "to", "", "the `language` to translate to")
	cmd.Flags().StringVarP(&c.request.Other, "output", "o", "", "the `path` to translate into")
	cmd.Flags().BoolVar(&apply, "apply", false, applyUsage)
	_ = cmd.MarkFlagRequired("to") // it exists
	return cmd
}

func (a *app) compareCommand() *cobra.Command {
	var c comparing
	cmd := &cobra.Command{
		Use: "compare ORIGINAL OTHER", Short: "Look for an input on which two files or folders differ; needs no model", Args: cobra.ExactArgs(2),
		RunE: func(cmd *cobra.Command, args []string) error {
			c.request.Other = args[1]
			r, err := c.complete(actions.Compare, args[0])
			if err != nil {
				return err
			}
			return a.start(cmd.Context(), r, false)
		},
	}
	c.addFlags(cmd)
	return cmd
}

func (a *app) runCommand() *cobra.Command {
	var apply, plan bool
	var r record.Request
	cmd := &cobra.Command{
		Use: "run TEXT", Short: "Carry out a task in the project around the current folder",
		RunE: func(cmd *cobra.Command, args []string) error {
			if r.Text, r.Path = strings.TrimSpace(strings.Join(args, " ")), shadow.Resolve(r.Path); r.Text == "" && r.Action == actions.Do {
				return config.Setupf("say what to do: vouch run TEXT")
			}
			if plan && r.Action != actions.Do {
				return config.Setupf("--plan takes an instruction, and no --action")
			} else if plan {
				r.Action = actions.Plan
			} else {
				r = actions.Builtin().WithFlag(r, r.Action)
			}
			return a.start(cmd.Context(), r, apply)
		},
	}
	cmd.Flags().StringVar(&r.Action, "action", actions.Do, actions.Builtin().FlagValues()+", or the title of one in the settings")
	cmd.Flags().BoolVar(&plan, "plan", false, "make a plan of tasks first, for you to approve")
	cmd.Flags().StringVar(&r.Path, "file", ".", "the `path` that the task is about")
	cmd.Flags().BoolVar(&apply, "apply", false, applyUsage)
	return cmd
}

func (a *app) start(ctx context.Context, r record.Request, apply bool) error {
	return a.follow(ctx, apply, func(e *runs.Engine) (record.Run, error) { return e.Start(ctx, r) })
}
