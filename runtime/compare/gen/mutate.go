package gen

import (
	"cmp"
	"math"
	"math/big"
	"math/rand/v2"
	"slices"
	"strings"

	"vouch/runtime/compare/value"
)

// A mutator changes values at random. Most of its results are near, but only a shape can say so.
type mutator struct {
	*rand.Rand
	materials *materials
	nesting   int // how many calls of fresh are in progress
}

// maxNesting bounds the calls of fresh within one another. Each may refill a collection with
// several fresh items, so the work would otherwise be exponential in the depth of a value.
const maxNesting = 4

// maxFreshMutations is how often a sample may be mutated to make a fresh value.
const maxFreshMutations = 3

func pick[T any](m *mutator, from []T) T {
	return from[m.IntN(len(from))]
}

func (m *mutator) chance(p float64) bool {
	return m.Float64() < p
}

// fresh returns a random sample of a shape after a few mutations, or Absent if it has none.
func (m *mutator) fresh(s *shape) value.Value {
	if s == nil || len(s.samples) == 0 {
		return value.Value{}
	}
	v := pick(m, s.samples)
	if m.nesting == maxNesting {
		return v
	}
	m.nesting++
	for range m.IntN(maxFreshMutations + 1) {
		v = m.mutate(v, s)
	}
	m.nesting--
	return v
}

// mutate returns v, whose shape is s, with one change.
func (m *mutator) mutate(v value.Value, s *shape) value.Value {
	switch {
	case len(s.samples) == 0:
		return v
	case s.isClosed, v.Is(value.Absent, value.Null, value.Bool, value.Enum, value.Failure),
		m.chance(chanceResample):
		return pick(m, s.samples)
	case v.IsNumber():
		return m.number(v, s)
	case v.Is(value.String):
		return value.OfString(m.text(v.Text, s))
	case v.Is(value.Bytes):
		return m.bytes(v)
	case v.Is(value.Date):
		return m.date(v)
	case v.Is(value.Duration):
		return m.duration(v)
	case v.IsTextual():
		return m.textual(v, value.Value{})
	case v.Is(value.Call):
		return m.object(v, s)
	case v.Is(value.Callback):
		return m.callback(v, s)
	case s.isRecord(v):
		return m.record(v, s)
	case v.IsSequence(), v.Is(value.Map):
		return distinct(m.collection(v, s))
	}
	return v // it is opaque
}

// bytes changes one byte, and the length by at most one.
func (m *mutator) bytes(v value.Value) value.Value {
	const byteValues = 256
	data := append([]byte(v.Text), byte(m.IntN(byteValues)))
	changed := m.IntN(len(data))
	data[changed] = byte(m.IntN(byteValues))
	length := max(1, len(data)-m.IntN(3))
	return value.Value{Kind: value.Bytes, Text: string(data[:length])}
}

// floatScales round a float to a whole number, to a half, where rounding rules differ,
// or to the one or two places that people write.
var floatScales = []float64{1, 2, 2, 10, 100, 100}

func (m *mutator) number(v value.Value, s *shape) value.Value {
	const maxInteger = 1e300
	n := m.nearbyNumber(v.Number(), s)
	if math.Abs(n) > max(maxNumber, -s.low, s.high) {
		return v // it would only show that some types are narrower than others
	}
	if s.low < 0 && m.chance(chanceNegate) {
		n = -n
	}
	if !v.Is(value.Float, value.Decimal) && math.Abs(n) < maxInteger {
		whole, _ := big.NewFloat(math.Floor(n)).Int(nil)
		return value.Value{Kind: v.Kind, Int: whole}
	}
	if s.high <= 1 && s.low >= 0 && m.chance(chanceFraction) {
		n = m.Float64()
	}
	scale := pick(m, floatScales)
	return v.WithFraction(math.Round(n*scale)/scale + 0) // adding zero turns -0 into 0
}

