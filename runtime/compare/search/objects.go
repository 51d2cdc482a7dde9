package search

// This file passes on what one search has found to those after it: objects that both sides can make, getters
// by which such objects can be compared, and results that may be another function's arguments.

import (
	"context"
	"maps"
	"slices"

	"vouch/runtime/compare/gen"
	"vouch/runtime/compare/match"
	"vouch/runtime/compare/protocol"
	"vouch/runtime/compare/value"
)

const (
	// So many objects are kept of one constructor or function, and of one method.
	objectsPerMaker  = 12
	objectsPerMethod = 3

	callsPerMember    = 16
	resultsPerSubject = 30
	maxResultInputs   = 400
	maxResultLength   = 600
)

// historyLengths holds how many calls of a method without a result are made on the objects that are kept.
var historyLengths = []int{1, 2, 4}

// An earlierResult is what a call has returned on both sides.
type earlierResult struct {
	call gen.Call
	// result is the original's value, and argument is that again or, if it holds objects, the call.
	result, argument value.Value
}

// HasObjects reports whether a search has left objects of a class.
func (p *Pair) HasObjects(class string) bool {
	return p.stock.Has(class)
}

// AddGetter has both sides call a subject's member on the objects in later results.
func (p *Pair) AddGetter(s *match.Subject) {
	key := s.Callable.Name + value.GetterMark
	ours := p.Original.API()
	theirs := p.Other.API()
	ours.Getters = append(ours.Getters, protocol.Getter{ID: s.Callable.ID, Key: key})
	theirs.Getters = append(theirs.Getters, protocol.Getter{ID: s.Counterpart().ID, Key: key})
}

// classMadeBy returns the class of the object that both sides have returned in a trial, or "".
func (s *search) classMadeBy(t trial) string {
	ours := t.original.last()
	theirs := t.other.last()
	switch {
	case ours.Error != nil || theirs.Error != nil || ours.Self:
		return ""
	case s.subject.Callable.Role == protocol.Constructor:
		return s.subject.Class
	case ours.Value.Is(value.Object):
		return ours.Value.Name
	case match.HasValue(ours) && !match.SignalsNoResult(ours):
		return s.subject.Makes
	}
	return ""
}

// spread returns up to n of items, evenly spaced.
func spread[T any](items []T, n int) []T {
	var some []T
	for i := range min(n, len(items)) {
		some = append(some, items[i*max(n, len(items))/n])
	}
	return some
}

// A harvest is what the inputs of a search offer to later ones.
type harvest struct {
	// made holds the calls that have returned an object, by its class, and classes lists those in order.
	made    map[string][]gen.Call
	classes []string
	// changes are the calls that may have changed their receiver.
	changes []gen.Call
	results []earlierResult
	// calls are all that have worked.
	calls []gen.Call
}

func (h *harvest) addObject(class string, c gen.Call) {
	if h.made[class] == nil {
		h.classes = append(h.classes, class)
	}
	h.made[class] = append(h.made[class], c)
}

func (s *search) harvest() harvest {
	h := harvest{made: map[string][]gen.Call{}}
	for _, t := range s.corpus.novel {
		c := t.input.Last()
		outcome := t.original.last()
		if !c.IsShort() || outcome.Error != nil || t.work() > heavyWork+s.corpus.novel[0].work() {
			continue
		}
		h.calls = append(h.calls, c)
		switch class := s.classMadeBy(t); {
		case class != "":
			h.addObject(class, c)
			// It may be declared to return an interface.
			if declared := s.subject.Makes; declared != "" && declared != class {
				h.addObject(declared, c)
			}
		case s.subject.IsBound() && (outcome.Self || !c.Callable.HasResult && c.Callable.Role != protocol.Field):
			h.changes = append(h.changes, c)
		case isWorthPassing(outcome.Value):
			h.results = append(h.results, newEarlierResult(c, outcome.Value))
		}
	}
	return h
}

func isWorthPassing(result value.Value) bool {
	return (result.Len() > 0 || result.IsTextual()) && len(result.String()) < maxResultLength
}

// passOn leaves the search's objects and results with the pair.
func (s *search) passOn() {
	subject := s.subject
	if subject.Callable == nil || s.task.SeedsOnly || len(s.corpus.novel) == 0 {
		return
	}
	if s.found.Differed > 0 && !subject.MaySupply() {
		return
	}
	if !s.hasLearned {
		s.generator.Learn(s.corpus.Corpus)
	}
	if subject.Callable.Role == protocol.Constructor {
		s.pair.noteConstructor(subject.Class, s.feedback[1].counts)
	}
	h := s.harvest()
	s.found.Made = h.classes
	domain := subject.Domains[0]
	limit := objectsPerMaker
	if subject.IsBound() {
		limit = objectsPerMethod
	}
	for _, class := range h.classes {
		var objects []value.Value
		for _, c := range spread(h.made[class], limit) {
			objects = append(objects, c.AsValue())
		}
		s.pair.stock.Add(class, domain, objects)
	}
	s.pair.stock.Add(subject.Class, domain, s.changedObjects(h.changes))
	if steps := h.made[subject.Class]; subject.IsBound() && steps != nil {
		s.pair.stock.AddSteps(subject.Class, steps)
	}
	// A subject that was postponed has left some already.
	isOwn := func(r earlierResult) bool { return r.call.Callable == domain.Callable }
	s.pair.results = append(slices.DeleteFunc(s.pair.results, isOwn), spread(h.results, resultsPerSubject)...)
	s.keepForSequences(h)
	s.keepWorlds()
	s.keepProbe()
}

