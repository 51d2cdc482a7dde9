package match

// This file compares how one call has ended on the two sides.

import (
	"cmp"
	"slices"
	"strings"

	"vouch/runtime/compare/gen"
	"vouch/runtime/compare/protocol"
	"vouch/runtime/compare/value"
)

// A callPair is one call with its two outcomes.
type callPair struct {
	*Matcher
	call            gen.Call
	binding         Binding
	original, other protocol.Outcome
	values          value.Matcher
	// doubt, if set, says how the reading of a result rests on a guess.
	doubt string
}

// hasShown reports whether the two have been found to agree in more than errors, nulls and what was skipped.
func (c *callPair) hasShown() bool {
	isReported := !c.original.Self && c.binding.To.Role != protocol.Constructor
	hasValue := HasValue(c.original) && isReported || c.original.Args != nil
	return c.values.Compared > 0 || hasValue && len(c.values.Skipped) == 0
}

// compare returns how the outcomes differ, or nil. It leaves the difference's Step at 0.
func (c *callPair) compare() *Difference {
	c.readResults()
	if c.original.Error != nil || c.other.Error != nil {
		return c.compareFailures()
	}
	if isMoved, d := c.compareMovedResult(); isMoved {
		return d
	}
	if !c.sameValue() {
		d := c.difference()
		d.Field = c.soleField()
		if field := c.values.Field; field != "" && strings.Contains(d.Text, "…") {
			d.Text += "; they differ in the field " + field
		}
		return d
	}
	return c.compareArguments()
}

func (c *callPair) difference() *Difference {
	describe := func(o protocol.Outcome, by *protocol.Callable) behaviour {
		switch {
		case o.Error != nil || HasValue(o):
		case c.call.Callable.Role == protocol.Constructor && !SignalsNoResult(o) || by.Role == protocol.Constructor:
			return behaviour{o.Value, "makes the object"}
		case !by.HasResult && (c.original.Error != nil || c.other.Error != nil || c.original.Value.Is(value.Bool)):
			return behaviour{o.Value, "succeeds"}
		}
		return describeOutcome(o)
	}
	return newDifference(0, describe(c.original, c.call.Callable), describe(c.other, c.binding.To))
}

// readResults puts one outcome in the terms of the other, where the two answer one question in different forms.
func (c *callPair) readResults() {
	from := c.call.Callable
	to := c.binding.To
	switch {
	case c.original.Value.Is(value.Bool) && !to.HasResult && isAnswer(c.other):
		// If the two disagree, the witness shows what the other really did.
		if c.original.Value.IsTrue() == (c.other.Error == nil) {
			c.other = protocol.Outcome{Value: c.original.Value, Args: c.other.Args}
		}
	case c.other.Value.Is(value.Bool) && !c.other.Value.IsTrue() && !from.HasResult && failedOnPurpose(c.original):
		c.original = protocol.Outcome{Value: c.other.Value}
	case c.original.Value.Is(value.Bool) && c.other.Value.Is(value.Int):
		c.other.Value = asOperator(from, c.other.Value)
	case c.original.Value.Is(value.Int) && c.other.Value.Is(value.Bool):
		c.original.Value = asOperator(to, c.original.Value)
	case saysMore(c.other, c.original):
		c.doubt = "with its result taken to be the first of the other's"
		c.other.Value = c.other.Value.Items[0]
		c.other.Multiple = false
	case (isThreeWay(from) || isThreeWay(to)) && c.original.Value.IsNumber() && c.other.Value.IsNumber():
		if cmp.Compare(c.original.Value.Number(), 0) == cmp.Compare(c.other.Value.Number(), 0) {
			c.other.Value = c.original.Value // only the sign counts
		}
	}
}

// isThreeWay reports whether only the sign of a callable's result means anything.
func isThreeWay(c *protocol.Callable) bool {
	return value.SameName(c.Name, "compareTo") || c.Result == "java.util.Comparator" && c.Name == "call"
}

// saysMore reports whether one call has several results that do not end in a flag, where another has one scalar.
func saysMore(several, one protocol.Outcome) bool {
	isScalar := HasValue(one) && !one.Value.IsSequence() && !one.Value.Is(value.Map, value.Object, value.Opaque)
	hasSeveral := several.Multiple && several.Value.Len() > 1 && several.Value.IsSequence()
	return isScalar && hasSeveral && len(readings(several)) == 1
}

// asOperator returns what an operator such as less-than gives for the result of a three-way comparison.
// For any other callable, it returns that result.
func asOperator(operator *protocol.Callable, order value.Value) value.Value {
	signs := signsOf(value.Fold(operator.Name))
	if signs == nil {
		return order
	}
	return value.OfBool(slices.Contains(signs, order.Int.Sign()))
}

// isAnswer reports whether a function without a result has said yes by returning, or no by an error on purpose.
func isAnswer(o protocol.Outcome) bool {
	return o.Error == nil && !o.Self || o.FailedWith(protocol.Returned, protocol.Raised)
}

func (c *callPair) compareFailures() *Difference {
	if !c.sameFailure() {
		return c.difference()
	}
	reason := c.wrongError(c.original, c.other)
	if reason == "" {
		return nil
	}
	d := c.difference()
	d.Text += ", but " + reason
	return d
}

