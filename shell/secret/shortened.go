package secret

// Test runners shorten long strings, and what is left of a secret has neither its form nor its context:
//
//	pytest    assert 'postgres://a...Zq8vLm2X@db/x' == 'sqlite://'
//	          E     - 1wXy4zQw7e
//	unittest  'post[27 chars]Hh4kPp0z@db/x'
//	chai      expected 'Ab3dEf6hIj9kLm2n…' to equal 'x'
//	JUnit     expected:<...nOp5qRs8tUv1wXy[x]> but was:<...nOp5qRs8tUv1wXy[4zQw7e]>
//
// So the text near such a mark is compared with every part of the values that the Masker has met.

import (
	"index/suffixarray"
	"maps"
	"slices"
	"sort"
	"strings"
)

const (
	// maxMarkDistance is how far from a mark, on its line, pieces are looked for.
	maxMarkDistance = 160
	// maxNeighbourLength is how much of the word on each side of a mark is judged.
	maxNeighbourLength = 24
	// minEdgeLength is the length of the shortest beginning or end of a value that is masked beside a mark.
	minEdgeLength = 4

	// valueSeparator stands before and after each value in a pieceIndex.
	valueSeparator = "\n"
)

// marks are the signs of a shortened string. Each has a test that tells it from the same text in code and prose.
var marks = [...]struct {
	text  string
	isCut func(before, after string) bool // given the near parts of its line
}{
	{"...", isCutAtEllipsis},
	{"…", isCutAtEllipsis},
	{" chars]", isCutByUnittest},
	{"> but was:<", isCutByJUnit},
	{"E    ", isCutInDiff},
}

// IsShortened reports whether text seems to hold a string of which a part was left out.
// Mask can hide the rest of such a string only if it has met the whole, for example in Study.
func IsShortened(text string) bool {
	return len(findShortened(text)) > 0
}

// findShortened returns the surroundings of the marks in text, in order and without overlaps.
func findShortened(text string) []span {
	var places []span
	for _, mark := range marks {
		for from := 0; ; {
			offset := strings.Index(text[from:], mark.text)
			if offset < 0 {
				break
			}
			at := from + offset
			from = at + len(mark.text)
			start := skipBack(text, at, maxMarkDistance, isInLine)
			end := skip(text, from, maxMarkDistance, isInLine)
			if mark.isCut(text[start:at], text[from:end]) {
				places = append(places, span{start: start, end: end})
			}
		}
	}
	return mergeSpans(places)
}

// isCutByUnittest recognises [27 chars].
func isCutByUnittest(before, _ string) bool {
	return strings.HasSuffix(strings.TrimRight(before, "0123456789"), "[")
}

// isCutByJUnit recognises a comparison of strings, in which JUnit puts brackets around what differs.
func isCutByJUnit(_, after string) bool {
	return strings.Contains(after, "[")
}

// isCutAtEllipsis recognises an ellipsis in a failed assertion, inside a quoted string, or beside data.
func isCutAtEllipsis(before, after string) bool {
	isWordByte := func(c byte) bool { return isURLSafe(c) || isOneOf(c, "/+=:@!#$%^&*") }
	left := before[skipBack(before, len(before), maxNeighbourLength, isWordByte):]
	right := after[:skip(after, 0, maxNeighbourLength, isWordByte)]
	if len(left)+len(right) < minEdgeLength || strings.HasPrefix(after, ")") {
		return false // It stands alone, or it spreads the arguments of a call.
	}
	isFailure := strings.Contains(before, "Assertion") || strings.Contains(before, "assert ") ||
		strings.Contains(before, "expected '") || strings.HasPrefix(before, "E   ")
	isInString := left != "" && right != "" && strings.Contains(before, "'") && strings.Contains(after, "'")
	return isFailure || isInString || looksLikeData(left) || looksLikeData(right)
}

// isCutInDiff recognises a line of pytest's diff. What the strings share is left out there with no sign.
func isCutInDiff(before, after string) bool {
	return before == "" && slices.ContainsFunc(strings.Fields(after), looksLikeData)
}

// looksLikeData reports whether a few characters are more likely to be from a secret than from a name or a number.
func looksLikeData(piece string) bool {
	if len(piece) < minValueLength || !some(piece, isLetter) {
		return false
	}
	for i := 1; i < len(piece); i++ {
		if isDigit(piece[i-1]) && isLetter(piece[i]) {
			return true
		}
	}
	return looksRandom(piece)
}

// A pieceSet holds values so that any part of one can be found.
type pieceSet struct {
	values map[string]bool
	index  *suffixarray.Index // is nil until it is needed, and again after a value is added
}

func (p *pieceSet) add(value string) {
	if !p.values[value] {
		p.values[strings.Clone(value)] = true
		p.index = nil
	}
}

// current returns an index of the values so far. Later additions do not change it.
func (p *pieceSet) current() pieceIndex {
	if p.index == nil {
		joined := strings.Join(slices.Collect(maps.Keys(p.values)), valueSeparator)
		p.index = suffixarray.New([]byte(valueSeparator + joined + valueSeparator))
	}
	return pieceIndex{p.index}
}

// A pieceIndex is a suffix array of the values, each between two valueSeparators.
type pieceIndex struct{ *suffixarray.Index }

func (x pieceIndex) has(piece string) bool {
	return len(x.Lookup([]byte(piece), 1)) > 0
}

// appendMatches appends the pieces of values within a place in text to spans.
func (x pieceIndex) appendMatches(spans []span, text string, place span) []span {
	for at := place.start; at+minEdgeLength <= place.end; at++ {
		rest := text[at:min(place.end, at+maxMarkDistance)]
		if !x.has(rest[:minEdgeLength]) {
			continue
		}
		length := sort.Search(len(rest), func(i int) bool { return !x.has(rest[:i+1]) })
		piece := span{start: at, end: at + length}
		if x.isSecret(text, piece) {
			spans = append(spans, piece)
			at = piece.end - 1
		}
	}
	return spans
}

// isSecret reports whether a piece is from the value that has it, and not the same by chance.
func (x pieceIndex) isSecret(text string, s span) bool {
	piece := s.in(text)
	before := text[:s.start]
	after := text[s.end:]
	followsMark := strings.HasSuffix(before, "...") || strings.HasSuffix(before, "…") || strings.HasSuffix(before, "]")
	precedesMark := strings.HasPrefix(after, "...") || strings.HasPrefix(after, "…") || strings.HasPrefix(after, "[")
	switch {
	case followsMark && x.has(piece+valueSeparator):
		return true // the end of a value
	case precedesMark && x.has(valueSeparator+piece):
		return true // the beginning of one
	case x.has(valueSeparator + piece + valueSeparator):
		return true // a whole one
	case looksLikeData(piece):
		return true
	}
	return len(piece) >= minValueLength && (followsMark || precedesMark)
}

// findPieces returns what is left of secret values in the shortened strings of text.
func (m *Masker) findPieces(text string, placeholders []span) []span {
	places := findShortened(text)
	if len(places) == 0 {
		return nil
	}
	m.mu.Lock()
	index := m.pieces.current()
	m.mu.Unlock()

	// No value has a line ending, so no piece will reach into a placeholder.
	text = replaceSpans(text, placeholders, func(string) string { return strings.Repeat("\r", placeholderLength) })
	var spans []span
	for _, place := range places {
		spans = index.appendMatches(spans, text, place)
	}
	return spans
}
