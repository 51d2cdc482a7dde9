package workspace

import (
	"io/fs"
	"maps"
	"os"
	"path"
	"slices"
	"strings"

	"vouch/approvals"
	"vouch/shell/shadow"
)

// Files gives the text of a snapshot's files. It needs no workspace and starts no process.
// Paths are relative to the project, with slashes.
type Files struct {
	Snapshot shadow.Snapshot
	// Root is the project's path as the user knows it. It is for deriving names, and is never opened.
	Root string

	project  *shadow.Project
	replaced map[string]string
}

// FilesOf returns the files of a snapshot of project.
func FilesOf(project *shadow.Project, snapshot shadow.Snapshot) Files {
	return Files{Snapshot: snapshot, Root: project.Root, project: project}
}

// With returns the files as they would be if file held text.
func (f Files) With(file, text string) Files {
	replaced := map[string]string{}
	maps.Copy(replaced, f.replaced)
	replaced[file] = text
	f.replaced = replaced

	snapshot := shadow.Snapshot{}
	maps.Copy(snapshot, f.Snapshot)
	snapshot[file] = shadow.File{Hash: shadow.Hash([]byte(text)), Mode: shadow.NewFileMode()}
	f.Snapshot = snapshot
	return f
}

// Has reports whether the snapshot has a file.
func (f Files) Has(file string) bool {
	return f.Snapshot[file].Exists()
}

// Text returns a file as UTF-8 with LF endings and no byte order mark, or "" if there is none.
func (f Files) Text(file string) string {
	if !f.Has(file) {
		return ""
	}
	if text, ok := f.replaced[file]; ok {
		return text
	}
	content, _ := f.project.Store.Read(f.Snapshot[file]) // opening a workspace reports what is damaged
	return approvals.PlainText(content)
}

// Paths returns all the files, in order.
func (f Files) Paths() []string {
	return f.Snapshot.Paths()
}

// Where returns the files that pass a test, in order.
func (f Files) Where(test func(file string) bool) []string {
	var found []string
	for file := range f.Snapshot {
		if test(file) {
			found = append(found, file)
		}
	}
	slices.Sort(found)
	return found
}

// Named returns the files whose base names match one of patterns, in order.
func (f Files) Named(patterns ...string) []string {
	return f.Where(func(file string) bool { return Matches(file, patterns...) })
}

// In returns the files directly in dir that have an extension, in order.
func (f Files) In(dir, extension string) []string {
	return f.Where(func(file string) bool { return path.Dir(file) == dir && path.Ext(file) == extension })
}

// Nearest returns the closest folder around file that holds one of names.
func (f Files) Nearest(file string, names ...string) (string, bool) {
	for _, dir := range FoldersAround(file) {
		if slices.ContainsFunc(names, func(name string) bool { return f.Has(path.Join(dir, name)) }) {
			return dir, true
		}
	}
	return "", false
}

// Disk returns the user's own folder, which also has the files that a snapshot leaves out.
// It is for looking at names: a file that is read from it may be a secret.
// It returns nil for files that belong to no project.
func (f Files) Disk() fs.FS {
	if f.project == nil {
		return nil
	}
	return os.DirFS(f.project.Root)
}

// IsLoose reports whether the files were taken from around one file, because no project holds it.
// Only the top of Disk is then related to them.
func (f Files) IsLoose() bool {
	return f.project == nil || f.project.Only != nil
}

// Matches reports whether the base name of a file matches one of patterns.
func Matches(file string, patterns ...string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		ok, _ := path.Match(pattern, path.Base(file)) // the patterns are ours, and well formed
		return ok
	})
}

// FoldersAround returns the folders that hold a file, from the nearest up to ".".
func FoldersAround(file string) []string {
	var dirs []string
	for dir := path.Dir(file); ; dir = path.Dir(dir) {
		dirs = append(dirs, dir)
		if dir == path.Dir(dir) {
			return dirs
		}
	}
}

// Within returns file relative to dir, and whether it is in it.
func Within(dir, file string) (string, bool) {
	switch dir {
	case ".":
		return file, true
	case file:
		return ".", true
	}
	return strings.CutPrefix(file, dir+"/")
}
