package shadow

// This file reads a shadow back into a snapshot. The rule is that the snapshot
// is exactly what is in the shadow, or else the difference is reported.
//
// Some new paths do not belong in a proposal: ignored files, build products,
// files with the names of secrets, and whatever a snapshot cannot hold. Leaving
// one out must never cost the user a file, so a scan has four steps:
//
//  1. Walk the tree, and set aside each path that does not belong.
//  2. If files have gone, look for them among those paths (moves.go). A file
//     that was moved there is taken after all, or else it is not deleted.
//  3. Keep the base's version of a file that is replaced by something unusable.
//  4. Report what is still set aside, as omissions.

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

// Limits on how much of what is left out is reported.
const (
	maxNamedInFolder = 5   // a folder that has more files is reported in their place
	maxOmissions     = 100 // for each reason
)

// A scan is one reading of a shadow.
type scan struct {
	*Shadow
	now     Snapshot // the result so far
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
	defer func() { s.removedByCommands = nil }() // what RecordDeletions has found holds for one scan
	began := time.Now().Add(-coarseClockStep)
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
	s.lastScanBegan = began.UnixNano()
	return sc.now, limitOmissions(sc.omitted), nil
}

// run takes the four steps of a scan. It starts from nothing, so it can be called again after an error.
func (sc *scan) run(ctx context.Context) error {
	sc.now = make(Snapshot, len(sc.base))
	sc.aside = nil
	sc.kept = map[string]bool{}
	sc.moved = map[string]bool{}
	sc.omitted = nil
	clear(sc.folderStamps)
	sc.stampFolder(".")
	w := walker{
		root:      sc.Root,
		known:     sc.known,
		strict:    true,
		onFile:    sc.onFile,
		onDropped: sc.onDropped,
		onFolder:  sc.onFolder,
	}
	if err := w.walk(ctx, sc.project.excludes(ctx)); err != nil {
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
	for file, mode := range sc.restoredModes {
		if sc.now[file].Mode == mode {
			sc.omit(file, ResetMode)
		}
	}
	return sc.reportSetAside()
}

// runWithAccess scans a shadow in which a command has taken away the owner's
// permission to read. The permission is given back only for the time of the scan.
func (sc *scan) runWithAccess(ctx context.Context) error {
	var restores []func()
	defer func() {
		// Backwards, so that a folder can still be entered while the files in it are restored.
		for _, restore := range slices.Backward(restores) {
			restore()
		}
	}()
	var unreadable []Omission
	makeReadable := func(name string, info fs.FileInfo) error {
		needed := fs.FileMode(ownerRead)
		if info.IsDir() {
			needed |= ownerExecute
		}
		if info.Mode()&needed == needed {
			return nil
		}
		restores = append(restores, func() { _ = sc.Root.Chmod(name, info.Mode()) }) // it may have gone since
		unreadable = append(unreadable, Omission{Path: name, Reason: Unreadable})
		return sc.Root.Chmod(name, info.Mode()|needed)
	}
	if err := walkAll(sc.Root, ".", makeReadable); err != nil {
		return err
	}
	err := sc.run(ctx)
	sc.omitted = append(sc.omitted, unreadable...)
	return err
}

// onFile takes or sets aside a file that no ignore rule drops.
func (sc *scan) onFile(file string, info fs.FileInfo) error {
	// A file that the index has is from the base, or an earlier scan has admitted it.
	if f, ok := sc.index.lookup(file, info); ok && f.Mode != Link {
		sc.now[file] = f
		return nil
	}
	if reason := sc.reasonToSetAside(file, info); reason != "" {
		sc.aside = append(sc.aside, setAside{path: file, reason: reason})
		return nil
	}
	info, err := sc.restorePermissions(file, info)
	if err != nil {
		return err
	}
	return sc.take(file, info)
}

// restorePermissions gives a file of the user's its permissions back if a command has recreated it with
// the default ones, and returns its new info. `git stash` and many formatters do that, and nobody means
// by it to open a private file to others.
func (sc *scan) restorePermissions(file string, info fs.FileInfo) (fs.FileInfo, error) {
	old := sc.previous(file).Mode
	now := ModeOf(info.Mode())
	if !sc.base[file].Exists() || !isResetToDefault(old, now) {
		return info, nil
	}
	wasRecreated := !sc.stamps[file].isSameFile(stampOf(info)) // and not just given to chmod
	if !wasRecreated || sc.isMovedHere(file, info) {
		return info, nil
	}
	if err := sc.Root.Chmod(file, old.Perm()); err != nil {
		return nil, err
	}
	sc.restoredModes[file] = old
	return sc.Root.Lstat(file)
}

// isResetToDefault reports whether a mode has changed to what the umask gives, in a way that git would not see.
func isResetToDefault(old, now Mode) bool {
	newExecutableMode := ModeOf(NewFolderPerm())
	isDefault := now == NewFileMode() || now == newExecutableMode
	return old != now && isDefault && old.Git() == now.Git()
}

// isMovedHere reports whether a file is one that was last seen at another path.
func (sc *scan) isMovedHere(file string, info fs.FileInfo) bool {
	now := stampOf(info)
	for other, seen := range sc.stamps {
		if other != file && seen.isSameFile(now) {
			return true
		}
	}
	return false
}

// take puts a file in the snapshot.
func (sc *scan) take(file string, info fs.FileInfo) error {
	f, err := sc.index.lookupOrStore(sc.Root, file, file, info, sc.project.Store)
	if err != nil {
		return err
	}
	sc.now[file] = f
	sc.stamps[file] = stampOf(info)
	return nil
}

// reasonToSetAside returns the reason to leave out a file that no ignore rule drops, or "".
func (sc *scan) reasonToSetAside(file string, info fs.FileInfo) Reason {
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
	link := File{Hash: Hash([]byte(target)), Mode: Link}
	if link == sc.base[file] || link == sc.last[file] {
		return false
	}
	return path.IsAbs(target) || !filepath.IsLocal(path.Join(path.Dir(file), target))
}

// isProgram reports whether file is an ELF executable: a build product that its name does not give away.
func isProgram(root *os.Root, file string, info fs.FileInfo) bool {
	if !info.Mode().IsRegular() || info.Mode()&ownerExecute == 0 {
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

// onDropped sets aside a path that the walker has dropped, and works out why it has.
func (sc *scan) onDropped(file string, entry fs.DirEntry) error {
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
	sc.aside = append(sc.aside, setAside{path: file, isDir: entry.IsDir(), reason: reason})
	return nil
}

// onFolder reports what a snapshot cannot hold of a folder: that it is empty, or has unusual permissions.
func (sc *scan) onFolder(dir string, info fs.FileInfo, entries int) error {
	sc.folderStamps[dir] = reliableStamp(info)
	switch {
	case entries == 0 && !sc.known[dir] && containsAny(sc.project.Root, dir):
		// The user has it too, as with a submodule that is not checked out.
	case entries == 0:
		sc.omit(dir+"/", EmptyFolder)
	case info.Mode().Perm() != NewFolderPerm():
		sc.omit(dir+"/", FolderMode)
	}
	return nil
}

// previous returns the version of a file that the last scan saw, or else the base's.
func (sc *scan) previous(file string) File {
	return cmp.Or(sc.last[file], sc.base[file])
}

// keep puts an earlier version of a file in the snapshot. A path cannot be a
// file and a folder at once, so whatever has taken its place is left out.
func (sc *scan) keep(file string, version File) {
	displaced := map[string]bool{} // by hash
	for _, other := range sc.now.Clashes(file) {
		displaced[sc.now[other].Hash] = true
		delete(sc.now, other)
		sc.omit(other, InTheWay)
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

// keepSource undoes the deletion of a file that was moved to a place that is left out.
func (sc *scan) keepSource(file string) {
	if !sc.now[file].Exists() && !sc.kept[file] {
		sc.keep(file, sc.previous(file))
		sc.omit(file, NotDeleted)
	}
}

// reportSetAside reports the paths that have been set aside and not taken after all.
func (sc *scan) reportSetAside() error {
	for _, a := range sc.aside {
		switch {
		case a.isDir:
			if err := sc.reportFolder(a.path, a.reason); err != nil {
				return err
			}
		case !sc.moved[a.path]:
			sc.omit(a.path, a.reason)
		}
	}
	return nil
}

// errEnough stops a walk early.
var errEnough = errors.New("enough files have been seen")

// reportFolder reports a folder that has been set aside: by its files if it is ignored and has only a
// few, and otherwise as a whole.
func (sc *scan) reportFolder(dir string, reason Reason) error {
	var files []string
	err := walkAll(sc.Root, dir, func(file string, info fs.FileInfo) error {
		if !info.IsDir() && !sc.now[file].Exists() {
			files = append(files, file)
		}
		if len(files) > maxNamedInFolder {
			return errEnough
		}
		return nil
	})
	if err != nil && !errors.Is(err, errEnough) {
		return err
	}
	switch {
	case len(files) == 0:
		// Mounting a dependency folder leaves an empty one, which is not worth reporting.
	case len(files) > maxNamedInFolder || reason != Ignored:
		sc.omit(dir+"/", reason)
	default:
		for _, file := range files {
			sc.omit(file, reason)
		}
	}
	return nil
}

// omit reports that something about a path is not in the snapshot.
func (sc *scan) omit(file string, reason Reason) {
	sc.omitted = append(sc.omitted, Omission{Path: file, Reason: reason})
}

// limitOmissions sorts omissions by path, and keeps at most maxOmissions for each reason.
func limitOmissions(all []Omission) (kept []Omission) {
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
			kept = append(kept, Omission{Path: "and more", Reason: reason})
		}
	}
	return kept
}
