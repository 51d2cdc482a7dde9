package compare

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"vouch/approvals"
	"vouch/runtime/compare/value"
)

// A Map says what the other side calls things, where conventions do not. It can
// rename, negate and name positions, and so cannot hide a difference.
type Map struct {
	// Functions maps "name", "Class" or "Class.method" to the other's name for it.
	Functions map[string]string `json:"functions,omitempty"`
	// Parameters maps "function.parameter" to the name of a parameter or of a
	// field of its options. A leading "!" negates it.
	Parameters map[string]string `json:"parameters,omitempty"`
	// Fields maps the name of a field or key, in arguments and results.
	Fields map[string]string `json:"fields,omitempty"`
	// Results names the items of a function's result, where one side gives them in order and the other in a record.
	Results map[string][]string `json:"results,omitempty"`
}

// ParseMap reads a Map from JSON. The empty text is the empty Map.
func ParseMap(text string) (m Map, err error) {
	if text = approvals.Plain(text); strings.TrimSpace(text) == "" {
		return m, nil
	}
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(&m); err != nil {
		return m, &MapError{fmt.Errorf("a map of names is a JSON object with \"functions\", \"parameters\" or \"fields\", each from name to name, or \"results\", from name to names: %w", err)}
	}
	return m, nil
}

// With returns m with the names of more, where it has none of its own.
func (m Map) With(more Map) Map {
	return Map{join(m.Functions, more.Functions), join(m.Parameters, more.Parameters), join(m.Fields, more.Fields), join(m.Results, more.Results)}
}

func join[V any](own, other map[string]V) map[string]V {
	all := map[string]V{}
	maps.Copy(all, other)
	maps.Copy(all, own)
	return all
}

// validate returns an error for a name that one of the sides does not have.
func (m Map) validate(original, other *api) error {
	find := func(a *api, name string) []*callable {
		return a.filter(func(c *callable) bool {
			return c.named(name) || c.Role == constructor && value.Fold(c.Class) == value.Fold(name)
		})
	}
	for _, from := range sortedKeys(m.Functions) {
		if len(find(original, from)) == 0 {
			return fmt.Errorf("the map of names has %q, which the original does not", from)
		} else if len(find(other, m.Functions[from])) == 0 {
			return fmt.Errorf("the map of names has %q, which the other side does not", m.Functions[from])
		}
	}
	for _, from := range sortedKeys(m.Results) {
		if len(find(original, from)) == 0 {
			return fmt.Errorf("the map of names has the results of %q, which the original lacks", from)
		}
	}
	var theirs []string
	for _, c := range other.Callables {
		theirs = append(theirs, strings.TrimPrefix(value.Fold(c.Name), "with"))
		for _, p := range c.Params {
			for _, q := range append([]value.Param{p}, p.Type.Solid().Fields...) {
				theirs = append(theirs, value.Fold(q.Name))
			}
		}
	}
	for _, from := range sortedKeys(m.Parameters) {
		dot := strings.LastIndexByte(from, '.')
		if !slices.ContainsFunc(find(original, from[:max(dot, 0)]), func(c *callable) bool {
			return c.Keywords || slices.ContainsFunc(c.Params, func(p value.Param) bool { return p.Name == from[dot+1:] })
		}) {
			return fmt.Errorf("the map of names has %q, which is no function.parameter of the original", from)
		} else if to := m.Parameters[from]; !slices.Contains(theirs, value.Fold(strings.TrimPrefix(to, "!"))) {
			return fmt.Errorf("the map of names has %q, which is no parameter or option of the other side", to)
		}
	}
	return nil
}

// parameter returns the other's name for a parameter of c, and whether it is negated.
func (m Map) parameter(c *callable, name string) (string, bool) {
	for _, owner := range []string{c.String(), c.Name} {
		if to, ok := m.Parameters[owner+"."+name]; ok {
			return strings.CutPrefix(to, "!")
		}
	}
	return name, false
}

