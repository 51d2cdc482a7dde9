package shell

import "golang.org/x/sys/unix"

// The ioctl requests that read and set a terminal's modes.
const (
	getModes = unix.TIOCGETA
	setModes = unix.TIOCSETA
)

// DropInput discards what has been typed at a terminal and not yet read.
func DropInput(fd int) error {
	return unix.IoctlSetPointerInt(fd, unix.TIOCFLUSH, unix.TCIFLUSH)
}

// sessionLeader returns the process that leads the session of a terminal's foreground process group.
func sessionLeader(_, group int) (int, error) {
	return unix.Getsid(group)
}
