package value

import (
	"cmp"
	"slices"
)

// Kinds that only types have.
const (
	Any      Kind = "any"
	Union    Kind = "union"    // one of Items
	Function Kind = "function" // a callback, whose Items are its parameters
	Ambient  Kind = "ambient"  // something that the driver supplies, such as a context
)

// OpenObject is the Name of an options object whose fields its function does not declare.
const OpenObject = "open"

// The Names of the types that a driver makes of a string.
const (
	ZoneText     = "zone"  // a time zone, such as Europe/Paris
	ClockText    = "clock" // a time of day, such as 09:30:00
	OffsetText   = "ZoneOffset"
	MonthText    = "YearMonth"
	CurrencyText = "Currency"
	LocaleText   = "Locale"
	CharsetText  = "Charset"
)

var textNames = []string{ZoneText, ClockText, OffsetText, MonthText, CurrencyText, LocaleText, CharsetText}

// anyNumber is the Name of the numeric type of a language that has only one.
const anyNumber = "number"

// A Type is what a driver could learn about a parameter or a field.
type Type struct {
	Kind   Kind    `json:"kind"`
	Name   string  `json:"name"`
	Items  []Type  `json:"items"`  // the element; a map's key and element; a tuple's or a union's parts
	Fields []Param `json:"fields"` // of an Object
	Values []Value `json:"values"` // all that there are, for an Enum or a literal type; some, for a Call
	// Sealed says that an Object is made only by the code's own functions, and not put together from its fields.
	Sealed bool `json:"sealed"`
	// Returns is a Function's result, which is of the kind Null if it has none. It is nil if nothing is
	// known of the function, not even how many arguments it gets.
	Returns *Type `json:"returns"`
	// CanFail says that a Function is declared to return or throw an error.
	CanFail bool `json:"canFail"`
	// Method is the name of the one method of an interface that a Function stands for.
	Method string `json:"method"`
	// IsStub says that an Object is an interface, whose Fields are its methods.
	IsStub bool `json:"stub"`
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
	// DefaultsIfZero says that the function's body puts the Default in place of any false value, such as 0.
	DefaultsIfZero bool `json:"defaultsIfZero"`
}

// IsKnown reports whether t says anything about its values.
func (t Type) IsKnown() bool {
	return t.Kind != Absent && t.Kind != Any
}

// IsNamedText reports whether t is a string that stands for something else, such as a time zone.
func (t Type) IsNamedText() bool {
	return t.Kind == String && slices.Contains(textNames, t.Name)
}

// Item returns the i'th of t's Items, or no type.
func (t Type) Item(i int) Type {
	if i < len(t.Items) {
		return t.Items[i]
	}
	return Type{}
}

// NonNull returns t without the null that it may allow.
func (t Type) NonNull() Type {
	if t.Kind == Union && len(t.Items) == 2 && t.Items[1].Kind == Null {
		return t.Items[0]
	}
	return t
}

// WithSpellings returns t with its fields renamed, at any depth. Spellings maps a folded name to the new one.
func (t Type) WithSpellings(spellings map[string]string) Type {
	return t.Map(func(t Type) Type {
		t.Fields = slices.Clone(t.Fields)
		for i, f := range t.Fields {
			t.Fields[i].Name = cmp.Or(spellings[Fold(f.Name)], f.Name)
		}
		return t
	})
}

// CompletedBy returns the original's type t, with what it leaves open taken from the other side's.
func (t Type) CompletedBy(other Type) Type {
	other = other.NonNull()
	switch {
	case !t.IsKnown(), t.Kind == String && other.IsNamedText():
		return other
	case other.Kind == Writer && t.mayBeWriter():
		return other
	case t.Name == anyNumber && other.Kind == Int:
		// If the port takes an integer, the original's number is taken to be one.
		return other
	case t.Kind == Map && !t.Item(1).IsKnown() && other.Kind == Object:
		// If the original declares a bare dict and the port a struct, use the struct's fields.
		return other
	case t.Kind == Function && other.Kind == Function:
		return t.signatureOr(other)
	case t.Kind == Object && other.Kind == Object:
		t.Fields = t.fieldsOr(other.Fields)
		t.IsStub = t.IsStub || other.IsStub
		t.failAs(other)
	case (t.Kind == List || t.Kind == Set) && other.Kind == List, t.Kind == Map && other.Kind == Map:
		items := []Type{t.Item(0).CompletedBy(other.Item(0)), t.Item(1).CompletedBy(other.Item(1))}
		t.Items = items[:min(len(other.Items), len(items))]
	}
	return t
}

// AsStub returns the interface that a Function stands for, or t if it stands for none.
func (t Type) AsStub() Type {
	if t.NonNull().Method == "" {
		return t
	}
	return Type{Kind: Object, IsStub: true, Fields: []Param{{Name: t.NonNull().Method, Type: t.NonNull()}}}
}

// failAs lets the methods of a stub fail only if those of another can too.
func (t Type) failAs(other Type) {
	for i, f := range t.Fields {
		for _, theirs := range other.Fields {
			if other.IsStub && SameName(f.Name, theirs.Name) {
				t.Fields[i].Type.CanFail = f.Type.CanFail && theirs.Type.CanFail
			}
		}
	}
}

// mayBeWriter reports whether a type may ask for no more than a method that writes.
// An interface with one method is declared as a function.
func (t Type) mayBeWriter() bool {
	t = t.NonNull()
	isWrite := func(field Param) bool { return SameName(field.Name, "write") }
	return t.Kind == Function || t.Kind == Object && len(t.Fields) == 1 && isWrite(t.Fields[0])
}

// signatureOr completes the type of a callback. It looks at no more arguments than both sides give it.
func (t Type) signatureOr(other Type) Type {
	switch {
	case other.Returns == nil:
		return t
	case t.Returns == nil:
		return other
	}
	t.Items = t.Items[:min(len(t.Items), len(other.Items))]
	t.Returns = new(t.Returns.CompletedBy(*other.Returns))
	// An interface's method can fail unless its language has no way to. A plain callback can if either type says so.
	if t.Method != "" || other.Method != "" {
		t.CanFail = t.CanFail && other.CanFail
	} else {
		t.CanFail = t.CanFail || other.CanFail
	}
	return t
}

// Map returns t with f applied to itself, and then to the types of its items and fields.
func (t Type) Map(f func(Type) Type) Type {
	t = f(t)
	t.Items = slices.Clone(t.Items)
	for i, item := range t.Items {
		t.Items[i] = item.Map(f)
	}
	t.Fields = slices.Clone(t.Fields)
	for i, field := range t.Fields {
		t.Fields[i].Type = field.Type.Map(f)
	}
	return t
}

// All returns t and the types of its items and fields, at any depth.
func (t Type) All() []Type {
	all := []Type{t}
	for _, item := range t.Items {
		all = append(all, item.All()...)
	}
	for _, field := range t.Fields {
		all = append(all, field.Type.All()...)
	}
	return all
}

// fieldsOr returns t's fields, completed by others of the same names. An Open object also gains the rest.
func (t Type) fieldsOr(others []Param) []Param {
	fields := slices.Clone(t.Fields)
	for _, other := range others {
		i := slices.IndexFunc(fields, func(f Param) bool { return SameName(f.Name, other.Name) })
		if i >= 0 {
			fields[i].Type = fields[i].Type.CompletedBy(other.Type)
		} else if t.Name == OpenObject {
			fields = append(fields, Param{Name: LowerFirst(other.Name), Type: other.Type, Optional: true})
		}
	}
	return slices.Clip(fields)
}
