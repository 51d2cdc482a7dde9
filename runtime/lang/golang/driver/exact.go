//go:build go1.21

package driver

// This file converts the library types that are wholly given by a text, such as decimals and UUIDs.
// They are known by name and used through their methods, because the driver cannot import other modules.

import (
	"encoding"
	"fmt"
	"math/big"
	"reflect"
	"strconv"
	"strings"
)

const (
	// maxExponent bounds the powers of ten that are worked out.
	maxExponent = 5000
	// bitsPerDigit is enough for a big.Float to give a decimal's digits back.
	bitsPerDigit = 4
	// defaultPrecision is what a big.Float gets when it is parsed.
	defaultPrecision = 64
)

// An exactType says how one such type is converted. Its functions take a pointer to a value.
type exactType struct {
	kind   string
	parse  func(p any, text string) bool
	format func(p any) string
	// isPointer says that it is always used through a pointer, which is not meant to be nil.
	isPointer bool
}

// exactTypes is keyed by import path, without a major version.
var exactTypes = map[classKey]*exactType{
	{"github.com/shopspring/decimal", "Decimal"}: {kind: "decimal", parse: parseText, format: formatScaled},
	{"github.com/govalues/decimal", "Decimal"}:   {kind: "decimal", parse: parseText, format: formatText},

	{"github.com/cockroachdb/apd", "Decimal"}: {kind: "decimal", parse: parseText, format: formatText, isPointer: true},

	{"math/big", "Rat"}:   {kind: "decimal", parse: parseText, format: formatRat, isPointer: true},
	{"math/big", "Float"}: {kind: "decimal", parse: parseBigFloat, format: formatBigFloat, isPointer: true},

	{"github.com/google/uuid", "UUID"}: {kind: "uuid", parse: parseText, format: formatText},
	{"github.com/gofrs/uuid", "UUID"}:  {kind: "uuid", parse: parseText, format: formatText},

	{"net/url", "URL"}:   {kind: "url", parse: parseURL, format: formatText, isPointer: true},
	{"regexp", "Regexp"}: {kind: "regex", parse: parseText, format: formatText, isPointer: true},

	{"net/netip", "Addr"}:     {kind: "string", parse: parseText, format: formatAddress},
	{"net/netip", "AddrPort"}: {kind: "string", parse: parseText, format: formatAddress},
	{"net/netip", "Prefix"}:   {kind: "string", parse: parseText, format: formatAddress},
}

// exactTypeOf returns nil for any other type.
func exactTypeOf(t reflect.Type) *exactType {
	if t.Kind() != reflect.Struct && t.Kind() != reflect.Array {
		return nil
	}
	path := t.PkgPath()
	if module, ok := strings.CutSuffix(strings.TrimRight(path, "0123456789"), "/v"); ok {
		path = module
	}
	exact := exactTypes[classKey{path: path, name: t.Name()}]
	if exact == nil || classOf(t) != nil { // the library itself may be under test
		return nil
	}
	return exact
}

// isNullable reports whether t is a type such as NullDecimal, whose fields are an exact value and Valid.
func isNullable(t reflect.Type) bool {
	if t.Kind() != reflect.Struct || t.NumField() != 2 || !strings.HasPrefix(t.Name(), "Null") {
		return false
	}
	inner := t.Field(0).Type
	return exactTypeOf(inner) != nil && inner.PkgPath() == t.PkgPath()
}

func (x *exactType) encode(v reflect.Value) wire {
	text := x.format(pointerTo(v).Interface())
	if _, err := strconv.ParseFloat(text, 64); x.kind == "decimal" && err != nil && parseRational(text) == nil {
		return opaque(v)
	}
	return wire{x.kind, text}
}

