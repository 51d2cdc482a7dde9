package match

// This file deals with what an API offers in two forms, so that each thing is compared once.

import (
	"slices"

	"vouch/runtime/compare/protocol"
)

// isSecondForm reports whether a callable of the original's is better compared in its other form. The methods of a
// builder or of a plain value are compared as such only if the other side has a class for them too.
func (p *Pairer) isSecondForm(c *protocol.Callable) bool {
	if build := c.Builder(); build != nil {
		return p.classOf(build).theirs != nil
	}
	class := p.classNamed(c.Class)
	if class == nil {
		return false
	}
	if c.Unbound {
		return class.theirs != nil
	}
	// A conversion has the name of its type.
	isTwin := func(other *protocol.Callable) bool {
		return other.Unbound && other.Class == c.Class && (other.Name == c.Name || c.Name == c.Class)
	}
	return class.theirs == nil && slices.ContainsFunc(p.Original.Callables, isTwin)
}

// withoutParts drops the subjects for builders' steps and options' functions that are compared through another.
func withoutParts(subjects []*Subject) []*Subject {
	isPart := map[*protocol.Callable]bool{}
	for _, s := range subjects {
		if s.Domains == nil || !s.IsWanted {
			continue
		}
		s.Parts = s.usedParts()
		for _, part := range s.Parts {
			isPart[part] = true
		}
	}
	return slices.DeleteFunc(subjects, func(s *Subject) bool { return isPart[s.Callable] })
}

// usedParts returns the parts of the subject's callable, other than the options that the other side does not take.
func (s *Subject) usedParts() []*protocol.Callable {
	c := s.Callable
	isUsed := map[*protocol.Callable]bool{}
	for i := range c.Params {
		option := c.OptionFor(i)
		isUsed[option] = isUsed[option] || !s.Domains[0].Params[i].IsFrozen
	}
	return filter(c.Parts(), func(part *protocol.Callable) bool {
		used, isOption := isUsed[part]
		return part.ID != c.ID && (used || !isOption)
	})
}
