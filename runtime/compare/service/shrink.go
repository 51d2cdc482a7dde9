package service

// This file looks for a shorter sequence that ends in a difference of the same route and severity.
// Each try starts both sides afresh, so there can be only a few dozen.

import (
	"context"
	"slices"
	"strings"
	"time"

	"vouch/runtime/compare/protocol"
	"vouch/runtime/compare/value"
)

const (
	maxShrinkTries = 40
	// shrinkTimeout is a backstop for a side that starts slowly.
	shrinkTimeout = 20 * time.Second
)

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
		st = st.renumbered(index)
		st.asksOperands = false
		smaller.steps = append(smaller.steps, st)
	}
	if _, hasLast := index[keep[len(keep)-1]]; !hasLast {
		return nil
	}
	return smaller
}

// renumbered returns a step whose references are to the new indexes of the same steps.
func (st step) renumbered(index map[int]int) step {
	renumber := func(step int, path string) value.Value { return referenceTo(index[step], path) }
	st.Request = st.withReferences(renumber)
	for f, v := range st.draft.values {
		st.draft = st.draft.with(f, Request{Body: v}.withReferences(renumber).Body)
	}
	return st
}

// lacksReference reports whether a step refers to something that the original's responses do not have.
func (r *run) lacksReference(i int) bool {
	lacks := false
	r.steps[i].withReferences(func(step int, path string) value.Value {
		lacks = lacks || r.original[step].at(path).Is(value.Absent)
		return referenceTo(step, path)
	})
	return lacks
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

// noStep is the test with which stepsWhere keeps only the last step and what that refers to.
func noStep(int) bool {
	return false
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
		if r.lacksReference(i) {
			break // the request is no longer the one that was meant
		}
		isOfRoute := r.steps[i].route == r.steps[len(r.steps)-1].route
		if isOfRoute && v.difference != nil && v.severity == sh.verdict.severity {
			r.steps = r.steps[:i+1]
			sh.best = r
			sh.verdict = v
			sh.isConfirmed = true
			return true
		}
	}
	return false
}

// sharesValue reports whether an earlier request seems to be about what a later one is: it has a text
// that the later has in its path or its body, or a path that begins with the same two segments.
func sharesValue(body value.Value, path string, laterBody value.Value, laterPath string) bool {
	later := strings.FieldsFunc(laterPath, func(r rune) bool { return strings.ContainsRune("/?=&", r) })
	for _, item := range laterBody.Items {
		later = append(later, item.Text)
	}
	isShared := func(v value.Value) bool { return v.Text != "" && slices.Contains(later, v.Text) }
	const objectSegments = 3 // "", "items" and "7" in /items/7/notes
	segments := strings.Split(path, "/")
	isSameObject := len(segments) >= objectSegments &&
		strings.HasPrefix(laterPath, strings.Join(segments[:objectSegments], "/"))
	return isSameObject || slices.ContainsFunc(body.Items, isShared)
}

// dropSteps leaves out halves of the steps, then quarters, and so on.
func (sh *shrinker) dropSteps(ctx context.Context) {
	for size := len(sh.best.steps) / 2; size > 0 && !sh.isSpent(); size /= 2 {
		for end := len(sh.best.steps) - 1; end > 0 && !sh.isSpent(); end -= size {
			last := len(sh.best.steps) - 1
			end = min(end, last)
			keep := sh.best.stepsWhere(last, noStep)
			for i := range last {
				if i < end-size || i >= end {
					keep = append(keep, i)
				}
			}
			slices.Sort(keep)
			keep = slices.Compact(keep)
			if len(keep) <= last {
				sh.try(ctx, sh.best.subset(keep))
			}
		}
	}
}

// simplify tries the sequence without the passing of time, and each request as the plainest of its route.
func (sh *shrinker) simplify(ctx context.Context) {
	changed := func(change func(steps []step)) *run {
		r := sh.withSteps(slices.Clone(sh.best.steps))
		change(r.steps)
		return r
	}
	first := sh.best.steps[0].Now
	if sh.best.steps[len(sh.best.steps)-1].Now != 0 {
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
		isReplaceable := st.oddity == ordinary && st.draft.route != nil && len(st.needs()) == 0
		if isReplaceable && len(plain.String()) < len(st.Body.String()) {
			sh.try(ctx, changed(func(steps []step) { steps[i].Body = plain }))
		}
	}
}

// withSteps returns a run like the best, with other steps.
func (sh *shrinker) withSteps(steps []step) *run {
	return &run{env: sh.best.env, phase: sh.best.phase, isEdge: sh.best.isEdge, steps: steps}
}

// variants returns the last step with each of some numbers in place of each of its own, and as it is.
// An optional number that it lacks is added.
func (sh *shrinker) variants(numbers []value.Value) []step {
	last := sh.best.steps[len(sh.best.steps)-1]
	all := []step{last}
	if last.draft.route == nil || last.oddity != ordinary {
		return all
	}
	for _, f := range last.route.fields {
		isNumber := func(d draft) bool { return d.values[f].IsNumber() }
		if f.hasSource() || f.place == inPath || !slices.ContainsFunc(last.route.accepted, isNumber) {
			continue
		}
		for _, n := range numbers {
			st := last
			st.draft = last.draft.with(f, n)
			st.Request = st.draft.request()
			st.Now = last.Now
			all = append(all, st)
		}
	}
	return all
}

// shortcut tries the last request early in the sequence, with numbers that may meet the same boundary there.
// One that only looks can be put after each of the first steps in a single try.
func (sh *shrinker) shortcut(ctx context.Context) {
	const earliest, maxTries = 12, 4
	best := sh.best
	last := len(best.steps) - 1
	needed := best.stepsWhere(last, noStep)
	if last <= max(2, len(needed)) {
		return
	}
	if !best.steps[last].isSafe() {
		var numbers []value.Value
		for _, i := range needed[:len(needed)-1] {
			numbers = append(numbers, numbersIn(best.steps[i].Body)...)
		}
		for _, st := range firstN(sh.variants(numbers)[1:], maxTries) {
			if sh.try(ctx, sh.withSteps(append(slices.Clone(best.steps[:last]), st)).subset(needed)) {
				return
			}
		}
		return
	}
	variants := sh.variants([]value.Value{value.OfInt(1), value.OfInt(2)})
	all := sh.withSteps(slices.Concat(best.steps[:last], variants))
	var order []int
	for i := range min(last, earliest) {
		order = append(order, i)
		for n := range variants {
			all.steps[last+n].Now = best.steps[min(last, earliest)-1].Now
			order = append(order, last+n)
		}
	}
	if sh.try(ctx, all.subset(order)) {
		short := sh.best
		mayChange := func(i int) bool { return !short.steps[i].isSafe() }
		sh.try(ctx, short.subset(short.stepsWhere(len(short.steps)-1, mayChange)))
	}
}
