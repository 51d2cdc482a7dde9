package match

// This file works out what values a parameter is given, from what both sides declare.

import (
	"fmt"
	"regexp"
	"slices"

	"vouch/runtime/compare/gen"
	"vouch/runtime/compare/protocol"
	"vouch/runtime/compare/value"
)

// domain returns what both sides say of a subject's parameters. One that the other side does not take becomes optional.
func (p *Pairer) domain(s *Subject) *gen.Domain {
	c := s.Callable
	d := &gen.Domain{Callable: c}
	bindings := p.bindings[c]
	for i, param := range c.Params {
		isTaken := slices.ContainsFunc(bindings, func(b Binding) bool { return b.takes[i] })
		isSupplied := param.Type.Kind == value.Ambient
		if !isTaken {
			c.Params[i].Optional = true
		}
		// A port need not let its callers replace a default callback.
		isSpare := param.Unused || protocol.IsRepeat(param) || param.Type.NonNull().Kind == value.Function
		if !isTaken && !isSupplied && !isSpare {
			s.addCaveat(s.untakenCaveat(param))
		}
		t := p.typeOf(c, i)
		isFrozen := !isTaken || isSupplied || t.NonNull().Kind == value.Function && t.NonNull().Returns == nil
		d.Params = append(d.Params, gen.Param{
			Type:        t,
			IsFrozen:    isFrozen,
			IsCharacter: isCharacter(param, i, bindings),
		})
	}
	if slices.ContainsFunc(bindings, Binding.hasEmptyKeywords) {
		s.addCaveat(fmt.Sprintf("%s is compared without keyword arguments, since no test, example or case has any", c))
	}
	if c.IsMember() && !c.Stateless && c.Shared == nil {
		d.Callable = c.Bound()
		d.Params = append(d.Params, gen.Param{Type: objectOf(p.classOf(c))})
	}
	return d
}

// objectOf returns the type of the objects of a class, which are made by calls. Its Items are the subtypes.
func objectOf(c *class) value.Type {
	t := value.Type{Kind: value.Call, Name: c.name, Sealed: true}
	for _, subtype := range c.subtypes {
		t.Items = append(t.Items, value.Type{Kind: value.Call, Name: subtype.name, Sealed: true})
	}
	return t
}

// typeOf returns the type of the i'th parameter: the original's, completed by the other's.
// An untyped one that overloads take in several forms gets the union of those.
func (p *Pairer) typeOf(c *protocol.Callable, i int) value.Type {
	forms := formsOf(c, i, p.bindings[c])
	if forms == nil || takesOwnClass(c) {
		return p.typeUnder(c, i, p.bindings[c])
	}
	union := value.Type{Kind: value.Union, Name: gen.OverloadsType}
	for _, b := range forms {
		union.Items = append(union.Items, p.typeUnder(c, i, []Binding{b}))
	}
	return union
}

// typeUnder returns the type of the i'th parameter, completed by those that some bindings have for it.
func (p *Pairer) typeUnder(c *protocol.Callable, i int, bindings []Binding) value.Type {
	param := c.Params[i]
	t := param.Type.Map(func(t value.Type) value.Type { return madeType(t, p.classNamed(bareType(t.Name))) })
	if takesOwnClass(c) && (!t.IsKnown() || t.Kind == value.Union || t.Kind == value.Opaque) {
		return objectOf(p.classOf(c))
	}
	for _, b := range slices.Backward(bindings) {
		theirs := b.typeFor(i).Map(func(t value.Type) value.Type { return madeType(t, p.classKnownAs(t.Name)) })
		isCalledBy := p.Words.keys[value.Fold(theirs.NonNull().Method)]
		if t.NonNull().IsStub || !t.IsKnown() && isCalledBy {
			theirs = theirs.AsStub()
		}
		// An empty text is a usual default for any sequence.
		if isEmptyText(param.Default) && isListOfTexts(theirs) {
			t = theirs
		}
		if !hasKnownItems(t) {
			theirs = theirs.Map(func(t value.Type) value.Type { return p.Words.asExpected(t, param) })
		}
		t = withDatesOf(t.CompletedBy(theirs.WithSpellings(p.Words.spellings)), theirs)
	}
	return t.Map(func(t value.Type) value.Type { return p.Words.named(t, param) })
}

