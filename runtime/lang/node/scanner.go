package node

// This file splits JavaScript and TypeScript into tokens.
//
// What a character means depends on what came before it. After a value, "/" divides and "<" compares; elsewhere
// they begin a regular expression and a JSX element. So the scanner notes of each token whether it can end a value.
// Template strings and JSX hold code in braces, for which the scanner calls itself. It also pairs brackets, which
// lets the parser step over whatever is nested.
//
// Nothing is an error. A string ends with its line at the latest, a bracket may stay without a partner, and an
// unknown character is punctuation.

import (
	"path"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// A dialect says what a file's extension allows in it.
type dialect struct {
	hasTypes  bool
	hasMarkup bool
}

func dialectOf(file string) dialect {
	extension := path.Ext(file)
	hasTypes := slices.Contains(typeScriptExtensions, extension)
	return dialect{hasTypes: hasTypes, hasMarkup: !hasTypes || extension == ".tsx"}
}

// maxNesting bounds the template strings and JSX elements within each other, and statements likewise.
const maxNesting = 500

// operators are the marks of several characters that must not be taken apart, the longest first.
// None begins with ">", which may close type arguments.
var operators = []string{"===", "!==", "...", "=>", "==", "!=", "<=", "<<", "++", "--", "&&", "||", "?."}

// prefixKeywords are followed by a value.
var prefixKeywords = []string{
	"await", "case", "default", "delete", "do", "else", "extends", "in", "instanceof", "new", "of",
	"return", "throw", "typeof", "void", "yield",
}

type scanner struct {
	dialect
	source   string
	offset   int
	tokens   tokens
	comments []span

	open      []int          // the indexes of the brackets that are not yet closed
	openCount map[string]int // how many of those there are of each kind
	nesting   int
}

// scan returns the tokens and the comments of a source.
func scan(d dialect, source string) (tokens, []span) {
	s := &scanner{dialect: d, source: source, openCount: map[string]int{}}
	if strings.HasPrefix(source, "#!") {
		s.skipComment("\n")
	}
	for s.skipSpace() {
		s.scanToken()
	}
	return s.tokens, s.comments
}

func (s *scanner) rest() string {
	return s.source[s.offset:]
}

func (s *scanner) sees(text string) bool {
	return strings.HasPrefix(s.rest(), text)
}

func (s *scanner) atEnd() bool {
	return s.offset >= len(s.source)
}

func (s *scanner) advance(bytes int) {
	s.offset = min(s.offset+bytes, len(s.source))
}

func (s *scanner) last() token {
	return s.tokens.at(len(s.tokens) - 1)
}

// skipSpace passes white space and comments, and reports whether anything follows them.
func (s *scanner) skipSpace() bool {
	for !s.atEnd() {
		r, size := utf8.DecodeRuneInString(s.rest())
		switch {
		case unicode.IsSpace(r) || r == '\ufeff':
			s.advance(size)
		case s.sees("//"):
			s.skipComment("\n")
		case s.sees("/*"):
			s.skipComment("*/")
		default:
			return true
		}
	}
	return false
}

// skipComment passes a comment, whose opening mark has two characters. A line end is no part of it.
func (s *scanner) skipComment(closing string) {
	start := s.offset
	s.advance(2)
	if length := strings.Index(s.rest(), closing); length >= 0 {
		s.advance(length + len(strings.TrimSpace(closing)))
	} else {
		s.offset = len(s.source)
	}
	s.comments = append(s.comments, span{start, s.offset})
}

// emit adds the token that reaches from start to the current offset, and returns it.
func (s *scanner) emit(kind tokenKind, start int) *token {
	before := s.last()
	s.tokens = append(s.tokens, token{
		span:       span{start, s.offset},
		kind:       kind,
		text:       s.source[start:s.offset],
		startsLine: strings.Contains(s.source[before.end:start], "\n"),
		isProperty: kind == word && before.is(".", "?."),
		endsValue:  kind != punctuation,
	})
	return &s.tokens[len(s.tokens)-1]
}

// scanToken reads one token, or all those of a template string or a JSX element.
func (s *scanner) scanToken() {
	start := s.offset
	r, _ := utf8.DecodeRuneInString(s.rest())
	expectsValue := !s.last().endsValue
	switch {
	case unicode.IsDigit(r):
		s.skipWhile(func(r rune) bool { return r == '.' || isWordPart(r) })
		s.emit(number, start)
	case isWordPart(r):
		s.skipWhile(isWordPart)
		t := s.emit(word, start)
		t.endsValue = !t.is(prefixKeywords...)
	case r == '"' || r == '\'':
		s.skipString()
		s.emit(quoted, start)
	case r == '`':
		s.scanTemplate()
	case r == '/' && expectsValue && s.skipRegex():
		s.emit(regex, start)
	case r == '<' && expectsValue && s.seesElement():
		s.scanElement()
	default:
		s.scanPunctuation()
	}
}

// isWordPart reports whether a character can be in a name. A private one begins with "#", and "\" begins an escape.
func isWordPart(r rune) bool {
	if r >= utf8.RuneSelf {
		return unicode.In(r, unicode.Letter, unicode.Number, unicode.Mark, unicode.Pc)
	}
	return unicode.IsLetter(r) || unicode.IsDigit(r) || strings.ContainsRune(`_$#\`, r)
}

func (s *scanner) skipWhile(test func(rune) bool) {
	s.offset = len(s.source) - len(strings.TrimLeftFunc(s.rest(), test))
}

// skipCharacter passes one byte of a literal, or two if the first is a backslash.
func (s *scanner) skipCharacter() {
	if s.sees(`\`) {
		s.advance(1)
	}
	s.advance(1)
}

func (s *scanner) skipString() {
	quote := s.rest()[:1]
	s.advance(1)
	for !s.atEnd() && !s.sees("\n") {
		if s.sees(quote) {
			s.advance(1)
			return
		}
		s.skipCharacter()
	}
}

// skipRegex passes a regular expression literal. If the line holds none, it stays put and returns false.
func (s *scanner) skipRegex() bool {
	start := s.offset
	inClass := false
	for s.advance(1); !s.atEnd() && !s.sees("\n"); s.skipCharacter() {
		switch {
		case s.sees("["):
			inClass = true
		case s.sees("]"):
			inClass = false
		case s.sees("/") && !inClass:
			s.advance(1)
			s.skipWhile(isWordPart) // its flags
			return true
		}
	}
	s.offset = start
	return false
}

func (s *scanner) scanTemplate() {
	start := s.offset
	s.advance(1)
	for !s.atEnd() && !s.sees("`") {
		if s.sees("${") {
			s.advance(1)
			start = s.scanEmbeddedCode(template, start)
		} else {
			s.skipCharacter()
		}
	}
	s.advance(1)
	s.emit(template, start)
}

// scanEmbeddedCode emits the text of a literal from start to here, and reads the code in the braces
// that open here. It returns the offset at which the text goes on.
func (s *scanner) scanEmbeddedCode(kind tokenKind, start int) int {
	s.emit(kind, start)
	outside := len(s.open)
	s.scanPunctuation()
	s.nesting++
	for len(s.open) > outside && s.nesting < maxNesting && s.skipSpace() {
		s.scanToken()
	}
	s.nesting--
	return s.offset
}

func (s *scanner) scanPunctuation() {
	start := s.offset
	_, size := utf8.DecodeRuneInString(s.rest())
	if i := slices.IndexFunc(operators, s.sees); i >= 0 {
		size = len(operators[i])
	}
	s.advance(size)
	followsValue := s.last().endsValue
	t := s.emit(punctuation, start)
	switch t.text {
	case "(", "[", "{":
		s.open = append(s.open, len(s.tokens)-1)
		s.openCount[t.text]++
	case ")":
		t.endsValue = !s.isCondition(s.closeBracket("("))
	case "]":
		s.closeBracket("[")
		t.endsValue = true
	case "}":
		s.closeBracket("{") // an object may end here, but nobody divides one
	case "++", "--", "!":
		t.endsValue = followsValue && !t.startsLine // as a suffix; "!" is one in TypeScript
	}
}

// closeBracket pairs the last token with the innermost open bracket of a kind, and returns the
// index of that, or -1. Brackets of other kinds that are still open within it stay without a partner.
func (s *scanner) closeBracket(opener string) int {
	for s.openCount[opener] > 0 {
		i := s.open[len(s.open)-1]
		s.open = s.open[:len(s.open)-1]
		s.openCount[s.tokens[i].text]--
		if s.tokens[i].text == opener {
			s.tokens[i].closer = len(s.tokens) - 1
			return i
		}
	}
	return -1
}

// isCondition reports whether the parenthesis at an index belongs to a statement, so that another follows it.
func (s *scanner) isCondition(opener int) bool {
	return s.tokens.at(opener-1).is("if", "while", "for", "with")
}
