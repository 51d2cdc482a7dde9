package compare

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"vouch/runtime/compare/value"
)

// A binding says how the arguments of a callable of the original's reach one overload of the other's.
type binding struct {
	to      *callable
	sources []source // one for each of its Params
	takes   []bool   // for each of the original's Params
}

// A source is where the value of one parameter comes from. The zero source gives none.
type source struct {
	param  *int // of the original's
	negate bool
	field  string    // only this field of it
	parts  []source  // an options object is made of these, or a list of options
	name   string    // of a part: its field
	option *callable // of a part: the function that makes it, as in WithWidth(70)
}

// A binder finds the bindings between two callables.
type binder struct {
	names   Map
	options []*callable // the other side's functions
	from    *callable
	b       binding
}

// bindings returns the ways in which from's arguments can be given to the
// overloads, those that leave most to the other's own defaults first.
func (m Map) bindings(from *callable, overloads []*callable, other *api) (found []binding) {
	for _, to := range overloads {
		var ways []binding
		for _, byName := range []bool{true, false} {
			if b, ok := (&binder{names: m, options: other.Callables, from: from}).bind(to, byName); ok {
				ways = append(ways, b)
			}
		}
		// One-letter names meet by chance: (x, n) and (n, m) are more likely in order.
		if len(ways) == 2 && ways[0].restsOnChance(from) {
			slices.Reverse(ways)
		}
		found = append(found, ways...)
	}
	slices.SortStableFunc(found, func(a, b binding) int { return cmp.Compare(len(a.to.Params), len(b.to.Params)) })
	return found
}

func (b binding) restsOnChance(from *callable) bool {
	allNamed := true
	for j, s := range b.sources {
		sameName := s.param != nil && value.Fold(from.Params[*s.param].Name) == value.Fold(b.to.Params[j].Name)
		if sameName && *s.param != j && len(b.to.Params[j].Name) > 1 || s.parts != nil || s.field != "" || s.negate {
			return false
		}
		allNamed = allNamed && sameName
	}
	return !allNamed && len(from.Params) == len(b.to.Params)
}

// claim returns the source for a parameter of the original's that is free and has this name.
func (x *binder) claim(name string) (source, bool) {
	for i, p := range x.from.Params {
		if theirs, negate := x.names.parameter(x.from, p.Name); !x.b.takes[i] && value.Fold(theirs) == value.Fold(name) && name != "" {
			x.b.takes[i] = true
			return source{param: &i, negate: negate, name: name}, true
		}
	}
	return source{}, false
}

func (x *binder) bind(to *callable, byName bool) (binding, bool) {
	x.b = binding{to, make([]source, len(to.Params)), make([]bool, len(x.from.Params))}
	if !byName && len(to.Params) != len(x.from.Params) {
		return x.b, false
	}
	bound := make([]bool, len(to.Params))
	for _, rule := range []func(value.Param) (source, bool){
		x.named, x.gather, x.scatter,
	} {
		for j, p := range to.Params {
			if byName && !bound[j] {
				x.b.sources[j], bound[j] = rule(p)
			}
		}
	}
	// What is left goes in order.
	for j, p := range to.Params {
		kind := p.Type.Solid().Kind
		if bound[j] || kind == value.Ambient || isOptions(p) {
			continue
		}
		i := 0
		for i < len(x.b.takes) && (x.b.takes[i] || x.from.Params[i].Keyword && x.from.Params[i].Optional) {
			i++
		}
		switch {
		case i < len(x.b.takes) && (!p.Optional || !p.Keyword):
			x.b.sources[j], x.b.takes[i] = source{param: &i}, true
		case !p.Optional && !p.Variadic && kind != value.Function && kind != value.Object:
			return x.b, false
		}
	}
	for i, p := range x.from.Params {
		if !x.b.takes[i] && !p.Optional && !p.Variadic && p.Type.Kind != value.Ambient && (!x.from.Lenient || i < len(to.Params) || i == 0) {
			return x.b, false
		}
	}
	return x.b, true
}

// isOptions reports whether p takes Go's functional options.
func isOptions(p value.Param) bool { return p.Variadic && p.Type.Item(0).Kind == value.Function }

func (x *binder) named(p value.Param) (source, bool) {
	if isOptions(p) {
		return source{}, false
	}
	return x.claim(p.Name)
}

// gather makes an options object, or Go's functional options, of the original's parameters.
func (x *binder) gather(p value.Param) (s source, ok bool) {
	for _, f := range p.Type.Solid().Fields {
		if part, ok := x.claim(f.Name); ok {
			s.parts = append(s.parts, part)
		}
	}
	// The rest of such an object may be in the original's own options.
	for _, f := range p.Type.Solid().Fields {
		if s.parts != nil && !slices.ContainsFunc(s.parts, func(part source) bool { return part.name == f.Name }) {
			if part, ok := x.fieldOfOptions(f.Name, true); ok {
				s.parts = append(s.parts, part)
			}
		}
	}
	// The parts are all fields or all options: no argument can be made of some of each.
	if s.parts != nil {
		return s, true
	}
	for _, f := range x.options {
		if name := value.Fold(f.Name); p.Variadic && f.Result != "" && f.Result == p.Type.Item(0).Name && len(f.Params) <= 1 {
			if len(name) > 4 && name[:4] == "with" {
				name = name[4:]
			}
			part, ok := x.claim(name)
			if !ok {
				part, ok = x.fieldOfOptions(strings.TrimPrefix(f.Name, "With"), true)
			}
			if ok {
				part.option = f
				s.parts = append(s.parts, part)
			}
		}
	}
	return s, s.parts != nil
}

