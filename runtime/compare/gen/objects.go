package gen

// This file makes objects. An object in an input is the call that makes it, so each side makes its own, in the way
// that its users do. The search of a constructor, a factory or a method leaves some of its calls in a stock, from
// which later searches take their receivers and arguments. Such a call is then mutated as in its own search.

import (
	"slices"
	"strconv"

	"vouch/runtime/compare/value"
)

// IsShort reports whether a call is short enough to be kept as an object. Callbacks take many words.
func (c Call) IsShort() bool {
	const maxLength, maxWithCallbacks = 200, 1500
	length := len(c.String())
	return length <= maxLength || length <= maxWithCallbacks && c.Contains(isCallback)
}

// A Stock holds the objects that both sides are known to make. The zero Stock is empty.
type Stock struct {
	classes []string // in the order in which they were first made
	objects map[string][]value.Value
	makers  map[string]*Domain // by the ID of their callable
	// steps holds, for each class, calls of the methods that return a new object of it.
	steps map[string][]Call
}

// Add keeps calls of a domain, which has learned, as objects of a class.
func (s *Stock) Add(class string, maker *Domain, objects []value.Value) {
	if s.objects == nil {
		s.objects = map[string][]value.Value{}
		s.makers = map[string]*Domain{}
		s.steps = map[string][]Call{}
	}
	if !s.Has(class) && len(objects) > 0 {
		s.classes = append(s.classes, class)
	}
	s.makers[strconv.Itoa(maker.Callable.ID)] = maker
	for _, v := range objects {
		if !containsValue(s.objects[class], v) {
			s.objects[class] = append(s.objects[class], v)
		}
	}
}

// AddSteps keeps calls of a bound method that returns a new object of its
// class, in place of any earlier ones. Its domain must have been added.
func (s *Stock) AddSteps(class string, calls []Call) {
	isKnown := func(step Call) bool { return step.Callable == calls[0].Callable }
	s.steps[class] = append(slices.DeleteFunc(s.steps[class], isKnown), calls...)
}

// Has reports whether there is an object of a class.
func (s *Stock) Has(class string) bool {
	return len(s.objects[class]) > 0
}

// Of returns the objects of a class.
func (s *Stock) Of(class string) []value.Value {
	return s.objects[class]
}

// someOf returns a few objects of each of some classes. The first few are of as many classes as there are.
func (s *Stock) someOf(classes []string) []value.Value {
	const few = 4
	var all []value.Value
	for i := range few {
		for _, class := range classes {
			if objects := s.objects[class]; i < len(objects) {
				all = append(all, objects[i])
			}
		}
	}
	return all
}

// supply returns a type with the objects that it can take: its own, and those of its subtypes.
// One of which nothing is known is offered some of each class.
func (s *Stock) supply(t value.Type) value.Type {
	if t.Kind != value.Call {
		return t
	}
	var subtypes []string
	for _, subtype := range t.Items {
		subtypes = append(subtypes, subtype.Name)
	}
	t.Values = slices.Concat(s.someOf(subtypes), withDefaultOften(s.objects[t.Name]))
	if len(t.Values) == 0 && !t.Sealed {
		t.Values = s.someOf(s.classes)
	}
	return t
}

// isDefault reports whether an object is made without arguments.
func isDefault(object value.Value) bool {
	return every(object.Items, func(arg value.Value) bool { return arg.Is(value.Absent) })
}

// withDefaultOften repeats among objects the one that is made without arguments, which is what most users have.
func withDefaultOften(objects []value.Value) []value.Value {
	const othersPerDefault = 3
	i := slices.IndexFunc(objects, isDefault)
	if i < 0 {
		return objects
	}
	var all []value.Value
	for others := range slices.Chunk(objects, othersPerDefault) {
		all = append(append(all, objects[i]), others...)
	}
	return all
}

// defaultLike returns the object that is made without arguments, of the class that holds another.
func (s *Stock) defaultLike(object value.Value) (value.Value, bool) {
	isByOneCall := func(known value.Value) bool { return known.Text == object.Text }
	for _, class := range s.classes {
		objects := s.objects[class]
		if i := slices.IndexFunc(objects, isDefault); i >= 0 && slices.ContainsFunc(objects, isByOneCall) {
			return objects[i], true
		}
	}
	return value.Value{}, false
}

// makerOf returns the domain in which a call's arguments are mutated, or nil.
func (s *Stock) makerOf(call value.Value) *Domain {
	if s == nil || !call.Is(value.Call) {
		return nil
	}
	if d := s.makers[call.Text]; d != nil && len(d.shapes) == len(call.Items) {
		return d
	}
	return nil
}

// isTooSlow reports whether v is a call as large as one that its own search has found slow.
func (s *Stock) isTooSlow(v value.Value) bool {
	maker := s.makerOf(v)
	return maker != nil && maker.isTooSlow(Call{Args: v.Items})
}

// lacksArgument reports whether v is a call without an argument that it needs.
func (s *Stock) lacksArgument(v value.Value) bool {
	maker := s.makerOf(v)
	for i := 0; maker != nil && i < len(v.Items); i++ {
		if v.Items[i].Is(value.Absent) && !maker.Callable.Params[i].Optional {
			return true
		}
	}
	return false
}

// withChain makes a bound call's receiver the result of several more methods, as in a.push(1).pop().push(1).
// That is to an immutable object what a sequence is to one that changes. It returns any other input as it is.
func (g *Generator) withChain(in Input) Input {
	const maxSteps = 5
	m := g.mutator
	stock := m.materials.stock
	if len(in.Calls) != 1 {
		return in
	}
	c := in.Calls[0]
	steps := stock.steps[c.Callable.Class]
	if c.Callable.Member == nil || len(steps) == 0 || !m.chance(chanceChain) {
		return in
	}
	shared := sharedValues{byKind: map[value.Kind][]value.Value{}, limit: 1 + m.IntN(3)}
	receiver := in.At(0).On
	if m.chance(chanceOtherObject) || chainLength(receiver) > maxSteps {
		receiver = pick(m, stock.objects[c.Callable.Class])
	}
	onReceiver := func(d *Domain, call Call) Call {
		call = shared.applyTo(m, d, call)
		call.Args[len(call.Args)-1] = receiver
		return call
	}
	for range 1 + m.IntN(maxSteps) {
		step := pick(m, steps)
		receiver = onReceiver(stock.makers[strconv.Itoa(step.Callable.ID)], step).AsValue()
	}
	return Sequence(onReceiver(g.domains.Of(c.Callable), c))
}

func chainLength(object value.Value) int {
	length := 0
	for ; object.Is(value.Call); length++ {
		object, _, _ = object.Receiver()
	}
	return length
}

// AfterCalls returns a call's receiver once that call, and then those of others, have been made on it.
func AfterCalls(calls ...Call) value.Value {
	object := calls[0].Unbound().On
	for _, c := range calls {
		c = c.Unbound()
		c.On = value.Value{}
		object = c.AsValue().WithField(value.After, object)
	}
	return object
}

// object changes one argument of the call that makes an object.
func (m *mutator) object(v value.Value, s *shape) value.Value {
	d := s.stock.makerOf(v)
	if d == nil || len(v.Items) == 0 || m.chance(chanceOtherObject) {
		return pick(m, s.samples)
	}
	v.Items = slices.Clone(v.Items)
	d.mutateArgument(m, v.Items)
	return v
}