// sameFailure reports whether two calls, of which at least one has failed, ended in the same way.
func (c *callPair) sameFailure() bool {
	switch {
	case c.other.FailedWith(protocol.OverBudget):
		return false
	case c.binding.To.ReturnsError && c.other.FailedWith(protocol.Unexpected, protocol.NullDereference):
		return c.original.FailedWith(protocol.Unexpected, protocol.NullDereference) // a panic is no refusal
	case Failed(c.original) && Failed(c.other):
		return true
	case Failed(c.original):
		// A false flag stands for any error, and a null stands for an error that is returned.
		nullMayStandIn := c.original.FailedWith(protocol.Returned) && c.binding.To.HasResult
		return SignalsNoResult(c.other) && (c.other.Multiple || nullMayStandIn)
	}
	// An error stands for a null, unless null is all that the original ever returns.
	return SignalsNoResult(c.original) && SignalsNoResult(c.other) && c.call.Callable.HasResult
}

func (c *callPair) sameValue() bool {
	from := c.call.Callable
	hasNoResult := func(o protocol.Outcome) bool { return o.Void || o.Self && o.Value.Is(value.Null, value.Absent) }
	switch {
	case from.Role == protocol.Constructor:
		return !SignalsNoResult(c.other) || c.binding.To.Role == protocol.Constructor
	case c.binding.To.Role == protocol.Constructor:
		return !SignalsNoResult(c.original) // the object is compared through its methods
	case c.original.Self && (c.other.Self || hasNoResult(c.original) || hasNoResult(c.other)):
		return true // later calls show what has become of the object
	case c.other.Self && hasNoResult(c.other) && c.original.Value.Is(value.Object):
		return true
	case !from.HasResult && c.original.Value.Is(value.Null) && from.Role != protocol.Field:
		return !c.other.Value.Is(value.Bool) || c.other.Value.IsTrue() || from.IsMember() // a port may say more
	}
	before := c.values
	for _, a := range readings(c.original) {
		for _, b := range readings(c.other) {
			c.values = before
			if c.values.Equal(c.Names.asRecord(from, a, b), c.Names.asRecord(from, b, a)) {
				return true
			}
		}
	}
	return false
}

// soleField returns the field without which two results that differ would be the same, or "".
func (c *callPair) soleField() string {
	again := *c
	again.values.Ignored = append(slices.Clip(c.values.Ignored), c.values.Field)
	if c.values.Field == "" || !again.sameValue() {
		return ""
	}
	return c.values.Field
}

// compareMovedResult handles a side that changes a collection or a record in place and returns
// nothing, where the opposite side returns the new value. It reports whether the call is of that kind.
func (c *callPair) compareMovedResult() (bool, *Difference) {
	isVoid := func(o protocol.Outcome, by *protocol.Callable) bool { return o.Value.Is(value.Null) && !by.HasResult }
	var first *Difference
	for i, j := range c.binding.wholeArguments() {
		before := c.call.Args[i]
		name := c.call.Callable.Params[i].Name
		ours, _ := argumentAfter(c.original, i, before)
		theirs, _ := argumentAfter(c.other, j, before)
		var d *Difference
		switch {
		case isVoid(c.original, c.call.Callable) && mayReplace(c.other, before):
			theirs = c.other.Value
			d = newDifference(0, describeArgument(name, ours), describeOutcome(c.other))
		case isVoid(c.other, c.binding.To) && mayReplace(c.original, before):
			ours = c.original.Value
			d = newDifference(0, describeOutcome(c.original), describeArgument(name, theirs))
		default:
			continue
		}
		if c.values.Equal(ours, theirs) {
			return true, nil
		}
		first = cmp.Or(first, d)
	}
	return first != nil, first
}

// mayReplace reports whether a result may be the new value of an argument.
func mayReplace(o protocol.Outcome, argument value.Value) bool {
	isRecord := func(v value.Value) bool { return v.Is(value.Map, value.Object, value.Call, value.Result) }
	v := o.Value
	return !o.Self && !o.Multiple && (argument.IsSequence() && v.IsSequence() || isRecord(argument) && isRecord(v))
}

func describeArgument(name string, v value.Value) behaviour {
	return behaviour{value.OfField(name, v), "leaves " + name + " as " + Show(v)}
}

// compareArguments compares what the two sides have left in the arguments that both were given whole.
func (c *callPair) compareArguments() *Difference {
	for i, j := range c.binding.wholeArguments() {
		before := c.call.Args[i]
		ours, weChanged := argumentAfter(c.original, i, before)
		theirs, theyChanged := argumentAfter(c.other, j, before)
		// An object may change its private state as it likes, as when it keeps a result for later.
		isMade := before.Contains(func(v value.Value) bool { return v.Is(value.Call, value.Result) })
		if !weChanged && !theyChanged || isMade && weChanged != theyChanged && c.call.Callable.HasResult {
			continue
		}
		if c.values.Equal(ours, theirs) {
			continue
		}
		name := c.call.Callable.Params[i].Name
		other := behaviour{value.OfField(name, theirs), "as " + Show(theirs)}
		d := newDifference(0, describeArgument(name, ours), other)
		// An original that has a result and also changes its argument mostly uses that as scratch space.
		d.IsMinor = weChanged && !c.original.Value.Is(value.Null)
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
