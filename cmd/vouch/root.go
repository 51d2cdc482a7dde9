package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"os"

	"github.com/spf13/cobra"

	"vouch/lsp"
	"vouch/runtime/actions"
	"vouch/runtime/config"
	"vouch/runtime/record"
	"vouch/runtime/runs"
	"vouch/shell/bug"
)

// The exit statuses.
const (
	statusDone       = 0
	statusFailed     = 1
	statusWrongUse   = 2
	statusUnverified = 3
	statusCaveats    = 4
	statusWaiting    = 5
)

// maxErrorLength bounds the characters of an error message.
const maxErrorLength = 2000

// An app is one use of the command.
type app struct {
	actions actions.Table
	recipes runs.Recipes

	json          bool // --json
	applyIfPassed bool // --apply

	status    int  // the exit status, unless the command returns an error
	validArgs bool // the arguments and flags have been accepted
	printed   bool // the JSON object has been printed
}

func newApp(table actions.Table) *app { return &app{actions: table, recipes: table.Recipes()} }

const longDescription = "vouch runs a coding agent on a private copy of your project, checks the result itself, " +
	"and changes nothing until you approve.\n\n" +
	"Exit status: 0 passed or done, 1 failed or refused, 2 wrong use or set-up, 3 unverified, 4 caveats, " +
	"5 waiting for an approval."

func (a *app) rootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:           "vouch",
		Short:         "A coding agent that proposes changes with evidence",
		Long:          longDescription,
		Version:       version,
		SilenceErrors: true,
		SilenceUsage:  true,
		PersistentPreRunE: func(cmd *cobra.Command, _ []string) error {
			err := cmp.Or(cmd.ValidateRequiredFlags(), cmd.ValidateFlagGroups())
			a.validArgs = err == nil
			return err
		},
	}
	root.PersistentFlags().BoolVar(&a.json, "json", false, "print the result as one JSON object")
	root.AddCommand(
		serveCommand(),
		setupCommand(),
		a.translateCommand(),
		a.compareCommand(),
		a.acceptCommand(),
		a.adaptCommand(),
		a.runCommand(),
		a.listCommand(),
		a.commandOnRun("show ID", "Show a run's diff and verdict", a.show),
		a.commandOnRun("log ID", "Show a run's events", a.showLog),
		a.reportCommand(),
		a.doctorCommand(),
		a.githubCommand(),
	)
	root.AddCommand(a.controlCommands()...)
	return root
}

// execute runs a command line, and returns the exit status.
func (a *app) execute(ctx context.Context, args []string) int {
	root := a.rootCommand()
	root.SetArgs(args)
	cmd := root
	err := bug.Catch(func() (err error) {
		cmd, err = root.ExecuteContextC(ctx)
		return err
	})
	if err == nil {
		return a.status
	}
	a.printError(cmd, err)
	_, isSetup := errors.AsType[*config.SetupError](err)
	if isSetup || !a.validArgs {
		return statusWrongUse
	}
	return statusFailed
}

func (a *app) printError(cmd *cobra.Command, err error) {
	if caught, isBug := errors.AsType[*bug.Error](err); isBug {
		log.Print(caught.Stack)
	}
	text := record.OneLine(runs.Masker().Mask(err.Error()), maxErrorLength)
	if !a.validArgs {
		text += " (see `" + cmd.CommandPath() + " --help`)"
	}
	fmt.Fprintln(os.Stderr, "vouch:", text)
	if a.json && !a.printed {
		a.printJSON(map[string]string{"error": text})
	}
}

// A maskedWriter keeps secrets out of a log. Each write is one whole entry.
type maskedWriter struct{ io.Writer }

func (w maskedWriter) Write(entry []byte) (int, error) {
	_, err := io.WriteString(w.Writer, runs.Masker().Mask(string(entry)))
	return len(entry), err
}

func serveCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "serve",
		Short: "Run the language server on standard input and output",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			return lsp.Serve(cmd.Context(), os.Stdin, os.Stdout, version)
		},
	}
	cmd.Flags().Bool("stdio", true, "the only transport; editors pass this flag")
	return cmd
}
