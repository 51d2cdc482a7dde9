//go:build go1.21

package driver

import (
	"encoding/hex"
	"fmt"
	"math/big"
	"reflect"
	"slices"
	"sort"
	"unsafe"
)

const (
	// maxDrained bounds the items that are taken from an iterator or a channel, which may never end.
	maxDrained = 200
	// floatDigits is how many digits tell any two float64s apart.
	floatDigits = 17
)

// An encoder converts Go values to the host's form.
type encoder struct {
	maxDepth int
	// drains says that iterators and channels are used up. Otherwise they are opaque.
	drains bool
	// enclosing holds the structs on the way to the current value, so that a cycle is cut.
	enclosing []unsafe.Pointer
}

func (e *encoder) encode(v reflect.Value, depth int) wire {
	if !v.IsValid() {
		return wire{"null"}
	}
	if name, isMember := memberName(v); isMember {
		return wire{"enum", v.Type().Name(), name, encodeScalar(v)}
	}
	if scalar := encodeScalar(v); scalar != nil {
		return scalar
	}
	if depth > e.maxDepth {
		return opaque(v)
	}
	switch v.Kind() {
	case reflect.Interface:
		return e.encode(v.Elem(), depth)
	case reflect.Pointer:
		return e.encodePointer(v, depth)
	case reflect.Slice, reflect.Array:
		return e.encodeSequence(v, depth)
	case reflect.Map:
		out := wire{"map", nilMark(v)}
		for _, key := range sortedKeys(v) {
			out = e.appendAll(out, depth+1, key, v.MapIndex(key))
		}
		return out
	case reflect.Struct:
		return e.encodeStruct(pointerTo(v), depth)
	case reflect.Func, reflect.Chan:
		return e.encodeStream(v, depth)
	}
	return opaque(v)
}

func (e *encoder) appendAll(out wire, depth int, items ...reflect.Value) wire {
	for _, item := range items {
		out = append(out, e.encode(item, depth))
	}
	return out
}

func opaque(v reflect.Value) wire {
	return wire{"opaque", v.Type().String()}
}

// nilMark returns the mark that tells a nil collection from an empty one.
func nilMark(v reflect.Value) string {
	if canBeNil(v) && v.IsNil() {
		return "nil"
	}
	return ""
}

func sortedKeys(m reflect.Value) []reflect.Value {
	keys := m.MapKeys()
	sort.Slice(keys, func(i, j int) bool { return fmt.Sprint(keys[i]) < fmt.Sprint(keys[j]) })
	return keys
}

func (e *encoder) encodePointer(v reflect.Value, depth int) wire {
	if v.IsNil() || v.Elem().Kind() != reflect.Struct {
		return e.encode(v.Elem(), depth+1)
	}
	if slices.Contains(e.enclosing, v.UnsafePointer()) {
		return opaque(v)
	}
	e.enclosing = append(e.enclosing, v.UnsafePointer())
	out := e.encode(v.Elem(), depth+1)
	e.enclosing = e.enclosing[:len(e.enclosing)-1]
	return out
}

func (e *encoder) encodeSequence(v reflect.Value, depth int) wire {
	if v.Type().Elem().Kind() == reflect.Uint8 {
		addressable := pointerTo(v).Elem() // which Bytes needs of an array
		return wire{"bytes", hex.EncodeToString(addressable.Bytes()), nilMark(v)}
	}
	out := wire{"list", nilMark(v)}
	for i := 0; i < v.Len(); i++ {
		out = append(out, e.encode(v.Index(i), depth+1))
	}
	return out
}

// encodeStruct encodes the struct that p points to. The name of a private field begins with "_".
func (e *encoder) encodeStruct(p reflect.Value, depth int) wire {
	switch number := p.Interface().(type) {
	case *big.Float:
		return wire{"float", number.Text('g', floatDigits)}
	case *big.Rat:
		f, _ := number.Float64()
		return encodeScalar(reflect.ValueOf(f))
	}
	fields := visibleFields(p.Type().Elem())
	// A struct with no methods and no exported field is plain data, so none of its fields counts as private.
	hidesFields := p.NumMethod() > 0 || slices.ContainsFunc(fields, reflect.StructField.IsExported)
	out := wire{"object", p.Type().Elem().Name(), stringOf(p)}
	for _, field := range fields {
		value, err := p.Elem().FieldByIndexErr(field.Index)
		if err != nil || field.Anonymous {
			continue
		}
		name := field.Name
		if hidesFields && !field.IsExported() {
			name = "_" + name
		}
		out = append(out, wire{"string", name}, e.encode(exposed(value), depth+1))
	}
	return out
}

// stringOf returns the result of a value's String method, or "".
func stringOf(p reflect.Value) string {
	defer func() { _ = recover() }() // the method may not expect a zero value
	if stringer, ok := p.Interface().(fmt.Stringer); ok {
		return stringer.String()
	}
	return ""
}

// encodeStream encodes a channel or a function, which may be an iterator.
func (e *encoder) encodeStream(v reflect.Value, depth int) wire {
	switch {
	case v.IsNil():
		return wire{"null"}
	case e.drains && v.Kind() == reflect.Chan && v.Type().ChanDir()&reflect.RecvDir != 0:
		return e.appendAll(wire{"list"}, depth+1, drainChannel(v)...)
	case e.drains && yielded(v.Type()) != nil:
		return e.appendAll(wire{"list"}, depth+1, drainIterator(v)...)
	}
	return opaque(v)
}

func drainChannel(v reflect.Value) []reflect.Value {
	var items []reflect.Value
	for len(items) < maxDrained {
		item, isOpen := v.Recv()
		if !isOpen {
			break
		}
		items = append(items, item)
	}
	return items
}

func drainIterator(v reflect.Value) []reflect.Value {
	var items []reflect.Value
	yield := reflect.MakeFunc(v.Type().In(0), func(args []reflect.Value) []reflect.Value {
		items = append(items, yieldedItem(args))
		return []reflect.Value{reflect.ValueOf(len(items) < maxDrained)}
	})
	v.Call([]reflect.Value{yield})
	return items
}

// yieldedItem makes one item of the arguments of yield. An error among them becomes the call's own.
func yieldedItem(args []reflect.Value) reflect.Value {
	switch {
	case len(args) != 2:
		return args[0]
	case args[1].Type() != errorType:
		return reflect.ValueOf([]any{args[0].Interface(), args[1].Interface()})
	case !args[1].IsNil():
		panic(args[1].Interface())
	}
	return args[0]
}
