package secret

// A command that prints a file in UTF-16 puts a NUL beside each ASCII character.

import "strings"

const nul = "\x00"

func withoutNULs(text string) string {
	return strings.ReplaceAll(text, nul, "")
}

// looksLikeUTF16 reports whether a part of text has a NUL in every other byte.
func looksLikeUTF16(text string) bool {
	const minCharacters = minValueLength - 1
	first := strings.Index(text, nul)
	if first < 0 {
		return false
	}
	characters := 0
	for i := first; i+2 < len(text) && characters < minCharacters; i++ {
		if text[i] == 0 && text[i+1] != 0 && text[i+2] == 0 {
			characters++
			i++
		} else {
			characters = 0
		}
	}
	return characters == minCharacters
}

// spansWithNULs turns sorted spans in withoutNULs(text) into those of the same characters in text.
func spansWithNULs(spans []span, text string) []span {
	at := 0
	passed := 0 // how many bytes before text[at] are not NUL
	// position returns where the byte at index in withoutNULs(text) is in text. It only moves forward.
	position := func(index int) int {
		for ; passed < index || text[at] == 0; at++ {
			if text[at] != 0 {
				passed++
			}
		}
		return at
	}
	for i, s := range spans {
		spans[i].start = position(s.start)
		spans[i].end = position(s.end-1) + 1
	}
	return spans
}
