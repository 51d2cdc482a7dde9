package compare

import (
	"context"
	"math"
	"slices"
	"strings"
	"time"

	"vouch/runtime/compare/value"
)

// Time limits for one input. The original's are backstops behind its count of steps.
const (
	quickTimeout   = 1500 * time.Millisecond
	fullTimeout    = 15 * time.Second
	otherTimeout   = time.Second
	confirmTimeout = 3 * time.Second
	slowerBy       = 20 // how many times slower than the original the other may be
)

// A trial is one input given to both sides.
type trial struct {
	input           input // cut short where the original had an accident
	original, other result
	bindings        []binding
	dropped         string // why the original gives nothing to compare with
	slow            bool   // that is because it takes too long
	unfit           string // why the other cannot be given it
	difference      *difference
}

// failedByAccident returns why an outcome of the original's cannot be compared with, or "".
func (o outcome) failedByAccident(c call) string {
	isNaN := func(v value.Value) bool { return math.IsNaN(v.Float) }
	switch {
	case o.OverBudget:
		return "it takes too long"
	case o.Unfit != "":
		return o.Unfit
	case o.Accident:
		return o.Error
	// JavaScript's way of crashing.
	case o.Value.Contains(isNaN) && !value.OfList(c.args...).Contains(isNaN):
		return "it gives NaN"
	}
	return ""
}

// try gives in to the original and, if that makes sense of it, to the other.
func (x *comparison) try(ctx context.Context, s *subject, in input, budget string, patience time.Duration) (t trial, err error) {
	timeout := fullTimeout
	if budget == quick {
		timeout = quickTimeout + 5*x.slowestSeed
		if !x.original.resident {
			timeout = quickTimeout/4 + 5*x.slowestSeed // it has no count of steps
		}
	}
	if x.original.language.Program == "node" || x.other.language.Program == "node" {
		in = in.mapped(asJavaScriptHasIt)
	}
	t.input = in
	if t.original, err = x.original.run(ctx, in, budget, timeout); err != nil || t.original.fault != "" {
		t.dropped, t.slow = t.original.fault, t.original.slow
		return t, err
	}
	for step, o := range t.original.outcomes[:min(len(in), len(t.original.outcomes))] {
		if why := o.failedByAccident(in[step]); why != "" && step > 1 && !o.OverBudget {
			again, err := x.try(ctx, s, in[:step], budget, patience)
			again.original.newLines += t.original.newLines
			return again, err
		} else if why != "" {
			t.dropped, t.slow = why, o.OverBudget
			return t, nil
		}
	}
	t.input = in[:min(len(in), len(t.original.outcomes))]
	return t, x.tryOther(ctx, s, &t, full, max(patience, slowerBy*t.original.took))
}

// tryOther goes through the overloads until one takes the arguments.
func (x *comparison) tryOther(ctx context.Context, s *subject, t *trial, budget string, timeout time.Duration) (err error) {
	t.difference, t.unfit = nil, ""
	tried := make([]int, len(t.input))
	for {
		theirs := slices.Clone(t.input)
		t.bindings = make([]binding, len(theirs))
		for step, c := range t.input {
			for ok := c.callable == nil; !ok; tried[step]++ {
				if tried[step] >= len(s.bindings[c.callable]) {
					if t.unfit == "" {
						t.unfit = "it has no parameter for one of the arguments"
					}
					t.input = t.input[:step+1]
					return nil
				}
				t.bindings[step] = s.bindings[c.callable][tried[step]]
				if theirs[step].args, ok = t.bindings[step].apply(c, x.Map); ok {
					theirs[step].callable = t.bindings[step].to
					break
				}
			}
		}
		if t.other, err = x.other.run(ctx, theirs, budget, timeout); err != nil {
			return err
		}
		step := slices.IndexFunc(t.other.outcomes, func(o outcome) bool { return o.Unfit != "" })
		if step < 0 || step >= len(theirs) {
			t.unfit = refusesNull(t.input, theirs, t.other)
			break
		}
		if tried[step]++; t.unfit == "" {
			t.unfit = t.other.outcomes[step].Unfit
		}
	}
	if t.unfit == "" {
		t.difference = x.differs(t.input, t.bindings, t.original, t.other)
	}
	return nil
}

