//go:build go1.21

package driver

// This file holds what reflection needs to know of types, for the conversions in both directions.

import (
	"context"
	"io"
	"math/big"
	"reflect"
	"slices"
	"strings"
	"time"
	"unsafe"
)

// The types that get special treatment.
var (
	errorType   = reflect.TypeOf((*error)(nil)).Elem()
	contextType = reflect.TypeOf((*context.Context)(nil)).Elem()
	readerType  = reflect.TypeOf((*io.Reader)(nil)).Elem()
	stringType  = reflect.TypeOf("")
	bigIntType  = reflect.TypeOf(big.Int{})
	timeType    = reflect.TypeOf(time.Time{})
)

// A member is a constant of a named type.
type member struct {
	name  string
	value reflect.Value
}

// enums holds the members of each named type that has constants, ordered by name.
var enums = map[reflect.Type][]member{}

func learnEnums(constants map[string]any) {
	for name, constant := range constants {
		v := reflect.ValueOf(constant)
		// A constant of type time.Duration does not make that an enum.
		if pkg := v.Type().PkgPath(); pkg != "" && pkg != "time" {
			enums[v.Type()] = append(enums[v.Type()], member{name: name, value: v})
		}
	}
	for _, members := range enums {
		slices.SortFunc(members, func(a, b member) int { return strings.Compare(a.name, b.name) })
	}
}

// memberName returns the name of the constant that v equals, if its type is an enum.
func memberName(v reflect.Value) (string, bool) {
	for _, m := range enums[v.Type()] {
		if m.value.Equal(v) {
			return m.name, true
		}
	}
	return "", false
}

// yielded returns the types that t yields, if it is an iterator such as iter.Seq.
func yielded(t reflect.Type) []reflect.Type {
	if t.Kind() != reflect.Func || t.NumIn() != 1 || t.NumOut() != 0 {
		return nil
	}
	yield := t.In(0)
	if yield.Kind() != reflect.Func || yield.NumOut() != 1 || yield.Out(0).Kind() != reflect.Bool {
		return nil
	}
	var types []reflect.Type
	for i := 0; i < yield.NumIn(); i++ {
		types = append(types, yield.In(i))
	}
	return types
}

var fieldCache = map[reflect.Type][]reflect.StructField{}

// visibleFields is reflect.VisibleFields with a cache.
func visibleFields(t reflect.Type) []reflect.StructField {
	fields, isKnown := fieldCache[t]
	if !isKnown {
		fields = reflect.VisibleFields(t)
		fieldCache[t] = fields
	}
	return fields
}

func canBeNil(v reflect.Value) bool {
	switch v.Kind() {
	case reflect.Chan, reflect.Func, reflect.Interface, reflect.Map, reflect.Pointer, reflect.Slice:
		return true
	}
	return false
}

// exposed lets an unexported field of an addressable struct be read and set.
func exposed(field reflect.Value) reflect.Value {
	return reflect.NewAt(field.Type(), unsafe.Pointer(field.UnsafeAddr())).Elem()
}

// pointerTo returns v if that is a pointer, or else a pointer to a copy. It looks through an interface.
func pointerTo(v reflect.Value) reflect.Value {
	if v.Kind() == reflect.Interface {
		v = v.Elem()
	}
	if v.Kind() == reflect.Pointer {
		return v
	}
	p := reflect.New(v.Type())
	p.Elem().Set(v)
	return p
}
