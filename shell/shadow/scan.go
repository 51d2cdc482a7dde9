package shadow

// This file reads a shadow back into a snapshot. The rule is that the snapshot
// is exactly what is in the shadow, or else the difference is named.
//
// Some new paths do not belong in a proposal: ignored files, build products,
// files with the names of secrets, and whatever a snapshot cannot hold. Leaving
// one out must never cost the user a file, so a scan has four steps:
//
//  1. Walk the tree, and set aside each path that does not belong.
//  2. If files have gone, look for them among those paths (moves.go). A file
//     that was moved there is taken after all, or else it is not deleted.
//  3. Keep the base's version of a file that is replaced by something unusable.
//  4. Name what is still set aside.

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"vouch/shell/secret"
)

// Bounds on how much of what is left out is named.
const (
	maxNamedInFolder = 5   // a folder that has more files is named in their place
	maxOmissions     = 100 // for each reason
)

// clockSlack is how far behind the time of day a file system's coarsest clock can be.
const clockSlack = 2 * time.Second

// A scan is one reading of a shadow.
type scan struct {
	*Shadow
	now     Snapshot
	aside   []setAside
	moved   map[string]bool // set aside, and then taken as the target of a move
	kept    map[string]bool // gone or unusable, and kept in its previous version
	omitted []Omission
}

// A setAside is a file or a whole folder that does not belong in the snapshot.
type setAside struct {
	path   string
	isDir  bool
	reason Reason
}

// Scan returns what the shadow holds now, and what is left out of that.
// It returns ErrDamaged if the shadow has been removed from outside.
func (s *Shadow) Scan(ctx context.Context) (Snapshot, []Omission, error) {
	defer func() { s.removed = nil }()
	began := time.Now().Add(-clockSlack)
	sc := &scan{Shadow: s}
	err := sc.run(ctx)
	if errors.Is(err, fs.ErrPermission) {
		err = sc.runWithAccess(ctx)
	}
	// This comes last, since files that vanished during the walk look deleted.
	if !s.IsIntact() {
		return nil, nil, ErrDamaged
	}
	if err != nil {
		return nil, nil, err
	}
	if s.hasLostSinceSettling(sc.now) {
		return nil, nil, ErrDamaged
	}
	s.last = sc.now
	s.absent = sc.kept
	s.scanned = began.UnixNano()
	return sc.now, bounded(sc.omitted), nil
}

func (sc *scan) run(ctx context.Context) error {
	sc.now = make(Snapshot, len(sc.base))
	sc.aside = nil
	sc.kept = map[string]bool{}
	sc.moved = map[string]bool{}
	sc.omitted = nil
	clear(sc.folders)
	sc.noteFolder(".")
	w := walker{root: sc.Root, known: sc.known, strict: true}
	w.visit = sc.visit
	w.dropped = sc.dropped
	w.entered = sc.entered
	if err := w.walk(ctx, sc.project.excludes(ctx), false); err != nil {
		return err
	}
	if err := sc.followMoves(ctx); err != nil {
		return err
	}
	for _, a := range sc.aside {
		if !a.isDir && sc.base[a.path].Exists() && !sc.moved[a.path] {
			sc.keep(a.path, sc.base[a.path])
		}
	}
	for file, mode := range sc.keptModes {
		if sc.now[file].Mode == mode {
			sc.name(file, ResetMode)
		}
	}
	return sc.nameWhatIsAside()
}

// runWithAccess scans a shadow in which a command has taken away the owner's
// permission to read. The permission is given back only for the time of the scan.
func (sc *scan) runWithAccess(ctx context.Context) error {
	var lent []func()
	var unreadable []Omission
	defer func() {
		for _, takeBack := range slices.Backward(lent) {
			takeBack()
		}
	}()
	lend := func(name string, info fs.FileInfo) error {
		needed := fs.FileMode(0o400)
		if info.IsDir() {
			needed = 0o500
		}
		if info.Mode()&needed == needed {
			return nil
		}
		lent = append(lent, func() { _ = sc.Root.Chmod(name, info.Mode()) }) // it may have gone since
		unreadable = append(unreadable, Omission{name, Unreadable})
		return sc.Root.Chmod(name, info.Mode()|needed)
	}
	if err := walkAll(sc.Root, ".", lend); err != nil {
		return err
	}
	err := sc.run(ctx)
	sc.omitted = append(sc.omitted, unreadable...)
	return err
}

