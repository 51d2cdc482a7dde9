package match

// This file compares what the sides did besides returning: what they printed and wrote, and how they used callbacks.

import (
	"regexp"
	"slices"
	"strings"

	"vouch/runtime/compare/protocol"
	"vouch/runtime/compare/value"
)

func writtenBy(o protocol.Observation) []value.Value {
	var texts []value.Value
	for _, effect := range o.Effects {
		if effect.Kind == protocol.Written {
			texts = append(texts, value.OfString(string(effect.Data)))
		}
	}
	return texts
}

// withoutWriters returns what a side did as if it had no writers, where the opposite side
// has none. What it wrote is its result if the opposite one returns a text, and else is printed.
func withoutWriters(o, opposite protocol.Observation) protocol.Observation {
	written := writtenBy(o)
	if written == nil || writtenBy(opposite) != nil {
		return o
	}
	last := len(o.Outcomes) - 1
	isText := func(o protocol.Outcome) bool { return o.Value.Is(value.String, value.Bytes) }
	printed := o.Stdout()
	if !Failed(o.Outcomes[last]) && !isText(o.Outcomes[last]) && isText(opposite.Outcomes[len(opposite.Outcomes)-1]) {
		o.Outcomes = append(slices.Clone(o.Outcomes[:last]), protocol.Outcome{Value: written[0]})
		written = written[1:]
	}
	for _, text := range written {
		printed += text.Text
	}
	isOfStream := func(e protocol.Effect) bool { return e.Name == "" }
	files := slices.DeleteFunc(slices.Clone(o.Effects), isOfStream)
	o.Effects = append(files, protocol.Effect{Kind: protocol.Stdout, Data: []byte(printed)})
	return o
}

// compareEffects returns how the effects of a whole input differ, or nil. It leaves the difference's Step at 0.
func (m *Matcher) compareEffects(original, other protocol.Observation) *Difference {
	// What is printed on the way to an error is a matter of style.
	if !slices.ContainsFunc(original.Outcomes, Failed) {
		if !sameOutput(original.Stdout(), other.Stdout()) {
			return newDifference(0, describeOutput(original), describeOutput(other))
		}
		if ours, theirs := writtenBy(original), writtenBy(other); !slices.EqualFunc(ours, theirs, value.Equal) {
			return newDifference(0, describeWritten(ours), describeWritten(theirs))
		}
	}
	return m.compareCallbacks(original.Callbacks, other.Callbacks)
}

func describeOutput(o protocol.Observation) behaviour {
	printed := value.OfString(o.Stdout())
	return behaviour{value.OfField("stdout", printed), "prints " + Show(printed)}
}

func describeWritten(texts []value.Value) behaviour {
	all := value.OfList(texts...)
	if len(texts) == 1 {
		all = texts[0]
	}
	return behaviour{value.OfField("written", all), "writes " + Show(all)}
}

// queryName matches a method that only looks something up.
var queryName = regexp.MustCompile(`^(?i:get|find|is|has|can|exists|contains|` +
	`list|load|lookup|count|now|today)([A-Z_]|$)`)

// isForEffect reports whether a call is made for what it does, since it has no arguments or no result.
// A stub's method is taken to be, unless its name says that it is not.
func isForEffect(c protocol.CallbackCall) bool {
	if method := c.Method(); method != "" {
		return !queryName.MatchString(method)
	}
	isResult := func(v value.Value) bool { return !v.Is(value.Null, value.Failure) }
	return len(c.Args) == 0 || !slices.ContainsFunc(c.Callback.Items, isResult)
}

// asksUnevenly reports whether one side has repeated a query more often than the other, and may have got another
// answer. Two sides may well look one thing up a different number of times.
func asksUnevenly(ours, theirs []protocol.CallbackCall) bool {
	return slices.ContainsFunc(ours, func(c protocol.CallbackCall) bool {
		if c.Method() == "" || len(c.Args) == 0 || isForEffect(c) || len(c.Callback.Items) < 2 {
			return false
		}
		count := len(callsWhere(theirs, c.IsLike))
		return count > 0 && count != len(callsWhere(ours, c.IsLike))
	})
}

func callsWhere(calls []protocol.CallbackCall, test func(protocol.CallbackCall) bool) []protocol.CallbackCall {
	return slices.DeleteFunc(slices.Clone(calls), func(c protocol.CallbackCall) bool { return !test(c) })
}

// compareCallbacks holds the calls that are made for their effect to the same order. One that works out a
// result may be called in any order, but not on other arguments. How a comparator is used is a sort's own affair.
func (m *Matcher) compareCallbacks(ours, theirs []protocol.CallbackCall) *Difference {
	if len(ours)+len(theirs) == 0 {
		return nil
	}
	ourEffects := callsWhere(ours, isForEffect)
	theirEffects := callsWhere(theirs, isForEffect)
	if !slices.EqualFunc(ourEffects, theirEffects, protocol.CallbackCall.IsLike) {
		return newDifference(0, describeCalls(ourEffects), describeCalls(theirEffects))
	}
	isQuery := func(c protocol.CallbackCall) bool { return !isForEffect(c) && c.Callback.Name == "" }
	ours = callsWhere(ours, isQuery)
	theirs = callsWhere(theirs, isQuery)
	isAsked := func(c protocol.CallbackCall) bool { return slices.ContainsFunc(ours, c.IsLike) }
	hasOtherArguments := len(callsWhere(theirs, isAsked)) < len(theirs)
	if !hasOtherArguments && (len(ours) == len(theirs) || m.Sorts) {
		return nil
	}
	d := newDifference(0, describeCalls(ours), describeCalls(theirs))
	d.IsMinor = !hasOtherArguments || m.Sorts
	return d
}

func describeCalls(calls []protocol.CallbackCall) behaviour {
	all := value.OfList()
	var texts []string
	for _, c := range calls {
		args := value.OfList(c.Args...)
		all.Items = append(all.Items, args)
		texts = append(texts, c.Method()+"("+strings.TrimSuffix(args.String()[1:], "]")+")")
	}
	text := "never calls back"
	if texts != nil {
		text = "calls back with " + shortened(strings.Join(texts, ", "))
	}
	if texts != nil && calls[0].Method() != "" {
		text = strings.Replace(text, "back with ", "", 1)
	}
	return behaviour{value.OfField("callbacks", all), text}
}
