package gen

// This file changes text within what a regular expression of the code allows. Code that checks its input with one
// takes no branch by which the search could tell how near it is, and refuses nearly every other change.

import (
	"regexp"
	"regexp/syntax"
	"slices"
	"strings"
)

// A pattern is one of the code's regular expressions.
type pattern struct {
	syntax *syntax.Regexp
	regexp *regexp.Regexp
	// groups holds the whole, and then each group that it captures.
	groups []*syntax.Regexp
}

// lookaround matches the simpler of the assertions that Go's regular expressions lack.
var lookaround = regexp.MustCompile(`\(\?<?[=!][^()]*\)|\\Z`)

// parsePattern returns nil for one that Go cannot read.
func parsePattern(text string) *pattern {
	text = lookaround.ReplaceAllString(text, "")
	compiled, err := regexp.Compile("(?m)" + text)
	if err != nil {
		return nil
	}
	compiled.Longest()
	parsed, _ := syntax.Parse(text, syntax.Perl) // it has been compiled
	p := &pattern{syntax: parsed, regexp: compiled, groups: make([]*syntax.Regexp, 1+parsed.MaxCap())}
	p.groups[0] = parsed
	p.addGroups(parsed)
	return p
}

func (p *pattern) addGroups(re *syntax.Regexp) {
	if re.Op == syntax.OpCapture {
		p.groups[re.Cap] = re
	}
	for _, part := range re.Sub {
		p.addGroups(part)
	}
}

// withOtherMatch returns a line with another match, or another group of a match, of one of the code's expressions.
func (g *Generator) withOtherMatch(line string, known []string) string {
	m := g.mutator
	isForeign := func(p *pattern) bool { return p.regexp.FindString(line) == "" }
	patterns := slices.DeleteFunc(slices.Clone(g.world.vocabulary.patterns), isForeign)
	if len(patterns) == 0 {
		return line
	}
	p := pick(m, patterns)
	at := pick(m, p.regexp.FindAllStringSubmatchIndex(line, -1))
	group := m.IntN(len(p.groups))
	if at[2*group] < 0 || p.groups[group] == nil {
		group = 0
	}
	return line[:at[2*group]] + g.variedMatch(p.groups[group], known) + line[at[2*group+1]:]
}

// variedMatch returns any match of an expression that is not long. It has some of the known words, where they fit.
func (g *Generator) variedMatch(re *syntax.Regexp, known []string) string {
	m := g.mutator
	switch re.Op {
	case syntax.OpLiteral:
		return string(re.Rune)
	case syntax.OpAnyChar, syntax.OpAnyCharNotNL:
		return pick(m, []string{"a", "b", "x", "A", "1", " "})
	case syntax.OpCharClass:
		return m.anyCharacterIn(re.Rune)
	case syntax.OpAlternate:
		return g.variedMatch(pick(m, re.Sub), known)
	case syntax.OpQuest, syntax.OpStar, syntax.OpPlus, syntax.OpRepeat:
		return g.repeatedMatch(re, known)
	}
	return strings.Join(each(func(part *syntax.Regexp) string { return g.variedMatch(part, known) }, re.Sub...), "")
}

func (g *Generator) repeatedMatch(re *syntax.Regexp, known []string) string {
	const mostAdded, longest = 3, 12
	m := g.mutator
	least, most := re.Min, re.Max
	switch re.Op {
	case syntax.OpQuest:
		most = 1
	case syntax.OpStar:
		most = -1
	case syntax.OpPlus:
		least = 1
		most = -1
	}
	if most < 0 {
		most = least + longest
	}
	if m.chance(chanceKnownWord) {
		for _, word := range []string{pick(m, append(known, "0")), g.numberWord(), pick(m, plainWords)} {
			if least <= len(word) && len(word) <= most && isMadeOf(word, re.Sub[0]) {
				return word
			}
		}
	}
	text := ""
	for n := min(most, least+m.IntN(1+mostAdded)); n > 0 && len(text) < maxMatchLength; n-- {
		text += g.variedMatch(re.Sub[0], known)
	}
	return text
}

// isMadeOf reports whether an expression stands for one character, and matches each of a word's.
func isMadeOf(word string, re *syntax.Regexp) bool {
	if re.Op == syntax.OpCharClass {
		return !strings.ContainsFunc(word, func(r rune) bool { return !isInRanges(r, re.Rune) })
	}
	return re.Op == syntax.OpAnyChar || re.Op == syntax.OpAnyCharNotNL
}

// anyCharacterIn is like characterIn, and also gives capitals, marks and many zeros.
func (m *mutator) anyCharacterIn(ranges []rune) string {
	for _, r := range pick(m, []string{"", "", "", "0", "0", "1", "9", "A", "Z", "-_.", " \t"}) {
		if isInRanges(r, ranges) {
			return string(r)
		}
	}
	return m.characterIn(ranges)
}

// patternPart matches a raw string with a class of characters in it.
var patternPart = regexp.MustCompile(`\br"([^"\n]*(?:\[\w-\w|\\d)[^"\n]*)"|\br'([^'\n]*(?:\[\w-\w|\\d)[^'\n]*)'`)

// patternPartsIn returns the strings that code may put together into a regular expression, or use as one later.
func patternPartsIn(code string) []string {
	known := patternsIn(code, maxTablePatterns)
	var parts []string
	for _, found := range patternPart.FindAllStringSubmatch(code, maxPatterns) {
		if part := found[1] + found[2]; !slices.Contains(known, part) {
			parts = append(parts, part)
		}
	}
	return parts
}
