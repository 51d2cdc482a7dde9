package match

import (
	"cmp"
	"regexp"
	"slices"

	"vouch/runtime/compare/value"
)

// Words are those of a piece of code, by their folded forms. They tell what untyped code expects of its arguments.
type Words struct {
	// spellings holds how the code spells each. A word in lower case that is quoted
	// or follows a dot wins over a bare one, which may be a mere variable.
	spellings map[string]string
	// keys holds those that are quoted, follow a dot or stand in braces, and so may be fields.
	keys nameSet
}

// possibleKey matches a word that is quoted, follows a dot, or stands by itself.
var possibleKey = regexp.MustCompile(`["'](\w+)["']|\.(\w+)|\b([a-z]\w*)`)

// braces matches a pattern that takes an object apart, or a literal that puts one together.
var braces = regexp.MustCompile(`\{[^{};\n]*\}`)

// WordsOf returns the words of code that has no comments.
func WordsOf(code string) Words {
	w := Words{spellings: map[string]string{}, keys: nameSet{}}
	for _, m := range possibleKey.FindAllStringSubmatch(code, -1) {
		word := m[1] + m[2] + m[3]
		folded := value.Fold(word)
		w.keys[folded] = w.keys[folded] || m[3] == ""
		if w.spellings[folded] == "" || m[3] == "" && word[0] >= 'a' {
			w.spellings[folded] = word
		}
	}
	for _, inside := range braces.FindAllString(code, -1) {
		for _, m := range possibleKey.FindAllStringSubmatch(inside, -1) {
			w.keys[value.Fold(m[3])] = true
		}
	}
	return w
}

// hasAny reports whether the code has one of some folded words.
func (w Words) hasAny(words ...string) bool {
	return slices.ContainsFunc(words, func(word string) bool { return w.spellings[word] != "" })
}

// spelled returns a name as the code spells it, or else as a field is usually spelled.
func (w Words) spelled(name string) string {
	return cmp.Or(w.spellings[value.Fold(name)], value.LowerFirst(name))
}
