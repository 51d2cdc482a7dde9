package lsp

import (
	"math"
	"strings"
	"unicode/utf16"

	"go.lsp.dev/protocol"

	"vouch/approvals"
)

// This file is the one owner of the arithmetic between offsets in a text and
// positions, whose columns count UTF-16 units and whose lines end in \n, \r\n or \r.

// cutLine returns the first line of text without its ending, and the rest after that.
func cutLine(text string) (line, rest string, ended bool) {
	end := strings.IndexByte(text, '\n')
	if end < 0 {
		end = len(text)
	}
	if cr := strings.IndexByte(text[:end], '\r'); cr >= 0 {
		return text[:cr], strings.TrimPrefix(text[cr+1:], "\n"), true
	}
	return text[:end], text[min(end+1, len(text)):], end < len(text)
}

// lineAt returns line n of text and its offset. Past the end it is empty.
func lineAt(text string, n uint32) (line string, offset int) {
	rest := text
	for ; n > 0 && rest != ""; n-- {
		_, rest, _ = cutLine(rest)
	}
	line, _, _ = cutLine(rest)
	return line, len(text) - len(rest)
}

// offsetOf returns the offset of a position, which is clamped to its line and to the text.
func offsetOf(text string, p protocol.Position) int {
	line, start := lineAt(text, p.Line)
	column := int(p.Character)
	for i, r := range line {
		column -= utf16.RuneLen(r)
		if column < 0 {
			return start + i
		}
	}
	return start + len(line)
}

// advance returns the position after text, which begins at p.
func advance(p protocol.Position, text string) protocol.Position {
	for {
		line, rest, ended := cutLine(text)
		if !ended {
			p.Character += uint32(len(utf16.Encode([]rune(line))))
			return p
		}
		p = protocol.Position{Line: p.Line + 1}
		text = rest
	}
}

// lineRange returns the range of the text on line n, after its indentation.
func lineRange(text string, n uint32) protocol.Range {
	line, _ := lineAt(text, n)
	start := protocol.Position{Line: n}
	indent := line[:len(line)-len(strings.TrimLeft(line, " \t"))]
	return protocol.Range{Start: advance(start, indent), End: advance(start, line)}
}

// textEdits returns the least edits that turn one text into another.
func textEdits(from, to string) (edits []protocol.TextEdit) {
	lastLineEnd := len(strings.TrimSuffix(strings.TrimSuffix(from, "\n"), "\r"))
	// Where the previous edit ends, as a position and as an offset.
	var end protocol.Position
	offset := 0
	for _, e := range approvals.Edits(from, to) {
		// Neovim adds an empty line to an edit that begins after the last line, so begin before that line's ending.
		if e.Start == len(from) && lastLineEnd >= offset {
			e.Start = lastLineEnd
			e.New = from[lastLineEnd:] + e.New
		}
		start := advance(end, from[offset:e.Start])
		end = advance(start, from[e.Start:e.End])
		offset = e.End
		edits = append(edits, protocol.TextEdit{Range: protocol.Range{Start: start, End: end}, NewText: e.New})
	}
	return edits
}

// nearestLine returns the number of the line closest to n whose text is want, or else n, clamped to the text.
func nearestLine(text, want string, n uint32) uint32 {
	best := n
	bestDistance := uint32(math.MaxUint32)
	var last uint32
	for i := uint32(0); text != ""; i++ {
		var line string
		line, text, _ = cutLine(text)
		distance := max(i, n) - min(i, n)
		if line == want && distance < bestDistance {
			best = i
			bestDistance = distance
		}
		last = i
	}
	return min(best, last)
}
