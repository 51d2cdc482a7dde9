package gen

// A program's input has no types, but it often has a structure: a number says how many words, letters
// or lines follow. This file finds those counts, so that mutations can keep them true.

import (
	"slices"
	"strconv"
	"strings"
)

// A layout is a program's input as lines of words, with what its numbers count.
// The program's arguments are its last line.
type layout struct {
	lines  [][]string
	counts []count
}

// A position is the place of a word in a layout.
type position struct{ line, column int }

// A count is a number that says how many of something follow.
type count struct {
	position
	n     int
	lists []int // lines with n words
	words []int // lines that are one word of length n
	block int   // the first of n lines of one form, or 0
}

func (c count) blockContains(line int) bool {
	return c.block > 0 && c.block <= line && line < c.block+c.n
}

func parseLayout(in Input) layout {
	var l layout
	for line := range strings.SplitSeq(string(in.World.Stdin), "\n") {
		l.lines = append(l.lines, strings.Split(line, " "))
	}
	rows := len(l.lines)
	if l.lines[rows-1][0] == "" {
		rows--
	}
	l.lines = append(l.lines, slices.Clone(in.World.Argv))
	for line := range rows {
		if !l.isCounted(line) {
			l.findCounts(line, rows)
		}
	}
	return l
}

// isCounted reports whether a line is among the items that an earlier number counts.
func (l layout) isCounted(line int) bool {
	return slices.ContainsFunc(l.counts, func(c count) bool {
		return c.blockContains(line) || slices.Contains(c.lists, line)
	})
}

// findCounts adds the counts in one of the first rows lines, which are those of the standard input.
func (l *layout) findCounts(line, rows int) {
	for column, word := range l.lines[line] {
		n, err := strconv.Atoi(word)
		if err != nil || n <= 0 {
			continue
		}
		if c := l.countAt(position{line, column}, n, rows); c.lists != nil || c.words != nil || c.block > 0 {
			l.counts = append(l.counts, c)
		}
	}
}

// countAt returns all that the number n could be counting in the lines after it.
func (l layout) countAt(at position, n, rows int) count {
	c := count{position: at, n: n}
	for k := at.line + 1; k < rows; k++ {
		if c.block == 0 && l.beginsBlock(c, k, rows) {
			c.block = k
		}
		words := l.lines[k]
		if len(words) == n && (n > 1 || k == at.line+1) {
			c.lists = append(c.lists, k)
		} else if len(words) == 1 && len(words[0]) == n && n > 1 {
			c.words = append(c.words, k)
		}
	}
	return c
}

// beginsBlock reports whether c may count the lines from the k'th on.
func (l layout) beginsBlock(c count, k, rows int) bool {
	if c.n == 1 && k != rows-1 {
		return false // any line would do
	}
	width := len(l.lines[k])
	alike := 0
	for k+alike < rows && len(l.lines[k+alike]) == width {
		alike++
	}
	isWholeRun := alike == c.n && len(l.lines[k-1]) != width
	followsAtOnce := k == c.line+1 && (alike >= c.n || rows-k == c.n)
	return isWholeRun || followsAtOnce
}

func (l layout) input() Input {
	last := len(l.lines) - 1
	var lines []string
	for _, words := range l.lines[:last] {
		lines = append(lines, strings.Join(words, " "))
	}
	return Program(strings.Join(lines, "\n"), slices.Clone(l.lines[last])...)
}

// countsIn returns the counts of all of a program's inputs.
func countsIn(inputs []Input) []count {
	var all []count
	for _, in := range inputs {
		all = append(all, parseLayout(in).counts...)
	}
	return all
}

// free returns the places of the words that can change while the rest still makes sense.
// Known holds the counts of the program's other inputs.
func (l layout) free(known []count) []position {
	var places []position
	for line, words := range l.lines {
		if l.isTerminator(line) {
			continue
		}
		for column, word := range words {
			at := position{line, column}
			isHere := func(c count) bool { return c.position == at }
			// A count of nothing shows as a count only in the other inputs.
			isCount := slices.ContainsFunc(l.counts, isHere) || word == "0" && slices.ContainsFunc(known, isHere)
			isFlag := line == len(l.lines)-1 && strings.HasPrefix(word, "-")
			if word != "" && !isCount && !isFlag {
				places = append(places, at)
			}
		}
	}
	return places
}

// isTerminator reports whether a line is one of zeros that says that the standard input has ended.
func (l layout) isTerminator(line int) bool {
	arguments := len(l.lines) - 1
	isNearEnd := line > 0 && arguments-2 <= line && line < arguments
	return isNearEnd && strings.Trim(strings.Join(l.lines[line], ""), "0") == ""
}

// peers returns the words that play the same part as one: its list, or its column of a block.
func (l layout) peers(at position) []string {
	for _, c := range l.counts {
		switch {
		case c.n == 1:
		case c.blockContains(at.line):
			return l.columnOf(c, at)
		case slices.Contains(c.lists, at.line):
			// Two spaces together, or one at the end, leave an empty word that is no peer.
			return slices.DeleteFunc(slices.Clone(l.lines[at.line]), func(word string) bool { return word == "" })
		}
	}
	return nil
}

// columnOf returns the words in a count's block that have the column and the form of the one at a position.
func (l layout) columnOf(c count, at position) []string {
	form := Pattern(l.lines[at.line][at.column])
	var words []string
	for _, line := range firstN(l.lines[c.block:], c.n) {
		if at.column < len(line) && Pattern(line[at.column]) == form {
			words = append(words, line[at.column])
		}
	}
	return words
}
