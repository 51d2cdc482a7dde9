package repository

// This file searches the user's history for files with the names of secrets, to decide whether a sandbox
// may see their objects. The search goes from the oldest commit to the newest, in batches, and its
// progress is cached, so each run has to look only at the commits that no earlier run has.

import (
	"context"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

const (
	// scanTimeout bounds the search of history for withheld files. A search that
	// runs out of time counts as finding one, and the next run takes it further.
	scanTimeout = time.Second
	// scanBatchSize is how many commits are searched between two points from which a search can go on.
	scanBatchSize = 1000
)

// A historyScan is how far the history of a repository has been searched. It is cached.
type historyScan struct {
	Key   string
	Tips  map[string]bool // these commits and their ancestors have been searched
	Found map[string]bool // the files with the names of secrets
}

func newHistoryScan(key string) historyScan {
	return historyScan{Key: key, Tips: map[string]bool{}, Found: map[string]bool{}}
}

// mayBorrowObjects reports whether the user's objects are known to hold no withheld file.
func (b *builder) mayBorrowObjects(ctx context.Context) bool {
	stagesSecret := slices.ContainsFunc(b.index, func(e entry) bool { return !e.isSubmodule() && b.isWithheld(e.path) })
	if stagesSecret || !b.source.canLendObjects() {
		return false
	}
	// Deepening a shallow clone adds history beneath the same tips.
	key := cacheKey(b.source.shallow...)
	file := filepath.Join(b.cacheDir(), "scan")
	s := newHistoryScan("")
	if !loadGob(file, &s) || s.Key != key {
		s = newHistoryScan(key)
	}
	if b.hasFoundWithheld(s) {
		return false
	}
	ctx, cancel := context.WithDeadline(ctx, b.scanDeadline)
	defer cancel()
	err := b.searchHistory(ctx, s)
	_ = saveGob(file, s) // without it, the next run searches again
	return err == nil && !b.hasFoundWithheld(s)
}

func (b *builder) hasFoundWithheld(s historyScan) bool {
	return slices.ContainsFunc(slices.Collect(maps.Keys(s.Found)), b.isWithheld)
}

// searchHistory adds to s what any ref or reflog leads to, until it has found a withheld file.
func (b *builder) searchHistory(ctx context.Context, s historyScan) error {
	revisions := b.source.currentCommits()
	for _, r := range b.source.refs {
		revisions = append(revisions, r.commit) // in case it has moved since it was read
	}
	for tip := range s.Tips {
		revisions = append(revisions, "^"+tip)
	}
	// Parents come first, so that the ancestors of each searched commit have been searched too.
	lines, err := b.source.git.lines(ctx, revisions,
		"rev-list", "--ignore-missing", "--all", "--reflog", "--parents", "--topo-order", "--reverse", "--stdin")
	if err != nil {
		return err
	}
	for batch := range slices.Chunk(parseCommits(lines), scanBatchSize) {
		var ids []string
		for _, c := range batch {
			ids = append(ids, c.id)
		}
		versions, err := b.versionsAddedBy(ctx, ids)
		if err != nil {
			return err
		}
		for _, e := range versions {
			if b.hasSecretName(e.path) {
				s.Found[e.path] = true
			}
		}
		for _, c := range batch {
			s.Tips[c.id] = true
			for _, parent := range c.parents {
				delete(s.Tips, parent)
			}
		}
		if b.hasFoundWithheld(s) {
			break
		}
	}
	return nil
}

type commit struct {
	id      string
	parents []string
}

// parseCommits reads the output of `git rev-list --parents`.
func parseCommits(lines []string) []commit {
	commits := make([]commit, len(lines))
	for i, line := range lines {
		id, parents, _ := strings.Cut(line, " ")
		commits[i] = commit{id: id, parents: strings.Fields(parents)}
	}
	return commits
}

// versionsAddedBy returns the versions of files that the commits have and none of their parents do.
func (b *builder) versionsAddedBy(ctx context.Context, commits []string) ([]entry, error) {
	out, err := b.git.run(ctx, joinItems(commits, "\n"),
		"diff-tree", "--stdin", "-r", "-c", "--root", "--raw", "-z", "--no-abbrev", "--no-renames", "--no-commit-id")
	if err != nil {
		return nil, err
	}
	var versions []entry
	for pair := range slices.Chunk(splitItems(out, "\x00"), 2) {
		// Each file is a header and a path. The header has a colon for each parent, then the modes in the
		// parents and in the commit, the objects likewise, and a status: ":100644 100755 OLD NEW M".
		header := strings.TrimLeft(pair[0], ":")
		parents := len(pair[0]) - len(header)
		fields := strings.Fields(header)
		if len(pair) != 2 || len(fields) != 2*(parents+1)+1 {
			return nil, fmt.Errorf("cannot read the difference %q", pair)
		}
		e := entry{path: pair[1], mode: fields[parents], object: fields[2*parents+1]}
		if e.mode != deletedMode && !e.isSubmodule() {
			versions = append(versions, e)
		}
	}
	return versions, nil
}

// deletedMode is the mode of a file that a commit does not have.
const deletedMode = "000000"
