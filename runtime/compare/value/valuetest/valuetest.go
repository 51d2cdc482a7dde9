// Package valuetest helps to test code that handles values. It draws values, types and
// parameters of mixed shapes for property tests, and checks that a value is well formed.
//
// The properties run from a fixed seed. For a longer search, pass -rapid.seed=0 -rapid.checks=20000.
package valuetest

import (
	"encoding/json"
	"flag"
	"math"
	"math/big"
	"slices"
	"strings"
	"unicode"

	"pgregory.net/rapid"

	"vouch/runtime/compare/value"
)

func init() {
	// The package rapid has defined both flags.
	_ = flag.Set("rapid.seed", "1")
	_ = flag.Set("rapid.nofailfile", "true")
}

// Parse returns the value that text spells in the users' form. It panics if there is none.
func Parse(text string) value.Value {
	v, err := value.Parse([]byte(text))
	if err != nil {
		panic(err)
	}
	return v
}

// Names and texts come from short lists, so that those of fields, keys and parameters often meet.
var (
	AnyName = rapid.SampledFrom([]string{
		"a", "size", "Size", "max_n", "maxN", "_x", "0", "", "$type", value.OpenObject,
	})
	AnyText = rapid.SampledFrom([]string{
		"", "a", "size", " ", "(", "\n", "v1.20", "007", "a b  c", "日本😀",
		"\xff\xfe\xfd\xfc", "99999999999999999999",
	})
)

var (
	anyInt   = rapid.SampledFrom([]int64{0, 1, 2, 3, -1, 97, math.MaxInt64, math.MinInt64})
	anyFloat = rapid.SampledFrom([]float64{0, 1, -2.5, 1e-300, 1e308, math.Inf(1), math.Inf(-1), math.NaN()})

	scalarKinds = []value.Kind{
		value.Null, value.Bool, value.Int, value.Char, value.Float, value.String, value.Bytes, value.Date,
		value.Enum, value.Opaque,
	}
	collectionKinds = []value.Kind{value.List, value.Tuple, value.Set, value.Map, value.Object}
	typeOnlyKinds   = []value.Kind{value.Absent, value.Any, value.Union, value.Function, value.Ambient}
)

// DrawKind draws a kind that a driver can send.
func DrawKind(t *rapid.T) value.Kind {
	return rapid.SampledFrom(slices.Concat(scalarKinds, collectionKinds)).Draw(t, "kind")
}

// DrawCount draws a number from 0 to most.
func DrawCount(t *rapid.T, most int) int {
	return rapid.IntRange(0, most).Draw(t, "count")
}

// DrawBool draws true or false.
func DrawBool(t *rapid.T) bool {
	return rapid.Bool().Draw(t, "bool")
}

// DrawRarely is true about one time in eight. It avoids the ends of the range, which rapid favours.
func DrawRarely(t *rapid.T) bool {
	return DrawCount(t, 5) == 3
}

func drawScalar(t *rapid.T) value.Value {
	v := value.Value{Kind: rapid.SampledFrom(scalarKinds).Draw(t, "kind")}
	switch v.Kind {
	case value.Bool:
		return value.OfBool(DrawBool(t))
	case value.Int, value.Char:
		shift := rapid.SampledFrom([]uint{0, 0, 0, 1100}).Draw(t, "shift")
		v.Int = new(big.Int).Lsh(big.NewInt(anyInt.Draw(t, "int")), shift)
	case value.Float:
		v.Float = anyFloat.Draw(t, "float")
	case value.String, value.Bytes:
		v.Text = AnyText.Draw(t, "text")
	case value.Date:
		v.Text = rapid.SampledFrom([]string{"2024-02-29", "1969-12-31T23:59:59Z"}).Draw(t, "date")
	case value.Enum:
		v.Name = "Color"
		v.Text = AnyName.Draw(t, "member")
		v.Items = []value.Value{DrawValue(t, 1)}
	case value.Opaque:
		v.Name = "File"
	}
	return v
}

// DrawValue draws a value with collections nested up to a depth.
func DrawValue(t *rapid.T, depth int) value.Value {
	if depth == 0 || DrawCount(t, 2) == 0 {
		return drawScalar(t)
	}
	v := value.Value{Kind: rapid.SampledFrom(collectionKinds).Draw(t, "kind")}
	for range DrawCount(t, 3) {
		item := DrawValue(t, depth-1)
		switch {
		case v.IsSequence():
			v.Items = append(v.Items, item)
		case v.Is(value.Map) && DrawRarely(t):
			v = v.With(DrawValue(t, depth-1), item)
		default:
			v = v.WithField(AnyName.Draw(t, "key"), item)
		}
	}
	return v
}

// DrawType draws a type whose parts need not suit its kind.
func DrawType(t *rapid.T, depth int) value.Type {
	kinds := slices.Concat(collectionKinds, typeOnlyKinds, scalarKinds)
	typ := value.Type{Kind: rapid.SampledFrom(kinds).Draw(t, "kind"), Name: AnyName.Draw(t, "name")}
	if depth == 0 {
		return typ
	}
	for range DrawCount(t, 2) {
		typ.Items = append(typ.Items, DrawType(t, depth-1))
	}
	for range DrawCount(t, 2) {
		typ.Fields = append(typ.Fields, DrawParam(t, depth-1))
	}
	for range DrawCount(t, 2) {
		typ.Values = append(typ.Values, DrawValue(t, 1))
	}
	return typ
}

// DrawParam draws a parameter whose default need not suit its type.
func DrawParam(t *rapid.T, depth int) value.Param {
	p := value.Param{
		Name:     AnyName.Draw(t, "name"),
		Type:     DrawType(t, depth),
		Optional: DrawBool(t),
		Keyword:  DrawRarely(t),
		Variadic: DrawRarely(t),
	}
	if p.Optional && DrawBool(t) {
		p.Default = DrawValue(t, 1)
	}
	return p
}

// IsMalformed reports whether v itself has keys or items that its kind does not allow.
func IsMalformed(v value.Value) bool {
	switch {
	case v.Is(value.Map, value.Object):
		return len(v.Keys) != len(v.Items)
	case v.IsSequence(), v.Is(value.Call):
		return v.Keys != nil
	case v.Is(value.Enum):
		return v.Keys != nil || len(v.Items) != 1
	}
	return v.Keys != nil || v.Items != nil
}

func holds(v value.Value, kind value.Kind) bool {
	return v.Contains(func(part value.Value) bool { return part.Is(kind) })
}

func wireForm(t rapid.TB, v value.Value) string {
	wire, err := json.Marshal(v)
	if err != nil {
		t.Fatal(err)
	}
	return string(wire)
}

// CheckCodecs demands that v is well formed, and comes back from each form that can hold it.
func CheckCodecs(t rapid.TB, v value.Value) {
	if v.Contains(IsMalformed) {
		t.Fatalf("malformed: %#v", v)
	}
	wire := wireForm(t, v)
	// Only a driver reads a call, and JSON replaces bytes that are not UTF-8.
	if holds(v, value.Call) || strings.ContainsRune(wire, unicode.ReplacementChar) {
		return
	}
	var received value.Value
	if err := json.Unmarshal([]byte(wire), &received); err != nil || wireForm(t, received) != wire {
		t.Fatalf("%s comes back from the wire as %s, %v", wire, wireForm(t, received), err)
	}
	if holds(v, value.Opaque) {
		return
	}
	if parsed, err := value.Parse(v.JSON()); err != nil || string(parsed.JSON()) != string(v.JSON()) {
		t.Fatalf("%s comes back from JSON as %s, %v", v.JSON(), parsed.JSON(), err)
	}
}
