// Package value is the common form of the values of every language that is compared.
//
// A [Value] is a tree with a [Kind] at each node, and a [Type] is what a driver could learn of a parameter.
// A value has two spellings: the drivers' form, which is exact and easy to read in any language, and the
// users' form, which is ordinary JSON with tags for what JSON lacks. A [Scanner] also reads values from
// literals in source code. A [Matcher] decides whether values of two languages are the same.
package value

import (
	"math"
	"math/big"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"
)

// A Kind is the sort of a value, or of a type.
type Kind string

// The kinds.
const (
	Absent Kind = "" // an argument that is left out
	Null   Kind = "null"
	Bool   Kind = "bool"
	Int    Kind = "int"
	Char   Kind = "char" // a rune, a byte or a Java char, which may stand for a number or a letter
	Float  Kind = "float"
	String Kind = "string"
	Bytes  Kind = "bytes"
	Date   Kind = "date"
	Enum   Kind = "enum"
	List   Kind = "list"
	Tuple  Kind = "tuple"
	Set    Kind = "set"
	Map    Kind = "map"
	Object Kind = "object"
	Opaque Kind = "opaque" // something that cannot be compared, such as a function or a file

	Decimal  Kind = "decimal"  // an exact fraction
	Duration Kind = "duration" // in nanoseconds
	UUID     Kind = "uuid"
	Path     Kind = "path"
	URL      Kind = "url"
	Regex    Kind = "regex"

	// These are only arguments.
	Call     Kind = "call"     // what the side gets by calling one of its own functions
	Result   Kind = "result"   // what an earlier call of the input has returned
	Callback Kind = "callback" // a function with scripted results
	Failure  Kind = "failure"  // a Callback's result that is an error
	Writer   Kind = "writer"   // a stream, whose contents are compared
)

// The marks that a collection may have as its Name.
const (
	// Nil marks an empty collection that is also its language's null, as a nil slice is in Go.
	Nil = "nil"
	// Untyped marks a Map whose keys can only be strings, as in JavaScript.
	Untyped = "untyped"
)

// MaxExactInt bounds the whole numbers that a float holds exactly.
const MaxExactInt = 1 << 53

// A Value is immutable: the functions here return changed copies.
//
// A Map, an Object or a Call has one key for each item, and no other kind has keys. An Enum has
// exactly one item, and a scalar has none. Code that reads a Value relies on this.
type Value struct {
	Kind  Kind
	Int   *big.Int // of an Int, a Char or a Duration; the number of arguments that a Callback looks at
	Float float64  // of a Float, or the nearest to a Decimal
	// Text is a String, the raw Bytes, a Date in RFC 3339, "true" or "false", a Decimal's digits, an Enum's
	// name, an Object's own way of printing itself, or the number of a Call's callable, a Result or a Callback.
	Text  string
	Name  string  // of the type of an Object, an Enum or an Opaque, or of a Call's callable; or a mark
	Keys  []Value // of a Map or an Object, where a private field's begins with "_"; a Call's parameters
	Items []Value // elements, the values of Keys, an Enum's value or a Callback's results
}

// OfInt returns an Int.
func OfInt(n int64) Value {
	return Value{Kind: Int, Int: big.NewInt(n)}
}

// OfFloat returns a Float.
func OfFloat(f float64) Value {
	return Value{Kind: Float, Float: f}
}

// OfString returns a String.
func OfString(s string) Value {
	return Value{Kind: String, Text: s}
}

// OfBool returns a Bool.
func OfBool(b bool) Value {
	return Value{Kind: Bool, Text: strconv.FormatBool(b)}
}

// OfList returns a List.
func OfList(items ...Value) Value {
	return Value{Kind: List, Items: items}
}

// OfField returns a Map with one entry, whose key is a string.
func OfField(name string, item Value) Value {
	return Value{Kind: Map}.WithField(name, item)
}

// Is reports whether v is of one of the kinds.
func (v Value) Is(kinds ...Kind) bool {
	return slices.Contains(kinds, v.Kind)
}

// IsTrue reports whether v is the Bool true.
func (v Value) IsTrue() bool {
	return v.Kind == Bool && v.Text == "true"
}

// IsNumber reports whether v is an Int, a Char, a Float or a Decimal.
func (v Value) IsNumber() bool {
	return v.Is(Int, Char, Float, Decimal)
}

