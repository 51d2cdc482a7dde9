package gen

import "vouch/runtime/compare/value"

// OverloadsType is the Name of the union of the types in which overloads take a parameter.
const OverloadsType = "the overloads'"

// overloadFor returns the part of such a union that a value is of. It returns any other type as it is.
func overloadFor(v value.Value, t value.Type) value.Type {
	if t.Name != OverloadsType {
		return t
	}
	for _, part := range t.Items {
		like := value.Value{Kind: part.NonNull().Kind}
		areRecords := v.Is(value.Map, value.Object) && like.Is(value.Map, value.Object)
		if areRecords || v.Kind == like.Kind || v.IsSequence() && like.IsSequence() {
			return part
		}
	}
	return t
}
