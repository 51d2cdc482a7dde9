package shadow

// This file detects files that a command has moved to a path that a scan sets aside, such as an ignored
// folder. Without it, `mv data.csv ignored/` would be proposed as the deletion of data.csv.
//
// The files that have gone are the sources, and those that are set aside are the candidates. They are
// matched in four passes, from the surest evidence to the weakest:
//
//  1. the same inode
//  2. the same content
//  3. mostly the same lines
//  4. the same name, for a source that would itself be left out if it were new
//
// A candidate that matches is taken into the snapshot after all. If a snapshot cannot hold it, its source
// is kept instead.

import (
	"context"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path"
	"slices"
	"strings"

	"vouch/shell/secret"
)

// A source is a file that has gone from the shadow, and may have been moved.
type source struct {
	path string
	hash string
	size int64
	// wouldBeLeftOut means that the file is in the project although a new one like
	// it would be left out, as with a file that is tracked but ignored.
	wouldBeLeftOut bool
	isFound        bool // a candidate has matched it
}

// A moveSearch looks for sources among the files that a scan has set aside.
type moveSearch struct {
	*scan
	bySize  map[int64][]*source
	byPath  map[string]*source
	byLine  map[string][]*source // made when it is first needed
	byInode map[uint64]*source
	byName  map[string][]*source // only those that would be left out
	denied  error                // of a candidate that could not be read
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
	candidates, err := sc.candidates(ctx)
	if err != nil {
		return err
	}
	s := newMoveSearch(sc, sources)
	// Each pass goes over all candidates before the next, so that a look-alike cannot claim the source of another.
	passes := []func(candidate) *source{s.sameFile, s.sameContent, s.similarContent, s.sameName}
	for _, findSource := range passes {
		for _, c := range candidates {
			if s.moved[c.path] {
				continue
			}
			if err := s.follow(findSource(c), c); err != nil {
				return err
			}
		}
	}
	s.keepCompressedSources(candidates)
	return s.denied
}

func newMoveSearch(sc *scan, sources []*source) *moveSearch {
	s := &moveSearch{
		scan:    sc,
		bySize:  map[int64][]*source{},
		byPath:  map[string]*source{},
		byInode: map[uint64]*source{},
		byName:  map[string][]*source{},
	}
	for _, from := range sources {
		s.bySize[from.size] = append(s.bySize[from.size], from)
		s.byPath[from.path] = from
		s.byInode[sc.stamps[from.path].Inode] = from
		if from.wouldBeLeftOut {
			s.byName[path.Base(from.path)] = append(s.byName[path.Base(from.path)], from)
		}
	}
	return s
}

// keepCompressedSources keeps a source if a candidate has its path and one more extension, as after
// gzip. The candidate is not taken: the user's ignore rules let in the source, but not such a file.
func (s *moveSearch) keepCompressedSources(candidates []candidate) {
	for _, c := range candidates {
		from := s.byPath[strings.TrimSuffix(c.path, path.Ext(c.path))]
		if from != nil && !from.isFound && !s.moved[c.path] {
			s.keepSource(from.path)
		}
	}
}

// A candidate is a file that has been set aside, and may be where a source has gone.
type candidate struct {
	path string
	info fs.FileInfo
	// A build copies files into its output, so there only the very same file counts.
	inBuildOutput bool
}

// candidates returns the files and links at or under the paths that have been set aside.
func (sc *scan) candidates(ctx context.Context) (candidates []candidate, err error) {
	for _, a := range sc.aside {
		isBuildOutput := a.isDir && a.reason == Product
		err := walkAll(sc.Root, a.path, func(file string, info fs.FileInfo) error {
			if !info.IsDir() && !isSpecial(info.Mode()) {
				candidates = append(candidates, candidate{path: file, info: info, inBuildOutput: isBuildOutput})
			}
			return context.Cause(ctx)
		})
		if err != nil {
			return nil, err
		}
	}
	return candidates, nil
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
		// A file that a command has made may still be there, hidden by an ignore rule that was added since.
		if _, err := sc.Root.Lstat(file); err != nil {
			files = append(files, file)
		}
	}
	slices.Sort(files)
	return files
}

// sources returns the files that have gone, except those that have been renamed within the snapshot.
func (sc *scan) sources(ctx context.Context) (sources []*source) {
	gone := sc.gone()
	if len(gone) == 0 {
		return nil
	}
	arrived := map[uint64]string{} // the hashes of new and changed files, by inode
	for file, f := range sc.now {
		if f.Hash != sc.base[file].Hash {
			arrived[sc.stamps[file].Inode] = f.Hash
		}
	}
	for _, file := range gone {
		hash := sc.previous(file).Hash
		if arrived[sc.stamps[file].Inode] == hash {
			continue
		}
		sources = append(sources, &source{
			path:           file,
			hash:           hash,
			size:           sc.project.Store.Size(hash),
			wouldBeLeftOut: sc.project.wouldBeLeftOut(ctx, file),
		})
	}
	return sources
}

