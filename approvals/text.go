package approvals

import (
	"strings"
)

// BOM is the byte order mark, as UTF-8.
const BOM = "\uFEFF"

// Plain returns text without a byte order mark and with LF line endings.
func Plain(text string) string {
	return strings.ReplaceAll(strings.TrimPrefix(text, BOM), "\r\n", "\n")
}

// LineEnding returns the ending that most lines of text have.
func LineEnding(text string) string {
	if 2*strings.Count(text, "\r\n") > strings.Count(text, "\n") {
		return "\r\n"
	}
	return "\n"
}

// Conform returns text as it would be saved in a file that now holds existing. The result has the file's
// byte order mark, the lines that they share keep their own endings, and new lines get the usual one.
func Conform(text, existing string) string {
	if existing == "" {
		return text
	}
	var out strings.Builder
	existing, hasBOM := strings.CutPrefix(existing, BOM)
	if hasBOM {
		out.WriteString(BOM)
	}
	ending := LineEnding(existing)
	withLF := strings.ReplaceAll(existing, "\r\n", "\n")
	rest := existing // what has been neither copied nor skipped
	offset := 0      // where rest starts in withLF, which the edits refer to
	for _, edit := range Edits(withLF, Plain(text)) {
		unchanged := lengthWithCRLF(rest, edit.Start-offset)
		out.WriteString(rest[:unchanged])
		rest = rest[unchanged:]

		replaced := lengthWithCRLF(rest, edit.End-edit.Start)
		out.WriteString(strings.ReplaceAll(edit.New, "\n", ending))
		rest = rest[replaced:]
		offset = edit.End
	}
	out.WriteString(rest)
	return out.String()
}

// lengthWithCRLF returns the length of the prefix of text that has lengthWithLF bytes once each CRLF is an LF.
func lengthWithCRLF(text string, lengthWithLF int) int {
	length := 0
	for range lengthWithLF {
		if strings.HasPrefix(text[length:], "\r\n") {
			length++
		}
		length++
	}
	return length
}
