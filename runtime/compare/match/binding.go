package match

import (
	"iter"
	"slices"

	"vouch/runtime/compare/protocol"
	"vouch/runtime/compare/value"
)

// A Binding says how the arguments of one of the original's callables reach one overload of the other's.
type Binding struct {
	To *protocol.Callable

	pairer *Pairer
	from   *protocol.Callable
	names  Map
	guess  string // why it may be wrong
	// isGuessedPairing says that To may not be the counterpart at all, or is free to differ.
	isGuessedPairing bool

	receiver source // of To, if that is a method

	uses    []use
	sources []source // one for each of To's Params
	takes   []bool   // for each of the original's Params, whether any of it is passed on
}

// A source is where the value of one parameter comes from. The zero source gives none.
type source struct {
	param     *int   // the index of a parameter of the original's
	field     string // if set, only this field of it
	isNegated bool
	// isReceiver, in place of param, says that it is the object on which the original is called.
	isReceiver bool

	// items, in place of param, are the values of a variadic parameter.
	items []source
	// parts, in place of param, make up an options object.
	parts []source
	// isKeywords says that the parts, if there are any, are the entries of a map instead.
	isKeywords bool
	// name is that of the parameter or field that it fills, if it was found by that.
	name string
	// doubt, if set, says why it may be another parameter that belongs here.
	doubt string
}

// isWhole reports whether the source is all of the original's i'th parameter.
func (s source) isWhole(i int) bool {
	return s.param != nil && *s.param == i && s.field == ""
}

// fieldNamed returns a field of an object's type, or the zero Param.
func fieldNamed(t value.Type, name string) value.Param {
	for _, f := range t.NonNull().Fields {
		if f.Name == name {
			return f
		}
	}
	return value.Param{}
}

// A use is a place where the other side takes a parameter of the original's, or a field of one.
type use struct {
	param int
	field string
	value.Type
}

// uses returns where a source, whose value has the type t, puts each of the original's parameters.
func (s source) uses(t value.Type) []use {
	var all []use
	if s.param != nil {
		all = append(all, use{*s.param, s.field, t})
	}
	for _, item := range s.items {
		all = append(all, item.uses(t.Item(0))...)
	}
	for _, part := range s.parts {
		partType := fieldNamed(t, part.name).Type
		if s.isKeywords {
			partType = t.NonNull().Item(1)
		}
		all = append(all, part.uses(partType)...)
	}
	return all
}

// usesOf returns the places that take the original's i'th parameter or a field of it.
func (b Binding) usesOf(i int) []use {
	return slices.DeleteFunc(slices.Clone(b.uses), func(u use) bool { return u.param != i })
}

// listUses works out the uses of a binding that is complete.
func (b *Binding) listUses() {
	b.uses = b.receiver.uses(value.Type{Kind: value.Object, Name: b.To.Class, Sealed: true})
	for j, s := range b.sources {
		b.uses = append(b.uses, s.uses(b.To.Params[j].Type)...)
	}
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

// wholeArguments yields the index of each of the original's parameters that is passed on as it is, and of the other's.
func (b Binding) wholeArguments() iter.Seq2[int, int] {
	return func(yield func(int, int) bool) {
		for j, s := range b.sources {
			isWhole := s.param != nil && s.field == "" && !b.from.Params[*s.param].Variadic
			if isWhole && b.from.OptionFor(*s.param) == nil && b.To.OptionFor(j) == nil && !yield(*s.param, j) {
				return
			}
		}
	}
}

// Takes returns the other's parameter that gets the original's i'th as it is, if there is one.
func (b Binding) Takes(i int) (value.Param, bool) {
	for ours, theirs := range b.wholeArguments() {
		if ours == i {
			return b.To.Params[theirs], true
		}
	}
	return value.Param{}, false
}

// passesOn reports whether all of the i'th argument reaches the other side. Options that are taken apart may not.
func (b Binding) passesOn(i int, arg value.Value) bool {
	fields := nameSet{}
	for _, u := range b.uses {
		if u.param == i && u.field == "" {
			return true
		}
	}
	for _, u := range b.usesOf(i) {
		fields[value.Fold(u.field)] = true
	}
	isDropped := func(key value.Value) bool { return !fields[value.Fold(key.Text)] }
	return arg.Is(value.Writer) || arg.Is(value.Map, value.Object) && !slices.ContainsFunc(arg.Keys, isDropped)
}
