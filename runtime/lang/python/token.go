package python

import (
	"slices"
	"strings"
)

// A token is a piece of source text.
type token struct {
	kind  tokenKind
	text  string
	start int // the offset of its first byte
	// depth is the number of brackets around it. A bracket is outside its own pair.
	depth int
}

type tokenKind int

const (
	noToken     tokenKind = iota // what lies past the end of a list
	wordToken                    // a name, a keyword or part of a number
	stringToken                  // with its prefix and its quotes
	formatToken                  // a whole f-string or t-string
	markToken                    // an operator, a delimiter, or a character that Python does not allow
	commentToken
)

// keywords are the reserved words. The soft ones, such as match and type, can be names too.
var keywords = []string{
	"False", "None", "True", "and", "as", "assert", "async", "await", "break", "class", "continue", "def", "del",
	"elif", "else", "except", "finally", "for", "from", "global", "if", "import", "in", "is", "lambda", "nonlocal",
	"not", "or", "pass", "raise", "return", "try", "while", "with", "yield",
}

func (t token) end() int {
	return t.start + len(t.text)
}

// is reports whether the token is one of some words or marks.
func (t token) is(texts ...string) bool {
	return slices.Contains(texts, t.text)
}

// isName reports whether the token can name a variable.
func (t token) isName() bool {
	return t.kind == wordToken && !isDigit(t.text[0]) && !t.is(keywords...)
}

// stringValue returns what is between a string's quotes. Escapes stay as they are written.
func (t token) stringValue() string {
	quoted := strings.TrimLeft(t.text, "rRbBuU")
	quote := quoteAt(quoted)
	return strings.TrimSuffix(quoted[len(quote):], quote)
}

// tokens is a run of tokens from one logical line.
type tokens []token

// at returns the token at an index, or the zero token if there is none.
func (ts tokens) at(i int) token {
	if i < 0 || i >= len(ts) {
		return token{}
	}
	return ts[i]
}

func (ts tokens) last() token {
	return ts.at(len(ts) - 1)
}

// startsWith reports whether the first tokens are these words and marks.
func (ts tokens) startsWith(texts ...string) bool {
	for i, text := range texts {
		if ts.at(i).text != text {
			return false
		}
	}
	return true
}

// mentions reports whether any token is one of some words.
func (ts tokens) mentions(words ...string) bool {
	return slices.ContainsFunc(ts, func(t token) bool { return t.is(words...) })
}

// index returns that of the first token outside all brackets that is one of texts, or -1.
func (ts tokens) index(texts ...string) int {
	return slices.IndexFunc(ts, func(t token) bool { return t.depth == 0 && t.is(texts...) })
}

// split cuts the run at each separator that is outside all brackets.
func (ts tokens) split(separator string) []tokens {
	var parts []tokens
	for {
		i := ts.index(separator)
		if i < 0 {
			return append(parts, ts)
		}
		parts = append(parts, ts[:i])
		ts = ts[i+1:]
	}
}

// bracketed returns what is inside the bracket with which the run begins.
func (ts tokens) bracketed() tokens {
	end := 1
	for end < len(ts) && ts[end].depth > ts[0].depth {
		end++
	}
	return ts[1:end]
}

// stringValues returns the values of the plain strings in the run.
func (ts tokens) stringValues() []string {
	var values []string
	for _, t := range ts {
		if t.kind == stringToken {
			values = append(values, t.stringValue())
		}
	}
	return values
}
