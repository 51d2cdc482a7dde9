package gen

// This file finds the files that a source describes: examples that its comments set off, and lists of fields.

import (
	"encoding/json"
	"regexp"
	"slices"
	"strings"

	"vouch/runtime/compare/value"
)

var (
	comment = regexp.MustCompile(`(?ms)""".*?"""|/\*.*?\*/|(?:^[ \t]*(?:#|//)[^\n]*\n)+`)
	// commentStart matches what begins a line of a comment, with one space.
	commentStart = regexp.MustCompile(`^[ \t]*(#|//|\*) ?`)
	// explanation matches the words that follow an example, in a column of their own.
	explanation = regexp.MustCompile(` {3,}[a-z(]\S* .*`)
	// commandLine matches an example that is no data.
	commandLine = regexp.MustCompile(`^(\$ |--?[a-z]|>>> |(python3?|node) )|\[--|\.(py|js|ts) `)
)

// blocksIn returns the runs of indented lines in the comments of a source, without their indent.
func blocksIn(source string) []string {
	var blocks []string
	for _, text := range comment.FindAllString(strings.ReplaceAll(source, "\r\n", "\n"), -1) {
		lines := strings.Split(text, "\n")
		if !strings.HasPrefix(text, `"""`) {
			lines = each(uncommented, lines...)
		}
		blocks = append(blocks, indentedRuns(lines)...)
	}
	return firstN(blocks, maxSampleFiles)
}

// uncommented returns a line of a comment without the mark that begins it.
func uncommented(line string) string {
	return commentStart.ReplaceAllString(line, "")
}

// indentedRuns returns the runs of lines that are indented more than the least of them, other than the first.
func indentedRuns(lines []string) []string {
	indentOf := func(line string) int { return len(line) - len(strings.TrimLeft(line, " \t")) }
	margin := maxFormLength
	for _, line := range lines[1:] {
		if strings.TrimSpace(line) != "" {
			margin = min(margin, indentOf(line))
		}
	}
	if !strings.HasPrefix(lines[0], `"""`) {
		margin = 0
	}
	var runs []string
	run, indent := "", 0
	for _, line := range append(lines, "the end") {
		text := strings.TrimSpace(line)
		switch {
		case text == "" && run != "":
			run += "\n"
		case indentOf(line) > margin && text != "" && text != "*/" && !commandLine.MatchString(text):
			if run == "" {
				indent = indentOf(line)
			}
			run += escapes.Replace(explanation.ReplaceAllString(line[min(indent, indentOf(line)):], "")) + "\n"
		case run != "":
			runs = append(runs, strings.TrimRight(run, "\n")+"\n")
			run = ""
		}
	}
	return runs
}

var (
	// header matches the names of fields with a mark between them, as in sku,count,price.
	header = regexp.MustCompile(`\b[a-z_]{2,}(?:(?:[,;|]|\\t)[a-z_]{2,})+\b`)
	// listedNames matches them as a list of strings.
	listedNames = regexp.MustCompile(`[\[({]\s*["']\w+["'](?:,\s*["']\w+["'])+,?\s*[\])}]`)
	// unpacking matches them as the variables that a line is split into.
	unpacking = regexp.MustCompile(`(\w+(?:, *\w+)+)\]? *= *[^=\n]*(?i:split|fields|parts|row|cells|columns)`)
	fieldName = regexp.MustCompile(`\w+`)
)

// fieldListsIn returns the lists of names that a source may have for the fields of a line.
func fieldListsIn(source string) [][]string {
	const maxLists = 6
	texts := header.FindAllString(source, maxLists)
	for _, found := range unpacking.FindAllStringSubmatch(source, maxLists) {
		texts = append(texts, found[1])
	}
	var lists [][]string
	for _, text := range append(texts, listedNames.FindAllString(source, maxLists)...) {
		names := fieldName.FindAllString(escapes.Replace(text), -1)
		if !slices.ContainsFunc(lists, func(known []string) bool { return slices.Equal(known, names) }) {
			lists = append(lists, names)
		}
	}
	return firstN(lists, maxLists)
}

// documentStart matches the start of an object in JSON, or of a list of those.
var documentStart = regexp.MustCompile(`(\[\s*)?\{\s*"`)

// DocumentsIn returns the JSON that a source or a manual shows, other than what is within other JSON.
func DocumentsIn(text string) []string {
	lines := strings.Split(ellipsis.ReplaceAllString(text, "$1"), "\n")
	text = strings.Join(each(uncommented, lines...), "\n")
	var documents []string
	for tries := 0; tries < maxTablePatterns && len(documents) < maxSampleFiles; tries++ {
		at := documentStart.FindStringIndex(text)
		if at == nil {
			break
		}
		var document json.RawMessage
		if err := json.NewDecoder(strings.NewReader(text[at[0]:])).Decode(&document); err != nil {
			text = text[at[1]:]
			continue
		}
		text = text[at[0]+len(document):]
		if len(document) < MaxFileSize {
			documents = append(documents, string(document)+"\n")
		}
	}
	return documents
}

// ellipsis matches the dots with which an example leaves out more items.
var ellipsis = regexp.MustCompile(`,\s*(?:\.\.\.|…)(\s*[\]}])`)

// describedFiles returns the examples in the original's comments, and a few rows for each list of fields.
func (g *Generator) describedFiles() []string {
	const rowCount, maxSeparators = 2, 2
	files := DocumentsIn(strings.Join(comment.FindAllString(g.world.Usage, -1), "\n"))
	for _, block := range blocksIn(g.world.Usage) {
		files = append(files, block, g.filled(block))
	}
	for _, names := range fieldListsIn(g.world.Usage) {
		for _, separator := range firstN(g.world.vocabulary.separators, maxSeparators) {
			rows := ""
			for range rowCount {
				rows += strings.Join(each(g.fieldWord, names...), separator) + "\n"
			}
			files = append(files, rows, strings.Join(names, separator)+"\n"+rows)
		}
	}
	return slices.Compact(files)
}

// fieldWord returns the usual form of a value for a field of some name.
func (g *Generator) fieldWord(name string) string {
	if samples := Formatted(value.String, name); samples != nil {
		return samples[0].Text
	}
	return g.valueNamed(name)
}
