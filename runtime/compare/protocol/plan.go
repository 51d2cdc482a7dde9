package protocol

// This file turns an input into the flat list of calls that a driver takes. An argument that is a call becomes
// a call of its own before the one that uses it, so a driver only has to keep results and look them up.

import (
	"slices"
	"strconv"

	"github.com/go-json-experiment/json/jsontext"

	"vouch/runtime/compare/value"
)

// A plan is an input as a driver is given it.
type plan struct {
	Calls  []plannedCall `json:"calls,omitempty"`
	World  World         `json:"world,omitzero"`
	Mutant *int          `json:"mutant,omitempty"`

	api *API
	// steps holds the index among Calls of each of the input's own.
	steps     []int
	callbacks callbacks
	sent      []SentRequest
}

// A plannedCall has no calls within it.
type plannedCall struct {
	callable *Callable
	receiver int       // the index of an earlier call, or -1
	shared   *Callable // the constructor of the object that stands in for a receiver
	args     []value.Value
	// isKept says that later calls use its result, which is therefore not reported.
	isKept bool
	// isPart says that it is a part of one of the input's own calls, which fails if it does.
	isPart bool
}

func newPlan(api *API, in Input) *plan {
	p := &plan{World: in.World, Mutant: in.Mutant, api: api, callbacks: callbacks{earlier: in.Earlier}}
	for _, c := range in.Calls {
		first := len(p.Calls)
		last := p.add(c)
		for i := first; i < last; i++ {
			p.Calls[i].isPart = slices.Contains(c.Callable.Parts(), p.Calls[i].callable)
		}
		p.steps = append(p.steps, last)
	}
	return p
}

// add appends a call after those that it needs, and returns its index.
func (p *plan) add(c Call) int {
	planned := plannedCall{shared: c.Callable.Shared, isKept: c.Callable.Builder() != nil}
	c = c.Expanded()
	planned.callable = c.Callable
	planned.receiver = p.resolve(c.Receiver).Index()
	planned.args = c.Args
	if slices.ContainsFunc(c.Args, needsPlan) {
		planned.args = p.resolve(value.OfList(c.Args...)).Items
	}
	p.Calls = append(p.Calls, planned)
	return len(p.Calls) - 1
}

func needsPlan(v value.Value) bool {
	return v.Is(value.Call, value.Result, value.Callback) || slices.ContainsFunc(v.Items, needsPlan)
}

// resolve returns a value in which every object is the Result of a planned call.
func (p *plan) resolve(v value.Value) value.Value {
	switch id := v.Index(); {
	case v.Is(value.Result) && 0 <= id && id < len(p.steps):
		return p.keep(p.steps[id])
	case v.Is(value.Call) && 0 <= id && id < len(p.api.Callables):
		return p.resolveCall(p.api.Callables[id], v)
	case v.Is(value.Result, value.Call):
		return value.Value{Kind: value.Opaque, Name: v.Name} // which no driver takes
	case v.Is(value.Callback):
		p.callbacks.add(v)
		return value.Value{Kind: value.Callback, Text: v.Text}
	}
	v.Items = slices.Clone(v.Items)
	for i, item := range v.Items {
		v.Items[i] = p.resolve(item)
	}
	return v
}

func (p *plan) resolveCall(c *Callable, v value.Value) value.Value {
	receiver, key, given := v.Receiver()
	args := make([]value.Value, len(c.Params))
	copy(args, given)
	index := p.add(Call{Callable: c, Receiver: receiver, Args: args})
	if key == value.After {
		return value.OfResult(p.Calls[index].receiver)
	}
	return p.keep(index)
}

func (p *plan) keep(index int) value.Value {
	p.Calls[index].isKept = true
	return value.OfResult(index)
}

// NotMade is the Type of a mismatch that is due to a call among the arguments.
const NotMade = "not made"

// outcomesOf returns those of the input's own calls, given those of the planned ones.
// If an argument could not be made, the call that needs it ends with a mismatch, and is the last.
func (p *plan) outcomesOf(all []Outcome) []Outcome {
	if len(p.steps) == len(p.Calls) {
		return all
	}
	var own []Outcome
	for index, o := range all {
		switch {
		case index == p.steps[len(own)]:
			own = append(own, o)
		case o.FailedWith(OverBudget, TypeMismatch, OutOfRange), o.Error != nil && p.Calls[index].isPart:
			return append(own, o)
		case o.Error != nil:
			message := p.Calls[index].callable.String() + " fails: " + o.Error.Message
			return append(own, Outcome{Error: &Error{Kind: TypeMismatch, Type: NotMade, Message: message}})
		}
	}
	return own
}

// MarshalJSON returns the form that a driver reads. It is written out, since a search spends much of its time here.
func (c plannedCall) MarshalJSON() ([]byte, error) {
	const usualSize = 128
	out := append(make([]byte, 0, usualSize), `{"id":`...)
	out = strconv.AppendInt(out, int64(c.callable.ID), 10)
	if c.receiver >= 0 {
		out = append(out, `,"receiver":`...)
		out = strconv.AppendInt(out, int64(c.receiver), 10)
	} else if c.shared != nil {
		out = append(out, `,"constructor":`...)
		out = strconv.AppendInt(out, int64(c.shared.ID), 10)
	}
	if c.isKept {
		out = append(out, `,"keep":true`...)
	}
	// The host may have added parameters to a callable that takes keywords, so their names are sent too.
	out = append(out, `,"names":[`...)
	for i, param := range c.callable.Params {
		out, _ = jsontext.AppendQuote(afterComma(out, i), param.Name) // it has replaced any bytes that are not UTF-8
	}
	out = append(out, `],"args":[`...)
	for i, arg := range c.args {
		out = arg.AppendWire(afterComma(out, i))
	}
	return append(out, "]}"...), nil
}

// afterComma returns a buffer to which the i'th element of an array can be appended.
func afterComma(out []byte, i int) []byte {
	if i == 0 {
		return out
	}
	return append(out, ',')
}
