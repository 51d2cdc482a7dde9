// Package protocol is how vouch talks to a driver, the program that calls one side's code.
// It holds the inputs, the observations and the host's end of the conversation.
// docs/driver-protocol.md is the specification.
package protocol

import (
	"slices"
	"strings"

	"vouch/runtime/compare/value"
)

// An API is what a driver found in its side's files.
type API struct {
	Callables []*Callable `json:"callables"`
	// Errors names the kinds of error that the side's own code declares.
	Errors []string `json:"errors"`
	// Unloaded lists the files, other than the only one, that do not load. The API is that of the rest.
	Unloaded []Unloaded `json:"unloaded"`
	// Uses holds what the code has used of the world while it loaded.
	Uses []Use `json:"uses"`
	// Getters are set by the host. They are called on the objects in the result of each input's last call.
	Getters []Getter `json:"-"`
	// Sites are those of a measured side. They grow as it loads more files.
	Sites []Site `json:"-"`
}

// Unloaded is a file that does not load.
type Unloaded struct {
	File string `json:"file"`
	Log  string `json:"log"`
}

// A Getter is a member without parameters, whose result a driver reports as one more field of an object.
type Getter struct {
	ID  int    `json:"id"`
	Key string `json:"key"`
}

// A Role is the way in which a callable is called.
type Role string

// The roles.
const (
	Function    Role = "function"
	Constructor Role = "constructor"
	Method      Role = "method"
	Field       Role = "field"  // read by a call without arguments
	Setter      Role = "setter" // a field or a property, written by a call with one argument
)

// A Callable is one overload of something that a driver can call.
type Callable struct {
	// ID is its index in the API.
	ID     int           `json:"-"`
	Role   Role          `json:"role"`
	Class  string        `json:"class"`
	Name   string        `json:"name"`
	Params []value.Param `json:"params"`
	// File is the one that defines it. Module tells apart two functions or classes of one name: it is
	// the file of the function or class, or its folder in a language where that makes a package.
	File   string `json:"file"`
	Module string `json:"module"`
	// Makes is the project's class of which it is declared to return one object.
	Makes string `json:"makes"`
	// Result names the type of its result, where options are made by functions, or the class in full.
	Result string `json:"result"`
	// TypeArguments are those that make this instance of a generic, with their brackets.
	TypeArguments string `json:"typeArguments"`
	// Public says that the side's file or package exports it, and Private that the language hides it.
	// One that is exported by another file of the project is neither.
	Public  bool `json:"public"`
	Private bool `json:"private"`
	// Stateless marks a method of a class that has no state, which is treated as a function.
	Stateless bool `json:"stateless"`
	// Unbound marks a function that is a method of a plain value, such as an enum's, and takes that value first.
	Unbound bool `json:"unbound"`
	// HasResult says that it can return a value. A null from it then means "no result", and not "void".
	HasResult bool `json:"hasResult"`
	// ReturnsError says that its callers expect a failure as a result, and so do not recover from a panic.
	ReturnsError bool `json:"returnsError"`
	// ResultBits is the size of the widest integer type in its result, or 0 if that has none or is not known.
	// An unsigned type counts one bit more.
	ResultBits int `json:"resultBits"`
	// Lenient says that any argument can be left out. Recorded calls show which are meant to be.
	Lenient bool `json:"lenient"`
	// Keywords says that it takes named arguments beyond its Params.
	Keywords bool `json:"keywords"`
	// Problem says why it cannot be called.
	Problem string `json:"problem"`

	// Shared is set by the host. It is the constructor that makes the object for a call without a receiver.
	Shared *Callable `json:"-"`
	// Member is set in a copy of a member that takes its receiver as one more parameter. See [Callable.Bound].
	Member *Callable `json:"-"`
	// composition is set in one that the host has put together from several of the driver's.
	composition *composition
}

// String returns the name by which a user knows the callable.
func (c *Callable) String() string {
	switch {
	case c.Role == Constructor:
		return c.Class
	case c.Role == Function && c.Class == "", c.Stateless:
		return c.Name
	}
	return c.Class + "." + c.Name
}

// IsFunction reports whether c can be called without making an object first.
func (c *Callable) IsFunction() bool {
	return c.Role == Function || c.Role == Method && c.Stateless
}

// IsMember reports whether c is used on an object.
func (c *Callable) IsMember() bool {
	return c.Role != Function && c.Role != Constructor
}

// Bound returns a copy of a member whose last parameter is its receiver, so that it can be searched like a function.
func (c *Callable) Bound() *Callable {
	bound := *c
	bound.Member = c
	bound.Params = append(slices.Clone(c.Params), value.Param{Name: value.On, Type: value.Type{Kind: value.Call}})
	return &bound
}

// FullName returns its name, after that of any class.
func (c *Callable) FullName() string {
	if c.Stateless {
		return c.Class + "." + c.Name
	}
	return c.String()
}

// IsNamed reports whether name, alone or after the class's, is c's in some naming convention.
func (c *Callable) IsNamed(name string) bool {
	folded := value.Fold(name)
	return folded == value.Fold(c.Name) || folded == value.Fold(c.Class+"."+c.Name)
}

// IsFunctionClass reports whether a class stands for a returned function, which its one method calls.
func IsFunctionClass(class string) bool {
	return strings.HasSuffix(class, "()")
}

// Filter returns the callables that pass a test.
func (a *API) Filter(test func(*Callable) bool) []*Callable {
	return slices.DeleteFunc(slices.Clone(a.Callables), func(c *Callable) bool { return !test(c) })
}
