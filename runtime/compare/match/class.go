package match

// This file pairs classes, and finds the counterparts of their constructors and members.

import (
	"cmp"
	"slices"
	"strings"

	"vouch/runtime/compare/protocol"
	"vouch/runtime/compare/value"
)

type classKey struct{ module, name string }

func keyOf(c *protocol.Callable) classKey {
	return classKey{c.Module, c.Class}
}

// A class is one of either side that has a constructor or members.
type class struct {
	name                  string
	constructors, members []*protocol.Callable
	// instance holds the type arguments with which a generic class is compared.
	instance string

	// The rest is set in the original's.
	theirs *class
	guess  string
	// isSealed says that one of the sides cannot put its objects together from their fields.
	isSealed bool
	// subtypes are the classes that implement it, if it is an interface.
	subtypes []*class
}

// methods returns those of its public methods that a port must have.
func (c *class) methods() []*protocol.Callable {
	return filter(c.members, func(m *protocol.Callable) bool {
		return m.Role == protocol.Method && !m.Private && !isOptionalMethod(m)
	})
}

// isOffer reports whether a class is part of the public API.
func isOffer(c *class) bool {
	return slices.ContainsFunc(c.all(), isPublic)
}

// subtypesOf returns the classes that have all the methods of one without a constructor.
func (p *Pairer) subtypesOf(base *class) []*class {
	if len(base.constructors) > 0 || len(base.methods()) == 0 {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(p.classes), func(c *class) bool {
		isLacking := func(method *protocol.Callable) bool {
			return !slices.ContainsFunc(c.members, func(m *protocol.Callable) bool { return m.Name == method.Name })
		}
		return c == base || slices.ContainsFunc(base.methods(), isLacking)
	})
}

func (c *class) all() []*protocol.Callable {
	return slices.Concat(c.constructors, c.members)
}

func classesOf(api *protocol.API) []*class {
	var classes []*class
	byKey := map[classKey]*class{}
	for _, c := range api.Callables {
		if c.Role == protocol.Function {
			continue
		}
		if byKey[keyOf(c)] == nil {
			byKey[keyOf(c)] = &class{name: c.Class, instance: c.TypeArguments}
			classes = append(classes, byKey[keyOf(c)])
		}
		owner := byKey[keyOf(c)]
		if c.Role == protocol.Constructor {
			owner.constructors = append(owner.constructors, c)
		} else {
			owner.members = append(owner.members, c)
		}
	}
	return classes
}

func (p *Pairer) findClass(test func(*class) bool) *class {
	if i := slices.IndexFunc(p.classes, test); i >= 0 {
		return p.classes[i]
	}
	return nil
}

func (p *Pairer) classOf(c *protocol.Callable) *class {
	return p.findClass(func(owner *class) bool { return owner.name == c.Class && keyOf(owner.all()[0]) == keyOf(c) })
}

func (p *Pairer) classNamed(name string) *class {
	return p.findClass(func(c *class) bool { return c.name == name })
}

// classKnownAs returns the original's class that the other side has under a name, or nil.
func (p *Pairer) classKnownAs(theirName string) *class {
	return p.findClass(func(c *class) bool { return c.theirs != nil && c.theirs.name == bareType(theirName) })
}

// bareType returns a type's name without its type arguments.
func bareType(name string) string {
	name, _, _ = strings.Cut(name, "[")
	return name
}

