package service

// This file learns the fields of a route that has accepted a request: which of the guessed ones
// matter, which must be unique, which optional ones there are, and what values those take.

import (
	"context"
	"slices"
	"strings"

	"vouch/runtime/compare/protocol"
	"vouch/runtime/compare/value"
)

// maxAccepted bounds the requests that are kept for each field of a route.
const maxAccepted = 5

// accept keeps a request that has succeeded, without the guesses that make no difference to it.
func (e *explorer) accept(ctx context.Context, d draft) {
	r := d.route
	r.accepted = []draft{d}
	if r.method != "GET" && !e.sendAnew(ctx, d).succeeds() {
		e.findUnique(ctx, d)
	}
	for _, f := range d.given() {
		if f.place == inPath || f.isShown || f.isUnique {
			continue
		}
		if without := d.with(f, value.Value{}); !e.matters(ctx, without, d, f) {
			d = without
			r.accepted[0] = d
		}
	}
}

// findUnique marks the first field for which a new value makes a repeated request succeed. It tries texts first.
func (e *explorer) findUnique(ctx context.Context, d draft) {
	isOwn := func(f *field) bool { return !f.hasSource() && d.values[f].Is(value.String, value.Int) }
	own := slices.DeleteFunc(d.given(), func(f *field) bool { return !isOwn(f) })
	slices.SortStableFunc(own, func(a, b *field) int { return len(d.values[b].Kind) - len(d.values[a].Kind) })
	for _, f := range own {
		f.isUnique = true
		if e.succeedsRepeatedly(ctx, d) {
			return
		}
		f.isUnique = false
	}
}

// succeedsRepeatedly reports whether the original accepts a draft several times in a row.
func (e *explorer) succeedsRepeatedly(ctx context.Context, d draft) bool {
	const times = 3
	for range times {
		if !e.sendAnew(ctx, d).succeeds() {
			return false
		}
	}
	return true
}

// matters reports whether the original treats a request otherwise than one without some fields,
// or gives one of them back.
func (e *explorer) matters(ctx context.Context, without, with draft, fields ...*field) bool {
	before := e.sendAnew(ctx, without)
	after := e.sendAnew(ctx, with)
	if before.signature() != after.signature() || len(before.sent.String()) != len(after.sent.String()) {
		return true
	}
	if value.Equal(before.body, after.body) {
		return false
	}
	// The body may differ from one time to the next anyway. What counts is a part that does not.
	again := e.sendAnew(ctx, without)
	isMoved := false
	walk(after.body, "", "", func(v value.Value, where, _ string) {
		old := before.at(where)
		if where == "" {
			old = before.body
		}
		isSteady := where != "" && value.Equal(old, again.at(where)) || value.Equal(before.body, again.body)
		isGivenBack := slices.ContainsFunc(fields, func(f *field) bool {
			return old.Is(value.Absent) && value.Equal(v, with.values[f])
		})
		isMoved = isMoved || isGivenBack || isSteady && !value.Equal(v, old)
	})
	return isMoved
}

// widen finds the optional fields of a route, and more values for all.
func (e *explorer) widen(ctx context.Context, r *route) {
	if r.accepted == nil {
		return
	}
	for _, d := range firstN(r.examples, maxWordsTried) {
		if e.sendAnew(ctx, d).succeeds() {
			r.accepted = append(r.accepted, d)
		}
	}
	base := r.base()
	e.refresh(ctx, base)
	optional := slices.Concat(
		e.optionalFields(ctx, base, inQuery, e.hints.names),
		e.optionalFields(ctx, base, inHeader, e.hints.headers))
	if r.takesBody() {
		optional = append(optional, e.optionalFields(ctx, base, inBody, e.hints.names)...)
	}
	if len(e.sendAnew(ctx, base).sent.Items) > 0 {
		r.sends = true
		optional = append(optional, e.optionalFields(ctx, base, inReply, e.hints.names)...)
	}
	for _, f := range r.fields {
		isKnown := r.firstAcceptedWith(f) >= 0
		if isKnown || slices.Contains(optional, f) || f.isShown {
			e.learnValues(ctx, r, f)
		}
	}
}

