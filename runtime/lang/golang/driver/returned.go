//go:build go1.21

package driver

// This file makes a class of each function that is returned, whose one method calls it.

import (
	"reflect"
	"slices"
)

// callMethod is the name of that method.
const callMethod = "call"

// optionTypes are the types of functional options, such as the func(*Server) in New(options ...func(*Server)).
type optionTypes []reflect.Type

func optionTypesOf(all []*callable) optionTypes {
	var found optionTypes
	for _, c := range all {
		if !c.isVariadic {
			continue
		}
		if t := c.params[len(c.params)-1].Elem(); takesStructPointer(t) && !slices.Contains(found, t) {
			found = append(found, t)
		}
	}
	return found
}

func takesStructPointer(t reflect.Type) bool {
	if t.Kind() != reflect.Func || t.NumIn() != 1 {
		return false
	}
	return t.In(0).Kind() == reflect.Pointer && t.In(0).Elem().Kind() == reflect.Struct
}

// isPlainFunction reports whether t is a function that its users call, unlike an iterator or an option.
func (options optionTypes) isPlainFunction(t reflect.Type) bool {
	return t.Kind() == reflect.Func && yielded(t) == nil && !slices.ContainsFunc(options, t.AssignableTo)
}

// withCallMethods returns some callables, and then a method for each function that they or those methods return.
func withCallMethods(all []*callable, options optionTypes) []*callable {
	for i := 0; i < len(all); i++ {
		if t := all[i].returnedFunction(options); t != nil {
			all = append(all, all[i].addReturnedClass(t))
		}
	}
	return all
}

// returnedFunction returns the type of the function that c returns, or nil if that is to have no call method.
func (c *callable) returnedFunction(options optionTypes) reflect.Type {
	values := c.valueTypes()
	if len(values) != 1 && !endsInFlag(values) || !options.isPlainFunction(values[0]) {
		return nil
	}
	t := values[0]
	if declared := classOf(t); declared != nil && declared.HasMethods {
		return nil // it is a class already
	}
	if c.maker != nil && t.Name() != "" {
		return nil // a named type may return itself
	}
	return t
}

// addReturnedClass gives c the class for the functions of type t that it returns, and returns the method of that.
func (c *callable) addReturnedClass(t reflect.Type) *callable {
	if c.role == constructorRole {
		c.role = functionRole
		c.class = nil
	}
	name := c.Name + "()"
	if c.class != nil {
		name = c.class.ExportedName + "." + name
	}
	c.returned = &class{Class: Class{Name: name, ExportedName: name}, pkg: c.pkg, types: []reflect.Type{t}}
	method := &callable{
		Callable: Callable{Name: callMethod, File: c.File, TypeArguments: c.TypeArguments},
		role:     methodRole,
		pkg:      c.pkg,
		class:    c.returned,
		maker:    c,
		receiver: reflect.PointerTo(t),
	}
	method.setSignature(t)
	method.invoke = func(args []reflect.Value) []reflect.Value {
		return callFunction(args[0].Elem(), args[1:])
	}
	return method
}

// accepts reports whether a member can be used on an object of a fitting type.
// Functions of one type are of different classes if different code has returned them.
func (c *callable) accepts(receiver *object) bool {
	return c.maker == nil || receiver.origin != nil && receiver.origin.returned == c.class
}
