package gen

import (
	"fmt"
	"slices"
	"strconv"

	"vouch/runtime/compare/protocol"
	"vouch/runtime/compare/value"
)

// MaxSequence bounds the calls on one object.
const MaxSequence = 40

// A Call is one use of a callable, with one value for each of its Params.
type Call struct {
	Callable *protocol.Callable
	Args     []value.Value
	// On is the receiver of a member. If it is Absent, that is the object of the sequence that the call is in.
	On value.Value
}

// Unbound returns a call of a [protocol.Callable.Bound] member as one of the member itself.
func (c Call) Unbound() Call {
	if c.Callable.Member == nil {
		return c
	}
	last := len(c.Args) - 1
	return Call{Callable: c.Callable.Member, Args: c.Args[:last], On: c.Args[last]}
}

// IsIndependent reports whether the call needs no object from an earlier one.
func (c Call) IsIndependent() bool {
	c = c.Unbound()
	if len(c.Args) > 0 && c.Args[0].Is(value.Result) {
		return false
	}
	return !c.Callable.IsMember() || c.Callable.Stateless || c.Callable.Shared != nil || !c.On.Is(value.Absent)
}

// SuitsTypes reports whether the call has no text where a number is declared, nor the like.
func (c Call) SuitsTypes() bool {
	for i, arg := range c.Args {
		t := c.Callable.Params[i].Type.NonNull()
		isNumeric := value.Value{Kind: t.Kind}.IsNumber()
		switch {
		case arg.Is(value.Absent, value.Null) || !t.IsKnown() || t.Kind == value.Union:
		case arg.IsNumber() != isNumeric, arg.Is(value.Float) && t.Kind == value.Int:
			return false
		case arg.Is(value.String) != (t.Kind == value.String) && t.Kind != value.Enum:
			return false
		}
	}
	return true
}

// AsValue returns the argument that stands for the call's result.
func (c Call) AsValue() value.Value {
	return c.request().AsValue()
}

// CallOf is the inverse of AsValue.
func CallOf(v value.Value, api *protocol.API) Call {
	receiver, _, given := v.Receiver()
	c := Call{Callable: api.Callables[v.Index()], On: receiver}
	c.Args = make([]value.Value, len(c.Callable.Params))
	copy(c.Args, given)
	return c
}

func (c Call) request() protocol.Call {
	c = c.Unbound()
	return protocol.Call{Callable: c.Callable, Receiver: c.On, Args: c.Args}
}

// An Input is what both sides are given: calls of functions, a call that makes an object and then
// those of its members, or no calls and the world in which a program runs.
// Its methods return changed copies.
type Input struct {
	Calls []Call
	World protocol.World
}

// Sequence returns the input that makes calls in order.
func Sequence(calls ...Call) Input {
	return Input{Calls: calls}
}

// Program returns the input that runs a program.
func Program(stdin string, argv ...string) Input {
	return Input{World: protocol.ProgramInput(stdin, argv...).World}
}

// IsProgram reports whether the input runs a program.
func (in Input) IsProgram() bool {
	return len(in.Calls) == 0
}

// At returns the call at a step, unbound and with its receiver. A member that needs one and has
// none of its own is used on the object of the latest constructor, or else of the first call.
func (in Input) At(step int) Call {
	c := in.Calls[step].Unbound()
	if c.IsIndependent() || c.Callable.IsFunction() || step == 0 {
		return c
	}
	for step--; step > 0 && in.Calls[step].Callable.Role != protocol.Constructor; {
		step--
	}
	c.On = value.OfResult(step)
	return c
}

// Request returns the input as a driver takes it.
func (in Input) Request() protocol.Input {
	request := protocol.Input{World: in.World, Calls: make([]protocol.Call, len(in.Calls))}
	for step := range in.Calls {
		request.Calls[step] = in.At(step).request()
	}
	return request
}

// AsSequence returns the call of a bound member as the calls that make and change its receiver, and then its own.
// It returns any other input as it is.
func (in Input) AsSequence(api *protocol.API) Input {
	if len(in.Calls) != 1 || in.Calls[0].Callable.Member == nil {
		return in
	}
	c := in.At(0)
	calls := []Call{{Callable: c.Callable, Args: c.Args}}
	for object := c.On; object.Is(value.Call); {
		receiver, key, args := object.Receiver()
		if key == value.On {
			return in
		}
		calls = slices.Insert(calls, 0, Call{Callable: api.Callables[object.Index()], Args: args})
		object = receiver
	}
	return Sequence(calls...).InWorldOf(in)
}

func isCallback(v value.Value) bool {
	return v.Is(value.Callback)
}

// WithNumberedCallbacks returns the input with a number on each callback, by which the two sides' calls are paired.
// That of a stub's method is followed by its name.
func (in Input) WithNumberedCallbacks() Input {
	if !slices.ContainsFunc(in.Calls, func(c Call) bool { return c.Contains(isCallback) }) {
		return in
	}
	count := 0
	return in.Map(func(v value.Value) value.Value {
		if isCallback(v) {
			v.Text = strconv.Itoa(count)
			count++
		}
		for i := 0; v.Is(value.Object, value.Map) && i < len(v.Items) && every(v.Items, isCallback); i++ {
			v.Items[i].Text += " " + v.Keys[i].Text
		}
		return v
	})
}

