package compare

import (
	"slices"
	"strconv"
	"strings"

	"vouch/runtime/compare/value"
)

// A layout is a program's input as lines of words, with what its numbers count.
// The arguments are its last line.
type layout struct {
	lines  [][]string
	counts []count
}

// A count is a number that says how many of something follow.
type count struct {
	line, column int
	n            int
	lists        []int // lines with that many words
	words        []int // lines that are one word of that length
	block        int   // the first of that many lines of one form, or 0
}

func parseLayout(c call) (l layout) {
	for line := range strings.SplitSeq(c.args[0].Text, "\n") {
		l.lines = append(l.lines, strings.Split(line, " "))
	}
	rows := len(l.lines)
	l.lines = append(l.lines, nil)
	for _, arg := range c.args[1].Items {
		l.lines[rows] = append(l.lines[rows], arg.Text)
	}
	if l.lines[rows-1][0] == "" {
		rows--
	}
	for i := 0; i < rows; i++ {
		isData := l.inBlock(i) || slices.ContainsFunc(l.counts, func(c count) bool { return slices.Contains(c.lists, i) })
		for j, word := range l.lines[i] {
			if n, err := strconv.Atoi(word); err == nil && n > 0 && !isData {
				if c := l.countAt(i, j, n, rows); c.lists != nil || c.words != nil || c.block > 0 {
					l.counts = append(l.counts, c)
				}
			}
		}
	}
	return l
}

func (l layout) countAt(i, j, n, rows int) count {
	c := count{line: i, column: j, n: n}
	for k := i + 1; k < rows; k++ {
		line, run := l.lines[k], 0
		for k+run < rows && len(l.lines[k+run]) == len(line) {
			run++
		}
		if c.block == 0 && (run == n && len(l.lines[k-1]) != len(line) || k == i+1 && (run >= n || rows-k == n)) && (n > 1 || k == rows-1) {
			c.block = k
		}
		if len(line) == n && (n > 1 || k == i+1) {
			c.lists = append(c.lists, k)
		} else if len(line) == 1 && len(line[0]) == n && n > 1 {
			c.words = append(c.words, k)
		}
	}
	return c
}

func (l layout) inBlock(line int) bool {
	return slices.ContainsFunc(l.counts, func(c count) bool { return c.block > 0 && c.block <= line && line < c.block+c.n })
}

func (l layout) input() input {
	var lines []string
	for _, words := range l.lines[:len(l.lines)-1] {
		lines = append(lines, strings.Join(words, " "))
	}
	return programInput(strings.Join(lines, "\n"), each(value.OfString, l.lines[len(l.lines)-1]...)...)
}

// countsIn returns the counts of all of a program's inputs.
func countsIn(inputs []input) (all []count) {
	for _, in := range inputs {
		all = append(all, parseLayout(in[0]).counts...)
	}
	return all
}

// free returns the places of the words that can change while the rest still makes sense.
func (l layout) free(known []count) (places [][2]int) {
	// A count of nothing shows as one only in the other known inputs.
	counts := slices.Clone(l.counts)
	for _, c := range known {
		if c.line < len(l.lines) && c.column < len(l.lines[c.line]) && l.lines[c.line][c.column] == "0" {
			counts = append(counts, c)
		}
	}
	for i, words := range l.lines {
		// A last line of zeros says that the input has ended.
		isEnd := i > 0 && i >= len(l.lines)-3 && i < len(l.lines)-1 && strings.Trim(strings.Join(words, ""), "0") == ""
		for j, word := range words {
			isFlag := i == len(l.lines)-1 && strings.HasPrefix(word, "-")
			if word != "" && !isEnd && !isFlag && !slices.ContainsFunc(counts, func(c count) bool { return c.line == i && c.column == j }) {
				places = append(places, [2]int{i, j})
			}
		}
	}
	return places
}

// peers returns the words that play the same part as one: the rest of its list, or of its column.
func (l layout) peers(i, j int) (words []string) {
	for _, c := range l.counts {
		if c.block > 0 && c.block <= i && i < c.block+c.n && c.n > 1 {
			for _, line := range l.lines[c.block:min(c.block+c.n, len(l.lines))] {
				if j < len(line) && pattern(line[j]) == pattern(l.lines[i][j]) {
					words = append(words, line[j])
				}
			}
			return words
		} else if slices.Contains(c.lists, i) && c.n > 1 {
			// Two spaces together, or one at the end, leave an empty word that is no peer.
			return slices.DeleteFunc(slices.Clone(l.lines[i]), func(word string) bool { return word == "" })
		}
	}
	return nil
}

