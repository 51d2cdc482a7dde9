package match

// This file compares documents, such as JSON, by value. Unlike the fields of a result, their keys are exact.

import (
	"slices"

	"vouch/runtime/compare/value"
)

// FirstDifference returns the keys and indexes that lead to where two plain values part, and what
// each has there. If they are the same, apart from any fields that are ignored, the path is nil.
func FirstDifference(a, b value.Value, ignored []string) (where []value.Value, x, y value.Value) {
	if a.Kind != b.Kind || !a.Is(value.List, value.Map) {
		isSameNumber := a.IsNumber() && b.IsNumber() && value.Equal(a, b)
		isSameText := a.Kind == b.Kind && a.Text == b.Text && !a.IsNumber()
		if isSameNumber || isSameText {
			return nil, a, b
		}
		return []value.Value{}, a, b
	}
	keys := slices.Clone(a.Keys)
	for _, key := range b.Keys {
		if a.Item(key).Is(value.Absent) {
			keys = append(keys, key)
		}
	}
	for i := 0; a.Is(value.List) && i < max(a.Len(), b.Len()); i++ {
		keys = append(keys, value.OfInt(int64(i)))
	}
	for _, key := range keys {
		if key.Is(value.String) && slices.Contains(ignored, key.Text) {
			continue
		}
		if where, x, y = FirstDifference(a.Item(key), b.Item(key), ignored); where != nil {
			return append([]value.Value{key}, where...), x, y
		}
	}
	return nil, a, b
}

// DescribePath spells the path that FirstDifference returns, as in $["items"][0].
func DescribePath(where []value.Value) string {
	text := "$"
	for _, key := range where {
		text += "[" + key.String() + "]"
	}
	return shortened(text)
}

// DescribePart says what a side has at such a path.
func DescribePart(part value.Value) string {
	if part.Is(value.Absent) {
		return "has nothing"
	}
	return "has " + Show(part)
}
