package search

// The phase in this file steers onto the boundary of a comparison whose operands are computed, and so cannot be
// found in the input. It turns one number of an input and watches the distance between the operands, as one finds
// the root of a function: by secants until two settings lie on either side, and then also by halving.

import (
	"context"
	"maps"
	"math"
	"slices"

	"vouch/runtime/compare/gen"
	"vouch/runtime/compare/protocol"
)

const (
	maxKnobs       = 16  // of one input
	maxDescents    = 200 // in one turn
	maxDescentStep = 24
	// maxToolDescents is that of a tool, whose inputs are slower.
	maxToolDescents = 8
)

// A point is a setting of a knob, and the distance that it gives.
type point struct{ at, distance float64 }

// A descent turns one knob towards one comparison's boundary.
type descent struct {
	side, site int
	knob       gen.Knob
	// best is the point nearest to the boundary. other is the one before, or one across the boundary if there is any.
	best, other point
	next        float64
	steps       int
}

func (s *search) runBoundaries(ctx context.Context) error {
	descents := s.newDescents()
	for len(descents) > 0 && !s.isDone() {
		inputs := make([]gen.Input, len(descents))
		for i, d := range descents {
			inputs[i] = s.pair.normalized(d.knob.Turn(d.next))
		}
		trials, err := s.trialsOf(ctx, inputs)
		if err != nil {
			return err
		}
		var going []*descent
		for i, d := range descents {
			signal := trials[inputs[i].String()].signalOf(d.side)
			distance, isReached := maps.Collect(signal.Compared())[d.site]
			if d.advance(distance, isReached) {
				going = append(going, d)
			}
		}
		descents = going
	}
	return s.runAll(ctx, s.aroundBoundaries(), wide)
}

// aroundBoundaries returns inputs that move two knobs by a little, from the nearest approach to each boundary that has
// been crossed and not met. Whole numbers may step over a boundary when they are changed one at a time.
func (s *search) aroundBoundaries() []gen.Input {
	var inputs []gen.Input
	for _, f := range s.feedback {
		for _, site := range slices.Sorted(maps.Keys(f.closest)) {
			a := f.closest[site]
			if isCrossed(a) && a[fromAbove].isFollowed && !a[fromAbove].isCircled && len(inputs) < operandWork {
				a[fromAbove].isCircled = true
				inputs = append(inputs, s.generator.Around(a[fromAbove].input)...)
			}
		}
	}
	return inputs
}

// isCrossed reports whether inputs have been on both sides of a boundary and not on it, nor within a fraction of it.
func isCrossed(a *[3]approach) bool {
	hasBothSides := a[fromBelow].isSet && a[fromAbove].isSet
	return hasBothSides && !a[onto].isSet && min(-a[fromBelow].distance, a[fromAbove].distance) >= 1
}

// trialsOf runs inputs, even those that are known, and returns their trials by the inputs' text.
func (s *search) trialsOf(ctx context.Context, inputs []gen.Input) (map[string]trial, error) {
	trials := map[string]trial{}
	var distinct []gen.Input
	for _, in := range inputs {
		text := in.String()
		if _, isRepeat := trials[text]; !isRepeat {
			trials[text] = trial{}
			distinct = append(distinct, in)
		}
	}
	err := s.tryAll(ctx, distinct, func(t trial) {
		trials[t.input.String()] = t
		if s.corpus.markTried(t.input) {
			s.file(t, wide, 0)
		}
	})
	return trials, err
}

// newDescents returns those for the comparisons whose boundary no input has met.
func (s *search) newDescents() []*descent {
	var descents []*descent
	for side, f := range s.feedback {
		for _, site := range slices.Sorted(maps.Keys(f.closest)) {
			for _, start := range startsFor(f.closest[site]) {
				if len(descents) >= maxDescents || s.isTool() && len(descents) >= maxToolDescents {
					return descents
				}
				start.isFollowed = true
				knobs := s.generator.Knobs(start.input)
				for _, knob := range knobs[:min(len(knobs), maxKnobs)] {
					descents = append(descents, newDescent(side, site, knob, start.distance))
				}
			}
		}
	}
	return descents
}

func newDescent(side, site int, knob gen.Knob, distance float64) *descent {
	from := point{knob.At, distance}
	d := &descent{side: side, site: site, knob: knob, best: from, other: from, next: knob.At + 1}
	if knob.Bounds != nil && d.next > knob.Bounds[1] {
		d.next = knob.At - 1
	}
	return d
}

// unmetBoundaries returns the other side's comparisons at which an error by one would not have shown.
func (s *search) unmetBoundaries() []protocol.Site {
	var unmet []protocol.Site
	sites := s.pair.Other.API().Sites
	closest := s.feedback[1].closest
	for _, id := range slices.Sorted(maps.Keys(closest)) {
		// A boundary that is missed by so little is mostly ruled out by an earlier test, as 0 is after n != 0.
		const nearMiss = 4
		a := closest[id]
		if isCrossed(a) && min(-a[fromBelow].distance, a[fromAbove].distance) > nearMiss {
			unmet = append(unmet, sites[id])
		}
	}
	return unmet
}

// startsFor returns the approaches to a boundary that are still to be followed.
func startsFor(approaches *[3]approach) []*approach {
	var starts []*approach
	for i := range approaches {
		if a := &approaches[i]; a.isSet && !a.isFollowed && !approaches[onto].isSet {
			starts = append(starts, a)
		}
	}
	return starts
}

// advance takes the distance at the latest setting, chooses the next, and reports whether there is one.
func (d *descent) advance(distance float64, isReached bool) bool {
	d.steps++
	latest := point{d.next, distance}
	switch {
	case isReached && distance == 0, d.steps == maxDescentStep:
		return false
	case !isReached:
		// It went so far that the code took another way.
		d.next = d.best.at + (d.next-d.best.at)/2
	case distance == d.best.distance && d.best == d.other:
		// The knob may act only in larger steps, as through a division. Or it does nothing.
		const growth, maxIdleSteps = 8, 2
		d.next = d.best.at + growth*(d.next-d.best.at) + math.Abs(d.best.at)
		if d.steps > maxIdleSteps || d.knob.Bounds != nil {
			return false
		}
	default:
		d.take(latest)
		d.next = d.estimate()
	}
	if d.knob.IsWhole {
		d.next = math.Round(d.next)
	}
	if bounds := d.knob.Bounds; bounds != nil {
		d.next = max(bounds[0], min(d.next, bounds[1]))
	}
	isNew := d.next != d.best.at && d.next != d.other.at && d.next != latest.at
	return isNew && !math.IsNaN(d.next) && !math.IsInf(d.next, 0)
}

func (d *descent) isBracketed() bool {
	return d.best.distance*d.other.distance < 0
}

// take replaces one of the two points by a new one, and keeps them on either side of the boundary if they are.
func (d *descent) take(p point) {
	if d.isBracketed() && p.distance*d.best.distance > 0 {
		d.best = p
	} else {
		d.other = p
	}
	if math.Abs(d.other.distance) < math.Abs(d.best.distance) {
		d.best, d.other = d.other, d.best
	}
}

// estimate returns the setting at which the distance should be zero.
func (d *descent) estimate() float64 {
	const places = 1e9 // to which it is rounded, so that a boundary at a round number is met exactly
	if d.isBracketed() && d.steps%2 == 1 {
		return (d.best.at + d.other.at) / 2
	}
	slope := (d.other.distance - d.best.distance) / (d.other.at - d.best.at)
	return math.Round((d.best.at-d.best.distance/slope)*places) / places
}
