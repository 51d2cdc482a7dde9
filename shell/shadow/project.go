package shadow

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

// A Project is a Scope with a place to keep its snapshots and shadows.
type Project struct {
	Scope
	Store   Store
	Cache   string   // a folder for its shadows and caches
	Include []string // patterns for ignored or secret files that snapshots hold anyway
	// Progress, if set, is told how work on many files is going.
	Progress func(string)
	// Glances says that its snapshots are glances. They get shadows of their own, since laying one would empty a whole one.
	Glances bool

	state    string
	ignoring sync.Once
	ignored  rules
	own      []string // our folders, which a project may happen to contain
}

// Open returns the project of scope, which keeps contents under stateDir and
// shadows under cacheDir.
func Open(scope Scope, stateDir, cacheDir string) *Project {
	key := Hash([]byte(scope.Root))[:16]
	state := filepath.Join(stateDir, "projects", key)
	return &Project{
		Scope: scope, Store: Store{filepath.Join(state, "objects")}, Cache: filepath.Join(cacheDir, "projects", key),
		state: state, own: []string{stateDir, cacheDir},
	}
}

// A Capture is a snapshot of the project, with what was seen and left out.
type Capture struct {
	Snapshot Snapshot
	// Dependencies are folders such as node_modules, to be mounted and not copied.
	Dependencies []string
}

// Capture takes a snapshot of the disk with buffers, by absolute path, laid over
// it. The pinned files are those that the user pointed at: they are included
// even if ignored, and it is an error if they cannot be.
func (p *Project) Capture(ctx context.Context, buffers map[string][]byte, pinned ...string) (Capture, error) {
	included, err := p.included()
	if err != nil {
		return Capture{}, err
	}
	return p.capture(ctx, buffers, pinned, survey{tracked: p.tracked(ctx), included: included, index: filepath.Join(p.state, "index"), maxFiles: maxFiles, maxBytes: maxBytes})
}

// A survey is how far a capture goes.
type survey struct {
	wants              Filter // nil for everything
	tracked, included  []string
	index              string // the file that remembers hashes, if any
	maxFiles, maxBytes int64
}

func (p *Project) capture(ctx context.Context, buffers map[string][]byte, pinned []string, s survey) (Capture, error) {
	root, err := os.OpenRoot(p.Root)
	if err != nil {
		return Capture{}, err
	}
	defer root.Close()
	tracked, chosen := withFolders(s.tracked), withFolders(s.included)
	withheld := func(file string) bool { return secret.HasSecretName(file, tracked[file]) && !chosen[file] }

	c := Capture{Snapshot: Snapshot{}}
	found, size := map[string]fs.FileInfo{}, int64(0)
	w := walker{root: root, wants: s.wants, known: withFolders(slices.Concat(s.tracked, s.included, pinned, p.siblings(root)))}
	w.visit = func(file string, info fs.FileInfo) error {
		if withheld(file) || info.Size() > MaxFileSize {
			return nil
		}
		found[file] = info
		if size += info.Size(); int64(len(found)) > s.maxFiles || size > s.maxBytes {
			return fmt.Errorf("%s holds more than %d files or %d GiB: list what is not source in .gitignore", p.Root, s.maxFiles, s.maxBytes>>30)
		}
		return nil
	}
	w.dropped = func(file string, entry fs.DirEntry) error {
		if entry.IsDir() && slices.Contains(dependencyFolders, path.Base(file)) {
			c.Dependencies = append(c.Dependencies, file)
		}
		return nil
	}
	excludes := p.excludes(ctx)
	if err := w.walk(ctx, excludes, p.Only != nil); err != nil {
		return Capture{}, fmt.Errorf("cannot copy the project: %w", err)
	}
	if err := p.store(ctx, root, s.index, found, c.Snapshot); err != nil {
		return Capture{}, err
	}

	for abs, text := range buffers {
		file, ok := p.Rel(abs)
		if !ok || withheld(file) || !c.Snapshot[file].Exists() && !w.known[file] && (p.Only != nil || w.skips(file, false) || excludes.dropsPath(root, file)) {
			continue
		}
		if c.Snapshot, err = p.Store.Write(c.Snapshot, file, text); err != nil {
			return Capture{}, err
		}
	}
	for _, file := range pinned {
		if withheld(file) {
			return Capture{}, fmt.Errorf("%s is withheld, because its name is that of a secret: name it in shadow.include to use it", file)
		}
		if !c.Snapshot[file].Exists() {
			if _, _, err := ReadFile(root, file); err != nil {
				return Capture{}, fmt.Errorf("cannot read %s: %w", file, Cause(err))
			}
		}
	}
	return c, nil
}

// WhyLeftOut says why a file of the user's is not in a snapshot, and what they can do about it.
func (p *Project) WhyLeftOut(ctx context.Context, file string) string {
	root, err := os.OpenRoot(p.Root)
	if err != nil {
		return err.Error()
	}
	defer root.Close()
	if secret.HasSecretName(file, false) {
		return "it has the name of a secret. shadow.include lets it in"
	}
	if p.excludes(ctx).dropsPath(root, file) {
		return "it is ignored. shadow.include lets it in"
	}
	if _, _, err := ReadFile(root, file); err != nil {
		return Cause(err).Error()
	}
	return "the run's copy of the project was taken without it. A new run takes a new copy"
}

// Cause returns a file operation's error without its paths, which may be ours and not the user's.
func Cause(err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return pathErr.Err
	}
	if linkErr, ok := errors.AsType[*os.LinkError](err); ok {
		return linkErr.Err
	}
	return err
}

// store reads the files that have changed since the last capture.
func (p *Project) store(ctx context.Context, root *os.Root, indexPath string, found map[string]fs.FileInfo, into Snapshot) error {
	x := loadIndex(indexPath)
	var unknown []string
	for file, info := range found {
		if f, ok := x.known(file, info); ok {
			into[file] = f
		} else {
			unknown = append(unknown, file)
		}
	}
	var mu sync.Mutex
	err := p.inFolders(ctx, root, unknown, false, "reading", func(dir *os.Root, file string) error {
		f, err := x.file(dir, path.Base(file), file, found[file], p.Store)
		mu.Lock()
		defer mu.Unlock()
		if err == nil {
			into[file] = f
		} else if isGone(err) {
			return nil
		}
		return err
	})
	if x.keep(into); err != nil || indexPath == "" {
		return err
	}
	return x.save(indexPath)
}

// isGone reports whether err is of a file that has gone since it was seen, or is not ours to read.
func isGone(err error) bool {
	return errors.Is(err, fs.ErrNotExist) || errors.Is(err, fs.ErrPermission)
}

func (p *Project) included() (files []string, err error) {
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
