package service

// This file makes the requests that a client sends by mistake: values of the wrong type, bodies that
// are no JSON, and paths and methods that the service does not have. Each is sent once.

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"vouch/runtime/compare/value"
)

const oddPhase = "odd requests"

// hugeNumber does not fit in 32 bits.
const hugeNumber = 5_000_000_000

// An oddity says how a request is unlike those that a route is meant for.
type oddity int

const (
	ordinary oddity = iota
	// mistyped has a value of another type, a field that the route lacks, or a body that is no object.
	mistyped
	// huge has a number beyond 32 bits.
	huge
	// strayMethod has the path of a route, and another method. strayPath has a path that no route has.
	strayMethod
	strayPath
)

// A probe is an odd request. If it has a body, that takes the place of its draft's.
type probe struct {
	draft
	oddity oddity
	body   func(Request) string
	// cleared, if set, is a field that the request sets to null. It is first given the value earlier.
	cleared *field
	earlier value.Value
}

// runOdd sends the probes. One that only the original accepts ends what can be compared,
// so the rest are then sent again without those that the original accepts.
func (s *searcher) runOdd(ctx context.Context) error {
	var probes []probe
	for _, r := range s.routes {
		probes = append(probes, r.probes()...)
	}
	const passes = 2
	for range passes {
		// The run is short, and reaches code that no other does, so it is made even if time is up.
		if s.Replay || len(s.routes) == 0 || s.unconfirmed >= maxUnconfirmed || s.isLate() && s.fails() {
			return nil
		}
		r, refused, err := s.generateOdd(ctx, probes)
		if err == nil {
			err = s.replayOther(ctx, r)
		}
		if err == nil {
			err = s.examine(ctx, r)
		}
		if err != nil {
			return err
		}
		hasEnded := slices.ContainsFunc(r.original, func(res response) bool { return res.hasEnded })
		if len(s.judge(r)) == len(r.steps) && !hasEnded {
			return nil
		}
		probes = refused
	}
	return nil
}

// generateOdd makes a run of probes. It also returns those that are worth sending again:
// all but the ones with which the original has changed something, or has ended.
func (s *searcher) generateOdd(ctx context.Context, probes []probe) (*run, []probe, error) {
	c, err := s.newComposer(ctx, s.env, oddPhase)
	if err == nil {
		err = c.sendStrays(ctx)
	}
	if err != nil {
		return nil, nil, err
	}
	var refused []probe
	for _, p := range probes {
		if c.session.hasEnded() {
			refused = append(refused, p)
			continue
		}
		if p.route.isTooSlow() {
			continue
		}
		if err := c.sendProbe(ctx, p); err != nil {
			return nil, nil, err
		}
		last := len(c.run.steps) - 1
		if last < 0 {
			continue
		}
		if res := c.run.original[last]; !res.hasEnded && (!res.succeeds() || c.run.steps[last].isSafe()) {
			refused = append(refused, p)
		}
	}
	return c.run, refused, nil
}

// supplied returns a draft whose fields name new things, which it has the sources make.
func (c *composer) supplied(ctx context.Context, d draft, depth int) (draft, error) {
	const maxDepth = 3
	for _, f := range d.given() {
		if !f.hasSource() || !value.Equal(d.values[f], f.sample) {
			continue
		}
		if depth < maxDepth && c.needsNew(d.route, f) {
			maker, err := c.supplied(ctx, f.source.route.base(), depth+1)
			if err == nil {
				err = c.send(ctx, maker)
			}
			if err != nil {
				return d, err
			}
		}
		if k, ok := c.memory.latest(f.source); ok {
			d = d.with(f, f.withPrefix(k))
		} else {
			d = d.with(f, unknownLike(f.sample))
		}
	}
	return c.withFreshValues(d), nil
}

// needsNew reports whether a field's source has no value yet, or one that the last request may have used up.
func (c *composer) needsNew(r *route, f *field) bool {
	_, isKnown := c.memory.latest(f.source)
	last := len(c.run.steps) - 1
	isSpent := last >= 0 && c.run.steps[last].route == r && c.run.original[last].succeeds()
	return !isKnown || isSpent && f.place != inHeader
}

// withFreshValues returns a draft with a new value in each unique field that has its usual one.
func (c *composer) withFreshValues(d draft) draft {
	for _, f := range d.given() {
		if f.isUnique && value.Equal(d.values[f], d.route.base().values[f]) {
			d = d.with(f, c.memory.fresh(f, d.values[f]))
		}
	}
	return d
}

func (c *composer) sendProbe(ctx context.Context, p probe) error {
	d, err := c.supplied(ctx, p.draft, 0)
	if err == nil && p.cleared != nil {
		err = c.send(ctx, d.with(p.cleared, p.earlier))
	}
	if err != nil {
		return err
	}
	st := step{Request: d.request(), route: d.route, draft: d, oddity: p.oddity}
	if p.body != nil {
		st.Body = value.OfString(p.body(st.Request))
		st.draft = draft{}
	}
	return c.sendStep(ctx, st)
}

