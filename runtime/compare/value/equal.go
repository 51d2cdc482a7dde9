package value

// This file decides whether values of two languages are the same. It compares by value and not by
// type: a tuple is a list, a record is a struct or a map, and an enum is its name or its value. Integers
// are compared exactly, floats to nine digits, and sets and maps in any order.

import (
	"cmp"
	"math"
	"slices"
	"strings"
)

const (
	// floatTolerance is the relative difference up to which floats are the same.
	floatTolerance = 1e-9
	// minFloatScale is the size below which the tolerance stops shrinking, so that a rounding error is equal to zero.
	minFloatScale = 1e-3
)

// A Matcher compares values, and notes what it had to leave out.
type Matcher struct {
	// Fields holds the other's name for a field of the original's, and Values its text for a string or a member.
	Fields, Values map[string]string
	// Ignored names the fields that may differ.
	Ignored []string

	// Skipped lists what could not be compared, and Compared counts the scalars that were.
	Skipped  []string
	Compared int
	// Field is the innermost in which a difference has been found.
	Field string
}

func (m *Matcher) skip(what string) {
	if !slices.Contains(m.Skipped, what) {
		m.Skipped = append(m.Skipped, what)
	}
}

// Equal is Matcher.Equal with no map of names.
func Equal(a, b Value) bool {
	return new(Matcher).Equal(a, b)
}

// Equal reports whether a value of the original's, a, and one of the other side's, b, are the same.
func (m *Matcher) Equal(a, b Value) bool {
	switch {
	case a.Is(Opaque) || b.Is(Opaque):
		return m.opaqueEqual(a, b)
	case a.Is(Null, Absent) || b.Is(Null, Absent):
		return a.isNull() && b.isNull()
	case a.isComposite() && b.isComposite():
		return m.compositesEqual(a, b)
	}
	if what := m.incomparable(a, b); what != "" {
		m.skip(what)
		return true
	}
	m.Compared++
	if renamed, ok := m.Values[a.Text]; ok && a.Is(String, Enum) {
		a = OfString(renamed)
	} else if m.isNewValue(a) {
		return false // the other's text stands for another value of the original's
	}
	return scalarsEqual(a, b)
}

// isNewValue reports whether the map of names gives a string's text to another value.
func (m *Matcher) isNewValue(v Value) bool {
	for _, text := range m.Values {
		if v.Is(String) && v.Text == text {
			return true
		}
	}
	return false
}

func (v Value) isComposite() bool {
	return v.IsSequence() || v.Is(Map, Object, Call)
}

// incomparable describes two values of which only a guess could say whether they are the same, or returns "".
func (m *Matcher) incomparable(a, b Value) string {
	_, isRenamed := m.Values[a.Text]
	switch {
	case a.Is(Object) && (a.Text == "" || b.IsNumber()):
		return "a value of type " + a.Name
	case b.Is(Object) && (b.Text == "" || a.IsNumber()):
		return "a value of type " + b.Name
	case a.Is(String) && a.Len() > 1 && b.Is(Char) && !isRenamed:
		return `a word that the other gives as one character (the "values" of a map of names can say which)`
	case mayBeSameDuration(a, b), mayBeSameDuration(b, a):
		return "the unit of a number that the opposite side gives as a duration"
	case areSameQuotient(a, b):
		return "the digits of a decimal after its fifteenth, which each library rounds in its own way"
	}
	return ""
}

func scalarsEqual(a, b Value) bool {
	either := func(kinds ...Kind) bool { return a.Is(kinds...) || b.Is(kinds...) }
	switch {
	case a.Is(Enum):
		return enumEqual(a, b)
	case b.Is(Enum):
		return enumEqual(b, a)
	case either(Decimal) && !a.Is(Float):
		return decimalsEqual(a, b)
	case a.IsNumber() && b.IsNumber():
		return numbersEqual(a, b)
	case either(Date):
		return datesEqual(a, b)
	case either(Duration):
		return a.Kind == b.Kind && a.Int.Cmp(b.Int) == 0
	case either(Bool):
		return a.Kind == b.Kind && a.Text == b.Text
	}
	return textsEqual(a, b)
}

func (m *Matcher) compositesEqual(a, b Value) bool {
	switch {
	case a.Is(Call) || b.Is(Call):
		return a.Kind == b.Kind && a.Text == b.Text && slices.EqualFunc(a.Items, b.Items, m.Equal)
	case a.Is(Object) && b.IsSequence():
		return m.recordEqualsSequence(a, b, m.Equal)
	case b.Is(Object) && a.IsSequence():
		return m.recordEqualsSequence(b, a, func(x, y Value) bool { return m.Equal(y, x) })
	case a.Is(Set) || b.Is(Set):
		return m.setsEqual(a, b)
	case a.IsSequence() && b.IsSequence():
		return slices.EqualFunc(a.Items, b.Items, m.Equal)
	case a.Is(Object) || b.Is(Object):
		return m.recordsEqual(a, b)
	}
	x, okX := a.asMap()
	y, okY := b.asMap()
	return okX && okY && m.mapsEqual(x, y)
}

// asMap returns a Map, or the one that a list of pairs stands for.
func (v Value) asMap() (Value, bool) {
	if v.Is(Map) {
		return v, true
	}
	entries := Value{Kind: Map}
	for _, pair := range v.Items {
		if pair = pair.withoutGetters(); len(pair.Items) != 2 || pair.Is(Set) {
			return Value{}, false
		}
		entries = entries.withPairs(pair.Items)
	}
	return entries, v.Is(List)
}