// wouldBeLeftOut reports whether a file of the project would be left out if it
// were new. It asks the user's tree, as the shadow's ignore rules may have moved too.
func (p *Project) wouldBeLeftOut(ctx context.Context, file string) bool {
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

// follow takes the target of a move. If a snapshot cannot hold it, its source is kept instead.
func (s *moveSearch) follow(from *source, to candidate) error {
	if from == nil {
		return nil
	}
	from.isFound = true
	if !s.canHold(to.path, to.info) {
		s.keepSource(from.path)
		return nil
	}
	s.moved[to.path] = true
	addWithFolders(s.known, to.path) // so that later scans take it too
	return s.take(to.path, to.info)
}

// canHold reports whether the snapshot can hold a file as the target of a move.
func (s *moveSearch) canHold(file string, info fs.FileInfo) bool {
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

// sameFile returns the source that has been renamed to c, or nil.
func (s *moveSearch) sameFile(c candidate) *source {
	from := s.byInode[stampOf(c.info).Inode]
	if from == nil || from.isFound {
		return nil
	}
	// An inode alone is not enough, since a new file often gets that of a deleted one.
	keptItsName := path.Base(from.path) == path.Base(c.path) && !c.inBuildOutput
	if keptItsName || c.info.Size() > MaxFileSize || s.hashOf(c) == from.hash {
		return from
	}
	return nil
}

// sameContent returns a source that has been copied to c and then deleted, or nil.
func (s *moveSearch) sameContent(c candidate) *source {
	sameSize := s.bySize[c.info.Size()]
	if len(sameSize) == 0 || c.info.Size() == 0 || c.inBuildOutput {
		return nil
	}
	hash := s.hashOf(c)
	for _, from := range sameSize {
		if !from.isFound && from.hash == hash {
			return from
		}
	}
	return nil
}

// maxCompared is the size of the largest file whose lines are compared with another's.
const maxCompared = 1 << 20

// similarContent returns a source that has been moved to c and edited, or nil.
// As for git, that is one of which more than half is still there, counted in the bytes of shared lines.
func (s *moveSearch) similarContent(c candidate) *source {
	// A file that was there at the last scan has been compared then, or is older than the deletion.
	predatesLastScan := stampOf(c.info).Changed < s.lastScanBegan
	if c.inBuildOutput || c.info.Size() > maxCompared || predatesLastScan {
		return nil
	}
	if s.byLine == nil {
		s.indexLines()
	}
	content, _, _ := ReadFile(s.Root, c.path) // one that cannot be read is like no other
	shared := map[*source]int64{}
	var best *source
	for _, line := range distinctLines(content) {
		for _, from := range s.byLine[line] {
			shared[from] += int64(len(line))
			if !from.isFound && (best == nil || shared[from] > shared[best]) {
				best = from
			}
		}
	}
	if best == nil {
		return nil
	}
	isMostOfSource := 2*shared[best] > best.size
	// This keeps a bundle from counting as the move of a file that has gone into it.
	isQuarterOfCandidate := 4*shared[best] > c.info.Size()
	if !isMostOfSource || !isQuarterOfCandidate {
		return nil
	}
	return best
}

// indexLines fills byLine with the sources that have not been found yet.
func (s *moveSearch) indexLines() {
	s.byLine = map[string][]*source{}
	for _, file := range slices.Sorted(maps.Keys(s.byPath)) {
		from := s.byPath[file]
		if from.isFound || from.size > maxCompared {
			continue
		}
		content, _ := s.project.Store.Read(File{Hash: from.hash}) // applying reports one that is lost
		for _, line := range distinctLines(content) {
			s.byLine[line] = append(s.byLine[line], from)
		}
	}
}

func distinctLines(content []byte) []string {
	return slices.Compact(slices.Sorted(strings.Lines(string(content))))
}

// sameName returns a source that has been moved to c and rewritten, or nil. It finds only those that would be left out.
func (s *moveSearch) sameName(c candidate) *source {
	for _, from := range s.byName[path.Base(c.path)] {
		if !from.isFound && !c.inBuildOutput {
			return from
		}
	}
	return nil
}

// hashOf returns the hash of a candidate's content, which is not stored unless the file is taken.
func (s *moveSearch) hashOf(c candidate) string {
	content, _, err := ReadFile(s.Root, c.path)
	if errors.Is(err, fs.ErrPermission) {
		s.denied = err
	}
	return Hash(content)
}
