package service

// This file finds the routes of the original, by trying it alone. A framework's table or a schema may list them.
// Otherwise paths from the code and the documents are tried with each method, and are routes if the original
// treats them unlike a path that it cannot know. Routes that work give the identifiers that longer paths need,
// so the search goes round until it finds nothing more.

import (
	"context"
	"fmt"
	"hash/maphash"
	"slices"
	"strings"
	"time"

	"vouch/runtime/compare/protocol"
	"vouch/runtime/compare/value"
)

const (
	maxRounds = 5
	maxRoutes = 100
	// maxProbes bounds the requests of the whole discovery, and maxRestarts how often the original may die of one.
	maxProbes   = 12_000
	maxRestarts = 20
	// discoveryTimeout is a backstop behind those, and leaves time for the runs.
	discoveryTimeout = searchTimeout / 2
	// unknownWord is a segment that no service has.
	unknownWord = "nowhere-known"
)

// An explorer is the state of the discovery.
type explorer struct {
	*searcher
	session *session
	memory  memory
	// err is the first fault of vouch's own. Once it is set, nothing more is sent.
	err                         error
	probes, restarts, refreshes int
	// detail is what the original is asked to report.
	detail protocol.Detail
	// credentials are the headers with which the original has let a request in.
	credentials []credential
	// tried holds the candidates that have been probed, each with how many sources were known then.
	tried map[string]int
}

func (e *explorer) isSpent() bool {
	return e.err != nil || e.probes >= maxProbes || e.restarts >= maxRestarts ||
		time.Since(e.began) > discoveryTimeout
}

func (e *explorer) reopen(ctx context.Context) {
	e.memory = memory{}
	e.session, e.err = e.Original.open(ctx, e.Files, e.env)
}

// refresh starts the original again if it no longer takes a request that has worked, as when it is full.
func (e *explorer) refresh(ctx context.Context, d draft) {
	const maxRefreshes = 8
	if e.refreshes < maxRefreshes && !e.sendAnew(ctx, d).succeeds() && !e.isSpent() {
		e.refreshes++
		e.reopen(ctx)
	}
}

// send tries a request on the original, with the latest values from any sources,
// and new ones where they must be unique.
func (e *explorer) send(ctx context.Context, d draft) response {
	if e.err == nil && e.session.hasEnded() {
		e.restarts++
		e.reopen(ctx)
	}
	if e.isSpent() || d.route.isTooSlow() {
		return response{}
	}
	for _, f := range d.given() {
		if f.isUnique {
			d = d.with(f, e.memory.fresh(f, d.values[f]))
		} else if f.hasSource() {
			d = d.with(f, e.supply(ctx, f))
		}
	}
	e.probes++
	res, err := e.session.send(ctx, d.request(), e.detail)
	if err != nil {
		e.err = err
	} else {
		e.memory.note(d, len(e.session.responses)-1, res)
	}
	d.route.noteTime(res)
	e.noteUses(res.signal.Uses, nil)
	return res
}

// supply returns the latest value of a field's source, which it has made anew if there is none.
func (e *explorer) supply(ctx context.Context, f *field) value.Value {
	if _, ok := e.memory.latest(f.source); !ok {
		e.renew(ctx, f)
	}
	if k, ok := e.memory.latest(f.source); ok {
		return f.withPrefix(k)
	}
	return value.OfInt(1)
}

// renew has the source of a field give one more value.
func (e *explorer) renew(ctx context.Context, f *field) {
	from := f.source
	if from.route == nil {
		return
	}
	f.source = source{} // two routes may each draw on the other
	base := from.route.base()
	if !e.send(ctx, base).succeeds() {
		// What that draws on in its turn may be used up, as an item's stock is by its orders.
		for _, parent := range base.given() {
			if parent.place == inPath && parent.hasSource() {
				e.renew(ctx, parent)
				e.send(ctx, base)
			}
		}
	}
	f.source = from
}

// sendAnew is send for a request that may use up what it refers to, as one that deletes does.
func (e *explorer) sendAnew(ctx context.Context, d draft) response {
	res := e.send(ctx, d)
	if res.succeeds() && d.route.method != "GET" {
		for _, f := range d.given() {
			if f.place != inHeader {
				e.renew(ctx, f)
			}
		}
	}
	return res
}

var hashSeed = maphash.MakeSeed()