// decode sets v, unless the value is of another kind or would lose digits.
func (x *exactType) decode(w wire, v reflect.Value) bool {
	kind, text := w.kind(), w.text(1)
	p := v.Addr().Interface()
	if x.kind != "decimal" {
		return (kind == x.kind || kind == "string") && x.parse(p, text)
	}
	if kind != "decimal" && kind != "int" && kind != "float" && kind != "string" {
		return false
	}
	wanted := parseRational(text)
	if wanted == nil {
		_, err := strconv.ParseFloat(text, 64)
		isSpecial := err == nil && !strings.ContainsAny(text, "0123456789") // it is NaN or infinite
		return isSpecial && x.parse(p, text)
	}
	if strings.Contains(text, "/") {
		text = formatRat(wanted)
	}
	if !x.parse(p, text) {
		return false
	}
	got := parseRational(x.format(p))
	return got != nil && got.Cmp(wanted) == 0
}

// parseRational returns the value of a decimal numeral or a ratio, or nil.
func parseRational(text string) *big.Rat {
	if strings.Trim(text, "0123456789+-./eE") != "" {
		return nil
	}
	if _, exponent, ok := strings.Cut(strings.ToLower(text), "e"); ok {
		if n, err := strconv.Atoi(exponent); err != nil || n > maxExponent || n < -maxExponent {
			return nil
		}
	}
	r, _ := new(big.Rat).SetString(text)
	return r
}

// decodeDecimal sets v, which is a plain number or a string, to a decimal that it can hold.
func decodeDecimal(text string, v reflect.Value) bool {
	r := parseRational(text)
	switch {
	case v.Kind() == reflect.String:
		v.SetString(text)
		return true
	case r == nil:
		return false
	case v.CanFloat():
		f, _ := r.Float64()
		v.SetFloat(f)
		shortest := parseRational(strconv.FormatFloat(v.Float(), 'g', -1, v.Type().Bits()))
		return shortest != nil && shortest.Cmp(r) == 0
	}
	return r.IsInt() && decodeInteger(r.Num().String(), v)
}

func parseText(p any, text string) bool {
	parser, ok := p.(encoding.TextUnmarshaler)
	return ok && parser.UnmarshalText([]byte(text)) == nil
}

func parseURL(p any, text string) bool {
	parser, ok := p.(encoding.BinaryUnmarshaler)
	return ok && parser.UnmarshalBinary([]byte(text)) == nil
}

func parseBigFloat(p any, text string) bool {
	_, ok := p.(*big.Float).SetPrec(uint(max(defaultPrecision, bitsPerDigit*len(text)))).SetString(text)
	return ok
}

func formatText(p any) string {
	if stringer, ok := p.(fmt.Stringer); ok {
		return stringer.String()
	}
	return ""
}

// formatAddress gives "" for the zero value, where String would give a message.
func formatAddress(p any) string {
	text, _ := p.(encoding.TextMarshaler).MarshalText() // it never fails
	return string(text)
}

// formatScaled keeps the trailing zeros that the String method of shopspring's decimals drops.
func formatScaled(p any) string {
	d, ok := p.(interface {
		Coefficient() *big.Int
		Exponent() int32
		StringFixed(places int32) string
	})
	switch {
	case !ok:
		return formatText(p)
	case d.Exponent() > maxExponent || d.Exponent() < -maxExponent:
		return fmt.Sprintf("%de%d", d.Coefficient(), d.Exponent())
	}
	return d.StringFixed(max(0, -d.Exponent()))
}

// formatRat gives a decimal fraction if one is exact, and otherwise a ratio.
func formatRat(p any) string {
	r := p.(*big.Rat)
	if r.IsInt() || r.Denom().BitLen() > maxExponent {
		return r.RatString()
	}
	// A denominator of the form 2^a * 5^b needs fewer places than it has bits.
	digits := strings.TrimRight(r.FloatString(r.Denom().BitLen()), "0")
	if back := parseRational(digits); back != nil && back.Cmp(r) == 0 {
		return digits
	}
	return r.RatString()
}

// formatBigFloat gives the fewest digits that read back as the number, or "" if they would take too long.
func formatBigFloat(p any) string {
	f := p.(*big.Float)
	if exponent := f.MantExp(nil); max(exponent, -exponent) > bitsPerDigit*maxExponent {
		return ""
	}
	return f.Text('g', -1)
}
