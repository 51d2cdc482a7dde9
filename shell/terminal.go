package shell

import (
	"errors"
	"os"

	"github.com/creack/pty"
	"golang.org/x/sys/unix"
)

// The size that commands see. It is wide, so that tools wrap and truncate few lines.
const (
	terminalRows    = 50
	terminalColumns = 200
)

// A terminal is a PTY. We hold both ends open, so it does not hang up when a process closes it.
type terminal struct {
	master *os.File // we read output from it, and write input to it
	slave  *os.File // the commands' end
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
	nonblockErr := unix.SetNonblock(fd, true) // before NewFile, which looks at the mode
	t := &terminal{master: os.NewFile(uintptr(fd), "pty"), slave: slave}
	sizeErr := pty.Setsize(slave, &pty.Winsize{Rows: terminalRows, Cols: terminalColumns})
	if err := errors.Join(nonblockErr, sizeErr, t.reset()); err != nil {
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
	modes.Lflag &^= unix.ECHO   // input does not show up as output
	modes.Lflag &^= unix.TOSTOP // background jobs may write
	modes.Lflag |= unix.NOFLSH  // an interrupt does not discard output
	modes.Lflag |= unix.ICANON  // input is read by lines, and Ctrl-D ends it
	modes.Lflag |= unix.ISIG    // Ctrl-C sends a signal
	modes.Oflag &^= unix.OPOST  // "\n" is not turned into "\r\n"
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
		group, err := unix.IoctlGetInt(int(fd), unix.TIOCGPGRP)
		if err != nil {
			return
		}
		shell, err := sessionLeader(int(fd), group)
		// To kill(2), 0 and -1 mean our own group and every process.
		if err != nil || shell <= 1 || group <= 1 {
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
