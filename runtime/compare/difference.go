package compare

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"vouch/runtime/compare/value"
	"vouch/runtime/record"
)

// A difference is the first thing in which the two sides' results part.
type difference struct {
	step            int // the call at which they do
	original, other value.Value
	text            string
	minor           bool // worth a caveat whatever the input
}

func said(v value.Value) string { return record.Line(v.String(), 300) }

func errorValue(text string) value.Value { return object("error", value.OfString(text)) }

// told returns an outcome as a value and in words.
func (o outcome) told() (value.Value, string) {
	if o.Error != "" {
		return errorValue(o.Error), "fails (" + record.Line(o.Error, 200) + ")"
	}
	if text := said(o.Value); o.Multiple {
		return o.Value, "gives (" + strings.TrimSuffix(text[1:], "]") + ")"
	}
	return o.Value, "gives " + said(o.Value)
}

func differ(step int, a value.Value, aText string, b value.Value, bText string) *difference {
	return &difference{step: step, original: a, other: b, text: "the original " + aText + ", the other " + bText}
}

// differs compares the original's result, which has no accident in it, with the other's.
func (x *comparison) differs(in input, bindings []binding, a, b result) *difference {
	if in.isProgram() {
		return programDiffers(a, b)
	}
	if b.fault != "" {
		av, at := a.outcomes[len(a.outcomes)-1].told()
		return differ(len(a.outcomes)-1, av, at, errorValue(b.fault), strings.TrimPrefix(b.fault, "it "))
	}
	var minor *difference
	for step := range min(len(a.outcomes), len(b.outcomes)) {
		if d := x.callDiffers(in[step], bindings[step], a.outcomes[step], b.outcomes[step]); d != nil {
			if d.step = step; !d.minor {
				return d
			}
			minor = d
		}
	}
	// What is printed on the way to an error is a matter of style.
	if !sameOutput(a.printed, b.printed) && !slices.ContainsFunc(a.outcomes, func(o outcome) bool { return o.Error != "" }) {
		av, bv := value.OfString(a.printed), value.OfString(b.printed)
		return differ(len(in)-1, object("stdout", av), "prints "+said(av), object("stdout", bv), "prints "+said(bv))
	}
	return minor
}

// readings returns what a result may stand for. Go's (v, ok) is v or nothing, unless it is a pair.
func (o outcome) readings() []value.Value {
	n := len(o.Value.Items) - 1
	switch {
	case !o.Multiple || n < 1 || !o.Value.Items[n].Is(value.Bool):
		return []value.Value{o.Value}
	case !o.Value.Items[n].True():
		return []value.Value{o.Value, {Kind: value.Null}}
	case n == 1:
		return []value.Value{o.Value, o.Value.Items[0]}
	}
	return []value.Value{o.Value, o.Value.Without(n, n+1)}
}

// signalsNothing reports whether the call said, on purpose, that it has no result.
func (o outcome) signalsNothing() bool {
	if o.Error != "" {
		return !o.Accident
	}
	return !o.Void && slices.ContainsFunc(o.readings(), func(v value.Value) bool { return v.Is(value.Null) })
}

func (x *comparison) callDiffers(c call, bound binding, a, b outcome) *difference {
	m := &x.matcher
	var same bool
	switch {
	case a.Error != "":
		// An exception is an error or Go's ok=false; Go's error is also None.
		same = b.Error != "" || b.signalsNothing() && (b.Multiple || strings.HasPrefix(a.Error, "error: ") && bound.to.HasResult)
	case b.Error != "":
		// None is an error too, unless it is all that the original ever returns.
		same = a.signalsNothing() && b.signalsNothing() && c.callable.HasResult
	default:
		same = slices.ContainsFunc(a.readings(), func(av value.Value) bool {
			return slices.ContainsFunc(b.readings(), func(bv value.Value) bool {
				return m.Equal(x.Map.shape(c.callable, av, bv), x.Map.shape(c.callable, bv, av))
			})
		})
	}
	changed := func(o outcome, i int) value.Value {
		if i < len(o.Args) {
			return o.Args[i]
		}
		return value.Value{}
	}
	// Where the original changes its argument and returns nothing, a port may return the new value.
	if a.Error == "" && b.Error == "" && a.Value.Is(value.Null) && slices.ContainsFunc(a.Args, func(v value.Value) bool { return !v.Is(value.Absent) && m.Equal(v, b.Value) }) {
		return nil
	}
	if !same {
		av, at := a.told()
		bv, bt := b.told()
		return differ(0, av, at, bv, bt)
	}
	for j, s := range bound.sources {
		if a.Error != "" || b.Error != "" || s.param == nil || s.field != "" || c.callable.Params[*s.param].Variadic {
			continue
		}
		av, bv := changed(a, *s.param), changed(b, j)
		if av.Is(value.Absent) && bv.Is(value.Absent) {
			continue
		}
		byOriginal := !av.Is(value.Absent)
		if !byOriginal {
			av = c.args[*s.param]
		} else if bv.Is(value.Absent) {
			bv = c.args[*s.param]
		}
		if name := c.callable.Params[*s.param].Name; !m.Equal(av, bv) {
			d := differ(0, object(name, av), "leaves "+name+" as "+said(av), object(name, bv), "as "+said(bv))
			// An original that has a result and also changes its argument mostly uses that as scratch.
			d.minor = byOriginal && !a.Value.Is(value.Null)
			return d
		}
	}
	return nil
}

func programDiffers(a, b result) *difference {
	tell := func(r result, withStatus bool) (value.Value, string) {
		printed := value.OfString(r.printed)
		switch {
		case r.fault != "":
			return errorValue(r.fault), strings.TrimPrefix(r.fault, "it ")
		case r.outcomes[0].Error != "":
			return r.outcomes[0].told()
		case withStatus:
			return object("stdout", printed, "status", value.OfInt(int64(r.status))), fmt.Sprintf("prints %s and exits with %d", said(printed), r.status)
		}
		return printed, "prints " + said(printed)
	}
	// A language chooses the status of an uncaught exception; the program chooses any other.
	if a.outcomes[0].Error != "" && b.status != 0 || b.fault == "" && a.status == b.status && sameOutput(a.printed, b.printed) {
		return nil
	}
	av, at := tell(a, a.status != b.status)
	bv, bt := tell(b, a.status != b.status)
	return differ(0, av, at, bv, bt)
}

// sameOutput ignores space at the end of a line and of the whole, and the last digits of a float.
func sameOutput(a, b string) bool {
	lines := func(text string) []string { return strings.Split(strings.TrimRight(text, " \t\r\n"), "\n") }
	words := func(line string) []string { return strings.Split(strings.TrimRight(line, " \t\r"), " ") }
	return a == b || slices.EqualFunc(lines(a), lines(b), func(a, b string) bool {
		return slices.EqualFunc(words(a), words(b), func(a, b string) bool {
			x, errX := strconv.ParseFloat(a, 64)
			y, errY := strconv.ParseFloat(b, 64)
			long := strings.Contains(a, ".") && strings.Contains(b, ".") && min(len(a), len(b)) > 9
			return a == b || errX == nil && errY == nil && long && value.Equal(value.OfFloat(x), value.OfFloat(y))
		})
	})
}

// sameResult reports whether the original did the same twice.
func sameResult(a, b result) bool {
	return a.fault == b.fault && a.printed == b.printed && a.status == b.status && slices.EqualFunc(a.outcomes, b.outcomes, func(x, y outcome) bool {
		return (x.Error == "") == (y.Error == "") && x.Value.String() == y.Value.String()
	})
}
