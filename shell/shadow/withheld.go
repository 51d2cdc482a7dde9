package shadow

import (
	"context"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"

	"vouch/shell/secret"
)

const (
	// maxIgnoredDepth is how far into an ignored folder withheld files are looked
	// for. People keep credentials near its top, and builds put their bulk below.
	maxIgnoredDepth = 2
	// maxWithheldSize is the size of the largest withheld file that is read for its values.
	maxWithheldSize = 4 << 20
)

// EachWithheld calls found with every file of the project that is withheld for
// its name, so that its values can be masked wherever else they stand. It reads
// only the names of all other files, and so is much faster than a Capture.
func (p *Project) EachWithheld(ctx context.Context, found func(file string, content []byte)) error {
	root, err := os.OpenRoot(p.Root)
	if err != nil {
		return err
	}
	defer root.Close()
	depth := wholeFolder
	if p.Only != nil {
		depth = 0 // a loose file may be in the home folder
	}
	finder := withheldFinder{project: p, root: root, found: found}
	finder.search(ctx, ".", p.excludes(ctx), depth)
	return context.Cause(ctx)
}

// wholeFolder is the depth of a search that has no limit.
const wholeFolder = -1

type withheldFinder struct {
	project *Project
	root    *os.Root
	found   func(file string, content []byte)
}

// search looks in dir, and in depth levels of folders beneath it.
func (f withheldFinder) search(ctx context.Context, dir string, r rules, depth int) {
	if ctx.Err() != nil {
		return
	}
	// A folder opened through a Root would stat every entry.
	folder, err := os.Open(filepath.Join(f.project.Root, dir))
	if err != nil {
		return // what vouch cannot read, it cannot send either
	}
	entries, _ := folder.ReadDir(-1)
	folder.Close()
	if slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return e.Name() == ".gitignore" }) {
		r = r.enter(f.root, dir)
	}
	for _, entry := range entries {
		file := path.Join(dir, entry.Name())
		switch {
		case !entry.IsDir():
			f.read(file)
		case depth == 0 || isGit(entry.Name()):
		case isProduct(f.root, file, true):
			f.search(ctx, file, r, 0)
		case depth != wholeFolder:
			f.search(ctx, file, r, depth-1)
		case r.drops(f.root, file, true):
			f.search(ctx, file, r, maxIgnoredDepth-1)
		default:
			f.search(ctx, file, r, wholeFolder)
		}
	}
}

func (f withheldFinder) read(file string) {
	// Telling an untracked file among tests from a fixture would take git. Masking a fixture's values costs nothing.
	if !secret.HasSecretName(file, false) {
		return
	}
	// A link is followed: .env often leads to a file that is kept elsewhere.
	info, err := os.Stat(f.project.Abs(file))
	if err != nil || !info.Mode().IsRegular() || info.Size() > maxWithheldSize {
		return
	}
	if content, err := os.ReadFile(f.project.Abs(file)); err == nil {
		f.found(file, content)
	}
}
