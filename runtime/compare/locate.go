package compare

import (
	"context"
	"slices"

	"vouch/runtime/compare/value"
	"vouch/runtime/record"
)

// An innerCall is one that the original made of its own functions.
type innerCall struct {
	ID, Depth int
	Args      []value.Value
}

// maxLocated bounds the inner calls that are replayed for one witness.
const maxLocated = 200

// locate replays on both sides the calls that the original makes on a witness's
// input, the deepest first, and returns the first function that differs and how.
// A port's helpers may differ by design, so this decides no verdict.
func (x *comparison) locate(ctx context.Context, in input) (name, text string, err error) {
	if in.isProgram() {
		return "", "", nil
	}
	r, err := x.original.run(ctx, in, trace, fullTimeout)
	slices.SortStableFunc(r.inner, func(a, b innerCall) int { return b.Depth - a.Depth })
	helpers, tried := map[*callable]*subject{}, map[string]bool{in.String(): true}
	for _, inner := range r.inner {
		if err != nil || len(tried) > maxLocated || inner.ID < 0 || inner.ID >= len(x.original.api.Callables) {
			break
		}
		c := x.original.api.Callables[inner.ID]
		if helpers[c] == nil {
			helpers[c] = &subject{bindings: map[*callable][]binding{}}
			x.pair(helpers[c], c, x.Map.counterparts(c, x.other.api.filter((*callable).isFunction), x.taken))
		}
		replay := input{{c, append(inner.Args, make([]value.Value, len(c.Params))...)[:len(c.Params)]}}
		isOpaque := value.OfList(inner.Args...).Contains(func(v value.Value) bool { return v.Is(value.Opaque) })
		if helpers[c].domains == nil || isOpaque || tried[replay.String()] || slices.ContainsFunc(in, func(outer call) bool { return outer.callable == c }) {
			continue
		}
		tried[replay.String()] = true
		var t trial
		if t, err = x.try(ctx, helpers[c], replay, full, confirmTimeout); t.difference != nil {
			return c.String(), record.Line(replay.String(), 200) + ": " + t.difference.text, err
		}
	}
	return "", "", err
}
