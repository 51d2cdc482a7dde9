package sandbox

import (
	"os/exec"
	"sync/atomic"
	"syscall"
)

// A Process is a started command and everything that it starts.
type Process struct {
	kill   func()
	done   chan struct{}
	status int
	root   string
	breach atomic.Pointer[string]
}

// supervise waits for cmd, and then has sweep remove what it left behind.
func supervise(cmd *exec.Cmd, kill, sweep func()) *Process {
	p := &Process{kill: kill, done: make(chan struct{})}
	go func() {
		_ = cmd.Wait() // the outcome is in ProcessState
		sweep()
		p.status = cmd.ProcessState.ExitCode()
		if ws, ok := cmd.ProcessState.Sys().(syscall.WaitStatus); ok && ws.Signaled() {
			p.status = 128 + int(ws.Signal())
		}
		close(p.done)
	}()
	return p
}

// Root returns a path of the host's at which the files are seen as the command
// sees them, for as long as it runs. It is empty if the command has no mounts of its own.
func (p *Process) Root() string { return p.root }

// Done is closed when no process of the command is left.
func (p *Process) Done() <-chan struct{} { return p.done }

// Wait returns the exit status as a shell would report it.
func (p *Process) Wait() int {
	<-p.done
	return p.status
}

// Kill ends every process of the command, and waits until they are gone.
func (p *Process) Kill() {
	select {
	case <-p.done:
	default:
		p.kill()
		<-p.done
	}
}

// Breach names the limit for which the command was killed, if it was.
func (p *Process) Breach() string {
	if limit := p.breach.Load(); limit != nil {
		return *limit
	}
	return ""
}
