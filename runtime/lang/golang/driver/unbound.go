//go:build go1.21

package driver

// This file lists the methods of plain values, such as enums, once more as functions that take the value first.

import "reflect"

func unboundFunctions(all []*callable) []*callable {
	var functions []*callable
	for _, c := range all {
		if c.HasValueReceiver && c.receiver != nil && c.class.kind() != reflect.Struct {
			functions = append(functions, unbind(c))
		}
	}
	return functions
}

func unbind(method *callable) *callable {
	function := *method
	function.role = functionRole
	function.isUnbound = true
	function.receiver = nil
	function.Params = append([]string{method.Receiver}, method.Params...)
	function.params = append([]reflect.Type{method.receiver.Elem()}, method.params...)
	function.invoke = func(args []reflect.Value) []reflect.Value {
		return method.invoke(append([]reflect.Value{pointerTo(args[0])}, args[1:]...))
	}
	return &function
}
