//go:build go1.21

package driver

import (
	"context"
	"encoding/hex"
	"fmt"
	"math/big"
	"reflect"
	"strconv"
	"strings"
	"time"
)

// unfit is the panic for a value that a parameter cannot hold.
type unfit string

// natural holds the type that each kind of value has in an interface.
var natural = map[any]any{
	"bool": false, "int": 0, "char": rune(0), "float": 0.0, "string": "", "bytes": []byte{}, "date": time.Time{},
	"list": []any{}, "tuple": []any{}, "set": []any{}, "map": map[string]any{}, "object": map[string]any{},
}

func decode(w wire, t reflect.Type) reflect.Value {
	v := reflect.New(t).Elem()
	if !decodeInto(w, v) {
		if w[0] == "int" && (v.CanInt() || v.CanUint()) {
			panic(unfit(fmt.Sprintf("%s is out of range for %s", w[1], t)))
		}
		panic(unfit(fmt.Sprintf("%s takes no %s", t, w[0])))
	}
	return v
}

func decodeInto(w wire, v reflect.Value) bool {
	kind, t := w[0], v.Type()
	switch {
	case t == contextType:
		v.Set(reflect.ValueOf(context.Background()))
		return true
	case kind == "absent":
		return true
	case kind == "null":
		return v.Kind() >= reflect.Chan && v.Kind() <= reflect.Slice // those that can be nil
	case kind == "call":
		id, _ := strconv.Atoi(w[1].(string))
		fn := reflect.ValueOf(callables[id].Func)
		v.Set(invoke(fn, arguments(fn.Type(), 0, w[2:]))[0])
		return true
	case v.Kind() == reflect.Pointer:
		v.Set(reflect.New(t.Elem()))
		return decodeInto(w, v.Elem())
	case kind == "enum", kind == "string" && enums[t] != nil && v.Kind() != reflect.String:
		return decodeEnum(w, v)
	case t == readerType:
		v.Set(reflect.ValueOf(strings.NewReader(decode(w, reflect.TypeOf("")).String())))
		return true
	case v.Kind() == reflect.Interface:
		sample, ok := natural[kind]
		if kind == "map" && len(w) > 1 && w[1].(wire)[0] != "string" {
			sample = map[any]any{}
		}
		if ok = ok && t.NumMethod() == 0; ok {
			v.Set(decode(w, reflect.TypeOf(sample)))
		}
		return ok
	case kind == "list", kind == "tuple", kind == "set":
		return decodeItems(w[1:], v)
	case kind == "map":
		return decodeEntries(w[1:], v)
	case kind == "object":
		return decodeEntries(w[3:], v)
	}
	return decodeScalar(kind, w[1].(string), v)
}

func decodeEnum(w wire, v reflect.Value) bool {
	name := fold(w[min(len(w)-1, 2)].(string))
	for _, exact := range []bool{true, false} {
		for _, c := range enums[v.Type()] {
			if own := fold(c.name); own == name || own == fold(v.Type().Name())+name || !exact && name != "" && strings.HasSuffix(own, name) {
				v.Set(c.value)
				return true
			}
		}
	}
	if w[0] == "enum" && v.Kind() == reflect.String && w[3].(wire)[0] != "string" {
		return decodeScalar("string", strings.ToLower(w[2].(string)), v)
	}
	return w[0] == "enum" && decodeInto(w[3].(wire), v)
}

