package gen

// This file changes the files of an input. A file keeps its form: its words and numbers change, and its lines
// are moved, repeated and dropped. What two parsers make of text that is no longer CSV or JSON says little.

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"maps"
	"regexp"
	"slices"
	"strings"

	"vouch/runtime/compare/value"
)

const (
	// MaxFileSize bounds the files that are changed, and those that are made.
	MaxFileSize = 4 << 10
	maxFileName = 200
	// maxFileWords bounds the words of one file that are places.
	maxFileWords = 60
)

// marks are the characters that give a file its structure.
const marks = ",;=:|\"'[]{}<>\\\t\r\n\x00"

var fileWord = regexp.MustCompile(`[^ ` + strings.NewReplacer(`\`, `\\`, "[", `\[`, "]", `\]`).Replace(marks) + `]+`)

// IsFileName reports whether an input can have a file of some name. That of an empty folder ends in a slash.
func IsFileName(name string) bool {
	name = strings.TrimSuffix(name, "/")
	return fs.ValidPath(name) && name != "." && len(name) <= maxFileName && !strings.Contains(name, "\x00")
}

// Collide reports whether one of two files would have to be a folder for the other to exist.
func Collide(a, b string) bool {
	return strings.HasPrefix(a, b+"/") || strings.HasPrefix(b, a+"/")
}

// WithFile returns the input with a file, in place of any that collide with it.
func (in Input) WithFile(name, text string) Input {
	if !IsFileName(name) {
		return in
	}
	files := map[string]string{name: text}
	for other, content := range in.World.Files {
		if other != name && !Collide(other, name) {
			files[other] = content
		}
	}
	in.World.Files = files
	return in
}

func (in Input) withFiles(files map[string]string) Input {
	for _, name := range sortedKeys(files) {
		in = in.WithFile(name, files[name])
	}
	return in
}

func (in Input) withoutFile(name string) Input {
	in.World.Files = maps.Clone(in.World.Files)
	delete(in.World.Files, name)
	return in
}

// HasFile reports whether the input has a file or a folder of some name.
func (in Input) HasFile(name string) bool {
	for other := range in.World.Files {
		if other == name || name == "." || strings.HasPrefix(other, name+"/") {
			return true
		}
	}
	return false
}

// asDocument returns the value in a text that is a JSON object or array.
func asDocument(text string) (value.Value, bool) {
	trimmed := strings.TrimSpace(text)
	if trimmed == "" || trimmed[0] != '{' && trimmed[0] != '[' || !json.Valid([]byte(trimmed)) {
		return value.Value{}, false
	}
	v, err := value.Parse([]byte(trimmed))
	return v, err == nil
}

func documentText(v value.Value) string {
	return string(v.Plain()) + "\n"
}

// appendFilePlaces adds the values in a JSON file, or the words and numbers in any other.
func (g *Generator) appendFilePlaces(places []Place, in Input, name string) []Place {
	text := in.World.Files[name]
	if len(text) > MaxFileSize {
		return places
	}
	if document, ok := asDocument(text); ok {
		return g.appendDocumentPlaces(places, in, "file "+name, document, documentPart(name))
	}
	column := 0
	end := 0
	for i, at := range fileWord.FindAllStringIndex(text, maxFileWords) {
		column++
		if strings.Contains(text[end:at[0]], "\n") {
			column = 1
		}
		end = at[1]
		word := WordValue(text[at[0]:at[1]])
		key := fmt.Sprint("word ", column, word.Kind, " ", name)
		s := g.worldShape(key, func() []value.Value { return []value.Value{word} })
		places = append(places, Place{Value: word, step: -1, part: new(wordPart(name, i)), shape: s})
	}
	return places
}

// appendDocumentPlaces adds the values in a part of the world that is JSON. The key names its shape.
func (g *Generator) appendDocumentPlaces(
	places []Place, in Input, key string, document value.Value, part worldPart,
) []Place {
	s := g.worldShape(key, func() []value.Value { return nil })
	if len(s.samples) < maxConstantWords {
		s.learn(document, value.Type{}, g.mutator.materials)
		s.allowAnyLength()
	}
	return appendPlaces(places, worldPlace(in, part, s))
}

func documentPart(name string) worldPart {
	return worldPart{
		get: func(in Input) value.Value {
			v, _ := asDocument(in.World.Files[name])
			return v
		},
		set: func(in Input, v value.Value) Input {
			if text := documentText(v); len(text) <= MaxFileSize {
				return in.WithFile(name, text)
			}
			return in
		},
	}
}

// wordPart returns the i'th word of a file. What takes its place has no marks, and is not empty.
func wordPart(name string, i int) worldPart {
	find := func(in Input) (text string, at []int) {
		text = in.World.Files[name]
		if all := fileWord.FindAllStringIndex(text, i+1); len(all) > i {
			at = all[i]
		}
		return text, at
	}
	return worldPart{
		get: func(in Input) value.Value {
			if text, at := find(in); at != nil {
				return WordValue(text[at[0]:at[1]])
			}
			return value.Value{}
		},
		set: func(in Input, v value.Value) Input {
			word, _ := spelling(v)
			word = strings.Join(fileWord.FindAllString(word, -1), " ")
			text, at := find(in)
			if at == nil || strings.TrimSpace(word) == "" || len(text)+len(word) > MaxFileSize {
				return in
			}
			return in.WithFile(name, text[:at[0]]+word+text[at[1]:])
		},
	}
}

// withEditedFile drops a file, or changes its lines or how they end.
func (g *Generator) withEditedFile(in Input, name string) Input {
	m := g.mutator
	text := in.World.Files[name]
	lines := slices.Collect(strings.Lines(strings.TrimSuffix(text, "\n") + "\n"))
	i := m.IntN(len(lines))
	j := m.IntN(len(lines) + 1)
	joined := func(lines []string) string { return strings.Join(lines, "") }
	repeat := func() string { return joined(slices.Insert(lines, max(1, j), lines[i])) }
	edits := []func() string{
		func() string { return strings.ReplaceAll(strings.ReplaceAll(text, "\r\n", "\n"), "\n", "\r\n") },
		func() string { return strings.TrimRight(text, "\r\n") },
		func() string { return pick(m, []string{"", text + "\n"}) },
	}
	if _, isDocument := asDocument(text); !isDocument {
		edits = append(edits, repeat, repeat, repeat,
			func() string { return joined(slices.Delete(lines, i, i+1)) },
			func() string { return joined(slices.Delete(lines, i, i+1)) },
			func() string { return joined(slices.Insert(slices.Delete(slices.Clone(lines), i, i+1), j/2, lines[i])) },
			func() string { return joined(slices.Insert(lines, j, "\n")) },
			func() string { return joined(slices.Insert(lines, j, g.lineStart()+lines[i])) },
			func() string { return joined(slices.Replace(lines, i, i+1, g.withMark(lines[i]))) },
			func() string { return joined(slices.Replace(lines, i, i+1, g.withMark(lines[i]))) },
			func() string { return joined(slices.Replace(lines, i, i+1, g.withoutWord(lines[i]))) },
			func() string { return joined(slices.Replace(lines, i, i+1, g.withMoreItems(lines[i]))) },
			func() string { return joined(append(lines, slices.Repeat(lines[i:], m.IntN(maxConstantWords))...)) })
	}
	changed := pick(m, edits)()
	if len(changed) > MaxFileSize || strings.HasSuffix(name, "/") || m.chance(chanceDropFile) {
		return in.withoutFile(name)
	}
	return in.WithFile(name, changed)
}

// lineStart returns one of the code's marks, such as the one that begins a comment, or else an indent.
func (g *Generator) lineStart() string {
	isNoMark := func(text string) bool { return !slices.Contains([]string{"#", ";", "//", "--", "!", "%"}, text) }
	return pick(g.mutator, append(slices.DeleteFunc(slices.Clone(g.Constants().Strings), isNoMark), " "))
}

// withMark returns a line with a space, a tab or one of the code's marks in it. Its words never get those.
func (g *Generator) withMark(line string) string {
	m := g.mutator
	// A quote that is not closed only shows how two parsers give up.
	isNoMark := func(text string) bool { return len(text) != 1 || !strings.Contains(",;=:|\t", text) }
	mark := pick(m, append(slices.DeleteFunc(slices.Clone(g.Constants().Strings), isNoMark), " ", "\t"))
	runes := []rune(strings.TrimRight(line, "\r\n"))
	at := pick(m, []int{len(runes), m.IntN(len(runes) + 1), m.IntN(len(runes) + 1)})
	return splice([]rune(line), at, at, mark)
}

// withMoreItems returns a line in which one word is followed by a few like it, as in a list within a field.
func (g *Generator) withMoreItems(line string) string {
	const maxAdded = 4
	words := fileWord.FindAllStringIndex(line, -1)
	if words == nil {
		return line
	}
	at := pick(g.mutator, [][]int{words[len(words)-1], pick(g.mutator, words)})
	more := ""
	for n := range 1 + g.mutator.IntN(maxAdded) {
		more += fmt.Sprint(",", line[at[0]:at[1]], n)
	}
	return line[:at[1]] + more + line[at[1]:]
}

// withoutWord returns a line in which one word, and so perhaps a field, is empty.
func (g *Generator) withoutWord(line string) string {
	words := fileWord.FindAllStringIndex(line, -1)
	if words == nil {
		return line
	}
	at := pick(g.mutator, words)
	return line[:at[0]] + line[at[1]:]
}

// shorterFiles returns a file's text without some of its lines or, if it is JSON, with a simpler value.
func shorterFiles(text string) []string {
	if document, ok := asDocument(text); ok {
		all := each(documentText, simpler(document)...)
		return slices.DeleteFunc(all, func(shorter string) bool { return shorter == text })
	}
	var all []string
	lines := slices.Collect(strings.Lines(text))
	for _, cut := range cuts(len(lines)) {
		all = append(all, strings.Join(slices.Delete(slices.Clone(lines), cut.from, cut.to), ""))
	}
	return all
}
