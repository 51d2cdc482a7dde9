package value

// The drivers' form of a value is JSON made of arrays and strings alone, which
// every language reads exactly and Java reads without a library:
//
//	["absent"]  ["null"]  ["bool", "true"]  ["int", "5"]  ["char", "97"]  ["float", "0.5"]
//	["string", "s"]  ["bytes", "6869"]  ["date", "2024-02-29T00:00:00Z"]  ["opaque", TYPE]
//	["list", ITEM...]  ["tuple", ITEM...]  ["set", ITEM...]  ["map", KEY, ITEM...]
//	["object", TYPE, TEXT, KEY, ITEM...]  ["enum", TYPE, NAME, VALUE]  ["call", ID, ITEM...]
//
// A collection may have a mark, Nil or Untyped, after its kind or its bytes.

import (
	"encoding/hex"
	"encoding/json"
	"fmt"
	"math"
	"math/big"
	"strconv"
)

// absentOnWire spells the kind Absent, which is the empty string here.
const absentOnWire = "absent"

// MarshalJSON returns the drivers' form.
func (v Value) MarshalJSON() ([]byte, error) {
	return json.Marshal(v.wire())
}

func (v Value) wire() []any {
	out := []any{v.Kind}
	switch v.Kind {
	case Absent:
		return []any{absentOnWire}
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

// formatFloat spells a float so that it reads back exactly, and does not look like an integer.
func formatFloat(f float64) string {
	const maxWithoutExponent = 1e16
	switch {
	case math.IsInf(f, 1):
		return "Infinity"
	case math.IsInf(f, -1):
		return "-Infinity"
	case f == math.Trunc(f) && math.Abs(f) < maxWithoutExponent:
		return strconv.FormatFloat(f, 'f', 1, 64)
	}
	return strconv.FormatFloat(f, 'g', -1, 64)
}

// UnmarshalJSON reads the drivers' form, which untrusted code could have written.
func (v *Value) UnmarshalJSON(data []byte) (err error) {
	var array []any
	if err := json.Unmarshal(data, &array); err != nil || array == nil {
		return err
	}
	*v, err = fromWire(array)
	return err
}

// A wireValue is an array of the drivers' form: its kind, up to two more strings, and then its items.
type wireValue struct {
	kind, first, second string
	items               []Value
}

func fromWire(array []any) (Value, error) {
	var w wireValue
	for _, field := range []*string{&w.kind, &w.first, &w.second} {
		if len(array) == 0 {
			break
		}
		if text, ok := array[0].(string); ok {
			*field = text
			array = array[1:]
		}
	}
	for _, element := range array {
		child, _ := element.([]any) // anything else has no kind, and is refused
		item, err := fromWire(child)
		if err != nil {
			return Value{}, err
		}
		w.items = append(w.items, item)
	}
	return w.value()
}

func (w wireValue) malformed() error {
	return fmt.Errorf("a malformed value of kind %q", w.kind)
}

func (w wireValue) value() (Value, error) {
	switch kind := Kind(w.kind); {
	case kind == List, kind == Tuple, kind == Set:
		return Value{Kind: kind, Name: w.first, Items: w.items}, nil
	case kind == Enum && len(w.items) == 1:
		return Value{Kind: kind, Name: w.first, Text: w.second, Items: w.items}, nil
	case (kind == Map || kind == Object) && len(w.items)%2 == 0:
		return Value{Kind: kind, Name: w.first, Text: w.second}.withPairs(w.items), nil
	case len(w.items) == 0:
		return w.scalar()
	}
	return Value{}, w.malformed()
}

func (w wireValue) scalar() (Value, error) {
	switch kind := Kind(w.kind); kind {
	case absentOnWire:
		return Value{}, nil
	case Null:
		return Value{Kind: Null}, nil
	case Bool, String, Date:
		return Value{Kind: kind, Text: w.first}, nil
	case Int, Char:
		if n, ok := new(big.Int).SetString(w.first, 10); ok {
			return Value{Kind: kind, Int: n}, nil
		}
	case Float:
		f, err := strconv.ParseFloat(w.first, 64)
		return OfFloat(f), err
	case Bytes:
		raw, err := hex.DecodeString(w.first)
		return Value{Kind: Bytes, Text: string(raw), Name: w.second}, err
	case Opaque:
		return Value{Kind: Opaque, Name: w.first, Text: w.second}, nil
	}
	return Value{}, w.malformed()
}
