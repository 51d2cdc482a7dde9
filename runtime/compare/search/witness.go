package search

// This file turns a difference into a witness: it confirms it, decides whether it is only an edge, and shrinks it.

import (
	"context"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"

	"vouch/runtime/compare/gen"
	"vouch/runtime/compare/match"
	"vouch/runtime/compare/protocol"
	"vouch/runtime/compare/value"
	"vouch/runtime/record"
)

const (
	maxWitnessShown = 600 // characters of its input
	// shortExample is the length up to which a written input is not shrunk.
	// Its author will make more of it than of a shorter one of ours.
	shortExample = 60
	// largeNumber is the size from which a port's integers may overflow.
	largeNumber = 1 << 31
)

// noteDifference makes a witness of a difference, if it is real.
func (s *search) noteDifference(ctx context.Context, first trial, level tier) error {
	if isCutShort, err := s.isCutShort(ctx, first.input, level); isCutShort || err != nil {
		s.found.Dropped++
		return err
	}
	t, isReal, err := s.confirm(ctx, first)
	if err != nil || !isReal {
		s.noteUnconfirmed(first)
		return err
	}
	isEdge := s.isEdge(t, level)
	keep := func(t trial) {
		s.found.Witness = s.witnessOf(t)
		s.found.Witness.Edge = isEdge
	}
	keep(t) // it stands even if a bug ends the search for a smaller one
	if level != written || len(t.input.String()) > shortExample {
		if level <= guessed || !s.generator.HasLearned() {
			s.generator.Learn(s.corpus.Corpus)
		}
		// A witness that fails the port must not shrink into an edge.
		isAsGood := func(next trial) bool { return isEdge || s.generator.Admits(next.input) && !s.isEdge(next, near) }
		if t, err = s.shrink(ctx, t, isAsGood); err != nil {
			return err
		}
		keep(t)
	}
	if s.task.Locate == nil {
		return nil
	}
	return s.task.Locate(ctx, t.input, s.found.Witness)
}

// noteUnconfirmed drops a difference that did not show again. Unless the other side
// was merely slow for a moment, it counts as a sign that the results vary.
func (s *search) noteUnconfirmed(t trial) {
	s.found.Dropped++
	if !t.other.timedOut() {
		s.unsteadyInputs++
	}
	if s.unsteadyInputs == maxUnsteadyInputs {
		const format = "%s: its results are not the same from one run to the next, as on %s"
		s.found.Gaps = append(s.found.Gaps, fmt.Sprintf(format, s.subject.Title(), showInput(t.input)))
	}
}

func (s *search) witnessOf(t trial) *record.Witness {
	d := t.difference
	in := t.input.Prefix(d.Step + 1)
	name := s.subject.Name
	if s.isClass() {
		name = in.Last().Callable.String()
	}
	return &record.Witness{
		Function: name,
		Input:    in.WitnessJSON(),
		Original: d.Original.Plain(),
		Other:    d.Other.Plain(),
		Text:     record.OneLine(in.String(), maxWitnessShown) + ": " + d.Text,
		Case:     in.CaseJSON(),
	}
}

// isEdge reports whether a difference is only a caveat. Besides one on an edge input, that is so if the
// original's answer to a generated input is unlike any that it is known to give: a huge number, or a stray null.
func (s *search) isEdge(t trial, level tier) bool {
	switch {
	case level == edge, t.difference.IsMinor:
		return true
	case level == written:
		return false
	}
	return s.ranOffTheEnd(t) || givesLarge(t) && !s.givesLarge
}

// mentionsNull matches code that may give a null or an infinity on purpose.
var mentionsNull = regexp.MustCompile(`\b(None|null|nil|undefined|Optional|Infinity|inf)\b|\.get\(`)

// ranOffTheEnd reports whether, where the sides differ, the original has run off the end of its code or of an
// array. It then gives a null, or the infinite maximum of nothing, that it never mentions and is not known to give.
func (s *search) ranOffTheEnd(t trial) bool {
	if t.input.IsProgram() || s.givesNull || mentionsNull.MatchString(s.code.Text) {
		return false
	}
	c := t.input.Calls[t.difference.Step]
	return c.Callable.HasResult && holdsNull(t.original.Outcomes[t.difference.Step]) && !c.Contains(isNullLike)
}

// isNullLike reports whether v is a null, an infinity, or a string into which a missing value has been formatted.
func isNullLike(v value.Value) bool {
	return v.Is(value.Null) ||
		v.Is(value.Float) && math.IsInf(v.Float, 0) ||
		v.Is(value.String) && strings.Contains(v.Text, "undefined")
}

func holdsNull(o protocol.Outcome) bool {
	return !match.Failed(o) && o.Value.Contains(isNullLike)
}

func givesNull(t trial) bool {
	return slices.ContainsFunc(t.original.Outcomes, holdsNull)
}

var tenDigits = regexp.MustCompile(`\d{10}`)

// givesLarge reports whether the original's result, or a program's output, has a number beyond 32 bits.
func givesLarge(t trial) bool {
	if t.input.IsProgram() {
		return tenDigits.MatchString(t.original.Stdout())
	}
	isLarge := func(v value.Value) bool { return v.IsNumber() && (!v.IsFinite() || gen.Size(v) >= largeNumber) }
	return slices.ContainsFunc(t.original.Outcomes, func(o protocol.Outcome) bool { return o.Value.Contains(isLarge) })
}
