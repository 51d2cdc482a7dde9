package service

// This file turns a difference into a witness. It must show again in new processes of
// both sides, and the original must do the same each time.

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"vouch/runtime/compare/accept"
	"vouch/runtime/compare/value"
	"vouch/runtime/record"
)

const (
	// maxWitnesses bounds those of each severity, and maxUnconfirmed the differences that do not show again.
	maxWitnesses   = 4
	maxUnconfirmed = 3
)

// wants reports whether a route still lacks a witness of a severity, or a graver one.
func (r *route) wants(level severity) bool {
	switch level {
	case failing:
		return !r.found.Fails()
	case doubtful:
		return len(r.found.Witnesses) == 0
	}
	return len(r.found.Notes) == 0
}

// hasEnough reports whether there are so many witnesses that more of a severity are not worth shrinking.
func (s *searcher) hasEnough(level severity) bool {
	count := 0
	for _, r := range s.allRoutes() {
		if !r.wants(level) {
			count++
		}
	}
	return count >= maxWitnesses || level != failing && (count > 0 || s.fails())
}

// settle makes a witness of the difference at a step, if it is real.
func (s *searcher) settle(ctx context.Context, r *run, last int, v verdict) error {
	sh := &shrinker{searcher: s, verdict: v, deadline: time.Now().Add(shrinkTimeout)}
	if s.hasEnough(v.severity) {
		sh.tries = maxShrinkTries
	}
	var tried []int
	for _, test := range s.prefixTests(r, last) {
		if keep := r.stepsWhere(last, test); !slices.Equal(keep, tried) && !sh.isConfirmed {
			tried = keep
			sh.try(ctx, r.subset(keep))
		}
	}
	if sh.err != nil {
		return sh.err
	}
	if !sh.isConfirmed {
		isExplained, err := s.followsFromCrash(ctx, r, last)
		if !isExplained {
			s.noteUnconfirmed(r, last, v)
		}
		return err
	}
	sh.shortcut(ctx)
	sh.dropSteps(ctx)
	sh.simplify(ctx)
	if sh.err != nil {
		return sh.err
	}
	return s.report(ctx, sh.best, sh.verdict)
}

// prefixTests returns tests for the earlier steps that one may need, from that which keeps the fewest.
func (s *searcher) prefixTests(r *run, last int) []func(int) bool {
	st := r.steps[last]
	changes := func(i int) bool { return !r.steps[i].isSafe() && r.original[i].succeeds() }
	path := st.resolved(r.original).Path
	isRelated := func(i int) bool {
		ownPath := r.steps[i].resolved(r.original).Path
		isAlsoNeeded := func(n int) bool { return slices.Contains(st.needs(), n) }
		sharesObject := slices.ContainsFunc(r.steps[i].needs(), isAlsoNeeded)
		return changes(i) && (sharesObject || sharesValue(r.steps[i].Body, ownPath, st.Body, path))
	}
	isSound := func(i int) bool { return !s.isDropped(r, i) }
	return []func(int) bool{noStep, isRelated, changes, isSound}
}

// followsFromCrash reports whether a difference shows again after the requests on
// which the original has crashed, and which may have left things half done there.
func (s *searcher) followsFromCrash(ctx context.Context, r *run, last int) (bool, error) {
	isDropped := func(res response) bool { return res.status == 0 }
	if !slices.ContainsFunc(r.other[:last], isDropped) {
		return false, nil
	}
	again := &run{env: r.env, steps: r.steps[:last+1]}
	if err := s.rerun(ctx, again); err != nil {
		return false, err
	}
	verdicts := s.judge(again)
	return len(verdicts) > last && verdicts[last].difference != nil, nil
}

// noteUnconfirmed counts a difference that has not shown again. The other side may be slow for a moment, once.
func (s *searcher) noteUnconfirmed(r *run, last int, v verdict) {
	found := &r.steps[last].route.found
	found.Dropped++
	isFirstHang := r.other[last].hasHung && !s.hasHung
	s.hasHung = s.hasHung || isFirstHang
	if isFirstHang || v.severity != failing {
		return
	}
	s.unconfirmed++
	const format = "the sides differed on %s, but not every time: one may be random (%s)"
	if len(found.Caveats) == 0 {
		found.Caveats = append(found.Caveats, fmt.Sprintf(format, r.steps[last].summary(), v.difference.text))
	}
}

// report adds the witness for a run that ends in a difference, unless the original varies there.
func (s *searcher) report(ctx context.Context, r *run, v verdict) error {
	last := len(r.steps) - 1
	again, err := s.replayOriginal(ctx, r)
	if err != nil {
		return err
	}
	twin := &run{steps: r.steps, original: r.original, other: again}
	if verdicts := s.judge(twin); len(verdicts) <= last || verdicts[last].difference != nil {
		s.noteUnconfirmed(r, last, v)
		return nil
	}
	st := r.steps[last]
	sequence := s.readable(r, again)
	text := sequence.Requests[last].summary()
	if last > 0 {
		text += ", after " + record.Count(last, "other request")
	}
	text += ": " + v.difference.text
	found := &st.route.found
	if v.severity == beyondRange {
		found.Notes = append(found.Notes, "numbers are assumed to stay in range; they do not in "+text)
		return nil
	}
	r.phase.Witnesses++
	w := record.Witness{
		Function: st.route.String(),
		Input:    sequence.asCase().Plain(),
		Original: r.original[last].asValue(v.difference).Plain(),
		Other:    r.other[last].asValue(v.difference).Plain(),
		Field:    v.difference.field,
		Edge:     v.severity == doubtful,
		Text:     text,
		Commands: sequence.commands(),
		Case:     sequence.asCase().JSON(),
	}
	if w.Field == "" && found.Agreed > 0 {
		w.When = accept.Suggest(st.args(r.original), nil, nil)
	}
	isEdge := func(old record.Witness) bool { return old.Edge }
	found.Witnesses = append([]record.Witness{w}, slices.DeleteFunc(found.Witnesses, isEdge)...)
	return nil
}

// readable returns a run's sequence with values in place of the references that always give the same,
// and without the variables that neither side reads.
func (s *searcher) readable(r *run, again []response) Sequence {
	sequence := r.sequence()
	for i, request := range sequence.Requests {
		sequence.Requests[i] = request.withReferences(func(step int, path string) value.Value {
			v := r.original[step].at(path)
			if !v.Is(value.Absent) && value.Equal(v, again[step].at(path)) && value.Equal(v, r.other[step].at(path)) {
				return v
			}
			return referenceTo(step, path)
		})
	}
	sequence.Env = maps.Clone(r.env)
	maps.DeleteFunc(sequence.Env, func(name, _ string) bool { return !slices.Contains(s.variables, name) })
	return sequence
}

// asValue returns a response as a witness has it, with any header that a difference is in.
func (r response) asValue(d *difference) value.Value {
	if r.status == 0 {
		return value.OfField("error", value.OfString(r.failure))
	}
	v := value.OfField("status", value.OfInt(int64(r.status))).WithField("body", r.body)
	if d.isOfHeader && r.header.Get(d.field) != "" {
		v = v.WithField("headers", value.OfField(d.field, value.OfString(r.header.Get(d.field))))
	}
	if r.sent.Len() > 0 {
		v = v.WithField("sent", r.sent)
	}
	return v
}
