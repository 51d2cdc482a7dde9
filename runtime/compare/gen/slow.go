package gen

// This file learns from which size inputs are too slow to be worth running.

import (
	"math"

	"vouch/runtime/compare/value"
)

// An extent is what the work on a value is likely to grow with: the largest length and the largest number in it.
type extent struct{ length, magnitude float64 }

func extentOf(v value.Value) extent {
	e := extent{length: float64(max(len(v.Items), len(v.Text))), magnitude: math.Abs(v.Number())}
	for _, item := range v.Items {
		inner := extentOf(item)
		e.length = max(e.length, inner.length)
		e.magnitude = max(e.magnitude, inner.magnitude)
	}
	return e
}

// Weight returns about how many small values would take as long to send as the input does.
func (in Input) Weight() int {
	weight := 0
	for _, c := range in.Calls {
		for _, arg := range c.Args {
			weight += weightOf(arg)
		}
	}
	return weight
}

func weightOf(v value.Value) int {
	const bytesPerValue = 30
	weight := 1 + len(v.Text)/bytesPerValue
	for _, item := range v.Items {
		weight += weightOf(item)
	}
	return weight
}

// IsTooSlow reports whether an input is at least as large as one that was passed to NoteSlow.
// It knows nothing of calls that are outside its domains.
func (g *Generator) IsTooSlow(in Input) bool {
	for _, c := range in.Calls {
		if d := g.domains.Of(c.Callable); d != nil && d.isTooSlow(c) {
			return true
		}
	}
	return false
}

func (d *Domain) isTooSlow(c Call) bool {
	for i, ceiling := range d.ceilings {
		if e := extentOf(c.Args[i]); e.length >= ceiling.length || e.magnitude >= ceiling.magnitude {
			return true
		}
	}
	return false
}

// NoteSlow records that the original takes too long on an input, so that larger ones are avoided.
// It blames a long argument if there is one, and otherwise the number that is largest relative to its samples.
// If none is larger than those, the input is slow for some other reason, such as a loop that never ends.
func (g *Generator) NoteSlow(in Input) {
	const samplesMeasured, long = 10, 100
	var worst *float64
	var size float64
	worstRatio := 1.0
	for _, c := range in.Calls {
		d := g.domains.Of(c.Callable)
		for i := range d.ceilings {
			e := extentOf(c.Args[i])
			usual := extentOf(value.OfList(firstN(d.shapes[i].samples, samplesMeasured)...))
			if e.length >= max(long, 2*usual.length) {
				d.ceilings[i].length = min(d.ceilings[i].length, e.length)
				return
			}
			if ratio := e.magnitude / max(1, usual.magnitude); ratio > worstRatio {
				worst = &d.ceilings[i].magnitude
				size = e.magnitude
				worstRatio = ratio
			}
			if ratio := e.length / max(1, usual.length); ratio > worstRatio {
				worst = &d.ceilings[i].length
				size = e.length
				worstRatio = ratio
			}
		}
	}
	if worst != nil {
		*worst = min(*worst, size)
	}
}

// NoteQuick takes back what NoteSlow has concluded wrongly, given an input that was not slow.
func (g *Generator) NoteQuick(in Input) {
	for _, c := range in.Calls {
		d := g.domains.Of(c.Callable)
		for i := range d.ceilings {
			e := extentOf(c.Args[i])
			d.ceilings[i].length = max(d.ceilings[i].length, e.length+1)
			d.ceilings[i].magnitude = max(d.ceilings[i].magnitude, e.magnitude+1)
		}
	}
}
