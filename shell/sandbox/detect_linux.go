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
		return nil, errors.New("bubblewrap is not installed: " +
			"install it, for example with `sudo apt install bubblewrap`")
	}
	// Newest first. Trying an option, rather than reading the version, also covers a kernel that lacks it.
	candidates := []*bubblewrap{
		{path: path, hasDisableUserns: true, hasOverlays: true},
		{path: path, hasDisableUserns: true},
		{path: path},
	}
	for _, candidate := range candidates {
		err = SelfTest(candidate)
		if err == nil {
			return candidate, nil
		}
	}
	if appArmorRestrictsUserNamespaces() {
		return nil, fmt.Errorf("%w; AppArmor restricts user namespaces here: "+
			"install apparmor-profiles and load its bwrap-userns-restrict profile", err)
	}
	return nil, fmt.Errorf("%w; bubblewrap needs user namespaces, which a container must be started with", err)
}

func appArmorRestrictsUserNamespaces() bool {
	setting, _ := os.ReadFile("/proc/sys/kernel/apparmor_restrict_unprivileged_userns") // missing without AppArmor
	return bytes.HasPrefix(setting, []byte("1"))
}

// KillWithParent changes attributes so that the child process is killed when this process ends, and returns them.
func KillWithParent(attributes *syscall.SysProcAttr) *syscall.SysProcAttr {
	attributes.Pdeathsig = syscall.SIGKILL
	return attributes
}
