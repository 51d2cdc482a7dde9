package match

// This file turns a call of the original into one of the other side, by a binding.

import (
	"cmp"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"
	"time"

	"vouch/runtime/compare/gen"
	"vouch/runtime/compare/value"
)

// An application is the use of a binding on one call.
type application struct {
	Binding
	call gen.Call
	// doubt, if set, says how an argument rests on a guess.
	doubt string
	// lacksObject says that the other side has no way to make an object among the arguments.
	lacksObject bool
}

// Apply returns the other's call for c, which must not be bound, or false if c has an argument that the
// binding cannot pass on. If one of the other's arguments rests on a guess, the doubt says so.
func (b Binding) Apply(c gen.Call) (theirs gen.Call, doubt string, ok bool) {
	for i, isTaken := range b.takes {
		if !isDefault(c, i) && (!isTaken || !b.passesOn(i, c.Args[i])) {
			return gen.Call{}, "", false
		}
	}
	a := &application{Binding: b, call: c, doubt: b.doubtOfOmission()}
	theirs = gen.Call{Callable: b.To, On: a.argument(b.receiver, value.Param{})}
	for j, s := range b.sources {
		var arg value.Value
		// An option is given only if it departs from the original's default.
		if b.To.OptionFor(j) == nil || !s.isUnset(c) {
			arg = a.argument(s, b.To.Params[j])
		}
		theirs.Args = append(theirs.Args, arg)
	}
	return theirs, a.doubt, !a.lacksObject
}

// doubtOfOmission says so if a binding fills only some fields of a record with the original's required arguments,
// and has no place for another that has no default. That may belong in one of the fields that are left zero.
func (b Binding) doubtOfOmission() string {
	_, j, ok := b.gathered()
	if !ok || len(b.sources[j].parts) >= len(b.To.Params[j].Type.NonNull().Fields) {
		return ""
	}
	for i, p := range b.from.Params {
		if b.from.Lenient && !b.takes[i] && p.Default.Is(value.Absent) {
			return fmt.Sprintf("without %s, for which the other's %s may have a field", p.Name, b.To.Params[j].Name)
		}
	}
	return ""
}

// isDefault reports whether c gives its i'th parameter nothing but its default.
func isDefault(c gen.Call, i int) bool {
	arg := c.Args[i]
	p := c.Callable.Params[i]
	isOmitted := arg.Is(value.Absent) || p.Variadic && arg.Len() == 0
	return isOmitted || arg.Kind == p.Default.Kind && value.Equal(arg, p.Default)
}

// isUnset reports whether a source is made only of parameters that c leaves at their defaults.
func (s source) isUnset(c gen.Call) bool {
	isSet := func(part source) bool { return !part.isUnset(c) }
	return (s.param == nil || isDefault(c, *s.param)) && !slices.ContainsFunc(s.parts, isSet)
}

// argument returns the value for the other's parameter p.
func (a *application) argument(s source, p value.Param) value.Value {
	switch {
	case s.isReceiver:
		return a.translated(a.call.On)
	case s.items != nil:
		return a.trailingArguments(s, p)
	case s.isKeywords:
		return a.keywordMap(s, p.Type)
	case s.parts != nil:
		return a.optionsObject(s, p.Type)
	case s.param != nil:
		return a.passedOn(s, p)
	case p.Type.Kind == value.Writer:
		return value.Value{Kind: value.Writer}
	}
	return value.Value{}
}

// passedOn returns the value for p that comes from one of the original's parameters.
func (a *application) passedOn(s source, p value.Param) value.Value {
	v := a.call.Args[*s.param]
	declared := a.call.Callable.Params[*s.param]
	if s.field != "" {
		v = v.Field(s.field)
		declared = fieldNamed(declared.Type, s.field) // an undeclared field has no default
	}
	if s.doubt != "" && !s.isUnset(a.call) {
		a.doubt = s.doubt
	}
	// An omitted argument stays so if p has a default of its own, which is then put to the test.
	if v.Is(value.Absent) && !p.Optional {
		v = declared.Default
	}
	meansNotGiven := v.Is(value.Null) && declared.Default.Is(value.Null) && !p.Optional
	meansNoLimit := v.Is(value.Float) && math.IsInf(v.Float, 0) && s.isUnset(a.call) && p.Type.Kind == value.Int
	switch {
	case v.Is(value.Opaque, value.Absent), meansNotGiven, meansNoLimit:
		// The other side gets its zero value. That is how its users leave out a field, but not a parameter.
		if !p.Optional && s.field == "" && (v.Is(value.Opaque) || hasNoNull(p.Type)) {
			a.doubt = fmt.Sprintf("without %s, for which the other is given its zero value", declared.Name)
		}
		return value.Value{}
	case s.isNegated && v.Is(value.Bool):
		return value.OfBool(!v.IsTrue())
	case v.Is(value.Callback) && v.Name != "" && p.Type.Returns != nil:
		return asOrder(v, p.Type.Returns.Kind)
	}
	return a.converted(p, declared, a.translated(v))
}

func hasNoNull(t value.Type) bool {
	kinds := []value.Kind{value.Bool, value.Int, value.Char, value.Float, value.String, value.Enum}
	return slices.Contains(kinds, t.Kind)
}

// asOrder returns a comparator that has the kind of result which a side expects.
func asOrder(callback value.Value, result value.Kind) value.Value {
	switch result {
	case value.Bool:
		callback.Name = value.Less
	case value.Int, value.Float:
		callback.Name = value.Comparator
	}
	return callback
}

