package gen

// This file makes callbacks. A callback is the list of its results, so it is mutated much like a list.

import (
	"vouch/runtime/compare/value"
)

// ordinaryCallbacks returns callbacks of a type, which takes a comparator if it has that or Less as its Name.
func ordinaryCallbacks(t value.Type, depth int) []value.Value {
	if t.Returns == nil {
		return nil
	}
	isOrder := t.Name == value.Comparator || t.Name == value.Less
	results := ordinaryItems(*t.Returns, value.Int, depth)
	if isOrder {
		results = ordinaryItems(value.Type{}, value.Int, depth)
	}
	if len(results) == 0 {
		return nil
	}
	var callbacks []value.Value
	for i, list := range ordinaryCollections(value.List, nil, results, depth) {
		callback := value.OfCallback(len(t.Items), list.Items...)
		switch {
		case isOrder:
			callback.Name = t.Name
		case t.CanFail && i%2 == 0 && list.Len() > 0:
			callback = callback.WithItem(i%list.Len(), value.Value{Kind: value.Failure})
		case t.Returns.Kind == value.Null:
			callback.Items = nil
		}
		callbacks = append(callbacks, callback)
	}
	return callbacks
}

// callback changes the results of a callback that has some, and leaves it at least one.
func (m *mutator) callback(v value.Value, s *shape) value.Value {
	if len(v.Items) == 0 || s.item == nil {
		return pick(m, s.samples)
	}
	// The code may tell errors apart by their messages.
	i := m.IntN(len(v.Items))
	if words := m.materials.Strings; v.Items[i].Is(value.Failure) && words != nil && m.chance(chanceFailureText) {
		return v.WithItem(i, value.Value{Kind: value.Failure, Text: pick(m, words)})
	}
	if changed := m.collection(v, s); len(changed.Items) > 0 {
		return changed
	}
	return v
}
