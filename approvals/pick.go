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
	numbers := map[string][]int{}
	for _, p := range picks {
		if !slices.ContainsFunc(changes, func(c shadow.Change) bool { return c.Path == p.Path }) {
			return nil, fmt.Errorf("the proposal does not change %s", p.Path)
		}
		numbers[p.Path] = append(numbers[p.Path], p.Hunk)
	}
	staying := shadow.Snapshot{} // the files whose deletion is not picked
	for _, c := range changes {
		own := numbers[c.Path]
		if own == nil {
			if !c.New.Exists() {
				staying[c.Path] = c.Old
			}
			continue
		}
		if !slices.Contains(own, 0) {
			if c, err = withHunks(store, c, own); err != nil {
				return nil, err
			}
		}
		part = append(part, c)
	}
	for _, c := range part {
		others := staying.Clashes(c.Path)
		if c.New.Exists() && others != nil {
			return nil, fmt.Errorf("%s takes the place of %s, so it needs that deletion too", c.Path, slices.Min(others))
		}
	}
	return part, nil
}

func withHunks(store shadow.Store, c shadow.Change, numbers []int) (shadow.Change, error) {
	t, err := textsOf(store, c)
	if err != nil {
		return c, err
	}
	all, err := t.hunks()
	if err != nil {
		return c, err
	}
	for _, n := range numbers {
		if n < 1 || n > len(all) {
			return c, fmt.Errorf("%s has no hunk %d", c.Path, n)
		}
	}
	if len(all) == 1 {
		return c, nil
	}
	lines := slices.Collect(strings.Lines(t.old))
	newLines := slices.Collect(strings.Lines(t.proposed))
	for i, h := range slices.Backward(all) {
		// With several hunks, each has context on both sides of the diff, so neither range is empty.
		if slices.Contains(numbers, i+1) {
			start := int(h.OrigStartLine - 1)
			lines = slices.Replace(lines, start, start+int(h.OrigLines), newLines[h.NewStartLine-1:][:h.NewLines]...)
		}
	}
	content, err := t.encoding.Encode(strings.Join(lines, ""))
	if err != nil {
		return c, err
	}
	c.New.Hash, err = store.Put(content)
	return c, err
}

// A Part is the smallest piece of a proposal that can be rejected: a hunk, or a file that has none.
type Part struct {
	Pick
	// Key stays the same when a revision changes other parts, and so renumbers this one.
	Key  string
	Text string // as the diff shows it
}

// Parts returns the parts of a change.
func Parts(store shadow.Store, c shadow.Change) (parts []Part, err error) {
	t, err := textsOf(store, c)
	if err != nil {
		return nil, err
	}
	all, err := t.hunks()
	if err != nil {
		return nil, err
	}
	if len(all) == 0 {
		key := shadow.Hash(fmt.Appendf(nil, "%q %v", c.Path, c.New))
		return []Part{{Pick: Pick{Path: c.Path}, Key: key}}, nil
	}
	for i, h := range all {
		text := fmt.Sprintf("@@ line %d @@\n%s", h.OrigStartLine, h.Body)
		key := shadow.Hash(fmt.Appendf(nil, "%q %s", c.Path, text))
		parts = append(parts, Part{Pick{c.Path, i + 1}, key, text})
	}
	return parts, nil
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