// nearProgram returns an input that keeps the seed's layout, signs and alphabets.
func (m *mutator) nearProgram(seed call, known []count) input {
	l, original := parseLayout(seed), parseLayout(seed)
	places := l.free(known)
	for steps := 1 + m.IntN(1+len(places)); steps > 0 && len(places) > 0; steps-- {
		at := pick(m, places)
		l.lines[at[0]][at[1]] = m.nearWord(l.lines[at[0]][at[1]], original.peers(at[0], at[1]))
	}
	// With two counts, one is often a bound on what the other counts.
	if len(l.counts) == 1 && m.chance(0.5) {
		l.resize(m, l.counts[0])
	}
	return l.input()
}

func (m *mutator) nearWord(word string, peers []string) string {
	s := newShape()
	v, ok := (&value.Scanner{Rest: word}).Literal()
	if !ok || !v.IsNumber() || v.String() != word {
		runes := []rune(word)
		if peers != nil && m.chance(0.6) {
			return pick(m, peers)
		}
		runes[m.IntN(len(runes))] = pick(m, []rune(word+strings.Join(peers, "")))
		if pattern(word) != "a" && strings.ContainsAny(word, "0123456789") && pattern(string(runes)) != pattern(word) {
			return word
		}
		return string(runes)
	}
	for _, peer := range append([]string{word}, peers...) {
		if n, err := strconv.ParseFloat(peer, 64); err == nil {
			s.learn(value.OfFloat(n), value.Type{}, m.constants)
		}
	}
	// Among its peers a number may be an index, so it stays within their range.
	low, high := s.numbers()
	if high = min(high, 2*max(s.high, -s.low)+10); peers != nil {
		low, high = s.low, s.high
	}
	for range 10 {
		if next := m.number(v, s); low <= next.Number() && next.Number() <= high {
			return next.String()
		}
	}
	return word
}

// resize repeats a few of the things that c counts, if it is clear what those are.
func (l *layout) resize(m *mutator, c count) {
	if c.block > 0 && (c.lists != nil || c.words != nil) {
		return
	}
	// A word that has since changed its length, as a number may, is no longer what c counts.
	if slices.ContainsFunc(c.words, func(i int) bool { return len(l.lines[i][0]) != c.n }) {
		return
	}
	for range 1 + m.IntN(4) {
		at := m.IntN(c.n)
		for _, i := range c.lists {
			l.lines[i] = append(l.lines[i], l.lines[i][at])
		}
		for _, i := range c.words {
			l.lines[i][0] += l.lines[i][0][at : at+1]
		}
		if c.block > 0 {
			l.lines = slices.Insert(l.lines, c.block+c.n, l.lines[c.block+at])
		}
		c.n++
	}
	l.lines[c.line][c.column] = strconv.Itoa(c.n)
}

// programEdges pushes the first and the last free word of seed to their limits.
func programEdges(seed call, known []count) (all []input) {
	places := parseLayout(seed).free(known)
	for k, at := range places {
		if k != 0 && k != len(places)-1 {
			continue
		}
		l := parseLayout(seed)
		word := l.lines[at[0]][at[1]]
		variants := []string{word + "é", strings.ToUpper(word)}
		if _, err := strconv.ParseFloat(word, 64); err == nil {
			variants = []string{"0", "-7", "1000", "100000", "2147483647"}
		}
		for _, l.lines[at[0]][at[1]] = range variants {
			all = append(all, l.input())
		}
	}
	return all
}

// programGuesses are inputs to try, the plainest first, on a program that nobody has given one.
var programGuesses = []string{
	"5\n", "5 3\n", "5 3 2\n", "5 3 2 4\n", "hello\n", "hello world\n", "5\n3\n", "3\n4 1 2\n", "3 2\n4 1 2\n", "3\n4\n1\n2\n",
	"2\n4 1\n2 3\n", "3\nabc\n", "3\n4 1 2\n3 5 1\n", "3 2\n1 2\n2 3\n", "abc\nabd\n", "the cat sat\non the mat\n",
}
