package sandbox

import (
	"fmt"
	"io"
	"os/exec"
	"sync"
	"syscall"
)

// A groupReaper is a small shell process that kills our commands' process groups if this process dies.
//
// Whenever the set of groups changes, we write all of it to the shell as one line. When we die, the pipe
// closes, and the shell kills the groups on the last line that it read. It runs only while there are groups.
//
// The kernel's parent-death signal is not enough: bwrap's inner process asks for that only once it is set
// up, and would wait for ever if we died before then.
type groupReaper struct {
	mu     sync.Mutex
	cmd    *exec.Cmd // nil while there are no groups
	stdin  io.WriteCloser
	groups map[int]bool
}

var reaper groupReaper

const reaperScript = `while read -r line; do groups=$line; done; [ -z "$groups" ] || kill -s KILL -- $groups`

// startWithReaper starts a command that leads a process group, and has the reaper watch that group.
// The caller must call release once the command has ended.
func startWithReaper(cmd *exec.Cmd) (release func(), err error) {
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	group := cmd.Process.Pid
	release = func() { reaper.remove(group) }
	if err := reaper.add(group); err != nil {
		_ = syscall.Kill(-group, syscall.SIGKILL)
		_ = cmd.Wait()
		release()
		return nil, err
	}
	return release, nil
}

// add has a process group killed if this process dies.
func (r *groupReaper) add(group int) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.cmd == nil {
		if err := r.start(); err != nil {
			return err
		}
	}
	r.groups[group] = true
	return r.sendGroups()
}

// remove undoes add, and stops the shell if no group is left.
func (r *groupReaper) remove(group int) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.cmd == nil {
		return // add could not start it
	}
	delete(r.groups, group)
	_ = r.sendGroups() // a shell that has gone kills nothing
	if len(r.groups) == 0 {
		r.stdin.Close()
		_ = r.cmd.Wait()
		r.cmd = nil
	}
}

func (r *groupReaper) start() error {
	cmd := exec.Command("/bin/sh", "-c", reaperScript)
	cmd.Dir = "/"
	cmd.Env = []string{}
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true} // a signal to our own group must not reach it
	stdin, err := cmd.StdinPipe()
	if err != nil {
		return err
	}
	if err := cmd.Start(); err != nil {
		return err
	}
	r.cmd = cmd
	r.stdin = stdin
	r.groups = map[int]bool{}
	return nil
}

// sendGroups writes the groups as arguments for kill, which takes a negative number as a process group.
func (r *groupReaper) sendGroups() error {
	line := ""
	for group := range r.groups {
		line += fmt.Sprint(" -", group)
	}
	_, err := fmt.Fprintln(r.stdin, line)
	return err
}