// scatter takes a parameter from a field of the original's options object.
func (x *binder) scatter(p value.Param) (source, bool) {
	return x.fieldOfOptions(p.Name, p.Type.Kind == value.Bool)
}

// fieldOfOptions finds a field by name. If the name is surely an option's, an object whose fields are not declared has it too.
func (x *binder) fieldOfOptions(name string, isOption bool) (source, bool) {
	for i, options := range x.from.Params {
		direct := slices.ContainsFunc(x.b.sources, func(s source) bool { return s.param != nil && *s.param == i && s.field == "" })
		fields := options.Type.Solid().Fields
		if options.Type.Name == value.Open && isOption {
			fields = append(slices.Clip(fields), value.Param{Name: value.LowerFirst(name)})
		}
		for _, f := range fields {
			if !direct && value.Fold(cmp.Or(x.names.Fields[f.Name], f.Name)) == value.Fold(name) {
				x.b.takes[i] = true
				return source{param: &i, field: f.Name, name: name}, true
			}
		}
	}
	return source{}, false
}

// isDefault reports whether c gives its i'th parameter nothing but its default.
func (c call) isDefault(i int) bool {
	arg, p := c.args[i], c.callable.Params[i]
	return arg.Is(value.Absent) || p.Variadic && arg.Len() == 0 || arg.Kind == p.Default.Kind && value.Equal(arg, p.Default)
}

// apply returns the other's arguments for c, unless c gives one that b cannot pass on.
func (b binding) apply(c call, names Map) (args []value.Value, ok bool) {
	for i, taken := range b.takes {
		if !c.isDefault(i) && (!taken || !b.passesOn(i, c.args[i])) {
			return nil, false
		}
	}
	for j, s := range b.sources {
		args = append(args, names.rename(s.value(c, b.to.Params[j])))
	}
	return args, true
}

// passesOn reports whether all of an argument reaches the other side, which options that are taken apart may not.
func (b binding) passesOn(i int, arg value.Value) bool {
	var fields []string
	for _, s := range b.sources {
		for _, part := range append(slices.Clip(s.parts), s) {
			if part.param != nil && *part.param == i && part.field == "" {
				return true
			} else if part.param != nil && *part.param == i {
				fields = append(fields, value.Fold(part.field))
			}
		}
	}
	return arg.Is(value.Map, value.Object) && !slices.ContainsFunc(arg.Keys, func(key value.Value) bool { return !slices.Contains(fields, value.Fold(key.Text)) })
}

// value returns the argument for p. Where c leaves one out, p gets the
// original's default unless it has its own, which is then put to the test.
func (s source) value(c call, p value.Param) (v value.Value) {
	switch {
	case s.parts != nil && s.parts[0].option != nil:
		v.Kind = value.List
		for _, part := range s.parts {
			arg := part.value(c, value.Param{Optional: true})
			// An option without a parameter is a switch.
			if !c.isDefault(*part.param) && !arg.Is(value.Absent) && (len(part.option.Params) > 0 || arg.True()) {
				args := []value.Value{arg}[:len(part.option.Params)]
				v.Items = append(v.Items, value.Value{Kind: value.Call, Text: strconv.Itoa(part.option.ID), Items: args})
			}
		}
		return v
	case s.parts != nil:
		v.Kind = value.Object
		for _, part := range s.parts {
			i := slices.IndexFunc(p.Type.Solid().Fields, func(f value.Param) bool { return f.Name == part.name })
			if item := part.value(c, p.Type.Solid().Fields[i]); !item.Is(value.Absent) {
				v = v.With(value.OfString(part.name), item)
			}
		}
		return v
	case s.param == nil:
		return v
	}
	v, from := c.args[*s.param], c.callable.Params[*s.param]
	if s.field != "" {
		fields := append(slices.Clip(from.Type.Solid().Fields), value.Param{Name: s.field})
		v, from = v.Field(s.field), fields[slices.IndexFunc(fields, func(f value.Param) bool { return f.Name == s.field })]
	}
	if v.Is(value.Absent) && !p.Optional {
		v = from.Default
	}
	switch {
	case v.Is(value.Opaque), v.Is(value.Null) && from.Default.Is(value.Null) && !p.Optional:
		return value.Value{} // a default callback, or None for "not given": the other's nil or zero
	case s.negate && v.Is(value.Bool):
		return value.OfBool(!v.True())
	}
	return v
}
