package search

// This file groups differences by their likely cause, so that a frequent one does not hide a rare one.
//
// A trial has features: the branches that it took, the boundaries that it met, and what is unusual in its input.
// The feature that best tells the differing trials from the agreeing ones (by the Ochiai coefficient)
// stands for the first cause. The trials that have it are set aside, and the rest are searched for the next.

import (
	"maps"
	"math"
	"slices"
	"unicode/utf8"

	"vouch/runtime/compare/gen"
	"vouch/runtime/compare/protocol"
	"vouch/runtime/compare/value"
	"vouch/runtime/record"
)

// A feature is a site of the original (even), one of the other side (odd), or one of those below.
type feature int

const (
	anyInput feature = -1 - iota
	hasNegative
	hasLarge
	hasEmpty
	hasNonASCII
	overflows
)

// maxDifferences bounds the sets of features of which a difference is kept.
const maxDifferences = 500

// maxSamples bounds the trials that one difference keeps beside the plainest.
const maxSamples = 40

// A difference stands for all differing trials with the same features and severity.
type difference struct {
	// trial is the plainest of them. It came from a phase, at a level, after the input previous.
	trial    trial
	phase    *record.Phase
	level    tier
	previous *gen.Input

	features []feature // in order
	severity severity
	count    int
	// samples are the first few of the trials, from which a condition that they all meet is found.
	samples []trial
	// isSettled says that it has been confirmed or refuted, and isWitness which.
	isSettled, isWitness bool
	// witness is the number of its witness among those found, from 1, or else 0.
	witness int
}

func featuresOf(t trial) []feature {
	features := []feature{anyInput}
	features = appendSites(features, t.original.Signal, 0)
	features = appendSites(features, t.other.Signal, 1)
	if t.original.Signal.LeftRange() || t.other.Signal.LeftRange() {
		features = append(features, overflows)
	}
	note := func(v value.Value) bool {
		if f := unusualIn(v); f != anyInput && !slices.Contains(features, f) {
			features = append(features, f)
		}
		return false
	}
	for _, c := range t.input.Calls {
		c.Contains(note)
	}
	return features
}

// appendSites adds the branches that one side took, and the comparisons whose boundary it met.
func appendSites(features []feature, signal protocol.Signal, side int) []feature {
	for site := range signal.Taken() {
		features = append(features, feature(2*site+side))
	}
	for site, distance := range signal.Compared() {
		if distance == 0 {
			features = append(features, feature(2*site+side))
		}
	}
	return features
}

func unusualIn(v value.Value) feature {
	const large = 1 << 20
	switch n := v.Number(); {
	case n < 0:
		return hasNegative
	case n > large:
		return hasLarge
	case v.Len() == 0:
		return hasEmpty
	case v.Is(value.String) && len(v.Text) != utf8.RuneCountInString(v.Text):
		return hasNonASCII
	}
	return anyInput
}

// noteDifference keeps a trial in which the sides differ, for findWitnesses.
func (s *search) noteDifference(t trial, level tier) {
	d := &difference{trial: t, phase: s.phase, level: level, previous: s.corpus.latest, count: 1}
	s.found.Differed++
	d.severity = s.severityOf(t, level)
	if t.guesses(level) != "" {
		d.severity = uncertain
	}
	d.features = featuresOf(t)
	slices.Sort(d.features)
	kept := 0
	for _, known := range s.differences {
		if known.severity != d.severity {
			continue
		}
		kept++
		// One that was refuted says nothing of the next.
		if (known.isWitness || !known.isSettled) && slices.Equal(known.features, d.features) {
			known.absorb(d)
			return
		}
	}
	if kept < maxDifferences {
		s.differences = append(s.differences, d)
	}
}

// absorb counts another difference with the same features, and takes its trial if that is plainer.
func (d *difference) absorb(other *difference) {
	other.count += d.count
	other.samples = d.samples
	if len(d.samples) < maxSamples {
		other.samples = append(d.samples, other.trial)
	}
	if !d.isSettled && d.level != written && comparePlainness(other, d) < 0 {
		*d = *other
	}
	d.count = other.count
	d.samples = other.samples
}

// comparePlainness puts first the inputs that are most like real use, and of those the shortest.
func comparePlainness(a, b *difference) int {
	if a.level != b.level || a.level == written {
		return int(a.level - b.level)
	}
	return len(a.trial.input.String()) - len(b.trial.input.String())
}

func (d *difference) has(f feature) bool {
	_, found := slices.BinarySearch(d.features, f)
	return found
}

// A cause is a feature, with the differences that are put down to it.
type cause struct {
	feature     feature
	differences []*difference
}

// trials returns those that the cause's differences have kept.
func (c cause) trials() []trial {
	var trials []trial
	for _, d := range c.differences {
		trials = append(append(trials, d.trial), d.samples...)
	}
	return trials
}

// differencesOf returns those of one severity that have not been refuted.
func (s *search) differencesOf(level severity) []*difference {
	return slices.DeleteFunc(slices.Clone(s.differences), func(d *difference) bool {
		return d.severity != level || d.isSettled && !d.isWitness
	})
}

// causesAmong groups differences, the most frequent first.
func (s *search) causesAmong(left []*difference) []cause {
	var causes []cause
	for len(left) > 0 {
		c := cause{feature: s.mostSuspect(left)}
		var rest []*difference
		for _, d := range left {
			if d.has(c.feature) {
				c.differences = append(c.differences, d)
			} else {
				rest = append(rest, d)
			}
		}
		causes = append(causes, c)
		left = rest
	}
	return causes
}

func (s *search) mostSuspect(differences []*difference) feature {
	counts := map[feature]float64{}
	for _, d := range differences {
		for _, f := range d.features {
			counts[f] += float64(d.count)
		}
	}
	best := anyInput
	bestScore := 0.0
	for _, f := range slices.Sorted(maps.Keys(counts)) {
		if score := counts[f] / math.Sqrt(counts[f]+float64(s.agreedWith[f])); score > bestScore {
			best = f
			bestScore = score
		}
	}
	return best
}