func (p *Pair) noteConstructor(class string, branches map[int]uint16) {
	if p.constructed == nil {
		p.constructed = map[string]map[int]uint16{}
	}
	maps.Copy(branches, p.constructed[class])
	p.constructed[class] = branches
}

func newEarlierResult(c gen.Call, result value.Value) earlierResult {
	if result.Contains(func(v value.Value) bool { return v.Is(value.Object, value.Opaque) }) {
		return earlierResult{call: c, result: result, argument: c.AsValue()}
	}
	return earlierResult{call: c, result: result, argument: result}
}

// changedObjects returns objects on which some of calls have been made, if those seem to be meant to change them.
func (s *search) changedObjects(calls []gen.Call) []value.Value {
	var objects []value.Value
	for _, length := range historyLengths {
		if length <= len(calls) && !s.hasShown && !s.found.Fails() {
			objects = append(objects, gen.AfterCalls(calls[length-1:min(len(calls), 2*length-1)]...))
		}
	}
	return objects
}

func mayUseResults(s *search) bool {
	return mayGenerate(s) && s.subject.Callable != nil && s.corpus.first != nil && len(s.pair.results) > 0
}

// useResults gives the subject what others have returned, as decode is given the result of encode.
func (s *search) useResults(ctx context.Context) error {
	base := *s.corpus.first
	if len(s.corpus.Productive) > 0 {
		base = s.corpus.Productive[0]
	}
	c := base.Last()
	var inputs []gen.Input
	for _, r := range s.pair.results {
		in := base
		if source := r.call.Unbound(); s.subject.IsBound() && source.Callable.Class == s.subject.Class &&
			source.On.Is(value.Call) {
			in = in.WithArg(0, len(c.Args)-1, source.On)
		}
		for i, arg := range c.Args {
			isAlike := arg.Kind == r.result.Kind || arg.IsSequence() && r.result.IsSequence()
			if isAlike && !s.subject.Domains[0].Params[i].IsFrozen {
				inputs = append(inputs, in.WithArg(0, i, r.argument))
			}
		}
	}
	return s.runAll(ctx, spread(inputs, maxResultInputs), wide)
}

// useEarlierObjects begins sequences with the calls that have made an object in their own searches.
// Those have found out what they take, which no guess would if that is a text in some format.
func (s *search) useEarlierObjects(ctx context.Context) error {
	var inputs []gen.Input
	for _, d := range s.subject.Domains {
		for _, c := range s.pair.calls[d.Callable] {
			if d.IsMaker {
				inputs = append(inputs, gen.Sequence(c))
			}
		}
	}
	return s.runAll(ctx, inputs, wide)
}

// useEarlierCalls does the same for the members, each on one of the objects.
func (s *search) useEarlierCalls(ctx context.Context) error {
	var inputs []gen.Input
	bases := s.corpus.Corpus
	for _, d := range s.subject.Domains {
		if d.IsMaker {
			continue
		}
		for _, c := range s.pair.calls[d.Callable] {
			base := bases[s.random.IntN(len(bases))]
			call := gen.Call{Callable: d.Callable, Args: slices.Clone(c.Unbound().Args)}
			if d.Callable.IsFunction() {
				call.Args[0] = value.OfResult(0)
			}
			inputs = append(inputs, gen.Sequence(base.Calls[0], call).InWorldOf(base))
		}
	}
	return s.runAll(ctx, inputs, wide)
}

// awaitedClasses returns those of the objects in the results that can be compared better once other searches have run.
func (s *search) awaitedClasses() []string {
	if s.task.HasPendingGetters == nil {
		return nil
	}
	var seen []string
	note := func(v value.Value) bool {
		if v.Is(value.Object) && !slices.Contains(seen, v.Name) {
			seen = append(seen, v.Name)
		}
		return false
	}
	for _, t := range s.corpus.novel {
		if outcome := t.original.last(); !outcome.Self {
			outcome.Value.Contains(note)
		}
	}
	// A method that returns a new object of its class is to be used on those that all such methods make.
	isStep := s.subject.IsBound() && s.harvest().made[s.subject.Class] != nil
	if isStep && !slices.Contains(seen, s.subject.Class) {
		seen = append(seen, s.subject.Class)
	}
	var awaited []string
	for _, class := range seen {
		if s.task.HasPendingGetters(class) || isStep && class == s.subject.Class {
			awaited = append(awaited, class)
		}
	}
	return awaited
}

// withReceiver gives a seed that lacks one, as an example in a document does, an object of the stock.
func (s *search) withReceiver(in gen.Input) gen.Input {
	objects := s.pair.stock.Of(s.subject.Class)
	if !s.subject.IsBound() || len(objects) == 0 || !in.At(0).On.Is(value.Absent) {
		return in
	}
	return in.WithArg(0, len(in.Last().Args)-1, objects[0])
}
