package compare

import (
	"cmp"
	"maps"
	"math"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"vouch/runtime/compare/value"
)

// A shape is what the known values of one parameter, or of one place within
// it, have in common. A value that it admits is near; any other is an edge.
type shape struct {
	samples []value.Value
	kinds   []value.Kind
	closed  bool // the samples are all that there are

	low, high         float64 // of numbers
	shortest, longest int     // of texts and collections
	lengths           int     // how many of those were seen

	runes         map[rune]bool
	patterns      map[string]bool // of strings, as pattern spells them
	opens, closes bool            // a string began, or ended, with a mark
	untidy        bool            // a string had space at an end, or two together
	letters       []rune          // what alphabet returns, once all samples are in

	// One place may hold values of several kinds, such as a pair in one seed and a dict in the next.
	// Which of these fields describes a value therefore depends on that value: see isRecord and of.
	key, item      *shape
	positions      []*shape          // of a tuple
	fields         map[string]*shape // of a record
	mapsAreRecords bool
}

const maxSamples = 300

func newShape() *shape {
	return &shape{
		low: math.Inf(1), high: math.Inf(-1), shortest: math.MaxInt,
		runes: map[rune]bool{}, patterns: map[string]bool{}, fields: map[string]*shape{},
	}
}

func sortedKeys[K cmp.Ordered, V any](m map[K]V) []K { return slices.Sorted(maps.Keys(m)) }

// isRecord reports whether v has named fields, each with a shape of its own.
func (s *shape) isRecord(v value.Value) bool {
	return v.Is(value.Object) || v.Is(value.Map) && s.mapsAreRecords
}

