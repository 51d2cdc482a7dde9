package gen

// This file makes inputs for a program, by changing the free words of a known input's layout.

import (
	"slices"
	"strconv"
	"strings"

	"vouch/runtime/compare/value"
)

// ProgramGuesses returns texts to try, the plainest first, on a program that nobody has given an input.
func ProgramGuesses() []string {
	return []string{
		"5\n", "5 3\n", "5 3 2\n", "5 3 2 4\n", "hello\n", "hello world\n", "5\n3\n", "3\n4 1 2\n", "3 2\n4 1 2\n",
		"3\n4\n1\n2\n", "2\n4 1\n2 3\n", "3\nabc\n", "3\n4 1 2\n3 5 1\n", "3 2\n1 2\n2 3\n", "abc\nabd\n",
		"the cat sat\non the mat\n",
	}
}

const (
	maxNumberAttempts = 10
	maxAddedItems     = 4
)

// nearProgram returns an input that keeps the seed's layout, signs and alphabets.
func (m *mutator) nearProgram(seed Input, known []count) Input {
	before := parseLayout(seed)
	l := parseLayout(seed)
	places := l.free(known)
	for steps := 1 + m.IntN(1+len(places)); steps > 0 && len(places) > 0; steps-- {
		at := pick(m, places)
		word := &l.lines[at.line][at.column]
		*word = m.nearWord(*word, before.peers(at))
	}
	// With two counts, one is often a bound on what the other counts.
	if len(l.counts) == 1 && m.chance(chanceResize) {
		l.grow(m, l.counts[0])
	}
	return l.input()
}

// withOtherInput changes a tool's standard input now and then, if it has any.
func (g *Generator) withOtherInput(in Input) Input {
	if len(in.World.Stdin) > 0 && g.mutator.chance(chanceWorldPlace) {
		in.World.Stdin = g.mutator.nearProgram(in, g.counts).World.Stdin
	}
	return in
}

func (m *mutator) nearWord(word string, peers []string) string {
	scanner := value.Scanner{Rest: word}
	if v, ok := scanner.Literal(); ok && v.IsNumber() && v.String() == word {
		return m.nearNumberWord(v, peers)
	}
	if peers != nil && m.chance(chancePeerWord) {
		return pick(m, peers)
	}
	runes := []rune(word)
	i := m.IntN(len(runes))
	runes[i] = pick(m, []rune(word+strings.Join(peers, "")))
	// A word with digits in it, such as a time, keeps its form.
	if strings.ContainsAny(word, decimalDigits) && Pattern(string(runes)) != Pattern(word) {
		return word
	}
	return string(runes)
}

func (m *mutator) nearNumberWord(v value.Value, peers []string) string {
	s := newShape()
	for _, peer := range append([]string{v.String()}, peers...) {
		if n, err := strconv.ParseFloat(peer, 64); err == nil {
			s.learn(value.OfFloat(n), value.Type{}, m.materials)
		}
	}
	// Among its peers a number may be an index, so it stays within their range.
	low, high := s.low, s.high
	if peers == nil {
		low, high = s.numbers()
		high = min(high, 2*max(s.high, -s.low)+10)
	}
	for range maxNumberAttempts {
		if next := m.number(v, s); low <= next.Number() && next.Number() <= high {
			return next.String()
		}
	}
	return v.String()
}

// grow repeats a few of the things that c counts, if it is clear what those are.
func (l *layout) grow(m *mutator, c count) {
	if c.block > 0 && (c.lists != nil || c.words != nil) {
		return
	}
	// A word that has since changed its length, as a number may, is no longer what c counts.
	if slices.ContainsFunc(c.words, func(i int) bool { return len(l.lines[i][0]) != c.n }) {
		return
	}
	for range 1 + m.IntN(maxAddedItems) {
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

// programEdges pushes the first and the last free word of a seed to their limits.
func programEdges(seed Input, known []count) []Input {
	places := parseLayout(seed).free(known)
	if len(places) > 2 {
		places = []position{places[0], places[len(places)-1]}
	}
	var all []Input
	for _, at := range places {
		l := parseLayout(seed)
		for _, edge := range edgeWords(l.lines[at.line][at.column]) {
			l.lines[at.line][at.column] = edge
			all = append(all, l.input().InWorldOf(seed))
		}
	}
	return all
}

func edgeWords(word string) []string {
	if _, err := strconv.ParseFloat(word, 64); err == nil {
		return []string{"0", "-1", "-7", "-8", "1000", "100000", "2147483647"}
	}
	return []string{word + "é", strings.ToUpper(word)}
}
