package java

// This file splits source into tokens, and pairs up its brackets so that the parser can step over a
// bracketed group at once. It accepts any text. Operators are left as single characters, because
// declarations need none that is longer, and because ">>" may close two lists of type arguments.

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

type tokenKind int

const (
	symbolToken tokenKind = iota
	wordToken             // an identifier or a keyword
	numberToken
	stringToken // a string, a text block or a character
	commentToken
)

type token struct {
	kind  tokenKind
	text  string
	start int // its byte offset
	// after is the index of the next token, or for an opening bracket that of the token after its group.
	after int
	// isClosed says that an opening bracket has a closing one, which is the last token of its group.
	isClosed bool
}

func (t token) end() int {
	return t.start + len(t.text)
}

const (
	textBlockQuotes = `"""`
	byteOrderMark   = '\uFEFF'
)

// tokenize returns the tokens of source, and its comments apart from those.
func tokenize(source string) (tokens, comments []token) {
	for at := 0; at < len(source); {
		first, size := utf8.DecodeRuneInString(source[at:])
		if unicode.IsSpace(first) || first == byteOrderMark {
			at += size
			continue
		}
		kind, length := scanToken(source[at:])
		next := token{kind: kind, text: source[at : at+length], start: at}
		if kind == commentToken {
			comments = append(comments, next)
		} else {
			tokens = append(tokens, next)
		}
		at += length
	}
	pairBrackets(tokens)
	return tokens, comments
}

// scanToken returns the kind and the length of the token that text begins with.
func scanToken(text string) (tokenKind, int) {
	first, size := utf8.DecodeRuneInString(text)
	switch {
	case strings.HasPrefix(text, "//"):
		return commentToken, lineLength(text)
	case strings.HasPrefix(text, "/*"):
		return commentToken, blockCommentLength(text)
	case strings.HasPrefix(text, textBlockQuotes):
		return stringToken, quotedLength(text, textBlockQuotes)
	case first == '"' || first == '\'':
		return stringToken, quotedLength(text, text[:1])
	case unicode.IsDigit(first):
		return numberToken, wordLength(text)
	case isWordPart(first):
		return wordToken, wordLength(text)
	}
	return symbolToken, size
}

// lineLength returns the length of the first line of text, without its line end.
func lineLength(text string) int {
	line, _, _ := strings.Cut(text, "\n")
	return len(line)
}

func blockCommentLength(text string) int {
	_, rest, _ := strings.Cut(text[len("/*"):], "*/")
	return len(text) - len(rest)
}

// quotedLength returns the length of a literal with its quotes. Unless it is a
// text block, one that is not closed ends with its line.
func quotedLength(text, quote string) int {
	for at := len(quote); at < len(text); at++ {
		switch {
		case strings.HasPrefix(text[at:], quote):
			return at + len(quote)
		case text[at] == '\n' && quote != textBlockQuotes:
			return at
		case text[at] == '\\' && !strings.HasPrefix(text[at+1:], "\n"):
			at++
		}
	}
	return len(text)
}

func wordLength(text string) int {
	return len(text) - len(strings.TrimLeftFunc(text, isWordPart))
}

func isWordPart(r rune) bool {
	if r < utf8.RuneSelf {
		return unicode.IsLetter(r) || unicode.IsDigit(r) || r == '_' || r == '$'
	}
	return unicode.In(r, unicode.L, unicode.Nd, unicode.Nl, unicode.Mn, unicode.Mc, unicode.Sc, unicode.Pc)
}

// pairBrackets sets the after of every token.
//
// A "<" opens a group only if a ">" follows before anything that type arguments cannot hold. So does the
// one in `a < b && c > d`, which does no harm, since no declaration ends inside such a group.
// A group that is never closed ends before the brace that closes the block around it, or with the file.
func pairBrackets(tokens []token) {
	open := bracketStack{tokens: tokens}
	for i := range tokens {
		tokens[i].after = i + 1
		switch tokens[i].text {
		case "(", "[", "<":
			open.push(i)
		case "{":
			open.dropAngles()
			open.push(i)
		case ";", "=":
			open.dropAngles()
		case ">":
			open.close("<", i)
		case ")":
			open.dropAngles()
			open.close("(", i)
		case "]":
			open.dropAngles()
			open.close("[", i)
		case "}":
			open.abandonToBrace(i)
			open.close("{", i)
		}
	}
	for open.top() != "" {
		open.abandon(len(tokens))
	}
}

// A bracketStack holds the indexes of the brackets that are open.
type bracketStack struct {
	tokens  []token
	indexes []int
}

func (s *bracketStack) push(i int) {
	s.indexes = append(s.indexes, i)
}

// top returns the innermost open bracket, or "".
func (s *bracketStack) top() string {
	if len(s.indexes) == 0 {
		return ""
	}
	return s.tokens[s.indexes[len(s.indexes)-1]].text
}

func (s *bracketStack) pop() *token {
	last := len(s.indexes) - 1
	bracket := &s.tokens[s.indexes[last]]
	s.indexes = s.indexes[:last]
	return bracket
}

// close ends the innermost group with the token at i, if that group began with opener.
func (s *bracketStack) close(opener string, i int) {
	if s.top() == opener {
		bracket := s.pop()
		bracket.after = i + 1
		bracket.isClosed = true
	}
}

// dropAngles forgets each innermost "<", which has turned out to be an operator.
func (s *bracketStack) dropAngles() {
	for s.top() == "<" {
		s.pop()
	}
}

// abandon ends the innermost group, which was never closed, before the token at i.
func (s *bracketStack) abandon(i int) {
	if bracket := s.pop(); bracket.text != "<" {
		bracket.after = i
	}
}

func (s *bracketStack) abandonToBrace(i int) {
	for s.top() != "" && s.top() != "{" {
		s.abandon(i)
	}
}
