package service

// This file finds a request that a route accepts. It first finds what lets one in and what its path can name. It then
// changes one field at a time, always of the request that has got furthest, and first the fields that an error names.

import (
	"cmp"
	"context"
	"fmt"
	"iter"
	"maps"
	"regexp"
	"slices"
	"strings"

	"vouch/runtime/compare/gen"
	"vouch/runtime/compare/value"
)

const (
	// maxSolveProbes bounds the requests of one attempt at a route.
	maxSolveProbes = 900
	// So many sources are tried for a parameter of a path, and for any other field.
	maxPathSources  = 4
	maxFieldSources = 5
	maxWordsTried   = 16
)

// A choice is a value that a field is tried with, and its source if it has one.
type choice struct {
	value  value.Value
	source source
	prefix string
}

// choose returns a draft with a choice. The field has that source from then on.
func (d draft) choose(f *field, c choice) draft {
	f.source = c.source
	f.prefix = c.prefix
	f.sample = c.value
	return d.with(f, c.value)
}

// A credential is a header with its value.
type credential struct {
	name string
	choice
}

func (e *explorer) sourcedChoices(r *route, f *field, limit int) []choice {
	var all []choice
	for _, from := range firstN(e.memory.likeliest(r, f), limit) {
		k, _ := e.memory.latest(from)
		all = append(all, choice{value: k.value, source: from})
	}
	return all
}

// reach returns a draft with credentials, and with parameters that name something, if it finds those. It has sent it.
func (e *explorer) reach(ctx context.Context, d draft) (draft, response) {
	r := d.route
	var parameters []*field
	for _, f := range r.fields {
		if f.place != inPath {
			continue
		}
		parameters = append(parameters, f)
		if choices := e.sourcedChoices(r, f, 1); choices != nil && (r.method != "PUT" || !d.has(f)) {
			d = d.choose(f, choices[0])
		} else if !d.has(f) {
			d = d.with(f, value.OfInt(1))
		}
	}
	d, res := e.authorize(ctx, d)
	for _, f := range parameters {
		first := choice{d.values[f], f.source, ""}
		choices := e.sourcedChoices(r, f, maxPathSources)
		if slices.Contains(e.routes, r) || slices.Contains(e.hints.paths, r.path) {
			choices = append(choices, e.plainChoices(f)...)
		}
		for i := 0; i < len(choices) && res.findsNoRoute(); i++ {
			if f.fits(choices[i].value) {
				d = d.choose(f, choices[i])
				res = e.sendAnew(ctx, d)
			}
		}
		if res.findsNoRoute() {
			d = d.choose(f, first)
		}
	}
	return d, res
}

var secretName = regexp.MustCompile(`(?i)token|key|secret|password|session|cookie|jwt`)

// authorize sends a draft. If it is not let in, it tries the headers that the code names with what may be secrets.
func (e *explorer) authorize(ctx context.Context, d draft) (draft, response) {
	res := e.sendAnew(ctx, d)
	if !res.lacksCredentials() {
		return d, res
	}
	tries := slices.Clone(e.credentials)
	if key := fmt.Sprint("credentials for ", d.route); e.credentials == nil || slices.Contains(e.routes, d.route) {
		if e.credentials == nil {
			key = "credentials"
		}
		if known, isTried := e.tried[key]; !isTried || known < len(e.memory.sources) {
			e.tried[key] = len(e.memory.sources)
			tries = append(tries, e.likelyCredentials()...)
		}
	}
	for i, c := range tries {
		f := d.route.field(inHeader, c.name)
		next := d.choose(f, c.choice)
		if other := e.sendAnew(ctx, next); other.status != 0 && !other.lacksCredentials() {
			if i >= len(e.credentials) {
				e.credentials = append(e.credentials, c)
			}
			return next, other
		}
		f.source = source{}
	}
	return d, res
}

func (e *explorer) likelyCredentials() []credential {
	const maxSecrets = 60
	var secrets []choice
	for _, from := range e.memory.sources {
		if k, _ := e.memory.latest(from); secretName.MatchString(from.name) {
			secrets = append(secrets, choice{value: k.value, source: from})
		}
	}
	for _, text := range slices.Concat([]string{secret}, firstN(e.hints.constants.Strings, maxSecrets)) {
		secrets = append(secrets, choice{value: value.OfString(text)})
	}
	var all []credential
	for _, r := range e.declared {
		for _, name := range slices.Sorted(maps.Keys(r.Headers)) {
			if token.MatchString(name) && len(all) < maxSecrets {
				all = append(all, credential{strings.ToLower(name), choice{value: value.OfString(r.Headers[name])}})
			}
		}
	}
	for _, c := range secrets {
		for _, name := range e.hints.headers {
			all = append(all, credential{name, c})
			if name == "authorization" {
				all = append(all, credential{name, choice{value.OfString("Bearer " + wordOf(c.value)), c.source, "Bearer "}})
			}
		}
	}
	return all
}

