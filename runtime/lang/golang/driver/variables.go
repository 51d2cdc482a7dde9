//go:build go1.21

package driver

// This file lists the exported variables that hold functions.

import "reflect"

// variableFunctions leaves out a variable that is nil, which is a hook for users to set.
func variableFunctions(pkg *Package, options optionTypes) []*callable {
	var functions []*callable
	for _, declared := range pkg.ExportedVariables {
		variable := reflect.ValueOf(pkg.Variables[declared.Name]).Elem()
		if !options.isPlainFunction(variable.Type()) || variable.IsNil() {
			continue
		}
		declared.Func = variable.Interface()
		c := newCallable(declared, pkg)
		// The code may give the variable another function.
		c.invoke = func(args []reflect.Value) []reflect.Value {
			if variable.IsNil() {
				panic(nilPointerError())
			}
			return callFunction(variable, args)
		}
		functions = append(functions, c)
	}
	return functions
}
