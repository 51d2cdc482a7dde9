package match

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"vouch/runtime/compare/gen"
	"vouch/runtime/compare/protocol"
	"vouch/runtime/compare/value"
	"vouch/shell/bug"
)

// A Subject is one thing to compare: a function or a class. The zero Subject is a whole program.
type Subject struct {
	Name  string
	Owner string // its class, or else its name

	// Domains has an entry for each of its callables that has a counterpart.
	Domains gen.Domains
	// Bindings holds, for each of those, the ways to call the other side, in the order in which to try them.
	Bindings map[*protocol.Callable][]Binding

	// Unmatched names each of its callables that has no counterpart, with the reason.
	Unmatched []string
	// Caveats name the parameters that it is compared without.
	Caveats []string
	// Bug, if set, is a bug in vouch that has ended its comparison.
	Bug error
}

// Clone returns a subject that another search can have at the same time.
func (s *Subject) Clone() *Subject {
	clone := *s
	clone.Domains = nil
	for _, d := range s.Domains {
		clone.Domains = append(clone.Domains, &gen.Domain{Callable: d.Callable, Params: slices.Clone(d.Params)})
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

// A Pairer finds the other side's counterparts of the original's callables.
type Pairer struct {
	Original, Other *protocol.API
	Names           Map
	// Spellings are those of the original's code. A field that only the other side declares is spelled by them.
	Spellings map[string]string
	// Asked holds the names to which the user has limited the comparison, if any.
	Asked []string
	// IsPartial says that the other side is one file of several, so its only function need not be a counterpart.
	IsPartial bool
	// ListsInstances says that the original's callables of one name are instances of a generic function.
	ListsInstances bool
}

// Subjects returns a subject for each function and class among wanted. A panic costs only the subject that met it.
func (p *Pairer) Subjects(wanted []*protocol.Callable) []*Subject {
	var all []*Subject
	for _, c := range wanted {
		isOfClass := func(s *Subject) bool { return s.Name == c.Class }
		if c.Role == protocol.Constructor && slices.ContainsFunc(all, isOfClass) {
			continue
		}
		s := newSubject(c)
		s.Bug = bug.Catch(func() error {
			if c.Role == protocol.Constructor {
				p.pairClass(s, c.Class)
			} else {
				p.pair(s, c, p.counterpartsOfFunction(c, wanted))
			}
			return nil
		})
		all = append(all, s)
	}
	if p.ListsInstances {
		return withoutSpareInstances(all)
	}
	return all
}

// Helper returns the subject for a function that need not be public. It has no Domains if there is no counterpart.
func (p *Pairer) Helper(c *protocol.Callable) *Subject {
	s := newSubject(c)
	functions := p.Other.Filter((*protocol.Callable).IsFunction)
	p.pair(s, c, p.Names.counterparts(c, functions, publicNames(p.Original.Callables)))
	return s
}

func newSubject(c *protocol.Callable) *Subject {
	return &Subject{Name: c.String(), Owner: cmp.Or(c.Class, c.Name), Bindings: map[*protocol.Callable][]Binding{}}
}

// withoutSpareInstances drops the unpaired instances of a generic function of which the other side takes one.
func withoutSpareInstances(subjects []*Subject) []*Subject {
	// An instance that met a bug may be the one that the other side takes.
	mayBePaired := func(s *Subject) bool { return s.Domains != nil || s.Bug != nil }
	paired := map[string]bool{}
	for _, s := range subjects {
		paired[s.Name] = paired[s.Name] || mayBePaired(s)
	}
	return slices.DeleteFunc(subjects, func(s *Subject) bool { return !mayBePaired(s) && paired[s.Name] })
}

func (p *Pairer) counterpartsOfFunction(c *protocol.Callable, wanted []*protocol.Callable) []*protocol.Callable {
	candidates := p.Other.Filter(func(other *protocol.Callable) bool {
		return other.Role == protocol.Function || other.Role == protocol.Method
	})
	taken := publicNames(p.Original.Callables)
	overloads := p.Names.counterparts(c, candidates, taken)
	if overloads != nil || len(wanted) != 1 || p.IsPartial {
		return overloads
	}
	// If each side offers one function, those are the two.
	if theirs := Wanted(p.Other); len(theirs) == 1 && theirs[0].IsFunction() && !taken[value.Fold(theirs[0].Name)] {
		return theirs
	}
	return nil
}

func (p *Pairer) pairClass(s *Subject, class string) {
	name := cmp.Or(p.Names.Functions[class], class)
	theirConstructors := p.Other.Filter(func(c *protocol.Callable) bool {
		return c.Role == protocol.Constructor && (value.SameName(c.Class, name) || c.IsNamed(name))
	})
	for _, c := range p.Original.Callables {
		if c.Role == protocol.Constructor && c.Class == class && (c.Public || p.Asked != nil) {
			p.pair(s, c, theirConstructors)
		}
	}
	if s.Domains != nil {
		p.pairMembers(s, class, theirConstructors[0].Class)
	}
}

func (p *Pairer) pairMembers(s *Subject, class, theirClass string) {
	members := p.Original.Filter(func(c *protocol.Callable) bool {
		return c.Class == class && (c.Role == protocol.Method || c.Role == protocol.Field)
	})
	theirs := p.Other.Filter(func(c *protocol.Callable) bool {
		return c.Class == theirClass && (c.Role == protocol.Method || c.Role == protocol.Field && c.Public)
	})
	taken := publicNames(members)
	for _, c := range members {
		isAsked := slices.ContainsFunc(p.Asked, c.IsNamed)
		// A test of equality takes another object, which no input can hold.
		if !c.Public && !isAsked || strings.HasPrefix(value.Fold(c.Name), "equal") {
			continue
		}
		overloads := p.Names.counterparts(c, theirs, taken)
		if p.isRequired(c) {
			p.pair(s, c, overloads)
			continue
		}
		overloads = filter(overloads, func(other *protocol.Callable) bool {
			return other.Public && len(other.Params) == len(c.Params)
		})
		if len(overloads) > 0 {
			p.pair(s, c, overloads)
		}
	}
}

// textMethods are the folded names of the methods that print an object.
var textMethods = []string{"str", "string", "tostring"}

// isRequired reports whether a port must have a member. Any other is compared only if it has a clear counterpart.
func (p *Pairer) isRequired(member *protocol.Callable) bool {
	if member.Role == protocol.Field || slices.Contains(textMethods, value.Fold(member.Name)) {
		return false
	}
	return p.Asked == nil || slices.ContainsFunc(p.Asked, member.IsNamed) || slices.Contains(p.Asked, member.Class)
}

// pair adds c to the subject, or says why it cannot be compared with any of overloads.
func (p *Pairer) pair(s *Subject, c *protocol.Callable, overloads []*protocol.Callable) {
	usable := filter(overloads, func(other *protocol.Callable) bool { return other.Problem == "" })
	bindings := p.bindings(c, usable)
	var reason string
	switch {
	case c.Problem != "":
		reason = c.Problem
	case len(overloads) == 0:
		reason = "the other has nothing of that name; a map of names can say what it is called"
	case len(usable) == 0:
		reason = "of the other's, " + overloads[0].Problem
	case len(bindings) == 0:
		reason = fmt.Sprintf("its parameters %s do not match the other's %s; a map of names can say how they do",
			paramNames(c), paramNames(overloads[0]))
	default:
		s.Bindings[c] = bindings
		s.Domains = append(s.Domains, p.domain(s, c))
		return
	}
	s.Unmatched = append(s.Unmatched, c.String()+": "+reason)
}

func paramNames(c *protocol.Callable) string {
	var names []string
	for _, p := range c.Params {
		names = append(names, p.Name)
	}
	return "(" + strings.Join(names, ", ") + ")"
}

// domain returns what both sides say of c's parameters. One that the other side does not take becomes optional.
func (p *Pairer) domain(s *Subject, c *protocol.Callable) *gen.Domain {
	d := &gen.Domain{Callable: c}
	bindings := s.Bindings[c]
	for i, param := range c.Params {
		t := param.Type
		for _, b := range slices.Backward(bindings) {
			t = t.CompletedBy(b.typeFor(i).WithSpellings(p.Spellings))
		}
		isTaken := slices.ContainsFunc(bindings, func(b Binding) bool { return b.takes[i] })
		isSupplied := t.NonNull().Kind == value.Function ||
			param.Type.NonNull().Kind == value.Function || param.Type.Kind == value.Ambient
		if !isTaken {
			c.Params[i].Optional = true
		}
		if !isTaken && !isSupplied && !param.Unused {
			s.addCaveat(fmt.Sprintf("%s is compared without %s, which the other does not take", c, param.Name))
		}
		d.Params = append(d.Params, gen.Param{
			Type:        t,
			IsFrozen:    !isTaken || isSupplied,
			IsCharacter: isCharacter(param, i, bindings),
		})
	}
	return d
}

// isCharacter reports whether the i'th parameter defaults to one character, and the other side takes no more.
func isCharacter(param value.Param, i int, bindings []Binding) bool {
	takesMore := func(b Binding) bool { return b.takes[i] && b.typeFor(i).Kind != value.Char }
	return param.Default.Is(value.String) && param.Default.Len() == 1 && !slices.ContainsFunc(bindings, takesMore)
}

func (s *Subject) addCaveat(text string) {
	if !slices.Contains(s.Caveats, text) {
		s.Caveats = append(s.Caveats, text)
	}
}
