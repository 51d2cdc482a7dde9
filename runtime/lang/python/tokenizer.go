package python

// This file splits source into logical lines of tokens, by the rules of "Lexical analysis" in the Python reference.
//
// A logical line goes on over a line end that is inside brackets or follows a backslash. An f-string is one token.
// Since Python 3.12 its fields can hold any expression, even one with the same quotes, so its end is found by
// tokenizing them. Numbers are not read as such: 1.5 is two words with a dot between them.
//
// Nothing is an error, and a mistake spoils as little as it can. A string without an end stops with its line, unless
// it has triple quotes. A bracket that is never closed stops before the next line that can only begin a statement.
// An f-string whose fields make no sense is read as a plain string.

import (
	"slices"
	"strings"
	"unicode/utf8"
)

// A tokenized is the tokens of one file.
type tokenized struct {
	lines    []logicalLine
	comments tokens
	// inFields holds the tokens of the expressions inside f-strings.
	inFields tokens
}

// A logicalLine has at least one token, and no comments.
type logicalLine struct {
	indent int
	tokens tokens
}

const (
	tabWidth = 8
	// maxFieldNesting bounds the fields of f-strings inside each other, and so the depth of recursion.
	maxFieldNesting = 50
)

// statementKeywords cannot appear in an expression, so a line that begins with one is outside all brackets.
var statementKeywords = []string{
	"assert", "break", "class", "continue", "def", "del", "elif", "except", "finally", "global", "import",
	"nonlocal", "pass", "raise", "return", "try", "while", "with",
}

// longMarks are the operators that have several characters, with the longest first.
var longMarks = []string{
	"**=", "//=", ">>=", "<<=",
	"==", "!=", "<=", ">=", ":=", "+=", "-=", "*=", "/=", "%=", "&=", "|=", "^=", "@=", "->", "**", "//", "<<", ">>",
}

type tokenizer struct {
	tokenized
	source string
	at     int // the offset of the next byte to read
	// nesting is the number of fields of f-strings that are open.
	nesting int
}

func tokenize(source string) tokenized {
	t := tokenizer{source: source}
	for t.at < len(source) {
		indent := t.readIndent()
		if line := t.readLogicalLine(); len(line) > 0 {
			t.lines = append(t.lines, logicalLine{indent: indent, tokens: line})
		}
	}
	return t.tokenized
}

func (t *tokenizer) rest() string {
	return t.source[t.at:]
}

// accept reads text if that is what comes next.
func (t *tokenizer) accept(text string) bool {
	isNext := strings.HasPrefix(t.rest(), text)
	if isNext {
		t.at += len(text)
	}
	return isNext
}

// readIndent reads the white space at the start of a line, and returns its width.
func (t *tokenizer) readIndent() int {
	width := 0
	for {
		switch {
		case t.accept(" "):
			width++
		case t.accept("\t"):
			width += tabWidth - width%tabWidth
		case t.accept("\f"):
			width = 0
		default:
			return width
		}
	}
}

// skipSpace reads white space and escaped line ends. It reports whether anything follows them.
func (t *tokenizer) skipSpace() bool {
	for t.at < len(t.source) {
		switch t.source[t.at] {
		case ' ', '\t', '\f', '\r':
			t.at++
		case '\\':
			if !t.accept("\\\n") {
				return true
			}
		default:
			return true
		}
	}
	return false
}

// readLogicalLine reads up to and including the line end that ends a statement.
func (t *tokenizer) readLogicalLine() tokens {
	var line tokens
	var open brackets
	for t.skipSpace() {
		if t.accept("\n") {
			if open == 0 || beginsStatement(t.rest()) {
				break
			}
			continue
		}
		next := t.readToken()
		if next.kind == commentToken {
			t.comments = append(t.comments, next)
			continue
		}
		next.depth = open.follow(next)
		line = append(line, next)
	}
	return line
}

// brackets counts those that are open.
type brackets int

// follow takes account of the next token, and returns its depth.
func (b *brackets) follow(next token) int {
	switch next.text {
	case "(", "[", "{":
		*b++
		return int(*b) - 1
	case ")", "]", "}":
		*b = max(*b-1, 0)
	}
	return int(*b)
}

// beginsStatement reports whether the line at the start of text cannot be the rest of an expression.
func beginsStatement(text string) bool {
	text = strings.TrimPrefix(strings.TrimLeft(text, " \t"), "async ")
	return slices.Contains(statementKeywords, text[:wordLength(text)])
}

