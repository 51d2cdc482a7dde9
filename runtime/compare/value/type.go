package value

import (
	"cmp"
	"slices"
	"strings"
)

// Kinds that only types have.
const (
	Any      Kind = "any"
	Union    Kind = "union"    // one of Items
	Function Kind = "function" // a callback
	Ambient  Kind = "ambient"  // something that the driver supplies, such as a context
)

// Open is the Name of an options object whose fields its function does not declare.
const Open = "open"

// A Type is what a driver could learn about a parameter or a field.
type Type struct {
	Kind   Kind    `json:"kind"`
	Name   string  `json:"name"`
	Items  []Type  `json:"items"`  // the element; a map's key and element; a tuple's or a union's parts
	Fields []Param `json:"fields"` // of an Object
	Values []Value `json:"values"` // all that there are, for an Enum or a literal type
}

// A Param is a parameter of a function or a field of an object.
type Param struct {
	Name     string `json:"name"`
	Type     Type   `json:"type"`
	Optional bool   `json:"optional"`
	Default  Value  `json:"default"` // Absent if there is none, or it is not known
	Keyword  bool   `json:"keyword"` // it can be given only by name
	Unused   bool   `json:"unused"`  // the function never looks at it
	Variadic bool   `json:"variadic"`
}

// LowerFirst spells a name as JavaScript would.
func LowerFirst(name string) string {
	return strings.ToLower(name[:min(1, len(name))]) + name[min(1, len(name)):]
}

// Known reports whether t says anything.
func (t Type) Known() bool { return t.Kind != Absent && t.Kind != Any }

// Item returns the i'th of t's Items, or no type.
func (t Type) Item(i int) Type {
	if i < len(t.Items) {
		return t.Items[i]
	}
	return Type{}
}

// Solid returns t without the null that it may allow.
func (t Type) Solid() Type {
	if t.Kind == Union && len(t.Items) == 2 && t.Items[1].Kind == Null {
		return t.Items[0]
	}
	return t
}

// Spelled returns t with the names of its fields as words has them, by their folded names.
func (t Type) Spelled(words map[string]string) Type {
	t.Items, t.Fields = slices.Clone(t.Items), slices.Clone(t.Fields)
	for i, item := range t.Items {
		t.Items[i] = item.Spelled(words)
	}
	for i, f := range t.Fields {
		t.Fields[i].Name, t.Fields[i].Type = cmp.Or(words[Fold(f.Name)], f.Name), f.Type.Spelled(words)
	}
	return t
}

// Or returns t, with what it leaves open taken from other.
func (t Type) Or(other Type) Type {
	// JavaScript's one kind of number may stand for whole ones.
	if !t.Known() || t.Name == "number" && other.Solid().Kind == Int {
		return other.Solid()
	}
	// A dict of no more than that is the record that the other has made of it.
	if t.Kind == Map && !t.Item(1).Known() && other.Solid().Kind == Object {
		return other.Solid()
	}
	if t.Kind == Object && other.Solid().Kind == Object {
		own := t.Fields
		for _, theirs := range other.Solid().Fields {
			if i := slices.IndexFunc(own, func(f Param) bool { return Fold(f.Name) == Fold(theirs.Name) }); i >= 0 {
				own = slices.Clone(own)
				own[i].Type = own[i].Type.Or(theirs.Type)
			} else if t.Name == Open {
				own = append(slices.Clip(own), Param{Name: LowerFirst(theirs.Name), Type: theirs.Type, Optional: true})
			}
		}
		t.Fields = own
		return t
	}
	if other = other.Solid(); (t.Kind == List || t.Kind == Set) && other.Kind == List || t.Kind == Map && other.Kind == Map {
		t.Items = []Type{t.Item(0).Or(other.Item(0)), t.Item(1).Or(other.Item(1))}[:min(len(other.Items), 2)]
	}
	return t
}
