//go:build go1.21

package driver

// This file makes the API that the driver announces. The registry gives the names, and reflection the types.

import (
	"math"
	"reflect"
	"strings"
)

const (
	// maxTypeDepth cuts recursive types off.
	maxTypeDepth = 6
	// maxTupleItems bounds the elements of an array that are described.
	maxTupleItems = 64
)

type callableInfo struct {
	Role          string      `json:"role"`
	Class         string      `json:"class"`
	Name          string      `json:"name"`
	Params        []paramInfo `json:"params"`
	Result        string      `json:"result"`
	TypeArguments string      `json:"typeArguments"`
	Public        bool        `json:"public"`
	Stateless     bool        `json:"stateless"`
	HasResult     bool        `json:"hasResult"`
	ResultBits    int         `json:"resultBits"`
	Problem       string      `json:"problem"`
}

// A paramInfo describes a parameter or a field.
type paramInfo struct {
	Name     string   `json:"name"`
	Type     typeInfo `json:"type"`
	Optional bool     `json:"optional,omitempty"`
	Variadic bool     `json:"variadic,omitempty"`
}

type typeInfo struct {
	Kind   string      `json:"kind"`
	Name   string      `json:"name,omitempty"`
	Items  []typeInfo  `json:"items,omitempty"`
	Fields []paramInfo `json:"fields,omitempty"`
	Values []wire      `json:"values,omitempty"`
}

// fieldGetters returns a callable for each exported field of the structs that have constructors.
func fieldGetters(callables []Callable) []Callable {
	var getters []Callable
	seen := map[reflect.Type]bool{}
	for _, c := range callables {
		if c.Role != constructorRole || c.Func == nil {
			continue
		}
		t := reflect.TypeOf(c.Func).Out(0)
		if t.Kind() == reflect.Pointer {
			t = t.Elem()
		}
		if t.Kind() == reflect.Struct && !seen[t] {
			seen[t] = true
			getters = append(getters, gettersOf(t, c)...)
		}
	}
	return getters
}

func gettersOf(t reflect.Type, constructor Callable) []Callable {
	var getters []Callable
	for i := 0; i < t.NumField(); i++ {
		field := t.Field(i)
		if !field.IsExported() {
			continue
		}
		signature := reflect.FuncOf([]reflect.Type{reflect.PointerTo(t)}, []reflect.Type{field.Type}, false)
		get := reflect.MakeFunc(signature, func(args []reflect.Value) []reflect.Value {
			return []reflect.Value{args[0].Elem().FieldByIndex(field.Index)}
		})
		getters = append(getters, Callable{
			Role:   fieldRole,
			Class:  constructor.Class,
			Name:   field.Name,
			Public: constructor.Public,
			Func:   get.Interface(),
		})
	}
	return getters
}

func describeAll(callables []Callable) []callableInfo {
	var all []callableInfo
	for _, c := range callables {
		all = append(all, describe(c))
	}
	return all
}

func describe(c Callable) callableInfo {
	info := callableInfo{
		Role:          c.Role,
		Class:         c.Class,
		Name:          c.Name,
		TypeArguments: c.TypeArguments,
		Public:        c.Public,
		Problem:       c.Problem,
	}
	if c.Func == nil {
		return info
	}
	fn := reflect.TypeOf(c.Func)
	first := fn.NumIn() - len(c.Params) // after any receiver
	for i, name := range c.Params {
		info.Params = append(info.Params, describeParam(fn, first+i, name))
	}
	if fn.NumOut() > 0 {
		info.Result = fn.Out(0).Name()
		info.HasResult = fn.Out(0) != errorType
		info.ResultBits = resultBits(fn)
	}
	if c.Role == methodRole {
		receiver := fn.In(0).Elem()
		info.Stateless = receiver.Kind() == reflect.Struct && receiver.NumField() == 0
	}
	return info
}

// unboundedBits is the width of a type that may hold an integer of any size.
const unboundedBits = math.MaxInt

// resultBits returns the size of the widest integer in a function's results, or 0 if there is none or no bound.
func resultBits(fn reflect.Type) int {
	var results []reflect.Type
	for i := 0; i < fn.NumOut(); i++ {
		results = append(results, fn.Out(i))
	}
	if bits := widestInteger(results, map[reflect.Type]bool{}); bits != unboundedBits {
		return bits
	}
	return 0
}

func widestInteger(types []reflect.Type, seen map[reflect.Type]bool) int {
	widest := 0
	for _, t := range types {
		switch zero := reflect.Zero(t); {
		case seen[t] || t == timeType || t == errorType:
		case t == bigIntType || t.Kind() == reflect.Interface:
			return unboundedBits
		case zero.CanInt():
			widest = max(widest, t.Bits())
		case zero.CanUint():
			widest = max(widest, t.Bits()+1) // it holds what a signed type of one more bit does
		default:
			seen[t] = true
			widest = max(widest, widestInteger(partsOf(t), seen))
		}
	}
	return widest
}