// pairClasses pairs those of the same name first. What is left is paired by what makes it, or by its methods.
func (p *Pairer) pairClasses() {
	p.classes = classesOf(p.Original)
	// A private class, such as _Version, must not take the counterpart of a public one.
	p.classes = slices.Concat(
		slices.DeleteFunc(slices.Clone(p.classes), func(c *class) bool { return !isOffer(c) }),
		slices.DeleteFunc(slices.Clone(p.classes), isOffer),
	)
	free := classesOf(p.Other)
	all := slices.Clone(free)
	byName := func(ours *class, candidates []*class) *class {
		theirs := p.namesake(ours, candidates)
		if theirs != nil && isOffer(theirs) {
			return theirs
		}
		return cmp.Or(p.madeByNamesake(ours, all), theirs)
	}
	for _, find := range []func(*class, []*class) *class{byName, p.madeAlike, p.lookAlike} {
		for _, ours := range p.classes {
			if ours.theirs == nil {
				ours.theirs = find(ours, free)
				free = slices.DeleteFunc(free, func(c *class) bool { return c == ours.theirs })
			}
		}
	}
	ourSealed := sealedTypes(p.Original)
	theirSealed := sealedTypes(p.Other)
	for _, ours := range p.classes {
		ours.subtypes = p.subtypesOf(ours)
		ours.isSealed = ourSealed[ours.name] || ours.theirs != nil && theirSealed[ours.theirs.name]
		if ours.theirs != nil {
			p.chooseInstances(ours)
			ours.isSealed = ours.isSealed || p.hasConstructorFunction(ours)
		}
	}
}

// hasConstructorFunction reports whether a side has a function for making
// what could also be filled in by fields, and the opposite side has its like.
func (p *Pairer) hasConstructorFunction(ours *class) bool {
	for _, c := range ours.constructors {
		for _, b := range p.bindingsOf(c, ours.theirs.constructors) {
			if len(c.Params) > 0 && len(b.To.Params) > 0 && (c.Name != c.Class || b.To.Name != b.To.Class) {
				return true
			}
		}
	}
	return false
}

func isPublic(c *protocol.Callable) bool {
	return c.Public
}

func sealedTypes(api *protocol.API) map[string]bool {
	sealed := map[string]bool{}
	for _, c := range api.Callables {
		for _, t := range (value.Type{Fields: c.Params}).All() {
			sealed[bareType(t.Name)] = sealed[bareType(t.Name)] || t.Sealed
		}
	}
	return sealed
}

// namesake returns the class that has a class's name, or the one that the map of names gives it or its constructor.
func (p *Pairer) namesake(ours *class, candidates []*class) *class {
	first := ours.all()[0]
	name := cmp.Or(p.namesFor(first).Functions[ours.name], ours.name)
	var found []*protocol.Callable
	for _, theirs := range candidates {
		isNamed := func(c *protocol.Callable) bool { return c.IsNamed(name) }
		one := theirs.all()[0]
		if p.foldedName(one, theirs.name) == value.Fold(name) || slices.ContainsFunc(theirs.constructors, isNamed) {
			found = append(found, one)
		}
	}
	if len(found) == 0 {
		return nil
	}
	best := p.mostAlike(first, found)[0]
	return candidates[slices.IndexFunc(candidates, func(c *class) bool { return c.all()[0] == best })]
}

// isNamedAfter reports whether a function of the other side has the name of a class, as Flat and NewFlat do.
func (p *Pairer) isNamedAfter(function *protocol.Callable, ours *class) bool {
	name := value.Fold(ours.name)
	isNamed := p.names[function] == name || p.names[function] == "new"+name
	return isNamed && function.IsFunction() && !function.Private && !p.taken[p.names[function]]
}

// madeByNamesake returns the class that is made by a function with a class's name.
// Several classes may have that one, as when the other side hides them behind an interface.
func (p *Pairer) madeByNamesake(ours *class, candidates []*class) *class {
	for _, c := range p.Other.Callables {
		if p.isNamedAfter(c, ours) {
			return classAmong(candidates, c.Makes)
		}
	}
	return nil
}

// madeAlike returns the class that the other side returns where the original returns one of ours.
func (p *Pairer) madeAlike(ours *class, candidates []*class) *class {
	for _, maker := range p.Original.Callables {
		isOwnMember := maker.Class == ours.name && maker.IsMember()
		if maker.Makes != ours.name || maker.Role == protocol.Constructor || isOwnMember {
			continue
		}
		found := p.counterparts(maker, p.Other.Callables, p.taken)
		if found.overloads != nil && found.guess == "" && found.overloads[0].Makes != "" {
			return classAmong(candidates, found.overloads[0].Makes)
		}
	}
	return nil
}

func classAmong(classes []*class, name string) *class {
	if i := slices.IndexFunc(classes, func(c *class) bool { return c.name == bareType(name) }); i >= 0 {
		return classes[i]
	}
	return nil
}

