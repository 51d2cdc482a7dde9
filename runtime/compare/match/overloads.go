package match

// This file deals with an untyped parameter that the other side takes in several forms, each in an overload
// of its own: stringify(name, value) and stringify(cookie), where the original asks what it has been given.

import (
	"slices"

	"vouch/runtime/compare/gen"
	"vouch/runtime/compare/protocol"
	"vouch/runtime/compare/value"
)

// A form is a group of kinds that overloads tell apart, and that no driver takes for one another.
type form int

const (
	// unclearForm is that of anything else, such as a date, which a driver may also make of a text.
	unclearForm form = iota
	textForm
	numberForm
	flagForm
	listForm
	recordForm
)

func formOf(kind value.Kind) form {
	switch kind {
	case value.String:
		return textForm
	case value.Int, value.Float:
		return numberForm
	case value.Bool:
		return flagForm
	case value.List, value.Set, value.Tuple:
		return listForm
	case value.Map, value.Object:
		return recordForm
	}
	return unclearForm
}

// formFor returns the form in which a binding takes the original's i'th parameter.
func (b Binding) formFor(i int) form {
	return formOf(b.typeFor(i).NonNull().Kind)
}

// suits reports whether the other's type for a call's i'th argument may hold it.
func (b Binding) suits(c gen.Call, i int) bool {
	given := formOf(c.Args[i].Kind)
	taken := b.formFor(i)
	return given == unclearForm || taken == unclearForm || given == taken
}

func (b Binding) suitsAll(c gen.Call) bool {
	for i := range c.Args {
		if !b.suits(c, i) {
			return false
		}
	}
	return true
}

// hasOverloads reports whether some bindings lead to more than one callable.
func hasOverloads(bindings []Binding) bool {
	return slices.ContainsFunc(bindings, func(b Binding) bool { return b.To != bindings[0].To })
}

// BindingsInOrder is BindingsOf, with those overloads first whose types suit the call's arguments.
func (s *Subject) BindingsInOrder(c gen.Call) []Binding {
	bindings := s.BindingsOf(c)
	if !hasOverloads(bindings) {
		return bindings
	}
	var suited, others []Binding
	for _, b := range bindings {
		if b.suitsAll(c.Unbound()) {
			suited = append(suited, b)
		} else {
			others = append(others, b)
		}
	}
	return append(suited, others...)
}

// formsOf returns a binding for each form in which overloads take an untyped parameter, or nil unless there are
// several. The first is the usual form: that of the overload which takes most.
func formsOf(c *protocol.Callable, i int, bindings []Binding) []Binding {
	if c.Params[i].Type.IsKnown() || !hasOverloads(bindings) {
		return nil
	}
	var found []Binding
	for _, b := range slices.Backward(bindings) {
		isAlike := func(other Binding) bool {
			// Binding by name and by position may disagree on which parameter of one overload is meant.
			isRearranged := other.To == b.To && other.isGathering() == b.isGathering()
			return isRearranged || other.formFor(i) == b.formFor(i)
		}
		isNew := b.formFor(i) != unclearForm && !slices.ContainsFunc(found, isAlike)
		// A type that has no clear form is the usual one all the same.
		if isNew || found == nil && b.typeFor(i).IsKnown() {
			found = append(found, b)
		}
	}
	if len(found) < 2 {
		return nil
	}
	return found
}

// GuessedForm names an argument of a call that has its form only because an overload takes that, or returns "".
// The original need not be meant for it: a port may add overloads for the convenience of its users.
func (s *Subject) GuessedForm(c gen.Call) string {
	c = c.Unbound()
	for i, arg := range c.Args {
		for n, b := range formsOf(c.Callable, i, s.BindingsOf(c)) {
			if n > 0 && b.formFor(i) == formOf(arg.Kind) {
				return "with " + c.Callable.Params[i].Name + " as another overload takes it"
			}
		}
	}
	return ""
}

// MixesOverloads reports whether a call has the first argument of one overload and a later one of another, such as
// a cookie and then a value. It is false if calls of the former cannot be made, since it lacks a required parameter.
func (s *Subject) MixesOverloads(c gen.Call) bool {
	c = c.Unbound()
	bindings := s.BindingsOf(c)
	takesAll := func(b Binding) bool {
		_, _, ok := b.Apply(c)
		return ok && b.suitsAll(c)
	}
	if slices.ContainsFunc(bindings, takesAll) {
		return false
	}
	for i := range c.Args {
		if formsOf(c.Callable, i, bindings) != nil {
			isOfForm := func(b Binding) bool { return b.takes[i] && b.suits(c, i) && b.takesAllButOptional() }
			return slices.ContainsFunc(bindings, isOfForm)
		}
	}
	return false
}

// OmitsForAnotherForm reports whether a call leaves out an argument that may be optional only because the
// overload for another form of an earlier one does without it. A cookie needs no value beside it, but a name does.
func (s *Subject) OmitsForAnotherForm(c gen.Call) bool {
	c = c.Unbound()
	bindings := s.BindingsOf(c)
	for i := range c.Args {
		if formsOf(c.Callable, i, bindings) == nil {
			continue
		}
		for later := i + 1; later < len(c.Args); later++ {
			isOmitted := c.Args[later].Is(value.Absent) && c.Callable.Params[later].Default.Is(value.Absent)
			isWithout := func(b Binding) bool { return !b.takes[later] && !b.suits(c, i) }
			if isOmitted && c.Callable.Lenient && slices.ContainsFunc(bindings, isWithout) {
				return true
			}
		}
	}
	return false
}

func (b Binding) takesAllButOptional() bool {
	for i, p := range b.from.Params {
		if !p.Optional && !b.takes[i] {
			return false
		}
	}
	return true
}

// gathered returns the original's first parameter that is required, and that
// a binding puts into an object. It also returns the other's parameter for that object.
func (b Binding) gathered() (i, j int, ok bool) {
	for j, s := range b.sources {
		for _, part := range s.parts {
			if part.field == "" && !b.from.Params[*part.param].Optional {
				return *part.param, j, true
			}
		}
	}
	return 0, 0, false
}

func (b Binding) isGathering() bool {
	_, _, ok := b.gathered()
	return ok
}

// withoutNeedlessRecords drops the bindings that put a required argument
// into a record, if another overload takes all the arguments as they are.
func withoutNeedlessRecords(bindings []Binding) []Binding {
	takesAll := func(b Binding) bool { return !b.isGathering() && !slices.Contains(b.takes, false) }
	i := slices.IndexFunc(bindings, takesAll)
	if i < 0 {
		return bindings
	}
	plain := bindings[i].To
	return slices.DeleteFunc(bindings, func(b Binding) bool { return b.isGathering() && b.To != plain })
}

// mayBeWholeRecord reports whether an untyped parameter, which a binding puts into a record because a field has
// its name, may also be that record itself. The original's code must name several of the fields.
func (b Binding) mayBeWholeRecord() bool {
	const minFields = 2
	i, j, ok := b.gathered()
	if !ok || b.from.Params[i].Type.IsKnown() {
		return false
	}
	named := 0
	for _, field := range b.To.Params[j].Type.NonNull().Fields {
		if b.pairer.Words.keys[value.Fold(field.Name)] {
			named++
		}
	}
	return named >= minFields
}
