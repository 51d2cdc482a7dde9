//go:build go1.21

package driver

// This file lets a callback stand for an interface with one method. Reflection cannot make a type with methods,
// so the registry declares a stub for each: a struct whose method calls the function in its only field.

import (
	"reflect"
	"slices"
)

var (
	// stubs holds the struct for each interface.
	stubs = map[reflect.Type]reflect.Type{}
	// isStub holds the pointers to those structs.
	isStub = map[reflect.Type]bool{}
)

func learnStubs() {
	for _, c := range classes {
		for i, instance := range c.Instances {
			// The interface may have more methods, from another library's that it embeds.
			if stub := reflect.TypeOf(instance.Stub); stub != nil && stub.Implements(c.types[i]) {
				stubs[c.types[i]] = stub.Elem()
				isStub[stub] = true
			}
		}
	}
}

// stubbedMethod returns the type of the method of an interface that has a stub.
func stubbedMethod(contract reflect.Type) reflect.Type {
	return stubs[contract].Field(0).Type
}

// newStub returns a value of an interface, whose method calls fn. It is a pointer, so that the code can compare it.
func newStub(contract reflect.Type, fn reflect.Value) reflect.Value {
	stub := reflect.New(stubs[contract])
	exposed(stub.Elem().Field(0)).Set(fn)
	return stub
}

// isLeftToUsers reports whether t is an interface with a stub, for which the project gives its users no object.
// A hidden default is no such object, nor is an adapter such as http.HandlerFunc.
func isLeftToUsers(t reflect.Type) bool {
	canBeHad := func(c *class) bool { return c.isMade || c.IsVisible && c.kind() != reflect.Func }
	return stubs[t] != nil && !classOf(t).isMade && !slices.ContainsFunc(classOf(t).implementers, canBeHad)
}
