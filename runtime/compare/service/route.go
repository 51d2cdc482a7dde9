package service

// This file holds what is known of a route. To package gen a route is a function, whose parameters are its fields.

import (
	"math"
	"regexp"
	"slices"
	"strings"
	"time"

	"vouch/runtime/compare/gen"
	"vouch/runtime/compare/protocol"
	"vouch/runtime/compare/search"
	"vouch/runtime/compare/value"
)

// A place is the part of a request that a field is in.
type place int

const (
	inPath place = iota
	inQuery
	inHeader
	inBody
	// asBody is a body that is no object.
	asBody
	// inReply is a field of the object with which the service's own requests are answered.
	inReply
)

// A field is one value that the requests of a route may have.
type field struct {
	place place
	name  string
	// isShown says that an example or a schema has it. Otherwise its name and its type are guesses.
	isShown bool
	// isLoose says that the original takes a value of another type too.
	isLoose bool
	// isUnique says that the original refuses a value which it has had before.
	isUnique bool
	// source, if set, is where its values come from, each after the prefix.
	source source
	prefix string
	// sample is one of those values.
	sample value.Value
}

func (f *field) hasSource() bool {
	return f.source != source{}
}

// A route is a method with a path, in which each parameter is spelled as in /items/{id}.
type route struct {
	method, path string
	fields       []*field
	// isForm says that its body is a form, and not JSON.
	isForm bool
	// isDeclared says that a framework's table has it.
	isDeclared bool
	// overflowsByDesign says that the sides have agreed although the original's integers overflowed, as in a hash.
	overflowsByDesign bool
	// waited is how long the original has taken over those of its requests that were slow.
	waited time.Duration
	// isUnsettled says that a difference has been seen, and there was no time to confirm it.
	isUnsettled bool
	// sends says that the original sends requests of its own for it.
	sends bool

	// examples are the project's requests, and accepted some that the original has taken.
	examples, accepted []draft
	// best is the request that has got furthest, while none is accepted.
	best draft

	// These are set once its fields are known.
	generator *gen.Generator
	callable  *protocol.Callable
	pool      gen.Pool
	// queue holds requests that are still to be sent.
	queue []draft

	found search.Findings
	// agreedKinds holds the fields that both sides have accepted, with the kinds of their values.
	agreedKinds map[*field][]value.Kind
}

func (r *route) String() string {
	return strings.TrimSpace(r.method + " " + r.path) // that of the other requests has no method
}

var parameter = regexp.MustCompile(`\{([^/{}]*)\}`)

func newRoute(method, path string) *route {
	r := &route{method: method, path: path, agreedKinds: map[*field][]value.Kind{}}
	for _, found := range parameter.FindAllStringSubmatch(path, -1) {
		r.fields = append(r.fields, &field{place: inPath, name: found[1]})
	}
	r.best = draft{route: r}
	return r
}

// shapeOf returns a path without the names of its parameters.
func shapeOf(path string) string {
	return parameter.ReplaceAllString(path, "{}")
}

// match returns the values of the route's parameters in a path without a query.
func (r *route) match(path string) ([]string, bool) {
	pattern := strings.ReplaceAll(regexp.QuoteMeta(shapeOf(r.path)), `\{\}`, "([^/]+)")
	found := regexp.MustCompile("^" + pattern + "$").FindStringSubmatch(path)
	if found == nil {
		return nil, false
	}
	return found[1:], true
}

// noteTime counts the time of a response, if it has been slow.
func (r *route) noteTime(res response) {
	const slow = 400 * time.Millisecond
	if res.took > slow {
		r.waited += res.took
	}
}

// isTooSlow reports whether a route has had its share of waiting, as one soon has that sleeps on purpose.
func (r *route) isTooSlow() bool {
	const share = 1500 * time.Millisecond
	return r.waited > share
}

func (r *route) takesBody() bool {
	return r.method == "POST" || r.method == "PUT" || r.method == "PATCH"
}

// field returns the one with a name in a place, which it adds if need be.
func (r *route) field(p place, name string) *field {
	for _, f := range r.fields {
		if f.place == p && f.name == name {
			return f
		}
	}
	r.fields = append(r.fields, &field{place: p, name: name})
	return r.fields[len(r.fields)-1]
}

// base returns a request from which others are made.
func (r *route) base() draft {
	if len(r.accepted) > 0 {
		return r.accepted[0]
	}
	return r.best
}

// firstAcceptedWith returns the index of the first accepted request that has a field, or -1.
func (r *route) firstAcceptedWith(f *field) int {
	return slices.IndexFunc(r.accepted, func(d draft) bool { return d.has(f) })
}

// prepare gives the route a generator, which learns from the requests that are known to work.
func (r *route) prepare(seed uint64, code string) {
	for i, d := range r.accepted {
		r.accepted[i] = d.unbound()
	}
	r.best = r.best.unbound()
	known := r.accepted
	if known == nil {
		known = []draft{r.best}
	}
	isUnused := func(f *field) bool {
		return f.place != inPath && !slices.ContainsFunc(known, func(d draft) bool { return d.has(f) })
	}
	r.fields = slices.DeleteFunc(r.fields, isUnused)
	r.callable = &protocol.Callable{Role: protocol.Function, Name: r.String()}
	domain := &gen.Domain{Callable: r.callable, IsGuessed: true}
	for _, f := range r.fields {
		r.callable.Params = append(r.callable.Params, value.Param{Name: f.name, Optional: f.place != inPath})
		domain.Params = append(domain.Params, gen.Param{IsFrozen: f.hasSource()})
	}
	for _, d := range known {
		r.pool.Corpus = append(r.pool.Corpus, d.call())
	}
	r.pool.Productive = slices.Clone(r.pool.Corpus)
	r.generator = gen.New(seed, r.String(), gen.Domains{domain}, new(gen.Stock))
	r.generator.UseCode(code)
	r.generator.Learn(r.pool.Corpus)
	r.generator.TakeAsDocuments()
}

// call returns the draft as package gen takes it.
func (d draft) call() gen.Input {
	c := gen.Call{Callable: d.route.callable}
	for _, f := range d.route.fields {
		c.Args = append(c.Args, d.values[f])
	}
	return gen.Sequence(c)
}

// drafts returns those of a generator's inputs that are fit to be sent.
func (r *route) drafts(inputs ...gen.Input) []draft {
	var all []draft
	for _, in := range inputs {
		d := draft{route: r, values: map[*field]value.Value{}}
		isFit := true
		for i, f := range r.fields {
			if v := in.Calls[0].Args[i]; !v.Is(value.Absent) {
				d.values[f] = v
				isFit = isFit && f.fits(v)
			}
		}
		if isFit {
			all = append(all, d)
		}
	}
	return all
}

// plainSegment matches a part of a path that every server hands on as it is.
var plainSegment = regexp.MustCompile(`^[\w][\w.@~-]{0,200}$`)

// fits reports whether a generated value is one that a client could well send in the field.
func (f *field) fits(v value.Value) bool {
	const maxText = 5000
	isUnfit := func(part value.Value) bool {
		isPlain := part.Is(value.Null, value.Bool, value.Int, value.Float, value.String, value.List, value.Map)
		return !isPlain || !part.IsFinite() || math.Abs(part.Number()) > math.MaxInt32 ||
			len(part.Text) > maxText || gen.IsExotic(part.Text)
	}
	switch {
	case v.Contains(isUnfit):
		return false
	case f.place == inPath:
		return plainSegment.MatchString(wordOf(v))
	case f.place == inHeader:
		return printable(wordOf(v)) == wordOf(v)
	}
	return true
}
