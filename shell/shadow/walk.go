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
	below []folder   // found on this level of the tree
}

// A folder is one to be read. If all is set, every path in it that is not known is dropped.
type folder struct {
	dir   string
	rules rules
	all   bool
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

// walk visits the tree, a level at a time. If all is set, every path in it that is not known is dropped.
func (w *walker) walk(ctx context.Context, r rules, all bool) error {
	for level := []folder{{".", r, all}}; level != nil; level, w.below = w.below, nil {
		var taken atomic.Int64
		group, ctx := errgroup.WithContext(ctx)
		for range min(runtime.NumCPU(), maxWorkers, len(level)) {
			group.Go(func() (err error) {
				for i := int(taken.Add(1)); i <= len(level) && err == nil; i = int(taken.Add(1)) {
					if err = context.Cause(ctx); err == nil {
						err = w.read(level[i-1])
					}
				}
				return err
			})
		}
		if err := group.Wait(); err != nil {
			return err
		}
	}
	return nil
}

// matters returns err, unless it is of a file that an editor or a build has removed while we looked, or that is none of our business.
func (w *walker) matters(file string, err error) error {
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, fs.ErrPermission) && !w.known[file] {
		return nil
	}
	return err
}

// read visits the files in one folder, and notes its folders.
func (w *walker) read(f folder) error {
	defer takeCore()()
	entries, err := readDir(w.root, f.dir)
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
	prefix := strings.TrimPrefix(f.dir+"/", "./")
	for _, entry := range entries {
		file, isDir := prefix+entry.Name(), entry.IsDir()
		special, isKnown := entry.Type()&^(fs.ModeDir|fs.ModeSymlink) != 0, w.known[file]
		drop := f.all || (isDir || !isKnown) && f.rules.drops(w.root, file, isDir)
		var err error
		switch {
		case isGit(entry.Name()) || special || drop && !isKnown:
			if w.dropped != nil {
				err = w.dropped(file, isDir)
			}
		case w.skips(file, isDir):
		case isDir:
			w.below = append(w.below, folder{file, f.rules, drop})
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
