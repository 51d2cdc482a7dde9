package compare

import (
	"regexp"
	"regexp/syntax"
	"slices"
	"strings"

	"vouch/runtime/compare/value"
)

var (
	takesPattern   = regexp.MustCompile(`\bre\.\w+\(\s*|\b(MustCompile|compile|RegExp|matches)\(\s*`)
	patternLiteral = regexp.MustCompile(`[=(,:]\s*/((?:\\.|\[(?:\\.|[^\]\n])*\]|[^/*\n])(?:\\.|\[(?:\\.|[^\]\n])*\]|[^/\n])*)/[a-z]*\s*[.,;)\n]`)
)

// Bounds on the strings that are made from regular expressions.
const (
	maxPatterns       = 4
	matchesPerPattern = 3
	maxMatch          = 200
)

// matching returns strings that the regular expressions in code match. One that Go cannot read gives none.
func (m *mutator) matching(code string) (all []string) {
	var patterns []string
	for _, at := range takesPattern.FindAllStringIndex(code, maxPatterns) {
		if v, ok := (&value.Scanner{Rest: code[at[1]:]}).Literal(); ok && v.Is(value.String) {
			patterns = append(patterns, v.Text)
		}
	}
	for _, found := range patternLiteral.FindAllStringSubmatch(code, maxPatterns-len(patterns)) {
		patterns = append(patterns, found[1])
	}
	for _, pattern := range patterns {
		re, err := syntax.Parse(pattern, syntax.Perl)
		for n := 0; n < matchesPerPattern && err == nil; n++ {
			var text strings.Builder
			if m.spell(re, &text); text.Len() > 0 && text.Len() < maxMatch {
				all = append(all, text.String())
			}
		}
	}
	return slices.Compact(all)
}

// spell writes a short match of re, in plain characters where it allows them.
func (m *mutator) spell(re *syntax.Regexp, text *strings.Builder) {
	parts, times := re.Sub, 1
	switch re.Op {
	case syntax.OpLiteral:
		text.WriteString(string(re.Rune))
	case syntax.OpAnyChar, syntax.OpAnyCharNotNL:
		text.WriteByte(classes[0][m.IntN(len(classes[0]))])
	case syntax.OpCharClass:
		text.WriteString(m.oneOf(re.Rune))
	case syntax.OpAlternate:
		parts = []*syntax.Regexp{pick(m, re.Sub)}
	case syntax.OpQuest, syntax.OpStar:
		times = m.IntN(2)
	case syntax.OpPlus:
		times = 1 + m.IntN(3)
	case syntax.OpRepeat:
		if times = re.Min; re.Max != re.Min {
			times += m.IntN(2)
		}
	}
	for n := 0; n < times && text.Len() < maxMatch; n++ {
		for _, part := range parts {
			m.spell(part, text)
		}
	}
}

// oneOf returns a character within ranges, which are pairs of a first and a last.
func (m *mutator) oneOf(ranges []rune) string {
	for _, plain := range []string{classes[0] + classes[2], classes[1], " ", "!\"#$%&'()*+,-./:;<=>?@[\\]^_`{|}~"} {
		allowed := slices.DeleteFunc([]rune(plain), func(r rune) bool {
			i, isEnd := slices.BinarySearch(ranges, r)
			return !isEnd && i%2 == 0
		})
		if len(allowed) > 0 {
			return string(pick(m, allowed))
		}
	}
	return ""
}
