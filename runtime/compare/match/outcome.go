package match

// This file says what one side's outcome means, and puts it in words.

import (
	"slices"
	"strings"

	"vouch/runtime/compare/protocol"
	"vouch/runtime/compare/value"
	"vouch/runtime/record"
)

// The most characters of a value and of an error that a message shows.
const (
	maxValueShown = 300
	maxErrorShown = 200
)

// Failed reports whether the code itself ended a call with an error.
// That is not so of a call that was never made, or that was stopped at its budget.
func Failed(o protocol.Outcome) bool {
	return failedOnPurpose(o) || FailedUnexpectedly(o)
}

func failedOnPurpose(o protocol.Outcome) bool {
	return o.FailedWith(protocol.Raised, protocol.Returned, protocol.Exited)
}

// FailedUnexpectedly reports whether a call ended in an error that the code did not make on purpose.
func FailedUnexpectedly(o protocol.Outcome) bool {
	return o.FailedWith(protocol.Refused, protocol.Unexpected, protocol.NullDereference)
}

// IsMismatch reports whether a call was not made, because an argument does not fit its parameter's type.
func IsMismatch(o protocol.Outcome) bool {
	return o.FailedWith(protocol.TypeMismatch, protocol.OutOfRange)
}

// HasValue reports whether a call returned something other than null.
func HasValue(o protocol.Outcome) bool {
	return !Failed(o) && !o.Value.Is(value.Null, value.Absent)
}

// readings returns what a result may stand for. Several results that end in a flag,
// as in (v, ok), stand for v or for nothing, unless they really are a pair.
func readings(o protocol.Outcome) []value.Value {
	last := len(o.Value.Items) - 1
	switch {
	case !o.Multiple || last < 1 || !o.Value.Items[last].Is(value.Bool):
		return []value.Value{o.Value}
	case !o.Value.Items[last].IsTrue():
		return []value.Value{o.Value, {Kind: value.Null}}
	case last == 1:
		return []value.Value{o.Value, o.Value.Items[0]}
	}
	return []value.Value{o.Value, o.Value.Without(last, last+1)}
}

// SignalsNoResult reports whether a call said on purpose that it has no result: by an error, a null or a false flag.
func SignalsNoResult(o protocol.Outcome) bool {
	if Failed(o) {
		return failedOnPurpose(o)
	}
	return !o.Void && !o.Self && slices.ContainsFunc(readings(o), func(v value.Value) bool { return v.Is(value.Null) })
}

// A behaviour is what one side did: as a value for a witness, and in words that follow the side's name.
type behaviour struct {
	value value.Value
	text  string
}

// Show returns a value as it appears in a message.
func Show(v value.Value) string {
	return shortened(v.String())
}

func shortened(text string) string {
	return record.OneLine(text, maxValueShown)
}

// contrasted leaves out the start that the texts of two long values share, so that they are not cut before they part.
func contrasted(a, b behaviour) (behaviour, behaviour) {
	const context = 40
	x := []rune(a.value.String())
	y := []rune(b.value.String())
	shared := 0
	for shared < min(len(x), len(y)) && x[shared] == y[shared] {
		shared++
	}
	if shared > maxValueShown-context {
		a.text = strings.Replace(a.text, Show(a.value), shortened("…"+string(x[shared-context:])), 1)
		b.text = strings.Replace(b.text, Show(b.value), shortened("…"+string(y[shared-context:])), 1)
	}
	return a, b
}

func errorValue(message string) value.Value {
	return value.OfField("error", value.OfString(message))
}

func describeOutcome(o protocol.Outcome) behaviour {
	switch {
	case o.FailedWith(protocol.OverBudget):
		return behaviour{errorValue("it runs out of memory or time"), "runs out of memory or time"}
	case Failed(o):
		message := o.Error.Message
		if !strings.Contains(message, o.Error.Type) {
			message = o.Error.Type + ": " + strings.TrimPrefix(message, "error: ")
		}
		return behaviour{errorValue(message), "fails (" + record.OneLine(message, maxErrorShown) + ")"}
	case o.Self:
		return behaviour{o.Value, "gives its receiver"}
	case o.Multiple:
		items := strings.TrimSuffix(Show(o.Value)[1:], "]")
		return behaviour{o.Value, "gives (" + items + ")"}
	}
	return behaviour{o.Value, "gives " + Show(o.Value)}
}

func describeFault(fault *protocol.Fault) behaviour {
	return behaviour{errorValue(fault.Message), strings.TrimPrefix(fault.Message, "it ")}
}

// Meets reports whether an observation of the original is what a user's case wants, and returns what it got.
func Meets(want value.Value, in protocol.Input, o protocol.Observation) (got value.Value, ok bool) {
	if o.Fault != nil {
		return errorValue(o.Fault.Message), false
	}
	if in.IsProgram() {
		printed := o.Stdout()
		ok = sameOutput(want.Text, printed) || !want.Is(value.String) && sameOutput(want.String(), printed)
		return value.OfString(printed), ok
	}
	last := o.Outcomes[len(o.Outcomes)-1]
	if IsMismatch(last) {
		return value.Value{}, true // the call was not made, which the comparison reports
	}
	if Failed(last) {
		ok = !want.Field("error").Is(value.Absent)
	} else {
		ok = slices.ContainsFunc(readings(last), func(v value.Value) bool { return value.Equal(v, want) })
	}
	// Of a sequence, a case may also want the list of all the results after the constructor's.
	if !ok && len(o.Outcomes) > 1 {
		var results []value.Value
		for _, outcome := range o.Outcomes[1:] {
			results = append(results, describeOutcome(outcome).value)
		}
		ok = value.Equal(value.OfList(results...), want)
	}
	return describeOutcome(last).value, ok
}