var (
	countName = regexp.MustCompile(`(?i)id$|count|quantity|qty|amount|price|cents|total|size|limit|page|offset|` +
		`num|days|hours|minutes|seconds|ttl|age$|score|points|priority|rating|capacity|seats|year|min|max`)
	flagName = regexp.MustCompile(`^(?:is|has)[A-Z_]|(?i:done|active|enabled|completed|archived|read$)`)
	listName = regexp.MustCompile(`(?i)(tags|items|lines|labels|options|ids|members|roles|entries)$`)
)

// kindOf returns the likeliest kind of a field's values.
func (e *explorer) kindOf(name string) value.Kind {
	switch {
	case e.hints.kinds[value.Fold(name)] != "":
		return e.hints.kinds[value.Fold(name)]
	case listName.MatchString(name):
		return value.List
	case flagName.MatchString(name):
		return value.Bool
	case countName.MatchString(name):
		return value.Int
	}
	return value.String
}

// usualValues returns everyday values of a kind for a field, the likeliest first.
func (e *explorer) usualValues(kind value.Kind, name string) []value.Value {
	all := slices.Clone(gen.Formatted(kind, name))
	constants := e.hints.constants
	switch kind {
	case value.Int:
		all = append(all, value.OfInt(2), value.OfInt(1), value.OfInt(10), value.OfInt(12), value.OfInt(500))
		for _, n := range constants.Numbers {
			if isStatus := n.Number() >= 200 && n.Number() < 600; n.Is(value.Int) && !isStatus && len(all) < maxWordsTried {
				all = append(all, n)
			}
		}
	case value.Float:
		all = append(all, value.OfFloat(2.5), value.OfFloat(0.25), value.OfInt(2))
	case value.Bool:
		all = append(all, value.OfBool(true), value.OfBool(false))
	case value.List:
		record := e.record()
		all = append(all, value.OfList(value.OfString("ann"), value.OfString("bob")), value.OfList(record),
			value.OfList(value.OfInt(1), value.OfInt(2)), value.OfList())
	case value.Map:
		all = append(all, e.record(), value.OfField("ann", value.OfInt(2)), value.OfField("ann", value.OfString("bob")))
	default:
		isNoValue := func(text string) bool {
			return slices.Contains(e.hints.methods, text) || strings.ContainsAny(text, "/%{")
		}
		words := slices.DeleteFunc(slices.Clone(constants.Strings), isNoValue)
		slices.SortStableFunc(words, func(a, b string) int { return e.rankAsValue(a) - e.rankAsValue(b) })
		for _, text := range slices.Concat([]string{"ann", "Blue mug 12"}, firstN(constants.Matches, maxWordsTried),
			firstN(words, 2*maxWordsTried), []string{"AB-12", "ABC", "2024-03-15", "12.50"}) {
			all = append(all, value.OfString(text))
		}
	}
	return all
}

// rankAsValue puts last the words of the code that are declared as fields.
func (e *explorer) rankAsValue(text string) int {
	return len(e.hints.kinds[value.Fold(text)])
}

// record returns an object with every field that the code names, other than lists.
func (e *explorer) record() value.Value {
	record := value.Value{Kind: value.Map}
	for _, name := range e.hints.names {
		if known := e.memory.named(name); known != nil {
			record = record.WithField(name, known[0].value)
		} else if kind := e.kindOf(name); kind != value.List {
			record = record.WithField(name, e.usualValues(kind, name)[0])
		}
	}
	return record
}

// plainChoices returns values of every kind that a field's place can hold, those of its likeliest kind first.
func (e *explorer) plainChoices(f *field) []choice {
	kinds := []value.Kind{value.Int, value.String, value.Bool}
	if f.place == inBody || f.place == inReply {
		kinds = append(kinds, value.List, value.Map, value.Float)
	}
	likeliest := e.kindOf(f.name)
	slices.SortStableFunc(kinds, func(a, b value.Kind) int { return rankOf(b == likeliest) - rankOf(a == likeliest) })
	var first, rest []choice
	for _, kind := range kinds {
		for i, v := range e.usualValues(kind, f.name) {
			if i == 0 {
				first = append(first, choice{value: v})
			} else {
				rest = append(rest, choice{value: v})
			}
		}
	}
	return append(first, rest...)
}

func rankOf(isSo bool) int {
	if isSo {
		return 1
	}
	return 0
}

// An attempt is a request that has been refused, with the sources that its fields had.
type attempt struct {
	draft
	response response
	fields   map[*field]field
}

func newAttempt(d draft, res response) attempt {
	a := attempt{d, res, map[*field]field{}}
	for _, f := range d.given() {
		a.fields[f] = *f
	}
	return a
}

// restore gives the route's fields the sources that they had in the attempt.
func (a attempt) restore() {
	for _, f := range a.route.fields {
		f.source = a.fields[f].source
		f.prefix = a.fields[f].prefix
		f.sample = a.fields[f].sample
	}
}

