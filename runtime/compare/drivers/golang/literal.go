//go:build go1.21

package driver

import (
	"fmt"
	"math"
	"math/big"
	"reflect"
	"regexp"
	"strconv"
	"strings"
	"time"
)

// Package is the name of the package under test, which its own tests leave out.
var Package string

// unwritable is in the literal of a value that has none.
const unwritable = "\x00"

func typeName(t reflect.Type) string {
	name := regexp.MustCompile(`\b`+Package+`\.`).ReplaceAllString(t.String(), "")
	name = strings.NewReplacer("interface {}", "any", "struct {}", "struct{}", "[]uint8", "[]byte").Replace(name)
	if strings.Contains(name, "/") { // a type argument, by its full path
		return unwritable
	}
	return name
}

// literals returns Go expressions for the arguments of a call.
func literals(args []reflect.Value, variadic bool) (all []string) {
	for i, arg := range args {
		if !variadic || i < len(args)-1 {
			all = append(all, literal(arg, false, false, 0))
			continue
		}
		for j := 0; j < arg.Len(); j++ {
			all = append(all, literal(arg.Index(j), false, false, 0))
		}
	}
	return all
}

// resultLiterals returns expressions that have the results' types wherever they
// stand. An error is "error" or "nil error", and the object under test is "self".
func resultLiterals(results []reflect.Value, constructs bool) (all []string) {
	for _, r := range results {
		switch {
		case constructs && r.Type() != errorType, r.Kind() == reflect.Pointer && instance.IsValid() && r.Equal(instance):
			all = append(all, "self")
		case r.Type() != errorType:
			all = append(all, literal(r, true, false, 0))
		case r.IsNil():
			all = append(all, "nil error")
		default:
			all = append(all, "error")
		}
	}
	return all
}

// literal spells v. If typed is set, the context gives it no type; if elided
// is, it is an element of a composite literal, which names its type.
func literal(v reflect.Value, typed, elided bool, depth int) string {
	t := v.Type()
	convert := func(text, natural string) string {
		if name := typeName(t); typed && name != natural && strings.HasPrefix(name, "*") {
			return "(" + name + ")(" + text + ")"
		} else if typed && name != natural {
			return name + "(" + text + ")"
		}
		return text
	}
	for _, c := range enums[t] {
		if c.value.Equal(v) {
			return c.name
		}
	}
	switch {
	case depth > 12:
		return unwritable
	case t == contextType:
		return "context.Background()"
	case v.Kind() == reflect.Bool:
		return convert(strconv.FormatBool(v.Bool()), "bool")
	case v.Kind() == reflect.String:
		return convert(strconv.Quote(v.String()), "string")
	case v.CanInt():
		return convert(strconv.FormatInt(v.Int(), 10), "int")
	case v.CanUint():
		return convert(strconv.FormatUint(v.Uint(), 10), "int")
	case v.CanFloat() && !math.IsNaN(v.Float()) && !math.IsInf(v.Float(), 0):
		text := strconv.FormatFloat(v.Float(), 'g', -1, t.Bits())
		if !strings.ContainsAny(text, ".e") {
			text += ".0"
		}
		return convert(text, "float64")
	case v.Kind() == reflect.Interface && v.IsNil():
		return "nil"
	case v.Kind() >= reflect.Chan && v.Kind() <= reflect.Slice && v.IsNil():
		return convert("nil", "")
	}
	switch x := v.Interface().(type) {
	case *big.Int:
		if x.IsInt64() && x.Sign() != 0 {
			return "big.NewInt(" + x.String() + ")"
		}
		return unwritable
	case time.Time:
		if x.Location() != time.UTC {
			return unwritable
		}
		return x.GoString()
	case []byte:
		if v.Kind() == reflect.Slice {
			return fmt.Sprintf("[]byte(%q)", x)
		}
	}
	return compositeLiteral(v, elided, depth)
}

func compositeLiteral(v reflect.Value, elided bool, depth int) string {
	var parts []string
	switch v.Kind() {
	case reflect.Interface:
		return literal(v.Elem(), true, false, depth)
	case reflect.Pointer:
		if v.Elem().Kind() == reflect.Struct {
			return "&" + literal(v.Elem(), true, false, depth+1)
		}
		return "&[]" + typeName(v.Type().Elem()) + "{" + literal(v.Elem(), false, true, depth+1) + "}[0]"
	case reflect.Slice, reflect.Array:
		for i := 0; i < v.Len(); i++ {
			parts = append(parts, literal(v.Index(i), false, true, depth+1))
		}
	case reflect.Map:
		for _, key := range sortedKeys(v) {
			parts = append(parts, literal(key, false, true, depth+1)+": "+literal(v.MapIndex(key), false, true, depth+1))
		}
	case reflect.Struct:
		if strings.Contains(strings.SplitN(typeName(v.Type()), "[", 2)[0], ".") {
			return unwritable
		}
		for i, s := 0, pointerTo(v).Elem(); i < s.NumField(); i++ {
			if f := exposed(s.Field(i)); !f.IsZero() {
				parts = append(parts, s.Type().Field(i).Name+": "+literal(f, false, false, depth+1))
			}
		}
	default:
		return unwritable
	}
	if elided {
		return "{" + strings.Join(parts, ", ") + "}"
	}
	return typeName(v.Type()) + "{" + strings.Join(parts, ", ") + "}"
}
