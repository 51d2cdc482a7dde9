package search

// This file notes what an input on which the sides agreed has shown, and weighs vouch's own guesses by that.
// A guess, of a counterpart or of an argument, is borne out if the sides often agree under it.

import (
	"maps"
	"slices"

	"vouch/runtime/compare/match"
	"vouch/runtime/compare/protocol"
	"vouch/runtime/compare/value"
)

// manyResults is how many different results two unrelated functions would hardly share.
const manyResults = 3

// A score counts the inputs on which the sides agreed and differed under some guess.
type score struct {
	agreed, differed int
	// results holds the first few different ones on which they agreed.
	results []string
}

func (sc *score) add(t trial) {
	if t.Difference != nil {
		sc.differed++
		return
	}
	sc.agreed++
	if len(sc.results) == manyResults {
		return
	}
	if result := t.original.last().Value.String(); !slices.Contains(sc.results, result) {
		sc.results = append(sc.results, result)
	}
}

// isConvincing reports whether the sides have agreed more than by chance. With only two results, that takes more.
func (sc *score) isConvincing() bool {
	const minShare, minShareOfTwo = 0.1, 0.75
	share := sc.share()
	return len(sc.results) == manyResults && share >= minShare || len(sc.results) > 1 && share >= minShareOfTwo
}

// isOverwhelming reports whether the sides have agreed more than two functions do that are only related.
func (sc *score) isOverwhelming() bool {
	const minShare = 0.8
	return len(sc.results) == manyResults && sc.share() >= minShare
}

func (sc *score) share() float64 {
	return float64(sc.agreed) / float64(max(1, sc.agreed+sc.differed))
}

// noteEvidence counts a trial for or against the guesses that it rests on.
func (s *search) noteEvidence(t trial, level tier) {
	if key := t.scoreKey(level); key != "" {
		if s.doubts[key] == nil {
			s.doubts[key] = &score{}
		}
		s.doubts[key].add(t)
	}
	// Wide inputs crowd around a difference, so only their results count.
	if level <= near || t.Difference == nil && len(s.pairing.results) < manyResults {
		s.pairing.add(t)
		s.found.ConfirmsPairing = s.pairing.isConvincing()
		s.found.AgreesMostly = s.pairing.isOverwhelming()
	}
}

// settleDoubts lets the differences count whose guesses have been borne out.
func (s *search) settleDoubts() {
	for _, d := range s.differences {
		sc := s.doubts[d.trial.scoreKey(d.level)]
		if d.severity == uncertain && sc != nil && sc.bearsOut(d.trial) {
			d.severity = s.severityOf(d.trial, d.level)
		}
	}
}

// bearsOut reports whether the sides have agreed often enough under the guesses of a trial in which they differ.
func (sc *score) bearsOut(t trial) bool {
	const agreedPerDiffered, agreedPerDifferedStep = 10, 4
	switch {
	case !sc.isConvincing():
		return false
	case t.doubt != "":
		// What is left out may show in the result, as a null or as "undefined".
		return sc.agreed > agreedPerDiffered*sc.differed && !t.Difference.Original.Contains(isNullLike)
	case t.guessedSteps != "":
		// Results may vary with the other calls alone, so a wrong step can agree more than by chance.
		return sc.agreed >= agreedPerDifferedStep*sc.differed
	}
	return true
}

// noteDoubts names the guesses under which the sides differ, and which have not been borne out.
func (s *search) noteDoubts() {
	first := map[string]trial{}
	for _, d := range slices.Backward(s.differencesOf(uncertain)) {
		first[d.trial.guesses(d.level)] = d.trial
	}
	for _, doubt := range slices.Sorted(maps.Keys(first)) {
		s.found.Obstacle = "it is not compared " + doubt + ", as in " + showInput(first[doubt].input)
		s.addCaveat(s.subject.Title() + " is not compared " + doubt + "; an adapter can say what that means")
	}
}

func (s *search) noteAgreement(t trial, level tier, isCovering bool) {
	s.found.Agreed++
	if t.original.Signal.Overflow && !t.other.Signal.LeftRange() {
		s.agreedBeyondRange++
	}
	for _, f := range featuresOf(t) {
		s.agreedWith[f]++
	}
	for step, o := range t.original.Outcomes {
		theirs := t.other.Outcomes[min(step, len(t.other.Outcomes)-1)]
		s.bothFailed = s.bothFailed || match.Failed(o)
		s.bothReturned = s.bothReturned || !match.Failed(o) && !match.Failed(theirs) && t.original.Status == 0
		s.found.HasOtherForms = s.found.HasOtherForms || !haveSameForm(o, theirs)
		s.noteErrors(t, o, theirs)
	}
	if t.HasEffects || slices.Contains(t.Shown, true) {
		s.hasShown = true
		s.countShown(t)
	}
	// A function that only checks its arguments shows itself by accepting some and refusing others.
	isCheck := s.bothReturned && s.bothFailed && len(s.subject.Matcher.Skipped) == 0
	s.found.IsMeaningful = s.found.IsMeaningful || s.hasShown || isCheck
	s.noteCandidate(t, level, isCovering)
}

// haveSameForm reports whether two outcomes that agree would also do so as the values of a field.
func haveSameForm(ours, theirs protocol.Outcome) bool {
	if ours.Error != nil || theirs.Error != nil {
		return !match.HasValue(ours) && !match.HasValue(theirs)
	}
	return !ours.Multiple && !theirs.Multiple && ours.Value.Is(value.Bool) == theirs.Value.Is(value.Bool)
}

// countShown counts the calls whose results were compared, and those without a result that came before one.
// The latter include the calls that made the objects.
func (s *search) countShown(t trial) {
	isFollowed := t.HasEffects
	for step, isShown := range slices.Backward(t.Shown) {
		c := t.input.Calls[step]
		o := t.original.Outcomes[step]
		hasNoResult := o.Self || o.Void || step == 0 || !c.Callable.HasResult && !match.HasValue(o)
		if isShown || isFollowed && o.Error == nil && hasNoResult {
			isFollowed = true
			s.found.Shown[c.Callable.ID]++
			c.Contains(s.countMaker)
		}
	}
}

func (s *search) countMaker(v value.Value) bool {
	if v.Is(value.Call) {
		s.found.Shown[v.Index()]++
	}
	return false
}