// lookAlike returns the one class that has the most of a class's public methods, if that is at least half of them.
func (p *Pairer) lookAlike(ours *class, candidates []*class) *class {
	methods := filter(ours.members, func(c *protocol.Callable) bool {
		return c.Public && c.Role == protocol.Method && !c.Stateless
	})
	var best *class
	most := 0
	for _, theirs := range candidates {
		shared := filter(methods, func(c *protocol.Callable) bool {
			found := p.counterparts(c, theirs.members, nil)
			return found.overloads != nil && !found.isHidden(c)
		})
		// Most classes can be printed and compared.
		isTelling := func(c *protocol.Callable) bool { return !isOptionalMethod(c) || haveAlikeNames(ours, theirs) }
		if !slices.ContainsFunc(shared, isTelling) {
			continue
		}
		if len(shared) > most {
			best = theirs
			most = len(shared)
		} else if len(shared) == most {
			best = nil
		}
	}
	if best == nil || 2*most < len(methods) {
		return nil
	}
	ours.guess = "its class is taken to be " + best.name + ", which has similar methods"
	return best
}

func haveAlikeNames(a, b *class) bool {
	x := value.Fold(a.name)
	y := value.Fold(b.name)
	return strings.Contains(x, y) || strings.Contains(y, x)
}

func (c *class) instances() []string {
	var all []string
	for _, callable := range c.all() {
		if !slices.Contains(all, callable.TypeArguments) {
			all = append(all, callable.TypeArguments)
		}
	}
	return all
}

func (c *class) ofInstance(instance string) *class {
	isOfIt := func(callable *protocol.Callable) bool {
		return callable.TypeArguments == instance || callable.Role == protocol.Field && callable.TypeArguments == ""
	}
	return &class{name: c.name, constructors: filter(c.constructors, isOfIt), members: filter(c.members, isOfIt)}
}

// chooseInstances picks, of generic classes, the two instances whose members' parameters are most alike.
func (p *Pairer) chooseInstances(ours *class) {
	generic := ours.theirs
	bestScore := -1
	for _, ourInstance := range ours.instances() {
		for _, theirInstance := range generic.instances() {
			theirs := generic.ofInstance(theirInstance)
			score := 0
			for _, c := range ours.ofInstance(ourInstance).members {
				for _, other := range p.counterparts(c, theirs.members, nil).overloads {
					score += likeParams(c, other)
				}
			}
			if score > bestScore {
				bestScore = score
				ours.instance = ourInstance
				ours.theirs = theirs
			}
		}
	}
}

// likeParams counts the places in which two callables declare the same kind of parameter.
func likeParams(a, b *protocol.Callable) int {
	count := 0
	for i := range min(len(a.Params), len(b.Params)) {
		if a.Params[i].Type.IsKnown() && a.Params[i].Type.NonNull().Kind == b.Params[i].Type.NonNull().Kind {
			count++
		}
	}
	return count
}

// counterpartsOfConstructor returns the first of these that can take a constructor's arguments:
// an adapter's factories, the other's constructors and builders, and its factories.
func (p *Pairer) counterpartsOfConstructor(c *protocol.Callable, ours *class) counterparts {
	theirs := ours.theirs
	if theirs == nil {
		return counterparts{}
	}
	makers := p.Other.Filter(func(other *protocol.Callable) bool {
		return bareType(other.Makes) == theirs.name && other.Role != protocol.Constructor && !other.Private
	})
	factories := filter(makers, (*protocol.Callable).IsFunction)
	unclaimed := filter(factories, func(other *protocol.Callable) bool { return !p.taken[p.names[other]] })
	isUsable := func(other *protocol.Callable) bool { return !other.Private || c.Private }
	choices := []counterparts{
		{overloads: filter(slices.Concat(theirs.constructors, unclaimed), p.isAdapters)},
		{overloads: filter(theirs.constructors, isUsable)},
		{overloads: p.Other.Filter(func(other *protocol.Callable) bool { return p.isNamedAfter(other, ours) })},
	}
	// Of several factories that take the same arguments, one that only says that it makes an object is likeliest.
	for _, factory := range slices.Concat(filter(factories, isPlainFactory), unclaimed) {
		guess := "it is taken to be " + factory.String() + ", which makes the other's objects"
		choices = append(choices, counterparts{[]*protocol.Callable{factory}, guess})
	}
	for _, choice := range choices {
		if len(p.bindingsOf(c, choice.overloads)) > 0 {
			return choice
		}
	}
	return counterparts{overloads: slices.Concat(theirs.constructors, factories)}
}

