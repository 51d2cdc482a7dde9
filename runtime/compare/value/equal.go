package value

import (
	"cmp"
	"math"
	"slices"
	"strings"
	"time"
)

// A Matcher decides whether values of two languages are the same, and notes
// what it had to leave out.
type Matcher struct {
	Fields  map[string]string // the other's name for a field of the original's
	Skipped []string          // what could not be compared, each once
}

func (m *Matcher) skip(what string) bool {
	if !slices.Contains(m.Skipped, what) {
		m.Skipped = append(m.Skipped, what)
	}
	return true
}

// Equal is Matcher.Equal with no map of names.
func Equal(a, b Value) bool { return new(Matcher).Equal(a, b) }

// Equal compares by value: a tuple as a list, a record as a struct or a map,
// integers exactly, floats to nine digits, and sets and maps in any order.
func (m *Matcher) Equal(original, other Value) bool {
	a, b := original, other
	switch {
	case a.Is(Opaque) || b.Is(Opaque):
		return a.Is(Null) == b.Is(Null) && m.skip("a value of type "+cmp.Or(a.Name, b.Name))
	case a.Is(Null, Absent) || b.Is(Null, Absent):
		// A nil slice or map comes marked, and is also empty.
		return (a.Is(Null, Absent) || a.isNil()) && (b.Is(Null, Absent) || b.isNil())
	case a.Is(Enum):
		return enumEqual(a, b)
	case b.Is(Enum):
		return enumEqual(b, a)
	case a.IsNumber() && b.IsNumber():
		return numberEqual(a, b)
	case a.Is(Date) || b.Is(Date):
		ta, okA := a.Time()
		tb, okB := b.Time()
		return okA && okB && ta.Equal(tb)
	case a.Is(String, Bytes) || b.Is(String, Bytes):
		ta, okA := a.asText(b.Kind)
		tb, okB := b.asText(a.Kind)
		return okA && okB && ta == tb
	case a.Is(Bool):
		return b.Is(Bool) && a.Text == b.Text
	case a.Is(Set) || b.Is(Set):
		as, okA := a.members()
		bs, okB := b.members()
		return okA && okB && anyOrder(len(as), len(bs), func(i, j int) bool { return m.Equal(as[i], bs[j]) })
	case a.Is(Map) && b.Is(Map):
		return anyOrder(len(a.Keys), len(b.Keys), func(i, j int) bool { return m.keyEqual(a, b, i, j) && m.Equal(a.Items[i], b.Items[j]) })
	case a.Is(Map, Object) && b.Is(Map, Object):
		return m.fieldsEqual(a, b)
	case a.Is(List, Tuple, Object) && b.Is(List, Tuple, Object):
		return slices.EqualFunc(a.Items, b.Items, m.Equal)
	}
	return false
}

// Nil is the Name of an empty collection that is Go's nil.
const Nil = "nil"

func (v Value) isNil() bool { return v.Name == Nil && v.Len() == 0 }

// Untyped is the Name of a Map whose keys can only be strings, as in JavaScript.
const Untyped = "untyped"

func (m *Matcher) keyEqual(a, b Value, i, j int) bool {
	ka, kb := a.Keys[i], b.Keys[j]
	if to, ok := m.Fields[ka.Text]; ok && to == kb.Text {
		return true
	}
	return m.Equal(ka, kb) || a.Name == Untyped && ka.Text == kb.String() || b.Name == Untyped && kb.Text == ka.String()
}

func numberEqual(a, b Value) bool {
	if a.Int != nil && b.Int != nil {
		return a.Int.Cmp(b.Int) == 0
	}
	x, y := a.Number(), b.Number()
	if !a.IsFinite() || !b.IsFinite() {
		return x == y || math.IsNaN(x) && math.IsNaN(y)
	}
	if (a.Int != nil || b.Int != nil) && x == math.Trunc(x) && y == math.Trunc(y) && math.Abs(x) < 1<<53 {
		return x == y
	}
	return math.Abs(x-y) <= 1e-9*max(1e-3, math.Abs(x), math.Abs(y))
}

