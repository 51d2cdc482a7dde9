package gen

// This file mutates strings.

import (
	"slices"
	"strconv"
	"strings"
	"unicode"
)

// A textEdit is one way to change a string.
type textEdit int

const (
	replaceLetter textEdit = iota
	insertLetter
	dropLetter
	dropLetters
	repeatLetters
	insertFromSample
	insertConstant
	changeCase
	mirror
	changeWord
	rewrite
)

// An edit is as likely as it is frequent in this list.
var textEdits = []textEdit{
	replaceLetter, replaceLetter, insertLetter, dropLetter, dropLetters, repeatLetters, insertFromSample,
	insertConstant, changeCase, mirror, changeWord, changeWord, rewrite, rewrite,
}

const (
	maxRepeatedLetters = 5
	maxCopiedLetters   = 6
)

// text returns a string with one change.
func (m *mutator) text(text string, s *shape) string {
	alphabet := s.alphabet(m.materials)
	if len(alphabet) == 0 {
		return text
	}
	// A word that the code names is likely one of several, like a command.
	words := m.materials.Strings
	if slices.Contains(words, text) && m.chance(chanceOtherKeyword) {
		return pick(m, []string{pick(m, words), pick(m, s.samples).Text, pick(m, s.samples).Text})
	}
	runes := []rune(text)
	sample := []rune(pick(m, s.samples).Text)
	i := m.IntN(len(runes) + 1)
	j := m.IntN(len(runes) + 1)
	if i > j {
		i, j = j, i
	}
	switch pick(m, textEdits) {
	case replaceLetter:
		return splice(runes, i, i+1, m.letter(sample, alphabet))
	case insertLetter:
		return splice(runes, j, j, m.letter(sample, alphabet))
	case dropLetter:
		return splice(runes, i, i+1, "")
	case dropLetters:
		return splice(runes, i, j, "")
	case repeatLetters:
		from := max(i, j-m.IntN(maxRepeatedLetters)-1)
		return splice(runes, j, j, string(runes[from:j]))
	case insertFromSample:
		return m.spliceFrom(sample, runes, j)
	case insertConstant:
		if len(words) > 0 {
			at := pick(m, []int{0, i, j, len(runes)})
			return pick(m, []string{splice(runes, at, at, pick(m, words)), pick(m, words)})
		}
	case changeCase:
		letter := string(runes[i:min(i+1, len(runes))])
		return splice(runes, i, i+1, strings.Map(unicode.SimpleFold, letter))
	case mirror:
		slices.Reverse(runes)
		return pick(m, []string{string(runes), text + string(runes), text + text})
	case changeWord:
		return m.word(text, string(sample))
	}
	var fresh strings.Builder
	for range 1 + m.IntN(pick(m, []int{3, s.longest + 2})) {
		fresh.WriteString(m.letter(sample, alphabet))
	}
	return fresh.String()
}

// splice returns runes with those from one index up to another replaced.
func splice(runes []rune, from, to int, with string) string {
	return string(runes[:from]) + with + string(runes[min(to, len(runes)):])
}

// spliceFrom inserts a part of a sample at an index, or puts it in place of all that follows.
func (m *mutator) spliceFrom(sample, runes []rune, at int) string {
	from := m.IntN(len(sample) + 1)
	replacedTo := pick(m, []int{at, len(runes)})
	shortEnd := min(len(sample), from+1+m.IntN(maxCopiedLetters))
	to := pick(m, []int{len(sample), shortEnd})
	return splice(runes, at, replacedTo, string(sample[from:to]))
}

// letter returns one character. Drawing from a sample favours the separators that samples are full of.
func (m *mutator) letter(sample, alphabet []rune) string {
	if len(sample) > 0 && m.chance(chanceSampleLetter) {
		return string(pick(m, sample))
	}
	return string(pick(m, alphabet))
}

// word changes a number in text, or else drops, replaces, adds or reorders words.
func (m *mutator) word(text, sample string) string {
	if places := digits.FindAllStringIndex(text, -1); places != nil && m.chance(chanceChangeNumber) {
		at := pick(m, places)
		return text[:at[0]] + m.numeral(text[at[0]:at[1]]) + text[at[1]:]
	}
	words := strings.Split(text, " ")
	others := append(strings.Split(sample, " "), m.materials.Strings...)
	i := m.IntN(len(words))
	switch m.IntN(4) {
	case 0:
		words = slices.Delete(words, i, i+1)
	case 1:
		words[i] = pick(m, others)
	case 2:
		words = slices.Insert(words, m.IntN(len(words)+1), pick(m, others))
	case 3:
		shuffle(m, words)
	}
	return strings.Join(words, " ")
}

// numeral returns other digits in place of a number's. One with a leading zero keeps its width.
func (m *mutator) numeral(number string) string {
	n, _ := strconv.Atoi(number) // one that is too long starts again from the largest
	n = pick(m, []int{n + 1, n - 1, m.IntN(3), m.IntN(13), m.IntN(40), 10 * n})
	if len(m.materials.Numbers) > 0 && m.chance(chanceConstant) {
		n = int(pick(m, m.materials.Numbers).Number()) + m.IntN(3) - 1
	}
	spelled := strconv.Itoa(max(n, 0))
	if number[0] == '0' {
		return strings.Repeat("0", max(0, len(number)-len(spelled))) + spelled
	}
	return spelled
}
