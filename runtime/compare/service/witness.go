package service

// This file turns a difference into a witness. It looks for a short sequence that ends in a difference of
// the same route and severity, in new processes of both sides. That confirms it too.

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"vouch/runtime/compare/accept"
	"vouch/runtime/compare/protocol"
	"vouch/runtime/compare/value"
	"vouch/runtime/record"
)

const (
	// Each try at a shorter sequence starts both sides. The time is a backstop for those that start slowly.
	maxShrinkTries = 40
	shrinkTimeout  = 20 * time.Second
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
		count += rankOf(!r.wants(level))
	}
	return count >= maxWitnesses || level != failing && (count > 0 || s.fails())
}

// subset returns a run with only some of the steps, and without any that refers to one that is left out.
// It returns nil if that leaves out the last that is asked for.
func (r *run) subset(keep []int) *run {
	smaller := &run{env: r.env, phase: r.phase, isEdge: r.isEdge}
	index := map[int]int{}
	for _, i := range keep {
		st := r.steps[i]
		isLeftOut := func(needed int) bool {
			_, isKept := index[needed]
			return !isKept
		}
		if slices.ContainsFunc(st.needs(), isLeftOut) {
			continue
		}
		index[i] = len(smaller.steps)
		st.Request = st.withReferences(func(step int, path string) value.Value { return referenceTo(index[step], path) })
		st.asksOperands = false
		smaller.steps = append(smaller.steps, st)
	}
	if _, hasLast := index[keep[len(keep)-1]]; !hasLast {
		return nil
	}
	return smaller
}

// stepsWhere returns those before the last that pass a test, then the last, and all that they refer to.
func (r *run) stepsWhere(last int, test func(i int) bool) []int {
	isKept := map[int]bool{last: true}
	var keep []int
	for i := last; i >= 0; i-- {
		if isKept[i] || test(i) {
			keep = append(keep, i)
			for _, needed := range r.steps[i].needs() {
				isKept[needed] = true
			}
		}
	}
	slices.Reverse(keep)
	return keep
}

// A shrinker holds the shortest run so far that ends in the difference.
type shrinker struct {
	*searcher
	best    *run
	verdict verdict
	// isConfirmed says that best has been run anew.
	isConfirmed bool
	tries       int
	deadline    time.Time
	err         error
}

func (sh *shrinker) isSpent() bool {
	return sh.err != nil || sh.isConfirmed && (sh.tries >= maxShrinkTries || time.Now().After(sh.deadline))
}

// try runs a candidate, and takes it if it ends in such a difference. It is cut short at an earlier one of the route.
func (sh *shrinker) try(ctx context.Context, r *run) bool {
	if r == nil || sh.isSpent() {
		return false
	}
	sh.tries++
	if sh.err = sh.rerun(ctx, r); sh.err != nil {
		return false
	}
	for i, v := range sh.judge(r) {
		if v.difference != nil && v.severity == sh.verdict.severity && r.steps[i].route == r.steps[len(r.steps)-1].route {
			r.steps = r.steps[:i+1]
			sh.best = r
			sh.verdict = v
			sh.isConfirmed = true
			return true
		}
	}
	return false
}

// settle makes a witness of the difference at a step, if it is real.
func (s *searcher) settle(ctx context.Context, r *run, last int, v verdict) error {
	sh := &shrinker{searcher: s, verdict: v, deadline: time.Now().Add(shrinkTimeout)}
	if s.hasEnough(v.severity) {
		sh.tries = maxShrinkTries
	}
	st := r.steps[last]
	changes := func(i int) bool { return !r.steps[i].isSafe() && r.original[i].succeeds() }
	path := st.resolved(r.original).Path
	isRelated := func(i int) bool {
		ownPath := r.steps[i].resolved(r.original).Path
		sharesObject := slices.ContainsFunc(r.steps[i].needs(), func(n int) bool { return slices.Contains(st.needs(), n) })
		return changes(i) && (sharesObject || sharesValue(r.steps[i].Body, ownPath, st.Body, path))
	}
	isSound := func(i int) bool { return !s.isDropped(r, i) }
	var tried []int
	for _, test := range []func(int) bool{func(int) bool { return false }, isRelated, changes, isSound} {
		if keep := r.stepsWhere(last, test); !slices.Equal(keep, tried) && !sh.isConfirmed {
			tried = keep
			sh.try(ctx, r.subset(keep))
		}
	}
	if sh.err != nil {
		return sh.err
	}
	if !sh.isConfirmed {
		s.noteUnconfirmed(r, last, v)
		return nil
	}
	sh.dropSteps(ctx)
	sh.simplify(ctx)
	if sh.err != nil {
		return sh.err
	}
	return s.report(ctx, sh.best, sh.verdict)
}

