package gen

// This file makes everyday values of a type, for a parameter that nobody has given an example of.

import (
	"vouch/runtime/compare/value"
)

const (
	// ordinaryVariants is how many tuples or records are made of one type.
	ordinaryVariants = 5
	// maxOrdinaryDepth is the depth from which collections are left empty.
	maxOrdinaryDepth = 5
)

var (
	ordinarySizes = []int{3, 1, 2, 5, 4}
	ordinaryTexts = []string{
		"hello world", "abc", "a", "Hello, World", "The quick brown fox", "a1b22", "12", "x-y_z.txt", "level",
	}
)

// each returns what a function makes of each of items.
func each[T, V any](of func(T) V, items ...T) []V {
	var values []V
	for _, item := range items {
		values = append(values, of(item))
	}
	return values
}

func texts(all ...string) []value.Value {
	return each(value.OfString, all...)
}

func ofKind(kind value.Kind) func(string) value.Value {
	return func(text string) value.Value { return value.Value{Kind: kind, Text: text} }
}

// ordinary returns everyday values of a type, or none if the type says too little.
func ordinary(t value.Type, depth int) []value.Value {
	switch t.Kind {
	case value.Null:
		return []value.Value{{Kind: value.Null}}
	case value.Bool:
		return each(value.OfBool, true, false)
	case value.Int, value.Char:
		return each[int64](value.OfInt, 3, 1, 2, 5, 8, 12, 7, 0, 30)
	case value.Float:
		return each(value.OfFloat, 2.5, 1, 0.5, 3.75, 10, 7.2, 0)
	case value.String:
		if t.IsNamedText() {
			return texts(namedTexts[t.Name]...)
		}
		return texts(ordinaryTexts...)
	case value.Bytes:
		return each(ofKind(value.Bytes), "hello", "\x01\x02\x03", "a\x00\xff\x80")
	case value.Date:
		return ordinaryDates(t)
	case value.Decimal:
		return each(value.OfDecimal, 19.99, 100, 0.1, 2.5, 1250.75, 7, 0)
	case value.Duration:
		return each(seconds, 90, 1, 3600, 0.25, 45, 93_600, 0)
	case value.UUID, value.Path, value.URL, value.Regex:
		return each(ofKind(t.Kind), firstN(textualSamples[t.Kind], ordinaryVariants)...)
	case value.Function:
		return ordinaryCallbacks(t, depth)
	case value.Result:
		return []value.Value{value.OfResult(0)}
	case value.Writer:
		return []value.Value{{Kind: value.Writer}}
	case value.Enum, value.Call:
		return t.Values
	case value.Union:
		var values []value.Value
		for _, part := range t.Items {
			values = append(values, ordinary(part, depth+1)...)
		}
		return values
	case value.List, value.Set:
		return ordinaryCollections(t.Kind, nil, ordinaryItems(t.Item(0), value.Int, depth), depth)
	case value.Map:
		return ordinaryMaps(t, depth)
	case value.Tuple:
		return ordinaryTuples(t, depth)
	case value.Object:
		return ordinaryRecords(t, depth)
	}
	return nil
}

// ordinaryItems returns the values of a part of a collection, which is of the fallback kind if its type is not known.
func ordinaryItems(t value.Type, fallback value.Kind, depth int) []value.Value {
	if !t.IsKnown() {
		t.Kind = fallback
	}
	return ordinary(t, depth+1)
}

// ordinaryCollections returns collections of a few sizes. Only a map uses the keys.
func ordinaryCollections(kind value.Kind, keys, items []value.Value, depth int) []value.Value {
	var values []value.Value
	for i, size := range ordinarySizes {
		if len(items) == 0 || depth >= maxOrdinaryDepth {
			size = 0
		}
		v := value.Value{Kind: kind}
		for j := range size {
			item := items[(2*i+j)%len(items)]
			if kind != value.Map {
				v.Items = append(v.Items, item)
			} else if len(keys) > 0 {
				v = v.With(keys[(i+j)%len(keys)], item)
			}
		}
		values = append(values, distinct(v))
	}
	return values
}

func ordinaryMaps(t value.Type, depth int) []value.Value {
	keys := ordinaryItems(t.Item(0), value.String, depth)
	items := ordinaryItems(t.Item(1), value.Int, depth)
	values := ordinaryCollections(value.Map, keys, items, depth)
	// A map from strings to anything is most likely a document, as of JSON, so some are nested.
	const keysNeeded = 5
	if t.Item(1).Kind != value.Any || len(keys) < keysNeeded || !isString(keys[0]) {
		return values
	}
	nested := values[1]
	for i, item := range []value.Value{value.OfString("abc"), value.OfList(items[:2]...), value.OfBool(true)} {
		nested = value.Value{Kind: value.Map}.With(keys[1], nested).With(keys[i+2], item)
		values = append(values, nested)
	}
	return values
}

func ordinaryTuples(t value.Type, depth int) []value.Value {
	var values []value.Value
	for i := range ordinaryVariants {
		v := value.Value{Kind: value.Tuple, Name: t.Name}
		for j, part := range t.Items {
			choices := ordinaryItems(part, value.Int, depth)
			if len(choices) == 0 {
				return nil
			}
			v.Items = append(v.Items, choices[(i+j)%len(choices)])
		}
		values = append(values, v)
	}
	return values
}

func ordinaryRecords(t value.Type, depth int) []value.Value {
	var values []value.Value
	for variant := range ordinaryVariants {
		v, ok := ordinaryRecord(t, variant, depth)
		if !ok {
			return nil
		}
		values = append(values, v)
	}
	return values
}

// ordinaryRecord returns false if a required field has no value. Every other variant has the optional fields.
func ordinaryRecord(t value.Type, variant, depth int) (value.Value, bool) {
	v := value.Value{Kind: value.Object, Name: t.Name}
	if t.Name == value.OpenObject {
		v = value.Value{Kind: value.Map}
	}
	if t.IsStub {
		v.Name = "" // it is of no class
	}
	hasOptional := variant%2 == 1
	for j, f := range t.Fields {
		fallback := value.Int
		if f.Optional {
			fallback = value.Absent
		}
		choices := ordinaryItems(f.Type, fallback, depth)
		if len(choices) > 0 && (!f.Optional || hasOptional) {
			v = v.WithField(f.Name, choices[(variant+j)%len(choices)])
		} else if !f.Optional && f.Type.Kind != value.Function {
			return v, false
		}
	}
	return v, true
}

// distinct drops the members that a set has twice, and the keys that a map has twice.
func distinct(v value.Value) value.Value {
	if !v.Is(value.Set, value.Map) {
		return v
	}
	seen := map[string]bool{}
	members := v.Items
	if v.Is(value.Map) {
		members = v.Keys
	}
	var keys, items []value.Value
	for i, member := range members {
		text := member.String()
		if seen[text] {
			continue
		}
		seen[text] = true
		items = append(items, v.Items[i])
		if v.Is(value.Map) {
			keys = append(keys, member)
		}
	}
	v.Keys = keys
	v.Items = items
	return v
}
