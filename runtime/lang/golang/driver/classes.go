//go:build go1.21

package driver

// This file finds out how the users of each of the project's types make its values.

import (
	"reflect"
	"slices"
	"strings"
)

// A class is a Class with what the signatures of the project's functions say of it.
type class struct {
	Class
	pkg   *Package
	types []reflect.Type // one for each instance
	// implementers are those of an interface.
	implementers []*class

	// isMade says that some function returns values of it without being given one.
	isMade bool
	// hasFactory says that such a function, which is not private, returns just one.
	hasFactory bool
	// hasConstructor says that it has a New function that is not private.
	hasConstructor bool
	// starter returns its defaults, as NewData and DefaultOptions do.
	starter *callable
	// getters holds the result type of each exported method without parameters, by its name in lower case.
	getters map[string]reflect.Type
}

type classKey struct{ path, name string }

var (
	classes    []*class
	classByKey = map[classKey]*class{}
)

// bareName returns the name of a type without its type arguments.
func bareName(t reflect.Type) string {
	name, _, _ := strings.Cut(t.Name(), "[")
	return name
}

// classOf returns the class of a type or of what that points to, or nil.
func classOf(t reflect.Type) *class {
	if t.Kind() == reflect.Pointer && t.Name() == "" {
		t = t.Elem()
	}
	return classByKey[classKey{path: t.PkgPath(), name: bareName(t)}]
}

// nameOf returns the name by which the API knows a type.
func nameOf(t reflect.Type) string {
	if c := classOf(t); c != nil && t.Name() != "" {
		return c.ExportedName
	}
	return bareName(t)
}

func learnClasses() {
	for _, pkg := range packages {
		for _, declared := range pkg.Classes {
			c := &class{Class: declared, pkg: pkg, getters: map[string]reflect.Type{}}
			for _, instance := range declared.Instances {
				c.types = append(c.types, reflect.TypeOf(instance.Pointer).Elem())
			}
			classes = append(classes, c)
			classByKey[classKey{path: pkg.Path, name: c.Name}] = c
		}
	}
	for _, c := range classes {
		if c.kind() == reflect.Interface {
			c.implementers = implementersOf(c.types...)
		}
	}
}

func (c *class) kind() reflect.Kind {
	if len(c.types) == 0 {
		return reflect.Invalid
	}
	return c.types[0].Kind()
}

// isEnum reports whether it has constants to choose from. A single one, such as Zero, does not list its values.
func (c *class) isEnum() bool {
	return len(c.types) > 0 && len(enums[c.types[0]]) > 1
}

func (c *class) isError() bool {
	return len(c.types) > 0 && (c.types[0].Implements(errorType) || c.implements(errorType))
}

func (c *class) implements(contract reflect.Type) bool {
	return slices.ContainsFunc(c.Instances, func(instance Instance) bool {
		return reflect.TypeOf(instance.Pointer).Implements(contract)
	})
}

// implementersOf returns the classes that implement any of some interfaces. An empty interface has none.
func implementersOf(contracts ...reflect.Type) []*class {
	if contracts[0].NumMethod() == 0 {
		return nil
	}
	var found []*class
	for _, c := range classes {
		if slices.ContainsFunc(contracts, c.implements) {
			found = append(found, c)
		}
	}
	return found
}

// isAbstract reports whether t is an interface whose values come from the project's own code.
func isAbstract(t reflect.Type) bool {
	c := classOf(t)
	if c == nil || t.Kind() != reflect.Interface || t.NumMethod() == 0 {
		return false
	}
	return (c.implementers != nil || c.isMade) && !isLeftToUsers(t)
}

// classesIn returns the classes among some types, and among the elements of those that are collections.
func classesIn(types []reflect.Type) []*class {
	var found []*class
	for _, t := range types {
		if c := classOf(t); c != nil {
			found = append(found, c)
		} else if t.Name() == "" || t.Kind() == reflect.Func {
			found = append(found, classesIn(elementsOf(t))...)
		}
	}
	return found
}

// elementsOf is partsOf for a type that is no struct. It leaves out a type that yields itself.
func elementsOf(t reflect.Type) []reflect.Type {
	if t.Kind() == reflect.Struct {
		return nil
	}
	return slices.DeleteFunc(partsOf(t), func(part reflect.Type) bool { return part == t })
}

// noteProducts records what a function or method makes. One that needs an object to return another makes none.
func (c *callable) noteProducts() {
	given := classesIn(c.params)
	if c.receiver != nil {
		given = append(given, c.class)
	}
	products := classesIn(c.valueTypes())
	if c.role == constructorRole {
		products = append(products, c.class)
	}
	for _, product := range products {
		if slices.Contains(given, product) {
			continue
		}
		for _, made := range append([]*class{product}, product.implementers...) {
			made.isMade = made.isMade || !slices.Contains(given, made)
		}
		if c.role == functionRole && c.IsVisible && c.product() == product {
			product.hasFactory = true
		}
	}
	if c.role == constructorRole && c.IsVisible {
		c.class.hasConstructor = true
	}
	if c.isStarter() && c.product().starter == nil {
		c.product().starter = c
	}
}

// isStarter reports whether a function takes nothing, and is named for the defaults of the struct that it returns.
func (c *callable) isStarter() bool {
	product := c.product()
	if product == nil || product.kind() != reflect.Struct || c.receiver != nil || len(c.params) > 0 {
		return false
	}
	if !c.IsVisible && product.IsVisible || classOf(c.results[0]) != product {
		return false
	}
	name := strings.ToLower(c.Name)
	subject := strings.TrimPrefix(name, "new")
	subject = strings.TrimPrefix(subject, "default")
	subject = strings.TrimSuffix(subject, "defaults")
	return subject != name && (name == "defaults" || strings.HasSuffix(strings.ToLower(product.Name), subject))
}

// noteGetter records a method that may return the private field of its name.
func (c *callable) noteGetter() {
	if c.role == methodRole && c.IsVisible && len(c.params) == 0 && len(c.results) == 1 {
		name := strings.ToLower(c.Name)
		c.class.getters[name] = c.results[0]
		c.class.getters[strings.TrimPrefix(name, "get")] = c.results[0]
	}
}

// revealProducts makes visible the unexported types that users get from public functions, or from those types' methods.
func revealProducts(all []*callable) {
	for hasChanged := true; hasChanged; {
		hasChanged = false
		for _, c := range all {
			if !c.isPublic() {
				continue
			}
			for _, product := range append(classesIn(c.valueTypes()), c.product()) {
				if product != nil && !product.IsVisible {
					product.IsVisible = true
					hasChanged = true
				}
			}
		}
	}
}
