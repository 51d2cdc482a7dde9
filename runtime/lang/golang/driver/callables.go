//go:build go1.21

package driver

// This file makes the list of what the host can call: the registered functions and methods, and what a user
// writes without a function, which is a composite literal, a conversion, and the reading and writing of a field.

import (
	"reflect"
	"slices"
	"strings"
	"unicode"
)

// The roles of callables.
const (
	functionRole    = "function"
	constructorRole = "constructor"
	methodRole      = "method"
	fieldRole       = "field"
	setterRole      = "setter"
)

// A callable is a Callable with its signature.
type callable struct {
	Callable
	role string
	pkg  *Package
	// class is nil for a function.
	class *class
	// receiver is nil unless it is a member. It is a pointer or an interface.
	receiver        reflect.Type
	params, results []reflect.Type
	isVariadic      bool
	// returnsError says that the last of the results is an error.
	returnsError bool
	// isLiteral marks a constructor that is no function. It gets an invalid value for an argument that is left out.
	isLiteral bool
	// isUnbound marks a function that is a method, and takes its receiver as its first parameter.
	isUnbound bool
	// returned is the class of the function that it returns, if any. The method of that class has it as its maker.
	returned *class
	maker    *callable
	// invoke takes any receiver and then the arguments, of which a variadic one is a slice.
	invoke func(args []reflect.Value) []reflect.Value
}

// callables is indexed by the IDs of the API.
var callables []*callable

func learnCallables() {
	// A package comes before those that it imports.
	for i := len(packages) - 1; i >= 0; i-- {
		for _, declared := range packages[i].Callables {
			if declared.Func != nil || declared.Problem != "" {
				callables = append(callables, newCallable(declared, packages[i]))
			}
		}
	}
	options := optionTypesOf(callables)
	for _, pkg := range packages {
		callables = append(callables, variableFunctions(pkg, options)...)
	}
	callables = withCallMethods(callables, options)
	for _, c := range callables {
		c.noteProducts()
		c.noteGetter()
	}
	callables = slices.DeleteFunc(callables, (*callable).lacksObjects)
	revealProducts(callables)
	callables = append(callables, unboundFunctions(callables)...)
	for _, c := range classes {
		for i := range c.types {
			callables = append(callables, c.implicitCallables(i)...)
		}
	}
}

// lacksObjects reports whether it belongs to an interface of which the project makes no values.
func (c *callable) lacksObjects() bool {
	if c.maker != nil {
		return c.maker.lacksObjects()
	}
	return c.receiver != nil && c.receiver.Kind() == reflect.Interface && !isAbstract(c.receiver)
}

func newCallable(declared Callable, pkg *Package) *callable {
	c := &callable{Callable: declared, role: functionRole, pkg: pkg}
	if c.class = classByKey[classKey{path: pkg.Path, name: c.Class}]; c.class != nil {
		c.role = methodRole
	}
	if c.Func == nil {
		return c
	}
	fn := reflect.ValueOf(c.Func)
	c.setSignature(fn.Type())
	c.invoke = func(args []reflect.Value) []reflect.Value { return callFunction(fn, args) }
	if c.role == methodRole {
		c.receiver, c.params = c.params[0], c.params[1:]
	} else if c.class = c.constructedClass(); c.class != nil {
		c.role = constructorRole
	}
	// The constructor or a method of an error type returns one as its value.
	if c.returnsError && c.class != nil && classOf(c.results[len(c.results)-1]) == c.class {
		c.returnsError = false
	}
	return c
}

func (c *callable) setSignature(fn reflect.Type) {
	c.params, c.results = signatureOf(fn)
	c.isVariadic = fn.IsVariadic()
	c.returnsError = len(c.results) > 0 && c.results[len(c.results)-1].Implements(errorType)
}

// callFunction takes the variadic arguments as a slice.
func callFunction(fn reflect.Value, args []reflect.Value) []reflect.Value {
	if fn.Type().IsVariadic() {
		return fn.CallSlice(args)
	}
	return fn.Call(args)
}

// constructedClass returns the class that a function is a constructor of, or nil.
func (c *callable) constructedClass() *class {
	subject, isNew := cutNew(c.Name)
	if !isNew || len(c.results) == 0 || c.results[0] == errorType {
		return nil
	}
	result := c.results[0]
	declared := classOf(result)
	if result.Kind() != reflect.Interface || declared != nil && strings.EqualFold(declared.Name, subject) {
		return declared
	}
	if declared == nil && streamKind(result) != "" {
		return nil
	}
	// NewCircle may return a Shape, and New a hash.Hash.
	behind := slices.DeleteFunc(implementersOf(result), func(other *class) bool { return other.pkg != c.pkg })
	for _, candidate := range behind {
		if strings.EqualFold(candidate.Name, subject) {
			return candidate
		}
	}
	if declared == nil && len(behind) == 1 {
		return behind[0]
	}
	return declared
}

// cutNew returns what follows the word New at the start of a name. Newline has no such word.
func cutNew(name string) (subject string, isNew bool) {
	if !strings.HasPrefix(name, "New") && !strings.HasPrefix(name, "new") {
		return "", false
	}
	subject = name[len("new"):]
	return subject, subject == "" || !unicode.IsLower(rune(subject[0]))
}

// valueTypes returns the types of the results other than an error.
func (c *callable) valueTypes() []reflect.Type {
	if c.returnsError {
		return c.results[:len(c.results)-1]
	}
	return c.results
}