// units are those that the name of a number may end with.
var units = []struct {
	suffix *regexp.Regexp
	unit   time.Duration
}{
	{regexp.MustCompile(`(^ms|_ms|Ms|(?i:millis(econds)?))$`), time.Millisecond},
	{regexp.MustCompile(`(_s|(?i:sec(ond)?s?))$`), time.Second},
	{regexp.MustCompile(`(?i)(minute|min)s$`), time.Minute},
	{regexp.MustCompile(`(?i)hours$`), time.Hour},
	{regexp.MustCompile(`(?i)days$`), 24 * time.Hour},
}

// converted turns a duration into a number or back, a UUID into its bytes, a stub into its
// one callback, and an empty default into a list, if that is what the other side takes.
func (a *application) converted(p, declared value.Param, v value.Value) value.Value {
	kind := p.Type.NonNull().Kind
	switch {
	case kind == value.Duration && v.IsNumber():
		// Beyond this, a Duration would overflow. The driver refuses the number.
		const maxNanoseconds = 1 << 62
		if n := v.Number() * a.unitOf(declared.Name); -maxNanoseconds < n && n < maxNanoseconds {
			return value.OfDuration(time.Duration(n).Round(time.Microsecond))
		}
	case kind == value.Function && declared.Type.NonNull().IsStub && len(v.Items) == 1 && v.Is(value.Object):
		return v.Items[0]
	case isEmptyText(v) && isEmptyText(declared.Default) && isListOfTexts(p.Type):
		return value.OfList()
	case v.Is(value.Set) && v.Len() > 1 && kind == value.List && declared.Type.NonNull().Kind == value.List:
		a.doubt = "with a set for " + declared.Name + ", whose order is not fixed"
	case kind == value.Bytes && v.Is(value.UUID):
		return v.AsBytes()
	case (kind == value.Int || kind == value.Float) && v.Is(value.Duration):
		return value.OfFloat(v.Number() / a.unitOf(p.Name))
	}
	return v
}

// unitOf returns the nanoseconds in the unit of a number with a name.
func (a *application) unitOf(name string) float64 {
	for _, u := range units {
		if u.suffix.MatchString(name) {
			return float64(u.unit)
		}
	}
	a.doubt = "with " + name + " taken to be in seconds"
	return float64(time.Second)
}

// translated returns a value in the other's terms: with its names, and with objects that its own calls make.
func (a *application) translated(v value.Value) value.Value {
	if v.Is(value.Call) {
		return a.translatedCall(v)
	}
	if to, ok := a.names.Values[v.Text]; ok && v.Is(value.String, value.Enum) {
		return value.OfString(to)
	}
	isCall := func(part value.Value) bool { return part.Is(value.Call) }
	if v.Is(value.Enum) || len(a.names.Fields)+len(a.names.Values) == 0 && !v.Contains(isCall) {
		return v
	}
	v.Keys = slices.Clone(v.Keys)
	for i, key := range v.Keys {
		if to, ok := a.names.Fields[key.Text]; ok {
			v.Keys[i] = value.OfString(to)
		}
	}
	v.Items = slices.Clone(v.Items)
	for i, item := range v.Items {
		v.Items[i] = a.translated(item)
	}
	return v
}

// translatedCall returns the other's call that makes an object, by the first binding whose types suit the arguments.
func (a *application) translatedCall(v value.Value) value.Value {
	_, key, _ := v.Receiver()
	c := gen.CallOf(v, a.pairer.Original)
	var found gen.Call
	for _, b := range a.pairer.bindings[c.Callable] {
		theirs, doubt, ok := b.Apply(c)
		if ok && (found.Callable == nil || !found.SuitsTypes() && theirs.SuitsTypes()) {
			found = theirs
			a.doubt = cmp.Or(a.doubt, doubt)
		}
	}
	switch {
	case found.Callable == nil, key == value.After && found.On.Is(value.Absent):
		a.lacksObject = true
		return v
	case key == value.After:
		return gen.AfterCalls(found)
	}
	return found.AsValue()
}

// trailingArguments returns the values of a variadic parameter, without those at the end that are not given.
func (a *application) trailingArguments(s source, p value.Param) value.Value {
	items := s.items
	isLeftOut := func(item source) bool {
		return item.isUnset(a.call) && (item.param == nil || a.call.Args[*item.param].Is(value.Absent, value.Null))
	}
	for len(items) > 0 && isLeftOut(items[len(items)-1]) {
		items = items[:len(items)-1]
	}
	var values []value.Value
	var names []string
	for _, item := range items {
		values = append(values, a.argument(item, value.Param{Name: p.Name, Type: p.Type.Item(0)}))
		if item.param != nil && item.name == "" && a.call.Callable.Params[*item.param].Optional {
			names = append(names, a.call.Callable.Params[*item.param].Name)
		}
	}
	if names != nil {
		a.doubt = fmt.Sprintf("with %s passed in order as the other's %s", strings.Join(names, " and "), p.Name)
	}
	return value.OfList(values...)
}

func (a *application) optionsObject(s source, t value.Type) value.Value {
	object := value.Value{Kind: value.Object}
	doubt := a.doubt
	for _, part := range s.parts {
		field := fieldNamed(t, part.name) // the parts were made from its fields
		if item := a.passedOn(part, field); !item.Is(value.Absent) {
			object = object.WithField(part.name, item)
			doubt = a.doubt
		}
		a.doubt = doubt // a field that is left out needs no guess
	}
	return object
}
