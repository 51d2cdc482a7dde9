package shadow

import (
	"context"
	"io/fs"
	"os"
	"path"
	"slices"

	"vouch/shell/secret"
)

// A source is a file that has gone from the shadow, and may have been moved.
type source struct {
	path string
	hash string
	size int64
	// isExceptional means that the file is in the project although a new one like
	// it would be left out, as with a file that is tracked but ignored.
	isExceptional bool
	isFound       bool
}

// A search looks for sources among the files that a scan has set aside.
type search struct {
	*scan
	bySize  map[int64][]*source
	byInode map[uint64]*source
	byName  map[string][]*source // the exceptional ones
}

// followMoves keeps a move to a place that is left out from becoming a deletion.
func (sc *scan) followMoves(ctx context.Context) error {
	if len(sc.aside) == 0 {
		return nil
	}
	sources := sc.sources(ctx)
	if len(sources) == 0 {
		return nil
	}
	s := search{sc, map[int64][]*source{}, map[uint64]*source{}, map[string][]*source{}}
	for _, from := range sources {
		s.bySize[from.size] = append(s.bySize[from.size], from)
		s.byInode[sc.inodes[from.path]] = from
		if from.isExceptional {
			s.byName[path.Base(from.path)] = append(s.byName[path.Base(from.path)], from)
		}
	}
	for _, a := range sc.aside {
		err := walkAll(sc.Root, a.path, func(file string, info fs.FileInfo) error {
			if info.IsDir() || isSpecial(info.Mode()) {
				return context.Cause(ctx)
			}
			return s.consider(file, info, a)
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// gone returns the files that the base or the last scan had, and that are no longer there.
func (sc *scan) gone() (files []string) {
	isAside := map[string]bool{}
	for _, a := range sc.aside {
		isAside[a.path] = !a.isDir
	}
	for file := range sc.base {
		if !sc.now[file].Exists() && !isAside[file] {
			files = append(files, file)
		}
	}
	for file := range sc.last {
		if sc.now[file].Exists() || sc.base[file].Exists() {
			continue
		}
		// A new file may still be there, under an ignore rule that is newer yet.
		if _, err := sc.Root.Lstat(file); err != nil {
			files = append(files, file)
		}
	}
	slices.Sort(files)
	return files
}

// sources returns the files that have gone, but for those that have a new place in the snapshot.
func (sc *scan) sources(ctx context.Context) (sources []*source) {
	gone := sc.gone()
	if len(gone) == 0 {
		return nil
	}
	arrived := map[uint64]string{} // content by inode
	for file, f := range sc.now {
		if f.Hash != sc.base[file].Hash {
			arrived[sc.inodes[file]] = f.Hash
		}
	}
	for _, file := range gone {
		hash := sc.previous(file).Hash
		if arrived[sc.inodes[file]] == hash {
			continue
		}
		sources = append(sources, &source{
			path:          file,
			hash:          hash,
			size:          sc.project.Store.Size(hash),
			isExceptional: sc.project.isExceptional(ctx, file),
		})
	}
	return sources
}

// isExceptional reports whether a file of the project would be left out if it
// were new. It asks the user's tree, as the shadow's ignore rules may have moved too.
func (p *Project) isExceptional(ctx context.Context, file string) bool {
	root, err := os.OpenRoot(p.Root)
	if err != nil {
		return false
	}
	defer root.Close()
	info, err := root.Lstat(file)
	if err != nil {
		return false
	}
	return secret.HasSecretName(file, false) || isProgram(root, file, info) || p.excludes(ctx).dropsPath(root, file)
}

// consider takes a file that was set aside if it is the target of a move. If a
// snapshot cannot hold it, its source is kept instead.
func (s search) consider(file string, info fs.FileInfo, within setAside) error {
	from, err := s.sourceOf(file, info, within)
	if err != nil || from == nil {
		return err
	}
	from.isFound = true
	if !s.canHold(file, info) {
		s.keepSource(from.path)
		return nil
	}
	s.moved[file] = true
	markWithFolders(s.known, file)
	return s.take(file, info)
}

func (s search) canHold(file string, info fs.FileInfo) bool {
	if info.Size() > MaxFileSize || hasGitPart(file) {
		return false
	}
	// Only a source that is kept can be in its way.
	if len(s.kept) > 0 && s.now.Clashes(file) != nil {
		return false
	}
	if info.Mode()&fs.ModeSymlink == 0 {
		return true
	}
	// An absolute link leads where it did before. A relative one must still stay inside.
	target, _ := s.Root.Readlink(file) // taking the file reports an error
	return path.IsAbs(target) || !s.isNewLinkOut(file)
}

// sourceOf returns the file that has been moved to this place, or nil.
func (s search) sourceOf(file string, info fs.FileInfo, within setAside) (*source, error) {
	// A build copies files into its output, so there only the very same file counts.
	inBuildOutput := within.isDir && within.reason == Product
	name := path.Base(file)

	// An inode alone is not enough, since a new file often gets that of a deleted one.
	sameInode := s.byInode[stampOf(info).Inode]
	if sameInode != nil && !sameInode.isFound {
		sameName := path.Base(sameInode.path) == name && !inBuildOutput
		if sameName || info.Size() > MaxFileSize {
			return sameInode, nil
		}
	}

	if sameSize := s.bySize[info.Size()]; len(sameSize) > 0 {
		content, _, err := ReadFile(s.Root, file)
		if err != nil {
			return nil, err
		}
		hash := Hash(content)
		if sameInode != nil && !sameInode.isFound && sameInode.hash == hash {
			return sameInode, nil
		}
		for _, from := range sameSize {
			if !from.isFound && from.hash == hash && from.size > 0 && !inBuildOutput {
				return from, nil
			}
		}
	}

	// It has been moved and rewritten. Its name is the only sign that is left.
	for _, from := range s.byName[name] {
		if !from.isFound && !inBuildOutput {
			return from, nil
		}
	}
	return nil, nil
}
