package shadow

// This file takes a snapshot of the user's project, in four steps:
//
//  1. Walk the tree and list the files that belong: those that git tracks, that shadow.include names or
//     that the user has pinned, and any others that are neither ignored nor build products. Files that
//     are too large, or that have the name of a secret, are left out.
//  2. Store their contents. The index spares reading those that have not changed since the last capture.
//  3. Lay the editor's buffers over the result.
//  4. Check that no pinned file has been left out.

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"sync"

	"github.com/bmatcuk/doublestar/v4"

	"vouch/shell/secret"
)

// Limits on what a snapshot holds.
const (
	maxFiles    = 250_000
	maxBytes    = 4 << 30
	maxSiblings = 200 // of a file with no project
)

// A Capture is a snapshot of the project, with the dependency folders that were left out of it.
type Capture struct {
	Snapshot Snapshot
	// Dependencies are folders such as node_modules, to be mounted and not copied.
	Dependencies []string
}

// Capture takes a snapshot of the disk with buffers, by absolute path, laid over
// it. The pinned files are those that the user pointed at: they are included
// even if ignored, and it is an error if they cannot be.
func (p *Project) Capture(ctx context.Context, buffers map[string][]byte, pinned ...string) (Capture, error) {
	included, err := p.includedFiles()
	if err != nil {
		return Capture{}, err
	}
	return p.capture(ctx, buffers, pinned, captureOptions{
		tracked:   p.trackedFiles(ctx, "."),
		included:  included,
		indexPath: filepath.Join(p.stateDir, "index"),
		maxFiles:  maxFiles,
		maxBytes:  maxBytes,
	})
}

// captureOptions say how much of the project a capture takes.
type captureOptions struct {
	filter    Filter   // nil for everything
	tracked   []string // by git
	included  []string // by shadow.include
	indexPath string   // the file that remembers hashes, if any
	maxFiles  int
	maxBytes  int64
}

// A capturer holds the state of one capture.
type capturer struct {
	project    *Project
	root       *os.Root
	options    captureOptions
	isTracked  map[string]bool
	isIncluded map[string]bool
	walker     walker

	found      map[string]fs.FileInfo // the files on disk that belong in the snapshot
	foundBytes int64
	result     Capture
}

func (p *Project) capture(
	ctx context.Context, buffers map[string][]byte, pinned []string, options captureOptions,
) (Capture, error) {
	root, err := os.OpenRoot(p.Root)
	if err != nil {
		return Capture{}, err
	}
	defer root.Close()
	c := &capturer{
		project:    p,
		root:       root,
		options:    options,
		isTracked:  withFolders(options.tracked),
		isIncluded: withFolders(options.included),
		found:      map[string]fs.FileInfo{},
		result:     Capture{Snapshot: Snapshot{}},
	}
	c.walker = walker{
		root:      root,
		known:     withFolders(slices.Concat(options.tracked, options.included, pinned, p.siblings(root))),
		knownOnly: p.Only != nil,
		filter:    options.filter,
		onFile:    c.onFile,
		onDropped: c.onDropped,
	}
	if err := c.walker.walk(ctx, p.excludes(ctx)); err != nil {
		return Capture{}, fmt.Errorf("cannot copy the project: %w", err)
	}
	if err := c.storeFiles(ctx); err != nil {
		return Capture{}, err
	}
	if err := c.addBuffers(ctx, buffers); err != nil {
		return Capture{}, err
	}
	if err := c.checkPinned(pinned); err != nil {
		return Capture{}, err
	}
	return c.result, nil
}

// isWithheld reports whether a file is left out because it has the name of a secret.
func (c *capturer) isWithheld(file string) bool {
	return secret.HasSecretName(file, c.isTracked[file]) && !c.isIncluded[file]
}

func (c *capturer) onFile(file string, info fs.FileInfo) error {
	if c.isWithheld(file) || info.Size() > MaxFileSize {
		return nil
	}
	c.found[file] = info
	c.foundBytes += info.Size()
	if len(c.found) > c.options.maxFiles || c.foundBytes > c.options.maxBytes {
		return fmt.Errorf("%s holds more than %d files or %d GiB: list what is not source in .gitignore",
			c.project.Root, c.options.maxFiles, c.options.maxBytes>>30)
	}
	return nil
}