// partsOf returns the types of the values that a value of type t holds.
func partsOf(t reflect.Type) []reflect.Type {
	switch t.Kind() {
	case reflect.Pointer, reflect.Slice, reflect.Array, reflect.Chan:
		return []reflect.Type{t.Elem()}
	case reflect.Map:
		return []reflect.Type{t.Key(), t.Elem()}
	case reflect.Struct:
		var fields []reflect.Type
		for i := 0; i < t.NumField(); i++ {
			fields = append(fields, t.Field(i).Type)
		}
		return fields
	}
	return yielded(t)
}

func describeParam(fn reflect.Type, index int, name string) paramInfo {
	t := fn.In(index)
	param := paramInfo{Name: name, Type: describeType(t, 0), Variadic: fn.IsVariadic() && index == fn.NumIn()-1}
	param.Optional = param.Variadic || t == contextType
	// Options are made by calling functions, whether their type is a function or an interface.
	if param.Variadic && t.Elem().Kind() == reflect.Interface && strings.HasSuffix(t.Elem().Name(), "Option") {
		param.Type.Items = []typeInfo{{Kind: "function", Name: t.Elem().Name()}}
	}
	return param
}

func describeType(t reflect.Type, depth int) typeInfo {
	switch {
	case depth > maxTypeDepth:
		return typeInfo{Kind: "null", Name: t.Name()}
	case enums[t] != nil:
		return describeEnum(t)
	case scalarKind(t) != "":
		return typeInfo{Kind: scalarKind(t), Name: t.Name()}
	case t.Kind() == reflect.Pointer:
		return describePointer(t, depth)
	case t.Kind() == reflect.Struct:
		return describeStruct(t, depth)
	}
	kind, items := compositeKind(t)
	info := typeInfo{Kind: kind, Name: t.Name()}
	for _, item := range items {
		info.Items = append(info.Items, describeType(item, depth+1))
	}
	return info
}

// scalarKind returns the protocol's kind for a type that has no parts, or "".
func scalarKind(t reflect.Type) string {
	switch zero := reflect.Zero(t); {
	case t == contextType:
		return "ambient"
	case t == timeType:
		return "date"
	case t == readerType || t.Kind() == reflect.String:
		return "string"
	case t.Kind() == reflect.Bool:
		return "bool"
	case t.Kind() == reflect.Int32 || t.Kind() == reflect.Uint8:
		return "char"
	case t == reflect.PointerTo(bigIntType) || zero.CanInt() || zero.CanUint():
		return "int"
	case zero.CanFloat():
		return "float"
	}
	return ""
}

// compositeKind returns the protocol's kind for any other type, and the types of its items.
func compositeKind(t reflect.Type) (string, []reflect.Type) {
	switch kind := t.Kind(); {
	case kind == reflect.Slice && t.Elem().Kind() == reflect.Uint8:
		return "bytes", nil
	case kind == reflect.Slice:
		return "list", []reflect.Type{t.Elem()}
	case kind == reflect.Array:
		items := make([]reflect.Type, min(t.Len(), maxTupleItems))
		for i := range items {
			items[i] = t.Elem()
		}
		return "tuple", items
	case kind == reflect.Map && t.Elem().Size() == 0:
		return "set", []reflect.Type{t.Key()}
	case kind == reflect.Map:
		return "map", []reflect.Type{t.Key(), t.Elem()}
	case len(yielded(t)) == 1:
		return "list", yielded(t)
	case kind == reflect.Func:
		return "function", nil
	case kind == reflect.Interface && t.NumMethod() == 0:
		return "any", nil
	}
	return "opaque", nil
}

func describeEnum(t reflect.Type) typeInfo {
	info := typeInfo{Kind: "enum", Name: t.Name()}
	for _, m := range enums[t] {
		info.Values = append(info.Values, new(encoder).encode(m.value, 0))
	}
	return info
}

func describePointer(t reflect.Type, depth int) typeInfo {
	target := describeType(t.Elem(), depth+1)
	// A parameter that points to options, or to a slice to change, is rarely meant to be nil.
	if depth == 0 && (t.Elem().Kind() == reflect.Struct || t.Elem().Kind() == reflect.Slice) {
		return target
	}
	return typeInfo{Kind: "union", Items: []typeInfo{target, {Kind: "null"}}}
}

func describeStruct(t reflect.Type, depth int) typeInfo {
	info := typeInfo{Kind: "object", Name: t.Name()}
	for _, field := range visibleFields(t) {
		isPromoted := len(field.Index) > 1
		if !field.Anonymous && (field.IsExported() || !isPromoted) {
			info.Fields = append(info.Fields, paramInfo{Name: field.Name, Type: describeType(field.Type, depth+1)})
		}
	}
	return info
}
