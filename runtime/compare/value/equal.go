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
	Fields  map[string]string // the other's name for a field of the original's
	Skipped []string          // what could not be compared, each once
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
	either := func(kinds ...Kind) bool { return a.Is(kinds...) || b.Is(kinds...) }
	switch {
	case either(Opaque):
		return m.opaqueEqual(a, b)
	case either(Null, Absent):
		return a.isNull() && b.isNull()
	case a.Is(Enum):
		return enumEqual(a, b)
	case b.Is(Enum):
		return enumEqual(b, a)
	case a.IsNumber() && b.IsNumber():
		return numbersEqual(a, b)
	case either(Date):
		return datesEqual(a, b)
	case either(String, Bytes):
		return textsEqual(a, b)
	case a.Is(Bool):
		return b.Is(Bool) && a.Text == b.Text
	case either(Set):
		return m.setsEqual(a, b)
	case a.Is(Map) && b.Is(Map):
		return m.mapsEqual(a, b)
	case a.Is(Map, Object) && b.Is(Map, Object):
		return m.recordsEqual(a, b)
	case a.Is(List, Tuple, Object) && b.Is(List, Tuple, Object):
		return slices.EqualFunc(a.Items, b.Items, m.Equal)
	}
	return false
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
	return v.Is(Null, Absent) || v.Name == Nil && v.Len() == 0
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

func datesEqual(a, b Value) bool {
	x, okX := a.Time()
	y, okY := b.Time()
	return okX && okY && x.Equal(y)
}

func textsEqual(a, b Value) bool {
	x, okX := a.asText(b.Kind)
	y, okY := b.asText(a.Kind)
	return okX && okY && x == y
}

// asText returns the text that v stands for when it is compared with a value of the opposite kind.
func (v Value) asText(opposite Kind) (string, bool) {
	switch {
	case v.Is(String, Bytes), v.Is(Object) && v.Text != "":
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
		return m.keysEqual(a, b, i, j) && m.Equal(a.Items[i], b.Items[j])
	})
}

// keysEqual compares the i'th key of the map a with the j'th of b.
func (m *Matcher) keysEqual(a, b Value, i, j int) bool {
	x := a.Keys[i]
	y := b.Keys[j]
	if renamed, ok := m.Fields[x.Text]; ok && renamed == y.Text {
		return true
	}
	// An Untyped map has turned its keys into strings.
	return m.Equal(x, y) || a.Name == Untyped && x.Text == y.String() || b.Name == Untyped && y.Text == x.String()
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

func isPrivate(key Value) bool {
	return strings.HasPrefix(key.Text, "_")
}

// recordsEqual compares an Object with an Object or a Map. It goes by the
// original's public fields, since a port may keep its private state as it likes.
func (m *Matcher) recordsEqual(a, b Value) bool {
	compared, isEqual := m.compareFields(a, b)
	switch {
	case !isEqual:
		return false
	case (a.Is(Map) || b.Is(Map)) && compared == len(a.Keys) && m.hasExtraField(a, b):
		return false
	case compared > 0 || !a.Is(Object) || len(a.Keys) == 0:
		return true
	case a.Text != "" && b.Text != "":
		// With no field in common, how the two print themselves is all that is left.
		return a.Text == b.Text
	}
	m.skip("a value of type " + a.Name)
	return true
}

// compareFields returns how many of a's fields b has too, and whether nothing speaks against the two being equal.
func (m *Matcher) compareFields(a, b Value) (compared int, isEqual bool) {
	for i, key := range a.Keys {
		name, isRenamed := m.Fields[key.Text]
		if !isRenamed {
			name = key.Text
		}
		ours := a.Items[i]
		switch theirs := b.Field(name); {
		case a.Is(Object) && isPrivate(key):
		case !theirs.Is(Absent):
			compared++
			// A typed language says "none" in a field with its zero value.
			isUnset := ours.Is(Null) && theirs.IsZero()
			if !m.Equal(ours, theirs) && !isUnset {
				return compared, false
			}
		case b.Is(Object):
			m.skip("the field " + key.Text + " (a map of names can say what the other calls it)")
		case !ours.IsZero():
			// A map may lack the key of a field only if that field is unset.
			return compared, false
		}
	}
	return compared, true
}

// hasExtraField reports whether b has set a public field that a lacks.
func (m *Matcher) hasExtraField(a, b Value) bool {
	for i, key := range b.Keys {
		if !isPrivate(key) && !b.Items[i].IsZero() && a.Field(key.Text).Is(Absent) && !m.isNewName(key.Text) {
			return true
		}
	}
	return false
}

// isNewName reports whether the map of names renames a field to this name.
func (m *Matcher) isNewName(name string) bool {
	for _, renamed := range m.Fields {
		if SameName(renamed, name) {
			return true
		}
	}
	return false
}
