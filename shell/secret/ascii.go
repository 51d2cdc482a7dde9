package secret

import "strings"

// caseBit is the bit that is set in a lower-case ASCII letter, and clear in its capital.
const caseBit = 0x20

// Classes of bytes. A byte wraps around when it is subtracted from, so c-'a' < 26 tests both ends of the range.

func isLower(c byte) bool        { return c-'a' < 26 }
func isUpper(c byte) bool        { return c-'A' < 26 }
func isLetter(c byte) bool       { return isLower(c | caseBit) }
func isDigit(c byte) bool        { return c-'0' < 10 }
func isAlphanumeric(c byte) bool { return isLetter(c) || isDigit(c) }
func isLowerHex(c byte) bool     { return isDigit(c) || c-'a' < 6 }
func isHex(c byte) bool          { return isDigit(c) || (c|caseBit)-'a' < 6 }
func isBlank(c byte) bool        { return c == ' ' || c == '\t' }
func isQuote(c byte) bool        { return c == '"' || c == '\'' || c == '`' }
func isBase64(c byte) bool       { return isAlphanumeric(c) || c == '+' || c == '/' }
func isURLSafe(c byte) bool      { return isAlphanumeric(c) || c == '_' || c == '-' }
func isVisible(c byte) bool      { return c > ' ' && c != 0x7f }
func isInLine(c byte) bool       { return c != '\n' && c != '\r' }

func isOneOf(c byte, set string) bool {
	return strings.IndexByte(set, c) >= 0
}

func toLower(c byte) byte {
	if isUpper(c) {
		return c | caseBit
	}
	return c
}

// byteAt returns text[i], and a line ending for any position outside text.
func byteAt(text string, i int) byte {
	if i < 0 || i >= len(text) {
		return '\n'
	}
	return text[i]
}

// skip returns the end of the run of at most limit bytes of a class that begins at from.
func skip(text string, from, limit int, class func(byte) bool) int {
	end := min(len(text), from+limit)
	for from < end && class(text[from]) {
		from++
	}
	return from
}

// skipBack returns the start of the run of at most limit bytes of a class that ends at to.
func skipBack(text string, to, limit int, class func(byte) bool) int {
	start := max(0, to-limit)
	for to > start && class(text[to-1]) {
		to--
	}
	return to
}

// all reports whether every byte of text is of a class.
func all(text string, class func(byte) bool) bool {
	return skip(text, 0, len(text), class) == len(text)
}

// some reports whether any byte of text is of a class.
func some(text string, class func(byte) bool) bool {
	for i := range len(text) {
		if class(text[i]) {
			return true
		}
	}
	return false
}

// hasPrefixFold reports whether text begins with a lower-case prefix, in any case.
func hasPrefixFold(text, prefix string) bool {
	if len(text) < len(prefix) {
		return false
	}
	for i := range len(prefix) {
		if toLower(text[i]) != prefix[i] {
			return false
		}
	}
	return true
}

// inList reports whether word is in a list of words that are separated by spaces.
func inList(list, word string) bool {
	for from := 0; word != ""; {
		offset := strings.Index(list[from:], word)
		if offset < 0 {
			break
		}
		start := from + offset
		from = start + len(word)
		if !isVisible(byteAt(list, start-1)) && !isVisible(byteAt(list, from)) {
			return true
		}
	}
	return false
}

// beginsWord reports whether no letter or digit precedes text[at]. The last
// character of an escape such as \n, \u0022, %3D or a terminal's colour does not count as one.
func beginsWord(text string, at int) bool {
	previous := byteAt(text, at-1)
	switch {
	case !isAlphanumeric(previous):
		return true
	case byteAt(text, at-2) == '\\': // \n
		return isOneOf(previous, "nrt")
	case byteAt(text, at-3) == '%': // %3D
		return isHex(previous)
	case byteAt(text, at-6) == '\\' && byteAt(text, at-5) == 'u': // \u0022
		return isHex(previous)
	case previous == 'm' || previous == 'K': // ESC [ 1;31 m, ESC [ K
		const maxParameters = 16
		start := skipBack(text, at-1, maxParameters, func(c byte) bool { return isDigit(c) || c == ';' })
		return strings.HasSuffix(text[:start], "\x1b[")
	}
	return false
}
