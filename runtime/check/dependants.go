package check

import (
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"
)

var identifier = regexp.MustCompile(`\w+`)

// Dependants returns files, and the files of the given languages that name one
// of them, directly or through others. Going by words finds too many rather than
// too few: it sees a module that is imported by a string or run as a script.
func (s *Site) Dependants(files []string, languages ...*Language) []string {
	namedBy := map[string][]string{}
	for file := range s.Snapshot {
		if slices.Contains(languages, LanguageOf(file)) {
			words := identifier.FindAllString(s.Text(file), -1)
			slices.Sort(words)
			for _, word := range slices.Compact(words) {
				namedBy[word] = append(namedBy[word], file)
			}
		}
	}
	found := map[string]bool{}
	for queue := slices.Clone(files); len(queue) > 0; queue = queue[1:] {
		file := queue[0]
		if found[file] {
			continue
		}
		found[file] = true
		queue = append(queue, namedBy[s.moduleName(file)]...)
		// Fixtures reach the tests below them without being named.
		if path.Base(file) == "conftest.py" {
			for other := range s.Snapshot {
				if _, below := Within(path.Dir(file), other); below && LanguageOf(other) == Python {
					queue = append(queue, other)
				}
			}
		}
	}
	return slices.Sorted(maps.Keys(found))
}

// moduleName returns the word by which other files name this one.
func (s *Site) moduleName(file string) string {
	name := strings.TrimSuffix(path.Base(file), path.Ext(file))
	if name == "__init__" || name == "__main__" || name == "index" {
		name = path.Base(path.Dir(s.Project.Abs(file)))
	}
	return identifier.FindString(name)
}
