package shadow

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"vouch/shell/bug"
)

// A walker visits the files of a tree that belong in a snapshot.
type walker struct {
	root *os.Root
	// known holds the files that belong whatever the ignore rules say, and their folders.
	known map[string]bool
	wants Filter // if set, what it refuses and is not known is passed over
	visit func(file string, info fs.FileInfo) error
	// dropped, if set, is told of each file or folder that is left out.
	dropped func(file string, entry fs.DirEntry) error
	// entered, if set, is told of each folder beneath the root that is read, and of how many entries it has.
	entered func(dir string, info fs.FileInfo, entries int) error
	// strict makes it an error if any path may not be read, and not only a known one.
	strict bool

	mu    sync.Mutex // folders are read side by side, and their files are visited one folder at a time
	below []folder   // found on this level of the tree
}

// A folder is one to be read. If all is set, every path in it that is not known is dropped.
type folder struct {
	dir   string
	entry fs.DirEntry // nil for the root
	rules rules
	all   bool
}

func withFolders(files []string) map[string]bool {
	known := make(map[string]bool, len(files))
	for _, file := range files {
		markWithFolders(known, file)
	}
	return known
}

func markWithFolders(known map[string]bool, file string) {
	for ; file != "." && file != "/" && !known[file]; file = path.Dir(file) {
		known[file] = true
	}
}

// walk visits the tree, a level at a time. If all is set, every path in it that is not known is dropped.
func (w *walker) walk(ctx context.Context, r rules, all bool) error {
	for level := []folder{{dir: ".", rules: r, all: all}}; level != nil; level, w.below = w.below, nil {
		var taken atomic.Int64
		group, ctx := errgroup.WithContext(ctx)
		for range min(runtime.NumCPU(), maxWorkers, len(level)) {
			group.Go(bug.Catching(func() (err error) {
				for i := int(taken.Add(1)); i <= len(level) && err == nil; i = int(taken.Add(1)) {
					if err = context.Cause(ctx); err == nil {
						err = w.read(level[i-1])
					}
				}
				return err
			}))
		}
		if err := group.Wait(); err != nil {
			return err
		}
	}
	return nil
}

// matters returns err, unless it is of a file that an editor or a build has removed while we looked, or that is none of our business.
func (w *walker) matters(file string, err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if errors.Is(err, fs.ErrPermission) && !w.known[file] && !w.strict {
		return nil
	}
	return err
}

// read visits the files in one folder, and notes its folders.
func (w *walker) read(f folder) error {
	defer takeCore()()
	entries, err := ReadDir(w.root, f.dir)
	if err != nil && f.dir != "." {
		return w.matters(f.dir, err)
	} else if err != nil {
		return err
	}
	if slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return e.Name() == ".gitignore" }) {
		f.rules = f.rules.enter(w.root, f.dir)
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	if err := w.enter(f, len(entries)); err != nil {
		return w.matters(f.dir, err)
	}
	prefix := strings.TrimPrefix(f.dir+"/", "./")
	for _, entry := range entries {
		file, isDir := prefix+entry.Name(), entry.IsDir()
		special, isKnown := isSpecial(entry.Type()), w.known[file]
		drop := f.all || (isDir || !isKnown) && f.rules.drops(w.root, file, isDir)
		var err error
		switch {
		case isGit(entry.Name()) || special || drop && !isKnown:
			if w.dropped != nil {
				err = w.dropped(file, entry)
			}
		case w.skips(file, isDir):
		case isDir:
			w.below = append(w.below, folder{file, entry, f.rules, drop})
		default:
			var info fs.FileInfo
			if info, err = entry.Info(); err == nil {
				err = w.visit(file, info)
			}
		}
		if err != nil && w.matters(file, err) != nil {
			return err
		}
	}
	return nil
}

func (w *walker) enter(f folder, entries int) error {
	if w.entered == nil || f.entry == nil {
		return nil
	}
	info, err := f.entry.Info()
	if err != nil {
		return err
	}
	return w.entered(f.dir, info, entries)
}

// isSpecial reports whether a mode is that of a pipe, a socket or a device.
func isSpecial(mode fs.FileMode) bool { return mode.Type()&^(fs.ModeDir|fs.ModeSymlink) != 0 }

// walkAll visits name and, if it is a folder, all that is beneath it, whatever
// the rules say. Unlike fs.WalkDir, it takes names that are not UTF-8.
func walkAll(root *os.Root, name string, visit func(name string, info fs.FileInfo) error) error {
	info, err := root.Lstat(name)
	if errors.Is(err, fs.ErrNotExist) {
		return nil // a command that is still running has removed it
	}
	if err != nil {
		return err
	}
	if err := visit(name, info); err != nil || !info.IsDir() {
		return err
	}
	entries, err := ReadDir(root, name)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	for _, entry := range entries {
		if err := walkAll(root, path.Join(name, entry.Name()), visit); err != nil {
			return err
		}
	}
	return nil
}

func (w *walker) skips(file string, isDir bool) bool {
	return w.wants != nil && !w.known[file] && !w.wants(file, isDir)
}

// ReadDir returns the entries of a folder, in no order. Unlike fs.ReadDir, it takes a name that is not UTF-8.
func ReadDir(root *os.Root, dir string) ([]fs.DirEntry, error) {
	f, err := root.Open(dir)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	return f.ReadDir(-1)
}
