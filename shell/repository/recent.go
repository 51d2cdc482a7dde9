package repository

// When the user's objects may not be mounted, the private repository gets a copy
// of recent history. Commits and trees are copied as they are, so that commit
// IDs, tags and the links to submodules mean what they do for the user. Only the
// contents of withheld files are left out.

import (
	"context"
	"errors"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"
)

// A historyLimit is how much history to copy.
type historyLimit struct {
	commits  int // of the current branch, and as many again of all refs together
	branches int // whose last commit is copied however old it is, apart from the main ones
	timeout  time.Duration
}

// historyLimits are tried in turn. The last is for history that is huge, or only partly on this machine.
var historyLimits = []historyLimit{
	{commits: 500, branches: 20, timeout: 10 * time.Second},
	{commits: 0, branches: 0, timeout: time.Minute},
}

var mainBranches = []string{"main", "master", "trunk", "develop", "HEAD"}

// A recentHistory describes a copy. It is cached with its pack.
type recentHistory struct {
	Key       string
	PackFiles []string
	Commits   map[string]bool
	Shallow   []string
	Withheld  []string // the IDs of the contents that are left out
}

func (b *builder) copiedObjectsDir() string { return filepath.Join(b.sharedDir, "objects") }

func (b *builder) packDir() string { return filepath.Join(b.copiedObjectsDir(), "pack") }

// copyRecentHistory gives the repository recent history, without the contents of withheld files.
func (b *builder) copyRecentHistory(ctx context.Context) (err error) {
	key := b.historyKey()
	h, isCached := b.cachedHistory(key)
	if !isCached {
		h, err = b.packMostHistory(ctx)
		if err != nil {
			return err
		}
		h.Key = key
		_ = b.cacheHistory(h) // without it, the next run packs again
	}
	contents, err := b.readBlobs(ctx, h.Withheld)
	if err != nil {
		return err
	}
	if err := errors.Join(b.readObjectsFrom(b.copiedObjectsDir()), b.writeShallow(h.Shallow)); err != nil {
		return err
	}
	replacements, err := b.storeNotices(ctx, h.Withheld, contents)
	if err != nil {
		return err
	}
	return b.writeRefs(append(b.refsTo(h.Commits), replacements...))
}

// packMostHistory packs history with the first of historyLimits that succeeds.
func (b *builder) packMostHistory(ctx context.Context) (h recentHistory, err error) {
	for _, limit := range historyLimits {
		h, err = b.packHistory(ctx, limit)
		if err == nil {
			break
		}
	}
	return h, err
}

// packHistory writes a pack of recent history to packDir, without the contents of withheld files.
func (b *builder) packHistory(ctx context.Context, limit historyLimit) (h recentHistory, err error) {
	ctx, cancel := context.WithTimeout(ctx, limit.timeout)
	defer cancel()
	if err := errors.Join(os.RemoveAll(b.packDir()), os.MkdirAll(b.packDir(), 0o700)); err != nil {
		return h, err
	}
	h.Commits, h.Shallow, err = b.chooseCommits(ctx, limit)
	if err != nil {
		return h, err
	}
	// From here on, git sees no further back than the chosen commits.
	if err := b.writeShallow(h.Shallow); err != nil {
		return h, err
	}
	withheld, err := b.withheldContents(ctx, h.Commits)
	if err != nil {
		return h, err
	}
	h.Withheld = slices.Sorted(maps.Keys(withheld))
	objects, err := b.listObjects(ctx, h.Commits)
	if err != nil {
		return h, err
	}
	objects = slices.DeleteFunc(objects, func(object string) bool { return withheld[object] })
	// Deltas that the user's packs have are kept, but no time is spent on finding more.
	names, err := b.git.lines(ctx, objects, "pack-objects", "--quiet", "--non-empty", "--window=0", "--compression=1",
		"--delta-base-offset", filepath.Join(b.packDir(), "pack"))
	for _, name := range names {
		h.PackFiles = append(h.PackFiles, "pack-"+name+".pack", "pack-"+name+".idx")
	}
	return h, err
}

// chooseCommits returns the commits to copy, and those at which the copied history ends.
func (b *builder) chooseCommits(
	ctx context.Context, limit historyLimit,
) (chosen map[string]bool, shallow []string, err error) {
	current := b.source.currentCommits()
	var tips []string
	for _, r := range b.source.refs {
		tips = append(tips, r.commit)
	}
	chosen = map[string]bool{}
	// These are copied too. Any that is not among the recent commits is copied without its parents.
	ends := slices.Concat(current, b.branchTips(limit.branches))
	maxCount := strconv.Itoa(limit.commits)
	for _, from := range [][]string{current, tips} {
		lines, err := b.git.lines(ctx, from, "rev-list", "--parents", "--max-count", maxCount, "--stdin")
		if err != nil {
			return nil, nil, err
		}
		for _, c := range parseCommits(lines) {
			chosen[c.id] = true
			// Without all its parents, a merge would itself have to be an end.
			ends = append(ends, c.parents...)
		}
	}
	shallow = slices.Clone(b.source.shallow)
	for _, end := range ends {
		if !chosen[end] {
			chosen[end] = true
			shallow = append(shallow, end)
		}
	}
	return chosen, shallow, nil
}

// branchTips returns the last commits of the main branches, and of the newest local ones.
func (b *builder) branchTips(newest int) (tips []string) {
	for _, r := range b.source.refs {
		switch {
		case slices.Contains(mainBranches, path.Base(r.name)):
			tips = append(tips, r.commit)
		case newest > 0 && strings.HasPrefix(r.name, "refs/heads/"):
			tips = append(tips, r.commit)
			newest--
		}
	}
	return tips
}

// withheldContents returns the blobs that the commits and the index have only under withheld names.
func (b *builder) withheldContents(ctx context.Context, commits map[string]bool) (map[string]bool, error) {
	versions, err := b.versionsAddedBy(ctx, slices.Collect(maps.Keys(commits)))
	if err != nil {
		return nil, err
	}
	withheld := map[string]bool{}
	ordinary := map[string]bool{}
	for _, e := range slices.Concat(versions, b.index) {
		switch {
		case e.isSubmodule():
			continue // its object is a commit of another repository
		case b.isWithheld(e.path):
			withheld[e.object] = true
		default:
			ordinary[e.object] = true
		}
	}
	// A .env may be a plain copy of .env.example, which must keep its content.
	maps.DeleteFunc(withheld, func(object string, _ bool) bool { return ordinary[object] })
	return withheld, nil
}

// listObjects returns all that the commits, their tags and the index consist of.
func (b *builder) listObjects(ctx context.Context, commits map[string]bool) ([]string, error) {
	roots := slices.Collect(maps.Keys(commits))
	for _, r := range b.refsTo(commits) {
		roots = append(roots, r.object)
	}
	for _, e := range b.index {
		if !e.isSubmodule() {
			roots = append(roots, e.object)
		}
	}
	// A partial clone lacks some contents, and so does its copy.
	return b.git.lines(ctx, roots,
		"rev-list", "--objects", "--no-object-names", "--ignore-missing", "--missing=allow-any", "--stdin")
}

// refsTo returns the user's refs that lead to one of these commits.
func (b *builder) refsTo(commits map[string]bool) []ref {
	return slices.DeleteFunc(slices.Clone(b.source.refs), func(r ref) bool { return !commits[r.commit] })
}
