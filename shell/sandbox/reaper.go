package sandbox

import (
	"fmt"
	"io"
	"os/exec"
	"sync"
	"syscall"
)

// The reaper is a shell that kills our commands' process groups if this process dies. A signal
// on a parent's death is not enough: bwrap's inner process asks for its own only once it is set
// up, and until then would wait for ever. There is a reaper only while there are commands.
var reaper struct {
	sync.Mutex
	cmd    *exec.Cmd
	in     io.WriteCloser
	groups map[int]bool
}

const reaperScript = `while read -r line; do groups=$line; done; [ -z "$groups" ] || kill -s KILL -- $groups`

// startWatched starts a command that leads a process group. The caller must call release once that has ended.
func startWatched(cmd *exec.Cmd) (release func(), err error) {
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	release = func() { _ = watchGroup(cmd.Process.Pid, false) } // a reaper that has gone kills nothing
	if err := watchGroup(cmd.Process.Pid, true); err != nil {
		_ = syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL)
		_ = cmd.Wait()
		release()
		return nil, err
	}
	return release, nil
}

func watchGroup(group int, watched bool) (err error) {
	r := &reaper
	r.Lock()
	defer r.Unlock()
	if r.cmd == nil {
		cmd := exec.Command("/bin/sh", "-c", reaperScript)
		cmd.Dir, cmd.Env, cmd.SysProcAttr = "/", []string{}, &syscall.SysProcAttr{Setsid: true}
		if r.in, err = cmd.StdinPipe(); err != nil {
			return err
		} else if err := cmd.Start(); err != nil {
			return err
		}
		r.cmd, r.groups = cmd, map[int]bool{}
	}
	if r.groups[group] = true; !watched {
		delete(r.groups, group)
	}
	line := ""
	for group := range r.groups {
		line += fmt.Sprint(" -", group)
	}
	if _, err = fmt.Fprintln(r.in, line); line == "" {
		r.in.Close()
		_ = r.cmd.Wait()
		r.cmd = nil
	}
	return err
}