// opaqueEqual skips a value that cannot be compared, unless the opposite one is null.
func (m *Matcher) opaqueEqual(a, b Value) bool {
	if a.Is(Null) || b.Is(Null) {
		return false
	}
	m.skip("a value of type " + cmp.Or(a.Name, b.Name))
	return true
}

func (v Value) isNull() bool {
	// Go's zero time means that there is none.
	const zeroTime = "0001-01-01T00:00:00Z"
	return v.Is(Null, Absent) || v.Name == Nil && v.Len() == 0 || v.Is(Date) && v.Text == zeroTime
}

func numbersEqual(a, b Value) bool {
	if a.Int != nil && b.Int != nil {
		return a.Int.Cmp(b.Int) == 0
	}
	x := a.Number()
	y := b.Number()
	if !a.IsFinite() || !b.IsFinite() {
		return x == y || math.IsNaN(x) && math.IsNaN(y)
	}
	// An integer against a whole float is compared exactly, as far as floats allow.
	hasInt := a.Int != nil || b.Int != nil
	areWhole := x == math.Trunc(x) && y == math.Trunc(y)
	if hasInt && areWhole && math.Abs(x) < MaxExactInt {
		return x == y
	}
	return math.Abs(x-y) <= floatTolerance*max(minFloatScale, math.Abs(x), math.Abs(y))
}

// memberName returns the folded name of an Enum without its type's name before it.
func (v Value) memberName() string {
	return strings.TrimPrefix(Fold(v.Text), Fold(v.Name))
}

// enumEqual matches RED with Red, ColorRed and "red", and with its own value.
func enumEqual(e, other Value) bool {
	own := e.Items[0]
	switch {
	case other.Is(Enum):
		isSameName := e.memberName() == other.memberName() ||
			Fold(e.Text) == other.memberName() ||
			e.memberName() == Fold(other.Text)
		return isSameName || own.Is(String) && Equal(own, other.Items[0])
	case other.Is(String) && own.Is(String) && !strings.EqualFold(own.Text, e.Text):
		// A member whose value is a string other than its name stands for that string alone.
		return own.Text == other.Text
	}
	return other.Is(String) && e.memberName() == Fold(other.Text) || Equal(own, other)
}

func textsEqual(a, b Value) bool {
	x, okX := a.asText(b.Kind)
	y, okY := b.asText(a.Kind)
	return okX && okY && x == y
}

// asText returns the text that v stands for when it is compared with a value of the opposite kind.
func (v Value) asText(opposite Kind) (string, bool) {
	switch {
	case v.Is(UUID) && opposite == Bytes:
		return v.AsBytes().Text, true
	case v.Is(String, Bytes), v.IsTextual(), v.Is(Object) && v.Text != "":
		return v.Text, true
	case v.Is(Char):
		return string(rune(v.Int.Int64())), true
	case v.Is(List) && opposite == Bytes:
		return joinBytes(v.Items)
	case v.Is(List) && opposite == String && len(v.Items) > 0:
		return joinChars(v.Items)
	}
	return "", false
}

func joinBytes(items []Value) (string, bool) {
	var data []byte
	for _, item := range items {
		if item.Int == nil || item.Int.Sign() < 0 || item.Int.BitLen() > 8 {
			return "", false
		}
		data = append(data, byte(item.Int.Int64()))
	}
	return string(data), true
}

func joinChars(items []Value) (string, bool) {
	var runes []rune
	for _, item := range items {
		if !item.Is(Char) {
			return "", false
		}
		runes = append(runes, rune(item.Int.Int64()))
	}
	return string(runes), true
}

func (m *Matcher) setsEqual(a, b Value) bool {
	x, okX := a.members()
	y, okY := b.members()
	return okX && okY && pairUp(len(x), len(y), func(i, j int) bool { return m.Equal(x[i], y[j]) })
}

// members returns the members of a set. A language without sets uses a map to true or to an empty struct.
func (v Value) members() ([]Value, bool) {
	if !v.Is(Map) {
		return v.Items, v.IsSequence()
	}
	for _, item := range v.Items {
		isEmptyStruct := item.Is(Object) && item.Items == nil
		if !item.IsTrue() && !isEmptyStruct {
			return nil, false
		}
	}
	return v.Keys, true
}

func (m *Matcher) mapsEqual(a, b Value) bool {
	return pairUp(len(a.Keys), len(b.Keys), func(i, j int) bool {
		return m.keysEqual(a, b, i, j) && m.itemsEqual(a.Keys[i], a.Items[i], b.Items[j])
	})
}

// keysEqual compares the i'th key of the map a with the j'th of b.
func (m *Matcher) keysEqual(a, b Value, i, j int) bool {
	x := a.Keys[i]
	y := b.Keys[j]
	if renamed, ok := m.Fields[x.Text]; ok && renamed == y.Text {
		return true
	}
	keys := Matcher{Values: m.Values}
	// An Untyped map has turned its keys into strings.
	return keys.Equal(x, y) || a.Name == Untyped && x.Text == y.String() || b.Name == Untyped && y.Text == x.String()
}

// pairUp reports whether each of n items can be given its own equal among m others. Each takes the first
// that is free, starting at its own index, so that two collections in the same order take linear time.
func pairUp(n, m int, equal func(i, j int) bool) bool {
	if n != m {
		return false
	}
	isTaken := make([]bool, m)
	takePartner := func(i int) bool {
		for offset := range m {
			if j := (i + offset) % m; !isTaken[j] && equal(i, j) {
				isTaken[j] = true
				return true
			}
		}
		return false
	}
	for i := range n {
		if !takePartner(i) {
			return false
		}
	}
	return true
}
