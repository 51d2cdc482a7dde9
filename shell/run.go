package shell

import (
	"context"
	"fmt"
	"time"

	"vouch/shell/sandbox"
)

// A Result is how a command ended, or how far it has come.
type Result struct {
	Output  string
	Status  int
	Elapsed time.Duration // since it began, if it is still running
	Running bool          // it has not ended yet
	Killed  string        // the limit for which it was killed, if it was
	Fresh   bool          // the session's shell ended, and the next command gets a new one
}

// OK reports whether the command ran to its end and succeeded.
func (r Result) OK() bool { return r.Status == 0 && !r.Running && r.Killed == "" }

// Run runs one command to its end, in a sandbox of its own. Whichever of its
// output streams has no writer goes to the Result.
func Run(ctx context.Context, backend sandbox.Backend, spec sandbox.Spec, c sandbox.Command, timeout time.Duration) (Result, error) {
	var out Output
	if c.Stdout == nil {
		c.Stdout = &out
	}
	if c.Stderr == nil {
		c.Stderr = &out
	}
	p, err := backend.Start(spec, c)
	if err != nil {
		return Result{}, err
	}
	deadline := time.NewTimer(timeout)
	defer deadline.Stop()
	var killed string
	select {
	case <-p.Done():
		killed = p.Breach()
	case <-deadline.C:
		killed = overTime(timeout)
	case <-ctx.Done():
	}
	p.Kill()
	return Result{Output: Clean(out.String()), Status: p.Wait(), Killed: killed}, context.Cause(ctx)
}

func overTime(limit time.Duration) string { return fmt.Sprintf("more than %s", limit) }
