//go:build go1.21

package driver

// This file holds the results that are kept for later calls.

import "reflect"

// An object is a result that is kept, as a variable would hold it.
type object struct {
	// pointer is the result, or else points to a copy of it. It is invalid if nothing is kept.
	pointer reflect.Value
	// isCopy says that the result was no pointer.
	isCopy bool
	// origin is what returned it.
	origin *callable
	// source is an expression for it, if that has been asked for.
	source string
}

func newObject(result reflect.Value, origin *callable) object {
	return object{pointer: pointerTo(result), isCopy: dynamic(result).Kind() != reflect.Pointer, origin: origin}
}

// as returns the object as T, *T or an interface. Where both would do, it is as it was returned.
func (o *object) as(t reflect.Type) (reflect.Value, bool) {
	if !o.pointer.IsValid() {
		return reflect.Value{}, false
	}
	forms := [...]reflect.Value{o.pointer, o.pointer.Elem()}
	if o.isCopy {
		forms[0], forms[1] = forms[1], forms[0]
	}
	for _, form := range forms {
		if form.Type().AssignableTo(t) {
			return form, true
		}
	}
	return reflect.Value{}, false
}

// isNoResult reports whether the results of a call, without its error, say that there is no object.
func isNoResult(results []reflect.Value) bool {
	if len(results) == 0 {
		return true
	}
	if flag := results[len(results)-1]; len(results) > 1 && flag.Type() == boolType && !flag.Bool() {
		return true
	}
	switch first := dynamic(results[0]); first.Kind() {
	case reflect.Invalid:
		return true
	case reflect.Pointer, reflect.Func:
		return first.IsNil()
	}
	return false
}

// tryCall returns the results of a call without its error, and whether it has ended without that or a panic.
// A call that is stopped at its budget is still known by the count of its steps.
func tryCall(c *callable, args []reflect.Value) (results []reflect.Value, ok bool) {
	defer func() { _ = recover() }()
	results, err := c.splitError(c.invoke(args))
	return results, err == nil
}

// sharedObjects holds the object that each constructor has made for the calls that name no receiver.
// One that has failed holds nothing.
var sharedObjects = map[int]*object{}

// makeShared makes the shared objects that some calls are the first to need, and reports whether there were any.
func makeShared(calls []call, r *request) bool {
	hasMade := false
	for _, c := range calls {
		if c.Constructor == nil || sharedObjects[*c.Constructor] != nil {
			continue
		}
		making := invocation{callable: callables[*c.Constructor], request: r, scope: new(scope)}
		for range making.callable.params {
			making.call.Args = append(making.call.Args, absent)
		}
		making.run()
		sharedObjects[*c.Constructor] = &making.kept
		hasMade = true
	}
	return hasMade
}

// findReceiver returns the object that a member is used on.
func (c *invocation) findReceiver() *object {
	switch {
	case c.call.Receiver != nil:
		return c.scope.object(*c.call.Receiver)
	case c.call.Constructor != nil:
		shared := sharedObjects[*c.call.Constructor]
		if !shared.pointer.IsValid() {
			panic(mismatch("%s fails without arguments", callables[*c.call.Constructor].Name))
		}
		return shared
	case c.callable.isStateless() || c.callable.class.hasLiteral() && c.callable.class.kind() == reflect.Struct:
		return &object{pointer: newRecord(c.callable.receiver.Elem()).Addr()}
	}
	panic(mismatch("it needs an object of the type %s", c.callable.class.ExportedName))
}

// A scope holds what the calls of one input share.
type scope struct {
	// objects has one for each call.
	objects []object
	// writers return what each of the input's writers holds.
	writers []func() []byte
	// buffers are the pointers to a bytes.Buffer or a strings.Builder that the driver has passed as streams.
	buffers []any
	// hasChannel says that the driver has passed a channel, which it has closed.
	hasChannel bool
}

func (s *scope) object(index int) *object {
	if index < 0 || index >= len(s.objects) || !s.objects[index].pointer.IsValid() {
		panic(mismatch("call %d has kept no result", index))
	}
	return &s.objects[index]
}
