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
//
// It goes breadth first, and reads the folders of each level in parallel. Its callbacks are called under
// one lock, so they need none of their own. A path is dropped if it is ignored or a build product, unless
// it is known. Git directories, pipes, sockets and devices are always dropped.
type walker struct {
	root *os.Root
	// known holds the files that belong whatever the ignore rules say, and their folders.
	known map[string]bool
	// knownOnly drops every path that is not known.
	knownOnly bool
	// filter, if set, skips the paths that it refuses and that are not known. No callback hears of them.
	filter Filter
	// strict makes it an error if any path may not be read, and not only a known one.
	strict bool

	// onFile is called for each file or link that belongs.
	onFile func(file string, info fs.FileInfo) error
	// onDropped, if set, is called for each file or folder that is dropped.
	onDropped func(file string, entry fs.DirEntry) error
	// onFolder, if set, is called for each folder beneath the root that is read, with its number of entries.
	onFolder func(dir string, info fs.FileInfo, entries int) error

	mu        sync.Mutex
	nextLevel []pendingFolder
}

// A pendingFolder is a folder that the walker has yet to read.
type pendingFolder struct {
	dir       string
	entry     fs.DirEntry // nil for the root
	rules     ignoreRules
	knownOnly bool // as in an ignored folder that is entered only for the tracked files in it
}

// withFolders returns the set of these files and of all the folders on the way to them.
func withFolders(files []string) map[string]bool {
	set := make(map[string]bool, len(files))
	for _, file := range files {
		addWithFolders(set, file)
	}
	return set
}

// addWithFolders adds a file and the folders on the way to it to a set.
func addWithFolders(set map[string]bool, file string) {
	for file != "." && file != "/" && !set[file] {
		set[file] = true
		file = path.Dir(file)
	}
}

// walk visits the tree. The rules hold in addition to those of the .gitignore files that it finds.
func (w *walker) walk(ctx context.Context, rules ignoreRules) error {
	level := []pendingFolder{{dir: ".", rules: rules, knownOnly: w.knownOnly}}
	for len(level) > 0 {
		if err := w.readLevel(ctx, level); err != nil {
			return err
		}
		level = w.nextLevel
		w.nextLevel = nil
	}
	return nil
}

// readLevel reads folders in parallel.
func (w *walker) readLevel(ctx context.Context, folders []pendingFolder) error {
	group, ctx := errgroup.WithContext(ctx)
	var taken atomic.Int64 // how many of the folders the workers have begun
	worker := func() error {
		for {
			next := int(taken.Add(1)) - 1
			if next >= len(folders) {
				return nil
			}
			if err := context.Cause(ctx); err != nil {
				return err
			}
			if err := w.readFolder(folders[next]); err != nil {
				return err
			}
		}
	}
	for range min(runtime.NumCPU(), maxWorkers, len(folders)) {
		group.Go(bug.Catching(worker))
	}
	return group.Wait()
}

// readFolder visits the files in one folder, and queues the folders in it for the next level.
func (w *walker) readFolder(folder pendingFolder) error {
	release := takeCore()
	defer release()
	entries, err := ReadDir(w.root, folder.dir)
	if err != nil {
		if folder.dir == "." {
			return err
		}
		return w.unlessHarmless(folder.dir, err)
	}
	if slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return e.Name() == ".gitignore" }) {
		folder.rules = folder.rules.withGitignore(w.root, folder.dir)
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	if err := w.visitFolder(folder, len(entries)); err != nil {
		return w.unlessHarmless(folder.dir, err)
	}
	prefix := strings.TrimPrefix(folder.dir+"/", "./")
	for _, entry := range entries {
		file := prefix + entry.Name()
		err := w.visitEntry(folder, file, entry)
		if err := w.unlessHarmless(file, err); err != nil {
			return err
		}
	}
	return nil
}

func (w *walker) visitFolder(folder pendingFolder, entries int) error {
	if w.onFolder == nil || folder.entry == nil {
		return nil
	}
	info, err := folder.entry.Info()
	if err != nil {
		return err
	}
	return w.onFolder(folder.dir, info, entries)
}

// visitEntry drops, skips, queues or visits one entry of a folder.
func (w *walker) visitEntry(parent pendingFolder, file string, entry fs.DirEntry) error {
	isDir := entry.IsDir()
	isKnown := w.known[file]
	// Matching the rules is slow, and makes no difference for a known file. For a known folder it does.
	needsRules := isDir || !isKnown
	isExcluded := parent.knownOnly || (needsRules && parent.rules.drops(w.root, file, isDir))
	switch {
	case isGit(entry.Name()), isSpecial(entry.Type()), isExcluded && !isKnown:
		if w.onDropped == nil {
			return nil
		}
		return w.onDropped(file, entry)
	case w.isFilteredOut(file, isDir):
		return nil
	case isDir:
		child := pendingFolder{dir: file, entry: entry, rules: parent.rules, knownOnly: isExcluded}
		w.nextLevel = append(w.nextLevel, child)
		return nil
	}
	info, err := entry.Info()
	if err != nil {
		return err
	}
	return w.onFile(file, info)
}

func (w *walker) isFilteredOut(file string, isDir bool) bool {
	return w.filter != nil && !w.known[file] && !w.filter(file, isDir)
}

// unlessHarmless returns err, or nil if the walk can go on without the file: an editor or a build has
// removed it meanwhile, or we may not read it and do not need it.
func (w *walker) unlessHarmless(file string, err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if errors.Is(err, fs.ErrPermission) && !w.known[file] && !w.strict {
		return nil
	}
	return err
}

// isSpecial reports whether a mode is that of a pipe, a socket or a device.
func isSpecial(mode fs.FileMode) bool {
	return mode.Type()&^(fs.ModeDir|fs.ModeSymlink) != 0
}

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
	if err := visit(name, info); err != nil {
		return err
	}
	if !info.IsDir() {
		return nil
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
