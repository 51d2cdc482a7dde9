package shell

import "golang.org/x/sys/unix"

const getModes, setModes = unix.TIOCGETA, unix.TIOCSETA

// DropInput discards what has been typed at a terminal and not yet read.
func DropInput(fd int) error { return unix.IoctlSetPointerInt(fd, unix.TIOCFLUSH, unix.TCIFLUSH) }

func sessionOf(_, group int) (int, error) { return unix.Getsid(group) }
