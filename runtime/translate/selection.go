package translate

import (
	"regexp"
	"slices"
	"strings"

	"vouch/runtime/check"
	"vouch/runtime/check/outline"
	"vouch/runtime/compare/value"
)

var (
	word      = regexp.MustCompile(`[\w$]+`)
	importing = regexp.MustCompile(`(?m)^(import|from) |require\(`)
)

// A selection is part of a source, with what it needs.
type selection struct {
	names  []string // of the functions and classes that were selected
	text   string   // those, the imports, and the definitions that they need
	reused []string // needed, and translated already
}

// choose returns the definitions that picked accepts, with those that they
// name in turn, short of any whose name is among done.
func choose(language *check.Language, source string, picked func(outline.Definition) bool, done []string) (s selection) {
	all := outline.Of(language, source)
	taken, named := make([]bool, len(all)), map[string]bool{}
	for grew := true; grew; {
		grew = false
		for i, d := range all {
			owner, _, _ := strings.Cut(d.Name, ".")
			isPicked := d.Name != "" && picked(d)
			if taken[i] || !isPicked && !named[owner] || slices.Contains(s.reused, d.Name) {
				continue
			}
			if !isPicked && slices.ContainsFunc(done, func(name string) bool { return value.Fold(name) == value.Fold(d.Name) }) {
				s.reused = append(s.reused, d.Name)
				continue
			}
			if taken[i], grew = true, true; isPicked && d.Callable {
				s.names = append(s.names, d.Name)
			}
			for _, name := range word.FindAllString(source[d.Start:d.End], -1) {
				named[name] = true
			}
		}
	}
	for i, d := range all {
		if text := source[d.Start:d.End]; taken[i] || importing.MatchString(text) && !d.Callable {
			s.text += strings.Trim(text, "\n") + "\n\n"
		}
	}
	return s
}
