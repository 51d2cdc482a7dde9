package workspace

// This file moves whole folders into and out of the scratch folder.

import (
	"errors"
	"io/fs"
	"os"
	"path"
	"strings"

	"vouch/shell/shadow"
)

// UsualMode is the permissions of a file that PutFolder writes.
const UsualMode fs.FileMode = 0o644

// A FolderFile is a file that GetFolder has read.
type FolderFile struct {
	// Content is the target, for a link.
	Content []byte
	// Mode is UsualMode for a folder.
	Mode fs.FileMode
}

// PutFolder makes a folder in the scratch folder hold these files and no others. A name that
// ends in a slash is an empty folder. The folder itself is kept, so a command may be running in it.
func (w *Workspace) PutFolder(dir string, files map[string]string) error {
	root, err := os.OpenRoot(w.shadow.Scratch)
	if err != nil {
		return err
	}
	defer root.Close()
	if err := empty(root, dir); err != nil {
		return err
	}
	for name, content := range files {
		file := path.Join(dir, name)
		if strings.HasSuffix(name, "/") {
			err = root.MkdirAll(file, 0o755)
		} else {
			err = errors.Join(root.MkdirAll(path.Dir(file), 0o755), root.WriteFile(file, []byte(content), UsualMode))
			err = errors.Join(err, root.Chmod(file, UsualMode))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// empty makes dir an empty folder, whatever a command has done to it.
func empty(root *os.Root, dir string) error {
	if info, err := root.Lstat(dir); err != nil || !info.IsDir() {
		_ = root.Remove(dir) // there may be nothing
		return root.Mkdir(dir, 0o700)
	}
	_ = root.Chmod(dir, 0o700) // if it is still closed, that shows next
	entries, err := shadow.ReadDir(root, dir)
	for _, entry := range entries {
		name := path.Join(dir, entry.Name())
		if entry.IsDir() {
			err = errors.Join(err, empty(root, name))
		}
		err = errors.Join(err, root.Remove(name))
	}
	return err
}

// GetFolder returns the files and the empty folders below a folder in the scratch folder, named as PutFolder
// takes them. It returns false if that is gone, or holds more than so many entries or bytes. It follows no link.
func (w *Workspace) GetFolder(dir string, maxEntries, maxBytes int) (map[string]FolderFile, bool) {
	root, err := os.OpenRoot(w.shadow.Scratch)
	if err != nil {
		return nil, false
	}
	defer root.Close()
	r := folderReader{root: root, top: dir, files: map[string]FolderFile{}, entries: maxEntries, bytes: maxBytes}
	info, err := root.Lstat(dir)
	return r.files, err == nil && info.IsDir() && r.read("")
}

type folderReader struct {
	root  *os.Root
	top   string
	files map[string]FolderFile
	// So many more entries and bytes may be read.
	entries, bytes int
}

// read adds the contents of a folder, whose name is empty or ends in a slash.
func (r *folderReader) read(dir string) bool {
	entries, err := shadow.ReadDir(r.root, path.Join(r.top, dir))
	if r.entries -= len(entries); err != nil || r.entries < 0 {
		return false
	}
	if len(entries) == 0 && dir != "" {
		r.files[dir] = FolderFile{Mode: UsualMode}
	}
	for _, entry := range entries {
		name := dir + entry.Name()
		if entry.IsDir() && !r.read(name+"/") || !entry.IsDir() && !r.readFile(name) {
			return false
		}
	}
	return true
}

func (r *folderReader) readFile(name string) bool {
	file := path.Join(r.top, name)
	info, err := r.root.Lstat(file)
	if err != nil {
		return false
	}
	if r.bytes -= int(info.Size()); r.bytes < 0 {
		return false
	}
	content, _, _ := shadow.ReadFile(r.root, file) // a pipe or a closed file shows in its mode
	r.files[name] = FolderFile{Content: content, Mode: info.Mode()}
	return true
}
