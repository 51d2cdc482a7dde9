package gen

// This file spells an input: for a reader, and as a line of a file of cases.

import (
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"vouch/runtime/compare/protocol"
	"vouch/runtime/compare/value"
)

// String returns the input for a reader, as in `Stack(); push(1)`. Inputs with the same text are taken to be the same.
func (in Input) String() string {
	if !in.HasWorld() {
		return in.callsText()
	}
	var parts []string
	world := in.Surroundings()
	for i, key := range world.Keys {
		parts = append(parts, key.Text+" "+world.Items[i].String())
	}
	return in.callsText() + " with " + strings.Join(parts, ", ")
}

func (in Input) callsText() string {
	switch {
	case in.IsProgram() && len(in.World.Argv) > 0 && len(in.World.Stdin) == 0:
		return "arguments " + in.argv().String()
	case in.IsProgram() && len(in.World.Argv) > 0:
		return fmt.Sprintf("arguments %s and input %s", in.argv(), in.stdin())
	case in.IsProgram():
		return "input " + in.stdin().String()
	}
	var parts []string
	for _, c := range in.Calls {
		text := c.String()
		if step := c.On.Index(); c.On.Is(value.Result) && 0 < step && step < len(parts) {
			name := "x" + strconv.Itoa(step)
			parts[step] = name + " = " + strings.TrimPrefix(parts[step], name+" = ")
			text = name + "." + text
		}
		parts = append(parts, text)
	}
	return strings.Join(parts, "; ")
}

// Source is String with options spelled as the original's users give them, such as by a builder.
func (in Input) Source(api *protocol.API) string {
	in.Calls = slices.Clone(in.Calls)
	for step, c := range in.Calls {
		in.Calls[step] = c.expanded(api)
	}
	return in.String()
}

func (c Call) expanded(api *protocol.API) Call {
	inner := func(v value.Value) value.Value {
		_, key, _ := v.Receiver()
		if !v.Is(value.Call) || key == value.After || api.Callables[v.Index()].Parts() == nil {
			return v
		}
		return CallOf(v, api).expanded(api).AsValue()
	}
	call := c.request()
	call.Receiver = call.Receiver.Map(inner)
	call.Args = value.OfList(call.Args...).Map(inner).Items
	call = call.Expanded()
	return Call{Callable: call.Callable, On: call.Receiver, Args: call.Args}
}

func (in Input) stdin() value.Value {
	return value.OfString(string(in.World.Stdin))
}

func (in Input) argv() value.Value {
	return value.OfList(texts(in.World.Argv...)...)
}

// String returns the call as it might be written, as in `pad("a", width=3)`.
func (c Call) String() string {
	if c = c.Unbound(); c.On.Is(value.Call) {
		return c.On.String() + "." + Call{Callable: c.Callable, Args: c.Args}.String()
	}
	name := c.Callable.Name
	switch c.Callable.Role {
	case protocol.Field:
		return name
	case protocol.Setter:
		return name + " = " + c.Args[0].String()
	case protocol.Constructor, protocol.Function:
		name = c.Callable.String()
	}
	positional, named := c.split()
	var parts []string
	for _, arg := range positional {
		parts = append(parts, arg.String())
	}
	for i, key := range named.Keys {
		parts = append(parts, key.Text+"="+named.Items[i].String())
	}
	return name + "(" + strings.Join(parts, ", ") + ")"
}

// split returns the arguments as they would be written. Those after one that is left out need their names.
func (c Call) split() (positional []value.Value, named value.Value) {
	named.Kind = value.Map
	isAfterGap := false
	for i, arg := range c.Args {
		switch p := c.Callable.Params[i]; {
		case arg.Is(value.Absent):
			isAfterGap = true
		case p.Variadic:
			positional = append(positional, arg.Items...)
		case p.Keyword || isAfterGap:
			named = named.WithField(p.Name, arg)
		default:
			positional = append(positional, arg)
		}
	}
	return positional, named
}

// CaseJSON returns the input as a line of a file of cases.
func (in Input) CaseJSON() json.RawMessage {
	return in.asCase().JSON()
}

// WitnessJSON returns the input as a witness shows it: a function's arguments if they are
// all positional, or else the whole case.
func (in Input) WitnessJSON() json.RawMessage {
	v := in.asCase()
	if len(v.Keys) == 2 && !v.Field("function").Is(value.Absent) {
		v = v.Field("args")
	}
	return v.Plain()
}

func (in Input) asCase() value.Value {
	v := in.callsAsCase()
	world := in.Surroundings()
	for i, key := range world.Keys {
		v = v.With(key, world.Items[i])
	}
	return v
}

func (in Input) callsAsCase() value.Value {
	if in.IsProgram() {
		return value.OfField("stdin", in.stdin()).WithField("argv", in.argv())
	}
	v := value.Value{Kind: value.Map}
	rest := in.Calls
	if len(rest) == 1 || rest[0].Callable.Role == protocol.Constructor {
		v = rest[0].asCase()
		rest = rest[1:]
	}
	if len(rest) > 0 {
		v = v.WithField("calls", value.OfList(each(Call.asCase, rest...)...))
	}
	return v
}

func (c Call) asCase() value.Value {
	c = c.Unbound()
	var v value.Value
	switch {
	case c.Callable.Role == protocol.Constructor:
		v = value.OfField("new", value.OfString(c.Callable.Class))
	case c.Callable.IsFunction() || c.Callable.Shared != nil || c.On.Is(value.Call):
		v = value.OfField("function", value.OfString(c.Callable.String()))
	default:
		v = value.OfField("function", value.OfString(c.Callable.Name))
	}
	positional, named := c.split()
	v = v.WithField("args", value.OfList(positional...))
	if named.Len() > 0 {
		v = v.WithField("kwargs", named)
	}
	if c.On.Is(value.Call, value.Result) {
		v = v.WithField("on", c.On)
	}
	return v
}