// signature tells apart the ways in which a side has handled requests: by the status, and the branches that it took.
func (r response) signature() uint64 {
	hash := uint64(r.status)
	for site := range r.signal.Taken() {
		hash += maphash.Comparable(hashSeed, site)
	}
	return hash
}

// discover finds the routes and their fields, in a session of the original that has just begun.
func (s *searcher) discover(ctx context.Context, first *session) error {
	e := &explorer{searcher: s, session: first, tried: map[string]int{}}
	e.addDeclared(ctx, s.examples())
	hasTable := len(first.start.Listener.Routes) > 0
	for range maxRounds {
		before := s.progress()
		if !hasTable {
			e.probeCandidates(ctx)
		}
		e.solveRoutes(ctx)
		if s.progress() == before {
			break
		}
	}
	for _, r := range s.routes {
		e.widen(ctx, r)
	}
	s.phase("finding routes").Inputs = e.probes
	if e.isSpent() || len(s.routes) >= maxRoutes {
		s.addCaveat("the search for routes and their fields was cut short")
	}
	return e.err
}

// progress counts the routes, and those of them that work.
func (s *searcher) progress() int {
	count := len(s.routes)
	for _, r := range s.routes {
		if len(r.accepted) > 0 {
			count++
		}
	}
	return count
}

// examples returns the requests that the user's cases and the project show.
func (s *searcher) examples() []Request {
	var all []Request
	for _, c := range s.Cases {
		all = append(all, c.Requests...)
	}
	for _, text := range s.Documents {
		all = append(all, examplesIn(text)...)
	}
	for _, code := range s.Tests {
		all = append(all, testRequestsIn(code)...)
	}
	for _, text := range s.Archives {
		all = append(all, archivedRequests(text)...)
	}
	return slices.DeleteFunc(all, func(r Request) bool { return !token.MatchString(r.Method) })
}

func (s *searcher) routeWith(method, path string) *route {
	for _, r := range s.routes {
		if r.method == method && shapeOf(r.path) == shapeOf(path) {
			return r
		}
	}
	return nil
}

// routeOf returns the route that a request is for, or nil, and the values of its parameters.
// One with fewer parameters comes first.
func (s *searcher) routeOf(request Request) (best *route, parameters []string) {
	path, _, _ := strings.Cut(request.Path, "?")
	for _, r := range s.routes {
		found, ok := r.match(path)
		isBetter := best == nil || len(found) < len(parameters)
		if ok && r.method == request.Method && isBetter {
			best = r
			parameters = found
		}
	}
	return best, parameters
}

// addDeclared adds the routes in the framework's table, and the examples in any schema.
func (e *explorer) addDeclared(ctx context.Context, examples []Request) {
	table := e.session.start.Listener.Routes
	for _, listed := range firstN(table, maxRoutes) {
		path := usualPath(listed.Path)
		if path == "" || !token.MatchString(listed.Method) {
			e.skipped = addNew(e.skipped, listed.Method+" "+listed.Path)
		} else if e.routeWith(listed.Method, path) == nil {
			r := newRoute(listed.Method, path)
			r.isDeclared = true
			e.routes = append(e.routes, r)
		}
	}
	for _, listed := range table[min(maxRoutes, len(table)):] {
		e.skipped = addNew(e.skipped, listed.Method+" "+listed.Path)
	}
	schemas := slices.Clone(e.Schemas)
	for _, path := range servedSchemas {
		if res := e.send(ctx, newRoute("GET", path).best); res.succeeds() && res.isJSON {
			schemas = append(schemas, string(res.body.Plain()))
		}
	}
	e.memory = memory{}
	for _, text := range schemas {
		e.declared = append(e.declared, schemaRequests(text)...)
	}
	e.declared = append(examples, e.declared...)
}

