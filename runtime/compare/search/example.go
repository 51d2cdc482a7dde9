package search

import (
	"cmp"
	"context"

	"vouch/runtime/compare/gen"
	"vouch/runtime/compare/match"
	"vouch/runtime/compare/protocol"
	"vouch/runtime/compare/value"
	"vouch/runtime/lang"
)

// Example has the other side spell out one of a search's Examples as source code. It returns nil
// if the sides no longer agree on the input, or it ends a process with an error.
func (p *Pair) Example(ctx context.Context, s *match.Subject, in gen.Input) (*lang.Example, error) {
	t, err := p.try(ctx, s, in.AsSequence(p.Original.API()), confirmEffort)
	if err == nil && t.dropped == nil && !in.IsProgram() {
		err = p.tryOther(ctx, s, &t, protocol.Options{Detail: protocol.WithSource, Timeout: confirmTimeout})
	}
	if err != nil || !t.hasAgreed() || t.original.Status != 0 {
		return nil, err
	}
	if in.IsProgram() {
		return &lang.Example{Stdin: string(in.World.Stdin), Argv: in.World.Argv, Stdout: t.other.Stdout()}, nil
	}
	example := &lang.Example{Subject: cmp.Or(s.Class, s.Name), File: t.bindings[0].To.File}
	for step, o := range t.other.Outcomes {
		if shared := t.request.Calls[step].Callable.Shared; shared != nil && step == 0 {
			example.Steps = append(example.Steps, stepOf(shared, protocol.Outcome{}))
		}
		c := t.request.Calls[step].Expanded()
		// A test has one object, which a constructor makes.
		hasObject := len(example.Steps) > 0 && example.Steps[0].IsConstructor && !c.Receiver.Is(value.Call)
		if c.Callable.IsMember() && !c.Callable.Stateless && !hasObject || c.Callable.Role == protocol.Setter {
			return nil, nil
		}
		example.Steps = append(example.Steps, stepOf(c.Callable, o))
	}
	return example, nil
}

func stepOf(c *protocol.Callable, o protocol.Outcome) lang.Step {
	return lang.Step{
		IsConstructor: c.Role == protocol.Constructor,
		IsMethod:      c.Role == protocol.Method,
		IsField:       c.Role == protocol.Field,
		Class:         c.Class,
		Name:          c.Name,
		Type:          c.Result,
		TypeArguments: c.TypeArguments,
		Arguments:     o.Literals,
		Results:       o.Results,
		Fails:         match.Failed(o),
		Panics:        o.FailedWith(protocol.Raised) || match.FailedUnexpectedly(o),
	}
}
