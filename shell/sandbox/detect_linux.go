package sandbox

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"syscall"
)

// Detect returns a back end that has passed the self-test on this machine.
// Its error says how to get one.
func Detect() (Backend, error) {
	path, err := exec.LookPath("bwrap")
	if err != nil {
		return nil, errors.New("bubblewrap is not installed: install it, for example with `sudo apt install bubblewrap`")
	}
	// Newest first. Trying an option also covers a kernel that lacks it.
	for _, b := range []*bubblewrap{{path, true, true}, {path, false, true}, {path, false, false}} {
		if err = SelfTest(b); err == nil {
			return b, nil
		}
	}
	if restricted, _ := os.ReadFile("/proc/sys/kernel/apparmor_restrict_unprivileged_userns"); bytes.HasPrefix(restricted, []byte("1")) {
		return nil, fmt.Errorf("%w; AppArmor restricts user namespaces here: install apparmor-profiles and load its bwrap-userns-restrict profile", err)
	}
	return nil, fmt.Errorf("%w; bubblewrap needs user namespaces, which a container must be started with", err)
}

// Tied returns attributes by which a process is killed when this one ends.
func Tied(attributes *syscall.SysProcAttr) *syscall.SysProcAttr {
	attributes.Pdeathsig = syscall.SIGKILL
	return attributes
}