// product returns the class of which it returns one object, or nil.
func (c *callable) product() *class {
	switch values := c.valueTypes(); {
	case c.role == constructorRole:
		return c.class
	case c.returned != nil:
		return c.returned
	case len(values) == 1 || endsInFlag(values):
		return classOf(values[0])
	}
	return nil
}

// endsInFlag reports whether some results are a value and whether there is one.
func endsInFlag(results []reflect.Type) bool {
	return len(results) == 2 && results[1] == boolType
}

// hooks are the methods that only the standard library is meant to call.
var hooks = []string{"GoString", "GobEncode", "GobDecode", "MarshalBinary", "UnmarshalBinary"}

func (c *callable) isPrivate() bool {
	if c.maker != nil {
		return c.maker.isPrivate()
	}
	isMember := c.class != nil && (c.role != constructorRole || c.isLiteral)
	return !c.IsVisible || isMember && !c.class.IsVisible
}

// isPublic leaves out the members of error types, since errors are compared by their names.
func (c *callable) isPublic() bool {
	if c.maker != nil {
		return c.maker.isPublic()
	}
	isHook := (c.role == methodRole || c.isUnbound) && slices.Contains(hooks, c.Name)
	return c.IsOffered && !c.isPrivate() && !isHook && (c.class == nil || !c.class.isError())
}

// isStateless reports whether it is a method of an empty struct.
func (c *callable) isStateless() bool {
	return c.role == methodRole && c.class.kind() == reflect.Struct && c.class.types[0].NumField() == 0
}

// hasLiteral reports whether users make a class's values with a composite literal or a conversion.
func (c *class) hasLiteral() bool {
	if !c.HasMethods || c.hasConstructor || c.isError() || c.isEnum() {
		return false
	}
	switch c.kind() {
	case reflect.Invalid, reflect.Interface, reflect.Func, reflect.Chan:
		return false
	case reflect.Struct:
		return !c.isMade || !layoutOf(c.types[0]).hasPrivateFields
	}
	return !c.hasFactory // which may check what a conversion would let through
}

// implicitCallables returns those of one instance of a class that are not declared as functions.
func (c *class) implicitCallables(instance int) []*callable {
	t := c.types[instance]
	base := callable{pkg: c.pkg, class: c}
	base.Callable = Callable{
		Name:          c.ExportedName,
		File:          c.File,
		IsOffered:     c.IsOffered,
		IsVisible:     true,
		TypeArguments: c.Instances[instance].TypeArguments,
	}
	var all []*callable
	switch {
	case c.hasLiteral() && t.Kind() == reflect.Struct:
		all = append(all, compositeConstructor(base, t))
	case c.hasLiteral():
		all = append(all, conversionConstructor(base, t))
	}
	if t.Kind() == reflect.Struct && (c.HasMethods || c.hasConstructor || layoutOf(t).isSealed) {
		for _, field := range exportedOnly(layoutOf(t).fields) {
			all = append(all, fieldReader(base, t, field), fieldWriter(base, t, field))
		}
	}
	return all
}

func compositeConstructor(c callable, t reflect.Type) *callable {
	fields := exportedOnly(layoutOf(t).settable)
	for _, field := range fields {
		c.Params = append(c.Params, field.Name)
		c.params = append(c.params, field.Type)
	}
	c.role = constructorRole
	c.isLiteral = true
	c.results = []reflect.Type{t}
	c.invoke = func(args []reflect.Value) []reflect.Value {
		record := newRecord(t)
		for i, arg := range args {
			if arg.IsValid() {
				settableField(record, fields[i].Index).Set(arg)
			}
		}
		return []reflect.Value{record}
	}
	return &c
}

func conversionConstructor(c callable, t reflect.Type) *callable {
	c.role = constructorRole
	c.isLiteral = true
	c.Params = []string{"value"}
	c.params = []reflect.Type{t}
	c.results = []reflect.Type{t}
	c.invoke = func(args []reflect.Value) []reflect.Value {
		switch {
		case args[0].IsValid():
			return args
		case t.Kind() == reflect.Map:
			return []reflect.Value{reflect.MakeMap(t)}
		}
		return []reflect.Value{reflect.Zero(t)}
	}
	return &c
}

func fieldReader(c callable, t reflect.Type, field reflect.StructField) *callable {
	c.role = fieldRole
	c.Name = field.Name
	c.receiver = reflect.PointerTo(t)
	c.results = []reflect.Type{field.Type}
	c.invoke = func(args []reflect.Value) []reflect.Value {
		return []reflect.Value{fieldOf(args[0], field)}
	}
	return &c
}

func fieldWriter(c callable, t reflect.Type, field reflect.StructField) *callable {
	c.role = setterRole
	c.Name = field.Name
	c.receiver = reflect.PointerTo(t)
	c.Params = []string{"value"}
	c.params = []reflect.Type{field.Type}
	c.invoke = func(args []reflect.Value) []reflect.Value {
		fieldOf(args[0], field).Set(args[1])
		return nil
	}
	return &c
}

// fieldOf returns a field of the struct that p points to. It fails as Go does if an embedded pointer is nil.
func fieldOf(p reflect.Value, field reflect.StructField) reflect.Value {
	v, err := p.Elem().FieldByIndexErr(field.Index)
	if err != nil {
		panic(nilPointerError())
	}
	return exposed(v)
}
