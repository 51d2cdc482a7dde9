package gen

// This file finds the values inside an input, at any depth, and replaces them.

import (
	"slices"
	"strings"

	"vouch/runtime/compare/value"
)

// maxPlaces bounds the places of one input.
const maxPlaces = 400

// A Place is where an input holds a value that can be changed: an argument, or an item, field or key within one.
type Place struct {
	Value value.Value

	// It is in an argument of the call at a step, or else in a part of the world.
	step, arg int
	part      *worldPart
	path      []int // the index of an item at each level; that of a key is complemented
	shape     *shape
}

// isClosed reports whether the place can only be given one of its samples, as an enum can.
func (p Place) isClosed() bool {
	isForeignCall := p.Value.Is(value.Call) && p.shape.stock.makerOf(p.Value) == nil
	return p.shape.isClosed || isForeignCall || p.Value.Is(value.Absent, value.Null, value.Enum, value.Opaque)
}

// openPlaces returns the places that can be given any value of their kind.
func (g *Generator) openPlaces(in Input) []Place {
	return slices.DeleteFunc(g.places(in), Place.isClosed)
}

// places returns the places of an input, each collection before its items. Of a program's, only the world has any.
func (g *Generator) places(in Input) []Place {
	var places []Place
	for step, c := range in.Calls {
		d := g.domains.Of(c.Callable)
		for i, arg := range c.Args {
			if !d.Params[i].IsFrozen {
				places = appendPlaces(places, Place{Value: arg, step: step, arg: i, shape: d.shapes[i]})
			}
		}
	}
	if len(in.World.Files) > 0 {
		// With another name, the file would not be found.
		places = slices.DeleteFunc(places, func(p Place) bool { return p.Value.Text != "" && in.HasFile(p.Value.Text) })
	}
	if len(in.World.Replies) > 0 {
		// Nearly any other address would not be sent.
		places = slices.DeleteFunc(places, func(p Place) bool { return strings.HasPrefix(p.Value.Text, plainAddress) })
	}
	return g.appendWorldPlaces(places, in)
}

func appendPlaces(places []Place, p Place) []Place {
	v := p.Value
	if len(places) >= maxPlaces || v.Is(value.Opaque) {
		return places
	}
	places = append(places, p)
	if p.isClosed() {
		return places
	}
	maker := p.shape.stock.makerOf(v)
	for i, item := range v.Items {
		if maker != nil && maker.Params[i].IsFrozen {
			continue
		}
		if p.shape.isDictionary(v) && p.shape.key != nil {
			places = appendPlaces(places, p.within(^i, v.Keys[i], p.shape.key))
		}
		places = appendPlaces(places, p.within(i, item, p.shape.of(v, i)))
	}
	return places
}

func (p Place) within(index int, v value.Value, s *shape) Place {
	p.path = append(slices.Clip(p.path), index)
	p.Value = v
	p.shape = s
	return p
}

// With returns the input with another value in one of its places.
func (in Input) With(p Place, v value.Value) Input {
	whole := replaced(in.around(p), p.path, v)
	if p.part != nil {
		if v.Contains(func(part value.Value) bool { return IsExotic(part.Text) }) {
			return in
		}
		return p.part.set(in, whole)
	}
	return in.WithArg(p.step, p.arg, whole)
}

// around returns the argument or the part of the world that a place is in.
func (in Input) around(p Place) value.Value {
	if p.part != nil {
		return p.part.get(in)
	}
	return in.Calls[p.step].Args[p.arg]
}

// withAll returns the input with another value in a place, and in every place that is equal to it.
// Code often goes a certain way only while two values are the same, as a key and the one that is looked up.
func (in Input) withAll(places []Place, p Place, v value.Value) Input {
	for _, q := range places {
		if q.isCopyOf(p) && in.at(q).Kind == q.Value.Kind {
			in = in.With(q, v)
		}
	}
	return in
}

func (p Place) isCopyOf(other Place) bool {
	v := p.Value
	return v.Kind == other.Value.Kind && v.Text == other.Value.Text && v.Number() == other.Value.Number() &&
		(v.Is(value.String, value.Int, value.Float, value.Decimal, value.Date) || v.IsTextual()) && !p.isClosed()
}

// isRepeated reports whether another of places is equal to p.
func (p Place) isRepeated(places []Place) bool {
	copies := 0
	for _, q := range places {
		if q.isCopyOf(p) {
			copies++
		}
	}
	return copies > 1
}

// at returns the value that is in a place now, or Absent if the input no longer has that place.
func (in Input) at(p Place) value.Value {
	v := in.around(p)
	for _, i := range p.path {
		from := v.Items
		if i < 0 {
			from = v.Keys
			i = ^i
		}
		if i >= len(from) {
			return value.Value{}
		}
		v = from[i]
	}
	return v
}

func replaced(v value.Value, path []int, with value.Value) value.Value {
	if len(path) == 0 {
		return with
	}
	i := path[0]
	if i >= 0 {
		return distinct(v.WithItem(i, replaced(v.Items[i], path[1:], with)))
	}
	v.Keys = slices.Clone(v.Keys)
	v.Keys[^i] = replaced(v.Keys[^i], path[1:], with)
	return distinct(v)
}

// takesFractions reports whether the place holds a number that need not be whole.
func (p Place) takesFractions() bool {
	return p.Value.Is(value.Float, value.Decimal) || p.Value.Is(value.Int) && p.shape.isDeclaredFloat
}

// isResizable reports whether the place holds a text or a collection that may have any length.
func (p Place) isResizable() bool {
	return p.Value.Len() >= 0 && !p.shape.isRecord(p.Value) && (isString(p.Value) || !p.shape.keepsLength(p.Value))
}
