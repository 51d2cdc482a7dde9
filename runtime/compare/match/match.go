// Package match pairs the APIs of two sides, and decides whether they did the same. It starts no process.
//
// Pairing takes three steps. [Wanted] selects the functions and classes of the original that the verdict
// rests on. A [Pairer] finds the other side's counterparts of each, by the user's [Map] of names or else by
// naming conventions, and makes a [Subject] of it. For each overload of a counterpart it works out a
// [Binding], which turns the original's arguments into that overload's: by name or in order, and into or out
// of an options object. What cannot be paired is listed with the reason.
//
// A [Matcher] then compares the two observations of one input: results, errors, changed arguments and output.
// It allows for what languages do differently, such as an exception in one and a returned error in the other.
// It judges an error by its kind, and never by its message.
package match

import (
	"slices"

	"vouch/runtime/compare/protocol"
	"vouch/runtime/compare/value"
)

// EntryPoint is the name of the function that starts a program. It is not compared as a function.
const EntryPoint = "main"

// Wanted returns the functions and constructors that the verdict rests on: those named, or else the public ones.
func Wanted(api *protocol.API, names ...string) []*protocol.Callable {
	return api.Filter(func(c *protocol.Callable) bool {
		if len(names) == 0 {
			return isPublic(api, c)
		}
		return slices.ContainsFunc(names, func(name string) bool { return isSelectedBy(api, c, name) })
	})
}

// isPublic reports whether c is a public function, or a public constructor of a class with a public method.
func isPublic(api *protocol.API, c *protocol.Callable) bool {
	if c.Role == protocol.Constructor {
		isPublicMethod := func(m *protocol.Callable) bool { return m.Public }
		return c.Public && slices.ContainsFunc(methodsOf(api, c.Class), isPublicMethod)
	}
	return c.IsFunction() && c.Public && c.Name != EntryPoint
}

// isSelectedBy reports whether a name that the user gave selects c.
func isSelectedBy(api *protocol.API, c *protocol.Callable, name string) bool {
	isNamed := func(other *protocol.Callable) bool { return other.IsNamed(name) }
	if c.Role == protocol.Constructor {
		// A class is selected by its own name or a method's, unless a function has that name too.
		methods := methodsOf(api, c.Class)
		isMeant := value.SameName(c.Class, name) || slices.ContainsFunc(methods, isNamed)
		functions := api.Filter((*protocol.Callable).IsFunction)
		return len(methods) > 0 && isMeant && !slices.ContainsFunc(functions, isNamed)
	}
	switch {
	case !c.IsFunction():
		return false
	case c.Name == name, c.Class == name && c.Public:
		return true
	}
	// Another convention's spelling counts only if nothing has the exact name.
	hasExactName := func(other *protocol.Callable) bool { return other.Name == name }
	return isNamed(c) && !slices.ContainsFunc(api.Callables, hasExactName)
}

// methodsOf returns the methods of a class that need an object.
func methodsOf(api *protocol.API, class string) []*protocol.Callable {
	return api.Filter(func(c *protocol.Callable) bool {
		return c.Class == class && c.Role == protocol.Method && !c.Stateless
	})
}

// filter returns the callables that pass a test.
func filter(callables []*protocol.Callable, test func(*protocol.Callable) bool) []*protocol.Callable {
	return slices.DeleteFunc(slices.Clone(callables), func(c *protocol.Callable) bool { return !test(c) })
}
