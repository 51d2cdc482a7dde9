package compare

// This file finds the original's callables that a case names.

import (
	"cmp"
	"fmt"
	"slices"

	"vouch/runtime/compare/gen"
	"vouch/runtime/compare/match"
	"vouch/runtime/compare/protocol"
	"vouch/runtime/compare/value"
)

// soleFunction returns the name of the one function that is compared, or "" if there are several.
func soleFunction(api *protocol.API, functions []string) string {
	if wanted := match.Wanted(api, functions...); len(wanted) == 1 {
		return wanted[0].Name
	}
	return ""
}

// bind returns the case as an input of the original's. A call that names no function is of the one with defaultName.
func (c Case) bind(api *protocol.API, defaultName string) (gen.Input, error) {
	if c.IsProgram() {
		return *c.program, nil
	}
	var in gen.Input
	var maker *protocol.Callable // of the object that later calls may be on
	for _, step := range c.calls {
		step.name = cmp.Or(step.name, defaultName)
		source := maker
		if step.on.Is(value.Result) {
			n := step.on.Index()
			if n < 0 || n >= len(in.Calls) {
				return gen.Input{}, fmt.Errorf(`"on" names the result %d, but that is no earlier call`, n)
			}
			source = in.Calls[n].Callable
		}
		call, err := step.bind(api, source)
		if err != nil {
			return gen.Input{}, err
		}
		if call.On.Is(value.Result) && call.On.Index() == 0 {
			call.On = value.Value{} // that is the sequence's own
		}
		in.Calls = append(in.Calls, call)
		if step.isNew || maker == nil {
			maker = call.Callable
		}
	}
	return in, nil
}

// bind returns a call of the first overload that takes the arguments, or else the last overload's error.
// The maker, if there is one, has made the object that it may be on.
func (n namedCall) bind(api *protocol.API, maker *protocol.Callable) (gen.Call, error) {
	n, err := n.withBoundArguments(api)
	if err != nil {
		return gen.Call{}, err
	}
	if n.on.Is(value.Call) {
		maker = api.Callables[n.on.Index()]
	}
	err = fmt.Errorf("the original has no %q", n.name)
	var first gen.Call
	for _, c := range n.candidates(api, maker) {
		var call gen.Call
		if call, err = gen.NewCall(c, n.positional, n.named); err != nil {
			continue
		}
		call.On = n.on
		if call.SuitsTypes() {
			return call, nil
		}
		if first.Callable == nil {
			first = call
		}
	}
	if first.Callable != nil {
		return first, nil
	}
	return gen.Call{}, err
}

// candidates returns the first of these that has the call's name: the members
// of the maker's object, the functions, the constructors, and any other members.
func (n namedCall) candidates(api *protocol.API, maker *protocol.Callable) []*protocol.Callable {
	isConstructor := func(c *protocol.Callable) bool {
		return c.Role == protocol.Constructor && (value.SameName(c.Class, n.name) || c.IsNamed(n.name))
	}
	isMember := func(c *protocol.Callable) bool { return c.IsMember() && c.IsNamed(n.name) }
	isOnObject := maker != nil && !slices.ContainsFunc(n.positional, isResult)
	tests := []func(*protocol.Callable) bool{
		func(c *protocol.Callable) bool { return isOnObject && isMember(c) && mayMake(maker, c.Class) },
		func(c *protocol.Callable) bool { return c.IsFunction() && c.IsNamed(n.name) && !n.on.Is(value.Call) },
		isConstructor,
		func(c *protocol.Callable) bool {
			return isMember(c) && (maker == nil || maker.Role != protocol.Constructor)
		},
	}
	if n.isNew {
		tests = []func(*protocol.Callable) bool{isConstructor}
	}
	for _, test := range tests {
		found := api.Filter(test)
		isElsewhere := func(c *protocol.Callable) bool { return c.Module != n.module }
		if own := slices.DeleteFunc(slices.Clone(found), isElsewhere); len(own) > 0 {
			return own
		}
		// A name may be both that of a class and, in another convention, of the function that makes one.
		isExact := func(c *protocol.Callable) bool { return isConstructor(c) && c.Class == n.name }
		if len(found) > 0 && found[0].Name != n.name && slices.ContainsFunc(api.Callables, isExact) {
			return api.Filter(isExact)
		}
		if len(found) > 0 {
			return found
		}
	}
	return nil
}

func mayMake(maker *protocol.Callable, class string) bool {
	return maker.Makes == class || maker.Class == class && (maker.Role == protocol.Constructor || maker.Makes == "")
}

// withBoundArguments binds the calls among the arguments, and that of the receiver.
func (n namedCall) withBoundArguments(api *protocol.API) (namedCall, error) {
	var err error
	bind := func(v value.Value) value.Value {
		if !v.Is(value.Call) || v.Index() >= 0 || err != nil {
			return v
		}
		inner, isAfter := namedCallOf(v)
		var call gen.Call
		if call, err = inner.bind(api, nil); err != nil {
			return v
		}
		if isAfter {
			return gen.AfterCalls(call)
		}
		return call.AsValue()
	}
	n.positional = value.OfList(n.positional...).Map(bind).Items
	n.named = n.named.Map(bind)
	n.on = n.on.Map(bind)
	return n, err
}

// namedCallOf returns a call that is written as a value, and whether that stands for its receiver.
func namedCallOf(v value.Value) (n namedCall, isAfter bool) {
	n = namedCall{name: v.Name, named: value.Value{Kind: value.Map}}
	for i, key := range v.Keys {
		switch key.Text {
		case value.Args:
			n.positional = v.Items[i].Items
		case value.On, value.After:
			n.on = v.Items[i]
			isAfter = key.Text == value.After
		default:
			n.named = n.named.With(key, v.Items[i])
		}
	}
	return n, isAfter
}

// asValue is the inverse of namedCallOf.
func (n namedCall) asValue() value.Value {
	v := value.Value{Kind: value.Call, Name: n.name, Keys: n.named.Keys, Items: n.named.Items}
	v = v.WithField(value.Args, value.OfList(n.positional...))
	if !n.on.Is(value.Absent) {
		v = v.WithField(value.On, n.on)
	}
	return v
}
