package secret

// A private key reaches vouch in many forms: indented, behind the prefixes of grep
// and diff, cut into string literals, or on one line with escapes. So its lines are
// not parsed. Instead, the runs of base64 after the header are taken for its body, for
// as long as they look like data and follow each other closely. Each run is a secret
// of its own, and what stands between the runs is left alone.

import "strings"

const (
	privateKeyWords = "PRIVATE KEY"
	armorDashes     = "----"
	// derPrefix begins the base64 of most keys: it is the tag and the length of an ASN.1 sequence.
	derPrefix = "MI"

	minKeyLine = 16
	// minFirstKeyLine applies when there is no header to say that a key begins.
	minFirstKeyLine = 40
	// maxShortLines allows for the last line and for PGP's checksum.
	maxShortLines = 2

	// The most that may stand between two runs. After the header come fields such as DEK-Info.
	maxLinesAfterHeader = 6
	maxLinesInBody      = 3
	maxGapBytes         = 640

	// maxKeyLength is how far before a footer a body is looked for.
	maxKeyLength = 32 << 10
)

func isDashOrSpace(c byte) bool {
	return c == '-' || c == ' '
}

// readArmor reads the key after a header, or before a footer whose header was cut off.
func (s *scanner) readArmor(at int) int {
	const maxLabelLength = 32
	text := s.text
	isLabel := func(c byte) bool { return isUpper(c) || isDigit(c) || c == ' ' }
	start := skipBack(text, at, maxLabelLength, isLabel)
	end := skip(text, at, maxLabelLength, isLabel)
	if !strings.HasPrefix(text[at:], privateKeyWords) || !strings.HasSuffix(text[:start], armorDashes) {
		return s.resume[contextArmor]
	}
	end = skip(text, end, len("-----"), func(c byte) bool { return c == '-' })

	words := strings.TrimSpace(text[start:at])
	switch {
	case strings.HasPrefix(words, "BEGIN"):
		return s.readKey(end)
	case strings.HasPrefix(words, "END"):
		from := max(s.resume[contextArmor], start-maxKeyLength)
		s.readKeyBefore(from, skipBack(text, start, maxLabelLength, isDashOrSpace))
	}
	return end
}

// readKey reads the body after a header, or after the line that opens the private part of a PuTTY key.
func (s *scanner) readKey(from int) int {
	body, end := findKeyBody(s.text, from)
	s.addKeyBody(body)
	return end
}

// readKeyBefore reads a body in text[from:to] that reaches to the end.
func (s *scanner) readKeyBefore(from, to int) {
	text := s.text[:to]
	for from < to {
		first, found := findKeyLine(text, from, minFirstKeyLine)
		if !found {
			return
		}
		body, end := findKeyBody(text, first.start)
		if end == to {
			s.addKeyBody(body)
		}
		from = max(end, first.end)
	}
}

func (s *scanner) addKeyBody(body []span) {
	for _, line := range body {
		s.add(line.start, line.end)
	}
}

// findKeyBody returns the runs of a body that begins near from, and where the search ended.
func findKeyBody(text string, from int) (body []span, end int) {
	gap := keyGap{start: from, maxLines: maxLinesAfterHeader}
	at := from
	for at < len(text) && !gap.isTooWide(at) {
		if strings.HasPrefix(text[at:], armorDashes) {
			break
		}
		run, next := base64Run(text, at)
		switch {
		case text[at] == '\n':
			gap.lines++
		case strings.HasPrefix(text[at:], `\n`):
			gap.escapedLines++
		case strings.HasPrefix(strings.TrimPrefix(text[at:], "+"), Prefix):
			gap.maxLines = maxLinesInBody // The body has begun, and is masked already.
		case isKeyLine(text, run, minKeyLine) && (len(body) > 0 || beginsBody(text, from, run)):
			body = append(body, run)
			gap = keyGap{start: next, maxLines: maxLinesInBody}
		case len(body) > 0 && gap.shortLines < maxShortLines && isLastKeyLine(text, run):
			body = append(body, run)
			gap.shortLines++
		}
		at = next
	}
	return body, at
}