// IsSequence reports whether v is a collection without keys.
func (v Value) IsSequence() bool {
	return v.Is(List, Tuple, Set)
}

// IsZero reports whether v is what an unset field of its kind holds.
func (v Value) IsZero() bool {
	switch {
	case v.IsNumber(), v.Is(Duration):
		return v.Number() == 0
	case v.Is(Bool):
		return !v.IsTrue()
	}
	return v.Is(Absent, Null) || v.Len() == 0
}

// IsFinite reports whether v is anything but NaN or an infinity.
func (v Value) IsFinite() bool {
	return !math.IsNaN(v.Float) && !math.IsInf(v.Float, 0)
}

// Number returns the nearest float to a number, and 0 for anything else.
func (v Value) Number() float64 {
	if v.Int == nil {
		return v.Float
	}
	f, _ := v.Int.Float64()
	return f
}

// Len returns the length of a collection or a text, and -1 for anything else.
func (v Value) Len() int {
	switch {
	case v.Is(String):
		return utf8.RuneCountInString(v.Text)
	case v.Is(Bytes):
		return len(v.Text)
	case v.IsSequence() || v.Is(Map):
		return len(v.Items)
	}
	return -1
}

// WithItem returns v with its i'th item replaced.
func (v Value) WithItem(i int, item Value) Value {
	v.Items = slices.Clone(v.Items)
	v.Items[i] = item
	return v
}

// Without returns v without its items from i up to j, and their keys.
func (v Value) Without(i, j int) Value {
	v.Items = slices.Delete(slices.Clone(v.Items), i, j)
	if v.Keys != nil {
		v.Keys = slices.Delete(slices.Clone(v.Keys), i, j)
	}
	return v
}

// With returns a Map or an Object with one more entry.
func (v Value) With(key, item Value) Value {
	v.Keys = append(slices.Clip(v.Keys), key)
	v.Items = append(slices.Clip(v.Items), item)
	return v
}

// WithField is With for a key that is a string.
func (v Value) WithField(name string, item Value) Value {
	return v.With(OfString(name), item)
}

// withPairs returns a Map or an Object whose entries are the keys and items that alternate in parts.
func (v Value) withPairs(parts []Value) Value {
	for pair := range slices.Chunk(parts, 2) {
		v.Keys = append(v.Keys, pair[0])
		v.Items = append(v.Items, pair[1])
	}
	return v
}

// Field returns the item whose key is this name in any convention, or Absent.
func (v Value) Field(name string) Value {
	for i, key := range v.Keys {
		if key.Is(String) && SameName(key.Text, name) {
			return v.Items[i]
		}
	}
	return Value{}
}

// Contains reports whether test holds for v or anything in it.
func (v Value) Contains(test func(Value) bool) bool {
	within := func(part Value) bool { return part.Contains(test) }
	return test(v) || slices.ContainsFunc(v.Keys, within) || slices.ContainsFunc(v.Items, within)
}

// Map returns v with f applied to each of its items, the innermost first, and then to itself.
func (v Value) Map(f func(Value) Value) Value {
	if v.Kind != Enum {
		v.Items = slices.Clone(v.Items)
		for i, item := range v.Items {
			v.Items[i] = item.Map(f)
		}
	}
	return f(v)
}

// Item returns the item at an index of a list, or under exactly that key of a map, or else Absent.
func (v Value) Item(key Value) Value {
	i := -1
	if v.Is(Map) {
		i = slices.IndexFunc(v.Keys, func(other Value) bool { return other.Text == key.Text })
	} else if v.Is(List) && key.Is(Int) {
		i = int(key.Number())
	}
	if i < 0 || i >= len(v.Items) {
		return Value{}
	}
	return v.Items[i]
}

// Sorted returns v with the keys of its maps in the order of their texts, at any depth.
func (v Value) Sorted() Value {
	return v.Map(func(part Value) Value {
		if !part.Is(Map) {
			return part
		}
		sorted := Value{Kind: Map}
		for _, key := range slices.SortedFunc(slices.Values(part.Keys), func(a, b Value) int {
			return strings.Compare(a.Text, b.Text)
		}) {
			sorted.Keys = append(sorted.Keys, key)
			sorted.Items = append(sorted.Items, part.Item(key))
		}
		return sorted
	})
}
