package gen

// This file makes strings that match the regular expressions in a piece of code.

import (
	"regexp"
	"regexp/syntax"
	"slices"
	"strings"

	"vouch/runtime/compare/value"
)

// escapeOrClass matches a part of a regular expression within which a slash does not end it.
const escapeOrClass = `\\.|\[(?:\\.|[^\]\n])*\]`

var (
	// takesPattern matches the start of a call whose first argument is a regular expression.
	takesPattern = regexp.MustCompile(`\bre\.\w+\(\s*|\b(MustCompile|compile|RegExp|matches)\(\s*`)
	// patternLiteral matches a regular expression between slashes.
	patternLiteral = regexp.MustCompile(
		`[=(,:\[]\s*/((?:` + escapeOrClass + `|[^/*\n])(?:` + escapeOrClass + `|[^/\n])*)/[a-z]*\s*[.,;)\n]`)
)

// Bounds on the strings that are made from regular expressions.
const (
	maxPatterns       = 8
	matchesPerPattern = 8
	maxMatchLength    = 200
	// maxTablePatterns bounds those of a whole file, which may keep a table of rules.
	maxTablePatterns = 200
)

func patternsIn(code string, limit int) []string {
	var patterns []string
	for _, at := range takesPattern.FindAllStringIndex(code, limit) {
		scanner := value.Scanner{Rest: code[at[1]:]}
		if v, ok := scanner.Literal(); ok && isString(v) {
			patterns = append(patterns, v.Text)
		}
	}
	for _, found := range patternLiteral.FindAllStringSubmatch(code, limit-len(patterns)) {
		patterns = append(patterns, found[1])
	}
	return patterns
}

// matching returns strings that the regular expressions in code match. One that Go cannot read gives none.
func (m *mutator) matching(code string, maxPatterns int) []string {
	var all []string
	for _, pattern := range patternsIn(code, maxPatterns) {
		all = append(all, m.matchesOf(pattern)...)
	}
	return slices.Compact(all)
}

func (m *mutator) matchesOf(pattern string) []string {
	const matchesPerAlternative = 3
	p := parsePattern(pattern)
	if p == nil {
		return nil
	}
	var all []string
	for range max(matchesPerPattern, matchesPerAlternative*strings.Count(pattern, "|")) {
		var text strings.Builder
		m.writeMatch(p.syntax, &text)
		if 0 < text.Len() && text.Len() < maxMatchLength {
			all = append(all, text.String())
		}
	}
	return all
}

// Matching returns inputs that have, in one of the first strings of base, a match of one of the regular
// expressions in code. Those take no branch by which the search could tell that it has missed them.
func (g *Generator) Matching(base Input, code string) []Input {
	const maxPlaces = 2
	places := slices.DeleteFunc(g.openPlaces(base), func(p Place) bool { return !isString(p.Value) })
	if len(places) == 0 {
		return nil
	}
	var all []Input
	for _, text := range g.mutator.matching(code, maxTablePatterns) {
		for _, p := range firstN(places, maxPlaces) {
			all = append(all, base.With(p, value.OfString(text)))
		}
	}
	return all
}

// writeMatch writes a short match of re, in plain characters where it allows them.
func (m *mutator) writeMatch(re *syntax.Regexp, text *strings.Builder) {
	parts := re.Sub
	times := 1
	switch re.Op {
	case syntax.OpLiteral:
		text.WriteString(string(re.Rune))
	case syntax.OpAnyChar, syntax.OpAnyCharNotNL:
		text.WriteByte(lowerCase[m.IntN(len(lowerCase))])
	case syntax.OpCharClass:
		text.WriteString(m.characterIn(re.Rune))
	case syntax.OpAlternate:
		parts = []*syntax.Regexp{pick(m, re.Sub)}
	case syntax.OpQuest, syntax.OpStar:
		times = m.IntN(2)
	case syntax.OpPlus:
		times = 1 + m.IntN(3)
	case syntax.OpRepeat:
		times = re.Min
		if re.Max != re.Min {
			times += m.IntN(2)
		}
	}
	for n := 0; n < times && text.Len() < maxMatchLength; n++ {
		for _, part := range parts {
			m.writeMatch(part, text)
		}
	}
}

// characterIn returns one of the plainest characters within ranges, which are pairs of a first and a last.
func (m *mutator) characterIn(ranges []rune) string {
	isOutside := func(r rune) bool { return !isInRanges(r, ranges) }
	for _, class := range []string{lowerCase + decimalDigits, upperCase, " ", punctuation} {
		if allowed := slices.DeleteFunc([]rune(class), isOutside); len(allowed) > 0 {
			return string(pick(m, allowed))
		}
	}
	return ""
}

func isInRanges(r rune, ranges []rune) bool {
	i, isBound := slices.BinarySearch(ranges, r)
	return isBound || i%2 == 1
}