// A keyGap is the text since the header of a key, or since the last full line of its body.
type keyGap struct {
	start        int
	maxLines     int
	lines        int // real line endings
	escapedLines int // \n in a string literal
	shortLines   int // runs that were taken for the end of the body
}

// isTooWide reports whether the body must have ended before a position.
func (g keyGap) isTooWide(at int) bool {
	return at-g.start > maxGapBytes || max(g.lines, g.escapedLines) > g.maxLines
}

// findKeyLine returns the first run from a position on that could be a line of a key.
func findKeyLine(text string, from, minLength int) (line span, found bool) {
	for from+minLength <= len(text) {
		line, from = base64Run(text, from)
		if isKeyLine(text, line, minLength) {
			return line, true
		}
	}
	return span{}, false
}

// base64Run returns the run of base64 at a position, which may be empty, and the next position to look at.
func base64Run(text string, at int) (run span, next int) {
	if text[at] == '\\' && isOneOf(byteAt(text, at+1), "nrt") {
		return span{}, at + len(`\n`)
	}
	end := skip(text, at, len(text), isBase64)
	for strings.HasPrefix(text[end:], `\/`) {
		end = skip(text, end+1, len(text), isBase64)
	}
	if end == at {
		return span{}, at + 1
	}
	end = skip(text, end, len("=="), func(c byte) bool { return c == '=' })
	// Lines of base64 have an even length, so this plus sign is the mark of a diff.
	if text[at] == '+' && (end-at)%2 == 1 {
		at++
	}
	return span{start: at, end: end}, end
}

// isKeyLine reports whether a run could be a line of a key. minLength is minKeyLine where a key is
// expected, and minFirstKeyLine elsewhere.
func isKeyLine(text string, run span, minLength int) bool {
	if run.end-run.start < minLength {
		return false
	}
	// A path in the output of grep, or a part of an identifier, goes on after the run.
	next := byteAt(text, run.end)
	goesOn := next == '_' || next == ':' || (isOneOf(next, ".-") && isAlphanumeric(byteAt(text, run.end+1)))
	value := run.in(text)
	if goesOn || isBlankedOut(value) {
		return false
	}
	isInBody := minLength == minKeyLine
	if isInBody && fillsLine(text, run) {
		return true
	}
	return !looksLikeWords(value) && !isHexadecimal(value)
}

// beginsBody reports whether a run is the first line of the key whose header ends at from. Code
// that only mentions a header has long identifiers too, so after other words a run must be clearly data.
func beginsBody(text string, from int, run span) bool {
	isNext := strings.Trim(text[from:run.start], " \t\r\n\\rn") == ""
	isRandom := looksRandom(run.in(text)) && byteAt(text, run.end) != '('
	return isNext || isRandom || isKeyLine(text, run, minFirstKeyLine)
}

// fillsLine reports whether a run is all that its line holds. In a body, it is then data whatever it looks like.
func fillsLine(text string, run span) bool {
	start := skipBack(text, run.start, maxGapBytes, isBlank)
	beginsLine := byteAt(text, start-1) == '\n' || strings.HasSuffix(text[:start], `\n`)
	return beginsLine && isOneOf(byteAt(text, run.end), "\r\n\\")
}

// isLastKeyLine reports whether a run that is too short to judge well could end a body.
func isLastKeyLine(text string, run span) bool {
	value := run.in(text)
	if value == "" || len(value)%2 == 1 || isHexadecimal(value) || byteAt(text, run.start-1) == '_' {
		return false
	}
	after := strings.TrimPrefix(text[run.end:], " ")
	endsLine := isOneOf(byteAt(after, 0), "\r\n\\<") || isQuote(byteAt(after, 0)) || strings.HasPrefix(after, "--")
	if !endsLine {
		return false
	}
	if strings.HasSuffix(value, "=") {
		return true
	}
	const minUnpadded = 4
	if len(value) < minUnpadded || all(value[1:], isLower) || all(value, isDigit) {
		return false
	}
	return some(value, isDigit) || unusualShare(value) >= wordsShare
}