// nearbyNumber draws a neighbour of n, a small number, a multiple of n, a constant of
// the code, or a number in or somewhat beyond the range of the samples.
func (m *mutator) nearbyNumber(n float64, s *shape) float64 {
	magnitude := max(10, -s.low, s.high)
	switch m.IntN(10) {
	case 0, 1:
		return n + pick(m, []float64{-1, 1, -2, 2})
	case 2, 3:
		return float64(m.IntN(13))
	case 4:
		return pick(m, []float64{2 * n, n / 2, n * n, 10 * n, -n})
	case 5:
		if len(m.materials.Numbers) > 0 {
			return pick(m, m.materials.Numbers).Number() + pick(m, []float64{0, 0, 0, -1, 1})
		}
	case 8:
		return m.Float64() * 2 * magnitude
	case 9:
		return m.Float64() * 10 * magnitude
	}
	return s.low + m.Float64()*(s.high-s.low+1)
}

// record adds, drops or mutates one field.
func (m *mutator) record(v value.Value, s *shape) value.Value {
	if len(s.fields) == 0 {
		return v
	}
	name := pick(m, sortedKeys(s.fields))
	field := s.fields[name]
	i := slices.IndexFunc(v.Keys, func(key value.Value) bool { return key.Text == name })
	lacksField := func(sample value.Value) bool { return sample.Is(v.Kind) && sample.Field(name).Is(value.Absent) }
	switch {
	case len(field.samples) == 0:
		return v
	case i < 0:
		return v.WithField(name, m.fresh(field))
	case m.chance(chanceDropField) && slices.ContainsFunc(s.samples, lacksField):
		return v.Without(i, i+1)
	}
	return v.WithItem(i, m.mutate(v.Items[i], field))
}

// A collectionEdit is one way to change a collection.
type collectionEdit int

const (
	mutateItem collectionEdit = iota
	overwriteItem
	repeatItem
	insertItem
	dropItem
	dropItems
	shuffleItems
	sortItems
	refill
)

// An edit is as likely as it is frequent in its list.
var (
	fixedLengthEdits = []collectionEdit{mutateItem, mutateItem, mutateItem, overwriteItem}
	collectionEdits  = []collectionEdit{
		mutateItem, mutateItem, mutateItem, overwriteItem, repeatItem, insertItem,
		dropItem, dropItems, shuffleItems, sortItems, refill, refill,
	}
)

func (m *mutator) collection(v value.Value, s *shape) value.Value {
	n := len(v.Items)
	i := m.IntN(max(n, 1))
	j := m.IntN(max(n, 1))
	edit := pick(m, collectionEdits)
	if s.keepsLength(v) {
		edit = pick(m, fixedLengthEdits)
	}
	switch {
	case n == 0 || edit == insertItem:
		return m.insert(v, s, m.fresh(s.item))
	case edit == mutateItem:
		return v.WithItem(i, m.mutate(v.Items[i], s.of(v, i)))
	case edit == overwriteItem:
		return v.WithItem(i, v.Items[j])
	case edit == repeatItem:
		return m.insert(v, s, v.Items[j])
	case edit == dropItem:
		return v.Without(i, i+1)
	case edit == dropItems:
		return v.Without(min(i, j), max(i, j))
	case edit == shuffleItems && v.Keys == nil:
		v.Items = slices.Clone(v.Items)
		shuffle(m, v.Items)
		return v
	case edit == sortItems && v.Keys == nil:
		return m.sorted(v)
	}
	v = v.Without(0, n)
	for range 1 + m.IntN(pick(m, []int{3, s.longest + 2, s.maxLength()})) {
		v = m.insert(v, s, m.fresh(s.item))
	}
	return v
}

// insert adds an item at a random place, or under a fresh key.
func (m *mutator) insert(v value.Value, s *shape, item value.Value) value.Value {
	key := m.fresh(s.key)
	switch {
	case item.Is(value.Absent), v.Is(value.Map) && key.Is(value.Absent):
		return v
	case v.Is(value.Map):
		return v.With(key, item)
	}
	v.Items = slices.Insert(slices.Clone(v.Items), m.IntN(len(v.Items)+1), item)
	return v
}

func shuffle[T any](m *mutator, items []T) {
	m.Shuffle(len(items), func(i, j int) { items[i], items[j] = items[j], items[i] })
}

func (m *mutator) sorted(v value.Value) value.Value {
	v.Items = slices.SortedStableFunc(slices.Values(v.Items), func(a, b value.Value) int {
		return cmp.Or(cmp.Compare(a.Number(), b.Number()), strings.Compare(a.Text, b.Text))
	})
	if m.chance(chanceDescending) {
		slices.Reverse(v.Items)
	}
	return v
}
