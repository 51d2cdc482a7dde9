package shell

import "golang.org/x/sys/unix"

const getModes, setModes = unix.TCGETS, unix.TCSETS

// DropInput discards what has been typed at a terminal and not yet read.
func DropInput(fd int) error { return unix.IoctlSetInt(fd, unix.TCFLSH, unix.TCIFLUSH) }

func sessionOf(fd, _ int) (int, error) { return unix.IoctlGetInt(fd, unix.TIOCGSID) }
