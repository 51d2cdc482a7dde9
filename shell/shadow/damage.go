package shadow

// A shadow lives in the cache, which a user or a cleaner may empty at any time.
// Files that vanish in that way must never be taken for the model's deletions.
//
// Such damage is detected in two ways. If the shadow's folder or its lock file is gone, the cache has been
// emptied (IsIntact). And a file that vanishes while no command is running cannot have been deleted by
// one (HasLostFiles, RecordDeletions).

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

// DamagedCount counts the shadows that this process has found damaged when it released
// them. What was run while the count grew may have run on missing files.
func DamagedCount() int64 { return damaged.Load() }

// IsIntact reports whether the shadow's folder and its lock are still in their
// places. No command can reach the lock, so its loss is never the model's doing.
func (s *Shadow) IsIntact() bool {
	return isStillAt(s.lock.Path(), s.lock.Stat) &&
		isStillAt(s.Dir, func() (fs.FileInfo, error) { return s.Root.Stat(".") })
}

// isStillAt reports whether path leads to a file that we hold open, and that statOpen describes.
func isStillAt(path string, statOpen func() (fs.FileInfo, error)) bool {
	held, err := statOpen()
	if err != nil {
		return false
	}
	atPath, err := os.Stat(path)
	return err == nil && os.SameFile(held, atPath)
}

// HasLostFiles reports whether files of the base have vanished since the last
// scan. Call it when no command can have removed them.
func (s *Shadow) HasLostFiles() bool {
	return len(s.vanished()) > 0
}

// RecordDeletions notes which files the commands so far have removed. Call it when they
// have ended. The next scan takes the loss of any other file for damage.
func (s *Shadow) RecordDeletions() {
	s.removedByCommands = s.vanished()
}

// vanished returns the files of the base that have gone since the last scan.
// Removing a file changes its folder, so only changed folders get a closer look.
func (s *Shadow) vanished() map[string]bool {
	gone := map[string]bool{}
	for dir, files := range s.baseByFolder {
		before := s.folderStamps[dir]
		s.stampFolder(dir)
		isUnchanged := before != (stamp{}) && before == s.folderStamps[dir]
		if isUnchanged {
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

// hasVanished reports whether a file of the base is missing, and the last scan did not know that.
func (s *Shadow) hasVanished(file string) bool {
	if !s.base[file].Exists() || s.absent[file] {
		return false
	}
	_, err := s.Root.Lstat(file)
	return errors.Is(err, fs.ErrNotExist)
}

// hasLostSinceSettling reports whether a scan has missed a file that was there when the commands ended.
func (s *Shadow) hasLostSinceSettling(now Snapshot) bool {
	if s.removedByCommands == nil {
		return false
	}
	for file := range s.last {
		if !now[file].Exists() && !s.removedByCommands[file] && s.hasVanished(file) {
			return true
		}
	}
	return false
}

// stampFolder records a folder's current stamp, or the zero stamp if it is missing or not reliable.
func (s *Shadow) stampFolder(dir string) {
	s.folderStamps[dir] = stamp{}
	// This runs for every folder before every tool call, so it bypasses Root, which would walk down to
	// each. A link on the way can do no more here than make a folder look changed.
	var stat unix.Stat_t
	if err := unix.Fstatat(int(s.dirFile.Fd()), dir, &stat, unix.AT_SYMLINK_NOFOLLOW); err != nil {
		return
	}
	current := stamp{Size: stat.Size, Modified: stat.Mtim.Nano(), Changed: stat.Ctim.Nano(), Inode: stat.Ino}
	if current.isReliable() {
		s.folderStamps[dir] = current
	}
}

// largeFolderCount is the number of folders above which a shadow is large.
const largeFolderCount = 500

// IsLarge reports whether the shadow has so many folders that RecordDeletions would noticeably delay a step.
func (s *Shadow) IsLarge() bool {
	return len(s.baseByFolder) > largeFolderCount
}