// readToken reads one token, which has at least one byte. The next byte must not be white space.
func (t *tokenizer) readToken() token {
	start := t.at
	word := t.rest()[:wordLength(t.rest())]
	t.at += len(word)
	kind := wordToken
	switch quote := quoteAt(t.rest()); {
	case quote != "" && isStringPrefix(word):
		kind = t.readString(word, quote)
	case word != "":
	case t.accept("#"):
		kind = commentToken
		comment, _, _ := strings.Cut(t.rest(), "\n")
		t.at += len(comment)
	default:
		kind = markToken
		t.at += markLength(t.rest())
	}
	return token{kind: kind, text: t.source[start:t.at], start: start}
}

// readString reads a string from its opening quote on, and returns its kind.
func (t *tokenizer) readString(prefix, quote string) tokenKind {
	t.at += len(quote)
	if !strings.ContainsAny(prefix, "fFtT") {
		t.readPlainText(quote)
		return stringToken
	}
	start := t.at
	known := len(t.inFields)
	isWellFormed := t.readFormatText(quote)
	switch {
	case isWellFormed:
	case t.nesting > 0:
		// Only the outermost f-string is read again. If each were, the time would double with each level.
		t.at = len(t.source)
	default:
		t.at = start
		t.inFields = t.inFields[:known]
		t.readPlainText(quote)
	}
	return formatToken
}

// isInString reports whether the next byte can belong to a string that has this quote.
func (t *tokenizer) isInString(quote string) bool {
	return t.at < len(t.source) && (t.source[t.at] != '\n' || len(quote) > 1)
}

// readPlainText reads to the end of a string. Even in a raw one, a backslash keeps the next byte from ending it.
func (t *tokenizer) readPlainText(quote string) {
	for t.isInString(quote) && !t.accept(quote) {
		t.accept(`\`)
		t.at = min(t.at+1, len(t.source))
	}
}

// readFormatText reads to the end of an f-string, and reports whether it has found that.
func (t *tokenizer) readFormatText(quote string) bool {
	for t.isInString(quote) {
		switch {
		case t.accept(quote):
			return true
		case t.accept("{{"):
		case t.accept("{"):
			if !t.readField(quote) {
				return false
			}
		case t.accept(`\`) && strings.HasPrefix(t.rest(), "{"): // a backslash does not escape a brace
		default:
			t.at = min(t.at+1, len(t.source))
		}
	}
	return false
}

// readField reads a field of an f-string from after its opening brace, and reports whether that is closed.
func (t *tokenizer) readField(quote string) bool {
	t.nesting++
	defer func() { t.nesting-- }()
	var open brackets
	for t.nesting <= maxFieldNesting && t.skipSpace() {
		switch {
		case t.accept("\n"):
			if beginsStatement(t.rest()) {
				return false
			}
		case open == 0 && t.accept("}"):
			return true
		case open == 0 && t.accept(":"):
			return t.readFormatSpec(quote)
		default:
			next := t.readToken()
			next.depth = open.follow(next)
			t.inFields = append(t.inFields, next)
		}
	}
	return false
}

// readFormatSpec reads what follows the colon of a field: plain text, which may have fields of its own.
func (t *tokenizer) readFormatSpec(quote string) bool {
	for t.at < len(t.source) && !t.accept(quote) {
		switch {
		case t.accept("}"):
			return true
		case t.accept("{"):
			if !t.readField(quote) {
				return false
			}
		default:
			t.at++
		}
	}
	return false
}

// quoteAt returns the quote with which text begins, or "".
func quoteAt(text string) string {
	switch {
	case strings.HasPrefix(text, `"""`), strings.HasPrefix(text, `'''`):
		return text[:len(`"""`)]
	case strings.HasPrefix(text, `"`), strings.HasPrefix(text, `'`):
		return text[:1]
	}
	return ""
}

func isStringPrefix(word string) bool {
	switch strings.ToLower(word) {
	case "", "r", "u", "b", "br", "rb", "f", "fr", "rf", "t", "tr", "rt":
		return true
	}
	return false
}

// wordLength returns that of the word with which text begins. Every character beyond ASCII counts as a letter.
func wordLength(text string) int {
	for i := range len(text) {
		c := text[i]
		isLetter := 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z' || c == '_' || c >= utf8.RuneSelf
		if !isLetter && !isDigit(c) {
			return i
		}
	}
	return len(text)
}

func isDigit(c byte) bool {
	return '0' <= c && c <= '9'
}

func markLength(text string) int {
	for _, mark := range longMarks {
		if text[0] == mark[0] && strings.HasPrefix(text, mark) {
			return len(mark)
		}
	}
	return 1
}
