package sandbox

import (
	"os/exec"
	"sync/atomic"
	"syscall"
)

// signalStatusBase plus the signal's number is the status that a shell reports for a killed command.
const signalStatusBase = 128

// A Process is a started command and everything that it starts.
type Process struct {
	kill   func()
	done   chan struct{}
	status int // valid once done is closed
	root   string
	breach atomic.Pointer[string]
}

// supervise returns the Process for a started cmd. kill must end it and all that it started.
// cleanUp is called once cmd has exited, and must remove what it left behind.
func supervise(cmd *exec.Cmd, kill, cleanUp func()) *Process {
	p := &Process{kill: kill, done: make(chan struct{})}
	go func() {
		_ = cmd.Wait() // the outcome is in ProcessState
		cleanUp()
		p.status = cmd.ProcessState.ExitCode()
		if status, ok := cmd.ProcessState.Sys().(syscall.WaitStatus); ok && status.Signaled() {
			p.status = signalStatusBase + int(status.Signal())
		}
		close(p.done)
	}()
	return p
}

// Root returns the host path that shows the file system as the command sees it, for as long as it runs.
// It is empty if the command has no mounts of its own.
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

// ExceededLimit names the limit for which the command was killed, if it was.
func (p *Process) ExceededLimit() string {
	if limit := p.breach.Load(); limit != nil {
		return *limit
	}
	return ""
}
