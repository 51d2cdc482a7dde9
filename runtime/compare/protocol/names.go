package protocol

// Two languages spell one name differently: max_width, maxWidth and MaxWidth. No driver knows how
// to match them. When one has to turn a key into a field, or a name into a member of an enum, it
// asks the host which of its own names is meant, and remembers the answer.

import (
	"slices"
	"strings"
	"unicode"

	"vouch/runtime/compare/value"
)

// A question asks which of a type's names stands for a name in an input.
type question struct {
	Kind string `json:"kind"` // "field" or "member"
	Name string `json:"name"`
	// Type is the enum that Name is a member of, on the side where it came from. It may be empty.
	Type string `json:"type"`
	// Owner is the driver's own type, and Among holds that type's fields or members.
	Owner string   `json:"owner"`
	Among []string `json:"among"`
}

// An answer is an index into a question's Among, or -1.
type answer struct {
	Index int `json:"index"`
}

func (q question) answer() answer {
	name := value.Fold(q.Name)
	rules := []func(own string) bool{
		func(own string) bool { return own == q.Name },
		func(own string) bool { return value.Fold(own) == name },
	}
	if q.Kind == "member" {
		// Either side may put a prefix before each member: RED is ColorRed.
		bare := strings.TrimPrefix(name, value.Fold(q.Type))
		for _, prefix := range []string{"", value.Fold(q.Owner), value.Fold(sharedWords(q.Among))} {
			rules = append(rules, func(own string) bool {
				folded := value.Fold(own)
				return name != "" && (folded == prefix+name || folded == prefix+bare || prefix+folded == name)
			})
		}
	}
	for _, rule := range rules {
		if i := slices.IndexFunc(q.Among, rule); i >= 0 {
			return answer{Index: i}
		}
	}
	return answer{Index: -1}
}

// sharedWords returns the whole words that all of several names begin with, such as Kind in KindNumber and KindName.
func sharedWords(names []string) string {
	if len(names) < 2 {
		return ""
	}
	for end := len(names[0]) - 1; end > 0; end-- {
		prefix := names[0][:end]
		lacksPrefix := func(name string) bool { return !strings.HasPrefix(name, prefix) || !beginsWord(name, end) }
		if !slices.ContainsFunc(names, lacksPrefix) {
			return prefix
		}
	}
	return ""
}

// beginsWord reports whether a word of a name in camelCase or snake_case begins at an offset above 0.
func beginsWord(name string, at int) bool {
	if at >= len(name) {
		return false
	}
	before, next := rune(name[at-1]), rune(name[at])
	return before == '_' || unicode.IsLower(before) && !unicode.IsLower(next)
}
