// Package shadow takes snapshots of a project, stores their contents, and lays
// them out in private directories where commands can work.
package shadow

import (
	"crypto/sha256"
	"encoding/hex"
	"maps"
	"path"
	"slices"
	"strings"
)

// A File is a content hash and a mode. The zero File is no file.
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
	added := len(other)
	for path, old := range s {
		now, ok := other[path]
		if now != old {
			changes = append(changes, Change{path, old, now})
		}
		if ok && old.Exists() {
			added--
		}
	}
	for path, file := range other {
		if added == 0 {
			break
		} else if !s[path].Exists() {
			changes, added = append(changes, Change{Path: path, New: file}), added-1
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

// Clashes returns the files that keep s from having a file at this path: one
// that stands where a folder of its must be, or those in a folder of its name.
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

// Reversed returns the changes that take changes back.
func Reversed(changes []Change) []Change {
	back := make([]Change, len(changes))
	for i, c := range changes {
		back[i] = Change{Path: c.Path, Old: c.New, New: c.Old}
	}
	return back
}

// Moves pairs new files with deleted files of the same content, and returns the old path by the new.
func Moves(changes []Change) map[string]string {
	deleted := map[string][]string{}
	for _, c := range changes {
		if !c.New.Exists() {
			deleted[c.Old.Hash] = append(deleted[c.Old.Hash], c.Path)
		}
	}
	moves := map[string]string{}
	for _, c := range changes {
		sources := deleted[c.New.Hash]
		if !c.Old.Exists() && len(sources) > 0 {
			moves[c.Path] = sources[0]
			deleted[c.New.Hash] = sources[1:]
		}
	}
	return moves
}

// Deletes reports whether changes delete a file that they do not move.
func Deletes(changes []Change) bool {
	deletions := 0
	for _, c := range changes {
		if !c.New.Exists() {
			deletions++
		}
	}
	return deletions > len(Moves(changes))
}

// Then returns what changes and later ones add up to.
func Then(changes, later []Change) []Change {
	if len(later) == 0 {
		return changes
	}
	before := Snapshot{}
	for _, c := range slices.Backward(slices.Concat(changes, later)) {
		if before[c.Path] = c.Old; !c.Old.Exists() {
			delete(before, c.Path)
		}
	}
	return before.Diff(before.With(changes...).With(later...))
}

// manifest spells each file as "MODE HASH PATH\x00". JSON would change a name
// that is not UTF-8.
func (s Snapshot) manifest() []byte {
	b := make([]byte, 0, 112*len(s))
	for _, path := range s.Paths() {
		f := s[path]
		b = append(append(append(append(append(append(b, f.Mode...), ' '), f.Hash...), ' '), path...), 0)
	}
	return b
}

func parseManifest(manifest []byte) Snapshot {
	s := Snapshot{}
	for entry := range strings.SplitSeq(string(manifest), "\x00") {
		if parts := strings.SplitN(entry, " ", 3); len(parts) == 3 {
			s[parts[2]] = File{parts[1], Mode(parts[0])}
		}
	}
	return s
}
