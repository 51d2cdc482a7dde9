//go:build go1.21

package driver

import (
	"encoding/hex"
	"fmt"
	"reflect"
	"slices"
	"sort"
	"strings"
	"unsafe"
)

// maxStructs bounds those in one value. Objects that point to each other can be reached in very many ways.
const maxStructs = 100_000

// An encoder converts Go values to the host's form.
type encoder struct {
	maxDepth int
	// drains says that iterators, channels and readers are used up. Otherwise they are opaque.
	drains bool
	// maxBytes bounds what is taken from a reader.
	maxBytes int64
	// streams are the buffers that the driver has passed as such. They are opaque.
	streams []any
	getters []getter
	// enclosing holds the structs on the way to the current value, so that a cycle is cut.
	enclosing []unsafe.Pointer
	structs   int
}

// encodeResults encodes those of a call as one value.
func (e *encoder) encodeResults(results []reflect.Value, depth int) wire {
	switch len(results) {
	case 0:
		return null
	case 1:
		return e.encode(results[0], depth)
	}
	return e.appendAll(wire{"tuple"}, depth, results...)
}

func (e *encoder) encode(v reflect.Value, depth int) wire {
	if !v.IsValid() {
		return null
	}
	if name, isMember := memberName(v); isMember {
		return wire{"enum", nameOf(v.Type()), name, encodeScalar(v)}
	}
	if scalar := encodeScalar(v); scalar != nil {
		return scalar
	}
	if known := e.encodeLibraryType(v, depth); known != nil {
		return known
	}
	if depth > e.maxDepth {
		return opaque(v)
	}
	if items := e.encodeCursor(v, depth); items != nil {
		return items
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
		return e.encodeStruct(addressOf(v), depth)
	case reflect.Func, reflect.Chan:
		return e.encodeStream(v, depth)
	}
	return opaque(v)
}

// encodeLibraryType returns nil unless v is of a type whose fields say less than its text.
func (e *encoder) encodeLibraryType(v reflect.Value, depth int) wire {
	t := v.Type()
	if exact := exactTypeOf(t); exact != nil {
		return exact.encode(v)
	}
	switch {
	case t == zoneType:
		return encodeZone(v)
	case holdsStub(v):
		return opaque(dynamic(v))
	case t.Kind() == reflect.Pointer || t.Kind() == reflect.Interface:
		return e.encodeReader(v)
	case t == bufferType.Elem() || t == builderType.Elem():
		return e.encodeBuffer(pointerTo(v))
	case !isNullable(t):
		return nil
	case v.Field(1).Bool():
		return e.encode(v.Field(0), depth)
	}
	return null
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
	if isByte(v.Type().Elem()) {
		addressable := pointerTo(v).Elem() // which Bytes needs of an array
		return wire{"bytes", hex.EncodeToString(addressable.Bytes()), nilMark(v)}
	}
	out := wire{"list", nilMark(v)}
	for i := 0; i < v.Len(); i++ {
		out = append(out, e.encode(v.Index(i), depth+1))
	}
	return out
}

// addressOf returns a pointer to a value, or to a copy if it has no address.
func addressOf(v reflect.Value) reflect.Value {
	if v.CanAddr() {
		return v.Addr()
	}
	return pointerTo(v)
}

// encodeStruct encodes the struct that p points to. The name of a private field begins with "_".
func (e *encoder) encodeStruct(p reflect.Value, depth int) wire {
	e.structs++
	if e.structs > maxStructs {
		return opaque(p)
	}
	l := layoutOf(p.Type().Elem())
	// String is called on a copy, which keeps what it may cache out of the fields.
	out := wire{"object", nameOf(p.Type().Elem()), stringOf(pointerTo(p.Elem()))}
	drains := e.drains
	for i, field := range l.fields {
		value, err := p.Elem().FieldByIndexErr(field.Index)
		if err != nil {
			continue
		}
		// A private stream is the object's own to use, and may never end.
		e.drains = drains && !strings.HasPrefix(l.keys[i], "_")
		out = append(out, wire{"string", l.keys[i]}, e.encode(exposed(value), depth+1))
	}
	e.drains = drains
	return e.appendGetters(out, p, depth+1)
}

// appendGetters adds a field for each getter that is a member of the class of what p points to.
func (e *encoder) appendGetters(out wire, p reflect.Value, depth int) wire {
	var keys []string
	for _, g := range e.getters {
		member := callables[g.ID]
		isMember := member.receiver != nil && len(member.params) == 0 && p.Type().AssignableTo(member.receiver)
		if isMember && !slices.Contains(keys, g.Key) { // an interface and a struct may both have it
			keys = append(keys, g.Key)
			out = append(out, wire{"string", g.Key}, e.get(member, p, depth))
		}
	}
	return out
}

// get returns what a getter gives, or null if it fails.
func (e *encoder) get(member *callable, p reflect.Value, depth int) (out wire) {
	out = null
	defer func() { _ = recover() }() // its result may be an iterator that fails
	if results, ok := tryCall(member, []reflect.Value{p}); ok {
		plain := encoder{maxDepth: e.maxDepth, maxBytes: e.maxBytes, drains: true}
		out = plain.encodeResults(results, depth)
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
