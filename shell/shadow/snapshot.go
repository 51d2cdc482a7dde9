// Package shadow takes snapshots of a project, stores their contents, and lays
// them out in private directories where commands can work.
//
// A run uses it in this order. [Find] and [Open] give a [Project]. [Project.Capture] takes a [Snapshot]
// of the user's files, whose contents go to the [Store]. [Project.Shadow] copies the snapshot to a
// [Shadow], where commands run. [Shadow.Scan] reads that back as a new snapshot, and [Snapshot.Diff]
// gives the changes to propose. Nothing here writes to the user's files.
package shadow

import (
	"crypto/sha256"
	"encoding/hex"
	"maps"
	"path"
	"slices"
	"strings"
)

// A File is a content hash and a mode. The zero File stands for a file that does not exist.
type File struct {
	Hash string `json:"hash"`
	Mode Mode   `json:"mode"`
}

// Exists reports whether f is a file.
func (f File) Exists() bool { return f.Hash != "" }

// A Snapshot maps slash-separated paths, relative to the project, to files.
type Snapshot map[string]File

// A Change is the difference at one path between two snapshots.
type Change struct {
	Path string `json:"path"`
	Old  File   `json:"old,omitzero"`
	New  File   `json:"new,omitzero"`
}

// Hash returns the name under which content is stored.
func Hash(content []byte) string {
	sum := sha256.Sum256(content)
	return hex.EncodeToString(sum[:])
}

// Paths returns the snapshot's paths in order.
func (s Snapshot) Paths() []string { return slices.Sorted(maps.Keys(s)) }

// ID names the snapshot by its contents.
func (s Snapshot) ID() string { return Hash(s.manifest()) }

// Diff returns the changes that lead from s to other, in the order of their paths.
func (s Snapshot) Diff(other Snapshot) []Change {
	var changes []Change
	// Counting the files that only other has lets the second loop stop early, usually at once.
	additions := len(other)
	for path, old := range s {
		now, inOther := other[path]
		if now != old {
			changes = append(changes, Change{Path: path, Old: old, New: now})
		}
		if inOther && old.Exists() {
			additions--
		}
	}
	for path, file := range other {
		if additions == 0 {
			break
		}
		if !s[path].Exists() {
			changes = append(changes, Change{Path: path, New: file})
			additions--
		}
	}
	slices.SortFunc(changes, func(a, b Change) int { return strings.Compare(a.Path, b.Path) })
	return changes
}

// With returns a copy of s with the changes made.
func (s Snapshot) With(changes ...Change) Snapshot {
	result := make(Snapshot, len(s))
	maps.Copy(result, s)
	for _, c := range changes {
		if c.New.Exists() {
			result[c.Path] = c.New
		} else {
			delete(result, c.Path)
		}
	}
	return result
}

// Clashes returns the files that keep s from having a file at this path. For a/b, that is
// a file named a, or else all the files under a/b/.
func (s Snapshot) Clashes(file string) (others []string) {
	for dir := path.Dir(file); dir != "."; dir = path.Dir(dir) {
		if s[dir].Exists() {
			return []string{dir}
		}
	}
	prefix := file + "/"
	for other := range s {
		if strings.HasPrefix(other, prefix) {
			others = append(others, other)
		}
	}
	return others
}

// manifest returns the stored form of a snapshot, with "MODE HASH PATH\x00" for each file.
// JSON would change a name that is not UTF-8.
func (s Snapshot) manifest() []byte {
	const usualEntrySize = 112
	manifest := make([]byte, 0, usualEntrySize*len(s))
	for _, path := range s.Paths() {
		file := s[path]
		manifest = append(manifest, file.Mode...)
		manifest = append(manifest, ' ')
		manifest = append(manifest, file.Hash...)
		manifest = append(manifest, ' ')
		manifest = append(manifest, path...)
		manifest = append(manifest, 0)
	}
	return manifest
}

// parseManifest reverses Snapshot.manifest.
func parseManifest(manifest []byte) Snapshot {
	s := Snapshot{}
	for entry := range strings.SplitSeq(string(manifest), "\x00") {
		mode, rest, _ := strings.Cut(entry, " ")
		if hash, path, ok := strings.Cut(rest, " "); ok {
			s[path] = File{Hash: hash, Mode: Mode(mode)}
		}
	}
	return s
}
