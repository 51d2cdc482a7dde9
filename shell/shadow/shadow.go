package shadow

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"sync"

	"github.com/gofrs/flock"
)

// A Shadow is a private directory that holds a snapshot. Commands write to it,
// so it is read and written only through Root.
type Shadow struct {
	Dir     string
	Scratch string // an empty folder beside it, for files that are no part of the project
	Root    *os.Root

	project *Project
	lock    *flock.Flock
	index   *index
	base    Snapshot
	known   map[string]bool // the base's files and the targets of moves, with their folders

	// What earlier scans have seen.
	last      Snapshot         // the last one's result, with what Write has written since
	absent    map[string]bool  // files that are in last, though a command has removed them
	stamps    map[string]stamp // of each file, by which one that has been moved is known again
	scanned   int64            // when the last one began, by the clock of the stamps and so a little early
	keptModes map[string]Mode  // the permissions that files have been given back

	// What tells damage from deletions.
	top       *os.File            // Dir
	baseFiles map[string][]string // by folder
	folders   map[string]stamp    // as they were when last read; the zero stamp if that is not known
	removed   map[string]bool     // by commands, as Settle has found; nil if it has not been called since the last scan
}

// Shadow returns a directory that holds snapshot and nothing else. It reuses
// one that nobody holds, copying only what differs.
func (p *Project) Shadow(ctx context.Context, snapshot Snapshot) (*Shadow, error) {
	kind := ""
	if p.Glances {
		kind = "glance-"
	}
	for n := 0; ; n++ {
		slot := filepath.Join(p.Cache, "shadows", kind+strconv.Itoa(n))
		s := &Shadow{
			Dir: filepath.Join(slot, "tree"), Scratch: filepath.Join(slot, "scratch"),
			project: p, lock: flock.New(filepath.Join(slot, "lock")), base: snapshot,
		}
		if err := os.MkdirAll(s.Dir, 0o700); err != nil {
			return nil, err
		}
		if free, err := s.lock.TryLock(); err != nil {
			return nil, err
		} else if !free {
			continue
		}
		s.index = loadIndex(s.indexPath())
		err := s.lay(ctx)
		if err != nil && ctx.Err() == nil {
			// A command can leave a folder that we may not enter or empty.
			s.index = loadIndex("")
			if err = errors.Join(RemoveAll(s.Dir), os.Mkdir(s.Dir, 0o700)); err == nil {
				err = s.lay(ctx)
			}
		}
		if err != nil {
			s.Release()
			return nil, err
		}
		return s, nil
	}
}

func (s *Shadow) indexPath() string { return filepath.Join(filepath.Dir(s.Dir), "index") }

// lay brings the directory to s.base. Files that it writes get a new
// modification time, which build tools rely on.
func (s *Shadow) lay(ctx context.Context) (err error) {
	if err := errors.Join(RemoveAll(s.Scratch), os.Mkdir(s.Scratch, 0o700)); err != nil {
		return err
	}
	if s.Root != nil {
		s.Root.Close()
		s.top.Close()
	}
	if s.Root, err = os.OpenRoot(s.Dir); err != nil {
		return err
	}
	if s.top, err = s.Root.Open("."); err != nil {
		return err
	}
	paths := slices.AppendSeq(make([]string, 0, len(s.base)), maps.Keys(s.base))
	s.last = s.base
	s.stamps = make(map[string]stamp, len(paths))
	s.keptModes = map[string]Mode{}
	s.known = withFolders(paths)
	s.baseFiles = byFolder(paths)
	w := walker{root: s.Root, known: s.known}
	w.dropped = func(file string, _ fs.DirEntry) error { return opaque(s.Root.RemoveAll(file)) }
	w.entered = func(dir string, info fs.FileInfo, _ int) error {
		if s.base[dir].Exists() {
			return fmt.Errorf("%s must be a file", dir) // the caller starts afresh
		}
		if info.Mode().Perm() != NewFolderPerm() {
			return opaque(s.Root.Chmod(dir, NewFolderPerm()))
		}
		return nil
	}
	w.visit = func(file string, info fs.FileInfo) error {
		f, err := s.index.file(s.Root, file, file, info, s.project.Store)
		// With a second link, writing to one file would change another.
		if err == nil && f == s.base[file] && Links(info) == 1 {
			s.stamps[file] = stampOf(info)
			return nil
		}
		return opaque(s.Root.Remove(file))
	}
	if err := w.walk(ctx, nil, true); err != nil {
		return err
	}
	var mu sync.Mutex
	written := map[string]stamp{}
	missing := slices.DeleteFunc(paths, func(file string) bool {
		_, isThere := s.stamps[file]
		return isThere
	})
	err = s.project.inFolders(ctx, s.Root, missing, true, "copying", func(dir *os.Root, file string) error {
		info, err := s.layFile(dir, path.Base(file), s.base[file])
		mu.Lock()
		defer mu.Unlock()
		if err == nil {
			written[file] = stampOf(info)
		}
		return err
	})
	// No command has run yet, so these hold what was written.
	for file, st := range written {
		s.stamps[file] = st
		if st.isSettled() {
			s.index.note(file, indexEntry{st, s.base[file]})
		}
	}
	s.folders = map[string]stamp{}
	for dir := range s.baseFiles {
		s.noteFolder(dir)
	}
	return err
}

// opaque keeps the walker from taking err for a file that came and went.
func opaque(err error) error {
	if err == nil {
		return nil
	}
	return errors.New(err.Error())
}

func (s *Shadow) layFile(dir *os.Root, name string, f File) (fs.FileInfo, error) {
	content, err := s.project.Store.Read(f)
	if err != nil {
		return nil, err
	}
	if err := Create(dir, name, content, f.Mode); err != nil {
		return nil, err
	}
	return dir.Lstat(name)
}

// Release gives the directory back for reuse. No process may be left in it.
func (s *Shadow) Release() {
	defer s.lock.Close()
	if s.Root == nil {
		return
	}
	defer s.Root.Close()
	defer s.top.Close()
	if !s.IsIntact() {
		damaged.Add(1)
		return
	}
	s.index.keep(s.base)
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
