package gen

// This file changes the lines of a file or of a tool's standard input, with the words of the code's vocabulary.

import (
	"slices"
	"strings"
	"unicode/utf8"
)

// A lineFile is a part of an input that is lines of text.
type lineFile struct {
	// name is empty for the standard input.
	name string
}

// lineFilesOf returns the parts of an input that are text, and neither JSON nor too large to change.
func lineFilesOf(in Input) []lineFile {
	var all []lineFile
	if len(in.World.Stdin) > 0 && !hasLayout(in) {
		all = append(all, lineFile{})
	}
	for _, name := range sortedKeys(in.World.Files) {
		all = append(all, lineFile{name})
	}
	return slices.DeleteFunc(all, func(f lineFile) bool {
		_, isDocument := asDocument(f.get(in))
		return isDocument || strings.HasSuffix(f.name, "/") || len(f.get(in)) > MaxFileSize
	})
}

// hasLayout reports whether a program's standard input is numbers, or has counts of what follows.
// Programs read on past anything else there, each in its own way.
func hasLayout(in Input) bool {
	return !letters.Match(in.World.Stdin) || parseLayout(in).counts != nil
}

func (f lineFile) get(in Input) string {
	if f.name == "" {
		return string(in.World.Stdin)
	}
	return in.World.Files[f.name]
}

// set leaves the input as it is if the text is one that files are not given.
func (f lineFile) set(in Input, text string) Input {
	old := f.get(in)
	opensQuote := strings.Count(text, `"`)%2 != strings.Count(old, `"`)%2
	switch {
	case len(text) > MaxFileSize, opensQuote, IsExotic(text) && !IsExotic(old), !utf8.ValidString(text):
		return in
	case f.name == "":
		in.World.Stdin = []byte(text)
		return in
	}
	return in.WithFile(f.name, text)
}

// lines returns at least one, without their ends.
func (f lineFile) lines(in Input) []string {
	return strings.Split(strings.TrimSuffix(strings.ReplaceAll(f.get(in), "\r\n", "\n"), "\n"), "\n")
}

// A lineEditor makes one change to some lines.
type lineEditor struct {
	*Generator
	input Input
	// donor is another input, from which lines may be taken.
	donor Input
	lines []string
	// i is the index of a line, and at that of a place between two.
	i, at int
}

// An edit is as likely as it is frequent in this list.
var lineEdits = []func(*lineEditor){
	(*lineEditor).addNew, (*lineEditor).addNew, (*lineEditor).replaceByNew,
	(*lineEditor).addTwin, (*lineEditor).addTwin, (*lineEditor).addTwin, (*lineEditor).addManyTwins,
	(*lineEditor).addRecords, (*lineEditor).addRecords, (*lineEditor).addRecords, (*lineEditor).addRecords,
	(*lineEditor).addLink, (*lineEditor).addLink, (*lineEditor).addLink,
	(*lineEditor).addTwinBlock, (*lineEditor).addBorrowed, (*lineEditor).addBorrowed,
	(*lineEditor).change, (*lineEditor).change, (*lineEditor).change, (*lineEditor).change,
	(*lineEditor).changeNumber, (*lineEditor).changeNumber, (*lineEditor).changeNumber, (*lineEditor).changeNumber,
	(*lineEditor).changeColumn, (*lineEditor).changeShape, (*lineEditor).changeShape,
	(*lineEditor).drop, (*lineEditor).cut, (*lineEditor).swap,
}

// withOtherLines changes one of an input's texts, if it has any.
func (g *Generator) withOtherLines(in, donor Input) Input {
	return g.withEditedLines(in, donor, pick(g.mutator, lineEdits))
}

func (g *Generator) withEditedLines(in, donor Input, edit func(*lineEditor)) Input {
	m := g.mutator
	texts := lineFilesOf(in)
	if len(texts) == 0 {
		return in
	}
	f := pick(m, texts)
	e := &lineEditor{Generator: g, input: in, donor: donor, lines: f.lines(in)}
	e.i = m.IntN(len(e.lines))
	e.at = pick(m, []int{e.i + 1, len(e.lines), m.IntN(len(e.lines) + 1)})
	edit(e)
	return f.set(in, strings.Join(e.lines, "\n")+"\n")
}

func (e *lineEditor) insert(lines ...string) {
	e.lines = slices.Insert(e.lines, e.at, lines...)
}

func (e *lineEditor) addNew() {
	e.insert(e.anyLine(e.input))
}

func (e *lineEditor) replaceByNew() {
	e.lines[e.i] = e.anyLine(e.input)
}

// addTwin adds a line that is like another. That is how keys come to recur, and values to tie.
func (e *lineEditor) addTwin() {
	e.insert(e.varied(e.lines[e.i], e.input))
}

// addLink adds a line like another, whose names are drawn from all of the file's.
// Where lines refer to each other, that makes chains, cycles and shared parts.
func (e *lineEditor) addLink() {
	m := e.mutator
	isNoName := func(word string) bool { return !letters.MatchString(word) }
	names := slices.DeleteFunc(fileWord.FindAllString(strings.Join(e.lines, "\n"), maxFileWords), isNoName)
	e.insert(fileWord.ReplaceAllStringFunc(e.lines[e.i], func(word string) string {
		if !slices.Contains(names, word) || m.chance(chanceKeepName) {
			return word
		}
		return pick(m, names)
	}))
}

