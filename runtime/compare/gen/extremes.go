package gen

// This file makes a tool's most telling inputs in order. It gets too few for random ones to be sure to meet them.

import (
	"slices"
	"strings"

	"vouch/runtime/compare/value"
)

// toolNumbers are put in place of each number of a command line.
var toolNumbers = []int64{7, 0, 1, 15, 100, 2500, 60_000, 10_000_000}

// KnownOptions returns one form of each flag that the program has taken.
func (g *Generator) KnownOptions() [][]string {
	var options [][]string
	for _, option := range g.world.options {
		isSameFlag := func(known []string) bool { return known[0] == option[0] }
		if len(option) > 0 && !slices.ContainsFunc(options, isSameFlag) {
			options = append(options, option)
		}
	}
	return options
}

// WithOtherNumbers returns a command with small and large values for each of its numbers.
func (g *Generator) WithOtherNumbers(in Input) []Input {
	var all []Input
	for _, p := range g.appendOperandPlaces(nil, in) {
		for i := 0; i < len(toolNumbers) && p.Value.Is(value.Int); i++ {
			all = append(all, in.With(p, value.OfInt(toolNumbers[i])))
		}
	}
	return all
}

// WithLongerFiles returns an input whose files have each line again, once as it is and once with other numbers.
func WithLongerFiles(in Input) []Input {
	repeated, shifted := in, in
	for _, name := range sortedKeys(in.World.Files) {
		text := in.World.Files[name]
		_, isDocument := asDocument(text)
		if isDocument || !strings.HasSuffix(text, "\n") || 3*len(text) > MaxFileSize {
			continue
		}
		gap := ""
		if strings.Contains(text, "\n\n") {
			gap = "\n" // it is made of blocks
		}
		repeated = repeated.WithFile(name, text+gap+text)
		shifted = shifted.WithFile(name, text+gap+strings.NewReplacer("1", "2", "2", "3", "3", "5").Replace(text))
	}
	return []Input{repeated, shifted}
}

// WithEmptyFields returns an input without each word of the first line of each file, and with a comment there.
func WithEmptyFields(in Input) []Input {
	const maxWords = 4
	var all []Input
	for _, name := range sortedKeys(in.World.Files) {
		text := in.World.Files[name]
		if _, isDocument := asDocument(text); isDocument || strings.HasSuffix(name, "/") {
			continue
		}
		first, _, _ := strings.Cut(text, "\n")
		for _, at := range fileWord.FindAllStringIndex(first, maxWords) {
			all = append(all, in.WithFile(name, text[:at[0]]+text[at[1]:]))
		}
		all = append(all, in.WithFile(name, "# a note\n"+text), in.WithFile(name, "\n"+text), in.WithFile(name, ""))
	}
	return all
}

// WithUnreadableFiles returns an input with a folder in place of each file, if the code asks why it cannot read one.
func (g *Generator) WithUnreadableFiles(in Input) []Input {
	if !slices.Contains(g.Constants().Strings, "ENOENT") {
		return nil
	}
	return each(func(name string) Input { return in.WithFile(name+"/", "") }, sortedKeys(in.World.Files)...)
}
