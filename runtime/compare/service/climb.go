package service

// This file searches from refused requests for one that is accepted. It changes one field at a time,
// always of the request that has got furthest, and first the fields that an error names.

import (
	"cmp"
	"context"
	"fmt"
	"iter"
	"slices"

	"vouch/runtime/compare/value"
)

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
	isWellFormed := func(r response) bool { return r.answersBelow500() && !r.isMalformed() }
	return cmp.Or(
		trueFirst(a.response.answersBelow500(), b.response.answersBelow500()),
		trueFirst(isWellFormed(a.response), isWellFormed(b.response)),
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

// refusals holds the ways in which the original has refused the requests of a route.
type refusals map[string]bool

// add notes a response, and reports whether it refuses in a new way. No answer at all does not count.
func (seen refusals) add(res response, r *route) bool {
	key := fmt.Sprint(res.signature(), weightOf(res.body), namesIn(res, r))
	if seen[key] || res.status == 0 {
		return false
	}
	seen[key] = true
	return true
}

// climb searches from some attempts for a request that is accepted.
func (e *explorer) climb(ctx context.Context, r *route, attempts []attempt) {
	seen := refusals{}
	limit := e.probes + maxSolveProbes
	mayProbe := func() bool { return e.probes < limit && !e.isSpent() }
	slices.SortStableFunc(attempts, attempt.compare)
	best := attempts[0]
	for len(attempts) > 0 && mayProbe() {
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
			isNew := seen.add(res, r)
			if isNew {
				attempts = append(attempts, next)
			}
			if isNew && next.compare(from) < 0 {
				attempts = append(attempts, from) // its other neighbours are still to be tried
				break
			}
			if !mayProbe() {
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
		const beforeSourced = 2
		leftOut := []choice{{}}
		for i, c := range slices.Concat(plain[:beforeSourced], leftOut, sourced, plain[beforeSourced:]) {
			if !from.mayChange(f, c.value) {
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

// mayChange reports whether a value, or Absent, is worth trying in a field.
// A parameter of the path is never left out, and is changed only after a refusal for the request's form.
func (a attempt) mayChange(f *field, v value.Value) bool {
	if v.Is(value.Absent) {
		return f.place != inPath
	}
	return f.fits(v) && (f.place != inPath || a.response.isMalformed())
}
