package approvals

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"slices"
	"syscall"
	"unicode/utf8"

	"vouch/shell/shadow"
)

// Content is a file's bytes and mode. Without a mode it is no file.
type Content struct {
	Data []byte
	Mode shadow.Mode
}

// Exists reports whether c is a file.
func (c Content) Exists() bool { return c.Mode != "" }

// Equal reports whether c and other are the same file.
func (c Content) Equal(other Content) bool {
	return c.Mode == other.Mode && bytes.Equal(c.Data, other.Data)
}

// IsText reports whether an editor can hold c in a buffer, and save the same bytes and mode again.
func (c Content) IsText() bool {
	return c.Mode == shadow.Regular && utf8.Valid(c.Data) && !IsBinary(c.Data)
}

// ReadContent returns what is at file. No folder on the way to it may be a link.
func ReadContent(root *os.Root, file string) (Content, error) {
	for dir := path.Dir(file); dir != "."; dir = path.Dir(dir) {
		if _, err := root.Readlink(dir); err == nil {
			return Content{}, fmt.Errorf("cannot write %s: %s is a link", file, dir)
		}
	}
	data, mode, err := shadow.ReadFile(root, file)
	if errors.Is(err, fs.ErrNotExist) {
		return Content{}, nil
	}
	return Content{data, mode}, err
}

// A Write turns one file from one content into another.
type Write struct {
	Path     string
	From, To Content
}

// Stored returns the write as a change, with its contents in store.
func (w Write) Stored(store shadow.Store) (c shadow.Change, err error) {
	c.Path = w.Path
	for file, content := range map[*shadow.File]Content{&c.Old: w.From, &c.New: w.To} {
		if content.Exists() && err == nil {
			file.Mode = content.Mode
			file.Hash, err = store.Put(content.Data)
		}
	}
	return c, err
}

// WriteAll makes all the writes or none. Each file is replaced in one step, and
// only if it still holds what the write starts from.
func WriteAll(root *os.Root, writes []Write) (err error) {
	var made []string // folders and temporary files
	defer func() {
		for _, name := range slices.Backward(made) {
			if err != nil {
				_ = root.Remove(name) // a folder that someone has filled meanwhile stays
			}
		}
	}()
	// What can run out or be refused happens before anything is replaced.
	for _, w := range writes {
		made = append(append(made, missingFolders(root, w.Path)...), temporary(w.Path))
		if err := stage(root, w.Path, w.To); err != nil {
			return err
		}
	}
	for i, w := range writes {
		if err := commit(root, w); err != nil {
			for _, done := range slices.Backward(writes[:i]) {
				err = errors.Join(err, stage(root, done.Path, done.From), commit(root, Write{done.Path, done.To, done.From}))
			}
			return err
		}
	}
	for _, w := range writes {
		// As git does, remove the folders that a deletion leaves empty.
		for dir := path.Dir(w.Path); !w.To.Exists() && dir != "." && root.Remove(dir) == nil; {
			dir = path.Dir(dir)
		}
	}
	return nil
}

func missingFolders(root *os.Root, file string) (dirs []string) {
	for dir := path.Dir(file); dir != "."; dir = path.Dir(dir) {
		if _, err := root.Lstat(dir); errors.Is(err, fs.ErrNotExist) {
			dirs = slices.Insert(dirs, 0, dir)
		}
	}
	return dirs
}

// temporary is the same every time, so a second try clears what a killed one left.
func temporary(file string) string {
	return path.Join(path.Dir(file), ".vouch-tmp-"+shadow.Hash([]byte(file))[:12])
}

func stage(root *os.Root, file string, c Content) error {
	if !c.Exists() {
		return nil
	}
	if err := errors.Join(root.MkdirAll(path.Dir(file), 0o777), root.RemoveAll(temporary(file))); err != nil {
		return err
	}
	if c.Mode == shadow.Link {
		return root.Symlink(string(c.Data), temporary(file))
	}
	perm := fs.FileMode(0o666)
	old, err := root.Lstat(file)
	replaces := err == nil && old.Mode().IsRegular()
	if replaces {
		perm = old.Mode().Perm()
	}
	if c.Mode != shadow.Executable {
		perm &^= 0o111
	} else if perm&0o100 == 0 {
		perm |= perm & 0o444 >> 2
	}
	f, err := root.OpenFile(temporary(file), os.O_WRONLY|os.O_CREATE|os.O_EXCL, perm)
	if err != nil {
		return err
	}
	_, err = f.Write(c.Data)
	if replaces {
		owner := old.Sys().(*syscall.Stat_t)
		_ = f.Chown(int(owner.Uid), int(owner.Gid)) // only root may, and only root needs to
		err = errors.Join(err, f.Chmod(perm))       // past the umask
	}
	return errors.Join(err, f.Sync(), f.Close())
}

func commit(root *os.Root, w Write) error {
	switch now, err := ReadContent(root, w.Path); {
	case err != nil:
		return err
	case !now.Equal(w.From):
		return fmt.Errorf("%s changed while it was being written: apply again", w.Path)
	case !w.To.Exists():
		return root.Remove(w.Path)
	}
	return root.Rename(temporary(w.Path), w.Path)
}
