package shadow

import (
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"

	"github.com/gofrs/flock"
)

// A Shadow is a private directory that holds a snapshot. Commands write to it,
// so it is read and written only through Root.
type Shadow struct {
	Dir     string
	Scratch string // an empty folder beside it, for files that are no part of the project
	Root    *os.Root

	project *Project
	lock    *flock.Flock // held for as long as the shadow is in use
	index   *index
	base    Snapshot        // what the directory was filled with
	known   map[string]bool // the base's files and the targets of moves, with their folders

	// What earlier scans have seen (scan.go).
	last          Snapshot         // the last one's result, with what Write has written since
	absent        map[string]bool  // files that are kept in last, though a command has removed them
	stamps        map[string]stamp // of each file, by which one that has been moved is recognised
	lastScanBegan int64            // in Unix nanoseconds, set early by a step of the file system's clock
	restoredModes map[string]Mode  // the permissions that scans have given back to files

	// What tells damage from deletions (damage.go).
	dirFile           *os.File            // Dir, open
	baseByFolder      map[string][]string // the base's files
	folderStamps      map[string]stamp    // as the folders were when last read; zero if that is not known
	removedByCommands map[string]bool     // as RecordDeletions has found; nil if not called since the last scan
}

// Shadow returns a directory that holds snapshot and nothing else. It reuses
// one that nobody holds, copying only what differs.
func (p *Project) Shadow(ctx context.Context, snapshot Snapshot) (*Shadow, error) {
	s, err := p.lockFreeShadow()
	if err != nil {
		return nil, err
	}
	s.base = snapshot
	if err := s.populate(ctx); err != nil {
		s.Release()
		return nil, err
	}
	return s, nil
}

// lockFreeShadow locks the first of the project's numbered shadows that nobody holds, making it if need be.
func (p *Project) lockFreeShadow() (*Shadow, error) {
	prefix := ""
	if p.Partial {
		prefix = "glance-"
	}
	for n := 0; ; n++ {
		slot := filepath.Join(p.Cache, "shadows", prefix+strconv.Itoa(n))
		s := &Shadow{
			Dir:     filepath.Join(slot, "tree"),
			Scratch: filepath.Join(slot, "scratch"),
			project: p,
			lock:    flock.New(filepath.Join(slot, "lock")),
		}
		if err := os.MkdirAll(s.Dir, 0o700); err != nil {
			return nil, err
		}
		locked, err := s.lock.TryLock()
		if err != nil {
			return nil, err
		}
		if locked {
			return s, nil
		}
	}
}

func (s *Shadow) indexPath() string {
	return filepath.Join(filepath.Dir(s.Dir), "index")
}

// Release gives the directory back for reuse. No process may be left in it.
func (s *Shadow) Release() {
	defer s.lock.Close()
	if s.Root == nil {
		return
	}
	defer s.Root.Close()
	defer s.dirFile.Close()
	if !s.IsIntact() {
		damaged.Add(1)
		return
	}
	s.index.prune(s.base)
	_ = s.index.save(s.indexPath()) // without it the next user reads every file again
}

// RemoveAll removes a tree, whatever the permissions of its folders.
func RemoveAll(dir string) error {
	if os.RemoveAll(dir) == nil {
		return nil
	}
	_ = filepath.WalkDir(dir, func(path string, entry fs.DirEntry, _ error) error {
		if entry != nil && entry.IsDir() {
			_ = os.Chmod(path, 0o700) // RemoveAll reports what stays
		}
		return nil
	})
	return os.RemoveAll(dir)
}
