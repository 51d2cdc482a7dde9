//go:build go1.21

package driver

// This file fills in records, which are the structs that are not sealed.

import (
	"fmt"
	"reflect"
)

// hasStarter reports whether a function of the project returns the defaults for a type, or for what it points to.
func hasStarter(t reflect.Type) bool {
	c := classOf(t)
	return c != nil && c.starter != nil && indirect(c.starter.results[0]) == indirect(t)
}

// newRecord returns an addressable struct, which holds its defaults if it has any.
func newRecord(t reflect.Type) reflect.Value {
	record := reflect.New(t).Elem()
	if !hasStarter(t) {
		return record
	}
	starter := classOf(t).starter
	results, ok := tryCall(starter, nil)
	if !ok || isNoResult(results) {
		panic(mismatch("%s fails", starter.Name))
	}
	record.Set(reflect.Indirect(results[0]))
	return record
}

// recordLayout returns the layout of a struct that may be filled in.
func recordLayout(t reflect.Type) *layout {
	l := layoutOf(t)
	if l.isSealed {
		panic(mismatch("%s is made only by its own functions", t))
	}
	return l
}

// fillByPosition sets all the fields of a record.
func (d decoder) fillByPosition(items []wire, v reflect.Value) bool {
	fields := recordLayout(v.Type()).settable
	if len(fields) != len(items) {
		return false
	}
	v.Set(newRecord(v.Type()))
	for i, item := range items {
		settableField(v, fields[i].Index).Set(d.decode(item, fields[i].Type))
	}
	return true
}

// fillByName sets the fields of a record that are among entries, where keys and items alternate.
func (d decoder) fillByName(entries []wire, v reflect.Value) {
	fields := recordLayout(v.Type()).settable
	if v.IsZero() { // or else it holds the defaults of a record around it
		v.Set(newRecord(v.Type()))
	}
	for i := 0; i < len(entries); i += 2 {
		field := findField(entries[i], fields, v.Type())
		switch item := entries[i+1]; {
		case isLeftOut(item, field.Type):
		case isEntries(item) && !hasNoFieldsToShow(field.Type):
			d.fillByName(item.items(), settableField(v, field.Index))
		default:
			settableField(v, field.Index).Set(d.decode(item, field.Type))
		}
	}
}

func isEntries(w wire) bool {
	return w.kind() == "map" || w.kind() == "object"
}

// isLeftOut reports whether a value leaves a field as it is.
func isLeftOut(w wire, field reflect.Type) bool {
	return w.kind() == "absent" || w.kind() == "null" && !canBeNil(reflect.Zero(field)) && !isNullable(field)
}

func findField(key wire, fields []reflect.StructField, owner reflect.Type) reflect.StructField {
	name := fmt.Sprint(key[len(key)-1])
	index := question{kind: "field", name: name, owner: owner}.ask(func() []string {
		var names []string
		for _, field := range fields {
			names = append(names, field.Name)
		}
		return names
	})
	if index < 0 {
		panic(mismatch("%s has no field %s", owner, name))
	}
	return fields[index]
}

// settableField is FieldByIndex, but gives each embedded pointer on the way a struct of its own.
// One that it has already may be shared with the package's defaults.
func settableField(v reflect.Value, path []int) reflect.Value {
	for _, index := range path {
		if v.Kind() == reflect.Pointer {
			own := reflect.New(v.Type().Elem())
			if v.IsNil() {
				own.Elem().Set(newRecord(v.Type().Elem()))
			} else {
				own.Elem().Set(v.Elem())
			}
			v.Set(own)
		}
		v = exposed(reflect.Indirect(v).Field(index))
	}
	return v
}
