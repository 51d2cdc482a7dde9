//go:build go1.21

package driver

// This file drains cursors, which are the project's objects that offer nothing but a way to step through items.
// A cursor has one of these, and may also have Err and Close:
//
//	Next() (T, bool)
//	Next() (T, error), which ends with io.EOF
//	Next() bool or Scan() bool, and one getter for the item

import (
	"errors"
	"io"
	"reflect"
	"slices"
)

// A cursor holds the methods of such a type. All but step may be nil.
type cursor struct {
	step, getter, err, close *callable
}

// cursors is keyed by the struct or the interface.
var cursors = map[reflect.Type]*cursor{}

func learnCursors() {
	methods := map[reflect.Type][]*callable{}
	for _, c := range callables {
		if c.role == methodRole && c.receiver != nil && isExported(c.Name) {
			methods[c.receiver] = append(methods[c.receiver], c)
		}
	}
	for receiver, own := range methods {
		// It may have more methods, from another library's type that it embeds.
		if c := newCursor(own); c != nil && len(own) == receiver.NumMethod() && c.suits(indirect(receiver)) {
			cursors[indirect(receiver)] = c
		}
	}
}

// newCursor returns nil unless the methods are those of a cursor.
func newCursor(methods []*callable) *cursor {
	c := new(cursor)
	for _, method := range methods {
		hasValue := len(method.valueTypes()) > 0
		switch {
		case len(method.params) > 0:
			return nil
		case (method.Name == "Next" || method.Name == "Scan") && c.step == nil:
			c.step = method
		case method.Name == "Err" && method.returnsError && !hasValue:
			c.err = method
		case method.Name == "Close" && !hasValue:
			c.close = method
		case hasValue && c.getter == nil:
			c.getter = method
		default:
			return nil
		}
	}
	if c.step == nil || !c.hasUsualStep() {
		return nil
	}
	return c
}

func (c *cursor) hasUsualStep() bool {
	results := c.step.results
	if c.getter != nil {
		return len(results) == 1 && results[0] == boolType
	}
	return c.step.Name == "Next" && len(results) == 2 && (results[1] == boolType || results[1] == errorType)
}

func (c *cursor) itemTypes() []reflect.Type {
	if c.getter != nil {
		return c.getter.valueTypes()
	}
	return c.step.results[:1]
}

// suits reports whether a type with the cursor's methods is one. The Next of a node or a version gives a successor.
func (c *cursor) suits(t reflect.Type) bool {
	switch {
	case indirect(c.itemTypes()[0]) == t:
		return false
	case t.Kind() != reflect.Struct:
		return t.Kind() == reflect.Interface
	case len(exportedOnly(flatFields(t, hasNoFieldsToShow))) > 0:
		return false
	}
	// A method that gets a copy can move on only through a reference.
	isReference := func(field reflect.Type) bool {
		return canBeNil(reflect.Zero(field)) && field.Kind() != reflect.Slice
	}
	return !c.step.HasValueReceiver || slices.ContainsFunc(partsOf(t), isReference)
}

// encodeCursor returns nil unless v is a cursor that is to be drained. An error in a step becomes the call's own.
func (e *encoder) encodeCursor(v reflect.Value, depth int) wire {
	c := cursors[v.Type()]
	if c == nil || !e.drains || isNil(dynamic(v)) {
		return nil
	}
	if v.Kind() == reflect.Struct {
		v = addressOf(v)
	}
	receiver := []reflect.Value{v}
	out := wire{"list"}
	for len(out) <= maxDrained {
		item, hasItem := c.next(receiver)
		if !hasItem {
			if c.err != nil {
				callUntilEOF(c.err, receiver)
			}
			break
		}
		out = append(out, e.encodeResults(item, depth+1))
	}
	if c.close != nil {
		c.close.invoke(receiver) // as if it were deferred, which drops its error
	}
	return out
}

// next returns the parts of the next item, and whether there is one.
func (c *cursor) next(receiver []reflect.Value) ([]reflect.Value, bool) {
	results, isOpen := callUntilEOF(c.step, receiver)
	switch {
	case c.step.returnsError:
		return results, isOpen
	case c.getter == nil:
		return results[:1], results[1].Bool()
	case !results[0].Bool():
		return nil, false
	}
	item, err := c.getter.splitError(c.getter.invoke(receiver))
	if err != nil {
		panic(returnedError(err))
	}
	return item, true
}

// callUntilEOF returns a method's results without its error, or false for io.EOF. It panics with any other error.
// One that wraps io.EOF says that the input has ended too soon.
func callUntilEOF(method *callable, receiver []reflect.Value) ([]reflect.Value, bool) {
	results, err := method.splitError(method.invoke(receiver))
	if err != nil && (!errors.Is(err, io.EOF) || wrappedBy(err) != nil) {
		panic(returnedError(err))
	}
	return results, err == nil
}
