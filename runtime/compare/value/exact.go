package value

// This file holds the scalars that have a type of their own in most languages, and an exact text.

import (
	"encoding/hex"
	"math"
	"math/big"
	"regexp"
	"strconv"
	"strings"
	"time"
)

// Instant marks a Date whose type keeps no offset, as JavaScript's Date and Java's Instant do not.
const Instant = "instant"

// maxExponent bounds the exponent of a Decimal whose digits are worked out.
const maxExponent = 5000

// ParseDecimal returns the Decimal that a text such as "0.20", "1E+3" or "1/3" spells.
func ParseDecimal(text string) (Value, bool) {
	v := Value{Kind: Decimal, Text: text}
	if r, ok := v.rational(); ok {
		v.Float, _ = r.Float64()
		return v, true
	}
	var err error
	v.Float, err = strconv.ParseFloat(text, 64) // it may be NaN or infinite
	return v, err == nil || !v.IsFinite()
}

// OfDecimal returns the Decimal with the fewest digits that reads back as a float.
func OfDecimal(f float64) Value {
	return Value{Kind: Decimal, Text: strconv.FormatFloat(f, 'f', -1, 64), Float: f}
}

// OfDuration returns a Duration.
func OfDuration(d time.Duration) Value {
	return Value{Kind: Duration, Int: big.NewInt(int64(d))}
}

// WithFraction returns a number that need not be whole, and is a Decimal if v is one.
func (v Value) WithFraction(f float64) Value {
	if v.Is(Decimal) {
		return OfDecimal(f)
	}
	return OfFloat(f)
}

// rational returns the exact value of a number. A Float stands for its shortest digits.
func (v Value) rational() (*big.Rat, bool) {
	text := v.Text
	switch {
	case v.Int != nil:
		return new(big.Rat).SetInt(v.Int), true
	case v.Is(Float):
		text = formatFloat(v.Float)
	}
	if _, exponent, ok := strings.Cut(strings.ToLower(text), "e"); ok {
		if n, err := strconv.Atoi(exponent); err != nil || n > maxExponent || n < -maxExponent {
			return nil, false
		}
	}
	return new(big.Rat).SetString(text)
}

// durationText spells a Duration as Go does, or else in nanoseconds.
func (v Value) durationText() string {
	if v.Int.IsInt64() {
		return time.Duration(v.Int.Int64()).String()
	}
	return v.Int.String() + "ns"
}

// IsTextual reports whether v is a value with a type of its own that is wholly given by its text.
func (v Value) IsTextual() bool {
	return v.Is(UUID, Path, URL, Regex)
}

// AsBytes returns the sixteen bytes of a UUID.
func (v Value) AsBytes() Value {
	raw, _ := hex.DecodeString(strings.ReplaceAll(v.Text, "-", "")) // a text that is no UUID gives fewer
	return Value{Kind: Bytes, Text: string(raw)}
}

var timeLayouts = []string{time.RFC3339Nano, "2006-01-02T15:04:05.999999999", "2006-01-02T15:04", time.DateOnly}

// Time returns the instant of a Date, or of a String that spells one. Without a zone it is UTC.
func (v Value) Time() (time.Time, bool) {
	if !v.Is(Date, String) {
		return time.Time{}, false
	}
	text, years := withUsualYear(v.Text)
	for _, layout := range timeLayouts {
		if t, err := time.Parse(layout, text); err == nil {
			return t.AddDate(years, 0, 0), true
		}
	}
	return time.Time{}, false
}

// farYear matches a year that has a sign or more than four digits. Each language writes those in its own way.
var farYear = regexp.MustCompile(`^([-+]\d{4,9}|\d{5,9})-`)

// withUsualYear moves a date with a far year by whole cycles of the calendar, and says by how many years to move back.
func withUsualYear(text string) (string, int) {
	const cycle, base = 400, 2000
	m := farYear.FindStringSubmatch(text)
	if m == nil {
		return text, 0
	}
	year, _ := strconv.Atoi(m[1]) // it is all digits
	usual := base + year%cycle
	return strconv.Itoa(usual) + text[len(m[1]):], year - usual
}

// hasOffset reports whether a Date or a String says by how much its time is ahead of UTC.
func (v Value) hasOffset() bool {
	_, err := time.Parse(time.RFC3339Nano, v.Text)
	return err == nil && v.Name != Instant
}

// datesEqual compares two instants, and their offsets if both have one.
func datesEqual(a, b Value) bool {
	x, okX := a.Time()
	y, okY := b.Time()
	_, offsetX := x.Zone()
	_, offsetY := y.Zone()
	return okX && okY && x.Equal(y) && (offsetX == offsetY || !a.hasOffset() || !b.hasOffset())
}

// decimalsEqual compares a Decimal with a number or a numeral, exactly. Zeros at the end do not count.
func decimalsEqual(a, b Value) bool {
	x, okX := a.rational()
	y, okY := b.rational()
	switch {
	case !a.IsNumber() && !a.Is(String), !b.IsNumber() && !b.Is(String):
		return false
	case okX && okY:
		return x.Cmp(y) == 0
	}
	return a.Text == b.Text || !a.IsFinite() && numbersEqual(a, b)
}

// areSameQuotient reports whether two Decimals that are not equal may be one quotient, cut off at two places.
// Both then have many digits after the point, where those of an amount of money are before it.
func areSameQuotient(a, b Value) bool {
	const tolerance, minPlaces = 1e-15, 14
	isLong := func(v Value) bool {
		_, places, _ := strings.Cut(v.Text, ".")
		return v.Is(Decimal) && (len(places) >= minPlaces || strings.Contains(v.Text, "/"))
	}
	isNear := math.Abs(a.Float-b.Float) <= tolerance*max(1, math.Abs(a.Float))
	return isLong(a) && isLong(b) && isNear && !decimalsEqual(a, b)
}

// mayBeSameDuration reports whether a number is a Duration in one of the usual units.
func mayBeSameDuration(duration, number Value) bool {
	if !duration.Is(Duration) || !number.IsNumber() {
		return false
	}
	for _, unit := range []time.Duration{time.Nanosecond, time.Millisecond, time.Second, time.Minute, time.Hour} {
		if numbersEqual(OfFloat(duration.Number()/float64(unit)), number) {
			return true
		}
	}
	return false
}
