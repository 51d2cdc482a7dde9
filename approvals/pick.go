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

// wholeFile is the Hunk of a Pick that takes all of a file.
const wholeFile = 0

// Picked returns the part of changes that picks name.
func Picked(store shadow.Store, changes []shadow.Change, picks []Pick) (picked []shadow.Change, err error) {
	hunksByPath := map[string][]int{}
	for _, p := range picks {
		if !slices.ContainsFunc(changes, func(c shadow.Change) bool { return c.Path == p.Path }) {
			return nil, fmt.Errorf("the proposal does not change %s", p.Path)
		}
		hunksByPath[p.Path] = append(hunksByPath[p.Path], p.Hunk)
	}
	notDeleted := shadow.Snapshot{} // the files whose deletion is not picked
	for _, c := range changes {
		hunks, isPicked := hunksByPath[c.Path]
		switch {
		case slices.Contains(hunks, wholeFile):
			picked = append(picked, c)
		case isPicked:
			partial, err := withOnlyHunks(store, c, hunks)
			if err != nil {
				return nil, err
			}
			picked = append(picked, partial)
		case !c.New.Exists():
			notDeleted[c.Path] = c.Old
		}
	}
	for _, c := range picked {
		inTheWay := notDeleted.Clashes(c.Path)
		if c.New.Exists() && inTheWay != nil {
			first := slices.Min(inTheWay)
			return nil, fmt.Errorf("%s takes the place of %s, so it needs that deletion too", c.Path, first)
		}
	}
	return picked, nil
}

// withOnlyHunks returns the change that makes only the hunks of c with these numbers, and stores its content.
func withOnlyHunks(store shadow.Store, c shadow.Change, numbers []int) (shadow.Change, error) {
	texts, err := textsOf(store, c)
	if err != nil {
		return c, err
	}
	hunks, err := texts.hunks()
	if err != nil {
		return c, err
	}
	for _, n := range numbers {
		if n < 1 || n > len(hunks) {
			return c, fmt.Errorf("%s has no hunk %d", c.Path, n)
		}
	}
	if len(hunks) == 1 {
		return c, nil
	}
	lines := slices.Collect(strings.Lines(texts.old))
	proposedLines := slices.Collect(strings.Lines(texts.proposed))
	// Going backwards keeps the line numbers of the remaining hunks valid.
	for i, hunk := range slices.Backward(hunks) {
		if !slices.Contains(numbers, i+1) {
			continue
		}
		// With several hunks, each has context lines, so neither of its ranges is empty.
		oldStart := int(hunk.OrigStartLine - 1)
		newStart := int(hunk.NewStartLine - 1)
		replacement := proposedLines[newStart : newStart+int(hunk.NewLines)]
		lines = slices.Replace(lines, oldStart, oldStart+int(hunk.OrigLines), replacement...)
	}
	content, err := texts.encoding.Encode(strings.Join(lines, ""))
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
	texts, err := textsOf(store, c)
	if err != nil {
		return nil, err
	}
	hunks, err := texts.hunks()
	if err != nil {
		return nil, err
	}
	if len(hunks) == 0 {
		key := shadow.Hash(fmt.Appendf(nil, "%q %v", c.Path, c.New))
		return []Part{{Pick: Pick{Path: c.Path, Hunk: wholeFile}, Key: key}}, nil
	}
	for i, hunk := range hunks {
		text := fmt.Sprintf("@@ line %d @@\n%s", hunk.OrigStartLine, hunk.Body)
		parts = append(parts, Part{
			Pick: Pick{Path: c.Path, Hunk: i + 1},
			Key:  shadow.Hash(fmt.Appendf(nil, "%q %s", c.Path, text)),
			Text: text,
		})
	}
	return parts, nil
}

// PickAt returns the hunk at a line, from 0, of a text that ends in the Diff of changes.
// A line in a file's header picks the whole file.
func PickAt(changes []shadow.Change, text string, line int) (Pick, bool) {
	files := 0 // how many file headers there are up to the line
	hunks := 0 // and how many hunk headers since the last of them
	number := 0
	for current := range strings.Lines(text) {
		if number > line {
			break
		}
		number++
		switch {
		case strings.HasPrefix(current, "diff --git "):
			files++
			hunks = 0
		case strings.HasPrefix(current, "@@ "):
			hunks++
		}
	}
	if files == 0 || files > len(changes) {
		return Pick{}, false
	}
	return Pick{Path: changes[files-1].Path, Hunk: hunks}, true
}
