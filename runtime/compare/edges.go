package compare

import (
	"math/big"
	"slices"
	"strings"

	"vouch/runtime/compare/value"
)

// Sizes come in rising order, so that the first one that is too slow rules out the rest.
var (
	edgeInts   = []int64{0, 1, -1, -2, -7, -12, 128, 256, -1001, 1000, 65536, 1_000_003, 1 << 29, 1<<31 - 1, 1 << 31, 1_000_000_000_001, 1<<53 - 1}
	edgeFloats = []float64{0, -1, -0.5, 0.5, 2.5, -2.5, -3.75, 1e-7, 123456.789, 1e12}
)

// edges returns what v becomes when one place in it is pushed to a limit:
// empty, negative, outside ASCII, long or large.
func edges(v value.Value, depth int) (all []value.Value) {
	switch {
	case v.Is(value.Int):
		return append([]value.Value{negated(v)}, each(value.OfInt, edgeInts...)...)
	case v.Is(value.Float):
		return append([]value.Value{negated(v)}, each(value.OfFloat, edgeFloats...)...)
	case v.Is(value.String):
		t, runes := v.Text, []rune(v.Text)
		head, tail := string(runes[:len(runes)/2]), string(runes[len(runes)/2:])
		return each(value.OfString, "", " ", "a", "A", "0", " "+t, t+" ", strings.Replace(t, " ", "  ", 1), strings.Replace(t, " ", "\t", 1), t+"\n",
			strings.ToUpper(t), strings.ToLower(t), "-"+t, t+".", "é", "ßa",
			head+"é"+tail, "É"+t, t+"日本", head+"😀"+tail, strings.Repeat(t, 12))
	case v.Is(value.Bytes):
		return each(ofKind(value.Bytes), "", "\x00", "\xff\xfe", v.Text+"\x80", strings.Repeat(v.Text, 60))
	case v.Is(value.Date):
		return each(ofKind(value.Date), "2024-02-29", "1900-02-28", "1969-12-31", "2038-01-20")
	case v.Is(value.Enum) || len(v.Items) == 0 || depth > 2:
		return nil
	case v.Is(value.List, value.Set, value.Map):
		all = append(all, v.Without(0, len(v.Items)), v.Without(1, len(v.Items)))
	}
	if v.Is(value.List) {
		all = append(all, negated(v), value.OfList(slices.Repeat(v.Items[:1], 3)...), value.OfList(slices.Repeat(v.Items, 1+60/len(v.Items))...))
	}
	for i, item := range v.Items {
		if i == 0 || i == len(v.Items)-1 || v.Is(value.Object) {
			for _, edge := range edges(item, depth+1) {
				all = append(all, distinct(v.WithItem(i, edge)))
			}
		}
	}
	return all
}

func negated(v value.Value) value.Value {
	switch {
	case v.Is(value.Int):
		v.Int = new(big.Int).Neg(v.Int)
	case v.Is(value.Float):
		v.Float = 0 - v.Float
	case v.Is(value.List):
		for i, item := range v.Items {
			v = v.WithItem(i, negated(item))
		}
	}
	return v
}

// simpler returns values that are a step smaller than v, the boldest first.
func simpler(v value.Value) (all []value.Value) {
	switch {
	case v.Is(value.Int):
		sign := big.NewInt(int64(v.Int.Sign()))
		for _, n := range []*big.Int{new(big.Int), sign, new(big.Int).Quo(v.Int, big.NewInt(10)), new(big.Int).Quo(v.Int, big.NewInt(2)), new(big.Int).Sub(v.Int, sign)} {
			if n.CmpAbs(v.Int) < 0 {
				all = append(all, value.Value{Kind: value.Int, Int: n})
			}
		}
	case v.Is(value.Float) && v.IsFinite():
		for _, f := range []float64{0, 1, 0.5, float64(int64(v.Float)), float64(int64(v.Float*10)) / 10} {
			if candidate := value.OfFloat(f); len(candidate.String()) < len(v.String()) || len(candidate.String()) == len(v.String()) && f < v.Float {
				all = append(all, candidate)
			}
		}
	case v.Is(value.String):
		for _, cut := range cuts(v.Len()) {
			all = append(all, value.OfString(string(slices.Delete([]rune(v.Text), cut[0], cut[1]))))
		}
	case v.Is(value.Bytes):
		for _, cut := range cuts(v.Len()) {
			all = append(all, value.Value{Kind: value.Bytes, Text: v.Text[:cut[0]] + v.Text[cut[1]:]})
		}
	case v.Is(value.List, value.Set, value.Map):
		for _, cut := range cuts(v.Len()) {
			all = append(all, v.Without(cut[0], cut[1]))
		}
	}
	for i, item := range v.Items {
		for _, smaller := range simpler(item) {
			if len(all) < 200 && !v.Is(value.Enum) {
				all = append(all, distinct(v.WithItem(i, smaller)))
			}
		}
	}
	return all
}

// cuts returns stretches of n items to leave out: all, halves, quarters and so on.
func cuts(n int) (all [][2]int) {
	for size := n; size > 0 && len(all) < 100; size /= 2 {
		for from := 0; from < n; from += size {
			all = append(all, [2]int{from, min(from+size, n)})
		}
	}
	return all
}
