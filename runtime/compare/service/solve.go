package service

// This file finds a request that a route accepts. It first reaches the route (reach.go), then tries the
// examples and a request with every name in the code, and at last changes one field at a time (climb.go).

import (
	"cmp"
	"context"
	"slices"
	"strings"
)

const (
	// maxSolveProbes bounds the requests of one attempt at a route.
	maxSolveProbes = 900
	// So many sources are tried for a parameter of a path, and for any other field.
	maxPathSources  = 4
	maxFieldSources = 5
	// maxWordsTried bounds the constants and the examples that are tried.
	maxWordsTried = 16
)

// solveRoutes tries again each route that has accepted nothing. Those that make things come first.
func (e *explorer) solveRoutes(ctx context.Context) {
	routes := slices.Clone(e.routes)
	slices.SortStableFunc(routes, func(a, b *route) int {
		byParameters := cmp.Compare(strings.Count(a.path, "{"), strings.Count(b.path, "{"))
		return cmp.Or(byParameters, trueFirst(a.takesBody(), b.takesBody()))
	})
	for _, r := range routes {
		e.solveRoute(ctx, r)
	}
}

func (e *explorer) solveRoute(ctx context.Context, r *route) {
	key := "solving " + r.String()
	known, isTried := e.tried[key]
	if r.accepted != nil || isTried && known == len(e.memory.sources) {
		return
	}
	e.tried[key] = len(e.memory.sources)
	reached, res := e.reach(ctx, r.best)
	r.best = reached
	r.examples = nil
	for _, example := range e.declared {
		if to, parameters := e.routeOf(example); to == r {
			r.examples = append(r.examples, r.draftOf(example, parameters).withContextOf(reached))
		}
	}
	attempts := []attempt{newAttempt(reached, res)}
	starts := slices.Clone(r.examples)
	if !res.succeeds() && !res.findsNoRoute() {
		starts = append(starts, e.withAllNames(reached, len(res.sent.Items) > 0))
	}
	for _, d := range starts {
		other := e.sendAnew(ctx, d)
		if other.succeeds() {
			e.accept(ctx, d)
			return
		}
		if other.status != 0 {
			attempts = append(attempts, newAttempt(d, other))
		}
	}
	if res.succeeds() {
		e.accept(ctx, reached)
	} else if !res.findsNoRoute() || r.takesBody() {
		e.climb(ctx, r, attempts)
	}
}

// withContextOf returns a draft with the parameters and the credentials of one that has reached its route.
func (d draft) withContextOf(reached draft) draft {
	for _, f := range reached.given() {
		if f.place == inHeader || f.place == inPath && (f.hasSource() || !d.has(f)) {
			d = d.with(f, reached.values[f])
		}
	}
	return d
}

// mainPlace returns where a route is likeliest to take its fields.
func (r *route) mainPlace() place {
	if r.takesBody() {
		return inBody
	}
	return inQuery
}

// withAllNames returns a draft with a value for every name in the code, and in the reply too if it sends requests.
func (e *explorer) withAllNames(d draft, sends bool) draft {
	for _, name := range e.hints.names {
		places := []place{d.route.mainPlace()}
		if sends {
			places = append(places, inReply)
		}
		for _, p := range places {
			if f := d.route.field(p, name); !d.has(f) {
				d = d.with(f, e.plainChoices(f)[0].value)
			}
		}
	}
	return d
}
