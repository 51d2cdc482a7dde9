package gen

// This file makes edge inputs: known ones in which one value is pushed to a limit.

import (
	"math/big"
	"slices"
	"strings"

	"vouch/runtime/compare/value"
)

const (
	maxEdgeInputs     = 300
	maxEdgeBases      = 2
	maxEdgeCandidates = 12 // the first inputs of the corpus, among which the bases are chosen
	longEnoughBase    = 60 // characters, beyond which one base is no better than another
	maxEdgeDepth      = 2  // of the collections whose items are pushed
	longLength        = 60 // of a list, or repeats of bytes
	longTextRepeats   = 12
)

// Sizes come in rising order, so that the first one that is too slow rules out the rest.
var (
	edgeInts = []int64{
		0, 1, -1, -2, -7, -12, 128, 256, -1001, 1000, 65536, 1_000_003,
		1 << 29, 1<<31 - 1, 1 << 31, 1_000_000_000_001, 1<<53 - 1,
	}
	edgeFloats = []float64{0, -1, -0.5, 0.5, 2.5, -2.5, -3.75, 1e-7, 123456.789, 1e12}
	edgeDates  = []string{"2024-02-29", "1900-02-28", "1969-12-31", "2038-01-20"}
)

// Edges returns the edges of the two longest seeds in a pool, or for a class of two near sequences.
func (g *Generator) Edges(pool Pool) []Input {
	var all []Input
	for _, base := range g.edgeBases(pool) {
		if base.IsProgram() {
			return programEdges(base, g.counts)
		}
		for step, c := range base.Calls {
			before, after := base.Calls[:step], base.Calls[step+1:]
			if slices.ContainsFunc(before, func(earlier Call) bool { return earlier.Callable == c.Callable }) {
				continue
			}
			for _, pushed := range g.domains.Of(c.Callable).edges(c) {
				all = append(all, Sequence(slices.Concat(before, []Call{pushed}, after)...))
			}
		}
	}
	return firstN(all, maxEdgeInputs)
}

func (g *Generator) edgeBases(pool Pool) []Input {
	if g.domains.IsClass() {
		return []Input{g.Near(pool), g.Near(pool)}
	}
	length := func(in Input) int { return min(len(in.String()), longEnoughBase) }
	bases := slices.Clone(firstN(pool.Corpus, maxEdgeCandidates))
	slices.SortStableFunc(bases, func(a, b Input) int { return length(b) - length(a) })
	return firstN(bases, maxEdgeBases)
}

// edges returns the calls that push one argument of base to a limit.
func (d *Domain) edges(base Call) []Call {
	var all []Call
	for i, arg := range base.Args {
		if d.Params[i].IsFrozen || d.shapes[i].isClosed {
			continue
		}
		if arg.Is(value.Absent) && len(d.shapes[i].samples) > 0 {
			arg = d.shapes[i].samples[0]
		}
		for _, edge := range edgesOf(arg, 0) {
			args := slices.Clone(base.Args)
			args[i] = edge
			d.relations.restore(args, i)
			all = append(all, Call{Callable: d.Callable, Args: args})
		}
	}
	return all
}

// edgesOf returns what v becomes when one place in it is made empty, negative, long, large or non-ASCII.
func edgesOf(v value.Value, depth int) []value.Value {
	switch v.Kind {
	case value.Int:
		return append([]value.Value{negated(v)}, each(value.OfInt, edgeInts...)...)
	case value.Float:
		return append([]value.Value{negated(v)}, each(value.OfFloat, edgeFloats...)...)
	case value.String:
		return texts(edgeTexts(v.Text)...)
	case value.Bytes:
		return each(ofKind(value.Bytes), "", "\x00", "\xff\xfe", v.Text+"\x80", strings.Repeat(v.Text, longLength))
	case value.Date:
		return each(ofKind(value.Date), edgeDates...)
	}
	if v.Is(value.Enum) || len(v.Items) == 0 || depth > maxEdgeDepth {
		return nil
	}
	return edgeCollections(v, depth)
}

func edgeTexts(text string) []string {
	runes := []rune(text)
	head := string(runes[:len(runes)/2])
	tail := string(runes[len(runes)/2:])
	return []string{
		"", " ", "a", "A", "0",
		" " + text, text + " ", strings.Replace(text, " ", "  ", 1), strings.Replace(text, " ", "\t", 1), text + "\n",
		strings.ToUpper(text), strings.ToLower(text), "-" + text, text + ".",
		"é", "ßa", head + "é" + tail, "É" + text, text + "日本", head + "😀" + tail,
		strings.Repeat(text, longTextRepeats),
	}
}

// edgeCollections changes the size of a collection that has items, and then pushes its first and last items.
// Of a record, it pushes every field.
func edgeCollections(v value.Value, depth int) []value.Value {
	var all []value.Value
	n := len(v.Items)
	if v.Is(value.List, value.Set, value.Map) {
		all = append(all, v.Without(0, n), v.Without(1, n))
	}
	if v.Is(value.List) {
		allEqual := value.OfList(slices.Repeat(v.Items[:1], 3)...)
		long := value.OfList(slices.Repeat(v.Items, 1+longLength/n)...)
		all = append(all, negated(v), allEqual, long)
	}
	for i, item := range v.Items {
		if i == 0 || i == n-1 || v.Is(value.Object) {
			for _, edge := range edgesOf(item, depth+1) {
				all = append(all, distinct(v.WithItem(i, edge)))
			}
		}
	}
	return all
}

// negated changes the sign of a number, or of the numbers in a list.
func negated(v value.Value) value.Value {
	switch v.Kind {
	case value.Int:
		v.Int = new(big.Int).Neg(v.Int)
	case value.Float:
		v.Float = 0 - v.Float // which keeps zero positive
	case value.List:
		v.Items = each(negated, v.Items...)
	}
	return v
}
