package search

// This file decides which inputs are worth building on. One is if it takes a new branch, takes a known one
// far more or less often than before, or brings the operands of a comparison much closer together.

import (
	"math"
	"math/bits"

	"vouch/runtime/compare/gen"
	"vouch/runtime/compare/protocol"
)

// maxCountClass is the class of the highest counts. The classes are 1, 2 to 3, 4 to 7, and so on.
const maxCountClass = 11

// A feedback is what one side's code has done in one search.
type feedback struct {
	// counts holds for each branch a bit for each class of count that an input has had.
	counts map[int]uint16
	// closest holds the nearest approaches to each comparison's boundary: from below, onto it, and from above.
	closest map[int]*[3]approach
}

// An approach is an input with the distance that it has at one comparison.
type approach struct {
	input    gen.Input
	distance float64
	isSet    bool
	// isFollowed says that the search has tried to go on from it to the boundary.
	isFollowed bool
	// isCircled says that it has also tried the inputs around it.
	isCircled bool
}

// The indexes of the approaches to one boundary.
const (
	fromBelow = iota
	onto
	fromAbove
)

// news is what one input has added to a feedback.
type news struct {
	branches int
	isAny    bool
}

func newFeedback() feedback {
	return feedback{counts: map[int]uint16{}, closest: map[int]*[3]approach{}}
}

func (f feedback) add(in gen.Input, signal protocol.Signal) news {
	var n news
	for site, count := range signal.Taken() {
		class := uint16(1) << min(bits.Len(uint(count)), maxCountClass)
		known := f.counts[site]
		if known == 0 {
			n.branches++
		}
		if known&class == 0 {
			f.counts[site] = known | class
			n.isAny = true
		}
	}
	for site, distance := range signal.Compared() {
		if f.approach(site, in, distance) {
			n.isAny = true
		}
	}
	return n
}

// approach keeps an input that is much closer to a boundary than any before it, and reports whether it was.
func (f feedback) approach(site int, in gen.Input, distance float64) bool {
	// Below this, a float is as good as on the boundary, and could come closer for ever.
	const closeEnough = 1e-3
	if f.closest[site] == nil {
		f.closest[site] = new([3]approach)
	}
	best := &f.closest[site][sideOf(distance)]
	before := math.Abs(best.distance)
	if best.isSet && (before < closeEnough || math.Abs(distance) > before/2) {
		return false
	}
	*best = approach{input: in, distance: distance, isSet: true}
	return true
}

func sideOf(distance float64) int {
	switch {
	case distance < 0:
		return fromBelow
	case distance > 0:
		return fromAbove
	}
	return onto
}
