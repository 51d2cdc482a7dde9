package compare

import (
	"cmp"
	"math"
	"math/big"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	"vouch/runtime/compare/value"
)

// A mutator makes values that are mostly near. The shape has the last word on that.
type mutator struct {
	*rand.Rand
	constants *constants
	nesting   int // how many calls of fresh are in progress
}

// maxNesting bounds the calls of fresh within one another. Each may refill a collection with
// several fresh items, so the work would otherwise be exponential in the depth of a value.
const maxNesting = 4

func pick[T any](m *mutator, from []T) T { return from[m.IntN(len(from))] }

func (m *mutator) chance(p float64) bool { return m.Float64() < p }

// fresh returns a value that owes little to any one sample.
func (m *mutator) fresh(s *shape) value.Value {
	if s == nil || len(s.samples) == 0 {
		return value.Value{}
	}
	v := pick(m, s.samples)
	if m.nesting == maxNesting {
		return v
	}
	m.nesting++
	for range m.IntN(4) {
		v = m.mutate(v, s)
	}
	m.nesting--
	return v
}

func (m *mutator) mutate(v value.Value, s *shape) value.Value {
	switch {
	case len(s.samples) == 0:
		return v
	case s.closed, v.Is(value.Absent, value.Null, value.Bool, value.Enum), m.chance(0.07):
		return pick(m, s.samples)
	case v.IsNumber():
		return m.number(v, s)
	case v.Is(value.String):
		return value.OfString(m.text(v.Text, s))
	case v.Is(value.Bytes):
		data := append([]byte(v.Text), byte(m.IntN(256)))
		data[m.IntN(len(data))] = byte(m.IntN(256))
		return value.Value{Kind: value.Bytes, Text: string(data[:max(1, len(data)-m.IntN(3))])}
	case v.Is(value.Date):
		t, _ := v.Time()
		t = t.AddDate(0, 0, pick(m, []int{1, -1, m.IntN(62) - 31, m.IntN(3000) - 1500}))
		if len(v.Text) == len(time.DateOnly) {
			return value.Value{Kind: value.Date, Text: t.Format(time.DateOnly)}
		}
		return value.Value{Kind: value.Date, Text: t.Add(time.Duration(m.IntN(86400)) * time.Second).Format(time.RFC3339)}
	case s.isRecord(v):
		return m.record(v, s)
	case v.IsSequence(), v.Is(value.Map):
		return distinct(m.collection(v, s))
	}
	return v // it is opaque
}

func (m *mutator) number(v value.Value, s *shape) value.Value {
	n, size := v.Number(), max(10, -s.low, s.high)
	switch m.IntN(10) {
	case 0, 1:
		n += pick(m, []float64{-1, 1, -2, 2})
	case 2, 3:
		n = float64(m.IntN(13))
	case 4:
		n = pick(m, []float64{2 * n, n / 2, n * n, 10 * n, -n})
	case 5:
		if len(m.constants.numbers) > 0 {
			n = pick(m, m.constants.numbers).Number() + pick(m, []float64{0, 0, 0, -1, 1})
			break
		}
		fallthrough
	case 6, 7:
		n = s.low + m.Float64()*(s.high-s.low+1)
	case 8:
		n = m.Float64() * 2 * size
	case 9:
		n = m.Float64() * 10 * size
	}
	if s.low < 0 && m.chance(0.25) {
		n = -n
	}
	if !v.Is(value.Float) && math.Abs(n) < 1e300 {
		whole, _ := big.NewFloat(math.Floor(n)).Int(nil)
		return value.Value{Kind: v.Kind, Int: whole}
	}
	if s.high <= 1 && s.low >= 0 && m.chance(0.7) {
		n = m.Float64()
	}
	// Halves are where rounding rules part, and two places are what people write.
	scale := pick(m, []float64{1, 2, 2, 10, 100, 100})
	return value.OfFloat(math.Round(n*scale)/scale + 0)
}

func (m *mutator) record(v value.Value, s *shape) value.Value {
	if len(s.fields) == 0 {
		return v
	}
	name := pick(m, sortedKeys(s.fields))
	i := slices.IndexFunc(v.Keys, func(key value.Value) bool { return key.Text == name })
	switch part := s.fields[name]; {
	case len(part.samples) == 0:
		return v
	case i < 0:
		return v.With(value.OfString(name), m.fresh(part))
	case m.chance(0.2) && slices.ContainsFunc(s.samples, func(sample value.Value) bool { return sample.Is(v.Kind) && sample.Field(name).Is(value.Absent) }):
		return v.Without(i, i+1)
	default:
		return v.WithItem(i, m.mutate(v.Items[i], part))
	}
}

