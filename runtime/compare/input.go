package compare

import (
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"strings"

	"vouch/runtime/compare/value"
)

// A call is one use of a callable of the original's, with one value for each of its Params.
// A program's has none, and two values: its standard input and its arguments.
type call struct {
	callable *callable
	args     []value.Value
}

// An input is what both sides are given: one call of a function or a program,
// or a constructor's and then its methods'.
type input []call

func programInput(stdin string, argv ...value.Value) input {
	return input{{args: []value.Value{value.OfString(stdin), value.OfList(argv...)}}}
}

func (in input) isProgram() bool { return in[0].callable == nil }

// withArg returns the input with one argument of one call replaced.
func (in input) withArg(step, i int, v value.Value) input {
	in = slices.Clone(in)
	in[step].args = slices.Clone(in[step].args)
	in[step].args[i] = v
	return in
}

// required returns the input without its optional arguments.
func (in input) required() input {
	for step, c := range in {
		for i := 0; c.callable != nil && i < len(c.args); i++ {
			if c.callable.Params[i].Optional {
				in = in.withArg(step, i, value.Value{})
			}
		}
	}
	return in
}

// repeats returns the numbers and strings that the input has more than once.
func (in input) repeats() (all []value.Value) {
	seen := map[string]int{}
	for _, c := range in {
		value.OfList(c.args...).Contains(func(v value.Value) bool {
			if v.Is(value.Int, value.Float, value.String) {
				if seen[v.String()]++; seen[v.String()] == 2 {
					all = append(all, v)
				}
			}
			return false
		})
	}
	return all
}

// mapped returns the input with f applied to every value in it.
func (in input) mapped(f func(value.Value) value.Value) input {
	in = slices.Clone(in)
	for i, c := range in {
		in[i].args = value.OfList(c.args...).Map(f).Items
	}
	return in
}

// replaced returns the input with v wherever it has old.
func (in input) replaced(old, v value.Value) input {
	return in.mapped(func(within value.Value) value.Value {
		if within.Kind == old.Kind && within.String() == old.String() {
			return v
		}
		return distinct(within)
	})
}

// asJavaScriptHasIt makes 1.0 an integer, since it is one there, and the other side must be given the same.
func asJavaScriptHasIt(v value.Value) value.Value {
	if v.Is(value.Float) && v.Float == math.Trunc(v.Float) && math.Abs(v.Float) < 1<<53 {
		return value.OfInt(int64(v.Float))
	}
	return v
}

// bindArgs puts positional and named arguments on c's parameters.
func bindArgs(c *callable, positional []value.Value, named value.Value) (call, error) {
	args := make([]value.Value, len(c.Params))
	for i, p := range c.Params {
		if p.Variadic {
			args[i], positional = value.OfList(positional...), nil
		} else if !p.Keyword && len(positional) > 0 {
			args[i], positional = positional[0], positional[1:]
		}
	}
	if len(positional) > 0 {
		return call{}, fmt.Errorf("%s is given %d arguments too many", c, len(positional))
	}
	for k, key := range named.Keys {
		i := slices.IndexFunc(c.Params, func(p value.Param) bool { return value.Fold(p.Name) == value.Fold(key.Text) })
		if i < 0 && c.Keywords {
			c.Params = append(c.Params, value.Param{Name: key.Text, Optional: true, Keyword: true})
			i, args = len(args), append(args, value.Value{})
		} else if i < 0 {
			return call{}, fmt.Errorf("%s has no parameter %s", c, key.Text)
		}
		args[i] = named.Items[k]
	}
	for i, p := range c.Params {
		if args[i].Is(value.Absent) && c.Lenient && i > 0 {
			c.Params[i].Optional = true
		} else if args[i].Is(value.Absent) && !p.Optional {
			return call{}, fmt.Errorf("%s needs a value for %s", c, p.Name)
		}
		// An options object that is only passed on shows its fields in use.
		for _, key := range args[i].Keys {
			if t := &c.Params[i].Type; t.Name == value.Open && !slices.ContainsFunc(t.Fields, func(f value.Param) bool { return f.Name == key.Text }) {
				t.Fields = append(t.Fields, value.Param{Name: key.Text, Optional: true})
			}
		}
	}
	return call{c, args}, nil
}

