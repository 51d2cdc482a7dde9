package search

// This file turns differences into witnesses: it shrinks one of each cause, and confirms it.

import (
	"context"
	"fmt"
	"slices"

	"vouch/runtime/compare/accept"
	"vouch/runtime/compare/gen"
	"vouch/runtime/compare/match"
	"vouch/runtime/compare/value"
	"vouch/runtime/record"
)

const (
	maxWitnesses    = 6   // of one subject
	maxWitnessShown = 600 // characters of its input
	// shortExample is the length up to which a written input is not shrunk.
	// Its author will make more of it than of a shorter one of ours.
	shortExample = 60
	// maxSettled bounds the differences that are looked into at one time.
	maxSettled = 16
)

// findWitnesses confirms failing differences until there are some number of witnesses, each of another cause.
func (s *search) findWitnesses(ctx context.Context, limit int) error {
	for range maxSettled {
		if len(s.found.Witnesses) >= limit || s.task.Depth == Probing {
			break
		}
		if isLeft, err := s.settleNext(ctx, failing); !isLeft || err != nil {
			return err
		}
	}
	return nil
}

// findLesserWitnesses confirms one difference of each lesser severity, unless the other side has failed.
// If the sides never agreed, even that fails it.
func (s *search) findLesserWitnesses(ctx context.Context) error {
	for _, level := range []severity{doubtful, beyondRange} {
		isConfirmed := func(d *difference) bool { return d.severity == level && d.isWitness }
		for n := 0; n < maxSettled && !s.found.Fails() && !slices.ContainsFunc(s.differences, isConfirmed); n++ {
			isLeft, err := s.settleNext(ctx, level)
			if err != nil {
				return err
			}
			if !isLeft {
				break
			}
		}
	}
	return nil
}

// settleNext looks into the plainest difference of the first cause that has no witness, and reports if there was one.
func (s *search) settleNext(ctx context.Context, level severity) (bool, error) {
	if s.unsteadyInputs >= maxUnsteadyInputs {
		return false, nil
	}
	isExplained := func(d *difference) bool { return level == failing && s.hasEnoughLike(d.features) }
	for _, c := range s.causesAmong(slices.DeleteFunc(s.differencesOf(level), isExplained)) {
		if !slices.ContainsFunc(c.differences, func(d *difference) bool { return d.isWitness }) {
			return true, s.settle(ctx, slices.MinFunc(c.differences, comparePlainness), c.feature)
		}
	}
	return false, nil
}

// hasEnoughLike reports whether some features include text in other scripts, which several witnesses already need.
// A port that counts bytes for characters differs on every path, and that would fill the list.
func (s *search) hasEnoughLike(features []feature) bool {
	const enough = 2
	count := 0
	for _, path := range s.witnessPaths {
		if slices.Contains(path, hasNonASCII) {
			count++
		}
	}
	return count >= enough && slices.Contains(features, hasNonASCII)
}

// settle makes a witness of a difference, if it is real. The feature is that of its cause.
func (s *search) settle(ctx context.Context, d *difference, f feature) error {
	d.isSettled = true
	if isCutShort, err := s.isCutShort(ctx, d.trial.input, d.level); isCutShort || err != nil {
		s.found.Dropped++
		return err
	}
	if d.severity == failing && d.level != written {
		isUnread, err := s.refusesUnreadValue(ctx, d.trial)
		if isUnread || err != nil {
			d.severity = doubtful
			d.isSettled = false
			return err
		}
	}
	t, isReal, err := s.confirm(ctx, d.trial, d.previous)
	hasVanished := err == nil && t.Difference == nil && !d.trial.other.timedOut()
	if hasVanished && d.trial.isOutOfStep && !d.trial.input.IsProgram() {
		s.noteUnsettled(d.trial)
		return nil
	}
	if err != nil || !isReal {
		s.noteUnconfirmed(d.trial)
		return err
	}
	if isUnseen, err := s.readsUnseenClock(ctx, t); isUnseen || err != nil {
		return err
	}
	d.isWitness = true
	return s.report(ctx, d, t, f)
}

// report adds the witness for a difference that a trial has confirmed.
func (s *search) report(ctx context.Context, d *difference, t trial, f feature) error {
	level := d.severity
	if s.found.Agreed+s.found.Accepted == 0 && !t.Difference.IsMinor && !meansDefault(t) && !t.hasUnobserved() {
		level = failing
	}
	witnesses := s.found.Witnesses
	notes := s.found.Notes
	s.addWitness(t, level) // it stands even if a bug ends the search for a smaller one
	t, err := s.smallest(ctx, d, t, f)
	if err != nil {
		return err
	}
	s.found.Witnesses = witnesses
	s.found.Notes = notes
	path := featuresOf(t)
	slices.Sort(path)
	isKnown := slices.ContainsFunc(s.witnessPaths, func(known []feature) bool { return slices.Equal(known, path) })
	if level == failing && (isKnown || s.hasEnoughLike(path)) {
		return nil // it has shrunk into a known cause
	}
	s.witnessPaths = append(s.witnessPaths, path)
	w := s.addWitness(t, level)
	if w == nil {
		return nil
	}
	d.phase.Witnesses++
	d.witness = len(s.found.Witnesses)
	d.trial = t
	if s.task.Locate == nil || t.runs > 0 {
		return nil
	}
	return s.task.Locate(ctx, t.input, w)
}

