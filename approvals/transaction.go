package approvals

// This file writes to the user's files, all or nothing.
//
// The work that is most likely to fail, for lack of space or permission, comes first: each new content
// is staged, that is, written to a temporary file and synced. Then come the deletions, and then the renames
// that put the new contents in place, in that order so that a file can take the place of a folder and
// the reverse. Each step first checks that the file still holds what it is to replace. If one fails, the
// steps before it are rolled back.
//
// If the process is killed, each file is left in either its old or its new state. The caller has
// recorded both in the journal, and can finish in either direction with a new transaction.

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"slices"

	"vouch/shell/shadow"
)

// A Transaction is a set of writes to the files of one project. Only one may be committed at a time.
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
	var paths []shadow.Change
	for _, w := range t.Writes {
		paths = append(paths, shadow.Change{Path: w.Path})
	}
	before, err := SurveyFolders(root, paths) // the folders that a rollback must restore
	if err != nil {
		return err
	}
	done, err := t.apply(root)
	if err == nil {
		return nil
	}
	rollback := Transaction{Folders: before.Folders}
	for _, w := range t.Writes {
		if done[w.Path] {
			rollback.Writes = append(rollback.Writes, w.Reversed())
		}
	}
	if _, rollbackErr := rollback.apply(root); rollbackErr != nil {
		return &RollbackError{errors.Join(err, rollbackErr)}
	}
	for _, w := range t.Writes {
		rollback.removeEmptyFolders(root, w.Path)
	}
	return err
}

// RollbackError is the error of a transaction that could be neither finished nor rolled back.
type RollbackError struct{ error }

// apply makes the writes until one fails, and returns the paths of those that it has made.
func (t Transaction) apply(root *os.Root) (done map[string]bool, err error) {
	var replacements, deletions []Write
	for _, w := range t.Writes {
		if w.To.Exists() {
			replacements = append(replacements, w)
		} else {
			deletions = append(deletions, w)
		}
	}
	staged := map[string]string{} // the temporary file for each path that is still to be replaced
	defer func() {
		for _, temporary := range staged {
			_ = root.Remove(temporary) // the next transaction looks for it again
		}
	}()
	for _, w := range replacements {
		staged[w.Path] = stagingPath(root, w.Path)
		if err := stage(root, staged[w.Path], w); err != nil {
			return nil, fmt.Errorf("cannot write %s: %w", w.Path, shadow.Cause(err))
		}
	}

	done = map[string]bool{}
	for _, w := range deletions {
		if err := remove(root, w); err != nil {
			return done, err
		}
		done[w.Path] = true
	}
	if err := t.makeFolders(root); err != nil {
		return done, err
	}
	for _, w := range replacements {
		if err := replace(root, w, staged[w.Path]); err != nil {
			return done, err
		}
		delete(staged, w.Path)
		done[w.Path] = true
	}

	for _, w := range deletions {
		t.removeEmptyFolders(root, w.Path)
	}
	for _, file := range t.Deleted {
		t.removeEmptyFolders(root, file)
	}
	return done, nil
}

// stagingPath returns where to stage a file: in the innermost folder on the way to it that exists.
func stagingPath(root *os.Root, file string) string {
	innermost := "."
	for _, dir := range foldersOf(file) {
		info, err := root.Lstat(dir)
		if err != nil || !info.IsDir() {
			break
		}
		innermost = dir
	}
	return path.Join(innermost, shadow.TemporaryName(file))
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

// stage writes the new content of w to a temporary file, with the metadata of the old file, and syncs it.
func stage(root *os.Root, temporary string, w Write) error {
	if err := shadow.Create(root, temporary, w.To.Data, w.To.Mode); err != nil {
		return err
	}
	if w.To.Mode == shadow.Link {
		return nil
	}
	f, err := root.Open(temporary)
	if err != nil {
		return err
	}
	defer f.Close()
	if w.From.Mode.IsRegular() {
		if err := copyMetadata(root, w.Path, f, w.To.Mode); err != nil {
			return err
		}
	}
	return f.Sync()
}

// checkUnchanged returns an error unless the file holds what the write starts from.
func checkUnchanged(root *os.Root, w Write) error {
	current, err := ReadContent(root, w.Path)
	if err != nil {
		return err
	}
	if !current.Equal(w.From) {
		return fmt.Errorf("%s changed while it was being written: try again", w.Path)
	}
	return nil
}

// remove makes a write that deletes its file.
func remove(root *os.Root, w Write) error {
	if err := checkUnchanged(root, w); err != nil {
		return err
	}
	return root.Remove(w.Path)
}

// replace makes a write whose content has been staged.
func replace(root *os.Root, w Write, temporary string) error {
	if err := checkUnchanged(root, w); err != nil {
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
	if err := makeParents(root, file); err != nil {
		return err
	}
	return removeEmptyTree(root, file)
}

// makeParents makes the missing folders on the way to a path, with the default permissions.
func makeParents(root *os.Root, name string) error {
	for _, dir := range foldersOf(name) {
		if _, err := makeFolder(root, dir, fs.ModePerm); err != nil {
			return err
		}
	}
	return nil
}

// makeFolder makes a folder unless it exists, and reports whether it had to. A link in its place is an error.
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

// makeFolders makes those of t.Folders that are missing.
func (t Transaction) makeFolders(root *os.Root) error {
	for _, f := range t.Folders {
		if err := makeParents(root, f.Path); err != nil {
			return err
		}
		made, err := makeFolder(root, f.Path, f.Perm)
		if err == nil && made {
			err = root.Chmod(f.Path, f.Perm) // Mkdir has applied the umask
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// removeEmptyFolders removes the empty folders on the way to a file, except those in t.Folders.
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
		if stays {
			return
		}
		if err := root.Remove(dir); err != nil {
			return // it is not empty, so neither are those above it
		}
	}
}