func (e *lineEditor) addManyTwins() {
	const most = 12
	line := e.lines[e.i]
	for range 2 + e.mutator.IntN(most) {
		line = e.varied(line, e.input)
		e.insert(line)
	}
}

// addTwinBlock repeats some lines, which may be one record, and changes a few of them.
func (e *lineEditor) addTwinBlock() {
	m := e.mutator
	block := slices.Clone(pick(m, [][]string{e.lines, e.lines[e.i:], e.lines[:e.i+1]}))
	for range 1 + m.IntN(2) {
		i := m.IntN(len(block))
		block[i] = e.varied(block[i], e.input)
	}
	if slices.Contains(e.lines, "") {
		block = append([]string{""}, block...)
	}
	e.lines = append(e.lines, block...)
}

// addBorrowed takes lines from another file, of this input or of the donor.
func (e *lineEditor) addBorrowed() {
	m := e.mutator
	from := pick(m, []Input{e.input, e.donor})
	if texts := lineFilesOf(from); len(texts) > 0 {
		lines := pick(m, texts).lines(from)
		lines = lines[m.IntN(len(lines)):]
		e.insert(firstN(lines, pick(m, []int{1, 1, len(lines)}))...)
	}
}

func (e *lineEditor) change() {
	e.lines[e.i] = e.varied(e.lines[e.i], e.input)
}

// changeNumber changes one of any line's numbers, and keeps its width.
func (e *lineEditor) changeNumber() {
	m := e.mutator
	text := strings.Join(e.lines, "\n")
	spans := digits.FindAllStringIndex(text, -1)
	if spans == nil {
		return
	}
	at := pick(m, spans)
	i := pick(m, []int{at[1] - 1, at[0] + m.IntN(at[1]-at[0])})
	e.lines = strings.Split(text[:i]+string(decimalDigits[m.IntN(len(decimalDigits))])+text[i+1:], "\n")
}

// changeColumn gives one field the same value in all lines, other than any header. One wrong line may spoil a file.
func (e *lineEditor) changeColumn() {
	m := e.mutator
	separator := pick(m, e.world.vocabulary.separators)
	column := m.IntN(1 + strings.Count(e.lines[e.i], separator))
	word := e.anyWord(e.input)
	for i := m.IntN(2); i < len(e.lines); i++ {
		if fields := strings.Split(e.lines[i], separator); column < len(fields) {
			fields[column] = word
			e.lines[i] = strings.Join(fields, separator)
		}
	}
}

// changeShape adds to a line or takes from it, so that it may become one of another kind.
func (e *lineEditor) changeShape() {
	m := e.mutator
	line := e.lines[e.i]
	separator := pick(m, e.world.vocabulary.separators)
	word := e.anyWord(e.input)
	runes := []rune(line)
	at := m.IntN(len(runes) + 1)
	e.lines[e.i] = pick(m, []string{
		line + separator + word, line + " " + word, line + word, word + line, splice(runes, at, at, word),
		line[:max(0, strings.LastIndex(line, separator))], strings.Replace(line, separator, separator+" ", 1),
		splice(runes, at, at+1, ""), m.recased(line), pick(m, []string{" ", "\t", "  "}) + line, line + " ",
	})
}

func (e *lineEditor) drop() {
	e.lines = slices.Delete(e.lines, e.i, e.i+1)
}

func (e *lineEditor) cut() {
	e.lines = e.lines[:e.i+1]
}

func (e *lineEditor) swap() {
	j := e.mutator.IntN(len(e.lines))
	e.lines[e.i], e.lines[j] = e.lines[j], e.lines[e.i]
}

// varied returns a line, or a word of a command, with one change that is likely to leave it valid.
func (g *Generator) varied(text string, in Input) string {
	m := g.mutator
	if m.chance(chanceOtherMatch) {
		if other := g.withOtherMatch(text, wordsOf(in)); other != text {
			return other
		}
	}
	if spans := digits.FindAllStringIndex(text, -1); spans != nil && m.chance(chanceOtherNumeral) {
		at := pick(m, spans)
		old := text[at[0]:at[1]]
		number := pick(m, []string{m.numeral(old), m.numeral(old), g.numberWord(), old + "0"})
		return text[:at[0]] + number + text[at[1]:]
	}
	spans := pick(m, [][][]int{letters.FindAllStringIndex(text, -1), fileWord.FindAllStringIndex(text, -1)})
	if spans == nil {
		return text + g.anyWord(in)
	}
	at := pick(m, spans)
	old := text[at[0]:at[1]]
	word := pick(m, []string{g.anyWord(in), g.anyWord(in), pick(m, plainWords), g.wordLike(old)})
	return text[:at[0]] + word + text[at[1]:]
}

// wordLike returns one that a careless comparison would take for a word, or else another of the code's beside it.
func (g *Generator) wordLike(word string) string {
	const reach = 3
	m := g.mutator
	constants := g.Constants().Strings
	if i := slices.Index(constants, word); i >= 0 && m.chance(chanceOtherKeyword) {
		return pick(m, constants[max(0, i-reach):min(len(constants), i+reach+1)])
	}
	runes := []rune(word)
	letter := string(pick(m, runes))
	at := m.IntN(len(runes))
	return pick(m, []string{m.recased(word), word + letter, letter + word, splice(runes, at, at+1, letter), word + "2"})
}

// Size returns the bytes of an input's files and standard input.
func (in Input) Size() int {
	size := len(in.World.Stdin)
	for _, text := range in.World.Files {
		size += len(text)
	}
	return size
}
