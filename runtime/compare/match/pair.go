package match

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"vouch/runtime/compare/accept"
	"vouch/runtime/compare/protocol"
	"vouch/runtime/compare/value"
	"vouch/shell/bug"
)

// A Pairer finds the other side's counterparts of the original's callables.
type Pairer struct {
	Original, Other *protocol.API
	// Names is the map for all of the original's files that have none in FileNames.
	Names     Map
	FileNames map[string]Map
	Accepted  accept.List
	// Words are those of the original's code.
	Words Words
	// Adapter is the other side's file whose callables come before all its others, if it has one.
	Adapter string
	// IsPackage says that the sides are folders, so that their only functions need not be counterparts.
	IsPackage bool
	// ListsInstances says that the original's callables of one name are instances of a generic function.
	ListsInstances bool

	// The rest is set by prepare.
	isPrepared bool
	classes    []*class
	taken      nameSet                       // the original's public functions
	names      map[*protocol.Callable]string // the other's, folded
	bindings   map[*protocol.Callable][]Binding
	composed   map[[2]*protocol.Callable]*protocol.Callable // by constructor and method
}

func (p *Pairer) prepare() {
	if p.isPrepared {
		return
	}
	p.bindings = map[*protocol.Callable][]Binding{}
	p.composed = map[[2]*protocol.Callable]*protocol.Callable{}
	p.taken = publicNames(p.Original.Filter((*protocol.Callable).IsFunction))
	p.names = map[*protocol.Callable]string{}
	for _, c := range p.Other.Callables {
		p.names[c] = p.foldedName(c, c.Name)
	}
	p.pairClasses()
	p.isPrepared = true
}

// adapterPrefix may begin a name in an adapter, so that it does not clash with the port's.
const adapterPrefix = "adapted"

// foldedName returns the name, or the name of the class, by which one of the other's callables is paired.
func (p *Pairer) foldedName(c *protocol.Callable, name string) string {
	if p.isAdapters(c) {
		return strings.Replace(value.Fold(name), adapterPrefix, "", 1)
	}
	return value.Fold(name)
}

func (p *Pairer) isAdapters(c *protocol.Callable) bool {
	return p.Adapter != "" && c.File == p.Adapter
}

func (p *Pairer) namesFor(c *protocol.Callable) Map {
	if own, ok := p.FileNames[c.File]; ok {
		return own
	}
	return p.Names
}

// Subjects returns a subject for each callable that is wanted, and for each other one that could supply objects.
// A panic costs only the subject that met it.
func (p *Pairer) Subjects(wanted []*protocol.Callable) []*Subject {
	isWanted := map[*protocol.Callable]bool{}
	for _, c := range wanted {
		isWanted[c] = true
	}
	var all []*Subject
	for _, c := range p.Original.Callables {
		if !isWanted[c] && (c.Private || c.Class == "" && !c.Public && c.Makes == "") {
			continue
		}
		s := &Subject{Name: c.String(), Callable: c, IsWanted: isWanted[c]}
		s.Bug = bug.Catch(func() error {
			p.pair(s, s.IsWanted && len(wanted) == 1)
			return nil
		})
		if s.Domains != nil || s.Bug != nil || s.IsWanted && s.Unmatched != "" && !s.IsOptional {
			all = append(all, s)
		}
	}
	return withoutSpares(withoutParts(all), p.ListsInstances)
}

// Helper returns the subject for a function that need not be public. It has no Domains if there is no counterpart.
func (p *Pairer) Helper(c *protocol.Callable) *Subject {
	s := &Subject{Name: c.String(), Callable: c}
	p.pair(s, false)
	return s
}

// withoutSpares drops the unpaired instances of a generic function of which the other side takes one, and
// the unpaired constructor of a class whose methods the other side has as functions.
func withoutSpares(subjects []*Subject, listsInstances bool) []*Subject {
	isPaired := map[string]bool{}
	needsObject := map[string]bool{}
	for _, s := range subjects {
		// An instance that met a bug may be the one that the other side takes.
		isPaired[s.Name] = isPaired[s.Name] || s.Domains != nil || s.Bug != nil
		if c := s.Callable; c.IsMember() {
			needsObject[c.Class] = needsObject[c.Class] || c.Shared == nil
		}
	}
	return slices.DeleteFunc(subjects, func(s *Subject) bool {
		needs, hasMembers := needsObject[s.Class]
		isSpareConstructor := s.Callable.Role == protocol.Constructor && hasMembers && !needs
		return s.Unmatched != "" && (listsInstances && isPaired[s.Name] || isSpareConstructor)
	})
}

