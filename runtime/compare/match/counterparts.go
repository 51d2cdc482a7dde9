package match

// This file finds what the other side calls a function or a member. It tries the map of names, and
// then rules from the surest to the loosest. The first that finds anything decides, and the last ones only guess.

import (
	"path"
	"slices"
	"strings"

	"vouch/runtime/compare/protocol"
	"vouch/runtime/compare/value"
	"vouch/runtime/lang"
)

// The folded names of the methods that print an object, test two for equality, and order two.
var (
	textMethods    = []string{"str", "string", "tostring"}
	equalMethods   = []string{"eq", "equal", "equals", "isequal"}
	compareMethods = []string{"compareto", "compare", "cmp"}
)

// synonyms are the folded names that languages give to the same method.
var synonyms = [][]string{
	textMethods,
	equalMethods,
	compareMethods,
	{"len", "size", "length", "count"},
	{"contains", "has", "containskey", "includes"},
	{"getitem", "get", "at"},
	{"setitem", "set", "put"},
	{"delitem", "delete", "remove"},
	{"iter", "all", "iterator", "values", "stream"},
	{"call", "apply"},
	{"add", "plus"},
	{"sub", "subtract", "minus"},
	{"mul", "multiply", "times"},
	{"truediv", "div", "divide", "dividedby"},
	{"neg", "negate", "negated"},
	{"and", "intersect", "intersection"},
	{"or", "union"},
	{"lt", "less", "lessthan", "islessthan", "before", "isbefore"},
	{"gt", "greater", "greaterthan", "isgreaterthan", "after", "isafter"},
	{"le", "lte", "lessorequal", "lessthanorequal"},
	{"ge", "gte", "greaterorequal", "greaterthanorequal"},
}

// orderSigns holds the signs of a three-way comparison for which each operator is true.
var orderSigns = map[string][]int{"lt": {-1}, "le": {-1, 0}, "gt": {1}, "ge": {0, 1}}

// signsOf returns the orderSigns of a folded name or its synonym.
func signsOf(name string) []int {
	for operator, signs := range orderSigns {
		if areSynonyms(operator, name) {
			return signs
		}
	}
	return nil
}

// isOptionalMethod reports whether a port may do without a method: one that prints or tests for equality, which
// its language may do unasked, or an operator that its users can get from another.
func isOptionalMethod(c *protocol.Callable) bool {
	derived := []string{"ne", "le", "gt", "ge", "bool", "radd", "rmul", "iadd", "isub"}
	return slices.Contains(slices.Concat(textMethods, equalMethods, derived), value.Fold(c.Name))
}

// takesOwnClass reports whether a method's one parameter is another object of its class, whatever it declares.
func takesOwnClass(c *protocol.Callable) bool {
	name := value.Fold(c.Name)
	isOperator := orderSigns[name] != nil || name == "ne" || slices.Contains(equalMethods, name) || name == "compareto"
	return isOperator && c.IsMember() && len(c.Params) == 1
}

