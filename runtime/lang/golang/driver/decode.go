//go:build go1.21

package driver

// This file converts the host's values to the types of parameters. A function that returns a bool reports
// whether the value fits. Where a part of a value does not, decode panics with a *failure.

import (
	"context"
	"fmt"
	"reflect"
	"strconv"
	"strings"
	"time"
)

func mismatch(format string, args ...any) *failure {
	return &failure{Kind: typeMismatch, Message: fmt.Sprintf(format, args...)}
}

// decodeArguments converts args to the types of fn's parameters, beginning at the one with the index first.
func decodeArguments(fn reflect.Type, first int, args []wire) []reflect.Value {
	decoded := make([]reflect.Value, len(args))
	for i, arg := range args {
		decoded[i] = decode(arg, fn.In(first+i))
	}
	return decoded
}

func decode(w wire, t reflect.Type) reflect.Value {
	v := reflect.New(t).Elem()
	if decodeInto(w, v) {
		return v
	}
	if w.kind() == "int" && (v.CanInt() || v.CanUint()) {
		panic(&failure{Kind: outOfRange, Message: fmt.Sprintf("%s is out of range for %s", w.text(1), t)})
	}
	panic(mismatch("%s takes no %s", t, w.kind()))
}

// decodeInto sets v, which holds its zero value.
func decodeInto(w wire, v reflect.Value) bool {
	kind := w.kind()
	switch {
	case v.Type() == contextType:
		v.Set(reflect.ValueOf(context.Background()))
		return true
	case kind == "absent":
		return true
	case kind == "null":
		return canBeNil(v)
	case kind == "call":
		v.Set(resultOf(w))
		return true
	case v.Kind() == reflect.Pointer:
		v.Set(reflect.New(v.Type().Elem()))
		return decodeInto(w, v.Elem())
	case kind == "enum":
		return decodeEnum(w, v)
	case kind == "string" && enums[v.Type()] != nil && v.Kind() != reflect.String:
		return decodeMember(w.text(1), "", v)
	case v.Type() == readerType:
		v.Set(reflect.ValueOf(strings.NewReader(decode(w, stringType).String())))
		return true
	case v.Kind() == reflect.Interface:
		return decodeAny(w, v)
	case kind == "list" || kind == "tuple" || kind == "set":
		return decodeItems(w.items(), v)
	case kind == "map" || kind == "object":
		return decodeEntries(w.items(), v)
	}
	return decodeScalar(kind, w.text(1), v)
}

// resultOf makes an argument by calling one of the package's functions, such as one that returns an option.
func resultOf(w wire) reflect.Value {
	id, _ := strconv.Atoi(w.text(1)) // the host has it from the API
	fn := reflect.ValueOf(tested.Callables[id].Func)
	return invoke(fn, decodeArguments(fn.Type(), 0, w.items()))[0]
}

// naturalValues shows which type each kind of value has in an empty interface.
var naturalValues = map[string]any{
	"bool":   false,
	"int":    0,
	"char":   rune(0),
	"float":  0.0,
	"string": "",
	"bytes":  []byte{},
	"date":   time.Time{},
	"list":   []any{},
	"tuple":  []any{},
	"set":    []any{},
	"map":    map[string]any{},
	"object": map[string]any{},
}

func decodeAny(w wire, v reflect.Value) bool {
	sample, isKnown := naturalValues[w.kind()]
	if !isKnown || v.Type().NumMethod() > 0 {
		return false
	}
	if entries := w.items(); w.kind() == "map" && len(entries) > 0 && entries[0].kind() != "string" {
		sample = map[any]any{}
	}
	v.Set(decode(w, reflect.TypeOf(sample)))
	return true
}

// decodeEnum takes the constant that has the member's name, or else the member's value.
func decodeEnum(w wire, v reflect.Value) bool {
	enum, name := w.text(1), w.text(2)
	if decodeMember(name, enum, v) {
		return true
	}
	value := w.items()[0]
	if v.Kind() == reflect.String && value.kind() != "string" {
		return decodeScalar("string", strings.ToLower(name), v)
	}
	return decodeInto(value, v)
}

