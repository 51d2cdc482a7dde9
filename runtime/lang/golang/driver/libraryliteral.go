//go:build go1.21

package driver

// This file spells the values of library types that are made by a function, such as UUIDs, decimals and durations.

import (
	"fmt"
	"math/big"
	"reflect"
	"regexp"
	"time"
)

// parsers holds the function that makes a value of each of these exact types from its text.
var parsers = map[classKey]string{
	{"github.com/google/uuid", "UUID"}:           "uuid.MustParse",
	{"github.com/shopspring/decimal", "Decimal"}: "decimal.RequireFromString",

	{"net/netip", "Addr"}:     "netip.MustParseAddr",
	{"net/netip", "AddrPort"}: "netip.MustParseAddrPort",
	{"net/netip", "Prefix"}:   "netip.MustParsePrefix",
}

// parserOf returns "" for any other type, and for all if their library is itself under test.
func parserOf(t reflect.Type) string {
	if exactTypeOf(t) == nil {
		return ""
	}
	return parsers[classKey{path: t.PkgPath(), name: t.Name()}]
}

// isSpelledNullable reports whether t is a type such as NullDecimal, whose value has a literal.
func isSpelledNullable(t reflect.Type) bool {
	return isNullable(t) && parserOf(t.Field(0).Type) != ""
}

// libraryLiteral spells the values that have a spelling of their own. None is a nil pointer.
func libraryLiteral(v reflect.Value) (string, bool) {
	if v.Kind() == reflect.Interface {
		return "", false // the caller looks inside
	}
	if parser := parserOf(v.Type()); parser != "" {
		text := exactTypeOf(v.Type()).format(pointerTo(v).Interface())
		if text == "" {
			return typeName(v.Type()) + "{}", true // the zero address has no text
		}
		return fmt.Sprintf("%s(%q)", parser, text), true
	}
	switch x := v.Interface().(type) {
	case *big.Int:
		return bigIntLiteral(x), true
	case *big.Rat:
		if !x.Num().IsInt64() || !x.Denom().IsInt64() {
			return fmt.Sprintf("new(big.Rat).SetFrac(%s, %s)", bigIntLiteral(x.Num()), bigIntLiteral(x.Denom())), true
		}
		return fmt.Sprintf("big.NewRat(%s, %s)", x.Num(), x.Denom()), true
	case *regexp.Regexp:
		return "regexp.MustCompile(" + literal(reflect.ValueOf(x.String()), assigned, 0) + ")", true
	case time.Time:
		if x.Location() != time.UTC {
			return unwritable, true
		}
		return x.GoString(), true
	case []byte:
		return fmt.Sprintf("[]byte(%q)", x), true
	}
	return "", false
}

func bigIntLiteral(n *big.Int) string {
	if n.IsInt64() {
		return "big.NewInt(" + n.String() + ")"
	}
	return `bigInt("` + n.String() + `")` // one of the helpers that come with the tests
}

// durationUnits holds the constants of the package time, from the largest.
var durationUnits = []struct {
	size time.Duration
	name string
}{
	{time.Hour, "time.Hour"},
	{time.Minute, "time.Minute"},
	{time.Second, "time.Second"},
	{time.Millisecond, "time.Millisecond"},
	{time.Microsecond, "time.Microsecond"},
}

// durationLiteral spells a duration in the largest unit of which it is a multiple, such as 90 * time.Second.
func durationLiteral(d time.Duration) string {
	for _, unit := range durationUnits {
		if d == unit.size {
			return unit.name
		}
		if d%unit.size == 0 {
			return fmt.Sprintf("%d * %s", d/unit.size, unit.name)
		}
	}
	return fmt.Sprintf("%d * time.Nanosecond", d)
}
