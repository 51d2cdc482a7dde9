package match

// This file deals with a function that takes any keywords, as by Python's **kwargs.
// Each keyword that a seed passes has become an optional parameter by the time that it is paired.

import (
	"fmt"
	"slices"
	"strings"

	"vouch/runtime/compare/value"
)

// isMapOfNames reports whether a type is a map whose keys may be keywords.
func isMapOfNames(t value.Type) bool {
	t = t.NonNull()
	return t.Kind == value.Map && (t.Item(0).Kind == value.String || !t.Item(0).IsKnown())
}

// keywords returns the source of a map that holds the keywords which no other parameter has taken.
func (b *binder) keywords() source {
	s := source{isKeywords: true}
	for _, i := range b.free() {
		p := b.from.Params[i]
		if !isOptionalKeyword(p) {
			continue
		}
		key, isNegated := b.names.parameter(b.from, p.Name)
		entry := source{param: &i, name: key, isNegated: isNegated}
		if key == p.Name && strings.Contains(key, "_") {
			// The port's language may have its own convention, as in maxAge.
			entry.doubt = "with " + key + " as a key of the other's map"
		}
		b.takes[i] = true
		s.parts = append(s.parts, entry)
	}
	return s
}

// keywordMap returns a map of the keywords that the call gives. One that is given as a null stays a key.
func (a *application) keywordMap(s source, t value.Type) value.Value {
	entries := value.Value{Kind: value.Map}
	for _, entry := range s.parts {
		if !a.call.Args[*entry.param].Is(value.Absent) {
			p := value.Param{Name: entry.name, Type: t.NonNull().Item(1), Optional: true}
			entries = entries.WithField(entry.name, a.passedOn(entry, p))
		}
	}
	return entries
}

// hasEmptyKeywords reports whether the other side takes a map of keywords, and none is known to put in it.
func (b Binding) hasEmptyKeywords() bool {
	return slices.ContainsFunc(b.sources, func(s source) bool { return s.isKeywords && s.parts == nil })
}

// untakenCaveat returns the caveat for a parameter that the other side does not take.
func (s *Subject) untakenCaveat(p value.Param) string {
	return fmt.Sprintf("%s is compared without %s, which the other does not take", s.Callable, p.Name)
}

// UntakenKeywords returns the parameters that only a seed has named, and that the other side does not take.
func (s *Subject) UntakenKeywords() []int {
	if s.Domains == nil || !s.Callable.Keywords {
		return nil
	}
	var untaken []int
	for i, p := range s.Callable.Params {
		if isOptionalKeyword(p) && p.Default.Is(value.Absent) && s.Domains[0].Params[i].IsFrozen {
			untaken = append(untaken, i)
		}
	}
	return untaken
}

// ExcuseKeyword takes back the caveat for one of the UntakenKeywords.
func (s *Subject) ExcuseKeyword(i int) {
	caveat := s.untakenCaveat(s.Callable.Params[i])
	s.Caveats = slices.DeleteFunc(s.Caveats, func(other string) bool { return other == caveat })
}
