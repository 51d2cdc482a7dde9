//go:build go1.21

package driver

// This file lets callbacks stand for the methods of an interface. Reflection cannot make a type with methods,
// so the registry declares a stub for each: a struct with a function in a field for each method, which calls it.

import (
	"reflect"
	"slices"
	"strings"
)

// stubFieldPrefix comes before the name of a method in that of its field. The registry has the same.
const stubFieldPrefix = "vouchFunc"

var (
	// stubs holds the struct for each interface.
	stubs = map[reflect.Type]reflect.Type{}
	// isStub holds the pointers to those structs.
	isStub = map[reflect.Type]bool{}
	// isBeingDescribed holds the interfaces around the type that is being described.
	isBeingDescribed = map[reflect.Type]bool{}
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

// stubbedMethods returns the names of the methods of an interface that has a stub, in the order of its fields.
func stubbedMethods(contract reflect.Type) []string {
	names := make([]string, stubs[contract].NumField())
	for i := range names {
		names[i] = strings.TrimPrefix(stubs[contract].Field(i).Name, stubFieldPrefix)
	}
	return names
}

// describeStub describes an interface with one method as a function, and one with more as an object.
func describeStub(contract reflect.Type, depth int) typeInfo {
	names := stubbedMethods(contract)
	if len(names) == 1 {
		info := describeFunction(stubs[contract].Field(0).Type, depth)
		info.Name = nameOf(contract)
		info.Method = names[0]
		return info
	}
	// Methods that return their own interface would multiply at each level.
	if isBeingDescribed[contract] {
		return typeInfo{Kind: "null", Name: nameOf(contract)}
	}
	isBeingDescribed[contract] = true
	defer delete(isBeingDescribed, contract)
	info := typeInfo{Kind: "object", Name: nameOf(contract), IsStub: true}
	for i, name := range names {
		method := describeFunction(stubs[contract].Field(i).Type, depth+1)
		info.Fields = append(info.Fields, paramInfo{Name: name, Type: method})
	}
	return info
}

// decodeStub sets an interface to a stub with the callbacks among entries, where keys and items alternate.
// A key that is no method is left out, since this side may need less of a collaborator than the other does.
func (d decoder) decodeStub(entries []wire, v reflect.Value) bool {
	contract := v.Type()
	names := stubbedMethods(contract)
	stub := reflect.New(stubs[contract]) // a pointer, so that the code can compare it
	for i := 0; i+1 < len(entries); i += 2 {
		if entries[i+1].kind() != "callback" {
			return false
		}
		key := question{kind: "field", name: entries[i].text(1), owner: contract}
		if index := key.ask(func() []string { return names }); index >= 0 {
			d.decodeCallback(entries[i+1].text(1), exposed(stub.Elem().Field(index)))
		}
	}
	for i, name := range names {
		if field := exposed(stub.Elem().Field(i)); field.IsNil() {
			field.Set(missingMethod(name, field.Type()))
		}
	}
	v.Set(stub)
	return true
}

// decodeOneMethod sets an interface to a stub whose only method is a callback.
func (d decoder) decodeOneMethod(id string, v reflect.Value) bool {
	stub := reflect.New(stubs[v.Type()])
	if stub.Elem().NumField() != 1 {
		return false
	}
	v.Set(stub)
	return d.decodeCallback(id, exposed(stub.Elem().Field(0)))
}

// missingMethod returns a function whose call is a mismatch.
func missingMethod(name string, fn reflect.Type) reflect.Value {
	return reflect.MakeFunc(fn, func([]reflect.Value) []reflect.Value {
		noteMisfit(mismatch("the stub has no method %s", name))
		return zeroResults(fn)
	})
}

// holdsStub reports whether v is a stub, or an interface with one in it.
func holdsStub(v reflect.Value) bool {
	v = dynamic(v)
	return v.IsValid() && isStub[v.Type()]
}

// isLeftToUsers reports whether t is an interface with a stub, for which the project gives its users no object.
// A hidden default is no such object, nor is an adapter such as http.HandlerFunc, or a wrapper around another.
func isLeftToUsers(t reflect.Type) bool {
	canBeHad := func(c *class) bool { return !c.wraps(t) && (c.isMade || c.IsVisible && c.kind() != reflect.Func) }
	return stubs[t] != nil && !classOf(t).isMade && !slices.ContainsFunc(classOf(t).implementers, canBeHad)
}

// wraps reports whether a class has a field of an interface, as a cache or a retrying client has.
func (c *class) wraps(contract reflect.Type) bool {
	for i := 0; c.kind() == reflect.Struct && i < c.types[0].NumField(); i++ {
		if c.types[0].Field(i).Type == contract {
			return true
		}
	}
	return false
}
