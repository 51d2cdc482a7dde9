//go:build go1.21

package driver

// This file holds what the generated registries hand over. They give the names, and reflection gives the types.

import "reflect"

// A Package is one of the project's packages.
type Package struct {
	// Path is as reflection gives it, and Folder as the host knows it.
	Name, Path, Folder string
	Classes            []Class
	Callables          []Callable
	// Constants holds those that are declared with a type, by name.
	Constants map[string]any
	// Variables holds the addresses of what may be sentinel errors or functions, by name.
	Variables map[string]any
	// ExportedVariables describes some of those as if they were functions, but without a Func.
	ExportedVariables []Callable
	// ReadsJSON says that the code expects a number in an empty interface to be a float64.
	ReadsJSON bool
}

// A Class is a named type of the project.
type Class struct {
	// ExportedName differs from Name if users know the type by an alias.
	Name, ExportedName, File string
	// Instances has one entry for a plain type and a few for a generic. A constraint has none.
	Instances  []Instance
	HasMethods bool
	// IsOffered says that it is declared in a file whose exports are public.
	IsOffered bool
	// IsVisible says that its name is exported, or that it is in code that exports nothing.
	IsVisible bool
}

// An Instance is a type that has values.
type Instance struct {
	TypeArguments string
	// Pointer is a nil pointer to the type.
	Pointer any
	// Stub is a nil pointer to a struct that implements the type, if that is an interface that users can implement.
	Stub any
}

// A Callable is a function, or a method if it has a Class.
type Callable struct {
	Class, Name, File string
	Params            []string
	// HasValueReceiver marks a method whose receiver is no pointer, and Receiver is then the name of that.
	HasValueReceiver bool
	Receiver         string
	// IsOffered and IsVisible are as in a Class.
	IsOffered, IsVisible bool
	Problem              string
	TypeArguments        string
	// Func is nil if there is a Problem. For a method, it is a method expression.
	Func any
}

// A Side is what is known of the code under test as a whole.
type Side struct {
	// HasState says that the code changes package-level variables, which a call that is stopped may leave broken.
	HasState bool
	Unloaded []Unloaded
}

// Unloaded is a file that has been left out of the build.
type Unloaded struct {
	File string `json:"file"`
	Log  string `json:"log"`
}

// packages are in the order in which they were initialized, so each comes after those that it imports.
var packages []*Package

// Register is called by the last init function of each package.
func Register(pkg *Package) {
	packages = append(packages, pkg)
}

// Address lets a constant stand among a package's Variables.
func Address[T any](constant T) *T {
	return &constant
}

// Promoted returns the expression for a method of an embedded field, or nil if its name is ambiguous or hidden.
// Nothing else looks methods up by name, because a program that does is slower to link.
func Promoted(pointer any, name string) any {
	method, exists := reflect.TypeOf(pointer).MethodByName(name)
	if !exists {
		return nil
	}
	return method.Func.Interface()
}
