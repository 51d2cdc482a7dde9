package approvals

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
	"path"
	"slices"
	"unicode/utf8"

	"vouch/shell/shadow"
)

// Content is a file's bytes and mode. The zero Content stands for a file that does not exist.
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

// IsUTF8 reports whether c is a text file in valid UTF-8, so that an editor's text of it equals its bytes.
func (c Content) IsUTF8() bool {
	return c.Mode.IsRegular() && utf8.Valid(c.Data) && !IsBinary(c.Data)
}

// ReadContent returns the file or the link at a path. There is none if the path
// is a folder, or if something on the way to it is not: a link is never followed.
// A file that cannot be read is an error.
func ReadContent(root *os.Root, file string) (Content, error) {
	for _, name := range append(foldersOf(file), file) {
		info, err := root.Lstat(name)
		if errors.Is(err, fs.ErrNotExist) {
			return Content{}, nil
		}
		if err != nil {
			return Content{}, err
		}
		mustBeFolder := name != file
		if info.IsDir() != mustBeFolder {
			return Content{}, nil
		}
	}
	data, mode, err := shadow.ReadFile(root, file)
	return Content{data, mode}, err
}

// foldersOf returns the folders on the way to a file, the outermost first.
func foldersOf(file string) (dirs []string) {
	for dir := path.Dir(file); dir != "."; dir = path.Dir(dir) {
		dirs = append(dirs, dir)
	}
	slices.Reverse(dirs)
	return dirs
}

// A Write turns one file from one content into another.
type Write struct {
	Path     string
	From, To Content
}

// Reversed returns the write that undoes w.
func (w Write) Reversed() Write {
	return Write{Path: w.Path, From: w.To, To: w.From}
}

// Stored returns the write as a change, with its contents in store.
func (w Write) Stored(store shadow.Store) (shadow.Change, error) {
	old, oldErr := w.From.stored(store)
	written, newErr := w.To.stored(store)
	return shadow.Change{Path: w.Path, Old: old, New: written}, errors.Join(oldErr, newErr)
}

func (c Content) stored(store shadow.Store) (shadow.File, error) {
	if !c.Exists() {
		return shadow.File{}, nil
	}
	hash, err := store.Put(c.Data)
	return shadow.File{Hash: hash, Mode: c.Mode}, err
}
