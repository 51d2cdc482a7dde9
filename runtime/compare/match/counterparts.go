package match

// This file finds what the other side calls a function or a member. It tries the map of names, and
// then three rules from the surest to the loosest. The first that finds anything decides.

import (
	"regexp"
	"slices"
	"strings"

	"vouch/runtime/compare/protocol"
	"vouch/runtime/compare/value"
)

// synonyms are the folded names that languages give to the same method.
var synonyms = [][]string{
	{"len", "size", "length", "count"},
	{"str", "string", "tostring"},
	{"contains", "has", "containskey", "includes"},
	{"getitem", "get", "at"},
	{"setitem", "set", "put"},
	{"delitem", "delete", "remove"},
	{"eq", "equal", "equals"},
	{"iter", "all", "iterator", "values"},
	{"call", "apply"},
	{"add", "plus"},
	{"sub", "subtract", "minus"},
	{"mul", "multiply", "times"},
}

// A nameSet holds folded names.
type nameSet map[string]bool

func publicNames(callables []*protocol.Callable) nameSet {
	names := nameSet{}
	for _, c := range callables {
		if c.Public {
			names[value.Fold(c.Name)] = true
		}
	}
	return names
}

// counterparts returns the overloads among candidates that stand for c.
// Taken holds the names of the original's callables, which no loose rule may claim for c.
func (m Map) counterparts(c *protocol.Callable, candidates []*protocol.Callable, taken nameSet) []*protocol.Callable {
	for _, key := range []string{c.Class + "." + c.Name, c.Name} {
		if to, ok := m.Functions[key]; ok {
			return filter(candidates, func(other *protocol.Callable) bool { return other.IsNamed(to) })
		}
	}
	name := value.Fold(c.Name)
	rules := []func(other string) bool{
		func(other string) bool {
			return other == name || isQualifiedName(c, other) || !taken[other] && isOverloadName(name, other)
		},
		func(other string) bool { return !taken[other] && isSameProperty(name, other) },
		func(other string) bool { return !taken[other] && !c.IsFunction() && areSynonyms(name, other) },
	}
	for _, rule := range rules {
		found := filter(candidates, func(other *protocol.Callable) bool { return rule(value.Fold(other.Name)) })
		if len(found) > 0 {
			return mostAlike(c, found)
		}
	}
	return nil
}

// isQualifiedName reports whether a folded name is c's after its class's, as NewPointFromText is Point.from_text.
func isQualifiedName(c *protocol.Callable, other string) bool {
	return c.Class != "" && strings.TrimPrefix(other, "new") == value.Fold(c.Class+c.Name)
}

// isOverloadName reports whether other is how a language without overloads spells one of name, as in WrapWithOptions.
func isOverloadName(name, other string) bool {
	return strings.HasPrefix(other, name+"with") || other == name+"opts" || other == name+"options"
}

// isSameProperty reports whether two names are the same without a getter's prefix.
func isSameProperty(name, other string) bool {
	bare := func(name string) string { return strings.TrimPrefix(strings.TrimPrefix(name, "get"), "is") }
	return bare(name) != "" && bare(name) == bare(other)
}

func areSynonyms(a, b string) bool {
	return slices.ContainsFunc(synonyms, func(names []string) bool {
		return slices.Contains(names, a) && slices.Contains(names, b)
	})
}

// mostAlike narrows callables of one folded name, such as parse and _parse or
// the same method in two classes, to those that are most like c.
func mostAlike(c *protocol.Callable, found []*protocol.Callable) []*protocol.Callable {
	preferences := []func(*protocol.Callable) bool{
		func(other *protocol.Callable) bool { return other.Public == c.Public },
		func(other *protocol.Callable) bool { return value.SameName(other.Class, c.Class) },
		func(other *protocol.Callable) bool { return other.IsFunction() == c.IsFunction() },
		func(other *protocol.Callable) bool { return other.Role != protocol.Field },
	}
	for _, isPreferred := range preferences {
		if preferred := filter(found, isPreferred); len(preferred) > 0 {
			found = preferred
		}
	}
	return found
}

// possibleKey matches a word that is quoted, follows a dot, or stands by itself.
var possibleKey = regexp.MustCompile(`["'](\w+)["']|\.(\w+)|\b([a-z]\w*)`)

// Spellings returns how code spells the words that may be fields of its arguments, by their folded forms.
// A word in lower case that is quoted or follows a dot wins over a bare one, which may be a mere variable.
func Spellings(code string) map[string]string {
	spellings := map[string]string{}
	for _, m := range possibleKey.FindAllStringSubmatch(code, -1) {
		word := m[1] + m[2] + m[3]
		isLikelyKey := m[3] == "" && word[0] >= 'a'
		if folded := value.Fold(word); spellings[folded] == "" || isLikelyKey {
			spellings[folded] = word
		}
	}
	return spellings
}
