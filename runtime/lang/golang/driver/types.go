//go:build go1.21

package driver

// This file holds what reflection needs to know of types, for the conversions in both directions.

import (
	"context"
	"fmt"
	"io"
	"math/big"
	"reflect"
	"slices"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"
	"unsafe"
)

// The types that get special treatment.
var (
	anyType      = typeOf[any]()
	boolType     = typeOf[bool]()
	stringType   = typeOf[string]()
	errorType    = typeOf[error]()
	contextType  = typeOf[context.Context]()
	readerType   = typeOf[io.Reader]()
	bigIntType   = typeOf[big.Int]()
	timeType     = typeOf[time.Time]()
	durationType = typeOf[time.Duration]()
)

func typeOf[T any]() reflect.Type {
	return reflect.TypeOf((*T)(nil)).Elem()
}

// A member is a constant of a named type.
type member struct {
	name  string
	value reflect.Value
}

// enums holds the members of each named type that has constants. The project's are ordered by name.
var enums = map[reflect.Type][]member{}

func learnEnums() {
	for _, pkg := range packages {
		for name, constant := range pkg.Constants {
			// A constant of type time.Duration does not make that an enum, nor does one of a unit such as Celsius.
			if v := reflect.ValueOf(constant); v.Type().PkgPath() == pkg.Path && !v.CanFloat() {
				enums[v.Type()] = append(enums[v.Type()], member{name: name, value: v})
			}
		}
	}
	for _, members := range enums {
		slices.SortFunc(members, func(a, b member) int { return strings.Compare(a.name, b.name) })
	}
	learnCalendarEnum(time.Sunday, time.Saturday)
	learnCalendarEnum(time.January, time.December)
}

func learnCalendarEnum[T time.Weekday | time.Month](first, last T) {
	for n := first; n <= last; n++ {
		enums[typeOf[T]()] = append(enums[typeOf[T]()], member{name: fmt.Sprint(n), value: reflect.ValueOf(n)})
	}
}

func isCalendarEnum(t reflect.Type) bool {
	return t == typeOf[time.Weekday]() || t == typeOf[time.Month]()
}

// isByte reports whether a sequence of t is bytes, which one of an enum's members is not.
func isByte(t reflect.Type) bool {
	return t.Kind() == reflect.Uint8 && enums[t] == nil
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

func signatureOf(fn reflect.Type) (params, results []reflect.Type) {
	for i := 0; i < fn.NumIn(); i++ {
		params = append(params, fn.In(i))
	}
	for i := 0; i < fn.NumOut(); i++ {
		results = append(results, fn.Out(i))
	}
	return params, results
}

// indirect returns the type that t points to, or else t.
func indirect(t reflect.Type) reflect.Type {
	if t.Kind() == reflect.Pointer {
		return t.Elem()
	}
	return t
}

// dynamic returns what an interface holds, or else v.
func dynamic(v reflect.Value) reflect.Value {
	if v.Kind() == reflect.Interface {
		return v.Elem()
	}
	return v
}

func isExported(name string) bool {
	first, _ := utf8.DecodeRuneInString(name)
	return unicode.IsUpper(first)
}

func isNil(v reflect.Value) bool {
	return !v.IsValid() || canBeNil(v) && v.IsNil()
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
	v = dynamic(v)
	if v.Kind() == reflect.Pointer {
		return v
	}
	p := reflect.New(v.Type())
	p.Elem().Set(v)
	return p
}