// pair gives a subject its domain and bindings, or says why it has none. IsSole says that nothing else is compared.
func (p *Pairer) pair(s *Subject, isSole bool) {
	p.prepare()
	c := s.Callable
	if p.isSecondForm(c) {
		return
	}
	s.Bindings = p.bindings
	s.Matcher = &Matcher{Names: p.namesFor(c), accepted: p.Accepted, original: p.Original, other: p.Other}
	if c.IsFunction() {
		s.IsOptional = c.Unbound && isOptionalMethod(c)
		p.bind(s, p.counterpartsOfFunction(c, isSole))
		return
	}
	class := p.classOf(c)
	if c.TypeArguments != class.instance {
		return
	}
	s.Class = class.name
	s.ClassGuess = class.guess
	if c.Role == protocol.Constructor {
		p.bind(s, p.counterpartsOfConstructor(c, class))
		// Not every language can hide a constructor, so a port may leave its users only the class's factories.
		s.IsOptional = s.Domains == nil && class.theirs != nil && len(class.theirs.constructors) == 0
		return
	}
	// Each class that implements an interface has its own rows.
	s.IsOptional = c.Role != protocol.Method || isOptionalMethod(c) || slices.ContainsFunc(class.subtypes, isOffer)
	found := p.counterpartsOfMember(c, class)
	if s.IsOptional && found.guess != "" || s.IsOptional && found.isHidden(c) {
		return
	}
	p.bind(s, found)
}

func (p *Pairer) counterpartsOfFunction(c *protocol.Callable, isSole bool) counterparts {
	candidates := p.Other.Filter(func(other *protocol.Callable) bool {
		return other.Role == protocol.Function || other.Role == protocol.Method ||
			other.Role == protocol.Constructor && other.Name != other.Class
	})
	found := p.counterparts(c, candidates, p.taken)
	if class := p.classNamed(c.Makes); found.overloads == nil && class != nil && class.theirs != nil {
		// The other side may have a constructor where the original has a function that makes the object.
		return counterparts{class.theirs.constructors, "it is taken to be a constructor of " + class.theirs.name}
	}
	if methods := p.methodsOfNamesake(c); found.overloads == nil && methods != nil {
		return counterparts{methods, "it is taken to be " + methods[0].String() + ", its namesake's only method"}
	}
	if found.overloads != nil || !isSole || p.IsPackage {
		return found
	}
	// If each side offers one function, those are likely to be the two.
	if theirs := Wanted(p.Other); len(theirs) == 1 && theirs[0].IsFunction() && !p.taken[p.names[theirs[0]]] {
		return counterparts{theirs, "it is taken to be " + theirs[0].String() + ", the other's only function"}
	}
	return found
}

// methodsOfNamesake returns the overloads of the one public method of the other's class that has a function's name.
func (p *Pairer) methodsOfNamesake(c *protocol.Callable) []*protocol.Callable {
	methods := p.Other.Filter(func(other *protocol.Callable) bool {
		isMethod := other.Role == protocol.Method || other.Role == protocol.Function
		return isMethod && other.Public && value.SameName(other.Class, c.Name) && !isOptionalMethod(other)
	})
	if slices.ContainsFunc(methods, func(other *protocol.Callable) bool { return other.Name != methods[0].Name }) {
		return nil
	}
	return filter(methods, func(other *protocol.Callable) bool { return other.HasResult == c.HasResult })
}

// bind adds a callable's bindings to its subject, or says why it cannot be compared with any of its counterparts.
func (p *Pairer) bind(s *Subject, found counterparts) {
	c := s.Callable
	usable := filter(found.overloads, func(other *protocol.Callable) bool { return other.Problem == "" })
	bindings := p.bindingsOf(c, usable)
	switch {
	case len(found.overloads) == 0:
		s.IsMissing = true
		s.Unmatched = "the other has nothing of that name; a map of names can say what it is called"
	case c.Problem != "":
		s.Unmatched = c.Problem
	case len(usable) == 0:
		s.Unmatched = "of the other's, " + found.overloads[0].Problem
	case len(bindings) == 0:
		const format = "its parameters %s do not match the other's %s; a map of names or an adapter can say how they do"
		s.Unmatched = fmt.Sprintf(format, paramNames(c), paramNames(found.overloads[0]))
	default:
		p.bindings[c] = bindings
		s.Guess = cmp.Or(found.guess, bindings[0].guess)
		s.IsGuessedByName = strings.HasSuffix(found.guess, byName)
		s.IsHidden = found.isHidden(c)
		for i := range bindings {
			bindings[i].isGuessedPairing = s.isGuessed() || c.Role == protocol.Constructor && s.ClassGuess != ""
		}
		s.Makes = p.madeBy(c, bindings[0].To)
		s.Domains = append(s.Domains, p.domain(s))
	}
}

// madeBy returns the original's class of which one of two counterparts is declared to return an object.
func (p *Pairer) madeBy(from, to *protocol.Callable) string {
	if from.Role == protocol.Constructor {
		return from.Class
	}
	made := to.Makes
	if made == "" && to.Class == "" {
		made = to.Result // that of a member may be its own class
	}
	if class := p.classKnownAs(made); class != nil && from.Makes == "" {
		return class.name
	}
	return from.Makes
}

func paramNames(c *protocol.Callable) string {
	var names []string
	for _, p := range c.Params {
		if !protocol.IsRepeat(p) {
			names = append(names, p.Name)
		}
	}
	return "(" + strings.Join(names, ", ") + ")"
}
