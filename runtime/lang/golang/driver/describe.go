//go:build go1.21

package driver

// This file makes the API that the driver announces. The registry gives the names, and reflection the types.

import (
	"math"
	"reflect"
	"slices"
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
	File          string      `json:"file"`
	Module        string      `json:"module"`
	Makes         string      `json:"makes,omitempty"`
	Result        string      `json:"result"`
	TypeArguments string      `json:"typeArguments"`
	Public        bool        `json:"public"`
	Private       bool        `json:"private"`
	Stateless     bool        `json:"stateless"`
	Unbound       bool        `json:"unbound,omitempty"`
	HasResult     bool        `json:"hasResult"`
	ReturnsError  bool        `json:"returnsError,omitempty"`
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
	Kind    string      `json:"kind"`
	Name    string      `json:"name,omitempty"`
	Items   []typeInfo  `json:"items,omitempty"`
	Fields  []paramInfo `json:"fields,omitempty"`
	Values  []wire      `json:"values,omitempty"`
	Sealed  bool        `json:"sealed,omitempty"`
	Returns *typeInfo   `json:"returns,omitempty"`
	CanFail bool        `json:"canFail,omitempty"`
	Method  string      `json:"method,omitempty"`
	IsStub  bool        `json:"stub,omitempty"`
}

func describeAll() []callableInfo {
	var all []callableInfo
	for _, c := range callables {
		all = append(all, describe(c))
	}
	return all
}

func describe(c *callable) callableInfo {
	info := callableInfo{
		Role:          c.role,
		Name:          c.Name,
		File:          c.File,
		Module:        c.pkg.Folder,
		TypeArguments: c.TypeArguments,
		Public:        c.isPublic(),
		Private:       c.isPrivate(),
		Stateless:     c.isStateless(),
		Unbound:       c.isUnbound,
		HasResult:     len(c.valueTypes()) > 0,
		ReturnsError:  c.returnsError,
		ResultBits:    resultBits(c.valueTypes()),
		Problem:       c.Problem,
	}
	if c.class != nil {
		info.Class = c.class.ExportedName
		info.Module = c.class.pkg.Folder
	}
	if product := c.product(); product != nil {
		info.Makes = product.ExportedName
	}
	if len(c.results) > 0 {
		info.Result = c.results[0].Name()
	}
	for i := range c.params {
		info.Params = append(info.Params, describeParam(c, i))
	}
	return info
}

// unboundedBits is the width of a type that may hold an integer of any size.
const unboundedBits = math.MaxInt

// resultBits returns the size of the widest integer in a function's results, or 0 if there is none or no bound.
func resultBits(results []reflect.Type) int {
	if bits := widestInteger(results, map[reflect.Type]bool{}); bits != unboundedBits {
		return bits
	}
	return 0
}

func widestInteger(types []reflect.Type, seen map[reflect.Type]bool) int {
	widest := 0
	for _, t := range types {
		switch zero := reflect.Zero(t); {
		case seen[t] || t == timeType || t == durationType || t == zoneType || t == errorType:
		case cursors[t] != nil:
			seen[t] = true
			widest = max(widest, widestInteger(cursors[t].itemTypes(), seen))
		case t == bigIntType || scalarKind(t) == "decimal" || t.Kind() == reflect.Interface:
			return unboundedBits
		case exactTypeOf(t) != nil:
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

func describeParam(c *callable, index int) paramInfo {
	t := c.params[index]
	param := paramInfo{Type: describeType(t, 0), Variadic: c.isVariadic && index == len(c.params)-1}
	if index < len(c.Params) {
		param.Name = c.Params[index]
	}
	param.Optional = param.Variadic || t == contextType || c.isLiteral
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
	case isAbstract(t):
		return typeInfo{Kind: "object", Name: nameOf(t), Sealed: true}
	case streamKind(t) == readerKind:
		return typeInfo{Kind: "string", Name: readerKind}
	case streamKind(t) == writerKind:
		return typeInfo{Kind: writerKind}
	case stubs[t] != nil:
		return describeStub(t, depth)
	case t == zoneType:
		return typeInfo{Kind: "string", Name: zoneName}
	case scalarKind(t) == "date": // whose name would say what it lacks
		return typeInfo{Kind: "date"}
	case scalarKind(t) != "":
		return typeInfo{Kind: scalarKind(t), Name: nameOf(t)}
	case isNullable(t):
		return orNull(describeType(t.Field(0).Type, depth))
	case yieldsPairs(t):
		return typeInfo{Kind: "list", Items: []typeInfo{{Kind: "tuple", Items: describeTypes(yielded(t), depth+2)}}}
	case t.Kind() == reflect.Func && yielded(t) == nil:
		return describeFunction(t, depth)
	case t.Kind() == reflect.Pointer:
		return describePointer(t, depth)
	case t.Kind() == reflect.Struct:
		return describeStruct(t, depth)
	}
	kind, items := compositeKind(t)
	return typeInfo{Kind: kind, Name: nameOf(t), Items: describeTypes(items, depth+1)}
}

func describeTypes(types []reflect.Type, depth int) []typeInfo {
	var all []typeInfo
	for _, t := range types {
		all = append(all, describeType(t, depth))
	}
	return all
}

func orNull(t typeInfo) typeInfo {
	return typeInfo{Kind: "union", Items: []typeInfo{t, {Kind: "null"}}}
}

// describeFunction describes a callback. It has no item for a context, which it does not report.
func describeFunction(t reflect.Type, depth int) typeInfo {
	params, _ := signatureOf(t)
	params = slices.DeleteFunc(params, func(param reflect.Type) bool { return param == contextType })
	values, canFail := callbackResults(t)
	returns := typeInfo{Kind: "tuple", Items: describeTypes(values, depth+1)}
	switch {
	case len(values) == 0:
		returns = typeInfo{Kind: "null"}
	case len(values) == 1:
		returns = returns.Items[0]
	case endsInFlag(values):
		returns = orNull(returns.Items[0])
	}
	items := describeTypes(params, depth+1)
	return typeInfo{Kind: "function", Name: nameOf(t), Items: items, Returns: &returns, CanFail: canFail}
}

// scalarKind returns the protocol's kind for a type that has no parts, or "".
func scalarKind(t reflect.Type) string {
	if exact := exactTypeOf(indirect(t)); exact != nil && (exact.isPointer || t.Kind() != reflect.Pointer) {
		return exact.kind
	}
	switch zero := reflect.Zero(t); {
	case t == contextType:
		return "ambient"
	case t == timeType:
		return "date"
	case t == durationType:
		return "duration"
	case t.Kind() == reflect.String:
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
	case kind == reflect.Slice && isByte(t.Elem()):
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
	case yielded(t) != nil:
		return "list", yielded(t)[:1]
	case canReceive(t):
		return "list", []reflect.Type{t.Elem()}
	case kind == reflect.Interface && t.NumMethod() == 0:
		return "any", nil
	}
	return "opaque", nil
}

func describeEnum(t reflect.Type) typeInfo {
	info := typeInfo{Kind: "enum", Name: nameOf(t)}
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
	return orNull(target)
}

func describeStruct(t reflect.Type, depth int) typeInfo {
	l := layoutOf(t)
	info := typeInfo{Kind: "object", Name: nameOf(t), Sealed: l.isSealed}
	for _, field := range l.settable {
		param := paramInfo{Name: field.Name, Type: describeType(field.Type, depth+1), Optional: hasStarter(t)}
		info.Fields = append(info.Fields, param)
	}
	return info
}