func isEmptyText(v value.Value) bool {
	return v.Is(value.String) && v.Text == ""
}

func isListOfTexts(t value.Type) bool {
	return t.Kind == value.List && t.Item(0).Kind == value.String
}

// hasKnownItems reports whether a type is known, and so are the items of a list.
func hasKnownItems(t value.Type) bool {
	return t.IsKnown() && (t.Kind != value.List || t.Item(0).IsKnown())
}

// madeType returns the type of calls that make an object, if one of the sides has no other way to get one.
// The class is nil if the type is not known as one, as an interface is not.
func madeType(t value.Type, class *class) value.Type {
	switch {
	case t.Kind != value.Object, t.IsStub:
		return t
	case class != nil && (class.isSealed || class.subtypes != nil):
		return objectOf(class)
	case t.Sealed:
		return value.Type{Kind: value.Call, Name: t.Name}
	}
	return t
}

// asExpected returns what untyped code is likely to take where the other side declares a type.
func (w Words) asExpected(t value.Type, param value.Param) value.Type {
	const maxTupleFields = 3
	isKey := func(field value.Param) bool { return w.keys[value.Fold(field.Name)] }
	switch {
	case t.IsStub:
	case t.Kind == value.Decimal && !w.hasAny("decimal", "fraction", "quantize"):
		return value.Type{Kind: value.Float}
	case t.Kind == value.Duration && !param.Default.Is(value.Duration) && !w.hasAny("timedelta", "totalseconds"):
		return value.Type{Kind: value.Int}
	case t.Kind == value.Date && t.Name == "" && !w.hasAny("hour", "tzinfo", "astimezone", "gettime", "totalseconds"):
		t.Name = gen.DayType
	case t.Kind == value.UUID && !w.hasAny("uuid"), t.Kind == value.Path && !w.hasAny("pathlib"),
		t.Kind == value.URL && !w.hasAny("searchparams", "pathname"):
		return value.Type{Kind: value.String}
	case t.Kind == value.Object && 1 < len(t.Fields) && len(t.Fields) <= maxTupleFields && !param.Optional &&
		!slices.ContainsFunc(t.Fields, isKey):
		// Code that names none of a small record's fields takes it apart by position.
		tuple := value.Type{Kind: value.Tuple}
		for _, field := range t.Fields {
			tuple.Items = append(tuple.Items, field.Type)
		}
		return tuple
	}
	return t
}

// withDatesOf narrows the dates in a type to those that the other side's type can hold too.
func withDatesOf(t, theirs value.Type) value.Type {
	for _, other := range theirs.All() {
		if other.Kind == value.Date && other.Name != "" {
			return t.Map(func(t value.Type) value.Type {
				if t.Kind == value.Date && (t.Name == "" || other.Name == gen.DayType) {
					t.Name = other.Name
				}
				return t
			})
		}
	}
	return t
}

var (
	comparatorName = regexp.MustCompile(`(?i)cmp|compar`)
	lessName       = regexp.MustCompile(`(?i)^(is_?)?(less|before)`)
)

// named marks a callback that has to order its arguments consistently, and a time that may have
// no offset. Code that looks at the offset may refuse a time that the other side would be given as UTC.
func (w Words) named(t value.Type, param value.Param) value.Type {
	const pair = 2
	switch {
	case t.Kind == value.Date && t.Name == "" && w.hasAny("datetime") && !w.hasAny("tzinfo", "utcoffset"):
		t.Name = gen.AnyTimeType
	case t.Kind != value.Function || t.Returns == nil || len(t.Items) != pair:
	case lessName.MatchString(param.Name):
		t.Name = value.Less
	case t.Returns.Kind != value.Bool && comparatorName.MatchString(param.Name+t.Name):
		t.Name = value.Comparator
	}
	return t
}

// isCharacter reports whether the i'th parameter defaults to one character, and the other side takes no more.
func isCharacter(param value.Param, i int, bindings []Binding) bool {
	takesMore := func(b Binding) bool { return b.takes[i] && b.typeFor(i).Kind != value.Char }
	return param.Default.Is(value.String) && param.Default.Len() == 1 && !slices.ContainsFunc(bindings, takesMore)
}
