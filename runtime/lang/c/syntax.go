package c

import (
	"slices"
	"strings"
	"text/scanner"

	"vouch/runtime/lang"
	"vouch/runtime/workspace"
)

// syntax reads only tokens. A program is always translated and compared whole, so it needs no definitions.
type syntax struct{}

var (
	stdinNames    = []string{"stdin", "scanf", "cin", "getchar", "getchar_unlocked", "gets", "STDIN_FILENO"}
	argumentNames = []string{"argv"}
)

func (syntax) Parse(_, source string) *lang.Outline {
	tokens, code := tokenize(source)
	outline := &lang.Outline{Code: code, HasEntry: true, IsProgram: true}
	for i, token := range tokens {
		rest := tokens[i:]
		switch {
		case slices.Contains(stdinNames, token), startsWith(rest, "read", "(", "0"):
			outline.ReadsStdin = true
		case slices.Contains(argumentNames, token):
			outline.ReadsArguments = true
		case startsWith(rest, "#", "include") && len(rest) > 2 && rest[2][0] == '"':
			outline.Imports = append(outline.Imports, strings.Trim(rest[2], `"`))
		}
	}
	return outline
}

func (syntax) ImportGraph(workspace.Files, []string) map[string][]string {
	return nil
}

func startsWith(tokens []string, first ...string) bool {
	return len(tokens) >= len(first) && slices.Equal(tokens[:len(first)], first)
}

// tokenize returns the tokens of source, and its code without the comments.
// C writes its comments, strings and characters as Go does, so Go's scanner can read them.
func tokenize(source string) (tokens []string, code string) {
	var s scanner.Scanner
	s.Init(strings.NewReader(source))
	s.Mode = scanner.ScanIdents | scanner.ScanFloats | scanner.ScanChars | scanner.ScanStrings | scanner.ScanComments
	s.Error = func(*scanner.Scanner, string) {} // an escape that Go lacks is still part of its string

	var out strings.Builder
	copied := 0
	for kind := s.Scan(); kind != scanner.EOF; kind = s.Scan() {
		text := s.TokenText()
		if kind != scanner.Comment {
			tokens = append(tokens, text)
			continue
		}
		out.WriteString(source[copied:s.Offset])
		out.WriteString(strings.Repeat("\n", strings.Count(text, "\n")))
		copied = s.Offset + len(text)
	}
	return tokens, out.String() + source[copied:]
}
