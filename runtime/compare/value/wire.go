package value

// The drivers' form of a value is JSON made of arrays and strings alone, which every language reads
// exactly and Java reads without a library. docs/driver-protocol.md lists the forms.

import (
	"cmp"
	"encoding/hex"
	"fmt"
	"math"
	"math/big"
	"strconv"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// absentOnWire spells the kind Absent, which is the empty string here.
const absentOnWire = "absent"

// WireOptions let any text through, since code under test may give broken Unicode.
var WireOptions = json.JoinOptions(jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true))

// MarshalJSON returns the drivers' form.
func (v Value) MarshalJSON() ([]byte, error) {
	return v.AppendWire(nil), nil
}

// AppendWire appends the drivers' form to a buffer.
func (v Value) AppendWire(out []byte) []byte {
	out = append(out, `["`...)
	out = append(out, cmp.Or(v.Kind, absentOnWire)...)
	out = append(out, '"')
	switch v.Kind {
	case Int, Char, Duration:
		out = appendString(out, v.Int.String())
	case Float:
		out = appendString(out, formatFloat(v.Float))
	case Bytes:
		out = appendString(out, hex.EncodeToString([]byte(v.Text)))
	case Bool, String, Date, Decimal, UUID, Path, URL, Regex, Call, Result, Callback:
		out = appendString(out, v.Text)
	case Object, Enum, Opaque:
		out = appendString(appendString(out, v.Name), v.Text)
	}
	for i, item := range v.Items {
		if v.Keys != nil {
			out = v.Keys[i].AppendWire(append(out, ','))
		}
		out = item.AppendWire(append(out, ','))
	}
	return append(out, ']')
}

// appendString appends one more element to an array.
func appendString(out []byte, text string) []byte {
	out, _ = jsontext.AppendQuote(append(out, ','), text) // it has replaced any bytes that are not UTF-8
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

// UnmarshalJSON reads the drivers' form.
func (v *Value) UnmarshalJSON(data []byte) error {
	return json.Unmarshal(data, v, WireOptions)
}

// UnmarshalJSONFrom reads the drivers' form, which untrusted code could have written.
func (v *Value) UnmarshalJSONFrom(d *jsontext.Decoder) (err error) {
	if d.PeekKind() == 'n' {
		return d.SkipValue()
	}
	*v, err = readWire(d)
	return err
}

// A wireValue is an array of the drivers' form: its kind, up to two more strings, and then its items.
type wireValue struct {
	kind, first, second string
	items               []Value
}

func readWire(d *jsontext.Decoder) (Value, error) {
	var w wireValue
	if start, err := d.ReadToken(); err != nil || start.Kind() != '[' {
		return Value{}, cmp.Or(err, w.malformed())
	}
	for _, field := range []*string{&w.kind, &w.first, &w.second} {
		if d.PeekKind() != '"' {
			break
		}
		token, err := d.ReadToken()
		if err != nil {
			return Value{}, err
		}
		*field = token.String()
	}
	for d.PeekKind() != ']' {
		item, err := readWire(d)
		if err != nil {
			return Value{}, err
		}
		w.items = append(w.items, item)
	}
	if _, err := d.ReadToken(); err != nil {
		return Value{}, err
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
	case Bool, String, UUID, Path, URL, Regex, Result:
		return Value{Kind: kind, Text: w.first}, nil
	case Date:
		return Value{Kind: kind, Text: w.first, Name: w.second}, nil
	case Decimal:
		if v, ok := ParseDecimal(w.first); ok {
			return v, nil
		}
	case Int, Char, Duration:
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
