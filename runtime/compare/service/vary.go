package service

// This file chooses the values of a generated request: by mutation, and from what the run has met so far.

import (
	"slices"
	"strings"

	"vouch/runtime/compare/value"
)

// mutation returns one of a route's known requests, or a change of one.
func (c *composer) mutation(r *route) draft {
	in := pick(c.searcher, r.pool.Corpus)
	known := r.drafts(in)
	switch {
	case len(r.fields) == 0 || c.chance(chancePlain):
	case c.chance(chanceNear):
		in = r.generator.Near(r.pool)
	default:
		in = r.generator.Wide(r.pool, r.pool.Corpus)
	}
	return slices.Concat(r.drafts(in), known, []draft{r.base()})[0]
}

// varied returns a draft with values that the run has met, and with or without its optional fields.
func (c *composer) varied(d draft) draft {
	for _, f := range d.route.fields {
		v := d.values[f]
		other := pick(c.searcher, d.route.pool.Corpus)
		met := c.memory.named(f.name)
		switch {
		case f.place != inPath && c.chance(toggleChance(d, f)):
			v = other.Calls[0].Args[slices.Index(d.route.fields, f)]
			if d.has(f) {
				v = value.Value{}
			}
		case f.hasSource() || !d.has(f):
		case met != nil && c.chance(knownValueChance(f)):
			if k := pick(c.searcher, met[max(0, len(met)-maxStretch):]); k.value.Kind == v.Kind && f.fits(k.value) {
				v = k.forField(f)
			}
		case v.IsNumber() && len(c.memory.numbers) > 0 && c.chance(chanceNumber):
			if n := pick(c.searcher, c.memory.numbers); n.Is(value.Int) && f.fits(n) {
				v = value.OfInt(n.Int.Int64() + pick(c.searcher, []int64{0, 0, -1, 1}))
			}
		}
		d = d.with(f, v)
		d = c.repeating(d, f, other.Calls[0].Args[slices.Index(d.route.fields, f)])
	}
	return d
}

// repeating now and then gives a parameter of a draft's query a second value, if the original reads them all.
func (c *composer) repeating(d draft, f *field, second value.Value) draft {
	isRepeatable := f.place == inQuery && slices.Contains(c.hints.repeatable, f.name)
	if isRepeatable && !second.Is(value.Absent) && c.chance(chanceRepeat) {
		d.repeats = map[*field]value.Value{f: second}
	}
	return d
}

// forField returns a known value as a field is given it. A number that is no
// identifier needs no reference, which would tie the request to an earlier one.
func (k known) forField(f *field) value.Value {
	if k.value.IsNumber() && !strings.HasSuffix(value.Fold(f.name), "id") {
		return k.value
	}
	return k.reference
}

// toggleChance is that of leaving out a field that a draft has, or of adding one that it lacks.
func toggleChance(d draft, f *field) float64 {
	const timesRarer = 4
	if d.has(f) {
		return chanceToggle / timesRarer
	}
	return chanceToggle
}

// knownValueChance is that of giving a field a value that was met under its name.
func knownValueChance(f *field) float64 {
	chance := chanceKnownValue
	if f.place == inPath {
		chance += chanceSameObject
	}
	return chance
}

// completed returns a draft with a value from each source, and mostly with new ones where they must be unique.
// A field that already refers to something is left as it is.
func (c *composer) completed(d draft) draft {
	isTaken := map[source]bool{}
	for _, f := range d.given() {
		v := d.values[f]
		switch {
		case reference.MatchString(v.Text):
		case f.hasSource():
			d = d.with(f, c.drawKnown(f, isTaken[f.source]))
			isTaken[f.source] = true
		case f.isUnique && v.Is(value.String, value.Int) && c.isUsed(d.route, f, v) && c.chance(chanceFresh):
			d = d.with(f, c.memory.fresh(f, v))
		}
	}
	return d
}

func (c *composer) isUsed(r *route, f *field, v value.Value) bool {
	isBase := func(d draft) bool { return value.Equal(d.values[f], v) }
	isIt := func(k known) bool { return value.Equal(k.value, v) }
	return slices.ContainsFunc(c.memory.values[source{r, f.name}], isIt) ||
		len(c.run.steps) > maxRemembered && slices.ContainsFunc(r.accepted, isBase)
}

// drawKnown returns a value of a field's source. A second field with the same source mostly gets another.
func (c *composer) drawKnown(f *field, isSecond bool) value.Value {
	const newest = 3
	all := slices.DeleteFunc(slices.Clone(c.memory.values[f.source]), func(k known) bool {
		return f.place == inPath && !f.fits(k.value)
	})
	k, hasFocus := c.focus[f.source]
	switch {
	case len(all) == 0 || c.chance(chanceUnknown):
		return unknownLike(f.sample)
	case hasFocus && !isSecond && c.chance(chanceSameObject):
	case c.chance(chanceNewest):
		k = pick(c.searcher, all[max(0, len(all)-newest):])
	default:
		k = pick(c.searcher, all)
	}
	if !isSecond {
		c.focus[f.source] = k
	}
	return f.withPrefix(k)
}

// unknownLike returns a value of the same form as one that names something, and that is unlikely to.
func unknownLike(v value.Value) value.Value {
	const unknownNumber = 99_999
	const uuidLength, uuidVersionAt, uuidVariantAt = 36, 14, 19
	const caseBits, letterQ = 0xe0, 0x11
	if !v.Is(value.String) {
		return value.OfInt(unknownNumber)
	}
	text := []byte(v.Text)
	for i, b := range text {
		isDigit := '0' <= b && b <= '9'
		isHexLetter := 'a' <= b && b <= 'f' && i > len("Bearer")
		switch {
		case len(text) == uuidLength && (i == uuidVersionAt || i == uuidVariantAt):
		// A UUID keeps these, and so stays valid.
		case isDigit || isHexLetter:
			text[i] = '7'
		case i == len(text)-1 && b > '9':
			text[i] = b&caseBits | letterQ // q or Q
		}
	}
	return value.OfString(string(text))
}
