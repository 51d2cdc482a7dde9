package translate

import (
	"slices"
	"strings"

	"vouch/runtime/compare/value"
	"vouch/runtime/lang"
)

// selectDefinitions returns the names of the functions and classes that isPicked accepts, and the source
// to translate for them: the imports, those definitions, and the ones that they name in turn.
// A definition that is only needed is left out if translated has its name.
func selectDefinitions(
	outline *lang.Outline, source string, isPicked func(lang.Definition) bool, translated []string,
) (names []string, text string) {
	units := outline.Units()
	picked := func(d lang.Definition) bool { return d.Name != "" && isPicked(d) }
	taken := withNeeded(units, source, picked, translated)
	for i, d := range units {
		if picked(d) && d.IsCallable() {
			names = append(names, d.Name)
		}
		if taken[i] || d.Kind == lang.Import {
			text += strings.Trim(d.Text(source), "\n") + "\n\n"
		}
	}
	return names, text
}

// withNeeded returns, for each of units, whether it is picked or is needed by one that is.
func withNeeded(
	units []lang.Definition, source string, isPicked func(lang.Definition) bool, translated []string,
) []bool {
	isTranslated := func(d lang.Definition) bool {
		return slices.ContainsFunc(translated, func(name string) bool { return value.Fold(name) == value.Fold(d.Name) })
	}
	taken := make([]bool, len(units))
	named := map[string]bool{}
	for hasGrown := true; hasGrown; {
		hasGrown = false
		for i, d := range units {
			isNeeded := named[d.Owner()] && !isTranslated(d)
			if taken[i] || !isNeeded && !isPicked(d) {
				continue
			}
			taken[i] = true
			hasGrown = true
			for _, word := range lang.Words(d.Text(source)) {
				named[word] = true
			}
		}
	}
	return taken
}
