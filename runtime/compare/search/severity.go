package search

// This file decides how much a difference counts against the other side.

import (
	"context"
	"errors"
	"maps"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"vouch/runtime/compare/gen"
	"vouch/runtime/compare/match"
	"vouch/runtime/compare/protocol"
	"vouch/runtime/compare/value"
)

// A severity is what a difference does to the verdict.
type severity int

const (
	failing severity = iota
	// doubtful is a caveat: the input is exotic, or the original's answer looks like an accident.
	doubtful
	// beyondRange is a note: it needs more than 64 bits on the way, or a value that the other's types cannot hold.
	beyondRange
	// uncertain makes no witness: it rests on a guess, such as one of the other side's arguments.
	uncertain
)

const (
	maxIntegerBits = 64
	// hugeSize is the size from which a number, used as a count or a capacity, may exhaust time or memory.
	hugeSize = 1 << 24
	// Between slowSize and that, work that is only quadratic cannot be told from a loop without end.
	slowSize = 1 << 15
)

func (s *search) severityOf(t trial, level tier) severity {
	switch {
	case t.Difference.IsMinor:
		return doubtful
	case failsInCallback(t) && !s.outlivesCallback, meansDefault(t), t.hasUnobserved():
		return doubtful
	case level == written:
		return failing
	case s.exceedsResultType(t):
		return beyondRange
	case leavesRange(t) && !s.overflowsByDesign && !overflowsNeedlessly(t):
		return s.severityOfOverflow(t)
	case level > guessed && s.refusesLongNumeral(t), s.refusesWideNumeral(t):
		return beyondRange
	case isExhausted(t):
		return doubtful
	case level == edge, s.ranOffTheEnd(t):
		return doubtful
	case t.input.IsProgram() && !s.isTool() && tenDigits.MatchString(t.original.Stdout()):
		return doubtful
	}
	return failing
}

// callbackError is the type of the error with which a callback fails.
const callbackError = "CallbackError"

// failsInCallback reports whether the original has not caught a callback's error, and the other side has gone on.
// It may catch only some types, which the other side cannot tell from this one.
func failsInCallback(t trial) bool {
	if t.input.IsProgram() || t.other.Fault != nil {
		return false
	}
	e := t.original.Outcomes[t.Difference.Step].Error
	return e != nil && e.Type == callbackError && len(t.other.Callbacks) > len(t.original.Callbacks)
}

// outlivesCallback reports whether the original has gone on after the first call of a callback has failed.
func outlivesCallback(t trial) bool {
	calls := t.original.Callbacks
	if len(calls) == 0 || len(calls[0].Callback.Items) == 0 || !calls[0].Callback.Items[0].Is(value.Failure) {
		return false
	}
	return t.original.last().Error == nil
}

// meansDefault reports whether the original takes a zero for an argument that is left out,
// as in `n = n || 2`, where the other side has no default and does not look for one.
func meansDefault(t trial) bool {
	if t.input.IsProgram() {
		return false
	}
	c := t.input.At(t.Difference.Step)
	testsForZero := slices.Contains(slices.Collect(maps.Values(maps.Collect(t.other.Signal.Compared()))), 0)
	for i, p := range c.Callable.Params {
		if !p.DefaultsIfZero || !c.Args[i].IsNumber() || !c.Args[i].IsZero() || testsForZero {
			continue
		}
		theirs, ok := t.bindings[t.Difference.Step].Takes(i)
		if ok && (value.Value{Kind: theirs.Type.Kind}).IsNumber() {
			return !theirs.Optional
		}
	}
	return false
}

// tenDigits matches a number beyond 32 bits. A program's input may have had limits that rule one out.
var tenDigits = regexp.MustCompile(`\d{10}`)

// leavesRange reports whether the original's integers have overflowed, or the other side's have passed 64 bits.
func leavesRange(t trial) bool {
	return t.original.Signal.LeftRange() || t.other.Signal.Overflow
}

// overflowsNeedlessly reports whether the other side alone has overflowed, on modest values for which the original
// has a result. It then works the result out in a way of its own, as by multiplying nanoseconds.
func overflowsNeedlessly(t trial) bool {
	if t.input.IsProgram() || t.original.Signal.LeftRange() {
		return false
	}
	outcome := t.original.Outcomes[t.Difference.Step]
	hasVast := func(c gen.Call) bool { return c.Contains(isVast) }
	return match.HasValue(outcome) && !outcome.Value.Contains(isVast) && !slices.ContainsFunc(t.input.Calls, hasVast)
}

// isVast reports whether a value is so large, or so fine, that products of a few like it may pass 64 bits.
func isVast(v value.Value) bool {
	const year, firstYear, lastYear = 365 * 24 * time.Hour, 1900, 2100
	switch {
	case v.Is(value.Duration):
		return math.Abs(v.Number()) > float64(year)
	case v.Is(value.Date):
		t, _ := v.Time()
		return t.Year() < firstYear || t.Year() > lastYear
	}
	return math.Abs(v.Number()) >= hugeSize || tenDigits.MatchString(v.Text)
}

// severityOfOverflow is a note, unless the other side is seen to do without so many bits. The overflow may then
// have nothing to do with the difference.
func (s *search) severityOfOverflow(t trial) severity {
	const minEvidence = 10
	isExact := !s.pair.Original.Traits.HasOneNumberType && t.input.Last().Callable.ResultBits == 0
	if isExact && t.original.Signal.Overflow && !t.other.Signal.LeftRange() && s.agreedBeyondRange >= minEvidence {
		return doubtful
	}
	return beyondRange
}

