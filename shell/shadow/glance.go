package shadow

import (
	"context"
	"io/fs"
	"os"

	"vouch/shell/secret"
)

// Limits on what a glance takes.
const (
	maxGlanced      = 500
	maxGlancedBytes = 16 << 20
)

// A Filter says whether a glance takes a file, or looks into a folder.
type Filter func(path string, isDir bool) bool

// Named returns the Filter that takes these files.
func Named(files ...string) Filter {
	named := withFolders(files)
	return func(path string, _ bool) bool { return named[path] }
}

// Glance is a Capture of the pinned files and those that wants accepts, in a time that does not grow
// with the rest of the project. It reports false if they are many, or it takes a whole Capture to judge them.
func (p *Project) Glance(ctx context.Context, buffers map[string][]byte, pinned []string, wants Filter) (Capture, bool) {
	if p.Only != nil {
		return Capture{}, false
	}
	c, err := p.capture(ctx, buffers, pinned, survey{wants: wants, maxFiles: maxGlanced, maxBytes: maxGlancedBytes})
	return c, err == nil
}

// Top returns the names at the top of the project that are neither ignored nor secret, a folder's with a slash.
func (p *Project) Top(ctx context.Context) (names []string) {
	root, err := os.OpenRoot(p.Root)
	if err != nil {
		return nil
	}
	defer root.Close()
	entries, _ := fs.ReadDir(root.FS(), ".") // a capture reports an unreadable root
	ignore := p.excludes(ctx).enter(root, ".")
	for _, entry := range entries {
		name := entry.Name()
		if entry.IsDir() {
			name += "/"
		}
		if !isGit(entry.Name()) && !secret.HasSecretName(name, false) && !ignore.drops(root, entry.Name(), entry.IsDir()) {
			names = append(names, name)
		}
	}
	return names
}
