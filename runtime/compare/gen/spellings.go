package gen

// This file spells a value in other ways. Code that ought to compare two values
// may compare how they are written, as equals does for Java's BigDecimal and OffsetDateTime.

import (
	"slices"
	"strings"
	"time"

	"vouch/runtime/compare/value"
)

// spellings returns v as a place can hold it in other ways: an instant with other offsets, a decimal with more zeros.
func spellings(v value.Value, p Place) []value.Value {
	var all []value.Value
	switch {
	case v.Is(value.Decimal) && v.IsFinite() && !strings.ContainsAny(v.Text, "eE/"):
		zeros := "0"
		if !strings.Contains(v.Text, ".") {
			zeros = ".00"
		}
		v.Text += zeros
		all = append(all, v)
	case v.Is(value.Date) && offsetAtEnd.MatchString(v.Text) && p.takesOffsets():
		t, _ := v.Time()
		for _, offset := range hazardOffsets {
			zone, _ := time.Parse("Z07:00", offset) // they are all valid
			all = append(all, dateLike(v, t.In(zone.Location())))
		}
	}
	return all
}

// withRespelledCopy gives one place the value of another, spelled in another way. It prefers two that are equal.
func (g *Generator) withRespelledCopy(in Input) Input {
	m := g.mutator
	places := slices.DeleteFunc(g.openPlaces(in), func(p Place) bool { return !p.Value.Is(value.Decimal, value.Date) })
	if len(places) == 0 {
		return in
	}
	p := pick(m, places)
	source := p
	if !p.isRepeated(places) {
		source = pick(m, slices.DeleteFunc(places, func(q Place) bool { return q.Value.Kind != p.Value.Kind }))
	}
	if all := spellings(source.Value, p); all != nil {
		return in.With(p, pick(m, all))
	}
	return in
}
