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

// startGroup starts cmd in the shadow, as a process group that is killed as a whole.
// It calls cleanUp once the group has ended, or if it cannot start.
func startGroup(cmd *exec.Cmd, spec Spec, c Command, cleanUp func()) (*Process, error) {
	cmd.Dir = filepath.Join(spec.Shadow, c.Dir)
	cmd.Env = append([]string{}, spec.Env...) // nil would inherit
	cmd.Stdin = c.Stdin
	cmd.Stdout = c.Stdout
	cmd.Stderr = c.Stderr
	cmd.ExtraFiles = c.Files
	cmd.SysProcAttr = KillWithParent(&syscall.SysProcAttr{Setsid: true, Setctty: c.Terminal})
	cmd.WaitDelay = time.Second // a background process may keep the output pipes open
	release, err := startWithReaper(cmd)
	if err != nil {
		cleanUp()
		return nil, err
	}
	killGroup := func() { _ = syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
	return supervise(cmd, killGroup, func() {
		killGroup()
		release()
		cleanUp()
	}), nil
}
