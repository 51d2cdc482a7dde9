package shadow

import (
	"context"
	"io/fs"
	"os"
	"path"
)

// Glance returns, in a time that does not grow with the project, a snapshot of
// only the named files and the names at its top. Those of chosen are the user's own choice, and
// count even if ignored. It reports false if one of them needs a whole Capture to judge.
func (p *Project) Glance(ctx context.Context, buffers map[string][]byte, chosen, others []string) (part Snapshot, top []string, ok bool) {
	root, err := os.OpenRoot(p.Root)
	if err != nil || p.Only != nil {
		return nil, nil, false
	}
	defer root.Close()
	part = Snapshot{}
	excludes := p.excludes(ctx)
	for i, file := range append(chosen, others...) {
		if i >= len(chosen) && (!fs.ValidPath(file) || isSecret(file, false) || excludes.dropsPath(root, file)) {
			continue
		}
		content, mode, err := ReadFile(root, file)
		if text, isOpen := buffers[p.Abs(file)]; isOpen && mode != Link {
			if content, err = text, nil; mode == "" {
				mode = Regular
			}
		}
		// Through a link to a folder, it would be another file than its name says.
		if err != nil || isSecret(file, false) || Resolve(p.Abs(path.Dir(file))) != p.Abs(path.Dir(file)) {
			if i < len(chosen) {
				return nil, nil, false
			}
			continue
		}
		hash, err := p.Store.Put(content)
		if part[file] = (File{hash, mode}); err != nil {
			return nil, nil, false
		}
	}
	entries, err := fs.ReadDir(root.FS(), ".")
	ignore := excludes.enter(root, ".")
	for _, entry := range entries {
		name := entry.Name()
		if entry.IsDir() {
			name += "/"
		}
		if !isGit(entry.Name()) && !isSecret(name, false) && !ignore.drops(root, entry.Name(), entry.IsDir()) {
			top = append(top, name)
		}
	}
	return part, top, err == nil
}
