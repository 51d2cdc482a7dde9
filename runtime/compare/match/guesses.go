package match

// This file finds the guesses that an input rests on, other than the counterpart of the call that is compared.

import (
	"slices"
	"strings"

	"vouch/runtime/compare/gen"
	"vouch/runtime/compare/protocol"
	"vouch/runtime/compare/value"
)

// isGuessed reports whether a subject's counterpart may be the wrong one, or is free to differ.
func (s *Subject) isGuessed() bool {
	return s.Guess != "" || s.IsLookAlike || s.IsHidden
}

// MaySupply reports whether other subjects may be given the objects and results of one whose sides have differed.
// If its counterpart is a guess, that may be all that is wrong, and would be held against those others.
// A guessed constructor is weighed by the methods of its class, which need its objects for that.
func (s *Subject) MaySupply() bool {
	return !s.isGuessed() || s.Callable.Role == protocol.Constructor
}

// GuessedSteps names the guessed counterparts among the calls that lead up to one step of an input: the earlier
// calls, and those that make objects. It returns "" if there are none. The step's own counterpart and the
// constructors of its class are left out, since the verdict on its row takes those guesses into account.
func (s *Subject) GuessedSteps(in gen.Input, step int) string {
	if step >= len(in.Calls) {
		return ""
	}
	own := in.At(step).Callable
	var guesses []string
	note := func(c *protocol.Callable) {
		bindings := s.Bindings[c]
		isOwn := c == own || c.Role == protocol.Constructor && c.Class == own.Class
		if !isOwn && len(bindings) > 0 && bindings[0].isGuessedPairing {
			guesses = append(guesses, c.String()+" taken to be "+bindings[0].To.String())
		}
	}
	noteMaker := func(v value.Value) bool {
		if v.Is(value.Call) && v.Index() >= 0 {
			note(s.Matcher.original.Callables[v.Index()])
		}
		return false
	}
	for _, c := range in.Calls[:step+1] {
		note(c.Unbound().Callable)
		c.On.Contains(noteMaker)
		c.Contains(noteMaker)
	}
	if guesses == nil {
		return ""
	}
	slices.Sort(guesses)
	return "with " + strings.Join(slices.Compact(guesses), " and ")
}
