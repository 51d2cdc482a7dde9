//go:build go1.21

package driver

import (
	"context"
	"io"
	"math/big"
	"reflect"
	"sort"
	"strings"
	"time"
)

var (
	errorType   = reflect.TypeOf((*error)(nil)).Elem()
	contextType = reflect.TypeOf((*context.Context)(nil)).Elem()
	readerType  = reflect.TypeOf((*io.Reader)(nil)).Elem()
	bigType     = reflect.TypeOf(big.Int{})
	timeType    = reflect.TypeOf(time.Time{})
)

type constant struct {
	name  string
	value reflect.Value
}

// enums holds the constants of each named type.
var enums = map[reflect.Type][]constant{}

func learnEnums(constants map[string]any) {
	for name, c := range constants {
		if v := reflect.ValueOf(c); v.Type().PkgPath() != "" && v.Type().PkgPath() != "time" {
			enums[v.Type()] = append(enums[v.Type()], constant{name, v})
		}
	}
	for _, all := range enums {
		all := all
		sort.Slice(all, func(i, j int) bool { return all[i].name < all[j].name })
	}
}

// withFields adds a callable for each exported field of a type that has a constructor.
func withFields(all []Callable) []Callable {
	seen := map[reflect.Type]bool{}
	for _, c := range all {
		if c.Role != "constructor" || c.Func == nil {
			continue
		}
		t := reflect.TypeOf(c.Func).Out(0)
		if t.Kind() == reflect.Pointer {
			t = t.Elem()
		}
		for i := 0; t.Kind() == reflect.Struct && !seen[t] && i < t.NumField(); i++ {
			if f := t.Field(i); f.IsExported() {
				get := reflect.MakeFunc(reflect.FuncOf([]reflect.Type{reflect.PointerTo(t)}, []reflect.Type{f.Type}, false),
					func(args []reflect.Value) []reflect.Value {
						return []reflect.Value{args[0].Elem().FieldByIndex(f.Index)}
					})
				all = append(all, Callable{Role: "field", Class: c.Class, Name: f.Name, Public: c.Public, Func: get.Interface()})
			}
		}
		seen[t] = true
	}
	return all
}

func describe() (all []object) {
	for _, c := range callables {
		entry := object{"role": c.Role, "class": c.Class, "name": c.Name, "public": c.Public, "problem": c.Problem, "typeArguments": c.TypeArguments}
		if all = append(all, entry); c.Func == nil {
			continue
		}
		fn := reflect.TypeOf(c.Func)
		var params []object
		for i, name := range c.Params {
			t := typeOf(fn.In(fn.NumIn()-len(c.Params)+i), 0)
			variadic := fn.IsVariadic() && i == len(c.Params)-1
			if variadic && strings.HasSuffix(fn.In(fn.NumIn()-1).Elem().Name(), "Option") && fn.In(fn.NumIn()-1).Elem().Kind() == reflect.Interface {
				t["items"] = []object{{"kind": "function", "name": fn.In(fn.NumIn() - 1).Elem().Name()}}
			}
			params = append(params, object{"name": name, "type": t, "variadic": variadic, "optional": variadic || t["kind"] == "ambient"})
		}
		if entry["params"] = params; fn.NumOut() > 0 {
			entry["result"], entry["hasResult"] = fn.Out(0).Name(), fn.Out(0) != errorType
		}
		if c.Role == "method" {
			receiver := fn.In(0).Elem()
			entry["stateless"] = receiver.Kind() == reflect.Struct && receiver.NumField() == 0
		}
	}
	return all
}

// yielded returns the types that t yields, if it is an iterator such as iter.Seq.
func yielded(t reflect.Type) (types []reflect.Type) {
	if t.Kind() == reflect.Func && t.NumIn() == 1 && t.NumOut() == 0 {
		if yield := t.In(0); yield.Kind() == reflect.Func && yield.NumOut() == 1 && yield.Out(0).Kind() == reflect.Bool {
			for i := 0; i < yield.NumIn(); i++ {
				types = append(types, yield.In(i))
			}
		}
	}
	return types
}

func typeOf(t reflect.Type, depth int) object {
	of := func(kind string, items ...reflect.Type) object {
		types := []object{}
		for _, item := range items {
			types = append(types, typeOf(item, depth+1))
		}
		return object{"kind": kind, "name": t.Name(), "items": types}
	}
	switch zero := reflect.Zero(t); {
	case depth > 6:
		return of("null")
	case enums[t] != nil:
		var values []wire
		for _, c := range enums[t] {
			values = append(values, encode(c.value, false, 0))
		}
		return object{"kind": "enum", "name": t.Name(), "values": values}
	case t == contextType:
		return of("ambient")
	case t == timeType:
		return of("date")
	case t == readerType, t.Kind() == reflect.String:
		return of("string")
	case t.Kind() == reflect.Int32, t.Kind() == reflect.Uint8:
		return of("char")
	case t == reflect.PointerTo(bigType), zero.CanInt(), zero.CanUint():
		return of("int")
	case zero.CanFloat():
		return of("float")
	case len(yielded(t)) == 1:
		return of("list", yielded(t)...)
	}
	switch t.Kind() {
	case reflect.Bool:
		return of("bool")
	case reflect.Pointer:
		// A pointer to options, or to a slice to change, is rarely meant to be nil.
		if depth == 0 && (t.Elem().Kind() == reflect.Struct || t.Elem().Kind() == reflect.Slice) {
			return typeOf(t.Elem(), depth+1)
		}
		return object{"kind": "union", "items": []object{typeOf(t.Elem(), depth+1), {"kind": "null"}}}
	case reflect.Slice:
		if t.Elem().Kind() == reflect.Uint8 {
			return of("bytes")
		}
		return of("list", t.Elem())
	case reflect.Array:
		items := make([]reflect.Type, min(t.Len(), 64))
		for i := range items {
			items[i] = t.Elem()
		}
		return of("tuple", items...)
	case reflect.Map:
		if t.Elem().Size() == 0 {
			return of("set", t.Key())
		}
		return of("map", t.Key(), t.Elem())
	case reflect.Struct:
		var fields []object
		for _, f := range reflect.VisibleFields(t) {
			if !f.Anonymous && (f.IsExported() || len(f.Index) == 1) {
				fields = append(fields, object{"name": f.Name, "type": typeOf(f.Type, depth+1)})
			}
		}
		return object{"kind": "object", "name": t.Name(), "fields": fields}
	case reflect.Func:
		return of("function")
	case reflect.Interface:
		if t.NumMethod() == 0 {
			return of("any")
		}
	}
	return of("opaque")
}