// refusesNull explains a crash that is no fault of the other's: it was given nil
// where it needs a function, or null where Java's types cannot say that none is allowed.
func refusesNull(in, theirs input, r result) string {
	for step, o := range r.outcomes[:min(len(theirs), len(r.outcomes))] {
		if c := theirs[step].callable; c != nil && o.Accident && (strings.Contains(o.Error, "nil pointer") || strings.Contains(o.Error, "NullPointer")) {
			for _, p := range slices.Concat(theirs[0].callable.Params, c.Params) {
				if p.Type.Kind == value.Function {
					return "it needs a callback for " + p.Name
				}
			}
			for i, p := range in[step].callable.Params {
				if in[step].args[i].Is(value.Null) && p.Type.Kind != value.Union && !p.Default.Is(value.Null) {
					return "it takes no null for " + p.Name
				}
			}
		}
	}
	return ""
}

// confirm repeats a trial that showed a difference, in new processes. It
// returns false if the difference is not real, or the original is not the same twice.
func (x *comparison) confirm(ctx context.Context, s *subject, first trial) (t trial, ok bool, err error) {
	x.original.refresh()
	x.other.refresh()
	if t, err = x.try(ctx, s, first.input, full, confirmTimeout); err != nil || t.dropped != "" {
		return t, false, err
	}
	// Go's maps give a wrong order only some of the time.
	for range 8 {
		if t.difference != nil || t.unfit != "" || !sameResult(first.original, t.original) {
			break
		}
		if x.other.stop(); !x.other.program {
			err = x.tryOther(ctx, s, &t, full, confirmTimeout)
		}
		if err != nil {
			return t, false, err
		}
	}
	if t.difference == nil {
		return t, false, nil
	}
	steady, err := x.isSteady(ctx, t, sameResult(first.original, t.original))
	return t, steady, err
}

// isSteady reports whether the original gives t's result every time that it is
// new. One that gives another within a process may only have state.
func (x *comparison) isSteady(ctx context.Context, t trial, likely bool) (bool, error) {
	repeats := 12
	if t.original.took > 10*time.Millisecond {
		repeats = 3
	}
	for _, afresh := range []bool{false, true} {
		for i := 0; i < repeats && (likely || afresh); i++ {
			if afresh {
				x.original.refresh()
			}
			again, err := x.original.run(ctx, t.input, full, fullTimeout)
			if likely = sameResult(t.original, again); err != nil || afresh && !likely {
				return false, err
			}
		}
		if likely {
			break
		}
	}
	return true, nil
}

// maxShrinks bounds the inputs that are tried in search of a smaller witness.
const maxShrinks = 400

// shrink returns the smallest input that it finds which also differs, and passes keep.
func (x *comparison) shrink(ctx context.Context, s *subject, t trial, keep func(trial) bool) (trial, error) {
	t.input = t.input[:t.difference.step+1]
	// Each try at an input that hangs or crashes the other costs a process or a wait.
	for tries, costly := 0, 0; t.other.fault == ""; {
		found := false
		for _, in := range s.smaller(t.input) {
			if tries++; tries > maxShrinks || costly > 3 {
				return t, nil
			}
			next, err := x.try(ctx, s, in, quick, otherTimeout)
			if err != nil {
				return t, err
			} else if next.slow || next.other.fault != "" {
				costly++
			} else if found = next.difference != nil && keep(next); found {
				t = next
				t.input = t.input[:t.difference.step+1]
				break
			}
		}
		if !found {
			break
		}
	}
	return t, nil
}

func (s *subject) smaller(in input) (all []input) {
	if in.isProgram() {
		return nil // a smaller text is rarely one that the program means the same by
	}
	for step := len(in) - 2; step > 0; step-- {
		all = append(all, slices.Delete(slices.Clone(in), step, step+1))
	}
	// Values that are equal often have to stay so, as in gcd(5, 5) or put(k) and get(k).
	for _, repeated := range in.repeats() {
		for _, v := range simpler(repeated) {
			all = append(all, in.replaced(repeated, v))
		}
	}
	for step, c := range in {
		for i, arg := range c.args {
			if c.callable.Params[i].Optional && !arg.Is(value.Absent) {
				all = append(all, in.withArg(step, i, value.Value{}))
			}
			for _, v := range simpler(arg) {
				smaller := in.withArg(step, i, v)
				s.domainOf(c.callable).mend(smaller[step].args, i)
				if len(smaller.String()) <= len(in.String()) && smaller.String() != in.String() {
					all = append(all, smaller)
				}
			}
		}
	}
	// The tries would run out before a long input had lost its items, so what drops most goes first.
	if whole := len(in.String()); whole > 120 {
		isMuchShorter := func(next input) bool { return 10*len(next.String()) < 9*whole }
		all = slices.Concat(slices.DeleteFunc(slices.Clone(all), func(next input) bool { return !isMuchShorter(next) }), slices.DeleteFunc(all, isMuchShorter))
	}
	return all
}
