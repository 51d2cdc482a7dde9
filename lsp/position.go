package lsp

import (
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
		if column -= utf16.RuneLen(r); column < 0 {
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
		p, text = protocol.Position{Line: p.Line + 1}, rest
	}
}

// lineRange returns the range of the text on line n.
func lineRange(text string, n uint32) protocol.Range {
	line, _ := lineAt(text, n)
	start := protocol.Position{Line: n}
	return protocol.Range{Start: advance(start, line[:len(line)-len(strings.TrimLeft(line, " \t"))]), End: advance(start, line)}
}

// textEdits returns the least edits that turn one text into another.
func textEdits(from, to string) (edits []protocol.TextEdit) {
	var at protocol.Position
	offset := 0
	for _, e := range approvals.Edits(from, to) {
		// To an edit that begins after the last line, Neovim adds an empty line.
		if ending := from[len(strings.TrimSuffix(strings.TrimSuffix(from, "\n"), "\r")):]; e.Start == len(from) && e.Start-len(ending) >= offset {
			e.Start, e.New = e.Start-len(ending), ending+e.New
		}
		start := advance(at, from[offset:e.Start])
		at, offset = advance(start, from[e.Start:e.End]), e.End
		edits = append(edits, protocol.TextEdit{Range: protocol.Range{Start: start, End: at}, NewText: e.New})
	}
	return edits
}

// nearestLine returns the line closest to n that reads as line does, or else n.
func nearestLine(text, line string, n uint32) uint32 {
	best, distance, last := n, ^uint32(0), uint32(0)
	for i, rest := uint32(0), text; rest != ""; i++ {
		var own string
		if own, rest, _ = cutLine(rest); own == line && max(i, n)-min(i, n) < distance {
			best, distance = i, max(i, n)-min(i, n)
		}
		last = i
	}
	return min(best, last)
}