func (sc *scan) visit(file string, info fs.FileInfo) error {
	// What the index has was laid there, or an earlier scan has admitted it.
	if f, ok := sc.index.known(file, info); ok && f.Mode != Link {
		sc.now[file] = f
		return nil
	}
	if reason := sc.objection(file, info); reason != "" {
		sc.aside = append(sc.aside, setAside{path: file, reason: reason})
		return nil
	}
	info, err := sc.keepPermissions(file, info)
	if err != nil {
		return err
	}
	return sc.take(file, info)
}

// keepPermissions gives a file of the user's its permissions back if a command has made it anew.
// `git stash` and many formatters do that, and nobody means by it to open a private file to others.
func (sc *scan) keepPermissions(file string, info fs.FileInfo) (fs.FileInfo, error) {
	old := sc.previous(file).Mode
	now := ModeOf(info.Mode())
	isUsual := now == NewFileMode() || now == ModeOf(NewFolderPerm())
	if !sc.base[file].Exists() || old == now || old.Git() != now.Git() || !isUsual {
		return info, nil
	}
	// chmod leaves the inode and the time of modification alone.
	before, seen := sc.stamps[file], stampOf(info)
	if before.Inode == seen.Inode && before.Modified == seen.Modified || sc.isMovedHere(file, info) {
		return info, nil
	}
	if err := sc.Root.Chmod(file, old.Perm()); err != nil {
		return nil, err
	}
	sc.keptModes[file] = old
	return sc.Root.Lstat(file)
}

// isMovedHere reports whether a file is one that was last seen at another path.
func (sc *scan) isMovedHere(file string, info fs.FileInfo) bool {
	now := stampOf(info)
	for other, seen := range sc.stamps {
		if other != file && seen.Inode == now.Inode && seen.Modified == now.Modified {
			return true
		}
	}
	return false
}

// take puts a file in the snapshot.
func (sc *scan) take(file string, info fs.FileInfo) error {
	f, err := sc.index.file(sc.Root, file, file, info, sc.project.Store)
	if err != nil {
		return err
	}
	sc.now[file] = f
	sc.stamps[file] = stampOf(info)
	return nil
}

// objection returns the reason to leave out a file that no ignore rule drops, or "".
func (sc *scan) objection(file string, info fs.FileInfo) Reason {
	isNew := !sc.base[file].Exists() && !sc.last[file].Exists()
	switch {
	case info.Size() > MaxFileSize:
		return TooLarge
	case info.Mode()&fs.ModeSymlink != 0 && sc.isNewLinkOut(file):
		return LeadsOut
	case isNew && secret.HasSecretName(file, true):
		return SecretName
	case isNew && isProgram(sc.Root, file, info):
		return Product
	}
	return ""
}

// isNewLinkOut reports whether a link leads out of the project, and is not one that the user has there.
func (sc *scan) isNewLinkOut(file string) bool {
	target, _ := sc.Root.Readlink(file) // taking the file reports an error
	link := File{Hash([]byte(target)), Link}
	if link == sc.base[file] || link == sc.last[file] {
		return false
	}
	return path.IsAbs(target) || !filepath.IsLocal(path.Join(path.Dir(file), target))
}

// isProgram reports whether file is a compiled program, which has no telling name.
func isProgram(root *os.Root, file string, info fs.FileInfo) bool {
	if !info.Mode().IsRegular() || info.Mode()&0o100 == 0 {
		return false
	}
	f, err := root.OpenFile(file, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return false // taking the file reports the error
	}
	defer f.Close()
	magic := []byte("\x7fELF")
	head, _ := io.ReadAll(io.LimitReader(f, int64(len(magic))))
	return bytes.Equal(head, magic)
}

