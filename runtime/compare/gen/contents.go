package gen

// This file makes the first contents of a file that the code looks for.

import (
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"vouch/runtime/compare/value"
)

// Samples are what a project shows of the files and the command lines that its code is given.
type Samples struct {
	Files []SampleFile
	// Commands holds the arguments of the commands that its documents show.
	Commands [][]string
	// Usage is the original's source with its comments, in which flags are declared and explained.
	Usage string
}

// A SampleFile is a fixture, or a block of text in a document or a test. It has a name if it is a fixture.
type SampleFile struct{ Name, Text string }

const (
	maxSampleFiles = 12
	maxFieldNames  = 8
	maxExtensions  = 6
)

var usualContents = []string{
	"alpha\nbeta 2\ngamma\nalpha\n",
	"3\n10\n7\n",
	"id,name,amount\n1,Ann,20\n2,Bo,7\n3,Cy,12\n",
	"ann@example.com\nBo@mail.example.com\ncy@example.org\n",
	"{}\n",
	"[]\n",
	"",
}

// Contents returns the texts that are tried for a file, the likeliest first. The code is the original's.
func (g *Generator) Contents(name, code string) []string {
	var own, alike, unnamed []string
	for _, sample := range g.world.Files {
		switch {
		case path.Base(sample.Name) == path.Base(name):
			own = append(own, sample.Text)
		case sample.Name == "":
			unnamed = append(unnamed, sample.Text)
		case path.Ext(sample.Name) == path.Ext(name) || path.Ext(name) == "":
			alike = append(alike, sample.Text)
		}
	}
	samples := firstN(slices.Concat(own, firstN(alike, maxSampleFiles/2), unnamed), maxSampleFiles)
	shown := linesShownIn(g.world.Usage)
	tables := tablesOf(fieldNamesIn(code), KindsIn(code))
	return slices.Concat(samples, shown, g.describedFiles(), tables, g.matchingLines(code), usualContents)
}

// matchingLines returns a file for each of the code's first regular expressions, whose lines match that.
func (g *Generator) matchingLines(code string) []string {
	const maxFiles, maxLines = 4, 4
	var files []string
	for _, pattern := range firstN(patternsIn(code, maxPatterns), maxFiles) {
		if lines := g.mutator.matchesOf(pattern); lines != nil {
			files = append(files, strings.Join(firstN(lines, maxLines), "\n")+"\n")
		}
	}
	return files
}

// lookup matches a field that is looked up by its name.
var lookup = regexp.MustCompile(`(?:\[|\b[gG]et\w*\(|\bjson:)["'](\w+)["',]|` +
	`\b(?:row|rec|record|entry|item)\.([a-z]\w*)\b[^(]`)

func fieldNamesIn(code string) []string {
	var names []string
	for _, found := range lookup.FindAllStringSubmatch(code, -1) {
		if name := found[1] + found[2]; !slices.Contains(names, name) && !constantName.MatchString(name) {
			names = append(names, name)
		}
	}
	return firstN(names, maxFieldNames)
}

var wordlikeField = regexp.MustCompile(`(?i)name|title|text|label|type|kind|` +
	`status|state|category|user|sku|code|key|tag`)

// fieldValue returns the value of a field in the n'th record, by any kind that it is declared with, and its name.
func fieldValue(name string, kind value.Kind, n int) value.Value {
	isText := kind == value.String
	switch samples := Formatted(value.String, name); {
	case samples != nil && (isText || kind == ""):
		return samples[n%len(samples)]
	case isText, kind == "" && wordlikeField.MatchString(name):
		return value.OfString([]string{"ann", "bo", "ann"}[n%3])
	case kind == value.Bool:
		return value.OfBool(n != 1)
	case kind == value.Float:
		return value.OfFloat([]float64{2.5, 10, 7.25}[n%3])
	}
	return value.OfInt([]int64{3, 10, 7}[n%3])
}

// tablesOf returns a few records with some fields, in each of the usual formats.
func tablesOf(names []string, kinds map[string]value.Kind) []string {
	const count = 3
	if names == nil {
		return nil
	}
	table := strings.Join(names, ",") + "\n"
	records := value.OfList()
	var lines, settings string
	for n := range count {
		record := value.Value{Kind: value.Map}
		var words []string
		for _, name := range names {
			v := fieldValue(name, kinds[value.Fold(name)], n)
			record = record.WithField(name, v)
			word, _ := spelling(v)
			words = append(words, word)
			if n == 0 {
				settings += fmt.Sprintf("%s=%s\n", name, word)
			}
		}
		records.Items = append(records.Items, record)
		table += strings.Join(words, ",") + "\n"
		lines += documentText(record)
	}
	all := []string{table, documentText(records), documentText(records.Items[0]), lines, settings}
	return append(all, nestedIn(records, kinds)...)
}

// nestedIn returns documents in which one field, of those that may, holds a record or a list.
func nestedIn(records value.Value, kinds map[string]value.Kind) []string {
	var all []string
	record := records.Items[0]
	for i, key := range record.Keys {
		switch kinds[value.Fold(key.Text)] {
		case "":
			all = append(all, documentText(record.WithItem(i, record)), documentText(record.WithItem(i, records)))
		case value.List:
			words := value.OfList(texts("ann", "bo")...)
			all = append(all, documentText(record.WithItem(i, records)), documentText(record.WithItem(i, words)))
		}
	}
	return all
}

// WithFolder returns the input with a folder of a few files, some of which have the extensions that the code names,
// or names that its regular expressions match.
func (g *Generator) WithFolder(in Input, dir, text, code string) Input {
	names := []string{"a.txt", "b.log", "sub/c.txt"}
	for _, extension := range g.extensions() {
		names = append(names, "d"+extension, "sub/e"+extension)
	}
	for i, name := range append(names, g.matchingNames(code)...) {
		in = in.WithFile(path.Join(dir, name), []string{text, usualContents[1], text}[i%3])
	}
	return in
}

// matchingNames returns a few names of files for each of the code's regular expressions that has a dot.
func (g *Generator) matchingNames(code string) []string {
	const tries, perPattern = 8, 3
	var all []string
	for _, pattern := range patternsIn(code, maxPatterns) {
		var names []string
		for n := 0; n < tries && len(names) < perPattern && strings.Contains(pattern, `\.`); n++ {
			isOdd := func(name string) bool { return !IsFileName(name) || path.Ext(name) == "" }
			names = append(names, slices.DeleteFunc(g.mutator.matchesOf(pattern), isOdd)...)
		}
		all = append(all, firstN(names, perPattern)...)
	}
	return all
}

var extensionAtEnd = regexp.MustCompile(`^\*?(\.[a-z][a-z0-9]{1,4})$`)

// extensions returns the first few that the code names.
func (g *Generator) extensions() []string {
	var all []string
	for _, word := range g.Constants().Strings {
		if found := extensionAtEnd.FindStringSubmatch(word); found != nil {
			all = append(all, found[1])
		}
	}
	return firstN(all, maxExtensions)
}

// Renamed returns inputs that have a plain name of a file in place of each of some texts.
func (g *Generator) Renamed(in Input, old []string) []Input {
	var all []Input
	for _, extension := range append([]string{".txt"}, g.extensions()...) {
		renamed := in.Map(func(v value.Value) value.Value {
			if i := slices.Index(old, v.Text); i >= 0 && v.Is(value.String, value.Path) {
				v.Text = fmt.Sprint("file", i+1, extension)
			}
			return v
		})
		all = append(all, renamed)
	}
	return all
}
