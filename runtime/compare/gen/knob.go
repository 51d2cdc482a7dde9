package gen

// This file offers the numbers of an input as knobs, which a search can turn to bring two operands together.

import (
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"vouch/runtime/compare/value"
)

const (
	// maxLength bounds the texts and collections that are made to a given length.
	maxLength = 1100
	// maxNumerals is how many numbers of one string are knobs, and maxLetters how many letters.
	maxNumerals = 6
	maxLetters  = 6
)

// A Knob is a number in an input: a numeric value, the digits within a string, a length, or the code of a letter.
type Knob struct {
	// At is its setting in the input.
	At float64
	// IsWhole says that its settings are rounded.
	IsWhole bool
	// Bounds, if set, are its lowest and highest settings.
	Bounds *[2]float64
	// Turn returns the input with another setting.
	Turn func(to float64) Input

	place    Place
	isLength bool
}

// Knobs returns those of an input: its values, its lengths and then its letters.
func (g *Generator) Knobs(in Input) []Knob {
	var values, lengths, letters []Knob
	for _, p := range g.openPlaces(in) {
		if p.Value.IsNumber() && p.Value.IsFinite() {
			turn := func(to float64) Input { return in.With(p, p.number(to)) }
			values = append(values, Knob{At: p.Value.Number(), IsWhole: !p.takesFractions(), Turn: turn, place: p})
		}
		if p.Value.Is(value.Duration) {
			turn := func(to float64) Input { return in.With(p, seconds(to)) }
			at := p.Value.Number() / float64(time.Second)
			values = append(values, Knob{At: at, IsWhole: true, Turn: turn, place: p})
		}
		if p.Value.Is(value.Date) && p.part != nil {
			values = append(values, clockKnobs(in, p)...)
		}
		if isString(p.Value) {
			values = append(values, numeralKnobs(in, p)...)
			letters = append(letters, letterKnobs(in, p)...)
		}
		if p.isResizable() {
			turn := func(to float64) Input { return in.With(p, g.mutator.withLength(p, to)) }
			length := float64(p.Value.Len())
			lengths = append(lengths, Knob{At: length, IsWhole: true, Turn: turn, place: p, isLength: true})
		}
	}
	return slices.Concat(values, lengths, letters)
}

// Around returns the inputs in which two of the first few knobs are each a few steps from where they are.
func (g *Generator) Around(in Input) []Input {
	const maxKnobs, radius = 3, 6
	var all []Input
	for i, first := range firstN(g.Knobs(in), maxKnobs) {
		for step := -radius; step <= radius && first.Bounds == nil; step++ {
			knobs := firstN(g.Knobs(first.Turn(first.At+float64(step))), i)
			for _, second := range slices.DeleteFunc(knobs, func(k Knob) bool { return k.Bounds != nil }) {
				all = append(all, second.within(radius)...)
			}
		}
	}
	return all
}

func (k Knob) within(radius int) []Input {
	var all []Input
	for step := -radius; step <= radius; step++ {
		all = append(all, k.Turn(k.At+float64(step)))
	}
	return all
}

func numeralKnobs(in Input, p Place) []Knob {
	var knobs []Knob
	text := p.Value.Text
	for _, at := range digits.FindAllStringIndex(text, maxNumerals) {
		n, _ := strconv.ParseFloat(text[at[0]:at[1]], 64) // digits always parse
		turn := func(to float64) Input { return in.With(p, value.OfString(withNumeral(text, at, to))) }
		knobs = append(knobs, Knob{At: n, IsWhole: true, Turn: turn, place: p})
	}
	return knobs
}

// letterKnobs returns a knob for each of the first letters of a string. It keeps the letter's case.
func letterKnobs(in Input, p Place) []Knob {
	var knobs []Knob
	text := p.Value.Text
	for i := 0; i < len(text) && len(knobs) < maxLetters; i++ {
		for _, class := range []string{lowerCase, upperCase} {
			if strings.IndexByte(class, text[i]) < 0 {
				continue
			}
			turn := func(to float64) Input {
				return in.With(p, value.OfString(text[:i]+string(rune(to))+text[i+1:]))
			}
			bounds := &[2]float64{float64(class[0]), float64(class[len(class)-1])}
			knobs = append(knobs, Knob{At: float64(text[i]), IsWhole: true, Bounds: bounds, Turn: turn, place: p})
		}
	}
	return knobs
}

// withNumeral returns text with other digits in a span that holds some. A leading zero keeps their width.
func withNumeral(text string, at []int, n float64) string {
	spelled := strconv.FormatFloat(math.Round(min(math.Abs(n), maxNumber)), 'f', 0, 64)
	if text[at[0]] == '0' {
		spelled = strings.Repeat("0", max(0, at[1]-at[0]-len(spelled))) + spelled
	}
	return text[:at[0]] + spelled + text[at[1]:]
}

// maxNumber bounds the numbers that are computed. All whole numbers up to it are exact in every language.
const maxNumber = value.MaxExactInt - 1

// number returns n as a value that the place can hold.
func (p Place) number(n float64) value.Value {
	if math.IsNaN(n) {
		return p.Value
	}
	n = max(-maxNumber, min(n, maxNumber))
	if p.Value.Is(value.Float, value.Decimal) || p.takesFractions() && n != math.Trunc(n) {
		return p.Value.WithFraction(n + 0) // adding zero turns -0 into 0
	}
	v := value.OfInt(int64(math.Round(n)))
	v.Kind = p.Value.Kind
	return v
}

// withLength cuts a text or a collection, or extends it: a text by repeating itself, a collection by fresh items.
func (m *mutator) withLength(p Place, length float64) value.Value {
	n := int(max(0, min(math.Round(length), maxLength)))
	v := p.Value
	switch {
	case v.Is(value.Bytes):
		v.Text = strings.Repeat(v.Text+"a", n)[:n]
	case isString(v) && v.Text == "":
		v.Text = strings.Repeat("a", n)
	case isString(v):
		v = resized(v, n)
	case n <= v.Len():
		v = v.Without(n, v.Len())
	default:
		v = m.extended(v, p.shape, n)
	}
	return v
}

// extended adds fresh items to a collection, up to a length. Equal keys or members may leave it shorter.
func (m *mutator) extended(v value.Value, s *shape, length int) value.Value {
	items := append([]value.Value{}, v.Items...)
	keys := append([]value.Value{}, v.Keys...)
	for len(items) < length {
		item := m.fresh(s.item)
		key := m.fresh(s.key)
		if item.Is(value.Absent) || v.Is(value.Map) && key.Is(value.Absent) {
			return v
		}
		items = append(items, item)
		keys = append(keys, key)
	}
	v.Items = items
	if v.Is(value.Map) {
		v.Keys = keys
	}
	return distinct(v)
}

// Replacements returns, for each place of an input's last call that holds a number or a
// string, inputs with a few values there: some like its samples, and some far from them.
func (g *Generator) Replacements(in Input) [][]Input {
	const samples = 4
	var all [][]Input
	for _, p := range g.openPlaces(in) {
		var values []value.Value
		switch {
		case p.step < len(in.Calls)-1:
		case p.Value.IsNumber():
			values = each(p.number, -1e6, 0, 1e6)
		case isString(p.Value):
			values = texts("", "?", "0 z")
		}
		if values != nil {
			values = append(values, firstN(p.shape.samples, samples)...)
			all = append(all, each(func(v value.Value) Input { return in.With(p, v) }, values...))
		}
	}
	return firstN(all, maxHazardPlaces)
}
