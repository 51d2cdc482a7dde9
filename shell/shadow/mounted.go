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
func (p *Project) MountedWrites(sandboxRoot string, dependencies []string, since time.Time) []MountedWrite {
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
	finder := mountedWriteFinder{project: p, inSandbox: project, since: since}
	for _, dir := range dependencies {
		finder.search(dir)
	}
	return finder.writes
}

type mountedWriteFinder struct {
	project   *Project
	inSandbox *os.Root // the project as the sandbox sees it
	since     time.Time
	writes    []MountedWrite
}

// search collects the writes under dir, up to maxOmissions in all.
func (f *mountedWriteFinder) search(dir string) {
	entries, _ := ReadDir(f.inSandbox, dir)
	for _, entry := range entries {
		if len(f.writes) == maxOmissions {
			return
		}
		file := path.Join(dir, entry.Name())
		info, err := entry.Info()
		// An overlay makes its own copy of every folder on the way to a write, so the others need no search.
		if err != nil || !f.project.isWrittenSince(file, info, f.since) {
			continue
		}
		switch {
		case entry.IsDir() && !slices.Contains(toolCaches, entry.Name()):
			f.search(file)
		case info.Mode().IsRegular():
			content, _, _ := ReadFile(f.inSandbox, file)
			f.writes = append(f.writes, MountedWrite{Path: file, Hash: Hash(content)})
		}
	}
}

// isWrittenSince reports whether a command has written a file since a time, given its info in the sandbox.
// If the user has written to the real folder meanwhile, the real file has the same time of change.
func (p *Project) isWrittenSince(file string, info fs.FileInfo, since time.Time) bool {
	changed := stampOf(info).Changed
	if changed < since.Add(-coarseClockStep).UnixNano() {
		return false
	}
	onHost, err := os.Lstat(filepath.Join(p.Root, file))
	return err != nil || stampOf(onHost).Changed != changed
}
