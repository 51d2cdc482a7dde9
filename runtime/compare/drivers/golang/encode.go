//go:build go1.21

package driver

import (
	"encoding/hex"
	"fmt"
	"math/big"
	"reflect"
	"sort"
	"strconv"
	"time"
	"unsafe"
)

// wire is a value in the drivers' form.
type wire = []any

const (
	drainLimit = 200 // items taken from an iterator
	maxDepth   = 60
)

// enclosing holds the pointers on the way to the value that is being encoded.
var enclosing = map[unsafe.Pointer]bool{}

func encodeAll(values []reflect.Value) (all []wire) {
	for _, v := range values {
		all = append(all, encode(v, false, 0))
	}
	return all
}

// exposed lets an unexported field of an addressable struct be read and set.
func exposed(f reflect.Value) reflect.Value {
	return reflect.NewAt(f.Type(), unsafe.Pointer(f.UnsafeAddr())).Elem()
}

// encode uses up iterators and channels only if drain is set.
func encode(v reflect.Value, drain bool, depth int) wire {
	if !v.IsValid() {
		return wire{"null"}
	}
	t := v.Type()
	for _, c := range enums[t] {
		if c.value.Equal(v) {
			return wire{"enum", t.Name(), c.name, encodeScalar(v)}
		}
	}
	if scalar := encodeScalar(v); scalar != nil {
		return scalar
	} else if depth > maxDepth {
		return wire{"opaque", t.String()}
	}
	each := func(out wire, items ...reflect.Value) wire {
		for _, item := range items {
			out = append(out, encode(item, drain, depth+1))
		}
		return out
	}
	mark := ""
	if (v.Kind() == reflect.Slice || v.Kind() == reflect.Map) && v.IsNil() {
		mark = "nil"
	}
	switch v.Kind() {
	case reflect.Interface:
		return encode(v.Elem(), drain, depth)
	case reflect.Pointer:
		if p := v.UnsafePointer(); v.IsNil() || t.Elem().Kind() != reflect.Struct {
			return encode(v.Elem(), drain, depth+1)
		} else if !enclosing[p] {
			enclosing[p] = true
			defer delete(enclosing, p)
			return encode(v.Elem(), drain, depth+1)
		}
	case reflect.Slice, reflect.Array:
		if t.Elem().Kind() == reflect.Uint8 {
			return wire{"bytes", hex.EncodeToString(pointerTo(v).Elem().Bytes()), mark}
		}
		out := wire{"list", mark}
		for i := 0; i < v.Len(); i++ {
			out = each(out, v.Index(i))
		}
		return out
	case reflect.Map:
		out := wire{"map", mark}
		for _, key := range sortedKeys(v) {
			out = each(out, key, v.MapIndex(key))
		}
		return out
	case reflect.Struct:
		return encodeStruct(pointerTo(v), each)
	case reflect.Func, reflect.Chan:
		if v.IsNil() {
			return wire{"null"}
		} else if items, ok := drained(v, drain); ok {
			return each(wire{"list"}, items...)
		}
	}
	return wire{"opaque", t.String()}
}

func sortedKeys(m reflect.Value) []reflect.Value {
	keys := m.MapKeys()
	sort.Slice(keys, func(i, j int) bool { return fmt.Sprint(keys[i]) < fmt.Sprint(keys[j]) })
	return keys
}

func encodeScalar(v reflect.Value) wire {
	switch {
	case v.Kind() == reflect.Bool:
		return wire{"bool", strconv.FormatBool(v.Bool())}
	case v.Kind() == reflect.String:
		return wire{"string", v.String()}
	case v.Kind() == reflect.Int32:
		return wire{"char", strconv.FormatInt(v.Int(), 10)}
	case v.Kind() == reflect.Uint8:
		return wire{"char", strconv.FormatUint(v.Uint(), 10)}
	case v.CanInt():
		return wire{"int", strconv.FormatInt(v.Int(), 10)}
	case v.CanUint():
		return wire{"int", strconv.FormatUint(v.Uint(), 10)}
	case v.CanFloat():
		return wire{"float", strconv.FormatFloat(v.Float(), 'g', -1, v.Type().Bits())}
	case v.Type() == timeType:
		return wire{"date", v.Interface().(time.Time).Format(time.RFC3339Nano)}
	case v.Type() == bigType:
		return wire{"int", pointerTo(v).Interface().(*big.Int).String()}
	}
	return nil
}

func encodeStruct(p reflect.Value, each func(wire, ...reflect.Value) wire) wire {
	switch number := p.Interface().(type) {
	case *big.Float:
		return wire{"float", number.Text('g', 17)}
	case *big.Rat:
		f, _ := number.Float64()
		return encodeScalar(reflect.ValueOf(f))
	}
	out := wire{"object", p.Type().Elem().Name(), textOf(p)}
	fields := reflect.VisibleFields(p.Type().Elem())
	anyExported := false
	for _, f := range fields {
		anyExported = anyExported || f.IsExported()
	}
	for _, f := range fields {
		// A struct with no exported field and no methods is a record that happens to be private.
		name := f.Name
		if !f.IsExported() && (anyExported || p.NumMethod() > 0) {
			name = "_" + name
		}
		if field, err := p.Elem().FieldByIndexErr(f.Index); err == nil && !f.Anonymous {
			out = each(out, reflect.ValueOf(name), exposed(field))
		}
	}
	return out
}

func textOf(p reflect.Value) (text string) {
	defer func() { _ = recover() }() // a String method may not expect the zero value
	if stringer, ok := p.Interface().(fmt.Stringer); ok {
		return stringer.String()
	}
	return ""
}

// drained returns the first items of a channel or an iterator. A pair that ends
// in an error is one item, and the error is the call's.
func drained(v reflect.Value, drain bool) (items []reflect.Value, ok bool) {
	if drain && v.Kind() == reflect.Chan && v.Type().ChanDir()&reflect.RecvDir != 0 {
		for len(items) < drainLimit {
			item, open := v.Recv()
			if !open {
				break
			}
			items = append(items, item)
		}
		return items, true
	}
	if !drain || yielded(v.Type()) == nil {
		return nil, false
	}
	v.Call([]reflect.Value{reflect.MakeFunc(v.Type().In(0), func(args []reflect.Value) []reflect.Value {
		if len(args) == 2 && args[1].Type() != errorType {
			args[0] = reflect.ValueOf([]any{args[0].Interface(), args[1].Interface()})
		} else if len(args) == 2 && !args[1].IsNil() {
			panic(args[1].Interface())
		}
		items = append(items, args[0])
		return []reflect.Value{reflect.ValueOf(len(items) < drainLimit)}
	})})
	return items, true
}
