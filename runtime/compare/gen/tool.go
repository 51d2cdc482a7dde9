package gen

// This file makes the wide inputs of a tool: a known one, with a few changes to its command line and its files.

import (
	"slices"
	"strings"

	"vouch/runtime/compare/protocol"
	"vouch/runtime/compare/value"
)

// editCounts holds how many changes one input gets, each as often as it is to be drawn.
var editCounts = []int{1, 1, 1, 1, 2, 2, 2, 3, 3, 5}

// Command returns a mutation of a tool's input. It may take lines, files or arguments from a donor.
func (g *Generator) Command(in, donor Input, pool Pool) Input {
	m := g.mutator
	lines := func() Input { return g.withOtherLines(in, donor) }
	operand := func() Input { return g.withOtherOperand(in) }
	edits := []func() Input{
		lines, lines, lines, lines, lines, lines, operand, operand, operand,
		func() Input { return g.withOtherOptions(in) },
		func() Input { return g.withOtherFiles(in) },
		func() Input { return g.withCommandOf(in, donor) },
		func() Input { return g.withOtherWorld(in, pool) },
		func() Input { return g.changed(in) },
		func() Input { return g.Wide(pool, []Input{in}) },
	}
	for n := pick(m, editCounts); n > 0; n-- {
		in = pick(m, edits)()
	}
	return in
}

// withOtherOperand changes an argument that is no flag, and names no file of the input.
func (g *Generator) withOtherOperand(in Input) Input {
	m := g.mutator
	var free []int
	for i, word := range in.World.Argv {
		if !isFlag(word) && !in.HasFile(word) {
			free = append(free, i)
		}
	}
	if free == nil {
		return in
	}
	i := pick(m, free)
	old := in.World.Argv[i]
	// The rest of the command is made for its subcommand.
	isSubcommand := (i == 0 || !isFlag(in.World.Argv[i-1])) && slices.Contains(g.Constants().Strings, old)
	if isSubcommand && !m.chance(chanceOtherSubcommand) {
		return in
	}
	word := pick(m, []string{g.varied(old, in), g.anyWord(in), pick(m, wordsOf(in))})
	if WordValue(old).IsNumber() && m.chance(chanceOtherNumeral) {
		word = g.numberWord()
	}
	return in.withOperand(i, word)
}

func (in Input) withOperand(i int, word string) Input {
	if IsExotic(word) {
		return in
	}
	return operandPart(i).set(in, value.OfString(word))
}

// withCommandOf returns the donor's command, with the input's files. They may be those that an earlier command left.
func (g *Generator) withCommandOf(in, donor Input) Input {
	own := sortedKeys(in.World.Files)
	for _, name := range sortedKeys(donor.World.Files) {
		if own != nil && !in.HasFile(name) && g.mutator.chance(chanceOwnContents) {
			donor = donor.WithFile(name, in.World.Files[pick(g.mutator, own)])
		} else if text, isShared := in.World.Files[name]; isShared {
			donor = donor.WithFile(name, text)
		}
	}
	return donor
}

// SteeredTexts is like Steered, for the operands that are whole lines or arguments, or parts of them that are no words.
func (g *Generator) SteeredTexts(base Input, o protocol.Operands) []Input {
	const maxAgainst = 12
	subject, isText := spelling(o.Subject)
	var all []Input
	for _, v := range firstN(o.Against, maxAgainst) {
		against, isAlsoText := spelling(v)
		if !isText || !isAlsoText || against == subject || !isHarmless(against) {
			continue
		}
		replacements := []string{against}
		if !v.IsNumber() {
			g.world.vocabulary.addPiece(against)
		}
		// The code may be looking for a prefix, a suffix or a part.
		if !v.IsNumber() && len(o.Against) == 1 {
			replacements = append(replacements, against+subject, subject+against, subject+" "+against+" x")
		}
		for _, with := range replacements {
			all = append(all, withReplaced(base, subject, with)...)
		}
		all = append(all, withReplaced(base, against, subject)...)
	}
	return all
}

// withReplaced returns an input for each argument and file that has a text, with another in its place.
func withReplaced(in Input, old, with string) []Input {
	if old == "" {
		return nil
	}
	var all []Input
	for i, word := range in.World.Argv {
		if !isFlag(word) && strings.EqualFold(word, old) {
			all = append(all, in.withOperand(i, with))
		}
	}
	for _, f := range lineFilesOf(in) {
		text := f.get(in)
		if at := wholeIndex(text, old); at >= 0 {
			all = append(all, f.set(in, text[:at]+with+text[at+len(old):]))
		}
	}
	return all
}

// wholeIndex is like indexFold, and prefers a place where the part is not within a word.
func wholeIndex(text, part string) int {
	for _, at := range fileWord.FindAllStringIndex(text, -1) {
		if text[at[0]:at[1]] == part {
			return at[0]
		}
	}
	return indexFold(text, part)
}
