package shadow

import (
	"context"
	"io/fs"
	"os"

	"vouch/shell/secret"
)

// Limits on what a partial capture takes.
const (
	maxPartialFiles = 500
	maxPartialBytes = 16 << 20
)

// A Filter says whether a partial capture takes a file, or looks into a folder.
type Filter func(path string, isDir bool) bool

// OnlyFiles returns the Filter that takes these files.
func OnlyFiles(files ...string) Filter {
	named := withFolders(files)
	return func(path string, _ bool) bool { return named[path] }
}

// CapturePartial takes a partial capture: the pinned files and those that filter accepts. Its time does not grow
// with the rest of the project, because it neither asks git for the tracked files nor loads the index.
// It reports false if the caller needs a whole Capture, as when the files are many or a pinned one is withheld.
func (p *Project) CapturePartial(
	ctx context.Context, buffers map[string][]byte, pinned []string, filter Filter,
) (Capture, bool) {
	if p.Only != nil {
		return Capture{}, false
	}
	options := captureOptions{filter: filter, maxFiles: maxPartialFiles, maxBytes: maxPartialBytes}
	capture, err := p.capture(ctx, buffers, pinned, options)
	return capture, err == nil
}

// RootNames returns the names in the project's root that are neither ignored nor secret. A folder's ends in a slash.
func (p *Project) RootNames(ctx context.Context) (names []string) {
	root, err := os.OpenRoot(p.Root)
	if err != nil {
		return nil
	}
	defer root.Close()
	entries, _ := fs.ReadDir(root.FS(), ".") // a capture reports an unreadable root
	ignore := p.excludes(ctx).withGitignore(root, ".")
	for _, entry := range entries {
		name := entry.Name()
		if entry.IsDir() {
			name += "/"
		}
		if isGit(entry.Name()) || secret.HasSecretName(name, false) {
			continue
		}
		if !ignore.drops(root, entry.Name(), entry.IsDir()) {
			names = append(names, name)
		}
	}
	return names
}
