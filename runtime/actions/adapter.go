package actions

// This file says where a project keeps the adapter of a comparison, and finds it again.

import (
	"path"
	"path/filepath"
	"regexp"
	"strings"

	"vouch/runtime/compare"
	"vouch/runtime/lang"
	"vouch/runtime/record"
	"vouch/runtime/runs"
)

// keptSuffix ends the name of a kept adapter. It is then no source file to any build, linter or test runner,
// which is as well, since it builds only beside the port.
const keptSuffix = ".txt"

// The first line of a kept adapter is a comment that names the original, because a port may be compared with several.
const headerPrefix = " vouch adapter for: "

var headerPattern = regexp.MustCompile(`\A\S+` + headerPrefix + `(.*?)\r?\n`)

// A pair is the two sides of a comparison.
type pair struct {
	original, other compare.Side
}

// sourcesOf returns a side's file, or the modules in its folder without those of an opposite side within it.
func sourcesOf(side, opposite compare.Side) []string {
	if isFile(side) {
		return []string{side.File}
	}
	return compare.ModulesOf(side, opposite)
}

// language returns the other side's, or nil.
func (p pair) language() *lang.Language {
	sources := sourcesOf(p.other, p.original)
	if len(sources) == 0 {
		return nil
	}
	return lang.Of(sources[0])
}

// keptFile returns the file that holds the pair's adapter, or would. It is "" if the other side is in no language.
func (p pair) keptFile() string {
	language := p.language()
	if language == nil {
		return ""
	}
	name := path.Join(p.other.File, "adapter"+language.Extensions[0])
	if isFile(p.other) {
		extension := path.Ext(p.other.File)
		name = strings.TrimSuffix(p.other.File, extension) + "_adapter" + extension
	}
	return path.Join(runs.AdaptersDir, name+keptSuffix)
}

// originalName returns what a kept adapter calls the original, which is the same in every clone of the project.
func (p pair) originalName() string {
	if p.original.Host.Project.Root == p.other.Host.Project.Root {
		return p.original.File
	}
	return filepath.Base(p.original.Host.Project.Abs(p.original.File))
}

// withHeader returns an adapter's code as it is kept.
func (p pair) withHeader(code string) string {
	code = headerPattern.ReplaceAllString(strings.TrimSpace(code), "")
	return p.language().LineComment + headerPrefix + p.originalName() + "\n\n" + strings.TrimSpace(code) + "\n"
}

// newAdapter returns the adapter in a file, under the name that its language would give it.
func newAdapter(file, source string) compare.Adapter {
	return compare.Adapter{Name: strings.TrimSuffix(file, keptSuffix), Source: source}
}

// adapterFor returns the adapter that a request names, or else the pair's kept one if there is one, and a note on it.
func (p pair) adapterFor(r record.Request) (compare.Adapter, []string) {
	if r.Adapter != "" {
		return newAdapter(r.AdapterName, r.Adapter), []string{"compared through the adapter " + r.AdapterName}
	}
	file := p.keptFile()
	source := p.other.Host.Files(p.other.Snapshot).Text(file)
	if source == "" {
		return compare.Adapter{}, nil
	}
	if header := headerPattern.FindStringSubmatch(source); header != nil && header[1] != p.originalName() {
		return compare.Adapter{}, []string{file + " is not used, because its first line says it is for " + header[1]}
	}
	return newAdapter(file, source), []string{"compared through the kept adapter " + file}
}
