package shadow

// This file fills a shadow's directory with a snapshot. The directory may hold whatever an earlier run
// left there, so it first removes everything that differs from the snapshot, and then writes the files
// that are missing. Files that it writes get a new modification time, which build tools rely on.

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"slices"
	"sync"
)

// populate makes the directory hold exactly s.base. If what is there cannot be reused, it starts afresh.
func (s *Shadow) populate(ctx context.Context) error {
	s.index = loadIndex(s.indexPath())
	err := s.syncToBase(ctx)
	if err == nil || ctx.Err() != nil {
		return err
	}
	// A command can leave a folder that we may not enter or empty.
	s.index = loadIndex("")
	if err := recreateFolder(s.Dir); err != nil {
		return err
	}
	return s.syncToBase(ctx)
}

// recreateFolder replaces dir with an empty private folder.
func recreateFolder(dir string) error {
	return errors.Join(RemoveAll(dir), os.Mkdir(dir, 0o700))
}

// syncToBase brings the directory to s.base, changing only what differs.
func (s *Shadow) syncToBase(ctx context.Context) error {
	if err := recreateFolder(s.Scratch); err != nil {
		return err
	}
	if err := s.openDir(); err != nil {
		return err
	}
	paths := slices.AppendSeq(make([]string, 0, len(s.base)), maps.Keys(s.base))
	s.last = s.base
	s.stamps = make(map[string]stamp, len(paths))
	s.restoredModes = map[string]Mode{}
	s.known = withFolders(paths)
	s.baseByFolder = byFolder(paths)

	if err := s.removeStale(ctx); err != nil {
		return err
	}
	missing := slices.DeleteFunc(paths, func(file string) bool {
		_, isInPlace := s.stamps[file]
		return isInPlace
	})
	err := s.writeMissing(ctx, missing)
	s.folderStamps = map[string]stamp{}
	for dir := range s.baseByFolder {
		s.stampFolder(dir)
	}
	return err
}

// openDir opens s.Dir, in place of the handles of an earlier attempt.
func (s *Shadow) openDir() (err error) {
	if s.Root != nil {
		s.Root.Close()
		s.dirFile.Close()
	}
	s.Root, err = os.OpenRoot(s.Dir)
	if err != nil {
		return err
	}
	s.dirFile, err = s.Root.Open(".")
	return err
}

// removeStale removes everything that differs from s.base, and records the stamps of the files that stay.
func (s *Shadow) removeStale(ctx context.Context) error {
	w := walker{root: s.Root, known: s.known, knownOnly: true}
	w.onDropped = func(file string, _ fs.DirEntry) error {
		return opaque(s.Root.RemoveAll(file))
	}
	w.onFolder = func(dir string, info fs.FileInfo, _ int) error {
		if s.base[dir].Exists() {
			return fmt.Errorf("%s must be a file", dir) // populate starts afresh
		}
		if info.Mode().Perm() != NewFolderPerm() {
			return opaque(s.Root.Chmod(dir, NewFolderPerm()))
		}
		return nil
	}
	w.onFile = func(file string, info fs.FileInfo) error {
		f, err := s.index.lookupOrStore(s.Root, file, file, info, s.project.Store)
		// With a second hard link, writing to one file would change another.
		if err == nil && f == s.base[file] && HardLinks(info) == 1 {
			s.stamps[file] = stampOf(info)
			return nil
		}
		return opaque(s.Root.Remove(file))
	}
	return w.walk(ctx, nil)
}

// opaque hides the cause of err from errors.Is. The walker would otherwise pass over a missing file or a
// denied permission, and leave something stale behind.
func opaque(err error) error {
	if err == nil {
		return nil
	}
	return errors.New(err.Error())
}

// writeMissing writes these files of s.base, and records their stamps.
func (s *Shadow) writeMissing(ctx context.Context, files []string) error {
	var mu sync.Mutex // guards written
	written := map[string]stamp{}
	err := s.project.forEachFile(ctx, s.Root, files, copying, func(dir *os.Root, file string) error {
		info, err := s.createFromStore(dir, path.Base(file), s.base[file])
		if err != nil {
			return err
		}
		mu.Lock()
		defer mu.Unlock()
		written[file] = stampOf(info)
		return nil
	})
	// No command has run yet, so the files still hold what was written, and can go in the index unread.
	for file, fileStamp := range written {
		s.stamps[file] = fileStamp
		if fileStamp.isReliable() {
			s.index.add(file, indexEntry{Stamp: fileStamp, File: s.base[file]})
		}
	}
	return err
}

func (s *Shadow) createFromStore(dir *os.Root, name string, f File) (fs.FileInfo, error) {
	content, err := s.project.Store.Read(f)
	if err != nil {
		return nil, err
	}
	if err := Create(dir, name, content, f.Mode); err != nil {
		return nil, err
	}
	return dir.Lstat(name)
}