// orderings returns the three-way comparisons among members if c is an operator such as less-than, and the reverse.
func (p *Pairer) orderings(c *protocol.Callable, members []*protocol.Callable) []*protocol.Callable {
	isOrdering := func(operator, threeWay string) bool {
		return signsOf(operator) != nil && slices.Contains(compareMethods, threeWay)
	}
	name := value.Fold(c.Name)
	return filter(members, func(other *protocol.Callable) bool {
		return isOrdering(name, p.names[other]) || isOrdering(p.names[other], name)
	})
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

// counterparts are the other side's overloads that stand for a callable.
type counterparts struct {
	overloads []*protocol.Callable
	guess     string // why they may not
}

// isHidden reports whether the counterparts of a public callable are private.
func (found counterparts) isHidden(c *protocol.Callable) bool {
	return c.Public && len(found.overloads) > 0 && found.overloads[0].Private && !found.overloads[0].Public
}

// A nameRule says whether a folded name stands for a callable's.
type nameRule struct {
	isGuess bool
	holds   func(other string) bool
}

// nameRules returns those for c. Taken holds the names of the original's callables, which no loose rule may claim.
func nameRules(c *protocol.Callable, taken nameSet) []nameRule {
	name := value.Fold(c.Name)
	if c.Role == protocol.Setter {
		return []nameRule{{holds: func(other string) bool { return other == name || other == setPrefix+name }}}
	}
	qualified := value.Fold(c.Class + c.Name) // as NewPointFromText is Point.from_text
	// An operator has no other name in another language, and these have no other meaning.
	isUsual := strings.HasPrefix(c.Name, "__") || takesOwnClass(c) || slices.Contains(textMethods, name)
	isMethod := !c.IsFunction() || c.Unbound
	return []nameRule{
		{holds: func(other string) bool {
			isQualified := c.Class != "" && strings.TrimPrefix(other, "new") == qualified
			return other == name || isQualified || !taken[other] && isOverloadName(name, other)
		}},
		{holds: func(other string) bool { return !taken[other] && isSameProperty(name, other) }},
		{holds: func(other string) bool { return c.IsMember() && len(c.Params) == 1 && name == setPrefix+other }},
		{!isUsual, func(other string) bool { return !taken[other] && isMethod && areSynonyms(name, other) }},
		{true, func(other string) bool { return !taken[other] && isSameTest(name, other) }},
	}
}

// counterparts returns the overloads among candidates that stand for c.
func (p *Pairer) counterparts(c *protocol.Callable, candidates []*protocol.Callable, taken nameSet) counterparts {
	rules := nameRules(c, taken)
	// What an adapter offers comes before the map, which names the port's own.
	isAdapted := func(other *protocol.Callable) bool { return p.isAdapters(other) && rules[0].holds(p.names[other]) }
	if found := filter(candidates, isAdapted); found != nil {
		return counterparts{overloads: p.mostAlike(c, found)}
	}
	for _, key := range []string{c.Class + "." + c.Name, c.Name} {
		if to, ok := p.namesFor(c).Functions[key]; ok {
			found := filter(candidates, func(other *protocol.Callable) bool { return other.IsNamed(to) })
			return counterparts{overloads: p.mostAlike(c, found)}
		}
	}
	var hidden counterparts
	for _, rule := range rules {
		holds := func(other *protocol.Callable) bool { return rule.holds(p.names[other]) }
		found := counterparts{overloads: p.mostAlike(c, filter(candidates, holds))}
		switch {
		case found.overloads == nil:
		case found.isHidden(c):
			if hidden.overloads == nil && !rule.isGuess {
				hidden = found
			}
		case rule.isGuess:
			return counterparts{found.overloads, "it is taken to be " + found.overloads[0].String() + byName}
		default:
			return found
		}
	}
	return hidden
}

// byName ends the reason for a guess that rests on a similar name.
const byName = ", by its name"

// isOverloadName reports whether other is how a language without overloads spells one of name, as in WrapWithOptions.
func isOverloadName(name, other string) bool {
	rest, ok := strings.CutPrefix(other, name)
	isOtherWord := strings.HasPrefix(rest, "without") || strings.HasPrefix(rest, "within")
	isWith := strings.HasPrefix(rest, "with") && !isOtherWord
	return ok && (isWith || rest == "opts" || rest == "options")
}

const setPrefix = "set"

// isSameProperty reports whether two names are the same without a getter's prefix.
func isSameProperty(name, other string) bool {
	bare := strings.TrimPrefix(name, "get")
	return bare != "" && bare == strings.TrimPrefix(other, "get")
}

// isSameTest reports whether two names may be those of one test, as is_full, Full and CheckFull are.
func isSameTest(name, other string) bool {
	bare := func(name string) string {
		for _, prefix := range []string{"is", "check", "validate", "valid"} {
			name = strings.TrimPrefix(name, prefix)
		}
		return name
	}
	return bare(name) == bare(other)
}

func areSynonyms(a, b string) bool {
	return slices.ContainsFunc(synonyms, func(names []string) bool {
		return slices.Contains(names, a) && slices.Contains(names, b)
	})
}

// sharedFolders counts the folders that two files are in, from the innermost outward, while their names agree.
func sharedFolders(a, b string) int {
	count := 0
	for a, b = path.Dir(a), path.Dir(b); a != path.Dir(a) && value.SameName(path.Base(a), path.Base(b)); count++ {
		a, b = path.Dir(a), path.Dir(b)
	}
	return count
}

// mostAlike narrows callables of one folded name, such as parse and _parse or
// the same method in two classes, to those that are most like c.
func (p *Pairer) mostAlike(c *protocol.Callable, found []*protocol.Callable) []*protocol.Callable {
	stem := lang.Stem(c.File)
	mostShared := 0
	for _, other := range found {
		mostShared = max(mostShared, sharedFolders(other.File, c.File))
	}
	preferences := []func(*protocol.Callable) bool{
		p.isAdapters,
		func(other *protocol.Callable) bool { return other.Public == c.Public },
		func(other *protocol.Callable) bool { return other.Private == c.Private },
		func(other *protocol.Callable) bool { return c.Class != "" && value.SameName(other.Class, c.Class) },
		func(other *protocol.Callable) bool { return other.IsFunction() == c.IsFunction() },
		func(other *protocol.Callable) bool { return value.SameName(lang.Stem(other.File), stem) },
		func(other *protocol.Callable) bool { return sharedFolders(other.File, c.File) == mostShared },
		func(other *protocol.Callable) bool { return value.SameName(path.Base(other.Module), stem) },
		func(other *protocol.Callable) bool { return value.SameName(other.Class, c.Class) },
		func(other *protocol.Callable) bool { return other.Role != protocol.Field },
	}
	for i := 0; i < len(preferences) && len(found) > 1; i++ {
		if preferred := filter(found, preferences[i]); len(preferred) > 0 {
			found = preferred
		}
	}
	return found
}