// candidates returns the paths that may be routes: those of the code and the examples, and longer ones.
func (e *explorer) candidates() []string {
	paths := slices.Clone(e.hints.paths)
	for _, r := range e.declared {
		path, _, _ := strings.Cut(r.Path, "?")
		if known, _ := e.routeOf(r); known == nil && strings.ContainsAny(path, "{<:") {
			paths = addNew(paths, usualPath(path))
		}
	}
	// A prefix may be declared apart from the rest, as for a controller or a group of routes.
	for _, prefix := range e.hints.paths {
		prefix = strings.TrimSuffix(prefix, "/")
		paths = addNew(paths, prefix, usualPath(prefix+"/{id}"))
		for _, rest := range e.hints.paths {
			if prefix != "" && !strings.Contains(prefix, "{") && !strings.HasPrefix(rest, prefix) && e.isPiece(rest) {
				paths = addNew(paths, usualPath(prefix+rest))
			}
		}
	}
	// Code that splits a path has only its words.
	stems := []string{""}
	for _, r := range e.routes {
		stems = addNew(stems, r.path)
		if !strings.HasSuffix(r.path, "}") {
			stems = addNew(stems, usualPath(r.path+"/{id}"))
		}
	}
	pieces := slices.DeleteFunc(slices.Clone(e.hints.paths), func(path string) bool { return !e.isPiece(path) })
	for _, stem := range stems {
		paths = addNew(paths, stem)
		for _, segment := range e.hints.segments {
			paths = addNew(paths, usualPath(stem+"/"+segment))
		}
		for _, rest := range pieces {
			paths = addNew(paths, usualPath(stem+rest))
		}
	}
	for _, r := range e.declared {
		path, _, _ := strings.Cut(r.Path, "?")
		paths = addNew(paths, usualPath(e.withParameters(path)))
	}
	return paths
}

// withParameters returns an example's path with a parameter in place of each segment that the code does not have.
func (e *explorer) withParameters(path string) string {
	segments := strings.Split(path, "/")
	for i, segment := range segments {
		isInCode := letters.MatchString(segment) && strings.Contains(e.Original.Code, segment)
		if plainSegment.MatchString(segment) && !isInCode {
			segments[i] = "{id}"
		}
	}
	return strings.Join(segments, "/")
}

// isPiece reports whether a path from the code may be the end of a longer one,
// since it has been tried by itself in vain.
func (e *explorer) isPiece(path string) bool {
	_, isTried := e.tried["GET "+shapeOf(path)]
	isPart := func(r *route) bool { return strings.HasPrefix(shapeOf(r.path), shapeOf(path)) }
	return isTried && path != "/" && !slices.ContainsFunc(e.routes, isPart)
}

// probeCandidates adds those that are routes. A path with parameters is tried again once more values are known.
func (e *explorer) probeCandidates(ctx context.Context) {
	for pass := range 2 { // the first shows which paths are pieces
		for _, path := range e.candidates() {
			for _, method := range e.hints.methods {
				key := method + " " + shapeOf(path)
				known, isTried := e.tried[key]
				isStale := pass == 0 && known < len(e.memory.sources) && slices.Contains(e.hints.paths, path)
				covering, _ := e.routeOf(Request{Method: method, Path: path})
				if isTried && !isStale || e.routeWith(method, path) != nil || len(e.routes) == maxRoutes {
					continue
				}
				e.tried[key] = len(e.memory.sources)
				if r := newRoute(method, path); e.isRoute(ctx, r, covering) {
					e.routes = append(e.routes, r)
					e.solveRoute(ctx, r)
				}
			}
		}
	}
}

// isRoute reports whether the original knows a candidate. Covering is a route with a parameter that matches it too.
func (e *explorer) isRoute(ctx context.Context, r, covering *route) bool {
	d, res := e.reach(ctx, r.best)
	if res.status == 0 || res.findsNoRoute() {
		return false
	}
	r.best = d
	// What answers alike with any one of its words changed, or without its last parameter, is some other route.
	segments := strings.Split(r.path, "/")
	for i, segment := range segments {
		changed := slices.Clone(segments)
		changed[i] = unknownWord
		isLast := i == len(segments)-1
		switch {
		case i == 0 || r.path == "/":
			continue
		case isLast && (segment == "" || segment[0] == '{') && i > 1:
			changed = segments[:i]
		case strings.HasPrefix(segment, "{"):
			continue
		}
		unlike := *r
		unlike.path = strings.Join(changed, "/")
		other := e.sendAnew(ctx, draft{route: &unlike, values: d.values})
		if other.signature() == res.signature() && (!res.succeeds() || covering != nil || isAlike(other, res)) {
			return false
		}
	}
	return true
}

// isAlike reports whether two responses have bodies of one form.
func isAlike(a, b response) bool {
	return a.body.Kind == b.body.Kind && fmt.Sprint(a.body.Keys) == fmt.Sprint(b.body.Keys)
}
