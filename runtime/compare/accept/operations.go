package accept

// This file holds the operators and functions of conditions. Unlike a comparison of results, they are exact.

import (
	"cmp"
	"go/token"
	"math"
	"math/big"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"vouch/runtime/compare/value"
)

// An operation returns its result for the values of its operands, and whether it has one.
type operation func([]value.Value) (value.Value, bool)

var unaryOperators = map[token.Token]operation{
	token.NOT: not,
	token.SUB: negate,
}

var functions = map[string]struct {
	parameters []string
	op         operation
}{
	"len":      {[]string{"x"}, length},
	"abs":      {[]string{"x"}, absolute},
	"contains": {[]string{"x", "part"}, contains},
	"ascii":    {[]string{"x"}, ascii},
	"text":     {[]string{"x"}, printed},
}

func not(v []value.Value) (value.Value, bool) {
	return value.OfBool(!v[0].IsTrue()), v[0].Is(value.Bool)
}

func negate(operands []value.Value) (value.Value, bool) {
	v := operands[0]
	switch {
	case v.Is(value.Int, value.Duration):
		v.Int = new(big.Int).Neg(v.Int)
	case v.Is(value.Float):
		v.Float = -v.Float
	case v.Is(value.Decimal):
		return value.ParseDecimal(strings.TrimPrefix("-"+v.Text, "--"))
	default:
		return v, false
	}
	return v, true
}

func absolute(v []value.Value) (value.Value, bool) {
	if v[0].Number() < 0 {
		return negate(v)
	}
	return v[0], v[0].IsNumber() || v[0].Is(value.Duration)
}

func length(v []value.Value) (value.Value, bool) {
	n := v[0].Len()
	return value.OfInt(int64(n)), n >= 0
}

// contains looks for a substring, an element of a sequence, or a key.
func contains(v []value.Value) (value.Value, bool) {
	whole, part := v[0], v[1]
	isPart := func(item value.Value) bool { return equal(item, part) }
	switch {
	case whole.IsSequence():
		return value.OfBool(slices.ContainsFunc(whole.Items, isPart)), true
	case whole.Is(value.Map, value.Object):
		return value.OfBool(slices.ContainsFunc(whole.Keys, isPart)), true
	}
	text, isText := asText(whole)
	substring, isSubstring := asText(part)
	return value.OfBool(strings.Contains(text, substring)), isText && isSubstring
}

func ascii(v []value.Value) (value.Value, bool) {
	isWide := func(r rune) bool { return r >= utf8.RuneSelf }
	hasWide := func(part value.Value) bool {
		text, ok := asText(part)
		return ok && strings.ContainsFunc(text, isWide)
	}
	return value.OfBool(!v[0].Contains(hasWide)), true
}

func printed(v []value.Value) (value.Value, bool) {
	return value.OfString(v[0].String()), true
}

// field returns a field of an object or a map, or an argument of the call that makes an object.
func field(v value.Value, name string) (value.Value, bool) {
	item := v.Field(name)
	return item, !item.Is(value.Absent)
}

// index returns the item for a key, or the element or the character at a position.
func index(v []value.Value) (value.Value, bool) {
	whole, key := v[0], v[1]
	items := whole.Items
	i := -1
	if key.Is(value.Int) && key.Int.IsInt64() {
		i = int(key.Int.Int64())
	}
	switch {
	case whole.Keys != nil:
		i = slices.IndexFunc(whole.Keys, func(known value.Value) bool { return equal(known, key) })
	case whole.Is(value.String):
		for _, r := range whole.Text {
			items = append(items, value.OfString(string(r)))
		}
	case !whole.IsSequence():
		return value.Value{}, false
	}
	if i < 0 || i >= len(items) {
		return value.Value{}, false
	}
	return items[i], true
}

// asText returns the text of a value that a string can stand for.
func asText(v value.Value) (string, bool) {
	if v.Is(value.Char) {
		return string(rune(v.Int.Int64())), true
	}
	return v.Text, v.Is(value.String, value.Bytes, value.Enum, value.Date) || v.IsTextual()
}

func comparison(operator token.Token) operation {
	return func(v []value.Value) (value.Value, bool) {
		if operator == token.EQL || operator == token.NEQ {
			return value.OfBool(equal(v[0], v[1]) == (operator == token.EQL)), true
		}
		sign, ok := order(v[0], v[1])
		switch operator {
		case token.LSS:
			return value.OfBool(sign < 0), ok
		case token.LEQ:
			return value.OfBool(sign <= 0), ok
		case token.GTR:
			return value.OfBool(sign > 0), ok
		}
		return value.OfBool(sign >= 0), ok
	}
}

// equal is ==, for which values of unrelated kinds are unequal.
func equal(a, b value.Value) bool {
	if sign, ok := order(a, b); ok {
		return sign == 0
	}
	if a.Is(value.Null, value.Absent) {
		return b.Is(value.Null, value.Absent)
	}
	return a.Kind == b.Kind && !a.IsNumber() && a.Text == b.Text &&
		slices.EqualFunc(a.Keys, b.Keys, equal) && slices.EqualFunc(a.Items, b.Items, equal)
}

// order compares two numbers, durations, dates or texts. A string can spell a duration or a date.
func order(a, b value.Value) (sign int, ok bool) {
	if a.Is(value.Duration) || b.Is(value.Duration) {
		return orderNumbers(nanoseconds(a), nanoseconds(b))
	}
	if a.IsNumber() && b.IsNumber() {
		return orderNumbers(a, b)
	}
	if a.Is(value.Date) || b.Is(value.Date) {
		x, isTime := a.Time()
		y, isOtherTime := b.Time()
		return x.Compare(y), isTime && isOtherTime
	}
	x, isText := asText(a)
	y, isOtherText := asText(b)
	return strings.Compare(x, y), isText && isOtherText
}

// nanoseconds returns a duration, or a string that spells one, as an Int. Any other value stays as it is.
func nanoseconds(v value.Value) value.Value {
	if v.Is(value.Duration) {
		return value.Value{Kind: value.Int, Int: v.Int}
	}
	if d, err := time.ParseDuration(v.Text); err == nil {
		return value.OfInt(int64(d))
	}
	return v
}

func orderNumbers(a, b value.Value) (sign int, ok bool) {
	x, y := a.Number(), b.Number()
	if !a.IsNumber() || !b.IsNumber() || math.IsNaN(x) || math.IsNaN(y) {
		return 0, false
	}
	if x != y || !a.IsFinite() || !b.IsFinite() {
		return cmp.Compare(x, y), true
	}
	// Numbers with the same nearest float may still differ.
	exactA, isExact := new(big.Rat).SetString(digits(a))
	exactB, isOtherExact := new(big.Rat).SetString(digits(b))
	if !isExact || !isOtherExact {
		return 0, false
	}
	return exactA.Cmp(exactB), true
}

// digits spells a number. A Float stands for the fewest digits that read back as it.
func digits(v value.Value) string {
	switch {
	case v.Int != nil:
		return v.Int.String()
	case v.Is(value.Float):
		return strconv.FormatFloat(v.Float, 'g', -1, 64)
	}
	return v.Text
}
