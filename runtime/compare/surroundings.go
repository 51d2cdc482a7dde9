package compare

// This file finds in the projects what the sides may be given besides their arguments: files and command lines.

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"vouch/runtime/compare/gen"
	"vouch/runtime/compare/value"
	"vouch/runtime/lang"
	"vouch/runtime/workspace"
)

const (
	maxSamples = 100
	// maxFolderFiles bounds the files of one of the project's folders that an input is given.
	maxFolderFiles = 50
)

// projectFiles returns the file with some name, or those in the folder, from the first of the two projects that
// has any. Sources and cases are left out, since a translation must not reach its original or its results.
func (c *comparison) projectFiles(name string) map[string]string {
	for _, side := range []Side{c.Original, c.Other} {
		files := side.files()
		names := []string{name}
		if !files.Has(name) {
			names = c.filesBelow(side, name)
		}
		found := map[string]string{}
		for _, file := range firstN(names, maxFolderFiles) {
			if !isSource(file) && !c.mayHoldCases(file) {
				found[file] = files.Text(file)
			}
		}
		if len(found) > 0 {
			return found
		}
	}
	return nil
}

// filesBelow returns the files in a folder of a side's project, other than its top one.
func (c *comparison) filesBelow(side Side, dir string) []string {
	if c.folders == nil {
		c.folders = map[string]bool{}
		for _, file := range slices.Concat(c.Original.files().Paths(), c.Other.files().Paths()) {
			addAll(c.folders, workspace.FoldersAround(file))
		}
	}
	if dir == "." || !c.folders[dir] {
		return nil
	}
	return side.files().Where(func(file string) bool { return strings.HasPrefix(file, dir+"/") })
}

func isSource(file string) bool {
	return lang.Of(file).CanRun()
}

var (
	fixturePath = regexp.MustCompile(`(?i)(^|/)(tests?|testdata|fixtures?|examples?|samples?|data|resources)/|` +
		`\.(csv|tsv|txt|log|ini|conf|cfg|properties|ndjson)$`)
	// fencedBlock matches a block in Markdown, with its language.
	fencedBlock = regexp.MustCompile("(?ms)^ *```(\\w*)\\r?\\n(.*?)^ *```")
	// textOfLines matches a string in code that has the end of a line in it.
	textOfLines = regexp.MustCompile(`"(?:[^"\\\n]|\\.)*\\n(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*\\n(?:[^'\\\n]|\\.)*'`)
)

// codeFences name the blocks that are no samples of data.
var codeFences = strings.Fields("python py js javascript ts typescript go java sh bash shell console")

// samples returns what the original's project shows of files and commands.
func (c *comparison) samples() gen.Samples {
	files := c.Original.files()
	source := c.Original.source()
	samples := gen.Samples{Usage: source}
	add := func(name, text string) {
		if len(text) <= gen.MaxFileSize && strings.TrimSpace(text) != "" && len(samples.Files) < maxSamples {
			samples.Files = append(samples.Files, gen.SampleFile{Name: name, Text: text})
		}
	}
	documents := firstN(files.Where(isDocument), maxSearchedFiles)
	for _, file := range append(documents, c.Original.File) {
		text := files.Text(file)
		samples.Commands = append(samples.Commands, commandsIn(text, c.Original.File)...)
		for _, block := range fencedBlock.FindAllStringSubmatch(text, -1) {
			if !slices.Contains(codeFences, block[1]) {
				add("", block[2])
			}
		}
	}
	for _, file := range c.callers() {
		for _, literal := range textOfLines.FindAllString(files.Text(file), maxSamples) {
			scanner := value.Scanner{Rest: literal}
			v, _ := scanner.Literal()
			add("", v.Text)
		}
	}
	isFixture := func(file string) bool { return fixturePath.MatchString(file) && !isSource(file) && !isDocument(file) }
	for _, file := range firstN(files.Where(isFixture), maxSamples) {
		add(file, files.Text(file))
	}
	return samples
}

var (
	shellWord = regexp.MustCompile(`"([^"]*)"|'([^']*)'|(\S+)`)
	// optionalPart matches what a line of usage has in brackets.
	optionalPart = regexp.MustCompile(`\[[^\]]*\]`)
	placeholder  = regexp.MustCompile(`^(<[\w-]+>|[A-Z][A-Z_]*)(\.\.\.)?$`)
)

// commandsIn returns the arguments of the commands in a text that run a program, and of its lines of usage.
func commandsIn(text, program string) [][]string {
	name := regexp.QuoteMeta(path.Base(program)) + "|" + regexp.QuoteMeta(lang.Stem(program))
	const beforeName = `(?:^\s+|usage: +|\$ +|\b(?:python3?|node|java|run) +)(?:\S*/)?`
	line := regexp.MustCompile(`(?im)` + beforeName + `(?:` + name + `) +([^\n` + "`" + `]*)`)
	var all [][]string
	for _, found := range line.FindAllStringSubmatch(text, maxSamples) {
		arguments := optionalPart.ReplaceAllString(found[1], "")
		for alternative := range strings.SplitSeq(arguments, " | ") {
			if argv, ok := splitCommand(alternative); ok {
				all = append(all, argv)
			}
		}
	}
	return all
}

// splitCommand returns the words of a command up to any redirection, with a value for each placeholder.
// It returns false for what looks like code or a sentence.
func splitCommand(text string) ([]string, bool) {
	var argv []string
	for _, found := range shellWord.FindAllStringSubmatch(text, -1) {
		bare := found[3]
		switch {
		case placeholder.MatchString(bare):
			argv = append(argv, valueFor(bare))
		case strings.IndexAny(bare, "<>#&") == 0:
			return argv, true
		case strings.ContainsAny(bare, "(){};$\\\"'\x00") || bare == "=" || bare == "-h" || bare == "--help":
			return nil, false
		default:
			argv = append(argv, found[1]+found[2]+bare)
		}
	}
	return argv, true
}

var (
	numberPlaceholder = regexp.MustCompile(`(?i)^<?(n|id|num\w*|count|size|days|lines|port)\b`)
	filePlaceholder   = regexp.MustCompile(`(?i)file|path|input|output|source|src|dest|csv|json|log`)
)

func valueFor(placeholder string) string {
	word := strings.ToLower(strings.Trim(placeholder, "<>."))
	switch {
	case numberPlaceholder.MatchString(placeholder):
		return "2"
	case filePlaceholder.MatchString(placeholder):
		return word + ".txt"
	}
	return word
}
