package shadow

import (
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// toolCaches are the folders in which tools keep their own files among dependencies.
var toolCaches = []string{".cache", ".tmp", ".vite", ".vite-temp", ".vitest", "__pycache__"}

// A MountedWrite is a file that a command has written to a dependency folder.
// It is gone with the command's sandbox, and never reaches the shadow.
type MountedWrite struct {
	Path string
	Hash string
}

// MountedWrites returns what has been written since a time to the dependency
// folders of a running sandbox, whose files the host sees at sandboxRoot.
func (p *Project) MountedWrites(sandboxRoot string, dependencies []string, since time.Time) (writes []MountedWrite) {
	// A sandbox that has just ended, or a folder that cannot be read, shows nothing.
	root, err := os.OpenRoot(sandboxRoot)
	if err != nil {
		return nil
	}
	defer root.Close()
	project, err := root.OpenRoot(strings.TrimPrefix(p.Root, "/"))
	if err != nil {
		return nil
	}
	defer project.Close()
	var search func(dir string)
	search = func(dir string) {
		entries, _ := ReadDir(project, dir)
		for _, entry := range entries {
			file := path.Join(dir, entry.Name())
			info, err := entry.Info()
			switch {
			// An overlay makes its own copy of every folder on the way to a write, so the others need no look.
			case err != nil || len(writes) == maxOmissions || !p.isWrittenSince(file, info, since):
			case entry.IsDir() && !slices.Contains(toolCaches, entry.Name()):
				search(file)
			case info.Mode().IsRegular():
				content, _, _ := ReadFile(project, file)
				writes = append(writes, MountedWrite{file, Hash(content)})
			}
		}
	}
	for _, dir := range dependencies {
		search(dir)
	}
	return writes
}

// isWrittenSince tells a command's write from one that the user has made to the real folder meanwhile.
func (p *Project) isWrittenSince(file string, info fs.FileInfo, since time.Time) bool {
	changed := stampOf(info).Changed
	if changed < since.Add(-clockSlack).UnixNano() {
		return false
	}
	own, err := os.Lstat(filepath.Join(p.Root, file))
	return err != nil || stampOf(own).Changed != changed
}
