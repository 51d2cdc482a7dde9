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

// Conform returns text as it would be saved in the file that now holds like:
// with its byte order mark, with the same bytes for the lines that they share,
// and with its usual ending on the others.
func Conform(text, like string) string {
	if like == "" {
		return text
	}
	var out strings.Builder
	like, hasBOM := strings.CutPrefix(like, BOM)
	if hasBOM {
		out.WriteString(BOM)
	}
	plain, ending := strings.ReplaceAll(like, "\r\n", "\n"), LineEnding(like)
	// raw walks like as at walks plain.
	at, raw := 0, 0
	advance := func(to int) string {
		from := raw
		for ; at < to; at, raw = at+1, raw+1 {
			if strings.HasPrefix(like[raw:], "\r\n") {
				raw++
			}
		}
		return like[from:raw]
	}
	for _, edit := range Edits(plain, Plain(text)) {
		out.WriteString(advance(edit.Start))
		advance(edit.End)
		out.WriteString(strings.ReplaceAll(edit.New, "\n", ending))
	}
	return out.String() + like[raw:]
}