// sendStrays tries each route's path with the methods that it lacks, and the paths in the code that are no routes.
func (c *composer) sendStrays(ctx context.Context) error {
	var strays []step
	add := func(r Request, o oddity) {
		isKnown := func(st step) bool { return st.Method == r.Method && st.Path == r.Path }
		if to, _ := c.routeOf(r); to == nil && !slices.ContainsFunc(strays, isKnown) {
			r.Body = value.Value{}
			if !r.isSafe() && r.Method != "DELETE" {
				r.Body = value.Value{Kind: value.Map}
			}
			strays = append(strays, step{Request: r, route: c.stray, oddity: o})
		}
	}
	var last Request
	for _, r := range c.routes {
		d, err := c.supplied(ctx, r.base(), 0)
		if err != nil {
			return err
		}
		last = d.request()
		last.Path, _, _ = strings.Cut(last.Path, "?")
		last.Replies = nil
		for _, method := range append([]string{"GET", "POST", "PUT", "PATCH", "DELETE"}, c.hints.rareMethods...) {
			last.Method = method
			add(last, strayMethod)
		}
		add(Request{Method: "GET", Path: last.Path + "/" + unknownWord + "/1", Headers: last.Headers}, strayPath)
	}
	for _, path := range append([]string{"/" + unknownWord}, c.hints.paths...) {
		last.Method = "GET"
		last.Path = parameter.ReplaceAllString(path, "1")
		isRoutes := func(r *route) bool { return shapeOf(r.path) == shapeOf(path) }
		if !strings.HasSuffix(path, "/") && !slices.ContainsFunc(c.routes, isRoutes) {
			add(last, strayPath)
		}
	}
	for _, st := range strays {
		if err := c.sendStep(ctx, st); err != nil {
			return err
		}
	}
	return nil
}

// probes returns the odd requests for a route.
func (r *route) probes() []probe {
	var all []probe
	hasBody := false
	for _, f := range r.fields {
		i := r.firstAcceptedWith(f)
		if i < 0 || f.place == inReply {
			continue
		}
		base := r.accepted[i]
		hasBody = hasBody || f.place == inBody && !r.isForm
		for _, v := range oddValues(f, base.values[f]) {
			p := probe{draft: base.with(f, v), oddity: mistyped}
			if v.Is(value.Null) && r.method == "PATCH" {
				p.oddity = ordinary // that is how a patch clears a field
				p.cleared = f
				p.earlier = base.values[f]
			}
			all = append(all, p)
		}
		if base.values[f].IsNumber() {
			all = append(all, probe{draft: base.with(f, value.OfInt(hugeNumber)), oddity: huge})
		}
	}
	if !hasBody {
		return all
	}
	for _, text := range []string{"", "{", "not json", "[]", "null", `{"a": 1,}`, `{"a": "b`, `{"a" 1}`, `{"a": tru}`} {
		body := func(Request) string { return text }
		all = append(all, probe{draft: r.base(), oddity: mistyped, body: body})
	}
	if slices.ContainsFunc(r.base().given(), func(f *field) bool { return f.place == inBody && f.hasSource() }) {
		return all // a reference in a text would lose its type
	}
	return append(all,
		probe{draft: r.base(), oddity: mistyped, body: withUnknownField},
		probe{draft: r.base(), oddity: ordinary, body: respelled})
}

// oddValues returns some that are not of the kind of a field's usual one.
func oddValues(f *field, usual value.Value) []value.Value {
	if f.place != inBody && f.place != asBody {
		switch {
		case usual.IsNumber() && f.place == inPath:
			return []value.Value{value.OfString("abc"), value.OfInt(0)}
		case usual.IsNumber():
			return []value.Value{value.OfString("abc"), value.OfString(""), value.OfFloat(1.5)}
		}
		return []value.Value{value.OfString("abc")}
	}
	all := []value.Value{
		{Kind: value.Null}, value.OfInt(7), value.OfFloat(1.5), value.OfString("abc"), value.OfString("7"),
		value.OfBool(true), value.OfList(), value.OfList(value.OfInt(1)), value.OfField("a", value.OfInt(1)),
	}
	return slices.DeleteFunc(all, func(v value.Value) bool {
		return v.Kind == usual.Kind && v.Len() != 1 || v.IsNumber() && usual.Is(value.Float)
	})
}

// withUnknownField returns a body with one more field, which has a value of every kind.
func withUnknownField(r Request) string {
	const more = `{"unknown_field": [1, -2.5e3, true, false, null, "a\"\\\/\b\f\n\r\t\u00e9", {}, [], {"a": {"b": 0}}]`
	if r.Body.Len() == 0 {
		return more + "}"
	}
	return more + ", " + strings.TrimPrefix(r.bodyText(), "{")
}

// respelled returns the same JSON with line ends and tabs, and with an escape in its first key.
func respelled(r Request) string {
	before, after, _ := strings.Cut(r.bodyText(), `"`)
	if after == "" || after[0] >= utf8.RuneSelf || after[0] == '\\' {
		return r.bodyText()
	}
	return fmt.Sprintf(" %s\r\n\t\"\\u%04x%s\n", before, after[0], after[1:])
}
