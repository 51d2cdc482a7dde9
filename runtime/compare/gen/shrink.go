package gen

// This file proposes smaller inputs, the boldest first. The search takes the first on which the two
// sides still differ, and asks again. A candidate drops a call, simplifies all copies of a repeated
// value at once, leaves out an optional argument, or simplifies one argument.

import (
	"math/big"
	"slices"

	"vouch/runtime/compare/value"
)

const (
	maxSimplerValues = 200
	maxCuts          = 100
	// longInput is the length of text above which the candidates that drop most are moved to the front.
	// The search would otherwise run out of tries before such an input had lost its items.
	longInput = 120
)

// Smaller returns inputs that are a step simpler than in. A program's keeps its
// standard input, since a program seldom means the same by a shorter text.
func (g *Generator) Smaller(in Input) []Input {
	all := append(simplerWorlds(in), g.shorterCommands(in)...)
	// The first call makes the object and the last shows the difference, so those stay.
	for step := len(in.Calls) - 2; step > 0; step-- {
		all = append(all, Sequence(slices.Delete(slices.Clone(in.Calls), step, step+1)...).InWorldOf(in))
	}
	// Values that are equal often have to stay so, as in gcd(5, 5) or put(k) and get(k).
	for _, repeated := range repeatedValues(in) {
		for _, v := range simpler(repeated) {
			all = append(all, replaceAll(in, repeated, v))
		}
	}
	for step, c := range in.Calls {
		for i := range c.Args {
			all = append(all, g.withSimplerArg(in, step, i)...)
		}
	}
	lacksArgument := func(c Call) bool { return c.Contains(g.mutator.materials.stock.lacksArgument) }
	all = slices.DeleteFunc(all, func(smaller Input) bool { return slices.ContainsFunc(smaller.Calls, lacksArgument) })
	if length := len(in.String()); length > longInput {
		return muchShorterFirst(all, length)
	}
	return all
}

func (g *Generator) withSimplerArg(in Input, step, i int) []Input {
	var all []Input
	c := in.Calls[step]
	if c.Callable.Params[i].Optional && !c.Args[i].Is(value.Absent) {
		all = append(all, in.WithArg(step, i, value.Value{}))
	}
	if object := c.Args[i]; object.Is(value.Call) && !isDefault(object) {
		if plain, ok := g.mutator.materials.stock.defaultLike(object); ok {
			all = append(all, in.WithArg(step, i, plain))
		}
	}
	before := in.String()
	for _, v := range simpler(c.Args[i]) {
		smaller := in.WithArg(step, i, v)
		g.domains.Of(c.Callable).relations.restore(smaller.Calls[step].Args, i)
		if after := smaller.String(); len(after) <= len(before) && after != before {
			all = append(all, smaller)
		}
	}
	return all
}

// muchShorterFirst moves the inputs whose text is more than a tenth below a length to the front.
func muchShorterFirst(inputs []Input, length int) []Input {
	var front, back []Input
	for _, in := range inputs {
		if 10*len(in.String()) < 9*length {
			front = append(front, in)
		} else {
			back = append(back, in)
		}
	}
	return append(front, back...)
}

// repeatedValues returns the numbers and strings that an input has more than once.
func repeatedValues(in Input) []value.Value {
	var repeated []value.Value
	seen := map[string]int{}
	visit := func(v value.Value) bool {
		if v.Is(value.Int, value.Float, value.String) {
			seen[v.String()]++
			if seen[v.String()] == 2 {
				repeated = append(repeated, v)
			}
		}
		return false
	}
	for _, c := range in.Calls {
		c.Contains(visit)
	}
	return repeated
}

// replaceAll returns the input with a replacement wherever it has old.
func replaceAll(in Input, old, replacement value.Value) Input {
	return in.Map(func(v value.Value) value.Value {
		if v.Kind == old.Kind && v.String() == old.String() {
			return replacement
		}
		return distinct(v)
	})
}

// simpler returns values that are a step smaller than v, the boldest first.
func simpler(v value.Value) []value.Value {
	switch {
	case v.Is(value.Int):
		return simplerInts(v.Int)
	case v.Is(value.Float, value.Decimal) && v.IsFinite():
		return simplerFloats(v)
	case v.Is(value.Enum):
		return nil
	}
	all := append(simplerObjects(v), shortened(v)...)
	for i, item := range v.Items {
		for _, smaller := range simpler(item) {
			if len(all) < maxSimplerValues {
				all = append(all, distinct(v.WithItem(i, smaller)))
			}
		}
	}
	return all
}

// simplerObjects returns the receiver of a call, and the call without each of its arguments.
// Most of those will not do, and the search finds that out.
func simplerObjects(v value.Value) []value.Value {
	if !v.Is(value.Call) {
		return nil
	}
	var all []value.Value
	receiver, key, args := v.Receiver()
	if key != "" {
		all = append(all, receiver)
	}
	for i, arg := range args {
		if !arg.Is(value.Absent) {
			all = append(all, v.WithItem(i, value.Value{}))
		}
	}
	return all
}

func simplerInts(n *big.Int) []value.Value {
	sign := big.NewInt(int64(n.Sign()))
	candidates := []*big.Int{
		new(big.Int),
		sign,
		new(big.Int).Quo(n, big.NewInt(10)),
		new(big.Int).Quo(n, big.NewInt(2)),
	}
	// Ever smaller steps close in on a boundary.
	const ratio, maxSteps = 8, 20
	step := new(big.Int).Quo(n, big.NewInt(ratio))
	for i := 0; i < maxSteps && step.CmpAbs(sign) > 0; i++ {
		candidates = append(candidates, new(big.Int).Sub(n, step))
		step.Quo(step, big.NewInt(ratio))
	}
	candidates = append(candidates, new(big.Int).Sub(n, sign))
	var all []value.Value
	for _, candidate := range candidates {
		if candidate.CmpAbs(n) < 0 {
			all = append(all, value.Value{Kind: value.Int, Int: candidate})
		}
	}
	return all
}

// simplerFloats returns floats that take fewer characters than v, or as many and are lower.
func simplerFloats(v value.Value) []value.Value {
	whole := float64(int64(v.Float))
	onePlace := float64(int64(v.Float*10)) / 10
	var all []value.Value
	for _, candidate := range each(v.WithFraction, 0, 1, 0.5, whole, onePlace) {
		saved := len(v.String()) - len(candidate.String())
		if saved > 0 || saved == 0 && candidate.Float < v.Float {
			all = append(all, candidate)
		}
	}
	return all
}

// shortened returns a text or a collection without each of its cuts.
func shortened(v value.Value) []value.Value {
	var all []value.Value
	for _, cut := range cuts(v.Len()) {
		switch v.Kind {
		case value.String:
			all = append(all, value.OfString(splice([]rune(v.Text), cut.from, cut.to, "")))
		case value.Bytes:
			all = append(all, value.Value{Kind: value.Bytes, Text: v.Text[:cut.from] + v.Text[cut.to:]})
		case value.List, value.Set, value.Map:
			all = append(all, v.Without(cut.from, cut.to))
		}
	}
	return all
}

type span struct{ from, to int }

// cuts returns stretches of n items to leave out: all, halves, quarters and so on.
func cuts(n int) []span {
	var all []span
	for size := n; size > 0 && len(all) < maxCuts; size /= 2 {
		for from := 0; from < n; from += size {
			all = append(all, span{from, min(from+size, n)})
		}
	}
	return all
}
