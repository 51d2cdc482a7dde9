package gen

import (
	"cmp"
	"maps"
	"math"
	"slices"

	"vouch/runtime/compare/value"
)

// A shape is what the known values of one parameter, or of one place within
// it, have in common. A value that it admits is near.
type shape struct {
	samples  []value.Value
	kinds    []value.Kind
	isClosed bool // the samples are all the values that there are

	// choices are the values that the code has compared this place with, and pieces those for parts of its strings.
	choices        []value.Value
	pieces         []string
	steeredLengths map[float64]int

	isDeclaredFloat   bool
	low, high         float64 // of numbers
	shortest, longest int     // of texts and collections
	lengths           int     // how many of those were seen
	hasAnyLength      bool    // even if those were all the same

	textShape

	// One place may hold values of several kinds, such as a pair in one seed and a dict in the next.
	// Which of these fields describes a value therefore depends on that value: see isRecord and of.
	key, item      *shape
	positions      []*shape          // of a tuple
	fields         map[string]*shape // of a record
	mapsAreRecords bool
	stock          *Stock // which has the shapes of a call's arguments
}

const maxSamples = 300

func newShape() *shape {
	return &shape{
		low:       math.Inf(1),
		high:      math.Inf(-1),
		shortest:  math.MaxInt,
		textShape: textShape{runes: map[rune]bool{}, patterns: map[string]bool{}},
		fields:    map[string]*shape{},
	}
}

func sortedKeys[K cmp.Ordered, V any](m map[K]V) []K {
	return slices.Sorted(maps.Keys(m))
}

// isRecord reports whether v has named fields, each with a shape of its own.
func (s *shape) isRecord(v value.Value) bool {
	return v.Is(value.Object, value.Call) || v.Is(value.Map) && s.mapsAreRecords
}

// isDictionary reports whether v is a map whose keys are data, and share one shape.
func (s *shape) isDictionary(v value.Value) bool {
	return v.Is(value.Map) && !s.mapsAreRecords
}

// isPositional reports whether v is a tuple whose items each have a shape of their own.
func (s *shape) isPositional(v value.Value) bool {
	return v.Is(value.Tuple) && s.item == nil
}

// of returns the shape of v's i'th item, making it if need be.
func (s *shape) of(v value.Value, i int) *shape {
	if maker := s.stock.makerOf(v); maker != nil {
		return maker.shapes[i]
	}
	switch {
	case s.isPositional(v):
		for len(s.positions) <= i {
			s.positions = append(s.positions, newShape())
		}
		return s.positions[i]
	case s.isRecord(v):
		return s.field(v.Keys[i].Text)
	case s.item == nil:
		s.item = newShape()
	}
	return s.item
}

func (s *shape) field(name string) *shape {
	if s.fields[name] == nil {
		s.fields[name] = newShape()
	}
	return s.fields[name]
}

// learn adds a known value, whose declared type is t.
func (s *shape) learn(v value.Value, t value.Type, c *materials) {
	if v.Is(value.Absent, value.Opaque) {
		return
	}
	t = overloadFor(v, t)
	if !slices.Contains(s.kinds, v.Kind) {
		s.kinds = append(s.kinds, v.Kind)
	}
	if len(s.samples) < maxSamples {
		s.samples = append(s.samples, v)
	}
	s.isDeclaredFloat = s.isDeclaredFloat || t.NonNull().Kind == value.Float
	if v.IsNumber() && v.IsFinite() {
		s.low = min(s.low, v.Number())
		s.high = max(s.high, v.Number())
	}
	if n := v.Len(); n >= 0 {
		s.shortest = min(s.shortest, n)
		s.longest = max(s.longest, n)
		s.lengths++
	}
	if v.Is(value.String, value.Bytes) {
		s.learnText(v.Text)
	}
	if v.Is(value.Call) {
		s.stock = c.stock
	} else if !v.Is(value.Enum) {
		s.learnItems(v, t.NonNull(), c)
	}
}

