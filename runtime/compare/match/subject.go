package match

import (
	"cmp"
	"slices"

	"vouch/runtime/compare/gen"
	"vouch/runtime/compare/protocol"
	"vouch/runtime/compare/value"
)

// A Subject is one thing to search: a function, a constructor, a member, the sequences of
// calls on a class's objects, or a whole program, which has no Name.
type Subject struct {
	Name string
	// Callable is the original's. It is nil for sequences and for a program.
	Callable *protocol.Callable
	// Class is the original's class that it constructs, or on whose objects it is used.
	Class string
	// Makes is the original's class of which either side declares that it returns an object.
	Makes string
	// IsWanted says that the verdict rests on it. Any other subject only supplies objects.
	IsWanted bool
	// IsOptional says that a port need not have it, as a field. It is compared if it has a counterpart.
	IsOptional bool

	// Domains has an entry for its callable if that has a counterpart, or one for each that a sequence may call.
	Domains gen.Domains
	// Bindings holds the ways to call the other side, in the order in which to try them. All subjects share it.
	Bindings map[*protocol.Callable][]Binding
	Matcher  *Matcher
	// Guess, if set, says why the counterpart may be the wrong one, and ClassGuess why its class may be.
	Guess, ClassGuess string
	// IsGuessedByName says that the counterpart only has a similar name.
	IsGuessedByName bool
	// IsLookAlike says that nothing speaks for the counterpart but what it does.
	IsLookAlike bool
	// IsHidden says that the counterpart is private, and so free to differ.
	IsHidden bool

	// Unmatched says why it cannot be compared, and IsMissing that the reason is the lack of a counterpart.
	Unmatched string
	IsMissing bool
	// Caveats name the parameters that it is compared without.
	Caveats []string
	// Parts are the builder's steps and the options' functions that are compared through it.
	Parts []*protocol.Callable
	// Bug, if set, is a bug in vouch that has ended its comparison.
	Bug error
}

// Clone returns a subject that another search can have at the same time.
func (s *Subject) Clone() *Subject {
	clone := *s
	clone.Matcher = s.Matcher.Fresh()
	clone.Domains = nil
	for _, d := range s.Domains {
		clone.Domains = append(clone.Domains, d.Clone())
	}
	return &clone
}

// IsProgram reports whether the subject is a whole program.
func (s *Subject) IsProgram() bool {
	return s.Name == ""
}

// Title returns what a message calls the subject.
func (s *Subject) Title() string {
	return cmp.Or(s.Name, "the program")
}

// BindingsOf returns the ways in which a call can be passed on to the other side.
func (s *Subject) BindingsOf(c gen.Call) []Binding {
	return s.Bindings[c.Unbound().Callable]
}

// Counterpart returns the first of the other side's callables that stand for the subject's, or nil.
func (s *Subject) Counterpart() *protocol.Callable {
	if bindings := s.Bindings[s.Callable]; len(bindings) > 0 {
		return bindings[0].To
	}
	return nil
}

// IsBound reports whether the subject is a member that is given its receiver as an argument.
func (s *Subject) IsBound() bool {
	return len(s.Domains) == 1 && s.Domains[0].Callable.Member != nil
}

// MayBeGetter reports whether the subject is a member that takes no arguments and has a result.
func (s *Subject) MayBeGetter() bool {
	if !s.IsBound() || len(s.Callable.Params) > 0 || s.Callable.Role != protocol.Field && !s.Callable.HasResult {
		return false
	}
	b := s.Bindings[s.Callable][0]
	return b.To.IsMember() && len(b.To.Params) == 0
}

// UsedOn returns the class of the object that is the subject's receiver or its first argument, or "".
func (s *Subject) UsedOn() string {
	switch {
	case s.IsBound():
		return s.Class
	case s.Callable == nil || !s.Callable.IsFunction() || s.Domains == nil || len(s.Domains[0].Params) == 0:
		return ""
	}
	if t := s.Domains[0].Params[0].Type; t.Kind == value.Call && t.Sealed {
		return t.Name
	}
	return ""
}

// Needs returns the classes whose objects the subject takes.
func (s *Subject) Needs() []string {
	var classes []string
	for _, d := range s.Domains {
		for _, p := range d.Params {
			for _, t := range p.Type.All() {
				if t.Kind == value.Call && !p.IsFrozen && !slices.Contains(classes, t.Name) {
					classes = append(classes, t.Name)
				}
			}
		}
	}
	return classes
}

// Sequences returns the subject whose inputs are a call of one of makers, and then
// calls on its result: of members, and of functions that take it first.
func Sequences(class string, makers, members []*Subject) *Subject {
	s := &Subject{Name: class, Class: class, Bindings: members[0].Bindings, Matcher: members[0].Matcher.Fresh()}
	for _, maker := range makers {
		d := maker.Domains[0].Clone()
		d.IsMaker = true
		s.Domains = append(s.Domains, d)
	}
	for _, member := range members {
		params := slices.Clone(member.Domains[0].Params[:len(member.Callable.Params)])
		if !member.IsBound() {
			params[0] = gen.Param{Type: value.Type{Kind: value.Result}, IsFrozen: true}
		}
		s.Domains = append(s.Domains, &gen.Domain{Callable: member.Callable, Params: params})
	}
	return s
}

func (s *Subject) addCaveat(text string) {
	if !slices.Contains(s.Caveats, text) {
		s.Caveats = append(s.Caveats, text)
	}
}
