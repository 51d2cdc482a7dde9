package match

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"vouch/approvals"
	"vouch/runtime/compare/protocol"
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
	// Values maps a string or a member of an enum to the other's text for it, in arguments and results.
	// No two may be given the same.
	Values map[string]string `json:"values,omitempty"`
	// Results names the items of a function's result, where one side gives them in order and the other in a record.
	Results map[string][]string `json:"results,omitempty"`
}

// negation is the mark before a parameter's name in a Map that says that its value is inverted.
const negation = "!"

// A MapError is a map of names that is malformed, or does not fit the two sides.
type MapError struct{ error }

func mapErrorf(format string, args ...any) error {
	return &MapError{fmt.Errorf(format, args...)}
}

// ParseMap reads a Map from JSON. The empty text is the empty Map.
func ParseMap(text string) (Map, error) {
	var m Map
	text = approvals.Plain(text)
	if strings.TrimSpace(text) == "" {
		return m, nil
	}
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(&m); err != nil {
		return m, mapErrorf(`a map of names is a JSON object with "functions", "parameters", "fields" or "values", `+
			`each from name to name, or "results", from name to names: %w`, err)
	}
	if len(slices.Compact(slices.Sorted(maps.Values(m.Values)))) < len(m.Values) {
		return m, mapErrorf(`the "values" of a map of names give two values the same text, and could hide a bug`)
	}
	return m, nil
}

// With returns m with the names of more, where it has none of its own.
func (m Map) With(more Map) Map {
	return Map{
		Functions:  merged(m.Functions, more.Functions),
		Parameters: merged(m.Parameters, more.Parameters),
		Fields:     merged(m.Fields, more.Fields),
		Values:     merged(m.Values, more.Values),
		Results:    merged(m.Results, more.Results),
	}
}

func merged[V any](own, fallback map[string]V) map[string]V {
	all := map[string]V{}
	maps.Copy(all, fallback)
	maps.Copy(all, own)
	return all
}

func sortedKeys[V any](m map[string]V) []string {
	return slices.Sorted(maps.Keys(m))
}

// Validate returns a [*MapError] for a name that one of the sides does not have.
func (m Map) Validate(original, other *protocol.API) error {
	for _, from := range sortedKeys(m.Functions) {
		if len(lookUp(original, from)) == 0 {
			return mapErrorf("the map of names has %q, which the original does not", from)
		}
		if to := m.Functions[from]; len(lookUp(other, to)) == 0 {
			return mapErrorf("the map of names has %q, which the other side does not", to)
		}
	}
	for _, from := range sortedKeys(m.Results) {
		if len(lookUp(original, from)) == 0 {
			return mapErrorf("the map of names has the results of %q, which the original lacks", from)
		}
	}
	targets := parameterTargets(other)
	for _, from := range sortedKeys(m.Parameters) {
		if !hasParameter(original, from) {
			return mapErrorf("the map of names has %q, which is no function.parameter of the original", from)
		}
		if to := m.Parameters[from]; !targets[value.Fold(strings.TrimPrefix(to, negation))] {
			return mapErrorf("the map of names has %q, which is no parameter or option of the other side", to)
		}
	}
	return nil
}

// lookUp returns the callables with a name. A constructor goes by its class's.
func lookUp(api *protocol.API, name string) []*protocol.Callable {
	return api.Filter(func(c *protocol.Callable) bool {
		return c.IsNamed(name) || c.Role == protocol.Constructor && value.SameName(c.Class, name)
	})
}

// hasParameter reports whether an API has "function.parameter".
func hasParameter(api *protocol.API, path string) bool {
	dot := strings.LastIndexByte(path, '.')
	function := path[:max(dot, 0)]
	isIt := func(p value.Param) bool { return p.Name == path[dot+1:] }
	return slices.ContainsFunc(lookUp(api, function), func(c *protocol.Callable) bool {
		return c.Keywords || slices.ContainsFunc(c.Params, isIt)
	})
}

// parameterTargets returns the folded names of an API's parameters, their fields, and its functional options.
func parameterTargets(api *protocol.API) map[string]bool {
	targets := map[string]bool{}
	for _, c := range api.Callables {
		targets[strings.TrimPrefix(value.Fold(c.Name), "with")] = true
		for _, p := range c.Params {
			targets[value.Fold(p.Name)] = true
			for _, field := range p.Type.NonNull().Fields {
				targets[value.Fold(field.Name)] = true
			}
		}
	}
	return targets
}

// parameter returns the other's name for a parameter of c, and whether it is negated.
func (m Map) parameter(c *protocol.Callable, name string) (string, bool) {
	for _, owner := range []string{c.String(), c.Name} {
		if to, ok := m.Parameters[owner+"."+name]; ok {
			return strings.CutPrefix(to, negation)
		}
	}
	return name, false
}

// asRecord returns a result of c as a record, if it is a sequence whose
// items the map names and the opposite side has given a record.
func (m Map) asRecord(c *protocol.Callable, v, opposite value.Value) value.Value {
	if !v.Is(value.List, value.Tuple) || !opposite.Is(value.Map, value.Object) {
		return v
	}
	var names []string
	for _, function := range sortedKeys(m.Results) {
		if c.IsNamed(function) {
			names = m.Results[function]
		}
	}
	if len(names) == 0 || len(names) != len(v.Items) {
		return v
	}
	record := value.Value{Kind: value.Map}
	for i, name := range names {
		// With a name used twice, one of the items would not be compared.
		if !record.Field(name).Is(value.Absent) {
			return v
		}
		record = record.WithField(name, v.Items[i])
	}
	return record
}
