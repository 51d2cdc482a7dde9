// Vouch is a language server, and a command, that runs a coding agent on a
// private copy of a project and proposes changes with evidence.
package main

import (
	"context"
	"log"
	"os"
	"os/signal"
	"syscall"

	"vouch/runtime/actions"
	"vouch/runtime/lang/all"
	"vouch/runtime/runs"
)

// version is set by the build.
var version = "devel"

func main() {
	all.Register()
	ctx, cancel := context.WithCancelCause(context.Background())
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	go func() {
		// Control-C means stop. Anything else, such as a closed terminal, leaves the run to be resumed.
		if <-signals == os.Interrupt {
			cancel(nil)
		} else {
			cancel(runs.ErrInterrupted)
		}
		signal.Stop(signals)
	}()
	log.SetOutput(maskedWriter{os.Stderr})
	os.Exit(newApp(actions.Builtin()).execute(ctx, os.Args[1:]))
}