// enumEqual matches RED with Red, ColorRed and "red", and with its own value.
func enumEqual(e, other Value) bool {
	bare := func(v Value) string { return strings.TrimPrefix(Fold(v.Text), Fold(v.Name)) }
	if other.Is(Enum) {
		x, y := bare(e), bare(other)
		return x == y || Fold(e.Text) == y || x == Fold(other.Text) || e.Items[0].Is(String) && Equal(e.Items[0], other.Items[0])
	}
	if other.Is(String) && e.Items[0].Is(String) && !strings.EqualFold(e.Items[0].Text, e.Text) {
		return e.Items[0].Text == other.Text
	}
	return other.Is(String) && bare(e) == Fold(other.Text) || Equal(e.Items[0], other)
}

// Time returns the instant of a Date, or of a String that spells one. Without a zone it is UTC.
func (v Value) Time() (time.Time, bool) {
	for _, layout := range []string{time.RFC3339Nano, "2006-01-02T15:04:05.999999999", "2006-01-02T15:04", time.DateOnly} {
		if t, err := time.Parse(layout, v.Text); err == nil && v.Is(Date, String) {
			return t, true
		}
	}
	return time.Time{}, false
}

// asText returns v as a String or as Bytes, if it can stand for one.
func (v Value) asText(like Kind) (string, bool) {
	switch {
	case v.Is(String, Bytes), v.Is(Object) && v.Text != "":
		return v.Text, true
	case v.Is(Char):
		return string(rune(v.Int.Int64())), true
	case v.Is(List) && (like == Bytes || len(v.Items) > 0):
		var text []byte
		for _, item := range v.Items {
			if like == Bytes && item.Int != nil && item.Int.Sign() >= 0 && item.Int.BitLen() <= 8 {
				text = append(text, byte(item.Int.Int64()))
			} else if like == String && item.Is(Char) {
				text = append(text, string(rune(item.Int.Int64()))...)
			} else {
				return "", false
			}
		}
		return string(text), true
	}
	return "", false
}

// members returns the members of a set, which Go spells as a map to true or to nothing.
func (v Value) members() ([]Value, bool) {
	if v.Is(Map) {
		return v.Keys, !slices.ContainsFunc(v.Items, func(item Value) bool { return !item.True() && (!item.Is(Object) || item.Items != nil) })
	}
	return v.Items, v.IsSequence()
}

func anyOrder(n, m int, same func(i, j int) bool) bool {
	used := make([]bool, m)
next:
	for i := 0; i < n && n == m; i++ {
		for k := range m {
			if j := (i + k) % m; !used[j] && same(i, j) {
				used[j] = true
				continue next
			}
		}
		return false
	}
	return n == m
}

// fieldsEqual compares by the original's public fields: a port may keep its private state as it likes.
func (m *Matcher) fieldsEqual(a, b Value) bool {
	compared := 0
	for i, key := range a.Keys {
		name := key.Text
		if mapped, ok := m.Fields[name]; ok {
			name = mapped
		}
		switch field := b.Field(name); {
		case a.Is(Object) && strings.HasPrefix(key.Text, "_"):
		case !field.Is(Absent):
			// Go and Java say "none" in a field with its zero value.
			if compared++; !m.Equal(a.Items[i], field) && (!a.Items[i].Is(Null) || !field.IsZero()) {
				return false
			}
		case b.Is(Map) && !a.Items[i].IsZero():
			return false
		case b.Is(Object):
			m.skip("the field " + key.Text + " (a map of names can say what the other calls it)")
		}
	}
	// A map that lacks a key is a struct in which that field is unset, and the reverse.
	for i, key := range b.Keys {
		renamed := false
		for _, name := range m.Fields {
			renamed = renamed || Fold(name) == Fold(key.Text)
		}
		if (a.Is(Map) || b.Is(Map)) && !renamed && !strings.HasPrefix(key.Text, "_") && a.Field(key.Text).Is(Absent) && !b.Items[i].IsZero() && compared == len(a.Keys) {
			return false
		}
	}
	if compared == 0 && a.Is(Object) && len(a.Keys) > 0 {
		if a.Text != "" && b.Text != "" {
			return a.Text == b.Text
		}
		m.skip("a value of type " + a.Name)
	}
	return true
}
