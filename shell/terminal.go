package shell

import (
	"errors"
	"os"

	"github.com/creack/pty"
	"golang.org/x/sys/unix"
)

// A terminal is a PTY. We hold both ends, so it outlives any one shell.
type terminal struct {
	master, slave *os.File
}

func openTerminal() (*terminal, error) {
	blocking, slave, err := pty.Open()
	if err != nil {
		return nil, err
	}
	defer blocking.Close()
	// Close does not unblock a Read on the library's file; on a non-blocking copy it does.
	fd, err := unix.FcntlInt(blocking.Fd(), unix.F_DUPFD_CLOEXEC, 0)
	if err != nil {
		slave.Close()
		return nil, err
	}
	err = unix.SetNonblock(fd, true)
	t := &terminal{os.NewFile(uintptr(fd), "pty"), slave}
	if err = errors.Join(err, pty.Setsize(slave, &pty.Winsize{Rows: 50, Cols: 200}), t.reset()); err != nil {
		t.close()
		return nil, err
	}
	return t, nil
}

// reset undoes what the last command did to the terminal's modes, and drops
// the input that it did not read.
func (t *terminal) reset() error {
	fd := int(t.slave.Fd())
	modes, err := unix.IoctlGetTermios(fd, getModes)
	if err != nil {
		return err
	}
	modes.Lflag = modes.Lflag&^(unix.ECHO|unix.TOSTOP) | unix.NOFLSH | unix.ICANON | unix.ISIG
	modes.Oflag &^= unix.OPOST
	return errors.Join(unix.IoctlSetTermios(fd, setModes, modes), DropInput(fd))
}

// interrupt ends the command in the foreground and spares the shell. The shell
// gets SIGINT first: otherwise it would run the rest of the command line and
// report success.
func (t *terminal) interrupt() {
	conn, err := t.master.SyscallConn()
	if err != nil {
		return
	}
	_ = conn.Control(func(fd uintptr) { // a closed terminal has nothing to interrupt
		group, err1 := unix.IoctlGetInt(int(fd), unix.TIOCGPGRP)
		shell, err2 := sessionOf(int(fd), group)
		if err1 != nil || err2 != nil || shell <= 1 || group <= 1 {
			return
		}
		_ = unix.Kill(shell, unix.SIGINT)
		if group != shell {
			_ = unix.Kill(-group, unix.SIGKILL)
		}
	})
}

func (t *terminal) close() {
	t.master.Close()
	t.slave.Close()
}
