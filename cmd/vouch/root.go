package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"os"

	"github.com/spf13/cobra"

	"vouch/lsp"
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

// An app is one use of the command.
type app struct {
	json    bool
	status  int
	began   bool // the arguments were right
	printed bool // the JSON object is out
}

func execute(ctx context.Context, args []string) int {
	a := &app{}
	root := &cobra.Command{
		Use: "vouch", Version: version, SilenceErrors: true, SilenceUsage: true,
		Short: "A coding agent that proposes changes with evidence",
		Long: "vouch runs a coding agent on a private copy of your project, checks the result itself, and changes nothing until you approve.\n\n" +
			"Exit status: 0 passed or done, 1 failed or refused, 2 wrong use or set-up, 3 unverified, 4 caveats, 5 waiting for an approval.",
		PersistentPreRunE: func(cmd *cobra.Command, _ []string) error {
			err := cmd.ValidateRequiredFlags()
			a.began = err == nil
			return err
		},
	}
	root.PersistentFlags().BoolVar(&a.json, "json", false, "print the result as one JSON object")
	root.AddCommand(serveCommand(), setupCommand(), a.translateCommand(), a.compareCommand(), a.runCommand(), a.listCommand(), a.showCommand(), a.logCommand(), a.doctorCommand(), a.githubCommand())
	root.AddCommand(a.decisionCommands()...)
	root.SetArgs(args)
	log.SetOutput(maskedWriter{os.Stderr})
	cmd := root
	err := bug.Catch(func() (err error) {
		cmd, err = root.ExecuteContextC(ctx)
		return err
	})
	if err == nil {
		return a.status
	}
	if caught, isBug := errors.AsType[*bug.Error](err); isBug {
		log.Print(caught.Stack)
	}
	text := record.Line(runs.Masker().Mask(err.Error()), 2000)
	if !a.began {
		text += " (see `" + cmd.CommandPath() + " --help`)"
	}
	if fmt.Fprintln(os.Stderr, "vouch:", text); a.json && !a.printed {
		a.printJSON(map[string]string{"error": text})
	}
	if _, isSetup := errors.AsType[*config.SetupError](err); isSetup || !a.began {
		return statusWrongUse
	}
	return statusFailed
}

// A maskedWriter keeps secrets out of a log. Each write is one whole entry.
type maskedWriter struct{ io.Writer }

func (w maskedWriter) Write(entry []byte) (int, error) {
	_, err := io.WriteString(w.Writer, runs.Masker().Mask(string(entry)))
	return len(entry), err
}

func serveCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "serve", Short: "Run the language server on standard input and output", Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			return lsp.Serve(cmd.Context(), os.Stdin, os.Stdout, version)
		},
	}
	cmd.Flags().Bool("stdio", true, "the only transport; editors pass this flag")
	return cmd
}
