package compare

// This file finds in the projects what the sides may be given besides their arguments: files and command lines.

import (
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
	samples := gen.Samples{Usage: c.usage()}
	add := func(name, text string) {
		if len(text) <= gen.MaxFileSize && strings.TrimSpace(text) != "" && len(samples.Files) < maxSamples {
			samples.Files = append(samples.Files, gen.SampleFile{Name: name, Text: text})
		}
	}
	documents := firstN(files.Where(isDocument), maxSearchedFiles)
	for _, file := range append(documents, c.Original.File) {
		text := files.Text(file)
		samples.Commands = append(samples.Commands, gen.CommandsIn(text, c.Original.File)...)
		if file != c.Original.File {
			for _, document := range gen.DocumentsIn(text) {
				add("", document)
			}
		}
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

// usage returns the original's source, and after it that of the files which read a program's input for it.
func (c *comparison) usage() string {
	source := c.Original.source()
	if c.mode == lang.RunProgram {
		for _, file := range c.original.programFiles()[1:] {
			source += "\n" + c.Original.files().Text(file)
		}
	}
	return source
}