func (m *mutator) collection(v value.Value, s *shape) value.Value {
	n := len(v.Items)
	i, j := m.IntN(max(n, 1)), m.IntN(max(n, 1))
	insert := func(v value.Value, item value.Value) value.Value {
		if key := m.fresh(s.key); item.Is(value.Absent) || v.Is(value.Map) && key.Is(value.Absent) {
			return v
		} else if v.Is(value.Map) {
			return v.With(key, item)
		}
		v.Items = slices.Insert(slices.Clone(v.Items), m.IntN(len(v.Items)+1), item)
		return v
	}
	op := m.IntN(12)
	if s.keepsLength(v) {
		op = m.IntN(4)
	}
	switch {
	case n == 0 || op == 5:
		return insert(v, m.fresh(s.item))
	case op <= 2:
		return v.WithItem(i, m.mutate(v.Items[i], s.of(v, i)))
	case op == 3:
		return v.WithItem(i, v.Items[j])
	case op == 4:
		return insert(v, v.Items[j])
	case op == 6:
		return v.Without(i, i+1)
	case op == 7:
		return v.Without(min(i, j), max(i, j))
	case op == 8 && v.Keys == nil:
		v.Items = slices.Clone(v.Items)
		m.Shuffle(n, func(i, j int) { v.Items[i], v.Items[j] = v.Items[j], v.Items[i] })
	case op == 9 && v.Keys == nil:
		v.Items = slices.SortedStableFunc(slices.Values(v.Items), func(a, b value.Value) int {
			return cmp.Or(cmp.Compare(a.Number(), b.Number()), strings.Compare(a.Text, b.Text))
		})
		if m.chance(0.3) {
			slices.Reverse(v.Items)
		}
	default:
		v = v.Without(0, n)
		for range 1 + m.IntN(pick(m, []int{3, s.longest + 2, s.maxLength()})) {
			v = insert(v, m.fresh(s.item))
		}
	}
	return v
}

func (m *mutator) text(text string, s *shape) string {
	alphabet := s.alphabet(m.constants)
	if len(alphabet) == 0 {
		return text
	}
	// A word that the code names is likely one of several, like a command.
	if slices.Contains(m.constants.strings, text) && m.chance(0.7) {
		return pick(m, []string{pick(m, m.constants.strings), pick(m, s.samples).Text, pick(m, s.samples).Text})
	}
	runes, other := []rune(text), []rune(pick(m, s.samples).Text)
	i, j := m.IntN(len(runes)+1), m.IntN(len(runes)+1)
	i, j = min(i, j), max(i, j)
	letter := func() string {
		// Drawing from the samples favours the separators that they are full of.
		if len(other) > 0 && m.chance(0.5) {
			return string(pick(m, other))
		}
		return string(pick(m, alphabet))
	}
	splice := func(from, to int, with string) string {
		return string(runes[:from]) + with + string(runes[min(to, len(runes)):])
	}
	switch m.IntN(14) {
	case 0, 1:
		return splice(i, i+1, letter())
	case 2:
		return splice(j, j, letter())
	case 3:
		return splice(i, i+1, "")
	case 4:
		return splice(i, j, "")
	case 5:
		return splice(j, j, string(runes[max(i, j-m.IntN(5)-1):j]))
	case 6:
		from := m.IntN(len(other) + 1)
		return splice(j, pick(m, []int{j, len(runes)}), string(other[from:pick(m, []int{len(other), min(len(other), from+1+m.IntN(6))})]))
	case 7:
		if len(m.constants.strings) > 0 {
			at := pick(m, []int{0, i, j, len(runes)})
			return pick(m, []string{splice(at, at, pick(m, m.constants.strings)), pick(m, m.constants.strings)})
		}
	case 8:
		return splice(i, i+1, strings.Map(unicode.SimpleFold, string(runes[i:min(i+1, len(runes))])))
	case 9:
		slices.Reverse(runes)
		return pick(m, []string{string(runes), text + string(runes), text + text})
	case 10, 11:
		return m.words(text, string(other))
	}
	var b strings.Builder
	for range 1 + m.IntN(pick(m, []int{3, s.longest + 2})) {
		b.WriteString(letter())
	}
	return b.String()
}

// words changes a number in text, or else a whole word.
func (m *mutator) words(text, other string) string {
	if places := digits.FindAllStringIndex(text, -1); places != nil && m.chance(0.7) {
		at := pick(m, places)
		n, _ := strconv.Atoi(text[at[0]:at[1]]) // one that is too long starts again from the largest
		n = pick(m, []int{n + 1, n - 1, m.IntN(3), m.IntN(13), m.IntN(40), 10 * n})
		if len(m.constants.numbers) > 0 && m.chance(0.4) {
			n = int(pick(m, m.constants.numbers).Number()) + m.IntN(3) - 1
		}
		spelled := strconv.Itoa(max(n, 0))
		if text[at[0]] == '0' {
			spelled = strings.Repeat("0", max(0, at[1]-at[0]-len(spelled))) + spelled
		}
		return text[:at[0]] + spelled + text[at[1]:]
	}
	words, more := strings.Split(text, " "), append(strings.Split(other, " "), m.constants.strings...)
	switch i := m.IntN(len(words)); m.IntN(4) {
	case 0:
		words = slices.Delete(words, i, i+1)
	case 1:
		words[i] = pick(m, more)
	case 2:
		words = slices.Insert(words, m.IntN(len(words)+1), pick(m, more))
	case 3:
		m.Shuffle(len(words), func(i, j int) { words[i], words[j] = words[j], words[i] })
	}
	return strings.Join(words, " ")
}
