package gen

import (
	"slices"

	"vouch/runtime/compare/value"
)

// relations are what holds between the arguments of every seed, and so must hold in every near call.
// The numbers are indexes of parameters.
type relations struct {
	sameLength []paramPair // the two are equally long
	counts     []paramPair // the first is the length of the second
	bounds     []paramPair // the first is at most the length of the second
	grids      []int       // its rows are equally long
}

type paramPair struct{ first, second int }

func haveSameLength(a, b value.Value) bool {
	return a.Len() >= 0 && a.Kind == b.Kind && a.Len() == b.Len()
}

func isLengthOf(n, v value.Value) bool {
	return n.Is(value.Int) && v.Len() >= 0 && n.Number() == float64(v.Len())
}

func isBoundedBy(n, list value.Value) bool {
	return n.Is(value.Int) && list.Is(value.List) && n.Number() <= float64(list.Len())
}

func isGrid(v value.Value) bool {
	return v.Is(value.List) && every(v.Items, func(row value.Value) bool {
		return row.Is(value.List) && row.Len() == v.Items[0].Len()
	})
}

func every[T any](items []T, test func(T) bool) bool {
	return !slices.ContainsFunc(items, func(item T) bool { return !test(item) })
}

// relationsIn returns the relations that hold in all of seeds, whose parameters have the given shapes.
func relationsIn(seeds []Call, shapes []*shape) relations {
	var r relations
	if len(seeds) == 0 {
		return r
	}
	for i := range shapes {
		for j := range shapes {
			r.relate(seeds, paramPair{i, j})
		}
		if shapes[i].item != nil && every(seeds, func(c Call) bool { return isGrid(c.Args[i]) }) {
			r.grids = append(r.grids, i)
		}
	}
	return r
}

func (r *relations) relate(seeds []Call, pair paramPair) {
	always := func(holds func(a, b value.Value) bool) bool {
		return every(seeds, func(c Call) bool { return holds(c.Args[pair.first], c.Args[pair.second]) })
	}
	if pair.first < pair.second && always(haveSameLength) {
		r.sameLength = append(r.sameLength, pair)
	}
	if always(isLengthOf) {
		r.counts = append(r.counts, pair)
	} else if always(isBoundedBy) {
		r.bounds = append(r.bounds, pair)
	}
}

func (r relations) holdFor(args []value.Value) bool {
	number := func(i int) float64 { return args[i].Number() }
	length := func(i int) float64 { return float64(args[i].Len()) }
	breaksGrid := func(i int) bool { return !isGrid(args[i]) }
	breaksLength := func(p paramPair) bool { return length(p.first) != length(p.second) }
	breaksBound := func(p paramPair) bool { return number(p.first) > length(p.second) }
	breaksCount := func(p paramPair) bool { return number(p.first) != length(p.second) }
	return !slices.ContainsFunc(r.grids, breaksGrid) &&
		!slices.ContainsFunc(r.sameLength, breaksLength) &&
		!slices.ContainsFunc(r.bounds, breaksBound) &&
		!slices.ContainsFunc(r.counts, breaksCount)
}

// restore changes args in place so that the grids, lengths and counts hold again after one argument has changed.
func (r relations) restore(args []value.Value, changed int) {
	for _, i := range r.grids {
		for j, row := range args[i].Items {
			args[i] = args[i].WithItem(j, resized(row, args[i].Items[0].Len()))
		}
	}
	for _, pair := range r.sameLength {
		if pair.second == changed {
			pair = paramPair{pair.second, pair.first}
		}
		args[pair.second] = resized(args[pair.second], args[pair.first].Len())
	}
	for _, pair := range r.counts {
		args[pair.first] = value.OfInt(int64(args[pair.second].Len()))
	}
}

// resized cuts or repeats a string or a list to a length.
func resized(v value.Value, n int) value.Value {
	if v.Len() <= 0 || n < 0 {
		return v
	}
	repeats := 1 + n/v.Len()
	switch v.Kind {
	case value.String:
		v.Text = string(slices.Repeat([]rune(v.Text), repeats)[:n])
	case value.List:
		v.Items = slices.Repeat(v.Items, repeats)[:n]
	}
	return v
}
