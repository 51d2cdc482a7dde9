package golang

// This file answers the questions for which tokens are enough. It works on any text, even a fragment of a file.

import (
	"go/scanner"
	"go/token"
	"iter"
	"strings"
)

// A lexeme is one token of a source. Its start and end are byte offsets.
type lexeme struct {
	kind       token.Token
	text       string
	start, end int
}

// lexemes returns the tokens and comments of source, without the semicolons that are only implied.
func lexemes(source string) iter.Seq[lexeme] {
	return func(yield func(lexeme) bool) {
		file := token.NewFileSet().AddFile("", -1, len(source))
		var s scanner.Scanner
		s.Init(file, []byte(source), nil, scanner.ScanComments)
		for {
			pos, kind, literal := s.Scan()
			if kind == token.EOF {
				return
			}
			if kind == token.SEMICOLON && literal == "\n" {
				continue
			}
			start := file.Offset(pos)
			end := start + lexemeLength(source[start:], kind, literal)
			if !yield(lexeme{kind: kind, text: source[start:end], start: start, end: end}) {
				return
			}
		}
	}
}

// lexemeLength returns the length of the token at the start of rest.
// The scanner's literal does not always tell, because it drops carriage returns and replaces invalid bytes.
func lexemeLength(rest string, kind token.Token, literal string) int {
	through := func(opening, closing string) int {
		if i := strings.Index(rest[len(opening):], closing); i >= 0 {
			return len(opening) + i + len(closing)
		}
		return len(rest)
	}
	switch {
	case kind == token.COMMENT && strings.HasPrefix(rest, "/*"):
		return through("/*", "*/")
	case kind == token.COMMENT:
		line, _, _ := strings.Cut(rest, "\n")
		return len(line)
	case kind == token.STRING && strings.HasPrefix(rest, "`"):
		return through("`", "`")
	case kind.IsOperator():
		return len(kind.String())
	case strings.HasPrefix(rest, literal):
		return len(literal)
	}
	return min(1, len(rest))
}

// identifiers returns those in source, in order and with repeats.
func identifiers(source string) []string {
	var names []string
	for l := range lexemes(source) {
		if l.kind == token.IDENT {
			names = append(names, l.text)
		}
	}
	return names
}

// replaceLexemes returns source with each token or comment exchanged for what replace returns.
func replaceLexemes(source string, replace func(lexeme) string) string {
	var out strings.Builder
	copied := 0
	for l := range lexemes(source) {
		out.WriteString(source[copied:l.start])
		out.WriteString(replace(l))
		copied = l.end
	}
	return out.String() + source[copied:]
}

// withoutComments returns source without its comments. Every line keeps its number.
func withoutComments(source string) string {
	return replaceLexemes(source, func(l lexeme) string {
		switch {
		case l.kind != token.COMMENT:
			return l.text
		case strings.HasPrefix(l.text, "//"):
			return ""
		}
		// The space keeps the tokens on either side apart.
		return " " + strings.Repeat("\n", strings.Count(l.text, "\n"))
	})
}

// A packageClause is the text from the keyword to the end of the name.
type packageClause struct {
	name       string
	start, end int
}

// findPackageClause returns the first in source. A model may put that after
// other code, or choose a name that Go does not allow, such as "my-tools".
func findPackageClause(source string) (packageClause, bool) {
	var clause packageClause
	hasKeyword := false
	for l := range lexemes(source) {
		switch {
		case l.kind == token.COMMENT:
		case !hasKeyword:
			hasKeyword = l.kind == token.PACKAGE
			clause = packageClause{start: l.start, end: l.end}
		case clause.name == "" && strings.Contains(source[clause.end:l.start], "\n"):
			return packageClause{}, false
		case clause.name == "" || l.start == clause.end && l.kind != token.SEMICOLON:
			clause.name += l.text
			clause.end = l.end
		default:
			return clause, true
		}
	}
	return clause, clause.name != ""
}