// decodeMember sets v to the constant of its type that the host takes a name for.
func decodeMember(name, enum string, v reflect.Value) bool {
	members := enums[v.Type()]
	index := question{kind: "member", name: name, enum: enum, owner: v.Type()}.ask(func() []string {
		var names []string
		for _, m := range members {
			names = append(names, m.name)
		}
		return names
	})
	if index >= 0 {
		v.Set(members[index].value)
	}
	return index >= 0
}

// decodeItems makes a slice, an array, a struct, a set or an iterator of a sequence.
func decodeItems(items []wire, v reflect.Value) bool {
	t := v.Type()
	switch {
	case t.Kind() == reflect.Slice:
		v.Set(reflect.MakeSlice(t, len(items), len(items)))
		decodeElements(items, v)
	case t.Kind() == reflect.Array && t.Len() == len(items):
		decodeElements(items, v)
	case t.Kind() == reflect.Struct && t.NumField() == len(items):
		for i, item := range items {
			exposed(v.Field(i)).Set(decode(item, t.Field(i).Type))
		}
	case t.Kind() == reflect.Map && (t.Elem().Kind() == reflect.Bool || t.Elem().Size() == 0):
		decodeSet(items, v)
	case len(yielded(t)) == 1:
		decodeIterator(items, v)
	default:
		return false
	}
	return true
}

func decodeElements(items []wire, v reflect.Value) {
	for i, item := range items {
		v.Index(i).Set(decode(item, v.Type().Elem()))
	}
}

func decodeSet(items []wire, v reflect.Value) {
	present := reflect.New(v.Type().Elem()).Elem()
	if present.Kind() == reflect.Bool {
		present.SetBool(true)
	}
	v.Set(reflect.MakeMap(v.Type()))
	for _, item := range items {
		v.SetMapIndex(decode(item, v.Type().Key()), present)
	}
}

func decodeIterator(items []wire, v reflect.Value) {
	elements := reflect.MakeSlice(reflect.SliceOf(yielded(v.Type())[0]), len(items), len(items))
	decodeElements(items, elements)
	v.Set(reflect.MakeFunc(v.Type(), func(args []reflect.Value) []reflect.Value {
		yield := args[0]
		for i := 0; i < elements.Len(); i++ {
			if wantsMore := yield.Call([]reflect.Value{elements.Index(i)})[0]; !wantsMore.Bool() {
				break
			}
		}
		return nil
	}))
}

// decodeEntries makes a map or a struct of keys and items, which alternate.
func decodeEntries(entries []wire, v reflect.Value) bool {
	var set func(key, item wire, v reflect.Value)
	switch v.Kind() {
	case reflect.Map:
		v.Set(reflect.MakeMap(v.Type()))
		set = setMapEntry
	case reflect.Struct:
		set = setField
	default:
		return false
	}
	for i := 0; i < len(entries); i += 2 {
		set(entries[i], entries[i+1], v)
	}
	return true
}

func setMapEntry(key, item wire, v reflect.Value) {
	t := v.Type()
	// JSON and JavaScript have only strings for keys.
	if _, err := strconv.Atoi(key.text(1)); err == nil && reflect.Zero(t.Key()).CanInt() {
		key = wire{"int", key.text(1)}
	}
	v.SetMapIndex(decode(key, t.Key()), decode(item, t.Elem()))
}

func setField(key, item wire, v reflect.Value) {
	name := fmt.Sprint(key[len(key)-1])
	fields := visibleFields(v.Type())
	index := question{kind: "field", name: name, owner: v.Type()}.ask(func() []string {
		var names []string
		for _, field := range fields {
			names = append(names, field.Name)
		}
		return names
	})
	if index < 0 {
		panic(mismatch("%s has no field %s", v.Type(), name))
	}
	if item.kind() != "null" {
		settableField(v, fields[index].Index).Set(decode(item, fields[index].Type))
	}
}

// settableField is FieldByIndex, but makes the embedded structs that are behind nil pointers on the way.
func settableField(v reflect.Value, path []int) reflect.Value {
	for _, index := range path {
		if v.Kind() == reflect.Pointer && v.IsNil() {
			v.Set(reflect.New(v.Type().Elem()))
		}
		v = exposed(reflect.Indirect(v).Field(index))
	}
	return v
}
