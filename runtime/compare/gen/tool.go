package gen

// This file makes the wide inputs of a tool: a known one, with a few changes to its command line and its files.

import (
	"reflect"
	"slices"
	"strconv"
	"strings"

	"vouch/runtime/compare/protocol"
	"vouch/runtime/compare/value"
)

// editCounts holds how many changes one input gets, each as often as it is to be drawn.
var editCounts = []int{1, 1, 1, 1, 2, 2, 2, 3, 3, 5}

// An Edit is the index of a change to a tool's input, in the list that Command draws from.
type Edit int

// An editRecord counts the inputs that have had an edit, and those of them on which the tool has still done its work.
type editRecord struct{ made, worked float64 }

// Command returns a mutation of a tool's input, and the edits that it has had.
// It may take lines, files or arguments from a donor.
func (g *Generator) Command(in, donor Input, pool Pool) (Input, []Edit) {
	m := g.mutator
	operand := func() Input { return g.withOtherOperand(in, g.anyOperand) }
	number := func() Input { return g.withOtherOperand(in, g.otherNumber) }
	// An edit is as likely as it is frequent in this list, and as it has left inputs valid.
	edits := []func() Input{
		operand, operand, operand, operand, number, number, number, number, number,
		func() Input { return g.withOtherOperand(in, g.knownOperand) },
		func() Input { return g.withOtherOperand(in, g.knownOperand) },
		func() Input { return g.withOtherOptions(in) },
		func() Input { return g.withOtherOptions(in) },
		func() Input { return g.withOtherOptions(in) },
		func() Input { return g.withOtherFiles(in) },
		func() Input { return g.withOtherFiles(in) },
		func() Input { return g.withCommandOf(in, donor) },
		func() Input { return g.withCommandOf(in, donor) },
		func() Input { return g.withCommandOf(in, donor) },
		func() Input { return g.withOtherWorld(in, pool) },
		func() Input { return g.withOtherWorld(in, pool) },
		func() Input { return g.withOtherWorld(in, pool) },
		func() Input { return g.changed(in) },
		func() Input { return g.changed(in) },
		func() Input { return g.changed(in) },
		func() Input { return g.Wide(pool, []Input{in}) },
	}
	for _, edit := range lineEdits {
		edits = append(edits, func() Input { return g.withEditedLines(in, donor, edit) })
	}
	var made []Edit
	for count, tries := pick(m, editCounts), 0; len(made) < count && tries < len(edits); tries++ {
		edit := Edit(m.IntN(len(edits)))
		if !m.chance(g.chanceOf(edit)) {
			continue
		}
		if next := edits[edit](); !reflect.DeepEqual(next.World, in.World) {
			in = next
			made = append(made, edit)
		}
	}
	return in, made
}

// chanceOf returns that of making an edit once it is drawn. Even one that always spoils an input gets some turns.
func (g *Generator) chanceOf(edit Edit) float64 {
	const least = 0.1
	r := g.world.edits[edit]
	rate := (r.worked + 1) / (r.made + 2)
	return least + (1-least)*rate*rate
}

// NoteEdits says whether the tool has done its work on a mutation of an input on which it had.
func (g *Generator) NoteEdits(edits []Edit, hasWorked bool) {
	for _, edit := range edits {
		r := g.world.edits[edit]
		// It is not known which of several has spoiled an input.
		share := 1 / float64(len(edits))
		if hasWorked {
			share = 1
			r.worked++
		}
		r.made += share
		g.world.edits[edit] = r
	}
}

// withOtherOperand changes an argument that is no flag, and names no file of the input.
func (g *Generator) withOtherOperand(in Input, change func(old string, in Input) string) Input {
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
	return in.withOperand(i, change(old, in))
}

func (g *Generator) anyOperand(old string, in Input) string {
	return pick(g.mutator, []string{g.varied(old, in), g.varied(old, in), g.anyWord(in)})
}

// knownOperand returns a word of the input that has the form of another, as a key that is looked up does.
func (g *Generator) knownOperand(old string, in Input) string {
	isUnlike := func(word string) bool { return word == old || Pattern(word) != Pattern(old) }
	if alike := slices.DeleteFunc(wordsOf(in), isUnlike); len(alike) > 0 {
		return pick(g.mutator, alike)
	}
	return pick(g.mutator, wordsOf(in))
}

// otherNumber returns one of any size in place of a number, and any other word as it is.
func (g *Generator) otherNumber(old string, _ Input) string {
	if !WordValue(old).IsNumber() {
		return old
	}
	m := g.mutator
	return pick(m, []string{g.numberWord(), m.numeral(old), strconv.Itoa(int(m.logUniform(everydayBits)))})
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
