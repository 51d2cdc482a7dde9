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
	maxProcesses = 1024
	maxGrowth    = 8 << 30 // of the shadow, in bytes
	watchEvery   = 250 * time.Millisecond
)

// watch enforces the limits that rlimits cannot: those count for one process
// or one file at a time, and root is exempt from the one on processes.
func (p *Process) watch(first int, memory int64, shadow string) {
	tick := time.NewTicker(watchEvery)
	defer tick.Stop()
	free := freeSpace(shadow)
	for {
		select {
		case <-p.done:
			return
		case <-tick.C:
		}
		var breach string
		switch count, resident := usage(first); {
		case count > maxProcesses:
			breach = fmt.Sprintf("more than %d processes", maxProcesses)
		case resident > memory:
			breach = fmt.Sprintf("more than %d MiB of memory", memory>>20)
		case free-freeSpace(shadow) > maxGrowth:
			// Only now is a walk worth its cost: someone else may have filled the disk.
			if free = freeSpace(shadow); treeSize(shadow) > maxGrowth {
				breach = fmt.Sprintf("more than %d GiB of files", maxGrowth>>30)
			}
		}
		if breach != "" {
			p.breach.Store(&breach)
			p.kill()
			return
		}
	}
}

// usage reads the sandbox's own /proc, which lists its processes and no others.
func usage(first int) (processes int, resident int64) {
	proc := fmt.Sprintf("/proc/%d/root/proc", first)
	// Until the sandbox is set up, that path is still the host's.
	if name, _ := os.Readlink(proc + "/self"); name != "" {
		return 0, 0
	}
	stats, _ := filepath.Glob(proc + "/[0-9]*/statm")
	for _, path := range stats {
		var size, pages, shared int64
		if data, err := os.ReadFile(path); err == nil {
			_, _ = fmt.Sscan(string(data), &size, &pages, &shared) // a process that just ended counts as 0
		}
		resident += (pages - shared) * int64(os.Getpagesize())
	}
	return len(stats), resident
}

func freeSpace(dir string) int64 {
	var stat unix.Statfs_t
	if unix.Statfs(dir, &stat) != nil {
		return 0
	}
	return int64(stat.Bavail) * stat.Bsize
}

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
