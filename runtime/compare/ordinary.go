package compare

import (
	"vouch/runtime/compare/value"
)

func each[T any](of func(T) value.Value, all ...T) (values []value.Value) {
	for _, v := range all {
		values = append(values, of(v))
	}
	return values
}

func ofKind(kind value.Kind) func(string) value.Value {
	return func(text string) value.Value { return value.Value{Kind: kind, Text: text} }
}

// ordinary returns everyday values of a type, for a parameter that nobody has
// given an example of. It returns none if the type says too little.
func ordinary(t value.Type, depth int) (values []value.Value) {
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
		return each(value.OfString, "hello world", "abc", "a", "Hello, World", "The quick brown fox", "a1b22", "12", "x-y_z.txt", "level")
	case value.Bytes:
		return each(ofKind(value.Bytes), "hello", "\x01\x02\x03", "a\x00\xff\x80")
	case value.Date:
		return each(ofKind(value.Date), "2024-03-15", "2023-12-31", "2024-02-29", "2021-01-04", "2000-06-01")
	case value.Enum:
		return t.Values
	case value.Union:
		for _, part := range t.Items {
			values = append(values, ordinary(part, depth+1)...)
		}
	case value.List, value.Set, value.Map:
		return ordinaryCollections(t, depth)
	case value.Tuple:
		return ordinaryTuples(t, depth)
	case value.Object:
		return ordinaryRecords(t, depth)
	}
	return values
}

// ordinaryOr gives a type that says nothing the values of another.
func ordinaryOr(t value.Type, kind value.Kind, depth int) []value.Value {
	if !t.Known() {
		t.Kind = kind
	}
	return ordinary(t, depth+1)
}

func ordinaryCollections(t value.Type, depth int) (values []value.Value) {
	items, keys := ordinaryOr(t.Item(0), value.Int, depth), []value.Value(nil)
	if t.Kind == value.Map {
		items, keys = ordinaryOr(t.Item(1), value.Int, depth), ordinaryOr(t.Item(0), value.String, depth)
	}
	for i, size := range []int{3, 1, 2, 5, 4} {
		v := value.Value{Kind: t.Kind}
		for j := 0; j < size && len(items) > 0 && depth < 5; j++ {
			if item := items[(2*i+j)%len(items)]; t.Kind != value.Map {
				v.Items = append(v.Items, item)
			} else if len(keys) > 0 {
				v = v.With(keys[(i+j)%len(keys)], item)
			}
		}
		values = append(values, distinct(v))
	}
	// A map that is declared to hold anything is most likely a document, as of JSON.
	if t.Kind == value.Map && t.Item(1).Kind == value.Any && len(keys) > 4 && keys[0].Is(value.String) {
		nested := values[1]
		for i, item := range []value.Value{value.OfString("abc"), value.OfList(items[:2]...), value.OfBool(true)} {
			nested = value.Value{Kind: value.Map}.With(keys[1], nested).With(keys[i+2], item)
			values = append(values, nested)
		}
	}
	return values
}

// ordinaryVariants is how many tuples or records are made of one type.
const ordinaryVariants = 5

func ordinaryTuples(t value.Type, depth int) (values []value.Value) {
	for i := range ordinaryVariants {
		v := value.Value{Kind: value.Tuple, Name: t.Name}
		for j, part := range t.Items {
			options := ordinaryOr(part, value.Int, depth)
			if len(options) == 0 {
				return nil
			}
			v.Items = append(v.Items, options[(i+j)%len(options)])
		}
		values = append(values, v)
	}
	return values
}

func ordinaryRecords(t value.Type, depth int) (values []value.Value) {
	for i := range ordinaryVariants {
		v := value.Value{Kind: value.Object, Name: t.Name}
		if t.Name == value.Open {
			v = value.Value{Kind: value.Map}
		}
		for j, f := range t.Fields {
			options := ordinary(f.Type, depth+1)
			if !f.Type.Known() && !f.Optional {
				options = ordinaryOr(f.Type, value.Int, depth)
			}
			if len(options) > 0 && (!f.Optional || i%2 == 1) {
				v = v.With(value.OfString(f.Name), options[(i+j)%len(options)])
			} else if !f.Optional && f.Type.Kind != value.Function {
				return nil
			}
		}
		values = append(values, v)
	}
	return values
}

// distinct drops what a set or a map has twice.
func distinct(v value.Value) value.Value {
	seen := map[string]bool{}
	for i := 0; i < len(v.Items) && v.Is(value.Set, value.Map); i++ {
		member := v.Items[i]
		if v.Is(value.Map) {
			member = v.Keys[i]
		}
		if seen[member.String()] {
			v = v.Without(i, i+1)
			i--
		}
		seen[member.String()] = true
	}
	return v
}

// guesses are the types to try, in order, for a parameter that neither side gives one.
var guesses = []value.Type{
	{Kind: value.Int}, {Kind: value.String}, {Kind: value.List}, {Kind: value.List, Items: []value.Type{{Kind: value.String}}},
	{Kind: value.List, Items: []value.Type{{Kind: value.List}}}, {Kind: value.Map},
}
