package node

// This file scans JSX, whose text may hold quotes and slashes that begin no string or comment.

import (
	"strings"
	"unicode"
)

// seesElement reports whether the "<" at which the scanner stands, in place of a value, begins an element.
func (s *scanner) seesElement() bool {
	if !s.hasMarkup {
		return false
	}
	afterName := strings.TrimLeftFunc(s.rest()[1:], isWordPart)
	name := s.rest()[1 : len(s.rest())-len(afterName)]
	if name == "" {
		return s.sees("<>")
	}
	// Type parameters look much the same: <T,>(x: T) => x.
	afterName = strings.TrimLeftFunc(afterName, unicode.IsSpace)
	for _, mark := range []string{",", "=", "extends "} {
		if strings.HasPrefix(afterName, mark) {
			return false
		}
	}
	if strings.HasPrefix(afterName, ">(") {
		return strings.Contains(afterName, "</"+name)
	}
	return name != "const"
}

// An elementScanner reads one element, with all those in it.
type elementScanner struct {
	*scanner
	start int // of the text that is not yet in a token
	depth int // how many elements are open
}

func (s *scanner) scanElement() {
	e := elementScanner{scanner: s, start: s.offset}
	e.scanTag()
	for e.depth > 0 && !s.atEnd() {
		switch {
		case s.sees("<"):
			e.scanTag()
		case s.sees("{"):
			e.start = s.scanEmbeddedCode(markup, e.start)
		default:
			s.advance(1)
		}
	}
	s.emit(markup, e.start)
}

func (e *elementScanner) scanTag() {
	if e.sees("</") {
		e.depth--
		e.advance(len("</"))
	} else {
		e.depth++
		e.advance(len("<"))
	}
	// A tag may have type arguments, as in <List<Item>>.
	for angles := 1; angles > 0 && e.skipSpace(); {
		switch next := e.rest()[0]; next {
		case '{':
			e.start = e.scanEmbeddedCode(markup, e.start)
			continue
		case '"', '\'':
			// An attribute has no escapes, and may have line ends.
			e.advance(1 + strings.IndexByte(e.rest()[1:], next))
		case '<':
			angles++
		case '>':
			angles--
		case '/':
			e.depth--
		}
		e.advance(1)
	}
}