// isExhausted reports whether the other side has run out of memory on a huge number, or of time on a large one.
func isExhausted(t trial) bool {
	hasDied := t.other.Fault != nil && !t.other.timedOut() || t.other.isOverBudget()
	if hasNumberFrom(t, hugeSize) {
		return hasDied
	}
	return t.other.timedOut() && hasNumberFrom(t, slowSize)
}

var longNumeral = regexp.MustCompile(`\d{19,}`)

// A numeralCount counts the everyday inputs that the original takes, and those of them with a number beyond 64 bits.
type numeralCount struct{ inputs, long int }

func (n *numeralCount) add(t trial) {
	if slices.ContainsFunc(t.original.Outcomes, match.Failed) {
		return
	}
	n.inputs++
	if hasLongNumeral(t) {
		n.long++
	}
}

// areUsual reports whether such numbers are what the function is for, as account numbers are.
// A few tests of a limit, such as one of a version with a thousand digits, do not make them so.
func (n *numeralCount) areUsual() bool {
	const inputsPerLong = 5
	return n.long > 0 && n.long*inputsPerLong >= n.inputs
}

// refusesLongNumeral reports whether the other side, which takes other texts, has refused one with a number
// that does not fit in 64 bits. Such numbers are no excuse where they are usual.
func (s *search) refusesLongNumeral(t trial) bool {
	isRefused := slices.ContainsFunc(t.other.Outcomes, match.Failed) || t.other.Status != 0
	return isRefused && s.bothReturned && !s.numerals.areUsual() && hasLongNumeral(t)
}

// refusesWideNumeral reports whether a tool has been refused by the other side
// only, with a number beyond 32 bits on its command line. Its type may hold no more.
func (s *search) refusesWideNumeral(t trial) bool {
	isWide := func(word string) bool {
		_, err := strconv.ParseInt(word, 10, maxIntegerBits/2)
		return errors.Is(err, strconv.ErrRange)
	}
	return s.isTool() && t.other.Status != t.original.Status && t.other.Status != 0 && s.bothReturned &&
		slices.ContainsFunc(t.input.World.Argv, isWide)
}

func hasLongNumeral(t trial) bool {
	overflows := func(numeral string) bool {
		_, err := strconv.ParseInt(numeral, 10, maxIntegerBits)
		return err != nil
	}
	isLong := func(v value.Value) bool { return slices.ContainsFunc(longNumeral.FindAllString(v.Text, -1), overflows) }
	return slices.ContainsFunc(t.input.Values(), isLong) || t.input.Surroundings().Contains(isLong)
}

// hasNumberFrom reports whether a trial's input has a number of at least some size.
func hasNumberFrom(t trial, size float64) bool {
	isLarge := func(v value.Value) bool { return math.Abs(v.Number()) >= size }
	return slices.ContainsFunc(t.input.Calls, func(c gen.Call) bool { return c.Contains(isLarge) })
}

// exceedsResultType reports whether the original has given a number that the other's result cannot hold.
func (s *search) exceedsResultType(t trial) bool {
	for step, binding := range t.bindings {
		bits := binding.To.ResultBits
		isTooLarge := func(v value.Value) bool {
			if v.Is(value.Float) {
				return bits > 0 && v.IsFinite() && math.Abs(v.Float) >= math.Exp2(float64(bits-1))
			}
			// The integer may be unsigned where it is narrow, as a byte is.
			return v.Int != nil && bits >= maxIntegerBits/2 && v.Int.BitLen() >= bits
		}
		if step < len(t.original.Outcomes) && t.original.Outcomes[step].Value.Contains(isTooLarge) {
			return true
		}
	}
	return false
}

// refusesUnreadValue reports whether the other side only validates a value that the original never looks at.
// The original then does just the same whatever stands in that place, and the other agrees if that is valid.
func (s *search) refusesUnreadValue(ctx context.Context, t trial) (bool, error) {
	step := t.Difference.Step
	isRefusal := step < len(t.other.Outcomes) && t.other.Outcomes[step].FailedWith(protocol.Raised, protocol.Returned)
	if !isRefusal || !s.hasLearned || t.input.IsProgram() || s.isForeign(t.input) ||
		match.Failed(t.original.Outcomes[step]) {
		return false, nil
	}
	for _, inputs := range s.generator.Replacements(t.input) {
		isUnread := true
		canAgree := false
		for i := 0; i < len(inputs) && isUnread; i++ {
			again, err := s.pair.try(ctx, s.subject, inputs[i], generatedEffort)
			if err != nil {
				return false, err
			}
			isUnread = match.Repeats(t.original.Observation, again.original.Observation) &&
				slices.Equal(t.original.Signal.Distances, again.original.Signal.Distances) &&
				slices.Equal(t.original.Signal.Branches, again.original.Signal.Branches)
			canAgree = canAgree || again.hasAgreed()
		}
		if isUnread && canAgree {
			return true, nil
		}
	}
	return false, nil
}

// mentionsNull matches code that may give a null or an infinity on purpose.
var mentionsNull = regexp.MustCompile(
	`\b(None|null|nil|undefined|Optional|Infinity|inf)\b|\.(get|find)\(|\?\.|\breturn[ \t]*[;\r\n]`)

// ranOffTheEnd reports whether, where the sides differ, the original has run off the end of its code or of an
// array. It then gives a null, or the infinite maximum of nothing, that it never mentions and is not known to give.
func (s *search) ranOffTheEnd(t trial) bool {
	if t.input.IsProgram() || s.givesNull || mentionsNull.MatchString(s.code.Text) {
		return false
	}
	c := t.input.Calls[t.Difference.Step]
	return c.Callable.HasResult && holdsNull(t.original.Outcomes[t.Difference.Step]) && !c.Contains(isNullLike)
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
