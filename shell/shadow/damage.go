package shadow

// A shadow lives in the cache, which a user or a cleaner may empty at any time.
// Files that vanish in that way must never be taken for the model's deletions.

import (
	"errors"
	"io/fs"
	"os"
	"sync/atomic"

	"golang.org/x/sys/unix"
)

// ErrDamaged means that something other than a run's own commands has removed files from its shadow.
var ErrDamaged = errors.New("the run's copy of the project was removed from the cache while it was in use")

var damaged atomic.Int64

// Damaged counts the shadows that this process has found damaged when it released
// them. What was run while the count grew may have run on missing files.
func Damaged() int64 { return damaged.Load() }

// IsIntact reports whether the shadow's folder and its lock are still in their
// places. No command can reach the lock, so its loss is never the model's doing.
func (s *Shadow) IsIntact() bool {
	isAt := func(held fs.FileInfo, err error, path string) bool {
		there, statErr := os.Stat(path)
		return err == nil && statErr == nil && os.SameFile(held, there)
	}
	lock, lockErr := s.lock.Stat()
	tree, treeErr := s.Root.Stat(".")
	return isAt(lock, lockErr, s.lock.Path()) && isAt(tree, treeErr, s.Dir)
}

// HasLostFiles reports whether files of the base have vanished since the last
// scan. Call it when no command can have removed them.
func (s *Shadow) HasLostFiles() bool { return len(s.vanished()) > 0 }

// Settle notes which files the commands so far have removed. Call it when they
// have ended. The next scan takes the loss of any other file for damage.
func (s *Shadow) Settle() { s.removed = s.vanished() }

// vanished returns the files of the base that have gone since the last scan.
// Removing a file changes its folder, so only changed folders get a closer look.
func (s *Shadow) vanished() map[string]bool {
	gone := map[string]bool{}
	for dir, files := range s.baseFiles {
		seen := s.folders[dir]
		s.noteFolder(dir)
		if seen != (stamp{}) && seen == s.folders[dir] {
			continue
		}
		for _, file := range files {
			if s.last[file].Exists() && s.hasVanished(file) {
				gone[file] = true
			}
		}
	}
	return gone
}

func (s *Shadow) hasVanished(file string) bool {
	if !s.base[file].Exists() || s.absent[file] {
		return false
	}
	_, err := s.Root.Lstat(file)
	return errors.Is(err, fs.ErrNotExist)
}

// hasLostSinceSettling reports whether a scan has missed a file that was there when the commands ended.
func (s *Shadow) hasLostSinceSettling(now Snapshot) bool {
	if s.removed == nil {
		return false
	}
	for file := range s.last {
		if !now[file].Exists() && !s.removed[file] && s.hasVanished(file) {
			return true
		}
	}
	return false
}

func (s *Shadow) noteFolder(dir string) {
	s.folders[dir] = stamp{}
	// This runs for every folder before every call. Root would walk down to each, and a link
	// on the way can do no more here than make a folder look changed.
	var stat unix.Stat_t
	if unix.Fstatat(int(s.top.Fd()), dir, &stat, unix.AT_SYMLINK_NOFOLLOW) != nil {
		return
	}
	seen := stamp{stat.Size, stat.Mtim.Nano(), stat.Ctim.Nano(), stat.Ino}
	if seen.isSettled() {
		s.folders[dir] = seen
	}
}

// IsLarge reports whether Settle takes long enough to be felt in a step.
func (s *Shadow) IsLarge() bool { return len(s.baseFiles) > largeFolders }

const largeFolders = 500

// settledStamp returns a file's stamp, or the zero stamp if a change might not alter it yet.
func settledStamp(info fs.FileInfo) stamp {
	seen := stampOf(info)
	if !seen.isSettled() {
		return stamp{}
	}
	return seen
}
