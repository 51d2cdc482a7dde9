package compare

// This file finds where in the code a witness's difference begins. It traces the calls that the original
// makes on the witness's input, and replays them on both sides, the deepest first. A port's helpers may
// differ by design, so the answer is only added to the witness, and decides no verdict.

import (
	"cmp"
	"context"
	"slices"

	"vouch/runtime/compare/gen"
	"vouch/runtime/compare/match"
	"vouch/runtime/compare/protocol"
	"vouch/runtime/compare/value"
	"vouch/runtime/record"
)

// Bounds on what is replayed for one witness.
const (
	maxReplayedCalls = 200
	maxCallShown     = 200 // characters
)

// locate adds to a witness the deepest call on which the sides differ, if there is one.
func (c *comparison) locate(ctx context.Context, in gen.Input, w *record.Witness) error {
	if in.IsProgram() {
		return nil
	}
	trace, err := c.original.Trace(ctx, in)
	if err != nil {
		return err
	}
	slices.SortStableFunc(trace, func(a, b protocol.InnerCall) int { return b.Depth - a.Depth })
	helpers := map[*protocol.Callable]*match.Subject{}
	tried := map[string]bool{}
	for _, inner := range trace {
		call, ok := c.asCall(in, inner)
		if !ok || len(tried) == maxReplayedCalls {
			continue
		}
		if helpers[call.Callable] == nil {
			helpers[call.Callable] = c.paired.Helper(call.Callable)
		}
		helper := helpers[call.Callable]
		if helper.Domains == nil || helper.Guess != "" || tried[call.String()] {
			continue
		}
		tried[call.String()] = true
		difference, err := c.pair.Replay(ctx, helper, gen.Sequence(call).InWorldOf(in))
		if err != nil {
			return err
		}
		if difference != nil {
			w.Deepest = inner.Name
			w.DeepestFile = cmp.Or(helper.Counterpart().File, c.Other.File)
			w.Text += "; the deepest call that differs is " + record.OneLine(call.String(), maxCallShown) +
				": " + difference.Text
			return nil
		}
	}
	return nil
}

// asCall returns a traced call as one that can be made again, if it is of
// a plain function with plain arguments, and not one that the input itself calls.
func (c *comparison) asCall(in gen.Input, inner protocol.InnerCall) (gen.Call, bool) {
	file := cmp.Or(inner.File, c.Original.File)
	functions := c.original.API().Filter(func(f *protocol.Callable) bool {
		return f.Role == protocol.Function && f.Class == "" && f.Name == inner.Name && f.File == file
	})
	isOuter := slices.ContainsFunc(in.Calls, func(call gen.Call) bool { return call.Callable.Name == inner.Name })
	if len(functions) == 0 || isOuter || value.OfList(inner.Args...).Contains(isOpaque) {
		return gen.Call{}, false
	}
	args := make([]value.Value, len(functions[0].Params))
	copy(args, inner.Args)
	return gen.Call{Callable: functions[0], Args: args}, true
}
