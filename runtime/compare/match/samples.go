package match

// This file compares two sides whose results are random, by many runs of each on one input.
//
// Each run is described by its traits, such as "result[0] is 3", "result has a repeated item" or "the word at
// result.code is also that at call 1". If the sides draw alike, each trait is about as frequent on one as on the other.
// A trait that always holds is thereby compared exactly, and a value that never recurs by its form.

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"vouch/runtime/compare/gen"
	"vouch/runtime/compare/protocol"
	"vouch/runtime/compare/value"
)

const (
	// significant is the number of standard deviations from which two counts differ. By chance, that
	// happens for about one trait in ten thousand million.
	significant = 6.5
	// MinRuns is how many of each side show that a trait holds always on one, and never on the other.
	MinRuns = 24
)

// A Tally counts the traits of a side's runs.
type Tally struct {
	runs   int
	traits map[string]int
	// places counts the runs that have a kind of value at some place.
	places map[string]int
	// hasObjects says that some value has been an object, whose fields each language spells in its own way.
	hasObjects bool
	// IsPartial says that some run has given too much to be described whole.
	IsPartial bool
}

// TallyOf returns that of some observations of an input.
func TallyOf(in gen.Input, observations []protocol.Observation) Tally {
	t := Tally{runs: len(observations), traits: map[string]int{}, places: map[string]int{}}
	for _, o := range observations {
		d := newDescription()
		d.addObservation(in, o)
		t.hasObjects = t.hasObjects || d.hasObjects
		t.IsPartial = t.IsPartial || d.isPartial
		for trait := range d.traits {
			t.traits[trait]++
		}
		for place := range d.places {
			t.places[place]++
		}
	}
	return t
}

// HasFormOf reports whether two sides give their results in one form, so that their traits mean the same.
// It is false if one always has a place that the other never has, as with a pair and a struct.
func (t Tally) HasFormOf(other Tally) bool {
	// A side that fails has no result, and that is a difference in any form.
	if (t.traits[failing] == 0) != (other.traits[failing] == 0) {
		return true
	}
	return !hasOwn(t.places, other.places, t.runs) && !hasOwn(other.places, t.places, other.runs)
}

// AlwaysDiffersFrom reports whether one side has a trait in every run that the other has in none.
func (t Tally) AlwaysDiffersFrom(other Tally) bool {
	return hasOwn(t.traits, other.traits, t.runs) || hasOwn(other.traits, t.traits, other.runs)
}

// hasOwn reports whether something is counted in all of so many runs, and never among others.
func hasOwn(counts, others map[string]int, runs int) bool {
	for key, count := range counts {
		if count == runs && others[key] == 0 {
			return true
		}
	}
	return false
}

// IsSteady reports whether all runs were alike.
func (t Tally) IsSteady() bool {
	for _, count := range t.traits {
		if count < t.runs {
			return false
		}
	}
	return true
}

// CompareTallies returns the trait in which the sides differ most, if that is beyond chance.
func (m *Matcher) CompareTallies(in gen.Input, original, other Tally) Comparison {
	deviations := func(trait string) float64 {
		ours, theirs := float64(original.traits[trait]), float64(other.traits[trait])
		isOfSpelling := strings.Contains(trait, hasKey) && (original.hasObjects || other.hasObjects)
		switch {
		case ours == theirs, isOfSpelling:
			return 0
		case trait == crashing && original.traits[failing] == 0:
			return math.Inf(1) // once is too often
		}
		return math.Abs(ours-theirs) / math.Sqrt((ours+theirs)*(1-(ours+theirs)/float64(original.runs+other.runs)))
	}
	traits := slices.AppendSeq(slices.Collect(maps.Keys(original.traits)), maps.Keys(other.traits))
	// Of those that are as telling, the shortest is the easiest to read.
	trait := slices.MaxFunc(append(traits, failing), func(a, b string) int {
		return cmp.Or(cmp.Compare(deviations(a), deviations(b)), len(b)-len(a), strings.Compare(b, a))
	})
	step := max(0, len(in.Calls)-1)
	if deviations(trait) < significant {
		return Comparison{HasEffects: true, Shown: slices.Repeat([]bool{true}, len(in.Calls))}
	}
	if m.accepted != nil && m.accepted.Covering(ArgsOf(in, step)) >= 0 {
		return Comparison{IsAccepted: true}
	}
	counted := func(t Tally) value.Value { return value.OfField(trait, value.OfInt(int64(t.traits[trait]))) }
	const format = "%s in %d of %d runs of the original, and in %d of the other"
	return Comparison{Difference: &Difference{
		Step:     step,
		Original: counted(original),
		Other:    counted(other),
		Text:     fmt.Sprintf(format, shortened(trait), original.traits[trait], original.runs, other.traits[trait]),
	}}
}