// Prefix returns the input with no more than its first n calls.
func (in Input) Prefix(n int) Input {
	in.Calls = in.Calls[:min(n, len(in.Calls))]
	return in
}

// Last returns the last call.
func (in Input) Last() Call {
	return in.Calls[len(in.Calls)-1]
}

// WithArg returns the input with the i'th argument of one call replaced.
func (in Input) WithArg(step, i int, v value.Value) Input {
	in.Calls = slices.Clone(in.Calls)
	in.Calls[step].Args = slices.Clone(in.Calls[step].Args)
	in.Calls[step].Args[i] = v
	return in
}

// WithoutOptional returns the input without its optional arguments.
func (in Input) WithoutOptional() Input {
	for step, c := range in.Calls {
		for i := range c.Args {
			if c.Callable.Params[i].Optional {
				in = in.WithArg(step, i, value.Value{})
			}
		}
	}
	return in
}

// Map returns the input with f applied to every value in its arguments.
func (in Input) Map(f func(value.Value) value.Value) Input {
	in.Calls = slices.Clone(in.Calls)
	for step, c := range in.Calls {
		in.Calls[step].Args = value.OfList(c.Args...).Map(f).Items
	}
	return in
}

// Padded returns the input with an absent argument for each parameter that [NewCall]
// has added to a callable since its call was made.
func (in Input) Padded() Input {
	in.Calls = slices.Clone(in.Calls)
	for step, c := range in.Calls {
		in.Calls[step].Args = slices.Concat(c.Args, make([]value.Value, len(c.Callable.Params)-len(c.Args)))
	}
	return in
}

// HasTree reports whether the first call has a record that holds records.
// Such an argument can be arranged in far more ways than a flat one.
func (in Input) HasTree() bool {
	isRecord := func(v value.Value) bool { return v.Is(value.Object) }
	return in.Calls[0].Contains(func(v value.Value) bool {
		return isRecord(v) && value.OfList(v.Items...).Contains(isRecord)
	})
}

// Contains reports whether test holds for an argument, or for anything within one.
func (c Call) Contains(test func(value.Value) bool) bool {
	return slices.ContainsFunc(c.Args, func(arg value.Value) bool { return arg.Contains(test) })
}

// NewCall puts positional and named arguments on a callable's parameters. It also records on the
// callable what the call shows of it: further keywords, which parameters are optional, and which
// fields an options object has.
func NewCall(c *protocol.Callable, positional []value.Value, named value.Value) (Call, error) {
	call := Call{Callable: c, Args: make([]value.Value, len(c.Params))}
	if err := call.setPositional(positional); err != nil {
		return Call{}, err
	}
	if err := call.setNamed(named); err != nil {
		return Call{}, err
	}
	for i, arg := range call.Args {
		p := &c.Params[i]
		switch isAbsent := arg.Is(value.Absent); {
		case isAbsent && c.Lenient && i > 0:
			p.Optional = true
		case isAbsent && !p.Optional:
			return Call{}, fmt.Errorf("%s needs a value for %s", c, p.Name)
		case p.Type.Name == value.OpenObject:
			addFields(&p.Type, arg.Keys)
		}
	}
	return call, nil
}

func (c *Call) setPositional(positional []value.Value) error {
	for i, p := range c.Callable.Params {
		if p.Variadic {
			c.Args[i] = value.OfList(positional...)
			positional = nil
		} else if !p.Keyword && len(positional) > 0 {
			c.Args[i] = positional[0]
			positional = positional[1:]
		}
	}
	if len(positional) > 0 {
		return fmt.Errorf("%s is given %d arguments too many", c.Callable, len(positional))
	}
	return nil
}

func (c *Call) setNamed(named value.Value) error {
	callable := c.Callable
	for k, key := range named.Keys {
		i := slices.IndexFunc(callable.Params, func(p value.Param) bool { return value.SameName(p.Name, key.Text) })
		switch {
		case i >= 0:
			c.Args[i] = named.Items[k]
		case callable.Keywords:
			callable.Params = append(callable.Params, value.Param{Name: key.Text, Optional: true, Keyword: true})
			c.Args = append(c.Args, named.Items[k])
		default:
			return fmt.Errorf("%s has no parameter %s", callable, key.Text)
		}
	}
	return nil
}

// addFields gives the type of an options object the keys that it is used with. A function
// that only passes such an object on declares none.
func addFields(t *value.Type, keys []value.Value) {
	for _, key := range keys {
		if !slices.ContainsFunc(t.Fields, func(f value.Param) bool { return f.Name == key.Text }) {
			t.Fields = append(t.Fields, value.Param{Name: key.Text, Optional: true})
		}
	}
}