func (c *capturer) onDropped(file string, entry fs.DirEntry) error {
	if entry.IsDir() && slices.Contains(dependencyFolders, path.Base(file)) {
		c.result.Dependencies = append(c.result.Dependencies, file)
	}
	return nil
}

// storeFiles puts the files that the walk has found in the snapshot. It reads only those that have
// changed since the last capture.
func (c *capturer) storeFiles(ctx context.Context) error {
	snapshot := c.result.Snapshot
	index := loadIndex(c.options.indexPath)
	var changed []string
	for file, info := range c.found {
		if f, ok := index.lookup(file, info); ok {
			snapshot[file] = f
		} else {
			changed = append(changed, file)
		}
	}
	var mu sync.Mutex // guards snapshot
	err := c.project.forEachFile(ctx, c.root, changed, reading, func(dir *os.Root, file string) error {
		f, err := index.lookupOrStore(dir, path.Base(file), file, c.found[file], c.project.Store)
		if isGoneOrDenied(err) {
			return nil
		}
		if err != nil {
			return err
		}
		mu.Lock()
		defer mu.Unlock()
		snapshot[file] = f
		return nil
	})
	if err != nil || c.options.indexPath == "" {
		return err
	}
	index.prune(snapshot)
	return index.save(c.options.indexPath)
}

// isGoneOrDenied reports whether err is of a file that has gone since it was seen, or that we may not read.
func isGoneOrDenied(err error) bool {
	return errors.Is(err, fs.ErrNotExist) || errors.Is(err, fs.ErrPermission)
}

// addBuffers lays the editor's buffers over the snapshot.
func (c *capturer) addBuffers(ctx context.Context, buffers map[string][]byte) error {
	for absolutePath, text := range buffers {
		file, inProject := c.project.Rel(absolutePath)
		if !inProject || !c.takesBuffer(ctx, file) {
			continue
		}
		snapshot, err := c.project.Store.Write(c.result.Snapshot, file, text)
		if err != nil {
			return err
		}
		c.result.Snapshot = snapshot
	}
	return nil
}

// takesBuffer reports whether the walk has taken a file, or would have if it were on disk.
func (c *capturer) takesBuffer(ctx context.Context, file string) bool {
	switch {
	case c.isWithheld(file):
		return false
	case c.result.Snapshot[file].Exists() || c.walker.known[file]:
		return true
	case c.walker.knownOnly || c.walker.isFilteredOut(file, false):
		return false
	}
	return !c.project.excludes(ctx).dropsPath(c.root, file)
}

// checkPinned returns an error for a pinned file that is withheld or cannot be read.
func (c *capturer) checkPinned(pinned []string) error {
	for _, file := range pinned {
		if c.isWithheld(file) {
			return fmt.Errorf(
				"%s is withheld, because its name is that of a secret: name it in shadow.include to use it", file)
		}
		if c.result.Snapshot[file].Exists() {
			continue
		}
		if _, _, err := ReadFile(c.root, file); err != nil {
			return fmt.Errorf("cannot read %s: %w", file, Cause(err))
		}
	}
	return nil
}

// includedFiles returns the files that match a pattern of p.Include, or are in a folder that does.
func (p *Project) includedFiles() (files []string, err error) {
	root, err := os.OpenRoot(p.Root)
	if err != nil {
		return nil, err
	}
	defer root.Close()
	for _, pattern := range p.Include {
		for _, glob := range []string{path.Clean(pattern), path.Join(pattern, "**")} {
			matches, err := doublestar.Glob(root.FS(), glob, doublestar.WithFilesOnly(), doublestar.WithNoFollow())
			if err != nil {
				return nil, fmt.Errorf("shadow.include: %q: %w", pattern, err)
			}
			files = append(files, matches...)
		}
	}
	return files, nil
}

// siblings returns the files that p.Only covers, where the scope is a file with no project around it.
func (p *Project) siblings(root *os.Root) (files []string) {
	if p.Only == nil {
		return nil
	}
	entries, _ := fs.ReadDir(root.FS(), ".") // the walk reports an unreadable root
	for _, entry := range entries {
		if !entry.IsDir() && matchesAny(p.Only, entry.Name()) && len(files) < maxSiblings {
			files = append(files, entry.Name())
		}
	}
	return files
}
