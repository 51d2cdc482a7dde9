package shadow

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"path"
	"runtime"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"
)

// A walker visits the files of a tree that belong in a snapshot.
type walker struct {
	root *os.Root
	// known holds the files that belong whatever the ignore rules say, and their folders.
	known map[string]bool
	wants Filter // if set, what it refuses and is not known is passed over
	visit func(file string, info fs.FileInfo) error
	// dropped, if set, is told of each file or folder that is left out.
	dropped func(file string, isDir bool) error

	mu    sync.Mutex // folders are read side by side, and their files are visited one folder at a time
	group errgroup.Group
}

func withFolders(files []string) map[string]bool {
	known := make(map[string]bool, len(files))
	for _, file := range files {
		for ; file != "." && file != "/" && !known[file]; file = path.Dir(file) {
			known[file] = true
		}
	}
	return known
}

// walk visits the tree. If all is set, every path in it that is not known is dropped.
func (w *walker) walk(ctx context.Context, r rules, all bool) error {
	w.group.SetLimit(min(runtime.NumCPU(), 8) - 1)
	err := w.folder(ctx, ".", r, all)
	return cmp.Or(w.group.Wait(), err)
}

// matters returns err, unless it is of a file that an editor or a build has removed while we looked, or that is none of our business.
func (w *walker) matters(file string, err error) error {
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, fs.ErrPermission) && !w.known[file] {
		return nil
	}
	return err
}

func (w *walker) folder(ctx context.Context, dir string, r rules, all bool) error {
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	entries, err := readDir(w.root, dir)
	if err != nil {
		return err
	}
	if slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return e.Name() == ".gitignore" }) {
		r = r.enter(w.root, dir)
	}
	below, err := w.files(dir, entries, r, all)
	for sub, drop := range below {
		next := func() error { return w.matters(sub, w.folder(ctx, sub, r, drop)) }
		if err == nil && !w.group.TryGo(next) {
			err = next()
		}
	}
	return err
}

// files visits those in one folder, and returns its folders, each with whether only what is known in it belongs.
func (w *walker) files(dir string, entries []fs.DirEntry, r rules, all bool) (below map[string]bool, err error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	below, prefix := map[string]bool{}, strings.TrimPrefix(dir+"/", "./")
	for _, entry := range entries {
		file, isDir := prefix+entry.Name(), entry.IsDir()
		special := entry.Type()&^(fs.ModeDir|fs.ModeSymlink) != 0
		drop := all || (isDir || !w.known[file]) && r.drops(w.root, file, isDir)
		var err error
		switch {
		case isGit(entry.Name()) || special || drop && !w.known[file]:
			if w.dropped != nil {
				err = w.dropped(file, isDir)
			}
		case w.skips(file, isDir):
		case isDir:
			below[file] = drop
		default:
			var info fs.FileInfo
			if info, err = entry.Info(); err == nil {
				err = w.visit(file, info)
			}
		}
		if err != nil && w.matters(file, err) != nil {
			return nil, err
		}
	}
	return below, nil
}

func (w *walker) skips(file string, isDir bool) bool {
	return w.wants != nil && !w.known[file] && !w.wants(file, isDir)
}

func readDir(root *os.Root, dir string) ([]fs.DirEntry, error) {
	f, err := root.Open(dir)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	return f.ReadDir(-1)
}
