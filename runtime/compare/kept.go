package compare

// This file says where a project keeps the adapter of a comparison, and finds it again.

import (
	"path"
	"path/filepath"
	"regexp"
	"strings"

	"vouch/runtime/lang"
	"vouch/runtime/record"
)

// AdaptersDir is where a project keeps its adapters.
const AdaptersDir = ".vouch/adapters"

// keptSuffix ends the name of a kept adapter. It is then no source file to any build, linter or test runner,
// which is as well, since it builds only beside the port.
const keptSuffix = ".txt"

// The first line of a kept adapter is a comment that names the original, because a port may be compared with several.
const headerPrefix = " vouch adapter for: "

var headerPattern = regexp.MustCompile(`\A\S+` + headerPrefix + `(.*?)\r?\n`)

// A Pair is the two sides of a comparison.
type Pair struct {
	Original, Other Side
}

// IsFile reports whether the side is a file, and not a folder.
func (s Side) IsFile() bool {
	return s.Snapshot[s.File].Exists()
}

// SourcesOf returns a side's file, or the modules in its folder without those of an opposite side within it.
func SourcesOf(side, opposite Side) []string {
	if side.IsFile() {
		return []string{side.File}
	}
	return ModulesOf(side, opposite)
}

// Language returns the other side's, or nil.
func (p Pair) Language() *lang.Language {
	sources := SourcesOf(p.Other, p.Original)
	if len(sources) == 0 {
		return nil
	}
	return lang.Of(sources[0])
}

// AdapterFile returns the file that holds the pair's adapter, or would. It is "" if the other side is in no language.
func (p Pair) AdapterFile() string {
	language := p.Language()
	if language == nil {
		return ""
	}
	name := path.Join(p.Other.File, "adapter"+language.Extensions[0])
	if p.Other.IsFile() {
		extension := path.Ext(p.Other.File)
		name = strings.TrimSuffix(p.Other.File, extension) + "_adapter" + extension
	}
	return path.Join(AdaptersDir, name+keptSuffix)
}

// originalName returns what a kept adapter calls the original, which is the same in every clone of the project.
func (p Pair) originalName() string {
	if p.Original.Host.Project.Root == p.Other.Host.Project.Root {
		return p.Original.File
	}
	return filepath.Base(p.Original.Host.Project.Abs(p.Original.File))
}

// WithHeader returns an adapter's code as it is kept.
func (p Pair) WithHeader(code string) string {
	code = headerPattern.ReplaceAllString(strings.TrimSpace(code), "")
	return p.Language().LineComment + headerPrefix + p.originalName() + "\n\n" + strings.TrimSpace(code) + "\n"
}

// NewAdapter returns the adapter in a file, under the name that its language would give it.
func NewAdapter(file, source string) Adapter {
	return Adapter{Name: strings.TrimSuffix(file, keptSuffix), Source: source}
}

// AdapterFor returns the adapter that a request names, or else the pair's kept one if there is one, and a note on it.
func (p Pair) AdapterFor(r record.Request) (Adapter, []string) {
	if r.Adapter != "" {
		return NewAdapter(r.AdapterName, r.Adapter), []string{"compared through the adapter " + r.AdapterName}
	}
	file := p.AdapterFile()
	source := p.Other.Host.Files(p.Other.Snapshot).Text(file)
	if source == "" {
		return Adapter{}, nil
	}
	if header := headerPattern.FindStringSubmatch(source); header != nil && header[1] != p.originalName() {
		return Adapter{}, []string{file + " is not used, because its first line says it is for " + header[1]}
	}
	return NewAdapter(file, source), []string{"compared through the kept adapter " + file}
}
