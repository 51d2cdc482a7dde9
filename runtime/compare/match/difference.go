package match

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"vouch/runtime/compare/gen"
	"vouch/runtime/compare/protocol"
	"vouch/runtime/compare/value"
)

// A Difference is the first thing in which two observations differ.
type Difference struct {
	// Step is the index of the call that shows it.
	Step            int
	Original, Other value.Value
	// Text says what each side did, as in "the original gives 1, the other gives 2".
	Text string
	// IsMinor says that it is worth only a caveat, whatever the input.
	IsMinor bool
}

func newDifference(step int, original, other behaviour) *Difference {
	return &Difference{
		Step:     step,
		Original: original.value,
		Other:    other.value,
		Text:     "the original " + original.text + ", the other " + other.text,
	}
}

// Refusal returns the difference in which the original has an outcome for a call that the other side cannot take.
func Refusal(step int, original protocol.Outcome, reason string) *Difference {
	return newDifference(step, describeOutcome(original), behaviour{errorValue(reason), "cannot take it: " + reason})
}

// A Matcher compares the observations of two sides, and notes what it had to leave out.
type Matcher struct {
	Names  Map
	values value.Matcher
}

// NewMatcher returns a matcher that goes by a map of names.
func NewMatcher(names Map) *Matcher {
	return &Matcher{Names: names, values: value.Matcher{Fields: names.Fields}}
}

// Skipped returns the fields and values that could not be compared so far, each once.
func (m *Matcher) Skipped() []string {
	return m.values.Skipped
}

// Compare returns how the other side's observation of an input differs from the original's, or nil.
// The original's must have no fault and no unexpected error. Bindings has the one used for each call.
func (m *Matcher) Compare(in gen.Input, bindings []Binding, original, other protocol.Observation) *Difference {
	if in.IsProgram() {
		return comparePrograms(original, other)
	}
	if other.Fault != nil {
		last := len(original.Outcomes) - 1
		return newDifference(last, describeOutcome(original.Outcomes[last]), describeFault(other.Fault))
	}
	var minor *Difference
	for step := range min(len(original.Outcomes), len(other.Outcomes)) {
		d := m.compareCall(in.Calls[step], bindings[step], original.Outcomes[step], other.Outcomes[step])
		if d == nil {
			continue
		}
		d.Step = step
		if !d.IsMinor {
			return d
		}
		minor = d
	}
	// What is printed on the way to an error is a matter of style.
	if !sameOutput(original.Stdout(), other.Stdout()) && !slices.ContainsFunc(original.Outcomes, Failed) {
		return newDifference(len(in.Calls)-1, describeOutput(original), describeOutput(other))
	}
	return minor
}

func describeOutput(o protocol.Observation) behaviour {
	printed := value.OfString(o.Stdout())
	return behaviour{value.OfField("stdout", printed), "prints " + Show(printed)}
}

// compareCall compares the outcomes of one call. It leaves the difference's Step at 0.
func (m *Matcher) compareCall(c gen.Call, binding Binding, original, other protocol.Outcome) *Difference {
	isSame := m.sameResult(c.Callable, binding.To, original, other)
	bothReturned := original.Error == nil && other.Error == nil
	switch {
	case bothReturned && m.returnsChangedArgument(original, other):
		return nil
	case !isSame:
		return newDifference(0, describeOutcome(original), describeOutcome(other))
	case bothReturned:
		return m.compareArguments(c, binding, original, other)
	}
	return nil
}

// sameResult reports whether calls of from and of to ended in the same way.
func (m *Matcher) sameResult(from, to *protocol.Callable, original, other protocol.Outcome) bool {
	switch {
	case other.FailedWith(protocol.OverBudget):
		return false
	case Failed(original) && Failed(other):
		return true
	case Failed(original):
		// A false flag stands for any error, and a null stands for an error that is returned.
		nullMayStandIn := original.FailedWith(protocol.Returned) && to.HasResult
		return SignalsNoResult(other) && (other.Multiple || nullMayStandIn)
	case Failed(other):
		// An error stands for a null, unless null is all that the original ever returns.
		return SignalsNoResult(original) && SignalsNoResult(other) && from.HasResult
	}
	for _, a := range readings(original) {
		for _, b := range readings(other) {
			if m.values.Equal(m.Names.asRecord(from, a, b), m.Names.asRecord(from, b, a)) {
				return true
			}
		}
	}
	return false
}

