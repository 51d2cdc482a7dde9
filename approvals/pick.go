package approvals

import (
	"fmt"
	"slices"
	"strings"

	"vouch/shell/shadow"
)

// A Pick is part of a proposal: a file, or one of its hunks as the diff shows them.
type Pick struct {
	Path string `json:"path"`
	Hunk int    `json:"hunk,omitempty"` // from 1; 0 is all of the file
}

// Picked returns the part of changes that picks name.
func Picked(store shadow.Store, changes []shadow.Change, picks []Pick) (part []shadow.Change, err error) {
	for _, p := range picks {
		if !slices.ContainsFunc(changes, func(c shadow.Change) bool { return c.Path == p.Path }) {
			return nil, fmt.Errorf("the proposal does not change %s", p.Path)
		}
	}
	for _, c := range changes {
		var numbers []int
		for _, p := range picks {
			if p.Path == c.Path {
				numbers = append(numbers, p.Hunk)
			}
		}
		if numbers != nil && !slices.Contains(numbers, 0) {
			if c, err = withHunks(store, c, numbers); err != nil {
				return nil, err
			}
		}
		if numbers != nil {
			part = append(part, c)
		}
	}
	return part, nil
}

func withHunks(store shadow.Store, c shadow.Change, numbers []int) (shadow.Change, error) {
	old, proposed, err := contents(store, c)
	if err != nil {
		return c, err
	}
	all, err := hunks(string(old), string(proposed))
	if n := slices.Max(numbers); err == nil && (n > len(all) || slices.Min(numbers) < 1 || IsBinary(old) || IsBinary(proposed)) {
		err = fmt.Errorf("%s has no hunk %d", c.Path, n)
	}
	if err != nil || len(all) == 1 {
		return c, err
	}
	oldLines, newLines := slices.Collect(strings.Lines(string(old))), slices.Collect(strings.Lines(string(proposed)))
	for i, h := range slices.Backward(all) {
		// With several hunks, each has context on both sides of the diff, so neither range is empty.
		if slices.Contains(numbers, i+1) {
			oldLines = slices.Replace(oldLines, int(h.OrigStartLine-1), int(h.OrigStartLine-1+h.OrigLines), newLines[h.NewStartLine-1:][:h.NewLines]...)
		}
	}
	c.New.Hash, err = store.Put([]byte(strings.Join(oldLines, "")))
	return c, err
}

// PickAt returns the hunk at a line, from 0, of a text that ends in the Diff of changes.
func PickAt(changes []shadow.Change, text string, line int) (p Pick, ok bool) {
	file := -1
	for own := range strings.Lines(text) {
		if line--; line < -1 {
			break
		} else if strings.HasPrefix(own, "diff --git ") {
			file, p.Hunk = file+1, 0
		} else if strings.HasPrefix(own, "@@ ") {
			p.Hunk++
		}
	}
	if ok = 0 <= file && file < len(changes); ok {
		p.Path = changes[file].Path
	}
	return p, ok
}

func contents(store shadow.Store, c shadow.Change) (old, proposed []byte, err error) {
	if old, err = store.Read(c.Old); err == nil {
		proposed, err = store.Read(c.New)
	}
	return old, proposed, err
}
