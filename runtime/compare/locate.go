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
	"vouch/runtime/lang"
	"vouch/runtime/record"
)

// Bounds on what is replayed for one witness.
const (
	maxReplayedCalls = 200 // in one pair of files
	maxReplayedFiles = 8
	maxCallShown     = 200 // characters
)

// A callGroup holds traced calls of functions in one of the original's files,
// whose counterparts are in one of the other's. The deepest come first.
type callGroup struct {
	originalFile, otherFile string
	calls                   []protocol.InnerCall
}

// An innerDifference is a traced call on which the sides differ.
type innerDifference struct {
	protocol.InnerCall
	otherFile string
	text      string
}

// locate adds to a witness the deepest call on which the sides differ, if there is one.
func (c *comparison) locate(ctx context.Context, in gen.Input, w *record.Witness) error {
	if in.IsProgram() {
		return nil
	}
	trace, err := c.original.Trace(ctx, in)
	if err != nil {
		return err
	}
	var deepest *innerDifference
	for _, group := range firstN(c.groupCalls(in, trace), maxReplayedFiles) {
		if deepest != nil && group.calls[0].Depth <= deepest.Depth {
			break
		}
		var found *innerDifference
		if found, err = c.replayGroup(ctx, group); err != nil {
			break
		}
		if found != nil && (deepest == nil || found.Depth > deepest.Depth) {
			deepest = found
		}
	}
	if deepest != nil {
		w.Deepest = deepest.Name
		w.DeepestFile = deepest.otherFile
		w.Text += "; the deepest call that differs is " + deepest.text
	}
	return err
}

// groupCalls groups a trace by files, the group with the deepest call first. It leaves out the functions
// that the input itself calls, and those of other files unless folders are being compared.
func (c *comparison) groupCalls(in gen.Input, trace []protocol.InnerCall) []callGroup {
	slices.SortStableFunc(trace, func(a, b protocol.InnerCall) int { return b.Depth - a.Depth })
	var groups []callGroup
	for _, inner := range trace {
		isOuter := slices.ContainsFunc(in.Calls, func(call gen.Call) bool { return call.Callable.Name == inner.Name })
		if isOuter || inner.File != "" && c.folder == nil {
			continue
		}
		originalFile := cmp.Or(inner.File, c.Original.File)
		otherFile := c.Other.File
		if c.folder != nil {
			otherFile = cmp.Or(c.folder.fileFor(originalFile, inner.Name), otherFile)
		}
		i := slices.IndexFunc(groups, func(g callGroup) bool {
			return g.originalFile == originalFile && g.otherFile == otherFile
		})
		if i < 0 {
			i = len(groups)
			groups = append(groups, callGroup{originalFile: originalFile, otherFile: otherFile})
		}
		groups[i].calls = append(groups[i].calls, inner)
	}
	return groups
}

// replayGroup returns the first of a group's calls that differs, or nil. It starts the group's files if need be.
func (c *comparison) replayGroup(ctx context.Context, group callGroup) (*innerDifference, error) {
	if group.originalFile == c.Original.File && group.otherFile == c.Other.File {
		return c.replay(ctx, group.calls)
	}
	inner := &comparison{Request: c.Request, mode: lang.CallFunctions, folder: c.folder}
	inner.Original.File = group.originalFile
	inner.Other.File = group.otherFile
	inner.Map = c.folder.mapFor(group.originalFile, c.Map)
	inner.Progress = nil
	defer inner.stop()
	if broken, err := inner.start(ctx); broken != nil || err != nil {
		return nil, err
	}
	return inner.replay(ctx, group.calls)
}

func (c *comparison) replay(ctx context.Context, calls []protocol.InnerCall) (*innerDifference, error) {
	pairer := c.pairer()
	helpers := map[*protocol.Callable]*match.Subject{}
	tried := map[string]bool{}
	for _, inner := range calls {
		call, ok := c.asCall(inner)
		if !ok || len(tried) == maxReplayedCalls {
			continue
		}
		if helpers[call.Callable] == nil {
			helpers[call.Callable] = pairer.Helper(call.Callable)
		}
		helper := helpers[call.Callable]
		if helper.Domains == nil || tried[call.String()] {
			continue
		}
		tried[call.String()] = true
		difference, err := c.pair.Replay(ctx, helper, gen.Sequence(call))
		if err != nil {
			return nil, err
		}
		if difference != nil {
			text := record.OneLine(call.String(), maxCallShown) + ": " + difference.Text
			return &innerDifference{InnerCall: inner, otherFile: c.Other.File, text: text}, nil
		}
	}
	return nil, nil
}

// asCall returns a traced call as one that can be made again, if it is of a plain function with plain arguments.
func (c *comparison) asCall(inner protocol.InnerCall) (gen.Call, bool) {
	functions := c.original.API().Filter(func(f *protocol.Callable) bool {
		return f.Role == protocol.Function && f.Class == "" && f.Name == inner.Name
	})
	if len(functions) == 0 || value.OfList(inner.Args...).Contains(isOpaque) {
		return gen.Call{}, false
	}
	args := make([]value.Value, len(functions[0].Params))
	copy(args, inner.Args)
	return gen.Call{Callable: functions[0], Args: args}, true
}
