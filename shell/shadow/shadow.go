package shadow

import (
	"bytes"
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
	"unicode/utf8"

	"github.com/gofrs/flock"

	"vouch/shell/secret"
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
	known   map[string]bool // the base's files and folders
	base    Snapshot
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
	}
	if s.Root, err = os.OpenRoot(s.Dir); err != nil {
		return err
	}
	paths := slices.AppendSeq(make([]string, 0, len(s.base)), maps.Keys(s.base))
	right := make(map[string]bool, len(paths))
	s.known = withFolders(paths)
	w := walker{root: s.Root, known: s.known}
	w.dropped = func(file string, _ bool) error { return opaque(s.Root.RemoveAll(file)) }
	w.visit = func(file string, info fs.FileInfo) error {
		// With a second link, writing to one file would change another.
		if f, err := s.index.file(s.Root, file, file, info, s.project.Store); err == nil && f == s.base[file] && info.Mode()&0o200 != 0 && links(info) == 1 {
			right[file] = true
			return nil
		}
		return opaque(s.Root.Remove(file))
	}
	if err := w.walk(ctx, nil, true); err != nil {
		return err
	}
	var mu sync.Mutex
	written := map[string]stamp{}
	err = s.project.inFolders(ctx, s.Root, slices.DeleteFunc(paths, func(file string) bool { return right[file] }), true, "copying", func(dir *os.Root, file string) error {
		info, err := s.write(dir, path.Base(file), s.base[file])
		mu.Lock()
		defer mu.Unlock()
		if err == nil {
			written[file] = stampOf(info)
		}
		return err
	})
	// No command has run yet, so these hold what was written.
	for file, st := range written {
		if st.isSettled() {
			s.index.note(file, indexEntry{st, s.base[file]})
		}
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

func (s *Shadow) write(dir *os.Root, name string, f File) (fs.FileInfo, error) {
	content, err := s.project.Store.Read(f)
	switch {
	case err != nil:
	case f.Mode == Link:
		err = dir.Symlink(string(content), name)
	case f.Mode == Executable:
		err = dir.WriteFile(name, content, 0o755)
	default:
		err = dir.WriteFile(name, content, 0o644)
	}
	if err != nil {
		return nil, err
	}
	return dir.Lstat(name)
}

// Scan returns what the shadow holds now. Ignore rules, build products and
// secret names filter new paths only, so no rule can turn a file into a deletion.
func (s *Shadow) Scan(ctx context.Context) (Snapshot, error) {
	now := make(Snapshot, len(s.base))
	w := walker{root: s.Root, known: s.known}
	w.visit = func(file string, info fs.FileInfo) error {
		// What the index has, an earlier scan has admitted.
		if f, ok := s.index.known(file, info); ok && f.Mode != Link {
			now[file] = f
			return nil
		}
		isNew := !s.base[file].Exists()
		if isNew && (secret.HasSecretName(file, true) || info.Size() > MaxFileSize || !utf8.ValidString(file) || info.Mode()&0o100 != 0 && s.isProduct(file)) {
			return nil
		}
		f, err := s.index.file(s.Root, file, file, info, s.project.Store)
		if err != nil {
			return err
		}
		if f.Mode == Link && f != s.base[file] {
			// A new link that leaves the project is never proposed.
			if target, _ := s.Root.Readlink(file); path.IsAbs(target) || !filepath.IsLocal(path.Join(path.Dir(file), target)) {
				f = s.base[file]
			}
		}
		if f.Exists() {
			now[file] = f
		}
		return nil
	}
	return now, w.walk(ctx, s.project.excludes(ctx), false)
}

// isProduct reports whether file is a compiled program, which has no telling name.
func (s *Shadow) isProduct(file string) bool {
	content, mode, _ := ReadFile(s.Root, file) // Scan reports a file that cannot be read
	return mode == Executable && bytes.HasPrefix(content, []byte("\x7fELF"))
}

// Admits returns an error if a file written at this path would not be in a Scan.
func (s *Shadow) Admits(ctx context.Context, file string) error {
	switch {
	case s.base[file].Exists():
		return nil
	case secret.HasSecretName(file, true):
		return fmt.Errorf("%s has the name of a secret, so it would not be proposed", file)
	case s.project.excludes(ctx).dropsPath(s.Root, file):
		return fmt.Errorf("%s is ignored or a build product, so it would not be proposed", file)
	}
	return nil
}

// Release gives the directory back for reuse. No process may be left in it.
func (s *Shadow) Release() {
	if s.Root != nil {
		s.Root.Close()
	}
	s.index.keep(s.base)
	_ = s.index.save(s.indexPath()) // without it the next user reads every file again
	_ = s.lock.Unlock()             // closing the file unlocks it in any case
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