// smallest returns the smallest confirmed trial that it finds with the same cause and severity as t, or else t.
func (s *search) smallest(ctx context.Context, d *difference, t trial, f feature) (trial, error) {
	if d.level == written && len(t.input.String()) <= shortExample || s.isForeign(t.input) {
		return t, nil
	}
	if !s.hasLearned {
		s.generator.Learn(s.corpus.Corpus)
	}
	isNear := d.level <= near && s.generator.Admits(t.input)
	isAsGood := func(next trial) bool {
		keepsForm := (!isNear || s.generator.Admits(next.input)) && next.hasNoOtherGuess(t)
		return keepsForm && oddPaths(next) == nil && oddAddresses(next) == nil && !hasOddHeader(next) &&
			s.severityOf(next, max(d.level, near)) <= d.severity && slices.Contains(featuresOf(next), f)
	}
	small, err := s.shrink(ctx, t, isAsGood)
	if err != nil || small.input.String() == t.input.String() {
		return t, err
	}
	confirmed, isReal, err := s.pair.confirm(ctx, s.subject, small)
	if !isReal {
		return t, err
	}
	return confirmed, nil
}

// noteUnconfirmed drops a difference that did not show again. Unless the other side
// was merely slow for a moment, it counts as a sign that the results vary.
func (s *search) noteUnconfirmed(t trial) {
	s.found.Dropped++
	if t.other.timedOut() {
		return
	}
	s.unsteadyInputs++
	if s.unsteadyInputs == 1 {
		const format = "the sides differed on %s, but not every time: one may keep state, or be random"
		s.addCaveat(fmt.Sprintf(format, showInput(t.input)))
	}
	if s.unsteadyInputs == maxUnsteadyInputs {
		const format = "%s: its results are not the same from one run to the next, as on %s"
		s.found.Gaps = append(s.found.Gaps, fmt.Sprintf(format, s.subject.Title(), showInput(t.input)))
	}
}

// addWitness reports a confirmed difference. It returns the witness, or nil if the difference is only a note.
func (s *search) addWitness(t trial, level severity) *record.Witness {
	d := t.Difference
	in := t.withoutUnpassedNulls().Prefix(d.Step + 1).AsSequence(s.pair.Original.API())
	text := record.OneLine(in.Source(s.pair.Original.API()), maxWitnessShown) + ": " + d.Text
	if t.otherVaries {
		text += "; the other does not give the same every time"
	}
	if level == beyondRange {
		s.found.Notes = append(s.found.Notes, "numbers are assumed to stay in range; they do not in "+text)
		return nil
	}
	name := s.subject.Name
	if s.isClass() {
		name = in.Last().Callable.String()
	}
	s.found.Witnesses = append(s.found.Witnesses, record.Witness{
		Function: name,
		Input:    in.WitnessJSON(),
		Original: d.Original.Plain(),
		Other:    d.Other.Plain(),
		Field:    d.Field,
		Edge:     level == doubtful,
		Text:     text,
		Case:     s.withGetter(in, d).CaseJSON(),
	})
	return &s.found.Witnesses[len(s.found.Witnesses)-1]
}

// withGetter returns a sequence that ends by calling a getter on its last result, if
// that is the field which differs. A replay has not learned which members are getters.
func (s *search) withGetter(in gen.Input, d *match.Difference) gen.Input {
	api := s.pair.Original.API()
	for _, getter := range api.Getters {
		member := api.Callables[getter.ID]
		ours, theirs := d.Original.Field(getter.Key), d.Other.Field(getter.Key)
		differs := !ours.Is(value.Absent) && !theirs.Is(value.Absent) && !value.Equal(ours, theirs)
		if s.isClass() && differs && member.Class == d.Original.Name {
			call := gen.Call{Callable: member, On: value.OfResult(len(in.Calls) - 1)}
			return gen.Sequence(append(slices.Clone(in.Calls), call)...).InWorldOf(in)
		}
	}
	return in
}

// withoutUnpassedNulls returns the input without the nulls that are defaults, and
// which the other side is therefore not given among its options or trailing arguments.
func (t trial) withoutUnpassedNulls() gen.Input {
	in := t.input
	for step, binding := range t.bindings[:min(len(t.bindings), len(in.Calls))] {
		c := in.Calls[step].Unbound()
		for i, p := range c.Callable.Params {
			_, isPassed := binding.Takes(i)
			if !isPassed && p.Optional && p.Default.Is(value.Null) && c.Args[i].Is(value.Null) {
				in = in.WithArg(step, i, value.Value{})
			}
		}
	}
	return in
}

// describeKinds gives each witness a condition that the inputs with its cause meet, by which a user can accept it.
func (s *search) describeKinds() {
	const maxInputs = 200
	for _, c := range slices.Concat(s.causesAmong(s.differencesOf(failing)), s.causesAmong(s.differencesOf(doubtful))) {
		for _, d := range c.differences {
			if d.witness == 0 {
				continue
			}
			name, witness := match.ArgsOf(d.trial.input, d.trial.Difference.Step)
			var differing []accept.Args
			for _, t := range spread(c.trials(), maxInputs) {
				if function, args := match.ArgsOf(t.input, t.Difference.Step); function == name {
					differing = append(differing, args)
				}
			}
			// Where the two never agree, the whole function or field is the kind.
			w := &s.found.Witnesses[d.witness-1]
			if agreeing := s.agreeingArgs(name, maxInputs); agreeing != nil || s.task.SeedsOnly && w.Field == "" {
				w.When = accept.Suggest(witness, differing, agreeing)
			}
		}
	}
}

// agreeingArgs returns the arguments of some calls of a function on which the sides agreed.
func (s *search) agreeingArgs(function string, limit int) []accept.Args {
	var all []accept.Args
	for _, t := range slices.Concat(spread(s.corpus.novel, limit), spread(s.corpus.agreed, limit)) {
		for step := range max(1, len(t.input.Calls)) {
			if name, args := match.ArgsOf(t.input, step); name == function {
				all = append(all, args)
			}
		}
	}
	return spread(all, 2*limit)
}