func (sc *scan) dropped(file string, entry fs.DirEntry) error {
	reason := Ignored
	switch {
	case isGit(entry.Name()) && !entry.IsDir():
		return nil // it is ours, and names the shadow's own repository
	case isGit(entry.Name()):
		reason = InGit
	case isSpecial(entry.Type()):
		reason = Special
	case isProduct(sc.Root, file, entry.IsDir()):
		reason = Product
	}
	sc.aside = append(sc.aside, setAside{file, entry.IsDir(), reason})
	return nil
}

// entered notes what a snapshot cannot say of a folder.
func (sc *scan) entered(dir string, info fs.FileInfo, entries int) error {
	sc.folders[dir] = settledStamp(info)
	switch {
	case entries == 0 && !sc.known[dir] && holds(sc.project.Root, dir):
		// The user has it too, as with a submodule that is not checked out.
	case entries == 0:
		sc.name(dir+"/", EmptyFolder)
	case info.Mode().Perm() != NewFolderPerm():
		sc.name(dir+"/", FolderMode)
	}
	return nil
}

// previous returns the version of a file that the last scan saw, or else the one that was laid.
func (sc *scan) previous(file string) File { return cmp.Or(sc.last[file], sc.base[file]) }

// keep puts an earlier version of a file in the snapshot. A path cannot be a
// file and a folder at once, so whatever has taken its place is left out.
func (sc *scan) keep(file string, version File) {
	displaced := map[string]bool{}
	for _, other := range sc.now.Clashes(file) {
		displaced[sc.now[other].Hash] = true
		delete(sc.now, other)
		sc.name(other, InTheWay)
	}
	sc.now[file] = version
	sc.kept[file] = true
	if len(displaced) == 0 {
		return
	}
	// What is now left out may itself have been moved there.
	for _, source := range sc.base.Paths() {
		if displaced[sc.base[source].Hash] {
			sc.keepSource(source)
		}
	}
}

// keepSource takes back the deletion of a file that was moved to a place that is left out.
func (sc *scan) keepSource(file string) {
	if !sc.now[file].Exists() && !sc.kept[file] {
		sc.keep(file, sc.previous(file))
		sc.name(file, NotDeleted)
	}
}

var errEnough = errors.New("enough files have been seen")

func (sc *scan) nameWhatIsAside() error {
	for _, a := range sc.aside {
		if !a.isDir {
			if !sc.moved[a.path] {
				sc.name(a.path, a.reason)
			}
			continue
		}
		var files []string
		err := walkAll(sc.Root, a.path, func(file string, info fs.FileInfo) error {
			if !info.IsDir() && !sc.now[file].Exists() {
				files = append(files, file)
			}
			if len(files) > maxNamedInFolder {
				return errEnough
			}
			return nil
		})
		isLarge := errors.Is(err, errEnough)
		if err != nil && !isLarge {
			return err
		}
		// An empty one is not named: mounting a dependency folder leaves one.
		if isLarge || len(files) > 0 && a.reason != Ignored {
			files = []string{a.path + "/"}
		}
		for _, file := range files {
			sc.name(file, a.reason)
		}
	}
	return nil
}

func (sc *scan) name(file string, reason Reason) {
	sc.omitted = append(sc.omitted, Omission{file, reason})
}

// bounded returns omissions in order, and no more of them than a reader can use.
func bounded(all []Omission) (kept []Omission) {
	slices.SortFunc(all, func(a, b Omission) int { return strings.Compare(a.Path, b.Path) })
	counts := map[Reason]int{}
	for _, o := range all {
		counts[o.Reason]++
		if counts[o.Reason] <= maxOmissions {
			kept = append(kept, o)
		}
	}
	for _, reason := range slices.Sorted(maps.Keys(counts)) {
		if counts[reason] > maxOmissions {
			kept = append(kept, Omission{"and more", reason})
		}
	}
	return kept
}
