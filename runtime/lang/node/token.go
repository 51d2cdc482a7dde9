package node

import (
	"slices"
	"strings"
)

type tokenKind int

const (
	noToken     tokenKind = iota // before the first token and after the last
	word                         // a name or a keyword
	number                       // without its sign
	quoted                       // a string in single or double quotes
	template                     // the text of a template string, between its substitutions
	regex                        // a regular expression literal
	markup                       // the text and tags of JSX, between the code in its braces
	punctuation                  // an operator, a bracket, or a character that has no meaning
)

// A span is the byte offsets of a part of a source.
type span struct {
	start, end int
}

// A token is one element of a source.
type token struct {
	span
	kind tokenKind
	text string
	// startsLine says that a line ends between the token before and this one.
	startsLine bool
	// isProperty says that it is a word after a dot, and so no keyword.
	isProperty bool
	// endsValue says that an expression can end with it, so that a slash after it divides.
	endsValue bool
	// closer is the index of the bracket that closes this one. It is 0 if there is none.
	closer int
}

// is reports whether the token is one of the given keywords, names or punctuation marks.
func (t token) is(texts ...string) bool {
	return (t.kind == punctuation || t.kind == word && !t.isProperty) && slices.Contains(texts, t.text)
}

func (t token) isOpener() bool {
	return t.is("(", "[", "{")
}

// unquoted returns the text of a string without its quotes. Escapes stay as they are written.
func (t token) unquoted() string {
	return strings.TrimSuffix(t.text[1:], t.text[:1])
}

// tokens are all those of a source. Their methods take any index, so that a parser need not check for the ends.
type tokens []token

func (ts tokens) at(i int) token {
	if i < 0 || i >= len(ts) {
		return token{}
	}
	return ts[i]
}

// skip returns the index after the token at i, or after its closing bracket if it has one.
func (ts tokens) skip(i int) int {
	return max(i, ts.at(i).closer) + 1
}

// spell reports whether the tokens from i on have the given texts.
func (ts tokens) spell(i int, texts ...string) bool {
	for n, text := range texts {
		if ts.at(i+n).text != text {
			return false
		}
	}
	return true
}