// shape returns a result of c's as a record, if it is in order, the map names its items, and the opposite side gives a record.
func (m Map) shape(c *callable, v, opposite value.Value) value.Value {
	var names []string
	for _, function := range sortedKeys(m.Results) {
		if c.named(function) {
			names = m.Results[function]
		}
	}
	if !v.Is(value.List, value.Tuple) || !opposite.Is(value.Map, value.Object) || len(names) == 0 || len(names) != len(v.Items) {
		return v
	}
	record := value.Value{Kind: value.Map}
	for i, name := range names {
		// Under a name that is taken, an item would be left out.
		if !record.Field(name).Is(value.Absent) {
			return v
		}
		record = record.With(value.OfString(name), v.Items[i])
	}
	return record
}

// rename gives the fields in v the other's names.
func (m Map) rename(v value.Value) value.Value {
	if len(m.Fields) == 0 {
		return v
	}
	v.Keys, v.Items = slices.Clone(v.Keys), slices.Clone(v.Items)
	for i, key := range v.Keys {
		if to, ok := m.Fields[key.Text]; ok {
			v.Keys[i] = value.OfString(to)
		}
	}
	for i, item := range v.Items {
		v.Items[i] = m.rename(item)
	}
	return v
}

// synonyms are the names that languages give to the same method.
var synonyms = [][]string{
	{"len", "size", "length", "count"}, {"str", "string", "tostring"}, {"contains", "has", "containskey", "includes"},
	{"getitem", "get", "at"}, {"setitem", "set", "put"}, {"delitem", "delete", "remove"}, {"eq", "equal", "equals"},
	{"iter", "all", "iterator", "values"}, {"call", "apply"}, {"add", "plus"}, {"sub", "subtract", "minus"}, {"mul", "multiply", "times"},
}

// counterparts returns the overloads among candidates that stand for c. Names
// that other callables of the original have, taken, are never guessed at.
func (m Map) counterparts(c *callable, candidates []*callable, taken func(string) bool) []*callable {
	matching := func(test func(*callable, string) bool) []*callable {
		return slices.DeleteFunc(slices.Clone(candidates), func(o *callable) bool { return !test(o, value.Fold(o.Name)) })
	}
	for _, key := range []string{c.Class + "." + c.Name, c.Name} {
		if to, ok := m.Functions[key]; ok {
			return matching(func(o *callable, _ string) bool { return o.named(to) })
		}
	}
	name := value.Fold(c.Name)
	bare := func(name string) string { return strings.TrimPrefix(strings.TrimPrefix(name, "get"), "is") }
	for _, test := range []func(*callable, string) bool{
		// Go spells an overload as WrapWithOptions.
		func(_ *callable, other string) bool {
			return other == name || c.Class != "" && strings.TrimPrefix(other, "new") == value.Fold(c.Class)+name || !taken(other) && (strings.HasPrefix(other, name+"with") || other == name+"opts" || other == name+"options")
		},
		func(_ *callable, other string) bool {
			return !taken(other) && bare(name) != "" && bare(other) == bare(name)
		},
		func(_ *callable, other string) bool {
			return !taken(other) && !c.isFunction() && slices.ContainsFunc(synonyms, func(names []string) bool {
				return slices.Contains(names, name) && slices.Contains(names, other)
			})
		},
	} {
		found := matching(test)
		// parse and _parse fold to one name; so do the same function in two classes.
		for _, prefer := range []func(*callable) bool{
			func(o *callable) bool { return o.Public == c.Public },
			func(o *callable) bool { return value.Fold(o.Class) == value.Fold(c.Class) },
			func(o *callable) bool { return o.isFunction() == c.isFunction() },
			func(o *callable) bool { return o.Role != field },
		} {
			if slices.ContainsFunc(found, prefer) {
				found = slices.DeleteFunc(found, func(o *callable) bool { return !prefer(o) })
			}
		}
		if len(found) > 0 {
			return found
		}
	}
	return nil
}
