package compare

import (
	"context"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"

	"vouch/runtime/compare/value"
	"vouch/runtime/record"
)

func givesNull(t trial) bool {
	return slices.ContainsFunc(t.original.outcomes, func(o outcome) bool { return o.Error == "" && o.Value.Contains(isNull) })
}

var tenDigits = regexp.MustCompile(`\d{10}`)

func givesLarge(t trial) bool {
	return t.input.isProgram() && tenDigits.MatchString(t.original.printed) || slices.ContainsFunc(t.original.outcomes, func(o outcome) bool {
		return o.Value.Contains(func(v value.Value) bool { return v.IsNumber() && (!v.IsFinite() || size(v) >= 1<<31) })
	})
}

// isEdge reports whether a difference is only a caveat. An input that looks
// near is not, if the original's answer to it is unlike any that it is known to
// give: a huge number, or None from a function that has run off its end.
func (e *exploration) isEdge(t trial, level tier) bool {
	return level == edge || t.difference.minor || level != written && (e.ranOff(t) || givesLarge(t) && !e.givesLarge)
}

// ranOff reports whether, where the two differ, the original has run off the end of its code or of
// an array: it gives a null, or the infinite maximum of nothing, that it never spells or is known to give.
func (e *exploration) ranOff(t trial) bool {
	if t.input.isProgram() || e.givesNull || saysNull.MatchString(e.code) {
		return false
	}
	o, c := t.original.outcomes[t.difference.step], t.input[t.difference.step]
	return o.Error == "" && c.callable.HasResult && o.Value.Contains(isNull) && !value.OfList(c.args...).Contains(isNull)
}

func isNull(v value.Value) bool {
	return v.Is(value.Null) || v.Is(value.Float) && math.IsInf(v.Float, 0) || v.Is(value.String) && strings.Contains(v.Text, "undefined")
}

var saysNull = regexp.MustCompile(`\b(None|null|nil|undefined|Optional|Infinity|inf)\b|\.get\(`)

// noteDifference makes a witness of a difference, if it is real.
func (e *exploration) noteDifference(ctx context.Context, first trial, level tier) error {
	if cut, err := e.isCutShort(ctx, first, level); cut || err != nil {
		e.dropped++
		return err
	}
	t, real, err := e.confirm(ctx, e.subject, first)
	// The other may have kept something from the call before.
	if err == nil && !real && !first.other.slow && t.dropped == "" && t.difference == nil && e.last != nil && !e.isClass() && !first.input.isProgram() {
		both := slices.Concat(e.last, first.input)
		e.original.refresh()
		e.other.refresh()
		if t, err = e.try(ctx, e.subject, both, full, confirmTimeout); err == nil && t.difference != nil {
			t, real, err = e.confirm(ctx, e.subject, t)
		}
	}
	if err != nil || !real {
		if e.dropped++; !first.other.slow {
			e.unsteady++
		}
		if e.unsteady == maxUnsteady {
			e.gaps = append(e.gaps, fmt.Sprintf("%s: its results are not the same from one run to the next, as on %s", e.title(), record.Line(first.input.String(), 100)))
		}
		return err
	}
	isEdge := e.isEdge(t, level)
	// The difference is confirmed, and stands even if a bug ends the search for a smaller one.
	e.witness = e.witnessOf(t, isEdge)
	// An example that is short says more to its author than a shorter one of ours.
	if level != written || len(t.input.String()) > 60 {
		if level <= guessed || len(e.domains) > 0 && e.domains[0].shapes == nil {
			e.learn()
		}
		small, err := e.shrink(ctx, e.subject, t, func(next trial) bool { return isEdge || e.admits(next.input) && !e.isEdge(next, near) })
		if err == nil && small.input.String() != t.input.String() {
			if small, real, err = e.confirm(ctx, e.subject, small); real {
				t = small
			}
		}
		if err != nil {
			return err
		}
	}
	e.witness = e.witnessOf(t, isEdge)
	return e.locate(ctx, t.input, e.witness)
}

func (e *exploration) witnessOf(t trial, isEdge bool) *record.Witness {
	in, d := t.input[:t.difference.step+1], t.difference
	name := e.name
	if e.isClass() {
		name = in[len(in)-1].callable.String()
	}
	file := ""
	if e.folder != nil {
		file = e.Other.File
	}
	return &record.Witness{
		File: file, Function: name, Input: in.asJSON(), Original: d.original.Plain(), Other: d.other.Plain(), Edge: isEdge,
		Text: record.Line(in.String(), 600) + ": " + d.text, Case: in.asCase().JSON(), Line: e.line,
	}
}