// padded gives each call a value for the keywords that were learned after it was bound.
func (in input) padded() input {
	for i, c := range in {
		if c.callable != nil {
			in[i].args = append(c.args, make([]value.Value, len(c.callable.Params)-len(c.args))...)
		}
	}
	return in
}

// split returns the arguments as they would be written.
func (c call) split() (positional []value.Value, named value.Value) {
	named.Kind = value.Map
	gap := false
	for i, arg := range c.args {
		switch p := c.callable.Params[i]; {
		case arg.Is(value.Absent):
			gap = true
		case p.Variadic:
			positional = append(positional, arg.Items...)
		case p.Keyword || gap:
			named = named.With(value.OfString(p.Name), arg)
		default:
			positional = append(positional, arg)
		}
	}
	return positional, named
}

func (c call) String() string {
	if c.callable == nil {
		if len(c.args[1].Items) > 0 {
			return fmt.Sprintf("arguments %s and input %s", c.args[1], c.args[0])
		}
		return "input " + c.args[0].String()
	}
	positional, named := c.split()
	var parts []string
	for _, arg := range positional {
		parts = append(parts, arg.String())
	}
	for i, key := range named.Keys {
		parts = append(parts, key.Text+"="+named.Items[i].String())
	}
	name := c.callable.Name
	switch c.callable.Role {
	case field:
		return name
	case constructor:
		name = c.callable.Class
	}
	return name + "(" + strings.Join(parts, ", ") + ")"
}

func (in input) String() string {
	var parts []string
	for _, c := range in {
		parts = append(parts, c.String())
	}
	return strings.Join(parts, "; ")
}

func object(pairs ...any) value.Value {
	v := value.Value{Kind: value.Map}
	for pair := range slices.Chunk(pairs, 2) {
		v = v.With(value.OfString(pair[0].(string)), pair[1].(value.Value))
	}
	return v
}

func (c call) asCase() value.Value {
	if c.callable == nil {
		return object("stdin", c.args[0], "argv", c.args[1])
	}
	positional, named := c.split()
	v := object("function", value.OfString(c.callable.String()), "args", value.OfList(positional...))
	if c.callable.Role == constructor {
		v.Keys[0] = value.OfString("new")
	} else if !c.callable.isFunction() {
		v.Items[0] = value.OfString(c.callable.Name)
	}
	if named.Len() > 0 {
		v = v.With(value.OfString("kwargs"), named)
	}
	return v
}

// asCase returns the input as a line of a file of cases.
func (in input) asCase() value.Value {
	v, rest := value.Value{Kind: value.Map}, in
	if len(in) == 1 || in[0].callable.Role == constructor {
		v, rest = in[0].asCase(), in[1:]
	}
	var calls []value.Value
	for _, c := range rest {
		calls = append(calls, c.asCase())
	}
	if calls != nil {
		v = v.With(value.OfString("calls"), value.OfList(calls...))
	}
	return v
}

// asJSON returns the input of a witness: a function's arguments, or else the whole case.
func (in input) asJSON() json.RawMessage {
	v := in.asCase()
	if !v.Field("function").Is(value.Absent) && v.Field("kwargs").Is(value.Absent) {
		v = v.Field("args")
	}
	return v.Plain()
}

// hasTree reports whether an argument is a record with records in it, which can be arranged in far more ways than a flat value.
func (in input) hasTree() bool {
	isRecord := func(v value.Value) bool { return v.Is(value.Object) }
	return value.OfList(in[0].args...).Contains(func(v value.Value) bool { return isRecord(v) && value.OfList(v.Items...).Contains(isRecord) })
}
