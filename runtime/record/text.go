package record

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"
)

// EscapeControls makes untrusted text safe to show. It writes as escapes, such as \x1b, the characters that a
// terminal or an editor would obey, those that reorder text, and bytes that are not UTF-8. Newlines, tabs and CRLF
// stay as they are.
func EscapeControls(text string) string {
	var b strings.Builder
	for i, r := range text {
		isLayout := r == '\n' || r == '\t' || strings.HasPrefix(text[i:], "\r\n")
		isInvalidByte := r == utf8.RuneError && !strings.HasPrefix(text[i:], "\uFFFD")
		isASCIIControl := r < utf8.RuneSelf && unicode.IsControl(r)
		switch {
		case isLayout:
			b.WriteRune(r)
		case isInvalidByte || isASCIIControl:
			fmt.Fprintf(&b, `\x%02x`, text[i])
		case unicode.In(r, unicode.Cc, unicode.Bidi_Control, unicode.Zl, unicode.Zp):
			fmt.Fprintf(&b, `\u%04x`, r)
		default:
			b.WriteRune(r)
		}
	}
	return b.String()
}

// OneLine joins text into one line, cuts it to limit characters, and makes it safe to show as Inert does.
func OneLine(text string, limit int) string {
	if strings.ContainsAny(text, "\n\t") {
		text = strings.Join(strings.Fields(text), " ")
	}
	if runes := []rune(text); len(runes) > limit {
		text = string(runes[:limit-1]) + "…"
	}
	return EscapeControls(text)
}

// Count returns "1 thing" or "n things".
func Count(n int, thing string) string {
	if n != 1 && strings.HasSuffix(thing, "ss") {
		thing += "es"
	} else if n != 1 {
		thing += "s"
	}
	return fmt.Sprint(n, " ", thing)
}

// Fence returns text as a fenced block of Markdown, with a fence longer than any in the text. Empty text gives "".
func Fence(tag, text string) string {
	if text == "" {
		return ""
	}
	fence := "```"
	for strings.Contains(text, fence) {
		fence += "`"
	}
	return fence + tag + "\n" + strings.TrimRight(text, "\n") + "\n" + fence
}

// List returns items as the lines of a list in Markdown.
func List(items []string) string {
	if len(items) == 0 {
		return ""
	}
	return "- " + strings.Join(items, "\n- ")
}
