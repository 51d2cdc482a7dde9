//go:build go1.21

package driver

// This file decides which fields of a struct are shown, and which may be filled in.

import (
	"reflect"
	"slices"
	"strings"
	"sync"
)

// A layout is what the conversions in both directions know of a struct type.
type layout struct {
	// fields has those of an embedded struct in its place, and keys has the name under which each is reported.
	fields []reflect.StructField
	keys   []string
	// settable are the fields that a user could give in a composite literal.
	settable         []reflect.StructField
	hasPrivateFields bool
	// isSealed says that its values come only from calls.
	isSealed bool
}

// layouts caches them by type. Callbacks may use it from any goroutine.
var layouts sync.Map

func layoutOf(t reflect.Type) *layout {
	if known, isKnown := layouts.Load(t); isKnown {
		return known.(*layout)
	}
	l := &layout{fields: flatFields(t, hasNoFieldsToShow)}
	l.hasPrivateFields = len(exportedOnly(l.fields)) < len(l.fields)
	l.isSealed = isSealed(t, l.fields)
	for _, field := range l.fields {
		l.keys = append(l.keys, keyOf(t, field, l.fields))
	}
	if !l.isSealed {
		l.settable = settableFields(t, l.fields)
	}
	layouts.Store(t, l)
	return l
}

// hasNoFieldsToShow reports whether a type is no struct, or is one that is converted as a whole.
func hasNoFieldsToShow(t reflect.Type) bool {
	isLibraryValue := t == timeType || t == bigIntType || t == zoneType.Elem()
	return t.Kind() != reflect.Struct || exactTypeOf(t) != nil || isLibraryValue
}

// flatFields returns the fields of a struct. One that is embedded is replaced by its own, unless its type is whole.
func flatFields(t reflect.Type, isWhole func(reflect.Type) bool) []reflect.StructField {
	var fields []reflect.StructField
	for _, field := range reflect.VisibleFields(t) {
		isWithin := func(outer reflect.StructField) bool {
			return len(outer.Index) < len(field.Index) && slices.Equal(outer.Index, field.Index[:len(outer.Index)])
		}
		isReplaced := field.Anonymous && !isWhole(indirect(field.Type))
		if !isReplaced && field.Name != "_" && !slices.ContainsFunc(fields, isWithin) {
			fields = append(fields, field)
		}
	}
	return fields
}

func exportedOnly(fields []reflect.StructField) []reflect.StructField {
	return slices.DeleteFunc(slices.Clone(fields), func(field reflect.StructField) bool { return !field.IsExported() })
}

func isSealed(t reflect.Type, fields []reflect.StructField) bool {
	exported := len(exportedOnly(fields))
	c := classOf(t)
	switch {
	case exported == len(fields) || t.Name() == "":
		return false
	case c == nil:
		return true
	case !isExported(c.Name) && !c.HasMethods && !c.hasConstructor:
		return false // it is plain data, in code that has no need to export it
	case c.isMade:
		return true
	}
	// Users can only begin with the zero value. A package main has none, and fills its own plain data in.
	return isExported(c.Name) && exported == 0 && (c.HasMethods || c.pkg.Name != "main")
}

// settableFields returns those of a struct that is not sealed. They include private ones only if the type is
// unexported or is plain data of a package main, so that whoever can name it can name its fields too.
func settableFields(t reflect.Type, all []reflect.StructField) []reflect.StructField {
	fields := flatFields(t, func(embedded reflect.Type) bool {
		return hasNoFieldsToShow(embedded) || isSealed(embedded, flatFields(embedded, hasNoFieldsToShow))
	})
	if isExported(t.Name()) && len(exportedOnly(all)) > 0 {
		return exportedOnly(fields)
	}
	return fields
}

// keyOf returns the name of a field, after "_" if it is private.
func keyOf(t reflect.Type, field reflect.StructField, all []reflect.StructField) string {
	// A struct with no methods and no exported field is plain data, so none of its fields counts as private.
	isPlainData := reflect.PointerTo(t).NumMethod() == 0 && !slices.ContainsFunc(all, reflect.StructField.IsExported)
	c := classOf(t)
	hasGetter := c != nil && c.getters[strings.ToLower(field.Name)] == field.Type
	if field.IsExported() || isPlainData || hasGetter {
		return field.Name
	}
	return "_" + field.Name
}
