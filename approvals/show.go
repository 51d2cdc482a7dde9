package approvals

import (
	"bytes"
	"strings"

	"github.com/sourcegraph/go-diff/diff"

	"vouch/shell/shadow"
)

// SideBySide is a change in the form that a side-by-side view needs.
type SideBySide struct {
	Old, New string
	Note     string   // what the texts do not show, such as a change of mode
	Hunks    [][2]int // the first and last line of New that each one changes, from 1
}

// SideBySideOf returns a change's texts, and its hunks in the order that Diff has them.
func SideBySideOf(store shadow.Store, c shadow.Change) (SideBySide, error) {
	texts, err := textsOf(store, c)
	if err != nil {
		return SideBySide{}, err
	}
	note := strings.Join(modeLines(c), ", ")
	if texts.isBinary {
		return SideBySide{Note: strings.TrimSpace("binary " + note)}, nil
	}
	if !c.Old.Exists() || !c.New.Exists() {
		note = strings.TrimSuffix(note, " mode "+string(shadow.Regular)) // "new file" says enough
	}
	shown := SideBySide{
		Old:  PlainText([]byte(texts.old)),
		New:  PlainText([]byte(texts.proposed)),
		Note: note,
	}
	if shown.Old == shown.New && shown.Note == "" {
		shown.Note = "line endings or encoding only"
	}
	hunks, err := texts.hunks()
	for _, hunk := range hunks {
		shown.Hunks = append(shown.Hunks, changedLines(hunk))
	}
	return shown, err
}

// changedLines returns the first and last line of the new text that a hunk changes, leaving out its
// context. A deletion counts as a change of the line that follows it.
func changedLines(hunk *diff.Hunk) [2]int {
	var first, last int
	number := int(hunk.NewStartLine) // 0 if the new text is empty
	for line := range bytes.Lines(hunk.Body) {
		marker := line[0]
		if marker == '+' || marker == '-' {
			last = max(number, 1)
			if first == 0 {
				first = last
			}
		}
		if marker == '+' || marker == ' ' {
			number++
		}
	}
	return [2]int{first, last}
}
