package search

// This file has the other side spell out a candidate as source code.

import (
	"cmp"
	"context"
	"slices"

	"vouch/runtime/compare/match"
	"vouch/runtime/compare/protocol"
	"vouch/runtime/compare/value"
	"vouch/runtime/lang"
)

// An example is a candidate that a test can repeat.
type example struct {
	*Candidate
	source  lang.Example
	subject *match.Subject
	trial   trial
	// cost says how hard it is to read, and goals what it is good for.
	cost  int
	goals []goal
}

// spell runs a candidate again. It returns nil if the sides no longer agree on it, or no test can be written for it.
func (p *Pair) spell(ctx context.Context, s *match.Subject, c *Candidate) (*example, error) {
	t, err := p.try(ctx, s, c.input.AsSequence(p.Original.API()), confirmEffort)
	if err == nil && t.hasAgreed() && !c.input.IsProgram() {
		err = p.tryOther(ctx, s, &t, protocol.Options{Detail: protocol.WithSource, Timeout: confirmTimeout})
	}
	if err != nil || !t.hasAgreed() || !t.isReproducible() || t.original.Status != 0 {
		return nil, err
	}
	if c.isDerived && match.FailedUnexpectedly(t.original.last()) {
		return nil, nil // it has missed a callback
	}
	e := &example{Candidate: c, subject: s, trial: t}
	if c.input.IsProgram() {
		e.source = lang.Example{Stdin: string(c.input.World.Stdin), Argv: c.input.World.Argv, Stdout: t.other.Stdout()}
	} else {
		e.source = lang.Example{Subject: cmp.Or(s.Class, s.Name), File: t.bindings[0].To.File, Steps: stepsOf(t)}
		e.source.IsOfClass = s.Domains.IsClass()
		if e.source.Steps == nil || !e.source.CanBeWritten() {
			return nil, nil
		}
	}
	e.source.Covers = coveredBy(s, t)
	e.source.Name = caseName(c.Origin, t)
	e.cost = readingCost(e.source.Text())
	return e, nil
}

// coveredBy returns the original's names for what a trial of a subject calls.
func coveredBy(s *match.Subject, t trial) []string {
	names := []string{s.Name}
	if t.input.IsProgram() {
		names = append(names, match.EntryPoint)
	}
	for _, c := range t.input.Calls {
		names = append(names, c.Callable.FullName())
	}
	for _, part := range s.Parts {
		names = append(names, part.FullName())
	}
	return names
}

// stepsOf returns the calls of a trial, or nil if they need more than the one object that a test has.
func stepsOf(t trial) []lang.Step {
	var steps []lang.Step
	for i, o := range t.other.Outcomes {
		if shared := t.request.Calls[i].Callable.Shared; shared != nil && i == 0 {
			steps = append(steps, stepOf(shared, protocol.Outcome{}))
		}
		c := t.request.Calls[i].Expanded()
		step := stepOf(c.Callable, o)
		// The driver has the source of any receiver, but only one that is made for this call is written out.
		isOnNewObject := c.Receiver.Is(value.Call)
		if !isOnNewObject {
			step.Receiver = ""
		}
		switch {
		case isOnNewObject && step.Receiver == "", step.IsConstructor && steps != nil:
			return nil
		case c.Callable.Role == protocol.Setter, protocol.IsFunctionClass(step.Class):
			return nil
		case !c.Callable.IsMember(), isOnNewObject:
		case isUsedOnFirst(c, steps):
			steps[0].MakesObject = true
		case !c.Callable.Stateless:
			return nil
		}
		// The last call of a builder stands for a constructor, and shows no more than one does.
		step.ReturnsObject = step.ReturnsObject || t.request.Calls[i].Callable.Role == protocol.Constructor
		steps = append(steps, step)
	}
	return steps
}

// isUsedOnFirst reports whether a member is used on the result of the first of the steps before it.
func isUsedOnFirst(c protocol.Call, before []lang.Step) bool {
	switch {
	case before == nil || (before[0].IsMethod || before[0].IsField) && before[0].Receiver == "":
		return false
	case c.Receiver.Is(value.Result):
		return c.Receiver.Index() == 0
	}
	return c.Receiver.Is(value.Absent) && before[0].IsConstructor
}

func stepOf(c *protocol.Callable, o protocol.Outcome) lang.Step {
	step := lang.Step{
		IsConstructor: c.Role == protocol.Constructor,
		IsMethod:      c.Role == protocol.Method,
		IsField:       c.Role == protocol.Field,
		Class:         c.Class,
		Name:          c.Name,
		Type:          c.Result,
		TypeArguments: c.TypeArguments,
		Arguments:     o.Literals,
		Results:       o.Results,
		ReturnsObject: o.Self,
		Fails:         match.Failed(o),
		Panics:        o.FailedWith(protocol.Raised) || match.FailedUnexpectedly(o),
	}
	for _, param := range c.Params {
		step.Parameters = append(step.Parameters, param.Name)
	}
	if o.Source != nil {
		step.Source = *o.Source
	}
	return step
}

// failsOn reports whether the example's test would fail on a replay, as far as that shows in what a test asserts.
func (e *example) failsOn(replay protocol.Observation) bool {
	recorded := e.trial.other
	if replay.Fault != nil || len(replay.Outcomes) != len(recorded.Outcomes) {
		return true
	}
	if e.input.IsProgram() {
		return replay.Status != 0 || replay.Stdout() != recorded.Stdout() || match.Failed(replay.Outcomes[0])
	}
	return !slices.EqualFunc(recorded.Outcomes, replay.Outcomes, looksAlike)
}

// looksAlike reports whether a test that expects one outcome takes another.
func looksAlike(wanted, given protocol.Outcome) bool {
	want := cmp.Or(wanted.Source, &protocol.Source{})
	got := cmp.Or(given.Source, &protocol.Source{})
	switch {
	case (wanted.Error == nil) != (given.Error == nil):
		return false
	case wanted.Error != nil:
		isReturned := func(o protocol.Outcome) bool { return o.FailedWith(protocol.Returned) }
		return isReturned(wanted) == isReturned(given) && (want.Sentinel == "" || want.Sentinel == got.Sentinel)
	}
	for i, after := range want.Changed {
		if after != "" && (i >= len(got.Changed) || got.Changed[i] != after) {
			return false
		}
	}
	return slices.Equal(wanted.Results, given.Results) && slices.Equal(want.Views, got.Views)
}
