package shadow

import (
	"context"
	"os"
	"path"
	"path/filepath"
)

const (
	// maxIgnoredDepth is how far into an ignored folder withheld files are looked
	// for. People keep credentials near its top, and builds put their bulk below.
	maxIgnoredDepth = 2
	// maxWithheldSize is the size of the largest withheld file that is read for its values.
	maxWithheldSize = 4 << 20
)

// EachWithheld calls found with every file of the project that is withheld for
// its name, so that its values can be masked wherever else they appear. The first request to the
// model waits for this, so it reads only the folders that have changed since the last time.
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
	listings := loadListings(filepath.Join(p.Cache, "listings"))
	finder := withheldFinder{project: p, root: root, listings: listings, found: found}
	finder.search(ctx, ".", p.excludes(ctx), depth)
	listings.save()
	return context.Cause(ctx)
}

// wholeFolder is the depth of a search that has no limit.
const wholeFolder = -1

type withheldFinder struct {
	project  *Project
	root     *os.Root
	listings *listingCache
	found    func(file string, content []byte)
}

// search looks in dir, and in depth levels of folders beneath it.
func (f withheldFinder) search(ctx context.Context, dir string, r ignoreRules, depth int) {
	if ctx.Err() != nil {
		return
	}
	listing := f.listings.get(f.project.Scope, dir)
	for _, name := range listing.Withheld {
		f.read(path.Join(dir, name))
	}
	if listing.HasRules && len(listing.Folders) > 0 {
		r = r.withGitignore(f.root, dir)
	}
	for _, name := range listing.Folders {
		folder := path.Join(dir, name)
		switch {
		case depth == 0 || isGit(name):
			continue
		case isProduct(f.root, folder, true):
			f.search(ctx, folder, r, 0)
		case depth != wholeFolder:
			f.search(ctx, folder, r, depth-1)
		case r.ignores(folder, true):
			f.search(ctx, folder, r, maxIgnoredDepth-1)
		default:
			f.search(ctx, folder, r, wholeFolder)
		}
	}
}

// read passes a file's content to found, if it can be read and is not too large.
func (f withheldFinder) read(file string) {
	// A link is followed: .env often leads to a file that is kept elsewhere.
	info, err := os.Stat(f.project.Abs(file))
	if err != nil || !info.Mode().IsRegular() || info.Size() > maxWithheldSize {
		return
	}
	if content, err := os.ReadFile(f.project.Abs(file)); err == nil {
		f.found(file, content)
	}
}