func decodeScalar(kind any, text string, v reflect.Value) bool {
	if kind == "bytes" {
		raw, _ := hex.DecodeString(text)
		text = string(raw)
	}
	isText, isInt := kind == "string" || kind == "bytes", kind == "int" || kind == "char"
	if runes := []rune(text); isText && len(runes) == 1 && (v.Kind() == reflect.Int32 || v.Kind() == reflect.Uint8 && len(text) == 1) {
		text, isInt, isText = strconv.Itoa(int(runes[0])), true, false
	} else if whole, ok := strings.CutSuffix(text, ".0"); kind == "float" && ok && !v.CanFloat() {
		text, isInt = whole, true
	}
	switch t := v.Type(); {
	case kind == "bool" && v.Kind() == reflect.Bool:
		v.SetBool(text == "true")
	case isInt && t == bigType:
		v.Addr().Interface().(*big.Int).SetString(text, 10)
	case isInt && v.CanInt():
		n, err := strconv.ParseInt(text, 10, t.Bits())
		v.SetInt(n)
		return err == nil
	case isInt && v.CanUint():
		n, err := strconv.ParseUint(text, 10, t.Bits())
		v.SetUint(n)
		return err == nil
	case (isInt || kind == "float") && v.CanFloat():
		f, _ := strconv.ParseFloat(text, 64)
		v.SetFloat(f)
	case kind == "char" && v.Kind() == reflect.String:
		n, _ := strconv.Atoi(text)
		v.SetString(string(rune(n)))
	case isText && reflect.TypeOf(text).ConvertibleTo(t):
		v.Set(reflect.ValueOf(text).Convert(t))
	case (kind == "date" || isText) && t == timeType:
		for _, layout := range []string{time.RFC3339Nano, "2006-01-02T15:04:05.999999999", "2006-01-02"} {
			if moment, err := time.Parse(layout, text); err == nil {
				v.Set(reflect.ValueOf(moment))
				return true
			}
		}
		return false
	default:
		return false
	}
	return true
}

func decodeItems(items []any, v reflect.Value) bool {
	t := v.Type()
	switch {
	case v.Kind() == reflect.Slice:
		v.Set(reflect.MakeSlice(t, len(items), len(items)))
		fallthrough
	case v.Kind() == reflect.Array && v.Len() == len(items):
		for i, item := range items {
			v.Index(i).Set(decode(item.(wire), t.Elem()))
		}
	case v.Kind() == reflect.Struct && t.NumField() == len(items):
		for i, item := range items {
			exposed(v.Field(i)).Set(decode(item.(wire), t.Field(i).Type))
		}
	case v.Kind() == reflect.Map && (t.Elem().Kind() == reflect.Bool || t.Elem().Size() == 0):
		v.Set(reflect.MakeMap(t))
		member := reflect.New(t.Elem()).Elem()
		decodeScalar("bool", "true", member)
		for _, item := range items {
			v.SetMapIndex(decode(item.(wire), t.Key()), member)
		}
	case len(yielded(t)) == 1:
		all := decode(append(wire{"list"}, items...), reflect.SliceOf(yielded(t)[0]))
		v.Set(reflect.MakeFunc(t, func(yield []reflect.Value) []reflect.Value {
			for i := 0; i < all.Len(); i++ {
				if !yield[0].Call([]reflect.Value{all.Index(i)})[0].Bool() {
					break
				}
			}
			return nil
		}))
	default:
		return false
	}
	return true
}

func decodeEntries(entries []any, v reflect.Value) bool {
	if v.Kind() == reflect.Map {
		v.Set(reflect.MakeMap(v.Type()))
	} else if v.Kind() != reflect.Struct {
		return false
	}
	for ; len(entries) > 0; entries = entries[2:] {
		key, item := entries[0].(wire), entries[1].(wire)
		if v.Kind() == reflect.Map {
			if _, err := strconv.Atoi(fmt.Sprint(key[len(key)-1])); err == nil && reflect.Zero(v.Type().Key()).CanInt() {
				key = wire{"int", key[1]} // JSON and JavaScript have only strings for keys
			}
			v.SetMapIndex(decode(key, v.Type().Key()), decode(item, v.Type().Elem()))
			continue
		}
		name := fmt.Sprint(key[len(key)-1])
		f := v.FieldByNameFunc(func(own string) bool { return fold(own) == fold(name) })
		if !f.IsValid() {
			panic(unfit(fmt.Sprintf("%s has no field %s", v.Type(), name)))
		} else if item[0] != "null" {
			exposed(f).Set(decode(item, f.Type()))
		}
	}
	return true
}
