package sandbox

import (
	"os/exec"
	"path/filepath"
	"syscall"
	"time"
)

// Unconfined runs commands in the shadow with the Spec's environment, and
// enforces nothing else. Callers must have the user's approval for each use.
type Unconfined struct{}

// Confines implements Backend.
func (Unconfined) Confines() bool { return false }

// Root implements Backend.
func (Unconfined) Root(spec Spec) string { return spec.Shadow }

// Start implements Backend.
func (u Unconfined) Start(spec Spec, c Command) (*Process, error) {
	// env looks the program up on the Spec's PATH and not on ours.
	return startGroup(exec.Command("/usr/bin/env", c.Argv...), spec, c, func() {})
}

// startGroup starts cmd in the shadow, as a group of processes that is ended as one. It calls tidy once that has.
func startGroup(cmd *exec.Cmd, spec Spec, c Command, tidy func()) (*Process, error) {
	cmd.Dir = filepath.Join(spec.Shadow, c.Dir)
	cmd.Env = append([]string{}, spec.Env...) // nil would inherit
	cmd.Stdin, cmd.Stdout, cmd.Stderr, cmd.ExtraFiles = c.Stdin, c.Stdout, c.Stderr, c.Files
	cmd.SysProcAttr = Tied(&syscall.SysProcAttr{Setsid: true, Setctty: c.Terminal})
	cmd.WaitDelay = time.Second
	release, err := startWatched(cmd)
	if err != nil {
		tidy()
		return nil, err
	}
	kill := func() { _ = syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
	return supervise(cmd, kill, func() { kill(); release(); tidy() }), nil
}
