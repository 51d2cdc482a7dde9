package sandbox

import "syscall"

// Detect returns a back end that has passed the self-test on this machine.
func Detect() (Backend, error) {
	b := Seatbelt{Path: "/usr/bin/sandbox-exec"}
	if err := SelfTest(b); err != nil {
		return nil, err
	}
	return b, nil
}

// KillWithParent returns attributes as they are: macOS cannot have a process killed when this one ends.
func KillWithParent(attributes *syscall.SysProcAttr) *syscall.SysProcAttr { return attributes }