func (s *shape) learnItems(v value.Value, t value.Type, c *materials) {
	if s.isPositional(v) && t.Kind == value.List {
		s.item = newShape()
	}
	// The first map that shows anything decides whether the maps here are records.
	if s.isDictionary(v) && s.key == nil && (v.Len() > 0 || t.Kind == value.Object) {
		s.mapsAreRecords = t.Kind == value.Object || looksLikeRecord(v, c)
		if !s.mapsAreRecords {
			s.key = newShape()
		}
	}
	for i, item := range v.Items {
		if s.isDictionary(v) {
			s.key.learn(v.Keys[i], t.Item(0), c)
		}
		s.of(v, i).learn(item, typeOfItem(t, v, i), c)
	}
}

// looksLikeRecord tells {"name": "a", "age": 1} from {"a": 1, "b": 2}: its values are of mixed kinds
// or are flags, or the code names its first key.
func looksLikeRecord(v value.Value, c *materials) bool {
	if !every(v.Keys, isString) {
		return false
	}
	isMixedOrFlag := func(item value.Value) bool {
		return item.Kind != v.Items[0].Kind && !item.IsNumber() || item.Is(value.Bool)
	}
	firstKey := v.Keys[0].Text
	return slices.ContainsFunc(v.Items, isMixedOrFlag) || len(firstKey) > 1 && slices.Contains(c.Strings, firstKey)
}

func typeOfItem(t value.Type, v value.Value, i int) value.Type {
	switch {
	case t.Kind == value.Tuple:
		return t.Item(i)
	case t.Kind == value.Map:
		return t.Item(1)
	case t.Kind == value.Function && t.Returns != nil:
		return *t.Returns
	case t.Kind == value.Object && v.Keys != nil:
		for _, f := range t.Fields {
			if value.SameName(f.Name, v.Keys[i].Text) {
				return f.Type
			}
		}
	}
	return t.Item(0)
}

// widen adds what the type allows and the samples happen not to show.
func (s *shape) widen(t value.Type, c *materials) {
	missing := slices.DeleteFunc(slices.Clone(ordinary(t, 0)), func(v value.Value) bool { return !s.lacks(v, t) })
	if slices.Contains(s.kinds, value.Bool) {
		s.learn(value.OfBool(true), t, c)
		s.learn(value.OfBool(false), t, c)
	}
	if isClosed(t) {
		s.isClosed = true
	}
	if len(s.samples) > 0 {
		s.widenItems(t.NonNull(), c)
	}
	// These come last, or the items would count them as samples and not be widened.
	for _, v := range slices.Backward(missing) {
		s.learn(v, t, c)
	}
}

// isClosed reports whether the ordinary values of a type are the only ones that it is given.
func isClosed(t value.Type) bool {
	t = t.NonNull()
	return t.Kind == value.Enum || t.IsNamedText()
}

// lacks reports whether an ordinary value of the type t should become a sample.
func (s *shape) lacks(v value.Value, t value.Type) bool {
	if len(s.samples) == 0 || v.Is(value.Null, value.Bool, value.Call) || isClosed(t) {
		return true
	}
	return t.Kind == value.Union && !s.hasKindLike(v)
}

// hasKindLike reports whether a sample is of v's kind, or of one that stands for it in another language.
func (s *shape) hasKindLike(v value.Value) bool {
	return slices.Contains(s.kinds, v.Kind) ||
		v.IsSequence() && slices.ContainsFunc(s.samples, value.Value.IsSequence) ||
		v.Is(value.Object) && slices.Contains(s.kinds, value.Map)
}

