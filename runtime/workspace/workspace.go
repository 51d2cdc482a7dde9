// Package workspace lays a snapshot out where commands can run. It is the only way to files and
// processes for checks, drivers and the model's tools.
//
// Its callers name files relative to the project or to a scratch folder, and talk to processes over
// standard streams. The absolute paths that it returns are for use in commands: a caller never opens
// one, so nothing above this package depends on which machine the commands run on. The one exception
// is a [Toolchain], whose functions this package calls on that machine.
package workspace

import (
	"context"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"vouch/shell/sandbox"
	"vouch/shell/shadow"
)

// A Workspace holds the files of one snapshot, and an empty scratch folder.
// The methods of its Files tell of the snapshot, whatever has been written since.
type Workspace struct {
	Files
	Host *Host

	shadow *shadow.Shadow
	ports  []*sandbox.PortForward
}

// Open returns a clean workspace. The caller must Release it.
func (h *Host) Open(ctx context.Context, snapshot shadow.Snapshot) (*Workspace, error) {
	laidOut, err := h.Project.Shadow(ctx, snapshot)
	if err != nil {
		return nil, err
	}
	w := &Workspace{Files: h.Files(snapshot), Host: h, shadow: laidOut}
	for _, number := range h.Settings.Sandbox.Forward {
		port, err := sandbox.Forward(number)
		if err != nil {
			w.Release()
			return nil, err
		}
		w.ports = append(w.ports, port)
	}
	return w, nil
}

// Release gives the workspace up. No process may be left in it.
func (w *Workspace) Release() {
	for _, port := range w.ports {
		port.Close()
	}
	w.shadow.Release()
}

// Path returns the absolute path at which commands see one of the project's files.
func (w *Workspace) Path(file string) string {
	root := w.Host.Backend.Root(sandbox.Spec{Shadow: w.shadow.Dir, Project: w.Host.Project.Root})
	return filepath.Join(root, file)
}

// Stat describes a file or folder as it is now.
func (w *Workspace) Stat(file string) (fs.FileInfo, error) {
	return w.shadow.Root.Stat(file)
}

// ReadDir lists a folder as it is now.
func (w *Workspace) ReadDir(dir string) ([]fs.DirEntry, error) {
	return fs.ReadDir(w.shadow.Root.FS(), dir)
}

// ReadFile returns a file as it is now. Its error names the file relative to the project.
func (w *Workspace) ReadFile(file string) ([]byte, error) {
	content, _, err := shadow.ReadFile(w.shadow.Root, file)
	if err != nil {
		return nil, &relativeError{err: err, dir: w.shadow.Dir}
	}
	return content, nil
}

// Glob returns the files that now match a pattern, in which ** stands for any folders. It follows no links.
func (w *Workspace) Glob(pattern string) []string {
	files, _ := doublestar.Glob(w.shadow.Root.FS(), pattern, doublestar.WithNoFollow()) // a bad pattern matches none
	return files
}

// Resolve returns the name of a file with its links followed.
// It returns false if they lead out of the project or nowhere.
func (w *Workspace) Resolve(name string) (string, bool) {
	top := shadow.Scope{Root: shadow.Resolve(w.shadow.Dir)}
	file, isInside := top.Rel(shadow.Resolve(filepath.Join(w.shadow.Dir, name)))
	_, err := w.shadow.Root.Readlink(file)
	isStillALink := err == nil
	return path.Clean(file), isInside && !isStillALink
}

// WriteFile writes a file that a build needs and that is no part of any proposal.
func (w *Workspace) WriteFile(file string, content []byte) error {
	if err := w.shadow.Root.MkdirAll(path.Dir(file), 0o755); err != nil {
		return err
	}
	return w.shadow.Root.WriteFile(file, content, 0o644)
}

// Remove removes a file.
func (w *Workspace) Remove(file string) error {
	return w.shadow.Root.Remove(file)
}

// Changes follows what is done to a workspace's files, so that it can become a proposal.
// The methods are those of [shadow.Shadow].
type Changes interface {
	Write(ctx context.Context, file string, content []byte) error
	Restore(file string, f shadow.File) error
	Scan(ctx context.Context) (shadow.Snapshot, []shadow.Omission, error)
	Last() shadow.Snapshot
	RecordDeletions()
	IsLarge() bool
	IsIntact() bool
	HasLostFiles() bool
}

// Changes returns the record of what has been done to the files.
func (w *Workspace) Changes() Changes {
	return w.shadow
}

// Scratch returns the absolute path at which commands see a file of the scratch folder.
// Every command can write there.
func (w *Workspace) Scratch(name string) string {
	return filepath.Join(w.shadow.Scratch, name)
}

// Put writes a file in the scratch folder, and returns the path at which commands see it.
func (w *Workspace) Put(name string, content []byte) (string, error) {
	root, err := os.OpenRoot(w.shadow.Scratch)
	if err != nil {
		return "", err
	}
	defer root.Close()
	if err := root.MkdirAll(path.Dir(name), 0o700); err != nil {
		return "", err
	}
	_ = root.Remove(name) // a command may have left a link there
	f, err := root.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return "", err
	}
	defer f.Close()
	_, err = f.Write(content)
	return w.Scratch(name), err
}

// Get returns a file that a command wrote in the scratch folder, or nil.
func (w *Workspace) Get(name string) []byte {
	root, err := os.OpenRoot(w.shadow.Scratch)
	if err != nil {
		return nil
	}
	defer root.Close()
	content, _, _ := shadow.ReadFile(root, name) // a command that failed wrote none
	return content
}

// Take is Get, and then removes the file.
func (w *Workspace) Take(name string) []byte {
	content := w.Get(name)
	if root, err := os.OpenRoot(w.shadow.Scratch); err == nil {
		_ = root.Remove(name) // there may be none
		root.Close()
	}
	return content
}

// ScratchFiles returns the names at the top of the scratch folder that match a pattern.
func (w *Workspace) ScratchFiles(pattern string) []string {
	entries, _ := os.ReadDir(w.shadow.Scratch) // a folder that is gone has no files
	var names []string
	for _, entry := range entries {
		if Matches(entry.Name(), pattern) {
			names = append(names, entry.Name())
		}
	}
	return names
}

// A relativeError is an error without the workspace's own folder in its text.
type relativeError struct {
	err error
	dir string
}

func (e *relativeError) Error() string {
	return strings.ReplaceAll(e.err.Error(), e.dir+"/", "")
}

func (e *relativeError) Unwrap() error {
	return e.err
}