// returnsChangedArgument reports whether the original changed an argument and
// returned nothing, and the other side returned the new value instead.
func (m *Matcher) returnsChangedArgument(original, other protocol.Outcome) bool {
	return original.Value.Is(value.Null) && slices.ContainsFunc(original.Args, func(arg value.Value) bool {
		return !arg.Is(value.Absent) && m.values.Equal(arg, other.Value)
	})
}

// compareArguments compares what the two sides have left in the arguments that both were given whole.
func (m *Matcher) compareArguments(c gen.Call, binding Binding, original, other protocol.Outcome) *Difference {
	for j, s := range binding.sources {
		if s.param == nil || s.field != "" || c.Callable.Params[*s.param].Variadic {
			continue
		}
		i := *s.param
		ours, weChanged := argumentAfter(original, i, c.Args[i])
		theirs, theyChanged := argumentAfter(other, j, c.Args[i])
		if !weChanged && !theyChanged || m.values.Equal(ours, theirs) {
			continue
		}
		name := c.Callable.Params[i].Name
		d := newDifference(0,
			behaviour{value.OfField(name, ours), "leaves " + name + " as " + Show(ours)},
			behaviour{value.OfField(name, theirs), "as " + Show(theirs)})
		// An original that has a result and also changes its argument mostly uses that as scratch space.
		d.IsMinor = weChanged && !original.Value.Is(value.Null)
		return d
	}
	return nil
}

// argumentAfter returns what a call left in its i'th argument, and whether it changed that.
func argumentAfter(o protocol.Outcome, i int, before value.Value) (value.Value, bool) {
	if i < len(o.Args) && !o.Args[i].Is(value.Absent) {
		return o.Args[i], true
	}
	return before, false
}

func comparePrograms(original, other protocol.Observation) *Difference {
	// A language chooses the status of an uncaught exception, so any failure matches that.
	if Failed(original.Outcomes[0]) && other.Status != 0 {
		return nil
	}
	isSameStatus := original.Status == other.Status
	if other.Fault == nil && isSameStatus && sameOutput(original.Stdout(), other.Stdout()) {
		return nil
	}
	describe := func(o protocol.Observation) behaviour {
		printed := value.OfString(o.Stdout())
		switch {
		case o.Fault != nil:
			return describeFault(o.Fault)
		case Failed(o.Outcomes[0]):
			return describeOutcome(o.Outcomes[0])
		case isSameStatus:
			return behaviour{printed, "prints " + Show(printed)}
		}
		return behaviour{
			value.OfField("stdout", printed).WithField("status", value.OfInt(int64(o.Status))),
			fmt.Sprintf("prints %s and exits with %d", Show(printed), o.Status),
		}
	}
	return newDifference(0, describe(original), describe(other))
}

// sameOutput ignores space at the end of a line and of the whole, and the last digits of a long float.
func sameOutput(a, b string) bool {
	lines := func(text string) []string { return strings.Split(strings.TrimRight(text, " \t\r\n"), "\n") }
	return a == b || slices.EqualFunc(lines(a), lines(b), sameLine)
}

func sameLine(a, b string) bool {
	words := func(line string) []string { return strings.Split(strings.TrimRight(line, " \t\r"), " ") }
	return slices.EqualFunc(words(a), words(b), sameWord)
}

func sameWord(a, b string) bool {
	if a == b {
		return true
	}
	x, isLongX := parseLongFloat(a)
	y, isLongY := parseLongFloat(b)
	return isLongX && isLongY && value.Equal(x, y)
}

// parseLongFloat reads a float that has been printed with more digits than are compared.
func parseLongFloat(word string) (value.Value, bool) {
	const maxExactLength = 9
	f, err := strconv.ParseFloat(word, 64)
	return value.OfFloat(f), err == nil && len(word) > maxExactLength && strings.Contains(word, ".")
}

// Repeats reports whether two observations of one side show the same behaviour.
func Repeats(a, b protocol.Observation) bool {
	if a.Fault != nil || b.Fault != nil {
		return a.Fault != nil && b.Fault != nil && a.Fault.Kind == b.Fault.Kind
	}
	sameOutcome := func(x, y protocol.Outcome) bool {
		return Failed(x) == Failed(y) && x.Value.String() == y.Value.String()
	}
	return a.Stdout() == b.Stdout() && a.Status == b.Status && slices.EqualFunc(a.Outcomes, b.Outcomes, sameOutcome)
}
