//go:build go1.21

package driver

// This file makes the functions whose results the host chooses. The code may call them from any goroutine.

import (
	"reflect"
	"slices"
	"sync/atomic"
)

// callbackError is what a callback returns when the host has it fail.
type callbackError struct{ message string }

func (e callbackError) Error() string {
	if e.message == "" {
		return "the callback fails"
	}
	return e.message
}

// misfit is set when a callback cannot give what the host has answered. It is the outcome of the running call.
var misfit atomic.Pointer[failure]

type callbackReply struct {
	Value   wire   `json:"value"`
	Fails   bool   `json:"fails"`
	Message string `json:"message"`
}

// A callback is one function that has been passed to the code.
type callback struct {
	decoder
	id string
	fn reflect.Type
}

// callbackResults returns the types of a function's results without a last error, and whether it has that.
func callbackResults(fn reflect.Type) (values []reflect.Type, canFail bool) {
	_, results := signatureOf(fn)
	if len(results) > 0 && results[len(results)-1] == errorType {
		return results[:len(results)-1], true
	}
	return results, false
}

func (d decoder) decodeCallback(id string, v reflect.Value) bool {
	t := v.Type()
	if stubs[t] != nil {
		return d.decodeOneMethod(id, v)
	}
	if t.Kind() != reflect.Func {
		return false
	}
	d.scope = new(scope) // the input's own is not safe for other goroutines
	v.Set(reflect.MakeFunc(t, callback{decoder: d, id: id, fn: t}.call))
	return true
}

// zeroResults returns results for a function, which can be set.
func zeroResults(fn reflect.Type) []reflect.Value {
	_, types := signatureOf(fn)
	results := make([]reflect.Value, len(types))
	for i, t := range types {
		results[i] = reflect.New(t).Elem()
	}
	return results
}

// noteMisfit makes a failure the outcome of the running call, and ends that if it can.
func noteMisfit(f *failure) {
	misfit.CompareAndSwap(nil, f)
	if canPanic() {
		panic(f)
	}
}

func (c callback) call(args []reflect.Value) []reflect.Value {
	results := zeroResults(c.fn)
	var reply callbackReply
	if !exchange("callback", map[string]any{"id": c.id, "args": c.encodeArguments(args)}, &reply) {
		return results
	}
	if f := c.setResults(reply, results); f != nil {
		noteMisfit(f)
	}
	return results
}

// encodeArguments leaves out a context, and spreads variadic arguments.
func (c callback) encodeArguments(args []reflect.Value) wire {
	args = slices.Clone(args)
	if c.fn.IsVariadic() {
		rest := args[len(args)-1]
		args = args[:len(args)-1]
		for i := 0; i < rest.Len(); i++ {
			args = append(args, rest.Index(i))
		}
	}
	args = slices.DeleteFunc(args, func(arg reflect.Value) bool { return arg.Type() == contextType })
	e := encoder{maxDepth: c.maxDepth}
	return e.appendAll(wire{}, 0, args...)
}

// setResults returns why the reply does not fit, or nil.
func (c callback) setResults(reply callbackReply, results []reflect.Value) (f *failure) {
	defer func() {
		if p := recover(); p != nil {
			f = mismatch("a callback cannot return the %s that it is given", reply.Value.kind())
		}
	}()
	values, canFail := callbackResults(c.fn)
	switch items := reply.Value.items(); {
	case reply.Fails && !canFail:
		return mismatch("a callback of the type %s cannot fail", c.fn)
	case reply.Fails:
		results[len(values)].Set(reflect.ValueOf(callbackError{message: reply.Message}))
	case len(values) == 0, endsInFlag(values) && reply.Value.kind() == "null":
	case len(values) == 1:
		results[0].Set(c.decode(reply.Value, values[0]))
	case endsInFlag(values) && (reply.Value.kind() != "tuple" || len(items) != 2 || items[1].kind() != "bool"):
		results[0].Set(c.decode(reply.Value, values[0]))
		results[1].SetBool(true)
	case isSequence(reply.Value) && len(items) == len(values):
		for i, item := range items {
			results[i].Set(c.decode(item, values[i]))
		}
	default:
		return mismatch("a callback of the type %s has %d results", c.fn, len(values))
	}
	return nil
}
