package shadow

import "slices"

// Reversed returns the changes that undo changes.
func Reversed(changes []Change) []Change {
	back := make([]Change, len(changes))
	for i, c := range changes {
		back[i] = Change{Path: c.Path, Old: c.New, New: c.Old}
	}
	return back
}

// Moves pairs new files with deleted files of the same content. It maps each new path to the old one.
func Moves(changes []Change) map[string]string {
	deleted := map[string][]string{} // paths by hash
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

// Compose returns the net effect of making changes and then the later ones.
func Compose(changes, later []Change) []Change {
	if len(later) == 0 {
		return changes
	}
	// Going backwards, the earliest change of each path has the last word on what was there before.
	before := Snapshot{}
	for _, c := range slices.Backward(slices.Concat(changes, later)) {
		if c.Old.Exists() {
			before[c.Path] = c.Old
		} else {
			delete(before, c.Path)
		}
	}
	return before.Diff(before.With(changes...).With(later...))
}
