package sandbox

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"golang.org/x/sys/unix"
)

const (
	maxProcesses       = 1024
	maxShadowGrowth    = 8 << 30 // bytes
	limitCheckInterval = 250 * time.Millisecond
)

// enforceLimits kills the sandbox if it exceeds a limit that rlimits cannot enforce: those count for one
// process or one file at a time, and root is exempt from the one on processes.
func (p *Process) enforceLimits(initPID int, maxMemory int64, shadow string) {
	ticker := time.NewTicker(limitCheckInterval)
	defer ticker.Stop()
	freeBefore := freeSpace(shadow)
	for {
		select {
		case <-p.done:
			return
		case <-ticker.C:
		}
		processes, memory := usage(initPID)
		var breach string
		switch {
		case processes > maxProcesses:
			breach = fmt.Sprintf("more than %d processes", maxProcesses)
		case memory > maxMemory:
			breach = fmt.Sprintf("more than %d MiB of memory", maxMemory>>20)
		case freeBefore-freeSpace(shadow) > maxShadowGrowth:
			// Free space is cheap to read, but someone else may have used it. Only now is a walk worth its cost.
			freeBefore = freeSpace(shadow)
			if treeSize(shadow) > maxShadowGrowth {
				breach = fmt.Sprintf("more than %d GiB of files", maxShadowGrowth>>30)
			}
		}
		if breach != "" {
			p.breach.Store(&breach)
			p.kill()
			return
		}
	}
}

// usage returns how many processes a sandbox has, and the bytes of resident memory that they do not share.
// It reads the sandbox's own /proc, which lists its processes and no others.
func usage(initPID int) (processes int, memory int64) {
	proc := fmt.Sprintf("/proc/%d/root/proc", initPID)
	// Until the sandbox is set up, that path is still the host's /proc, the only one in which we have a "self".
	if name, _ := os.Readlink(proc + "/self"); name != "" {
		return 0, 0
	}
	statFiles, _ := filepath.Glob(proc + "/[0-9]*/statm")
	for _, path := range statFiles {
		var total, resident, shared int64 // in pages
		if data, err := os.ReadFile(path); err == nil {
			_, _ = fmt.Sscan(string(data), &total, &resident, &shared) // a process that just ended counts as 0
		}
		memory += (resident - shared) * int64(os.Getpagesize())
	}
	return len(statFiles), memory
}

// freeSpace returns the bytes available on the file system that holds dir, or 0 if that is unknown.
func freeSpace(dir string) int64 {
	var stat unix.Statfs_t
	if unix.Statfs(dir, &stat) != nil {
		return 0
	}
	return int64(stat.Bavail) * stat.Bsize
}

// treeSize returns the total size of what is under dir, in bytes.
func treeSize(dir string) (size int64) {
	_ = filepath.WalkDir(dir, func(_ string, entry fs.DirEntry, err error) error {
		if err == nil {
			if info, err := entry.Info(); err == nil {
				size += info.Size()
			}
		}
		return nil // files come and go while the command runs
	})
	return size
}