func (s *shape) widenItems(t value.Type, c *materials) {
	switch {
	case t.Name == OverloadsType:
		for _, part := range t.Items {
			s.widenItems(part.NonNull(), c)
		}
	case t.Kind == value.Object:
		for _, f := range t.Fields {
			field := s.field(s.spellingOf(f.Name))
			field.learn(usableDefault(f.Default, f.Type), f.Type, c)
			field.widen(f.Type, c)
		}
	case t.Kind == value.Map && !s.mapsAreRecords:
		s.key = cmp.Or(s.key, newShape())
		s.item = cmp.Or(s.item, newShape())
		s.key.widen(t.Item(0), c)
		s.item.widen(t.Item(1), c)
	case (t.Kind == value.List || t.Kind == value.Set) && len(s.positions) == 0 && len(s.fields) == 0:
		s.item = cmp.Or(s.item, newShape())
		s.item.widen(t.Item(0), c)
	}
}

// usableDefault returns a default, or Absent for an infinity that means no limit where the type is an integer.
func usableDefault(v value.Value, t value.Type) value.Value {
	if v.Is(value.Float) && !v.IsFinite() && t.NonNull().Kind == value.Int {
		return value.Value{}
	}
	return v
}

// spellingOf returns the name of a field as the samples spell it, if they have it.
func (s *shape) spellingOf(name string) string {
	for _, known := range slices.Backward(sortedKeys(s.fields)) {
		if value.SameName(known, name) {
			return known
		}
	}
	return name
}

// keepsLength reports whether a sequence always has the same length, like a pair or a point.
func (s *shape) keepsLength(v value.Value) bool {
	const minEvidence, maxLength = 3, 2
	isAlwaysAsShort := s.lengths >= minEvidence && s.shortest == s.longest && 0 < s.longest && s.longest <= maxLength
	return s.isPositional(v) || isAlwaysAsShort && !s.hasAnyLength
}

// numbers returns the range of near numbers: of the samples' sign, and not far beyond their size.
func (s *shape) numbers() (low, high float64) {
	const minLimit, headroom = 100, 10
	high = max(minLimit, headroom*max(-s.low, s.high))
	switch {
	case s.low < 0:
		return -high, high
	case s.low > 0:
		return math.SmallestNonzeroFloat64, high
	}
	return 0, high
}

// maxLength returns the length of the longest text or collection that is near.
func (s *shape) maxLength() int {
	return 2*s.longest + 8
}

// admits reports whether v is near.
func (s *shape) admits(v value.Value, c *materials) bool {
	switch {
	case v.Is(value.Absent), !v.IsSequence() && containsValue(s.samples, v):
		return true
	case s.isClosed, !slices.Contains(s.kinds, v.Kind), !s.admitsLength(v), v.Is(value.Enum):
		return false
	case v.Is(value.Call):
		maker := s.stock.makerOf(v)
		return maker != nil && maker.admits(Call{Callable: maker.Callable, Args: v.Items})
	case v.IsNumber():
		low, high := s.numbers()
		return low <= v.Number() && v.Number() <= high
	case v.Is(value.String):
		return s.admitsText(v.Text, c)
	}
	for i, item := range v.Items {
		if !s.of(v, i).admits(item, c) {
			return false
		}
		if s.isDictionary(v) && (s.key == nil || !s.key.admits(v.Keys[i], c)) {
			return false
		}
	}
	return true
}

func (s *shape) admitsLength(v value.Value) bool {
	switch n := v.Len(); {
	case n < 0, s.isRecord(v): // a record may have any number of its fields
		return true
	case n == 0 && s.shortest > 0, n > s.maxLength():
		return false
	case s.keepsLength(v):
		return s.shortest <= n && n <= s.longest
	}
	return true
}

func isString(v value.Value) bool {
	return v.Is(value.String)
}

// containsValue reports whether one of values is equal to v, and of the same kind.
func containsValue(values []value.Value, v value.Value) bool {
	return slices.ContainsFunc(values, func(known value.Value) bool {
		return known.Kind == v.Kind && known.Text == v.Text && value.Equal(known, v)
	})
}
