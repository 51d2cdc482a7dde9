package search

import (
	"context"

	"vouch/runtime/compare/gen"
	"vouch/runtime/compare/match"
	"vouch/runtime/compare/protocol"
	"vouch/runtime/lang"
)

// Example has the other side spell out one of a search's Examples as source code. It returns nil
// if the sides no longer agree on the input, or it ends a process with an error. The File is left to the caller.
func (p *Pair) Example(ctx context.Context, s *match.Subject, in gen.Input) (*lang.Example, error) {
	t, err := p.try(ctx, s, in, confirmEffort)
	if err == nil && t.dropped == nil && !in.IsProgram() {
		err = p.tryOther(ctx, s, &t, protocol.Options{Detail: protocol.WithSource, Timeout: confirmTimeout})
	}
	if err != nil || !t.isCompared() || t.difference != nil || t.original.Status != 0 {
		return nil, err
	}
	if in.IsProgram() {
		return &lang.Example{Stdin: string(in.World.Stdin), Argv: in.World.Argv, Stdout: t.other.Stdout()}, nil
	}
	example := &lang.Example{Subject: s.Name}
	for step, o := range t.other.Outcomes {
		example.Steps = append(example.Steps, stepOf(t.bindings[step].To, o))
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
