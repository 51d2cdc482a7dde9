package value

import (
	"encoding/hex"
	"encoding/json"
	"fmt"
	"math"
	"math/big"
	"strconv"
)

// The drivers' form of a value is JSON made of arrays and strings alone, which
// every language reads exactly and Java reads without a library:
//
//	["absent"]  ["null"]  ["bool", "true"]  ["int", "5"]  ["char", "97"]  ["float", "0.5"]
//	["string", "s"]  ["bytes", "6869"]  ["date", "2024-02-29T00:00:00Z"]  ["opaque", TYPE]
//	["list", ITEM...]  ["tuple", ITEM...]  ["set", ITEM...]  ["map", KEY, ITEM...]
//	["object", TYPE, TEXT, KEY, ITEM...]  ["enum", TYPE, NAME, VALUE]  ["call", ID, ITEM...]
//
// A collection may have a mark, Nil or Untyped, after its kind or its bytes.

// MarshalJSON returns the drivers' form.
func (v Value) MarshalJSON() ([]byte, error) { return json.Marshal(v.wire()) }

func (v Value) wire() []any {
	out := []any{v.Kind}
	switch v.Kind {
	case Absent:
		return []any{"absent"}
	case Int, Char:
		out = append(out, v.Int.String())
	case Float:
		out = append(out, formatFloat(v.Float))
	case Bytes:
		out = append(out, hex.EncodeToString([]byte(v.Text)))
	case Bool, String, Date, Call:
		out = append(out, v.Text)
	case Object, Enum, Opaque:
		out = append(out, v.Name, v.Text)
	}
	for i, item := range v.Items {
		if v.Keys != nil {
			out = append(out, v.Keys[i].wire())
		}
		out = append(out, item.wire())
	}
	return out
}

func formatFloat(f float64) string {
	switch {
	case math.IsInf(f, 1):
		return "Infinity"
	case math.IsInf(f, -1):
		return "-Infinity"
	case f == math.Trunc(f) && math.Abs(f) < 1e16:
		return strconv.FormatFloat(f, 'f', 1, 64)
	}
	return strconv.FormatFloat(f, 'g', -1, 64)
}

// UnmarshalJSON reads the drivers' form, which untrusted code could have written.
func (v *Value) UnmarshalJSON(data []byte) (err error) {
	var tree []any
	if err := json.Unmarshal(data, &tree); err != nil || tree == nil {
		return err
	}
	*v, err = fromWire(tree)
	return err
}

func fromWire(tree []any) (v Value, err error) {
	var texts [3]string
	for i := range texts {
		if len(tree) == 0 {
			break
		} else if text, ok := tree[0].(string); ok {
			texts[i], tree = text, tree[1:]
		}
	}
	for _, part := range tree {
		child, _ := part.([]any)
		item, err := fromWire(child)
		if err != nil {
			return v, err
		}
		v.Items = append(v.Items, item)
	}
	ok := true
	switch v.Kind = Kind(texts[0]); v.Kind {
	case "absent":
		v.Kind = Absent
	case Null:
	case List, Tuple, Set:
		v.Name = texts[1]
	case Bool, String, Date:
		v.Text = texts[1]
	case Int, Char:
		v.Int, ok = new(big.Int).SetString(texts[1], 10)
	case Float:
		v.Float, err = strconv.ParseFloat(texts[1], 64)
	case Bytes:
		var raw []byte
		raw, err = hex.DecodeString(texts[1])
		v.Text, v.Name = string(raw), texts[2]
	case Enum, Opaque:
		v.Name, v.Text, ok = texts[1], texts[2], v.Kind == Opaque || len(v.Items) == 1
	case Map, Object:
		pairs := v.Items
		v = Value{Kind: v.Kind, Name: texts[1], Text: texts[2]}
		for ok = len(pairs)%2 == 0; len(pairs) > 1; pairs = pairs[2:] {
			v.Keys, v.Items = append(v.Keys, pairs[0]), append(v.Items, pairs[1])
		}
	default:
		ok = false
	}
	mayHaveItems := v.IsSequence() || v.Is(Map, Object, Enum)
	if !ok || len(v.Items) > 0 && !mayHaveItems {
		return v, fmt.Errorf("a malformed value of kind %q", texts[0])
	}
	return v, err
}
