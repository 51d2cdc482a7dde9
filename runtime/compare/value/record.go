package value

// This file compares records: objects, and what stands for them in another language.

import (
	"slices"
	"strings"
)

// GetterMark ends the key of a field that is the result of a getter.
const GetterMark = "()"

func isGetter(key Value) bool {
	return strings.HasSuffix(key.Text, GetterMark)
}

// withoutGetters returns an Object with only its own fields, which come first.
func (v Value) withoutGetters() Value {
	if i := slices.IndexFunc(v.Keys, isGetter); i >= 0 && v.Is(Object) {
		return v.Without(i, len(v.Keys))
	}
	return v
}

// itemsEqual compares what two sides have under one of the original's keys.
func (m *Matcher) itemsEqual(key, a, b Value) bool {
	name := strings.TrimSuffix(key.Text, GetterMark)
	if slices.ContainsFunc(m.Ignored, func(ignored string) bool { return SameName(ignored, name) }) || m.Equal(a, b) {
		return true
	}
	if m.Field == "" && key.Is(String) {
		m.Field = name
	}
	return false
}

// recordEqualsSequence compares a record's fields with items in order. An object
// that hides its state may be a collection, whose items nothing can tell.
func (m *Matcher) recordEqualsSequence(record, sequence Value, equal func(field, item Value) bool) bool {
	record = record.withoutGetters()
	if len(record.Items) == len(sequence.Items) && slices.EqualFunc(record.Items, sequence.Items, equal) {
		return true
	}
	if slices.ContainsFunc(record.Keys, isPrivate) || sequence.Is(Tuple) && len(record.Items) != sequence.Len() {
		m.skip("a value of type " + record.Name)
		return true
	}
	return false
}

func isPrivate(key Value) bool {
	return strings.HasPrefix(key.Text, "_")
}

// recordsEqual compares an Object with an Object or a Map. It goes by the
// original's public fields, since a port may keep its private state as it likes.
func (m *Matcher) recordsEqual(a, b Value) bool {
	if a.Is(Map) || b.Is(Map) {
		a = a.withoutGetters()
		b = b.withoutGetters()
	}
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
		m.Compared++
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
		case isGetter(key) && (theirs.Is(Absent) || ours.Is(Null)):
			// The getter has failed, which its own comparison judges.
		case !theirs.Is(Absent):
			compared++
			// A typed language says "none" in a field with its zero value.
			isUnset := ours.Is(Null) && theirs.IsZero()
			if !isUnset && !m.itemsEqual(key, ours, theirs) {
				return compared, false
			}
		case slices.Contains(m.Ignored, key.Text), hasGetterFor(a, b, key):
		case b.Is(Object):
			m.skip("the field " + key.Text + " (a map of names can say what the other calls it)")
		case !ours.IsZero():
			// A map may lack the key of a field only if that field is unset.
			return compared, false
		}
	}
	return compared, true
}

// hasGetterFor reports whether both objects have the result of a getter with a field's name.
func hasGetterFor(a, b, key Value) bool {
	return !a.Field(key.Text+GetterMark).Is(Absent) && !b.Field(key.Text+GetterMark).Is(Absent)
}

// hasExtraField reports whether b has set a public field that a lacks.
func (m *Matcher) hasExtraField(a, b Value) bool {
	for i, key := range b.Keys {
		if !isPrivate(key) && !b.Items[i].IsZero() && a.Field(key.Text).Is(Absent) && !m.isKnownName(key.Text) {
			return true
		}
	}
	return false
}

// isKnownName reports whether the map of names renames a field to this name, or the field may differ.
func (m *Matcher) isKnownName(name string) bool {
	for _, renamed := range m.Fields {
		if SameName(renamed, name) {
			return true
		}
	}
	return slices.ContainsFunc(m.Ignored, func(ignored string) bool { return SameName(ignored, name) })
}
