package match

// This file offers counterparts for a callable that no name leads to. They are the other
// side's public callables that nothing else has claimed. Only running them can tell which one it is.

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"vouch/runtime/compare/protocol"
)

// Candidates returns what might stand for the callable of an unmatched subject, the likeliest first.
func (p *Pairer) Candidates(s *Subject) []*protocol.Callable {
	c := s.Callable
	if c == nil || !c.HasResult || c.Problem != "" || c.Role != protocol.Method && c.Role != protocol.Function {
		return nil
	}
	isClaimed := map[int]bool{}
	for _, bindings := range p.bindings {
		for _, to := range append(bindings[0].To.Parts(), bindings[0].To) {
			isClaimed[to.ID] = true
		}
	}
	found := p.Other.Filter(func(other *protocol.Callable) bool {
		isFree := other.Public && other.HasResult && other.Problem == "" && !isClaimed[other.ID]
		isAlike := isFree && p.mayStandFor(other, c) && p.mayMakeSame(other, c)
		return isAlike && len(p.bindingsOf(c, []*protocol.Callable{other})) > 0
	})
	slices.SortStableFunc(found, func(a, b *protocol.Callable) int {
		return cmp.Or(sharedWords(c.Name, b.Name)-sharedWords(c.Name, a.Name), likeParams(c, b)-likeParams(c, a))
	})
	return found
}

// mayStandFor reports whether other is used on the same objects as c.
func (p *Pairer) mayStandFor(other, c *protocol.Callable) bool {
	if c.IsFunction() {
		return other.Role == protocol.Function || other.Role == protocol.Method && !isOptionalMethod(other)
	}
	ours := p.classOf(c)
	if other.IsFunction() {
		return takesFirst(other, ours)
	}
	return ours.theirs != nil && slices.Contains(ours.theirs.members, other) && canStandFor(other, c)
}

// mayMakeSame reports whether other's result may be the object that c returns. An object cannot be compared
// with a number, so running the two would not show that replace, which makes a Version, is not Hash.
func (p *Pairer) mayMakeSame(other, c *protocol.Callable) bool {
	made := p.classNamed(c.Makes)
	if made == nil || made.theirs == nil || other.Makes != "" {
		return true
	}
	// Where the other side declares nothing of its result, that may be anything.
	return other.ResultBits == 0
}

var nameWord = regexp.MustCompile(`[A-Z]?[a-z]+|[A-Z]+`)

func sharedWords(a, b string) int {
	count := 0
	for _, word := range nameWord.FindAllString(a, -1) {
		isIt := func(other string) bool { return strings.EqualFold(word, other) }
		if slices.ContainsFunc(nameWord.FindAllString(b, -1), isIt) {
			count++
		}
	}
	return count
}

// PairWith returns an unmatched subject as it would be with one of its Candidates.
// That claims the candidate, until PairWith is called again or Unpair is.
func (p *Pairer) PairWith(s *Subject, candidate *protocol.Callable) *Subject {
	paired := *s
	paired.Unmatched = ""
	paired.IsMissing = false
	paired.IsOptional = false
	paired.IsLookAlike = true
	paired.Matcher = s.Matcher.Fresh()
	p.bind(&paired, counterparts{overloads: []*protocol.Callable{candidate}})
	return &paired
}

// Unpair undoes PairWith.
func (p *Pairer) Unpair(s *Subject) {
	delete(p.bindings, s.Callable)
}
