//go:build go1.21

package driver

// This file converts the host's values to the types of parameters. A function that returns a bool reports
// whether the value fits. Where a part of a value does not, decode panics with a *failure.

import (
	"context"
	"fmt"
	"net/url"
	"reflect"
	"regexp"
	"strconv"
	"strings"
	"time"
)

func mismatch(format string, args ...any) *failure {
	return &failure{Kind: typeMismatch, Message: fmt.Sprintf(format, args...)}
}

// A decoder converts the arguments of one call.
type decoder struct {
	scope *scope
	// readsJSON says that a number in an empty interface is a float64.
	readsJSON bool
	// maxDepth is for the arguments that callbacks report.
	maxDepth int
}

func (d decoder) decode(w wire, t reflect.Type) reflect.Value {
	v := reflect.New(t).Elem()
	if d.decodeInto(w, v) {
		return v
	}
	isInteger := (v.CanInt() || v.CanUint()) && t != durationType
	if w.kind() == "int" && isInteger || w.kind() == "duration" && t == durationType {
		panic(&failure{Kind: outOfRange, Message: fmt.Sprintf("%s is out of range for %s", w.text(1), t)})
	}
	panic(mismatch("%s takes no %s", t, w.kind()))
}

// decodeInto sets v, which holds its zero value.
func (d decoder) decodeInto(w wire, v reflect.Value) bool {
	if v.Type() == contextType {
		v.Set(reflect.ValueOf(context.Background()))
		return true
	}
	switch w.kind() {
	case "absent":
		return decodeAbsent(v)
	case "null":
		return canBeNil(v) || isNullable(v.Type())
	case "result":
		return d.decodeResult(w, v)
	case "callback":
		return d.decodeCallback(w.text(1), v)
	case "writer":
		return d.decodeWriter(v)
	}
	return d.decodeData(w, v)
}

func (d decoder) decodeData(w wire, v reflect.Value) bool {
	t := v.Type()
	if exact := exactTypeOf(t); exact != nil {
		return exact.decode(w, v)
	}
	switch kind := w.kind(); {
	case t == zoneType:
		return decodeZone(w, v)
	case kind == "object" && stubs[t] != nil:
		return d.decodeStub(w.items(), v)
	case streamKind(t) != "":
		return d.decodeReader(w, v)
	case t.Kind() == reflect.Pointer:
		v.Set(reflect.New(t.Elem()))
		return d.decodeInto(w, v.Elem())
	case isNullable(t):
		v.Field(1).SetBool(true)
		return d.decodeInto(w, v.Field(0))
	case kind == "enum":
		return d.decodeEnum(w, v)
	case kind == "string" && enums[t] != nil && t.Kind() != reflect.String:
		return decodeMember(w.text(1), "", v)
	case t.Kind() == reflect.Interface:
		return d.decodeAny(w, v)
	case isSequence(w):
		return d.decodeItems(w.items(), v)
	case isEntries(w):
		return d.decodeEntries(w, v)
	}
	return decodeScalar(w.kind(), w.text(1), v)
}

// decodeAbsent gives a record its defaults, and leaves anything else zero. A sealed class has no zero value to give.
func decodeAbsent(v reflect.Value) bool {
	t := indirect(v.Type())
	switch {
	case t.Kind() != reflect.Struct || classOf(t) == nil:
	case layoutOf(t).isSealed:
		return v.Kind() == reflect.Pointer || !classOf(t).isMade
	case hasStarter(t) && v.Kind() == reflect.Pointer:
		v.Set(newRecord(t).Addr())
	case hasStarter(t):
		v.Set(newRecord(t))
	}
	return true
}

func (d decoder) decodeResult(w wire, v reflect.Value) bool {
	result, fits := d.scope.object(w.index()).as(v.Type())
	if fits {
		v.Set(result)
	}
	return fits
}

// naturalValues shows which type each kind of value has in an empty interface.
var naturalValues = map[string]any{
	"bool":     false,
	"int":      0,
	"char":     rune(0),
	"float":    0.0,
	"string":   "",
	"bytes":    []byte{},
	"date":     time.Time{},
	"duration": time.Duration(0),
	"decimal":  "",
	"uuid":     "",
	"path":     "",
	"url":      (*url.URL)(nil),
	"regex":    (*regexp.Regexp)(nil),
	"list":     []any{},
	"tuple":    []any{},
	"set":      []any{},
	"map":      map[string]any{},
	"object":   map[string]any{},
}

