package sandbox

import "syscall"

// Tied returns attributes by which a process is killed when this one ends, where the system can do that.
func Tied(attributes *syscall.SysProcAttr) *syscall.SysProcAttr {
	attributes.Pdeathsig = syscall.SIGKILL
	return attributes
}
