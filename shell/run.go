package shell

import (
	"context"
	"fmt"
	"time"

	"vouch/shell/sandbox"
)

// A Result is how a command ended, or how far it has come.
type Result struct {
	Output     string
	Status     int
	Elapsed    time.Duration // since it began, if it is still running
	Running    bool          // it has not ended yet
	Killed     string        // the limit for which it was killed, if it was
	ShellEnded bool          // the session's shell ended, and the next command gets a new one
}

// OK reports whether the command ran to its end and succeeded.
func (r Result) OK() bool {
	return r.Status == 0 && !r.Running && r.Killed == ""
}

// Run runs one command to its end, in a sandbox of its own. An output stream for which the command has
// no writer is collected in the Result.
func Run(
	ctx context.Context, backend sandbox.Backend, spec sandbox.Spec, command sandbox.Command, timeout time.Duration,
) (Result, error) {
	var output Output
	if command.Stdout == nil {
		command.Stdout = &output
	}
	if command.Stderr == nil {
		command.Stderr = &output
	}
	process, err := backend.Start(spec, command)
	if err != nil {
		return Result{}, err
	}
	deadline := time.NewTimer(timeout)
	defer deadline.Stop()

	var result Result
	select {
	case <-process.Done():
		result.Killed = process.ExceededLimit()
	case <-deadline.C:
		result.Killed = timeoutReason(timeout)
	case <-ctx.Done():
	}
	process.Kill()
	result.Output = Clean(output.String())
	result.Status = process.Wait()
	return result, context.Cause(ctx)
}

// timeoutReason returns Result.Killed for a command that ran out of time.
func timeoutReason(timeout time.Duration) string {
	return fmt.Sprintf("more than %s", timeout)
}
