package gen

// This file makes inputs that aim at lines which no near input has reached. Such lines often
// deal with quoting or with several items, so the inputs use the punctuation that the code names.

import (
	"slices"
	"strings"

	"vouch/runtime/compare/value"
)

// Probe returns a near input of calls that may have been given punctuation. If isJoined, one
// of its strings is two joined together, which need not be near. That is done only where the
// domain is guessed, and so says little about what is near.
func (g *Generator) Probe(pool Pool) (in Input, isJoined bool) {
	m := g.mutator
	in = g.Near(pool)
	if args := in.Last().Args; m.chance(chanceMarkArgument) && len(args) > 0 {
		i := m.IntN(len(args))
		in = in.WithArg(len(in.Calls)-1, i, args[i].Map(m.marked))
	}
	args := in.Calls[0].Args
	mayJoin := g.domains[0].IsGuessed && !g.domains.IsClass() && len(args) > 0
	if !mayJoin || !m.chance(chanceJoinStrings) {
		return in, false
	}
	i := m.IntN(len(args))
	known := pick(m, pool.Corpus).Calls[0].Args[i]
	return in.WithArg(0, i, m.joined(known, args[i])), true
}

// marks returns the punctuation that the code names.
func (m *mutator) marks() []string {
	return slices.DeleteFunc(slices.Clone(m.constants.Strings), func(text string) bool {
		return len(text) > maxMarkLength || !isMark(rune(text[0]))
	})
}

// joined returns two strings as one, with a mark or a line break that the code names between them.
func (m *mutator) joined(a, b value.Value) value.Value {
	separators := m.marks()
	if slices.Contains(m.constants.Strings, "\n") {
		separators = []string{"\n"}
	}
	if !isString(a) || !isString(b) || len(separators) == 0 {
		return b
	}
	return value.OfString(a.Text + pick(m, separators) + b.Text)
}

var closingBrackets = strings.NewReplacer("(", ")", "[", "]", "{", "}", "<", ">")

// marked puts a mark that the code names around a part of a string, and sometimes more marks within, as quoting does.
func (m *mutator) marked(v value.Value) value.Value {
	marks := m.marks()
	if !isString(v) || len(marks) == 0 {
		return v
	}
	runes := []rune(v.Text)
	opening := pick(m, marks)
	closing := closingBrackets.Replace(opening)
	cuts := []int{m.IntN(len(runes) + 1), m.IntN(len(runes) + 1), m.IntN(len(runes) + 1)}
	slices.Sort(cuts)
	start, middle, end := cuts[0], cuts[1], cuts[2]
	if m.chance(chanceMarkWhole) {
		start = 0
		end = len(runes)
	}
	within := pick(m, []string{"", opening + closing, pick(m, marks), pick(m, marks) + opening})
	enclosed := string(runes[start:middle]) + within + string(runes[middle:end])
	return value.OfString(string(runes[:start]) + opening + enclosed + closing + string(runes[end:]))
}