func (d decoder) decodeAny(w wire, v reflect.Value) bool {
	sample, isKnown := naturalValues[w.kind()]
	if !isKnown || v.Type().NumMethod() > 0 {
		return false
	}
	if entries := w.items(); w.kind() == "map" && len(entries) > 0 && entries[0].kind() != "string" {
		sample = map[any]any{}
	}
	if d.readsJSON && (w.kind() == "int" || w.kind() == "decimal") {
		w = wire{"decimal", w.text(1)} // which fits only if no digit is lost
		sample = 0.0
	}
	v.Set(d.decode(w, reflect.TypeOf(sample)))
	return true
}

// decodeEnum takes the constant that has the member's name, or else the member's value.
func (d decoder) decodeEnum(w wire, v reflect.Value) bool {
	enum, name := w.text(1), w.text(2)
	if decodeMember(name, enum, v) {
		return true
	}
	if isCalendarEnum(v.Type()) {
		return false // others count days and months from another start
	}
	value := w.items()[0]
	if v.Kind() == reflect.String && value.kind() != "string" {
		return decodeScalar("string", strings.ToLower(name), v)
	}
	return d.decodeInto(value, v)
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

// decodeItems makes a slice, an array, a record, a set, an iterator or a channel of a sequence.
func (d decoder) decodeItems(items []wire, v reflect.Value) bool {
	t := v.Type()
	switch {
	case t.Kind() == reflect.Slice:
		v.Set(reflect.MakeSlice(t, len(items), len(items)))
		d.decodeElements(items, v)
	case t.Kind() == reflect.Array && t.Len() == len(items):
		d.decodeElements(items, v)
	case t.Kind() == reflect.Struct:
		return d.fillByPosition(items, v)
	case t.Kind() == reflect.Map && (t.Elem().Kind() == reflect.Bool || t.Elem().Size() == 0):
		d.decodeSet(items, v)
	case yielded(t) != nil:
		d.decodeIterator(items, v)
	case canReceive(t):
		d.decodeChannel(items, v)
	default:
		return false
	}
	return true
}

func (d decoder) decodeElements(items []wire, v reflect.Value) {
	for i, item := range items {
		v.Index(i).Set(d.decode(item, v.Type().Elem()))
	}
}

func (d decoder) decodeSet(items []wire, v reflect.Value) {
	present := reflect.New(v.Type().Elem()).Elem()
	if present.Kind() == reflect.Bool {
		present.SetBool(true)
	}
	v.Set(reflect.MakeMap(v.Type()))
	for _, item := range items {
		v.SetMapIndex(d.decodeKey(item, v.Type().Key()), present)
	}
}

// decodeEntries makes a map, a record or a sequence of pairs of a map or an object.
func (d decoder) decodeEntries(w wire, v reflect.Value) bool {
	entries := w.items() // where keys and items alternate
	switch t := v.Type(); {
	case t.Kind() == reflect.Map:
		v.Set(reflect.MakeMap(t))
		for i := 0; i < len(entries); i += 2 {
			d.setMapEntry(entries[i], entries[i+1], v)
		}
	case t.Kind() == reflect.Struct:
		d.fillByName(entries, v)
	case w.kind() == "map" && (yieldsPairs(t) || t.Kind() == reflect.Slice && canBePair(t.Elem())):
		var pairs []wire
		for i := 0; i < len(entries); i += 2 {
			pairs = append(pairs, wire{"tuple", []any(entries[i]), []any(entries[i+1])})
		}
		return d.decodeItems(pairs, v)
	default:
		return false
	}
	return true
}

func canBePair(t reflect.Type) bool {
	switch t = indirect(t); t.Kind() {
	case reflect.Struct:
		return len(layoutOf(t).settable) == 2
	case reflect.Array:
		return t.Len() == 2
	}
	return t.Kind() == reflect.Slice
}

func (d decoder) setMapEntry(key, item wire, v reflect.Value) {
	t := v.Type()
	// JSON and JavaScript have only strings for keys.
	if _, err := strconv.Atoi(key.text(1)); err == nil && key.kind() == "string" && reflect.Zero(t.Key()).CanInt() {
		key = wire{"int", key.text(1)}
	}
	v.SetMapIndex(d.decodeKey(key, t.Key()), d.decode(item, t.Elem()))
}

func (d decoder) decodeKey(w wire, t reflect.Type) reflect.Value {
	key := d.decode(w, t)
	if !isNil(key) && !key.Comparable() {
		panic(mismatch("a %s is no key of a map", w.kind()))
	}
	return key
}