func isPlainFactory(c *protocol.Callable) bool {
	name := strings.TrimSuffix(value.Fold(c.Name), value.Fold(c.Makes))
	return slices.Contains([]string{"of", "create", "make", "new", "parse", "valueof", "from", "newinstance"}, name)
}

// counterpartsOfMember looks in the other's class, and then among its functions. One of those takes the object
// first, or else stands for a method of an object that is made without arguments.
func (p *Pairer) counterpartsOfMember(c *protocol.Callable, ours *class) counterparts {
	taken := publicNames(ours.members)
	functions := p.Other.Filter((*protocol.Callable).IsFunction)
	var own counterparts
	if ours.theirs != nil {
		takesObject := func(other *protocol.Callable) bool { return p.isAdapters(other) && takesFirst(other, ours) }
		candidates := filter(ours.theirs.members, func(other *protocol.Callable) bool { return canStandFor(other, c) })
		own = p.counterparts(c, append(candidates, filter(functions, takesObject)...), taken)
		if own.overloads == nil {
			own.overloads = p.orderings(c, candidates)
		}
		if own.overloads == nil && isOnlyCalled(c, ours) {
			own.overloads = ours.theirs.methods()
		}
	}
	if own.overloads != nil && !own.isHidden(c) || c.Role != protocol.Method {
		return own
	}
	unclaimed := filter(functions, func(other *protocol.Callable) bool {
		return other.Class != "" || !p.taken[p.names[other]] || takesFirst(other, ours)
	})
	found := p.counterparts(c, unclaimed, taken)
	withObject := filter(found.overloads, func(f *protocol.Callable) bool { return takesFirst(f, ours) })
	if withObject != nil {
		return counterparts{withObject, found.guess}
	}
	shared := defaultConstructor(ours.constructors)
	if found.overloads == nil || shared == nil || found.isHidden(c) {
		return own
	}
	c.Shared = shared
	return found
}

// isOnlyCalled reports whether c is the one method of a class, that of its counterpart
// has one too, and one of the two stands for a function.
func isOnlyCalled(c *protocol.Callable, ours *class) bool {
	theirs := ours.theirs.methods()
	isCall := func(method *protocol.Callable) bool { return value.SameName(method.Name, "call") }
	return slices.Equal(ours.methods(), []*protocol.Callable{c}) && len(theirs) == 1 && (isCall(c) || isCall(theirs[0]))
}

// canStandFor reports whether one member can be the counterpart of another. Only a setter stands for a setter.
func canStandFor(other, c *protocol.Callable) bool {
	if other.Role == protocol.Setter {
		return len(c.Params) == 1 && (c.Role == protocol.Setter || strings.HasPrefix(value.Fold(c.Name), setPrefix))
	}
	return c.Role != protocol.Setter || len(other.Params) == 1
}

// takesFirst reports whether a function's first parameter is an object of a class's counterpart.
func takesFirst(function *protocol.Callable, ours *class) bool {
	return ours.theirs != nil && len(function.Params) > 0 &&
		bareType(function.Params[0].Type.NonNull().Name) == ours.theirs.name
}

// defaultConstructor returns the one that needs no arguments, or nil.
func defaultConstructor(constructors []*protocol.Callable) *protocol.Callable {
	isRequired := func(p value.Param) bool { return !p.Optional && !p.Variadic }
	found := filter(constructors, func(c *protocol.Callable) bool {
		return c.Problem == "" && c.Builder() == nil && !slices.ContainsFunc(c.Params, isRequired)
	})
	if len(found) == 0 {
		return nil
	}
	// NewClient comes before NewClientWithDefaults.
	return slices.MinFunc(found, func(a, b *protocol.Callable) int { return len(a.Name) - len(b.Name) })
}
