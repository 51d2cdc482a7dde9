package report

// This file cuts a side's sources into excerpts, and puts on each line what the inputs did there.

import (
	"fmt"
	"slices"
	"strings"

	"vouch/runtime/record"
)

// Bounds on what is shown of generated or minified code.
const (
	maxLineLength   = 1000
	maxExcerptLines = 5000
)

// A coverage says how much of a line has run. It is the name of a class in the style sheet.
type coverage string

const (
	reached   coverage = "reached"
	partial   coverage = "partial"
	unreached coverage = "unreached"
)

// A line is one of a source, with its marks.
type line struct {
	Number   int
	Text     string
	Coverage coverage // empty if nothing is counted on it
	// Remark says in words what is missed, since a colour alone does not reach every reader.
	Remark    string
	Survivors []string
	// FollowsGap says that the line above it in the file is not shown above it.
	FollowsGap bool
}

// An excerpt is some lines of one file.
type excerpt struct {
	Path  string
	Lines []line
	// Remark says why lines are missing.
	Remark string
}

// sides holds the code that is shown side by side.
type sides struct {
	Original, Other []excerpt
}

// IsEmpty reports whether neither side has code.
func (s sides) IsEmpty() bool {
	return len(s.Original)+len(s.Other) == 0
}

// Missed counts the lines of both sides that are unreached, or have a branch that was not taken.
func (s sides) Missed() int {
	count := 0
	for _, l := range s.lines() {
		if l.Coverage == partial || l.Coverage == unreached {
			count++
		}
	}
	return count
}

// Survivors counts the mutants that were not caught.
func (s sides) Survivors() int {
	count := 0
	for _, l := range s.lines() {
		count += len(l.Survivors)
	}
	return count
}

func (s sides) lines() []line {
	var lines []line
	for _, e := range slices.Concat(s.Original, s.Other) {
		lines = append(lines, e.Lines...)
	}
	return lines
}

// A side holds the marked lines of its files.
type side struct {
	paths []string
	lines map[string][]line // nil for a file that is no longer stored
}

func newSide(sources []record.Source, texts map[string]string) side {
	s := side{lines: map[string][]line{}}
	for _, source := range sources {
		s.paths = append(s.paths, source.Path)
		if text, ok := texts[source.Hash]; ok {
			s.lines[source.Path] = markedLines(source, text)
		}
	}
	return s
}

func markedLines(source record.Source, text string) []line {
	var lines []line
	for i, text := range strings.Split(strings.TrimSuffix(text, "\n"), "\n") {
		lines = append(lines, line{Number: i + 1, Text: shorten(text, maxLineLength)})
	}
	// A compiler may count a line that the file does not have, and that mark goes nowhere.
	at := func(number int) *line {
		if number < 1 || number > len(lines) {
			return &line{}
		}
		return &lines[number-1]
	}
	for _, number := range source.Reached {
		at(number).Coverage = reached
	}
	for _, p := range source.Partial {
		l := at(p.Line)
		l.Coverage = partial
		l.Remark = fmt.Sprintf("branches taken: %s", p.Branches)
		if p.IsErrorPath {
			l.Remark += "; the rest only handle errors"
		}
	}
	for _, number := range source.Unreached {
		at(number).Coverage = unreached
	}
	for _, survivor := range source.Survivors {
		l := at(survivor.Line)
		l.Survivors = append(l.Survivors, survivor.Text)
	}
	return lines
}

// without returns all the side's lines that are in none of some spans.
func (s side) without(spans []record.Span) []record.Span {
	var rest []record.Span
	for _, path := range s.paths {
		all := record.Span{File: path, First: 1, Last: len(s.lines[path])}
		rest = append(rest, all.Without(spans)...)
	}
	return rest
}

// excerpts returns the lines in some spans, by file.
func (s side) excerpts(spans []record.Span) []excerpt {
	var excerpts []excerpt
	for _, path := range s.paths {
		own := slices.DeleteFunc(slices.Clone(spans), func(span record.Span) bool { return span.File != path })
		if e := s.excerpt(path, own); len(own) > 0 && (e.Lines != nil || e.Remark != "") {
			excerpts = append(excerpts, e)
		}
	}
	return excerpts
}

func (s side) excerpt(path string, spans []record.Span) excerpt {
	e := excerpt{Path: path}
	all := s.lines[path]
	if all == nil {
		e.Remark = "The text that was compared is no longer stored."
		return e
	}
	for _, span := range spans {
		end := min(max(span.Last, 0), len(all))
		start := min(max(span.First-1, 0), end)
		lines := slices.Clone(trimBlankLines(all[start:end]))
		if len(lines) > 0 {
			lines[0].FollowsGap = len(e.Lines) > 0
			e.Lines = append(e.Lines, lines...)
		}
	}
	if more := len(e.Lines) - maxExcerptLines; more > 0 {
		e.Lines = e.Lines[:maxExcerptLines]
		e.Remark = "Not shown: " + record.Count(more, "more line") + "."
	}
	return e
}

func trimBlankLines(lines []line) []line {
	isBlank := func(l line) bool { return strings.TrimSpace(l.Text) == "" }
	for len(lines) > 0 && isBlank(lines[0]) {
		lines = lines[1:]
	}
	for len(lines) > 0 && isBlank(lines[len(lines)-1]) {
		lines = lines[:len(lines)-1]
	}
	return lines
}