// optionalFields returns those with some names that the original looks at in a place.
// It tries many at once, and then halves those among which one matters.
func (e *explorer) optionalFields(ctx context.Context, base draft, p place, names []string) []*field {
	var fields []*field
	for _, name := range names {
		if f := base.route.field(p, name); !base.has(f) {
			fields = append(fields, f)
		}
	}
	const valuesTried = 3
	var among func(fields []*field) []*field
	among = func(fields []*field) []*field {
		matters := len(fields) > 0 && e.isTested(ctx, base, fields)
		for n := 0; n < valuesTried && len(fields) > 0 && !matters; n++ {
			d := base
			for _, f := range fields {
				d = d.with(f, e.plainChoices(f)[n].value)
			}
			matters = e.matters(ctx, base, d, fields...)
		}
		switch {
		case !matters:
			return nil
		case len(fields) == 1:
			return fields
		}
		return slices.Concat(among(fields[:len(fields)/2]), among(fields[len(fields)/2:]))
	}
	return among(fields)
}

// isTested reports whether the original compares the value of one of some fields with anything.
// One that has an effect only if it is a certain word shows in no other way.
func (e *explorer) isTested(ctx context.Context, d draft, fields []*field) bool {
	const marker = "zqxj"
	for _, f := range fields {
		d = d.with(f, value.OfString(marker))
	}
	e.detail = protocol.WithOperands
	res := e.sendAnew(ctx, d)
	e.detail = protocol.NoDetail
	isMarker := func(v value.Value) bool { return strings.EqualFold(v.Text, marker) }
	return slices.ContainsFunc(res.signal.Operands, func(o protocol.Operands) bool {
		return isMarker(o.Subject) || len(o.Against) == 1 && isMarker(o.Against[0])
	})
}

// learnValues keeps a few requests with other values of a field.
func (e *explorer) learnValues(ctx context.Context, r *route, f *field) {
	base := r.base()
	if i := r.firstAcceptedWith(f); i >= 0 {
		base = r.accepted[i]
	}
	if f.hasSource() || f.place == asBody {
		return
	}
	e.refresh(ctx, base)
	if kind := e.learnPlainValues(ctx, base, f); kind != value.Absent {
		return
	}
	// One that takes none of those may want what a response has given, as a cursor or a version does.
	for _, c := range e.sourcedChoices(r, f, maxFieldSources) {
		if d := base.choose(f, c); e.sendAnew(ctx, d).succeeds() {
			r.accepted = append(r.accepted, d)
			return
		}
		f.source = source{}
	}
	r.accepted = append(r.accepted, base.with(f, e.plainChoices(f)[0].value))
}

// learnPlainValues keeps a few requests with everyday values of a field, and returns their kind: that which the field
// is known to have, or else the first that is accepted, or else Absent. It notes if another kind is accepted too.
func (e *explorer) learnPlainValues(ctx context.Context, base draft, f *field) value.Kind {
	r := base.route
	kind := base.values[f].Kind
	seen := map[uint64]bool{}
	kept := 0
	isUnique := f.isUnique
	f.isUnique = false
	for _, c := range e.plainChoices(f) {
		isNumberForFloat := c.value.IsNumber() && e.kindOf(f.name) == value.Float
		isOfKind := kind == value.Absent || c.value.Kind == kind || isNumberForFloat
		isWorthTrying := !f.isLoose && f.place == inBody
		if isOfKind {
			isWorthTrying = kept < maxAccepted || kind == value.String
		}
		if !isWorthTrying || !f.fits(c.value) {
			continue
		}
		d := base.with(f, c.value)
		res := e.sendAnew(ctx, d)
		switch {
		case !res.succeeds():
		case !isOfKind:
			f.isLoose = true
		case kept < maxAccepted || !seen[res.signature()]:
			kind = c.value.Kind
			seen[res.signature()] = true
			kept++
			r.accepted = append(r.accepted, d)
		}
	}
	f.isUnique = isUnique
	return kind
}
