package search

// The phase in this file looks for state that two objects share on one side alone. A builder's product, a copy or a
// snapshot should not change with the object that it came from, and a handle should. So the phase takes
// an object from another, changes one of the two, and looks at the other.

import (
	"context"
	"slices"

	"vouch/runtime/compare/gen"
	"vouch/runtime/compare/protocol"
	"vouch/runtime/compare/value"
)

const (
	derivedInputs = 600
	// maxOrigins bounds the sequences that lead to a derived object, and maxOriginCalls the calls of each.
	maxOrigins     = 40
	maxOriginCalls = 6
	maxLaterCalls  = 4
)

// An origin is a sequence whose last call returns an object of a class.
type origin struct {
	calls []gen.Call
	class string
	// input is the sequence that it begins.
	input gen.Input
}

func mayDerive(s *search) bool {
	return mayMutateSequences(s) && !s.found.Fails()
}

// origins returns some from the sequences on which the sides have agreed.
func (s *search) origins() []origin {
	var all []origin
	for _, t := range slices.Concat(s.corpus.novel, s.corpus.agreed) {
		for step := 1; step < min(len(t.input.Calls), maxOriginCalls); step++ {
			o := t.original.Outcomes[step]
			class := s.pair.products[t.input.Calls[step].Callable]
			if len(s.pair.methodCalls[class]) > 0 && o.Error == nil && !o.Self && !o.Value.Is(value.Null) {
				all = append(all, origin{t.input.Calls[:step+1], class, t.input})
			}
		}
	}
	return spread(all, maxOrigins)
}

func (s *search) runDerived(ctx context.Context) error {
	origins := s.origins()
	if len(origins) == 0 || len(s.pair.methodCalls[s.subject.Class]) == 0 {
		return nil
	}
	var inputs []gen.Input
	for range s.scaled(derivedInputs) {
		in := s.afterOrigin(origins[s.random.IntN(len(origins))])
		if s.corpus.markTried(in) {
			inputs = append(inputs, in)
		}
	}
	return s.tryAll(ctx, shortestFirst(inputs), func(t trial) { s.file(t, wide, 0) })
}

// afterOrigin returns an origin's calls, and then some on its first object and on its last.
func (s *search) afterOrigin(o origin) gen.Input {
	calls := slices.Clone(o.calls)
	for range 2 + s.random.IntN(maxLaterCalls-1) {
		class := s.subject.Class
		var receiver value.Value
		if s.random.IntN(2) == 0 {
			class = o.class
			receiver = value.OfResult(len(o.calls) - 1)
		}
		known := s.pair.methodCalls[class]
		call := known[s.random.IntN(len(known))]
		call.On = receiver
		calls = append(calls, call)
	}
	return gen.Sequence(calls...).InWorldOf(o.input)
}

// keepForSequences leaves with the pair the calls that have worked, and the class of what they return.
func (s *search) keepForSequences(h harvest) {
	p := s.pair
	c := s.subject.Callable
	if p.calls == nil {
		p.calls = map[*protocol.Callable][]gen.Call{}
		p.products = map[*protocol.Callable]string{}
		p.methodCalls = map[string][]gen.Call{}
	}
	p.calls[c] = spread(h.calls, callsPerMember)
	if len(h.classes) > 0 {
		p.products[c] = h.classes[0]
	}
	// A method that is known to differ would only be found again. A field may be a copy's, as a struct's is.
	if !s.subject.IsBound() || c.Role != protocol.Method || s.found.Differed+s.found.Accepted > 0 {
		return
	}
	known := slices.DeleteFunc(p.methodCalls[c.Class], func(call gen.Call) bool { return call.Callable == c })
	for _, call := range p.calls[c] {
		known = append(known, call.Unbound())
	}
	p.methodCalls[c.Class] = known
}