// sharesValue reports whether an earlier request seems to be about what a later one is: it has a text
// that the later has in its path or its body, or a path with the same parameters.
func sharesValue(body value.Value, path string, laterBody value.Value, laterPath string) bool {
	later := strings.FieldsFunc(laterPath, func(r rune) bool { return strings.ContainsRune("/?=&", r) })
	for _, item := range laterBody.Items {
		later = append(later, item.Text)
	}
	isShared := func(v value.Value) bool { return v.Text != "" && slices.Contains(later, v.Text) }
	segments := strings.Split(path, "/")
	return slices.ContainsFunc(body.Items, isShared) || len(segments) > 2 && strings.HasPrefix(laterPath, strings.Join(segments[:3], "/"))
}

// dropSteps leaves out halves of the steps, then quarters, and so on.
func (sh *shrinker) dropSteps(ctx context.Context) {
	for size := len(sh.best.steps) / 2; size > 0 && !sh.isSpent(); size /= 2 {
		for end := len(sh.best.steps) - 1; end > 0 && !sh.isSpent(); end -= size {
			last := len(sh.best.steps) - 1
			end = min(end, last)
			keep := sh.best.stepsWhere(last, func(i int) bool { return i < end-size || i >= end })
			if len(keep) < len(sh.best.steps) {
				sh.try(ctx, sh.best.subset(keep))
			}
		}
	}
}

// simplify tries the sequence without the passing of time, and each request as the plainest of its route.
func (sh *shrinker) simplify(ctx context.Context) {
	changed := func(change func(steps []step)) *run {
		r := &run{env: sh.best.env, phase: sh.best.phase, isEdge: sh.best.isEdge, steps: slices.Clone(sh.best.steps)}
		change(r.steps)
		return r
	}
	if first := sh.best.steps[0].Now; sh.best.steps[len(sh.best.steps)-1].Now != 0 {
		isTimeless := sh.try(ctx, changed(func(steps []step) {
			for i := range steps {
				steps[i].Now = 0
			}
		}))
		if !isTimeless && first != 0 {
			sh.try(ctx, changed(func(steps []step) {
				for i := range steps {
					steps[i].Now += protocol.DefaultNow.UnixMilli() - first
				}
			}))
		}
	}
	for i := 0; i < len(sh.best.steps); i++ {
		st := sh.best.steps[i]
		plain := st.route.base().request().Body
		if st.oddity == ordinary && st.draft.route != nil && len(st.needs()) == 0 && len(plain.String()) < len(st.Body.String()) {
			sh.try(ctx, changed(func(steps []step) { steps[i].Body = plain }))
		}
	}
}

// noteUnconfirmed counts a difference that has not shown again. A crash of the original before it
// may have left things half done, and the other side may have been slow for a moment.
func (s *searcher) noteUnconfirmed(r *run, last int, v verdict) {
	found := &r.steps[last].route.found
	found.Dropped++
	hasCrashed := slices.ContainsFunc(r.other[:last], func(res response) bool { return res.status == 0 })
	if hasCrashed || r.other[last].hasHung || v.severity != failing {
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
	text := st.route.String() + ": "
	if st.route == s.stray || len(r.steps) == 1 {
		text = sequence.Requests[last].summary() + ": "
	} else {
		text = sequence.Requests[last].summary() + ", after " + record.Count(last, "other request") + ": "
	}
	text += v.difference.text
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
	found.Witnesses = append([]record.Witness{w}, slices.DeleteFunc(found.Witnesses, func(w record.Witness) bool { return w.Edge })...)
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
