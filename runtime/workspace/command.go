package workspace

import (
	"cmp"
	"context"
	"errors"
	"io"
	"os"
	"time"

	"vouch/shell"
	"vouch/shell/sandbox"
	"vouch/shell/shadow"
)

// A Use is what a command is for, which decides what it may do to the build caches.
type Use int

// The uses.
const (
	Running  Use = iota // code of the project or the model, whose writes to the caches vanish
	Building            // compilers alone, which fill the caches that checks trust
	session             // the model's shell, which has caches of its own
)

// A Command is a program to run in a sandbox of its own.
type Command struct {
	Argv []string
	Dir  string   // relative to the project
	Env  []string // in addition to the usual variables
	Use  Use

	// Whichever of Stdout and Stderr is nil goes to the result's Output.
	Stdin          io.Reader
	Stdout, Stderr io.Writer

	// Timeout bounds Run. Zero means the time limit of a check.
	Timeout time.Duration
	// FileSize, if set, bounds the bytes of each file that the command writes.
	FileSize int64
	// ReadOnly keeps the command from writing anywhere but in the scratch folder and /tmp. It also starts faster.
	ReadOnly bool
	// Without names a program that the command must not be able to run, nor any of that program's Executables.
	Without string
	// Fills names a project cache that this command may write. See [Toolchain.ProjectCache].
	Fills string
}

func (c Command) forSandbox() sandbox.Command {
	return sandbox.Command{Argv: c.Argv, Dir: c.Dir, Stdin: c.Stdin, Stdout: c.Stdout, Stderr: c.Stderr}
}

// Run runs a command to its end. That the command fails is a result, and no error.
func (w *Workspace) Run(ctx context.Context, c Command) (shell.Result, error) {
	return w.runIn(ctx, w.spec(c), c)
}

func (w *Workspace) runIn(ctx context.Context, spec sandbox.Spec, c Command) (shell.Result, error) {
	return shell.Run(ctx, w.Host.Backend, spec, c.forSandbox(), cmp.Or(c.Timeout, w.Host.Timeout()))
}

// Output is Run for a command whose standard output is data.
func (w *Workspace) Output(ctx context.Context, c Command) (string, shell.Result, error) {
	out := shell.Output{Cap: shadow.MaxFileSize}
	c.Stdout = &out
	result, err := w.Run(ctx, c)
	return out.String(), result, err
}

// A Process is a command that is running, with pipes to its standard input and from its standard output.
type Process struct {
	stdin, stdout *os.File
	process       *sandbox.Process
	stopWatching  func() bool
}

// Start starts a command, in place of whose Stdin and Stdout it puts pipes.
// The process ends with ctx. The caller must Close it.
func (w *Workspace) Start(ctx context.Context, c Command) (*Process, error) {
	theirInput, stdin, inputErr := os.Pipe()
	stdout, theirOutput, outputErr := os.Pipe()
	defer theirInput.Close()
	defer theirOutput.Close()

	p := &Process{stdin: stdin, stdout: stdout}
	err := errors.Join(inputErr, outputErr)
	if err == nil {
		c.Stdin = theirInput
		c.Stdout = theirOutput
		p.process, err = w.Host.Backend.Start(w.spec(c), c.forSandbox())
	}
	if err != nil {
		stdin.Close()
		stdout.Close()
		return nil, err
	}
	p.stopWatching = context.AfterFunc(ctx, p.process.Kill)
	return p, nil
}

// Read reads the process's standard output.
func (p *Process) Read(b []byte) (int, error) {
	return p.stdout.Read(b)
}

// Write writes to the process's standard input.
func (p *Process) Write(b []byte) (int, error) {
	return p.stdin.Write(b)
}

// SetDeadline makes reads and writes fail with [os.ErrDeadlineExceeded] from a time on.
func (p *Process) SetDeadline(t time.Time) error {
	return errors.Join(p.stdin.SetDeadline(t), p.stdout.SetDeadline(t))
}

// Done is closed when the process, and all that it started, have ended.
func (p *Process) Done() <-chan struct{} {
	return p.process.Done()
}

// Wait returns how the process ended. The result has no Output.
func (p *Process) Wait() shell.Result {
	status := p.process.Wait()
	return shell.Result{Status: status, Killed: p.process.ExceededLimit()}
}

// Close kills the process, and waits until it is gone.
func (p *Process) Close() {
	p.stopWatching()
	p.process.Kill()
	p.stdin.Close()
	p.stdout.Close()
}
