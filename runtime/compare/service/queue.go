package service

// This file fills each route's queue of requests that are worth sending: hazards, and those that comparisons suggest.

import (
	"slices"

	"vouch/runtime/compare/value"
)

// learnFrom builds on a step that has taken a new way through originalSide or otherSide.
// It returns the steered drafts of any step.
func (s *searcher) learnFrom(st step, original, res response, side int) []draft {
	r := st.route
	isBorrowed := func(f *field) bool { return !f.hasSource() && reference.MatchString(st.draft.values[f].Text) }
	if st.draft.route == nil || st.oddity != ordinary || slices.ContainsFunc(r.fields, isBorrowed) {
		return nil
	}
	in := st.draft.call()
	inputs, _ := r.generator.Steered(in, res.signal.Operands)
	steered := r.drafts(inputs...)
	if s.signatures[side][res.signature()] {
		return steered
	}
	s.signatures[side][res.signature()] = true
	r.queue = firstN(append(slices.Clone(firstN(steered, maxSteered)), r.queue...), maxQueue)
	if original.succeeds() && len(r.pool.Corpus) < maxCorpus {
		r.pool.Corpus = append(r.pool.Corpus, st.draft.unbound().call())
		r.pool.Productive = r.pool.Corpus
	}
	return steered
}

func (r *route) dequeue(isWanted bool) (draft, bool) {
	if !isWanted || len(r.queue) == 0 {
		return draft{}, false
	}
	d := r.queue[0]
	r.queue = r.queue[1:]
	return d, true
}

// enqueueHazards has a route try the values on which languages part, in a random order.
func (s *searcher) enqueueHazards(r *route) {
	full := r.base()
	for _, d := range r.accepted {
		for _, f := range d.given() {
			if !full.has(f) {
				full = full.with(f, d.values[f])
			}
		}
	}
	r.queue = r.drafts(r.generator.Hazards(full.call())...)
	s.random.Shuffle(len(r.queue), func(i, j int) { r.queue[i], r.queue[j] = r.queue[j], r.queue[i] })
	var plain []draft
	for _, f := range full.given() {
		if f.place != inPath {
			plain = append(plain, r.base().with(f, value.Value{}))
		}
		v := full.values[f]
		if !f.hasSource() && v.Is(value.String) && f.place != inPath {
			for _, text := range []string{"", " ", " " + v.Text + " ", v.Text + "é"} {
				plain = append(plain, r.base().with(f, value.OfString(text)))
			}
		}
	}
	marked := r.drafts(r.generator.WithMarks(r.base().call())...)
	r.queue = firstN(slices.Concat(r.accepted, plain, marked, r.queue), maxQueue)
}
