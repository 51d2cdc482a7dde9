package compare

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"vouch/runtime/compare/value"
	"vouch/runtime/record"
)

// An innerCall is one that the original made of a function of its project's.
type innerCall struct {
	File, Name string // the file is empty if it is the side's own
	Depth      int
	Args       []value.Value // one for each parameter
}

// Bounds on what is replayed for one witness.
const (
	maxLocated      = 200 // calls in one file
	maxLocatedFiles = 8
)

// locate replays on both sides the calls that the original makes on a witness's
// input, and adds the deepest that differs to the witness. A port's helpers may
// differ by design, so this decides no verdict.
func (x *comparison) locate(ctx context.Context, in input, w *record.Witness) error {
	if in.isProgram() {
		return nil
	}
	r, err := x.original.run(ctx, in, trace, fullTimeout)
	slices.SortStableFunc(r.inner, func(a, b innerCall) int { return b.Depth - a.Depth })
	// The calls of each file, apart for each of the other's files that has their functions.
	groups, order := map[[2]string][]innerCall{}, [][2]string(nil)
	for _, c := range r.inner {
		pair := [2]string{x.Original.File, x.Other.File}
		if x.folder != nil {
			pair[0] = cmp.Or(c.File, pair[0])
			pair[1] = cmp.Or(x.folder.fileFor(pair[0], c.Name), pair[1])
		}
		if (c.File == "" || x.folder != nil) && !slices.ContainsFunc(in, func(outer call) bool { return outer.callable.Name == c.Name }) {
			if groups[pair] = append(groups[pair], c); len(groups[pair]) == 1 {
				order = append(order, pair)
			}
		}
	}
	depth, how := -1, ""
	for _, pair := range order[:min(len(order), maxLocatedFiles)] {
		if err != nil || groups[pair][0].Depth <= depth {
			break
		}
		var found innerCall
		var text string
		if found, text, err = x.replayIn(ctx, pair, groups[pair]); text != "" && found.Depth > depth {
			depth, how, w.Deepest, w.DeepestFile = found.Depth, text, found.Name, pair[1]
		}
	}
	if how != "" {
		w.Text += "; the deepest call that differs is " + how
	}
	return err
}

// replayIn returns the first of calls that differs between two files, and how.
func (x *comparison) replayIn(ctx context.Context, files [2]string, calls []innerCall) (innerCall, string, error) {
	if files != [2]string{x.Original.File, x.Other.File} {
		r := *x.Request
		r.Original.File, r.Other.File, r.Progress = files[0], files[1], func(string) {}
		if m, ok := r.folder.maps[files[0]]; ok {
			r.Map = m
		}
		x = &comparison{Request: &r, matcher: value.Matcher{Fields: maps.Clone(r.Map.Fields)}}
		broken, err := x.start(ctx, false)
		defer x.stop()
		if broken != nil || err != nil {
			return innerCall{}, "", err
		}
	}
	helpers, tried := map[*callable]*subject{}, map[string]bool{}
	for _, inner := range calls {
		own := x.original.api.filter(func(c *callable) bool { return c.Role == function && c.Class == "" && c.Name == inner.Name })
		if len(own) == 0 || len(tried) == maxLocated || value.OfList(inner.Args...).Contains(func(v value.Value) bool { return v.Is(value.Opaque) }) {
			continue
		}
		c := own[0]
		if helpers[c] == nil {
			helpers[c] = &subject{bindings: map[*callable][]binding{}}
			x.pair(helpers[c], c, x.Map.counterparts(c, x.other.api.filter((*callable).isFunction), x.taken))
		}
		replay := input{{c, append(inner.Args, make([]value.Value, len(c.Params))...)[:len(c.Params)]}}
		if helpers[c].domains == nil || tried[replay.String()] {
			continue
		}
		tried[replay.String()] = true
		if t, err := x.try(ctx, helpers[c], replay, full, confirmTimeout); err != nil {
			return inner, "", err
		} else if t.difference != nil {
			return inner, record.Line(replay.String(), 200) + ": " + t.difference.text, nil
		}
	}
	return innerCall{}, "", nil
}