// compare orders attempts, the one that has got furthest first. A refusal for the state of
// things comes before one for the request's form. Of equals, the one with less to complain of wins.
func (a attempt) compare(b attempt) int {
	stage := func(r response) int {
		return rankOf(r.status > 0 && r.status < 500) + rankOf(r.status > 0 && r.status < 500 && !r.isMalformed())
	}
	return cmp.Or(
		stage(b.response)-stage(a.response),
		len(b.response.signal.Branches)-len(a.response.signal.Branches),
		weightOf(a.response.body)-weightOf(b.response.body))
}

// weightOf counts the items of the lists and objects at the top of a value.
func weightOf(v value.Value) int {
	weight := len(v.Items)
	for _, item := range v.Items {
		weight += len(item.Items)
	}
	return weight
}

// solveRoutes tries again each route that has accepted nothing. Those that make things come first.
func (e *explorer) solveRoutes(ctx context.Context) {
	routes := slices.Clone(e.routes)
	rank := func(r *route) int { return 2*strings.Count(r.path, "{") + rankOf(!r.takesBody()) }
	slices.SortStableFunc(routes, func(a, b *route) int { return rank(a) - rank(b) })
	for _, r := range routes {
		e.solveRoute(ctx, r)
	}
}

func (e *explorer) solveRoute(ctx context.Context, r *route) {
	key := "solving " + r.String()
	if known, isTried := e.tried[key]; r.accepted != nil || isTried && known == len(e.memory.sources) {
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
		if other := e.sendAnew(ctx, d); other.succeeds() {
			e.accept(ctx, d)
			return
		} else if other.status != 0 {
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
		if f.place == inHeader || f.place == inPath && (f.source != source{} || !d.has(f)) {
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

// climb searches from some attempts for a request that is accepted.
func (e *explorer) climb(ctx context.Context, r *route, attempts []attempt) {
	seen := map[string]bool{}
	limit := e.probes + maxSolveProbes
	slices.SortStableFunc(attempts, attempt.compare)
	best := attempts[0]
	for len(attempts) > 0 && e.probes < limit && !e.isSpent() {
		slices.SortStableFunc(attempts, attempt.compare)
		from := attempts[0]
		attempts = attempts[1:]
		if from.compare(best) < 0 {
			best = from
		}
		for d := range e.neighbours(from) {
			res := e.sendAnew(ctx, d)
			if res.succeeds() {
				e.accept(ctx, d)
				return
			}
			next := newAttempt(d, res)
			key := fmt.Sprint(res.signature(), weightOf(res.body), namesIn(res, r))
			if !seen[key] && res.status != 0 {
				seen[key] = true
				attempts = append(attempts, next)
				if next.compare(from) < 0 {
					attempts = append(attempts, from)
					break
				}
			}
			if e.probes >= limit || e.isSpent() {
				break
			}
		}
	}
	best.restore()
	r.best = best.draft
}

// namesIn returns those of a route's fields that a response mentions.
func namesIn(res response, r *route) []string {
	var names []string
	text := wordOf(res.body)
	if res.body.Is(value.Map) {
		text = wordOf(value.OfList(res.body.Items...))
	}
	words := word.FindAllString(text, -1)
	for _, f := range r.fields {
		if slices.ContainsFunc(words, func(w string) bool { return value.SameName(w, f.name) }) {
			names = addNew(names, f.name)
		}
	}
	return names
}

// neighbours yields the drafts that differ from an attempt in one field. Every field gets its likeliest
// values before any gets its next, except that those which the response names get all theirs first.
func (e *explorer) neighbours(from attempt) iter.Seq[draft] {
	r := from.route
	for _, name := range e.hints.names {
		r.field(r.mainPlace(), name)
	}
	for _, name := range e.hints.headers {
		r.field(inHeader, name)
	}
	if len(from.response.sent.Items) > 0 {
		from.draft = e.withAllNames(from.draft, true)
	}
	type change struct {
		field *field
		choice
		rank int
	}
	var changes []change
	named := namesIn(from.response, r)
	for _, f := range r.fields {
		plain := e.plainChoices(f)
		sourced := e.sourcedChoices(r, f, maxFieldSources)
		for i, c := range slices.Concat(plain[:2], []choice{{}}, sourced, plain[2:]) {
			if f.place == inPath && (c.value.Is(value.Absent) || !from.response.isMalformed()) || !c.value.Is(value.Absent) && !f.fits(c.value) {
				continue
			}
			if slices.Contains(named, f.name) {
				i -= maxSolveProbes
			}
			changes = append(changes, change{f, c, i})
		}
	}
	slices.SortStableFunc(changes, func(a, b change) int { return a.rank - b.rank })
	return func(yield func(draft) bool) {
		for _, c := range changes {
			from.restore()
			if !yield(from.choose(c.field, c.choice)) {
				return
			}
		}
	}
}
