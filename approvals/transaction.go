package approvals

// This file writes to the user's files, all or nothing.
//
// Whatever can run out or be refused comes first: each new content is written
// to a temporary file and synced. Then come the deletions, and then the renames
// that put the new contents in place, in that order so that a file can take the
// place of a folder and the reverse. Each step first checks that the file still
// holds what it is to replace. If one fails, the steps before it are taken back.
//
// A kill can stop that at any point, but leaves each file in its old or its new
// state. The caller has journalled both, and finishes in either direction with a
// new transaction.

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"slices"

	"vouch/shell/shadow"
)

// A Transaction is writes to the files of one project. Only one may be committed at a time.
type Transaction struct {
	Writes []Write
	// Folders exist afterwards, and get these permissions if they must be made.
	// Any other folder that a deletion leaves empty is removed, as git does.
	Folders []Folder
	// Deleted are files that are gone already, and whose folders are treated in the same way.
	Deleted []string
}

// Commit makes all the writes or none.
func (t Transaction) Commit(root *os.Root) error {
	var places []shadow.Change
	for _, w := range t.Writes {
		places = append(places, shadow.Change{Path: w.Path})
	}
	before, err := Look(root, places)
	if err != nil {
		return err
	}
	done, err := t.try(root)
	if err == nil {
		return nil
	}
	back := Transaction{Folders: before.Folders}
	for _, w := range t.Writes {
		if done[w.Path] {
			back.Writes = append(back.Writes, w.Reversed())
		}
	}
	if _, backErr := back.try(root); backErr != nil {
		return &HalfDone{errors.Join(err, backErr)}
	}
	for _, w := range t.Writes {
		back.removeEmptyFolders(root, w.Path)
	}
	return err
}

// HalfDone is the error of a transaction that could be neither finished nor taken back.
type HalfDone struct{ error }

// try makes the writes until one fails, and returns the paths of those that it has made.
func (t Transaction) try(root *os.Root) (done map[string]bool, err error) {
	staged := map[string]string{}
	defer func() {
		for _, temporary := range staged {
			_ = root.Remove(temporary) // the next transaction looks for it again
		}
	}()
	for _, w := range t.Writes {
		if w.To.Exists() {
			staged[w.Path] = temporaryFor(root, w.Path)
			if err := stage(root, staged[w.Path], w); err != nil {
				return nil, fmt.Errorf("cannot write %s: %w", w.Path, shadow.Cause(err))
			}
		}
	}
	done = map[string]bool{}
	for _, w := range t.Writes {
		if !w.To.Exists() {
			if err := remove(root, w); err != nil {
				return done, err
			}
			done[w.Path] = true
		}
	}
	if err := t.makeFolders(root); err != nil {
		return done, err
	}
	for _, w := range t.Writes {
		if w.To.Exists() {
			if err := replace(root, w, staged[w.Path]); err != nil {
				return done, err
			}
			delete(staged, w.Path)
			done[w.Path] = true
		}
	}
	for _, w := range t.Writes {
		if !w.To.Exists() {
			t.removeEmptyFolders(root, w.Path)
		}
	}
	for _, file := range t.Deleted {
		t.removeEmptyFolders(root, file)
	}
	return done, nil
}

// temporaryFor returns where to stage a file: in the innermost folder on the way to it that exists.
func temporaryFor(root *os.Root, file string) string {
	home := "."
	for _, dir := range foldersOf(file) {
		info, err := root.Lstat(dir)
		if err != nil || !info.IsDir() {
			break
		}
		home = dir
	}
	return path.Join(home, shadow.TemporaryName(file))
}

// RemoveTemporaries removes what a killed transaction may have left for these files.
func RemoveTemporaries(root *os.Root, changes []shadow.Change) {
	for _, c := range changes {
		name := shadow.TemporaryName(c.Path)
		for _, dir := range append(foldersOf(c.Path), ".") {
			_ = root.Remove(path.Join(dir, name)) // there is rarely one
		}
	}
}

func stage(root *os.Root, temporary string, w Write) error {
	if err := shadow.Create(root, temporary, w.To.Data, w.To.Mode); err != nil || w.To.Mode == shadow.Link {
		return err
	}
	f, err := root.Open(temporary)
	if err != nil {
		return err
	}
	defer f.Close()
	if w.From.Mode.IsRegular() {
		if err := inherit(root, w.Path, f, w.To.Mode); err != nil {
			return err
		}
	}
	return f.Sync()
}

// expect returns an error unless the file holds what the write starts from.
func expect(root *os.Root, w Write) error {
	now, err := ReadContent(root, w.Path)
	if err == nil && !now.Equal(w.From) {
		return fmt.Errorf("%s changed while it was being written: try again", w.Path)
	}
	return err
}

func remove(root *os.Root, w Write) error {
	if err := expect(root, w); err != nil {
		return err
	}
	return root.Remove(w.Path)
}

func replace(root *os.Root, w Write, temporary string) error {
	if err := expect(root, w); err != nil {
		return err
	}
	if !w.From.Exists() {
		if err := makeWayFor(root, w.Path); err != nil {
			return err
		}
	}
	return root.Rename(temporary, w.Path)
}

// makeWayFor makes the folders on the way to a new file, and removes any empty ones in its place.
func makeWayFor(root *os.Root, file string) error {
	for _, dir := range foldersOf(file) {
		if _, err := makeFolder(root, dir, 0o777); err != nil {
			return err
		}
	}
	return removeEmptyTree(root, file)
}

// makeFolder reports whether it had to make the folder. A link in its place is an error.
func makeFolder(root *os.Root, dir string, perm fs.FileMode) (bool, error) {
	info, err := root.Lstat(dir)
	if errors.Is(err, fs.ErrNotExist) {
		return true, root.Mkdir(dir, perm.Perm())
	}
	if err == nil && !info.IsDir() {
		return false, fmt.Errorf("%s is not a folder", dir)
	}
	return false, err
}

// removeEmptyTree removes a folder that holds only folders. It fails at any file.
func removeEmptyTree(root *os.Root, dir string) error {
	info, err := root.Lstat(dir)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err != nil {
		return err
	}
	if !info.IsDir() {
		return fmt.Errorf("%s is in the way: move it, and try again", dir)
	}
	entries, err := shadow.ReadDir(root, dir)
	if err != nil {
		return err
	}
	for _, entry := range entries {
		if err := removeEmptyTree(root, path.Join(dir, entry.Name())); err != nil {
			return err
		}
	}
	return root.Remove(dir)
}

func (t Transaction) makeFolders(root *os.Root) error {
	for _, f := range t.Folders {
		for _, parent := range foldersOf(f.Path) {
			if _, err := makeFolder(root, parent, 0o777); err != nil {
				return err
			}
		}
		made, err := makeFolder(root, f.Path, f.Perm)
		if err == nil && made {
			err = root.Chmod(f.Path, f.Perm) // past the umask
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// removeEmptyFolders removes the empty folders on the way to a file, but for those that are to stay.
func (t Transaction) removeEmptyFolders(root *os.Root, file string) {
	var dirs []string
	for _, dir := range foldersOf(file) {
		info, err := root.Lstat(dir)
		if err != nil || !info.IsDir() {
			break // a file or a link has taken its place
		}
		dirs = append(dirs, dir)
	}
	for _, dir := range slices.Backward(dirs) {
		stays := slices.ContainsFunc(t.Folders, func(f Folder) bool { return f.Path == dir })
		if stays || root.Remove(dir) != nil {
			return
		}
	}
}
