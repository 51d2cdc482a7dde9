package shell

import "golang.org/x/sys/unix"

// The ioctl requests that read and set a terminal's modes.
const (
	getModes = unix.TCGETS
	setModes = unix.TCSETS
)

// DropInput discards what has been typed at a terminal and not yet read.
func DropInput(fd int) error {
	return unix.IoctlSetInt(fd, unix.TCFLSH, unix.TCIFLUSH)
}

// sessionLeader returns the process that leads the session of the terminal fd.
func sessionLeader(fd, _ int) (int, error) {
	return unix.IoctlGetInt(fd, unix.TIOCGSID)
}
