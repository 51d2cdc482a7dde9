package secret

import (
	"bytes"
	"slices"
	"strings"
	"unicode/utf8"
)

const (
	// maxPending is the most that a Stream holds back between calls.
	maxPending = 4 * maxKeyLength
	// maxContext bounds what it keeps of the last line that it has released.
	maxContext = 512
)

// A Stream masks output that arrives in arbitrary chunks. It holds back an unfinished
// line, and lines that could belong to a private key until a few more have followed:
// if the header is cut off, only the footer shows what they were.
//
// A Stream is not safe for concurrent use.
type Stream struct {
	masker  *Masker
	context string // the last line released, which may name a value on the next
	pending []byte
	checked int // the length of the finished lines in pending
	wait    int // the number of lines that must follow before pending is released
}

// NewStream returns a Stream that masks as m does.
func (m *Masker) NewStream() *Stream {
	return &Stream{masker: m}
}

// Next takes a chunk, and returns the masked text that is now ready, which may be none.
func (s *Stream) Next(chunk string) string {
	var output strings.Builder
	for chunk != "" {
		piece := chunk[:min(len(chunk), maxKeyLength)]
		chunk = chunk[len(piece):]
		s.pending = append(s.pending, piece...)
		if strings.ContainsAny(piece, "\r\n") {
			ready := s.checkLines()
			output.WriteString(s.release(ready, ready))
		}
		if len(s.pending) > maxPending {
			output.WriteString(s.release(s.overflowPoint(), len(s.pending)))
		}
	}
	return output.String()
}

// Flush returns the masked text that was held back.
func (s *Stream) Flush() string {
	s.wait = 0
	return s.release(len(s.pending), len(s.pending))
}

// checkLines looks at the lines that have been finished, and returns how much of pending is ready.
// A carriage return finishes a line too, so that a progress bar is seen to move.
func (s *Stream) checkLines() int {
	ready := 0
	end := s.checked + bytes.LastIndexAny(s.pending[s.checked:], "\r\n") + 1
	for line := range strings.Lines(string(s.pending[s.checked:end])) {
		s.wait = linesToWait(withoutNULs(line), s.wait)
		s.checked += len(line)
		if s.wait == 0 {
			ready = s.checked
		}
	}
	return ready
}

// linesToWait returns for how many lines after this one a private key could go on.
func linesToWait(line string, wait int) int {
	if footer := strings.LastIndex(line, "--END "); footer >= 0 {
		// The key has ended. Only what follows the footer can begin another.
		line = line[footer:]
		wait = 0
	}
	minLength := minFirstKeyLine
	if wait > 0 {
		minLength = minKeyLine
	}
	if strings.HasSuffix(line, "\n") {
		wait = max(0, wait-1)
	}
	isHeader := strings.Contains(line, "BEGIN ") && strings.Contains(line, privateKeyWords)
	if isHeader || strings.Contains(line, "Private-Lines:") {
		return maxLinesAfterHeader + 1
	}
	if _, found := findKeyLine(line, 0, minLength); found {
		return max(wait, maxLinesInBody+1)
	}
	return wait
}

// overflowPoint returns how much to release when too much is pending. What stays
// is enough to hold any token or key that is not complete yet.
func (s *Stream) overflowPoint() int {
	cut := len(s.pending) - maxKeyLength
	for range utf8.UTFMax - 1 {
		if !utf8.RuneStart(s.pending[cut]) {
			cut--
		}
	}
	return cut
}

// release removes the first length bytes of pending, or more if that would split a secret, and returns
// them masked. It looks for secrets in the first visible bytes of pending.
func (s *Stream) release(length, visible int) string {
	if length == 0 {
		return ""
	}
	text := s.context + string(s.pending[:visible])
	from := len(s.context)
	to := from + length
	var spans []span
	for _, found := range s.masker.find(text) {
		if found.end > from && found.start < to {
			to = max(to, found.end)
			spans = append(spans, span{start: max(found.start, from) - from, end: found.end - from})
		}
	}
	s.pending = slices.Delete(s.pending, 0, to-from)
	s.checked = max(0, s.checked-(to-from))

	lineStart := strings.LastIndexByte(text[:to-1], '\n') + 1
	s.context = strings.Clone(text[max(lineStart, to-maxContext):to])
	return replaceSpans(text[from:to], spans, s.masker.issue)
}