// of returns the shape of v's i'th item, making it if need be.
func (s *shape) of(v value.Value, i int) *shape {
	switch {
	case v.Is(value.Tuple) && s.item == nil:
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
func (s *shape) learn(v value.Value, t value.Type, c *constants) {
	if v.Is(value.Absent, value.Opaque) {
		return
	}
	if t = t.Solid(); !slices.Contains(s.kinds, v.Kind) {
		s.kinds = append(s.kinds, v.Kind)
	}
	if len(s.samples) < maxSamples {
		s.samples = append(s.samples, v)
	}
	if v.IsNumber() && v.IsFinite() {
		s.low, s.high = min(s.low, v.Number()), max(s.high, v.Number())
	}
	if n := v.Len(); n >= 0 {
		s.shortest, s.longest, s.lengths = min(s.shortest, n), max(s.longest, n), s.lengths+1
	}
	if v.Is(value.String, value.Bytes) {
		for _, r := range v.Text {
			s.runes[r] = true
		}
		s.untidy = s.untidy || isUntidy(v.Text)
		if v.Text != "" {
			s.patterns[pattern(v.Text)] = true
			first, last := ends(v.Text)
			s.opens, s.closes = s.opens || isMark(first), s.closes || isMark(last)
		}
	}
	if v.Is(value.Tuple) && t.Kind == value.List && s.item == nil {
		s.item = newShape()
	}
	if v.Is(value.Map) && s.key == nil && !s.mapsAreRecords && (v.Len() > 0 || t.Kind == value.Object) {
		s.mapsAreRecords = t.Kind == value.Object || looksLikeRecord(v, c)
		if !s.mapsAreRecords {
			s.key = newShape()
		}
	}
	for i, item := range v.Items {
		if v.Is(value.Map) && !s.mapsAreRecords {
			s.key.learn(v.Keys[i], t.Item(0), c)
		}
		if !v.Is(value.Enum) {
			s.of(v, i).learn(item, typeOfItem(t, v, i), c)
		}
	}
}

// looksLikeRecord tells {"name": "a", "age": 1} from {"a": 1, "b": 2}.
func looksLikeRecord(v value.Value, c *constants) bool {
	return !slices.ContainsFunc(v.Keys, func(key value.Value) bool { return !key.Is(value.String) }) &&
		(slices.ContainsFunc(v.Items, func(item value.Value) bool {
			return item.Kind != v.Items[0].Kind && !item.IsNumber() || item.Is(value.Bool)
		}) ||
			len(v.Keys[0].Text) > 1 && slices.Contains(c.strings, v.Keys[0].Text))
}

func typeOfItem(t value.Type, v value.Value, i int) value.Type {
	switch {
	case t.Kind == value.Tuple:
		return t.Item(i)
	case t.Kind == value.Map:
		return t.Item(1)
	case t.Kind == value.Object && v.Keys != nil:
		for _, f := range t.Fields {
			if value.Fold(f.Name) == value.Fold(v.Keys[i].Text) {
				return f.Type
			}
		}
	}
	return t.Item(0)
}

// widen adds what the type allows and the samples happen not to show.
func (s *shape) widen(t value.Type, c *constants) {
	for _, v := range ordinary(t, 0) {
		known := slices.Contains(s.kinds, v.Kind) || v.IsSequence() && slices.ContainsFunc(s.samples, value.Value.IsSequence) ||
			v.Is(value.Object) && slices.Contains(s.kinds, value.Map)
		if len(s.samples) == 0 || v.Is(value.Null, value.Bool) || t.Solid().Kind == value.Enum || !known && t.Kind == value.Union {
			defer s.learn(v, t, c)
		}
	}
	if slices.Contains(s.kinds, value.Bool) {
		s.learn(value.OfBool(true), t, c)
		s.learn(value.OfBool(false), t, c)
	}
	t = t.Solid()
	s.closed = s.closed || t.Kind == value.Enum
	if len(s.samples) == 0 {
		return
	}
	switch {
	case t.Kind == value.Object:
		for _, f := range t.Fields {
			name := f.Name
			for _, known := range sortedKeys(s.fields) {
				if value.Fold(known) == value.Fold(name) {
					name = known
				}
			}
			s.field(name).learn(f.Default, f.Type, c)
			s.field(name).widen(f.Type, c)
		}
	case t.Kind == value.Map && !s.mapsAreRecords:
		s.key, s.item = cmp.Or(s.key, newShape()), cmp.Or(s.item, newShape())
		s.key.widen(t.Item(0), c)
		s.item.widen(t.Item(1), c)
	case (t.Kind == value.List || t.Kind == value.Set) && len(s.positions) == 0 && len(s.fields) == 0:
		s.item = cmp.Or(s.item, newShape())
		s.item.widen(t.Item(0), c)
	}
}

// keepsLength reports whether a sequence is always as long, like a pair or a point.
func (s *shape) keepsLength(v value.Value) bool {
	return v.Is(value.Tuple) && s.item == nil || s.lengths >= 3 && s.shortest == s.longest && s.longest > 0 && s.longest <= 2
}

// numbers returns the range of near numbers: of the samples' sign, and not far beyond their size.
func (s *shape) numbers() (low, high float64) {
	high = max(100, 10*max(-s.low, s.high))
	switch {
	case s.low < 0:
		return -high, high
	case s.low > 0:
		return math.SmallestNonzeroFloat64, high
	}
	return 0, high
}

func (s *shape) maxLength() int { return 2*s.longest + 8 }

// admits reports whether v is near.
func (s *shape) admits(v value.Value, c *constants) bool {
	same := func(sample value.Value) bool { return sample.Kind == v.Kind && value.Equal(sample, v) }
	switch n := v.Len(); {
	case v.Is(value.Absent), !v.IsSequence() && slices.ContainsFunc(s.samples, same):
		return true
	case s.closed, !slices.Contains(s.kinds, v.Kind):
		return false
	case s.isRecord(v): // it may have any number of its fields
	case n == 0 && s.shortest > 0, n > s.maxLength():
		return false
	case n >= 0 && s.keepsLength(v) && (n < s.shortest || n > s.longest):
		return false
	case v.IsNumber():
		low, high := s.numbers()
		return low <= v.Number() && v.Number() <= high
	case v.Is(value.String):
		return s.admitsText(v.Text, c)
	case v.Is(value.Enum):
		return false
	}
	for i, item := range v.Items {
		if !s.of(v, i).admits(item, c) {
			return false
		}
		if v.Is(value.Map) && !s.mapsAreRecords && (s.key == nil || !s.key.admits(v.Keys[i], c)) {
			return false
		}
	}
	return true
}

func (s *shape) admitsText(text string, c *constants) bool {
	if isUntidy(text) && !s.untidy {
		return false
	}
	// A mark that has only been seen between things is a separator, and belongs there.
	if first, last := ends(text); isMark(first) && s.runes[first] && !s.opens || isMark(last) && s.runes[last] && !s.closes {
		return false
	}
	// Dates, versions and fractions keep their form.
	if only := sortedKeys(s.patterns); len(only) == 1 && strings.Contains(only[0], "9") && (s.lengths > 1 || len(only[0]) > 2) && text != "" && pattern(text) != only[0] {
		return false
	}
	alphabet := s.alphabet(c)
	return !strings.ContainsFunc(text, func(r rune) bool { return !slices.Contains(alphabet, r) })
}

var classes = []string{"abcdefghijklmnopqrstuvwxyz", "ABCDEFGHIJKLMNOPQRSTUVWXYZ", "0123456789"}

// alphabet returns the runes of near strings: those seen, those that the code
// names, and the whole of a class such as the digits if enough of it was seen.
func (s *shape) alphabet(c *constants) []rune {
	if s.letters != nil {
		return s.letters
	}
	all := maps.Clone(s.runes)
	for _, class := range classes {
		seen := 0
		for _, r := range class {
			if s.runes[r] {
				seen++
			}
		}
		// Two digits may be binary and six letters hexadecimal, unless they come with words.
		for _, r := range class {
			if seen > 2 && (class[0] == '0' || !s.runes['1'] || seen > 6) || seen > 0 && class[0] != '0' && len(s.runes) > seen+6 {
				all[r] = true
			}
		}
	}
	for _, text := range c.strings {
		for _, r := range text {
			if len(text) <= 2 && !unicode.IsSpace(r) && !unicode.IsLetter(r) && !unicode.IsDigit(r) || len(text) == 1 && unicode.IsLetter(r) && len(s.runes) > 2 {
				all[r] = true
			}
		}
	}
	s.letters = sortedKeys(all)
	return s.letters
}

var (
	letters = regexp.MustCompile(`\pL+`)
	digits  = regexp.MustCompile(`\d+`)
)

// pattern spells "v1.20" as "a9.9".
func pattern(text string) string {
	return digits.ReplaceAllString(letters.ReplaceAllString(text, "a"), "9")
}

func ends(text string) (first, last rune) {
	first, _ = utf8.DecodeRuneInString(text)
	last, _ = utf8.DecodeLastRuneInString(text)
	return first, last
}

func isMark(r rune) bool { return r < utf8.RuneSelf && (unicode.IsPunct(r) || unicode.IsSymbol(r)) }

func isUntidy(text string) bool {
	return text != strings.TrimSpace(text) || strings.Contains(text, "  ")
}
