// Package match pairs the APIs of two sides, and decides whether they did the same. It starts no process.
//
// Pairing takes three steps. [Wanted] selects the functions, classes and members of the original that the
// verdict rests on. A [Pairer] finds the other side's counterparts of each, by the user's [Map] of names or else
// by naming conventions, and makes a [Subject] of it. For each overload of a counterpart it works out a
// [Binding], which turns the original's arguments into that overload's: by name or in order, and into or out
// of an options object. What cannot be paired is listed with the reason, and what rests on a guess says so.
//
// A [Matcher] then compares the two observations of one input: results, errors, changed arguments, calls of
// callbacks and output. It allows for what languages do differently, such as an exception in one and a
// returned error in the other. It judges an error by its kind and type, and never by its message.
package match

import (
	"slices"

	"vouch/runtime/compare/protocol"
	"vouch/runtime/compare/value"
)

// EntryPoint is the name of the function that starts a program. It is not compared as a function.
const EntryPoint = "main"

// Wanted returns the callables that the verdict rests on: those named, or else the public ones.
func Wanted(api *protocol.API, names ...string) []*protocol.Callable {
	hasMethods := map[classKey]bool{} // public ones, which need an object
	isPublic := publicTest(api)
	isStub := stubbedInterfaces(api)
	for _, c := range api.Callables {
		if c.Role == protocol.Method && !c.Stateless && (isPublic(c) || names != nil) {
			hasMethods[keyOf(c)] = true
		}
	}
	return api.Filter(func(c *protocol.Callable) bool {
		// A class without such methods is only data, which is compared where a function takes or returns it.
		if !c.IsFunction() && (!hasMethods[keyOf(c)] || isStub[c.Class]) {
			return false
		}
		if len(names) == 0 {
			return isPublic(c) && (c.Name != EntryPoint || !c.IsFunction())
		}
		return slices.ContainsFunc(names, func(name string) bool { return isSelectedBy(api, c, name) })
	})
}

// stubbedInterfaces returns those that the project only takes, and does not implement.
func stubbedInterfaces(api *protocol.API) nameSet {
	names := nameSet{}
	for _, c := range api.Callables {
		for _, t := range (value.Type{Fields: c.Params}).All() {
			if t.Name != "" && (t.IsStub || t.Method != "") {
				names[bareType(t.Name)] = true
			}
		}
	}
	return names
}

// publicTest returns a test for what an API offers: what it exports, and the members of the objects which that returns.
func publicTest(api *protocol.API) func(*protocol.Callable) bool {
	isReturned := map[string]bool{}
	for _, c := range api.Callables {
		isReturned[c.Makes] = isReturned[c.Makes] || c.Public
	}
	return func(c *protocol.Callable) bool {
		return c.Public || c.IsMember() && isReturned[c.Class] && !c.Private && c.File != "" && isOffered(api, c.File)
	}
}

// isOffered reports whether a file defines something that is public, and so is one of the side's own.
func isOffered(api *protocol.API, file string) bool {
	return slices.ContainsFunc(api.Callables, func(c *protocol.Callable) bool { return c.Public && c.File == file })
}

// isSelectedBy reports whether a name that the user gave selects c.
func isSelectedBy(api *protocol.API, c *protocol.Callable, name string) bool {
	isConstructor := c.Role == protocol.Constructor
	if c.Class == name && (c.Public || isConstructor) || !isConstructor && c.Class+"."+c.Name == name {
		return true
	}
	isNamed := !isConstructor && c.IsNamed(name) || value.SameName(c.Class, name) && c.Public
	// A function comes before a member of its name, and the exact name before another convention's spelling.
	isPreferred := func(other *protocol.Callable) bool {
		isExact := other.Name == name && c.Name != name || other.Class == name || other.Class+"."+other.Name == name
		return isExact || other.IsFunction() && other.IsNamed(name) && !c.IsFunction()
	}
	return isNamed && !slices.ContainsFunc(api.Callables, isPreferred)
}

// filter returns the callables that pass a test.
func filter(callables []*protocol.Callable, test func(*protocol.Callable) bool) []*protocol.Callable {
	var passed []*protocol.Callable
	for _, c := range callables {
		if test(c) {
			passed = append(passed, c)
		}
	}
	return passed
}
