package approvals

// This file computes line diffs. It finds the lines that two texts have in common with Myers' algorithm,
// and turns each gap between them into an edit. The library that has the algorithm compares runes, so
// each distinct line is first given a rune of its own.

import (
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/aymanbagabas/go-udiff"
	"github.com/sergi/go-diff/diffmatchpatch"
)

// An Edit replaces the bytes from Start to End, which are whole lines.
type Edit = udiff.Edit

// Myers' algorithm takes time in the square of the differences. Up to maxExactLines it may take what it
// needs. Beyond that it gets diffTimeout, and then gives a diff that is correct but not minimal.
const (
	maxExactLines = 40_000
	diffTimeout   = 5 * time.Second
)

// firstLineRune is the rune for the first distinct line. It is past the surrogates, which are not valid in a string.
const firstLineRune = 0xE000

// Edits returns the minimal edits, in order, that turn one text into another.
// It does not use udiff's own search, which gives up after 100 differences.
func Edits(from, to string) (edits []Edit) {
	if from == to {
		return nil
	}
	oldLines := slices.Collect(strings.Lines(from))
	newLines := slices.Collect(strings.Lines(to))
	// The ends of the texts count as one more common line, so that the last edit is like any other.
	common := append(commonLines(oldLines, newLines), linePair{len(oldLines), len(newLines)})
	offset := 0       // in from, in bytes
	var next linePair // the lines after the last common one
	for _, pair := range common {
		edit := Edit{Start: offset, New: strings.Join(newLines[next.to:pair.to], "")}
		for _, line := range oldLines[next.from:pair.from] {
			offset += len(line)
		}
		edit.End = offset
		if pair != next {
			edits = append(edits, edit)
		}
		if pair.from < len(oldLines) {
			offset += len(oldLines[pair.from])
		}
		next = linePair{pair.from + 1, pair.to + 1}
	}
	return edits
}

// A linePair is the index of one line in each of two texts.
type linePair struct{ from, to int }

// commonLines returns a longest common subsequence of two lists of lines.
func commonLines(from, to []string) (common []linePair) {
	// A line that only one side has cannot be common. Leaving those out first,
	// as GNU diff does, makes the rewrite of a whole file cheap.
	inFrom := make(map[string]bool, len(from))
	for _, line := range from {
		inFrom[line] = true
	}
	runes := map[string]rune{}
	for _, line := range to {
		next := firstLineRune + rune(len(runes))
		if inFrom[line] && runes[line] == 0 && next <= utf8.MaxRune {
			runes[line] = next
		}
	}
	fromRunes, fromIndexes := asRunes(from, runes)
	toRunes, toIndexes := asRunes(to, runes)

	differ := diffmatchpatch.New()
	differ.DiffTimeout = 0
	if len(fromRunes)+len(toRunes) > maxExactLines {
		differ.DiffTimeout = diffTimeout
	}
	var at linePair
	for _, d := range differ.DiffMainRunes(fromRunes, toRunes, false) {
		for range utf8.RuneCountInString(d.Text) {
			if d.Type == diffmatchpatch.DiffEqual {
				common = append(common, linePair{fromIndexes[at.from], toIndexes[at.to]})
			}
			if d.Type != diffmatchpatch.DiffInsert {
				at.from++
			}
			if d.Type != diffmatchpatch.DiffDelete {
				at.to++
			}
		}
	}
	return common
}

// asRunes returns the rune of each line that has one, and the index of that line.
func asRunes(lines []string, runes map[string]rune) (text []rune, indexes []int) {
	for i, line := range lines {
		if r, ok := runes[line]; ok {
			text = append(text, r)
			indexes = append(indexes, i)
		}
	}
	return text, indexes
}
