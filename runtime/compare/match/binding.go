package match

import (
	"slices"
	"strconv"

	"vouch/runtime/compare/gen"
	"vouch/runtime/compare/protocol"
	"vouch/runtime/compare/value"
)

// A Binding says how the arguments of one of the original's callables reach one overload of the other's.
type Binding struct {
	To *protocol.Callable

	sources []source // one for each of To's Params
	takes   []bool   // for each of the original's Params, whether any of it is passed on
}

// A source is where the value of one parameter comes from. The zero source gives none.
type source struct {
	param     *int   // the index of a parameter of the original's
	field     string // if set, only this field of it
	isNegated bool

	// parts, in place of param, make up an options object or a list of functional options.
	parts []source
	// These are set in a part: the field that it fills, and the function that makes its option, if it is one.
	name   string
	option *protocol.Callable
}

// isFrom reports whether the source is the original's i'th parameter, or a field of it.
func (s source) isFrom(i int) bool {
	return s.param != nil && *s.param == i
}

// isWhole reports whether the source is all of the original's i'th parameter.
func (s source) isWhole(i int) bool {
	return s.isFrom(i) && s.field == ""
}

// fieldNamed returns a field of an object's type.
func fieldNamed(t value.Type, name string) (value.Param, bool) {
	for _, f := range t.NonNull().Fields {
		if f.Name == name {
			return f, true
		}
	}
	return value.Param{}, false
}

// A use is a place where the other side takes a parameter of the original's, or a field of one.
type use struct {
	field string
	value.Type
}

// usesOf returns the places that declare a type for the original's i'th parameter or a field of it.
func (b Binding) usesOf(i int) []use {
	var uses []use
	for j, s := range b.sources {
		t := b.To.Params[j].Type
		if s.isFrom(i) {
			uses = append(uses, use{s.field, t})
		}
		for _, part := range s.parts {
			field, isField := fieldNamed(t, part.name)
			switch {
			case !part.isFrom(i):
			case part.option != nil && len(part.option.Params) > 0:
				uses = append(uses, use{part.field, part.option.Params[0].Type})
			case isField:
				uses = append(uses, use{part.field, field.Type})
			}
		}
	}
	return uses
}

// typeFor returns the other's type for the original's i'th parameter. If that is taken apart, it is an object's.
func (b Binding) typeFor(i int) value.Type {
	var t value.Type
	for _, u := range b.usesOf(i) {
		if u.field == "" {
			return u.Type
		}
		t.Kind = value.Object
		t.Fields = append(t.Fields, value.Param{Name: u.field, Type: u.Type})
	}
	return t
}

// Apply returns the other's call for c, or false if c has an argument that the binding cannot pass on.
func (b Binding) Apply(c gen.Call, names Map) (gen.Call, bool) {
	for i, isTaken := range b.takes {
		if !isDefault(c, i) && (!isTaken || !b.passesOn(i, c.Args[i])) {
			return gen.Call{}, false
		}
	}
	theirs := gen.Call{Callable: b.To}
	for j, s := range b.sources {
		theirs.Args = append(theirs.Args, names.renameFields(s.argument(c, b.To.Params[j])))
	}
	return theirs, true
}

// isDefault reports whether c gives its i'th parameter nothing but its default.
func isDefault(c gen.Call, i int) bool {
	arg := c.Args[i]
	p := c.Callable.Params[i]
	isOmitted := arg.Is(value.Absent) || p.Variadic && arg.Len() == 0
	return isOmitted || arg.Kind == p.Default.Kind && value.Equal(arg, p.Default)
}

// passesOn reports whether all of the i'th argument reaches the other side. Options that are taken apart may not.
func (b Binding) passesOn(i int, arg value.Value) bool {
	fields := nameSet{}
	for _, s := range b.sources {
		for _, part := range append(slices.Clip(s.parts), s) {
			if part.isWhole(i) {
				return true
			}
			if part.isFrom(i) {
				fields[value.Fold(part.field)] = true
			}
		}
	}
	isDropped := func(key value.Value) bool { return !fields[value.Fold(key.Text)] }
	return arg.Is(value.Map, value.Object) && !slices.ContainsFunc(arg.Keys, isDropped)
}

// argument returns the value for the other's parameter p.
func (s source) argument(c gen.Call, p value.Param) value.Value {
	switch {
	case s.parts != nil && s.parts[0].option != nil:
		return s.functionalOptions(c)
	case s.parts != nil:
		return s.optionsObject(c, p.Type)
	case s.param == nil:
		return value.Value{}
	}
	v := c.Args[*s.param]
	declared := c.Callable.Params[*s.param]
	if s.field != "" {
		v = v.Field(s.field)
		declared, _ = fieldNamed(declared.Type, s.field) // an undeclared field has no default
	}
	// An omitted argument stays so if p has a default of its own, which is then put to the test.
	if v.Is(value.Absent) && !p.Optional {
		v = declared.Default
	}
	meansNotGiven := v.Is(value.Null) && declared.Default.Is(value.Null) && !p.Optional
	switch {
	case v.Is(value.Opaque), meansNotGiven:
		return value.Value{} // the other side gets its zero value, also in place of a default callback
	case s.isNegated && v.Is(value.Bool):
		return value.OfBool(!v.IsTrue())
	}
	return v
}

// functionalOptions returns a call of an option's function for each part that c sets.
func (s source) functionalOptions(c gen.Call) value.Value {
	var options []value.Value
	for _, part := range s.parts {
		arg := part.argument(c, value.Param{Optional: true})
		option := value.Value{Kind: value.Call, Text: strconv.Itoa(part.option.ID)}
		switch {
		case isDefault(c, *part.param), arg.Is(value.Absent):
		case len(part.option.Params) > 0:
			option.Items = []value.Value{arg}
			options = append(options, option)
		case arg.IsTrue(): // an option without a parameter is a switch
			options = append(options, option)
		}
	}
	return value.OfList(options...)
}

func (s source) optionsObject(c gen.Call, t value.Type) value.Value {
	object := value.Value{Kind: value.Object}
	for _, part := range s.parts {
		field, _ := fieldNamed(t, part.name) // the parts were made from its fields
		if item := part.argument(c, field); !item.Is(value.Absent) {
			object = object.WithField(part.name, item)
		}
	}
	return object
}
