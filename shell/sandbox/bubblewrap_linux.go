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

// bubblewrap is the Linux back end.
type bubblewrap struct {
	path     string
	overlays bool // from version 0.11
	noUserns bool // from version 0.8
}

func (*bubblewrap) Confines() bool { return true }

func (*bubblewrap) Root(spec Spec) string { return spec.Project }

func (b *bubblewrap) Start(spec Spec, c Command) (*Process, error) {
	mounts, err := b.mountArgs(spec)
	if err != nil {
		return nil, err
	}
	doors, bridge, err := bridgeArgs(spec.Doors)
	if err != nil {
		return nil, err
	}
	info, infoW, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer info.Close()
	// bwrap does nothing until it has read this to its end, by which time the reaper knows of it.
	hold, holdW, err := os.Pipe()
	if err != nil {
		infoW.Close()
		return nil, err
	}
	defer hold.Close()

	args := []string{"--unshare-all", "--unshare-user", "--cap-drop", "ALL", "--die-with-parent",
		"--info-fd", strconv.Itoa(3 + len(c.Files)), "--args", strconv.Itoa(4 + len(c.Files))}
	if b.noUserns {
		args = append(args, "--disable-userns")
	}
	memory := cmp.Or(spec.Memory, DefaultMemory)
	args = append(slices.Concat(args, doors, mounts), "--chdir", filepath.Join(spec.Project, c.Dir), "--",
		// A limit on address space would break the JVM and Node; one on data does not.
		"prlimit", fmt.Sprint("--data=", memory), fmt.Sprint("--fsize=", cmp.Or(spec.FileSize, maxGrowth)), "--core=0", "--")
	if args = append(args, bridge...); c.Terminal {
		args = append(args, "setsid", "--ctty")
	}
	cmd := exec.Command(b.path, append(args, c.Argv...)...)
	// With --clearenv our variables would stay readable in /proc/1/environ.
	cmd.Env = append([]string{}, spec.Env...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = c.Stdin, c.Stdout, c.Stderr
	cmd.ExtraFiles = append(append([]*os.File{}, c.Files...), infoW, hold)
	// A session of its own keeps the user's terminal out of reach.
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true, Pdeathsig: syscall.SIGKILL}
	release, err := startWatched(cmd)
	infoW.Close()
	holdW.Close()
	if err != nil {
		return nil, err
	}

	// The outer bwrap can exit before the sandbox's first process, whose death
	// is what empties the sandbox. Without one, bwrap is failing or has ended,
	// and its status and output say so.
	var first struct {
		PID int `json:"child-pid"`
	}
	killOuter := func() { _ = cmd.Process.Kill() }
	if json.NewDecoder(info).Decode(&first) != nil {
		return supervise(cmd, killOuter, release), nil
	}
	fd, err := unix.PidfdOpen(first.PID, 0)
	if err != nil {
		return supervise(cmd, killOuter, release), nil
	}
	pidfd := os.NewFile(uintptr(fd), "pidfd")
	p := supervise(cmd, func() { killFirst(pidfd) }, func() {
		killFirst(pidfd)
		pidfd.Close()
		release()
	})
	p.root = fmt.Sprintf("/proc/%d/root", first.PID)
	go p.watch(first.PID, memory, spec.Shadow)
	return p, nil
}

// bridgePath is where this program is, inside the sandbox.
const bridgePath = "/run/vouch"

// bridgeArgs returns bwrap's arguments, and the start of the command line, that put a command behind doors.
func bridgeArgs(doors []*Door) (mounts, argv []string, err error) {
	if len(doors) == 0 {
		return nil, nil, nil
	}
	self, err := os.Executable()
	var list []string
	for _, d := range doors {
		inside := fmt.Sprint("/run/door-", d.Port)
		mounts, list = append(mounts, "--ro-bind", d.socket(), inside), append(list, fmt.Sprint(d.Port, "=", inside))
	}
	return append(mounts, "--ro-bind", self, bridgePath), []string{bridgePath, bridgeFlag, strings.Join(list, "\n")}, err
}

// killFirst kills the first process of a sandbox and waits for it, by which
// time the kernel has ended all the others.
func killFirst(pidfd *os.File) {
	conn, err := pidfd.SyscallConn()
	if err != nil {
		return
	}
	_ = conn.Control(func(fd uintptr) { // fails once it is closed, after the process has gone
		_ = unix.PidfdSendSignal(int(fd), unix.SIGKILL, nil, 0)
		for {
			if _, err := unix.Poll([]unix.PollFd{{Fd: int32(fd), Events: unix.POLLIN}}, -1); !errors.Is(err, unix.EINTR) {
				return
			}
		}
	})
}
