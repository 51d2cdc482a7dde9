package sandboxtest

import (
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"golang.org/x/sys/unix"
)

// exitTimeoutMillis is how long a test waits for each process to end.
const exitTimeoutMillis = 60_000

// Running reports whether any process has marker on its command line.
func Running(marker string) bool {
	return len(findProcesses(marker)) > 0
}

// Watch finds the processes that have marker on their command line, and returns
// a function that waits until they have ended. It fails the test if there are none.
func Watch(t testing.TB, marker string) (wait func()) {
	t.Helper()
	pidfds := openProcesses(t, marker)
	if pidfds == nil {
		t.Fatalf("no process has %s on its command line", marker)
	}
	return func() { awaitExit(t, pidfds, marker) }
}

// AwaitExit waits until any processes that have marker on their command line have ended.
func AwaitExit(t testing.TB, marker string) {
	awaitExit(t, openProcesses(t, marker), marker)
}

// findProcesses returns the processes that have marker on their command line.
func findProcesses(marker string) (pids []int) {
	paths, _ := filepath.Glob("/proc/[0-9]*/cmdline")
	for _, path := range paths {
		if strings.Contains(Read(path), marker) {
			pid, _ := strconv.Atoi(filepath.Base(filepath.Dir(path)))
			pids = append(pids, pid)
		}
	}
	return pids
}

// openProcesses returns a pidfd for each process that has marker on its command line.
func openProcesses(t testing.TB, marker string) (pidfds []int) {
	for _, pid := range findProcesses(marker) {
		if fd, err := unix.PidfdOpen(pid, 0); err == nil {
			pidfds = append(pidfds, fd)
			t.Cleanup(func() { unix.Close(fd) })
		}
	}
	return pidfds
}

// awaitExit waits until each pidfd is readable, which means that its process has ended.
func awaitExit(t testing.TB, pidfds []int, marker string) {
	t.Helper()
	for _, fd := range pidfds {
		for {
			ready, err := unix.Poll([]unix.PollFd{{Fd: int32(fd), Events: unix.POLLIN}}, exitTimeoutMillis)
			if ready == 1 {
				break
			}
			if err == nil { // an error is an interrupted call, which is tried again
				t.Fatalf("a process with %s survives", marker)
			}
		}
	}
}
