package shell

import (
	"bytes"
	"fmt"
	"strings"

	"github.com/charmbracelet/x/ansi"
)

// DefaultCap is the most output, in bytes, that is kept of one command.
const DefaultCap = 16 << 10

// Output keeps the head and the tail of what is written to it, in constant memory.
type Output struct {
	Cap int // in bytes; 0 is DefaultCap

	head  []byte
	tail  []byte // may be longer than is kept; String trims it
	total int64  // bytes written
}

// half returns how many bytes are kept of the head, and of the tail.
func (o *Output) half() int {
	if o.Cap == 0 {
		return DefaultCap / 2
	}
	return o.Cap / 2
}

// Write implements io.Writer. It never fails.
func (o *Output) Write(p []byte) (int, error) {
	half := o.half()
	o.total += int64(len(p))
	forHead := min(len(p), half-len(o.head))
	o.head = append(o.head, p[:forHead]...)
	tailStart := max(forHead, len(p)-half)
	o.tail = append(o.tail, p[tailStart:]...)
	// Trimming only at twice the size spares most writes the copy.
	if len(o.tail) > 2*half {
		o.tail = append(o.tail[:0], o.tail[len(o.tail)-half:]...)
	}
	return len(p), nil
}

// String returns what was kept, with a count of what was not.
func (o *Output) String() string {
	tail := o.tail[max(0, len(o.tail)-o.half()):]
	omitted := o.total - int64(len(o.head)+len(tail))
	if omitted == 0 {
		return string(o.head) + string(tail)
	}
	// Half of a secret would not be recognised and masked, so a word that is cut in two is left out whole.
	head := o.head
	if end := bytes.LastIndexAny(head, wordEnds); end >= 0 && len(head)-end <= maxCutWord {
		head = head[:end+1]
	}
	if start := bytes.IndexAny(tail, wordEnds); start >= 0 && start <= maxCutWord {
		tail = tail[start:]
	}
	omitted = o.total - int64(len(head)+len(tail))
	return fmt.Sprintf("%s\n[... %d bytes omitted ...]\n%s", head, omitted, tail)
}

const (
	wordEnds   = " \t\n\"'"
	maxCutWord = 256 // longer than the usual tokens
)

// Truncate shortens text to its head and tail, at most limit bytes together, with a count of what is omitted between.
func Truncate(text string, limit int) string {
	o := Output{Cap: limit}
	_, _ = o.Write([]byte(text)) // cannot fail
	return strings.ToValidUTF8(o.String(), "\uFFFD")
}

// Clean returns output as a person would have read it on a terminal: without
// escape sequences, and with only the last state of a line that was redrawn.
func Clean(output string) string {
	lines := strings.Split(ansi.Strip(strings.ToValidUTF8(output, "\uFFFD")), "\n")
	for i, line := range lines {
		line = strings.TrimRight(line, "\r")
		lines[i] = line[strings.LastIndexByte(line, '\r')+1:]
	}
	return strings.Join(lines, "\n")
}

// maxLineLength is the longest line, in bytes, that Lines passes on.
const maxLineLength = 1 << 20

// Lines calls Each with every whole line that is written to it. It skips lines
// of more than a MiB, so as to hold constant memory.
type Lines struct {
	Each    func(line []byte)
	partial []byte // the line so far
}

// Write implements io.Writer. It never fails.
func (l *Lines) Write(p []byte) (int, error) {
	for piece := range bytes.Lines(p) {
		if len(l.partial) <= maxLineLength {
			l.partial = append(l.partial, piece...)
		}
		if piece[len(piece)-1] != '\n' {
			continue
		}
		if len(l.partial) <= maxLineLength {
			l.Each(l.partial)
		}
		l.partial = l.partial[:0]
	}
	return len(p), nil
}
