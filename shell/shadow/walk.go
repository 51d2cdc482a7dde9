package shadow

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path"
	"slices"
)

// A walker visits the files of a tree that belong in a snapshot.
type walker struct {
	root *os.Root
	// known holds the files that belong whatever the ignore rules say, and their folders.
	known map[string]bool
	visit func(file string, info fs.FileInfo) error
	// dropped, if set, is told of each file or folder that is left out.
	dropped func(file string, isDir bool) error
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

// walk visits dir. If all is set, every path in it that is not known is dropped.
func (w *walker) walk(ctx context.Context, dir string, r rules, all bool) error {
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
	for _, entry := range entries {
		file, isDir := path.Join(dir, entry.Name()), entry.IsDir()
		special := entry.Type()&^(fs.ModeDir|fs.ModeSymlink) != 0
		drop := all || (isDir || !w.known[file]) && r.drops(w.root, file, isDir)
		var err error
		switch {
		case isGit(entry.Name()) || special || drop && !w.known[file]:
			if w.dropped != nil {
				err = w.dropped(file, isDir)
			}
		case isDir:
			err = w.walk(ctx, file, r, drop)
		default:
			var info fs.FileInfo
			if info, err = entry.Info(); err == nil {
				err = w.visit(file, info)
			}
		}
		// Editors and builds remove files while we look.
		if err != nil && !errors.Is(err, fs.ErrNotExist) && (!errors.Is(err, fs.ErrPermission) || w.known[file]) {
			return err
		}
	}
	return nil
}

func readDir(root *os.Root, dir string) ([]fs.DirEntry, error) {
	f, err := root.Open(dir)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	return f.ReadDir(-1)
}
