package sandbox

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"
)

// bubblewrap is the Linux back end. It runs a command as this chain of programs, each starting the next:
//
//	bwrap     the outer process, which is our child
//	bwrap     the init process of the sandbox's PID namespace; when it dies, the kernel kills all the others
//	prlimit   sets the limits that hold for each process
//	vouch     only with forwarded ports: see bridge.go
//	setsid    only with a terminal: makes it the controlling one
//	COMMAND
type bubblewrap struct {
	path             string
	hasOverlays      bool // --tmp-overlay, from version 0.11
	hasDisableUserns bool // --disable-userns, from version 0.8
}

const (
	// firstExtraFD is the descriptor that a child gets for the first of exec.Cmd.ExtraFiles.
	firstExtraFD = 3
	// bridgePath is where this program is, inside the sandbox.
	bridgePath = "/run/vouch"
	// heldArgument is sent through the pipe that holds bwrap back. That pipe also closes if we die first, and bwrap
	// would then start an init process that nothing kills. But --disable-userns makes it refuse to start without this.
	heldArgument = "--unshare-user"
)

func (*bubblewrap) Confines() bool { return true }

func (*bubblewrap) Root(spec Spec) string { return spec.Project }

func (b *bubblewrap) Start(spec Spec, c Command) (*Process, error) {
	spec.Memory = cmp.Or(spec.Memory, DefaultMemory)
	spec.FileSize = cmp.Or(spec.FileSize, maxShadowGrowth)
	args, err := b.args(spec, c)
	if err != nil {
		return nil, err
	}
	// bwrap reports the PID of the init process on this pipe.
	infoReader, infoWriter, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer infoReader.Close()
	// bwrap reads further arguments from this pipe, and does nothing until it is closed.
	// That holds it back until the reaper knows of it.
	holdReader, holdWriter, err := os.Pipe()
	if err != nil {
		infoWriter.Close()
		return nil, err
	}
	defer holdReader.Close()

	cmd := exec.Command(b.path, args...)
	// With --clearenv our variables would stay readable in /proc/1/environ. A nil Env would inherit them.
	cmd.Env = append([]string{}, spec.Env...)
	cmd.Stdin = c.Stdin
	cmd.Stdout = c.Stdout
	cmd.Stderr = c.Stderr
	cmd.ExtraFiles = append(slices.Clone(c.Files), infoWriter, holdReader)
	// A session of its own keeps the user's terminal out of reach.
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true, Pdeathsig: syscall.SIGKILL}
	release, err := startWithReaper(cmd)
	infoWriter.Close()
	_, _ = holdWriter.WriteString(heldArgument + "\x00") // a bwrap that has gone says why
	holdWriter.Close()
	if err != nil {
		return nil, err
	}

	// The outer bwrap can exit before the init process, so it is the latter that we kill and wait for.
	initPID, pidfd, err := openInitProcess(infoReader)
	if err == nil {
		p := supervise(cmd, func() { killAndWait(pidfd) }, func() {
			killAndWait(pidfd)
			pidfd.Close()
			release()
		})
		p.root = fmt.Sprintf("/proc/%d/root", initPID)
		go p.enforceLimits(initPID, spec.Memory, spec.Shadow)
		return p, nil
	}
	// There is no init process: bwrap is failing or has already ended, and its status and output say so.
	killOuter := func() { _ = cmd.Process.Kill() }
	return supervise(cmd, killOuter, release), nil
}

// args returns bwrap's arguments. They expect the info pipe and the hold pipe to follow c.Files.
func (b *bubblewrap) args(spec Spec, c Command) ([]string, error) {
	mounts, err := b.mountArgs(spec)
	if err != nil {
		return nil, err
	}
	bridgeMounts, bridgeCommand, err := bridgeArgs(spec.Forwards)
	if err != nil {
		return nil, err
	}
	infoFD := firstExtraFD + len(c.Files)
	holdFD := infoFD + 1
	args := []string{
		"--unshare-all",
		"--cap-drop", "ALL",
		"--die-with-parent",
		"--info-fd", strconv.Itoa(infoFD),
		"--args", strconv.Itoa(holdFD),
	}
	if b.hasDisableUserns {
		args = append(args, "--disable-userns")
	}
	args = append(args, bridgeMounts...)
	args = append(args, mounts...) // last, because they end by making the root read-only
	args = append(args, "--chdir", filepath.Join(spec.Project, c.Dir), "--")

	// A limit on address space would break the JVM and Node; one on data does not.
	dataLimit := fmt.Sprint("--data=", spec.Memory)
	fileSizeLimit := fmt.Sprint("--fsize=", spec.FileSize)
	args = append(args, "prlimit", dataLimit, fileSizeLimit, "--core=0", "--")
	args = append(args, bridgeCommand...)
	if c.Terminal {
		args = append(args, "setsid", "--ctty")
	}
	return append(args, c.Argv...), nil
}

// bridgeArgs returns what a command needs for its forwarded ports: the bwrap arguments that mount their
// sockets and this program, and the words to put before the command line.
func bridgeArgs(forwards []*PortForward) (mounts, command []string, err error) {
	if len(forwards) == 0 {
		return nil, nil, nil
	}
	self, err := os.Executable()
	if err != nil {
		return nil, nil, err
	}
	var lines []string
	for _, forward := range forwards {
		socketInside := fmt.Sprint("/run/port-", forward.Port)
		mounts = append(mounts, "--ro-bind", forward.socket(), socketInside)
		lines = append(lines, fmt.Sprint(forward.Port, "=", socketInside))
	}
	mounts = append(mounts, "--ro-bind", self, bridgePath)
	return mounts, []string{bridgePath, bridgeFlag, strings.Join(lines, "\n")}, nil
}

// openInitProcess reads the PID of the sandbox's init process from bwrap's info pipe, and opens a pidfd
// for it. Unlike the PID, that cannot come to mean another process.
func openInitProcess(infoPipe *os.File) (pid int, pidfd *os.File, err error) {
	var info struct {
		PID int `json:"child-pid"`
	}
	if err := json.NewDecoder(infoPipe).Decode(&info); err != nil {
		return 0, nil, err
	}
	fd, err := unix.PidfdOpen(info.PID, 0)
	if err != nil {
		return 0, nil, err
	}
	return info.PID, os.NewFile(uintptr(fd), "pidfd"), nil
}

// killAndWait kills the init process of a sandbox and waits for it, by which
// time the kernel has ended all the others.
func killAndWait(pidfd *os.File) {
	conn, err := pidfd.SyscallConn()
	if err != nil {
		return
	}
	_ = conn.Control(func(fd uintptr) { // fails once it is closed, after the process has gone
		_ = unix.PidfdSendSignal(int(fd), unix.SIGKILL, nil, 0)
		const noTimeout = -1
		for {
			_, err := unix.Poll([]unix.PollFd{{Fd: int32(fd), Events: unix.POLLIN}}, noTimeout)
			if !errors.Is(err, unix.EINTR) {
				return
			}
		}
	})
}
