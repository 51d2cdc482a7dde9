//go:build go1.21

package driver

// This file spells values as Go expressions, for the tests that go with a translation.

import (
	"math"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
)

const (
	// unwritable is in the literal of a value that has none. The host drops such an example.
	unwritable = "\x00"
	// maxLiteralDepth keeps literals readable, and ends cycles.
	maxLiteralDepth = 12
)

// A position is where a literal stands, which decides how much it must say of its type.
type position int

const (
	// assigned is an argument or a field, which gives a constant its type.
	assigned position = iota
	// standalone has no type from its context.
	standalone
	// element is in a slice or a map, where a composite literal can leave its type out too.
	element
)

// importable are the packages whose types a literal may name. The tests get the imports for those.
var importable = []string{"", "context", "math/big", "regexp", "time"}

// canBeNamed reports whether a test can spell a type.
func canBeNamed(t reflect.Type) bool {
	if parserOf(t) != "" || isSpelledNullable(t) {
		return true
	}
	if t.Name() != "" {
		return t.PkgPath() == home.Path || slices.Contains(importable, t.PkgPath()) || isOfOtherPackage(t)
	}
	return !slices.ContainsFunc(partsOf(t), func(part reflect.Type) bool { return !canBeNamed(part) })
}

// isOfOtherPackage reports whether another of the project's packages exports a type.
func isOfOtherPackage(t reflect.Type) bool {
	declares := func(pkg *Package) bool { return pkg != home && pkg.Path == t.PkgPath() }
	return isExported(t.Name()) && slices.ContainsFunc(packages, declares)
}

var usualSpelling = strings.NewReplacer("interface {}", "any", "struct {}", "struct{}", "[]uint8", "[]byte")

// qualifiers holds for each package what matches its name before those of its types.
var qualifiers = map[*Package]*regexp.Regexp{}

// typeName spells a type as the package's own tests would.
func typeName(t reflect.Type) string {
	qualifier := qualifiers[home]
	if qualifier == nil {
		qualifier = regexp.MustCompile(`\b` + home.Name + `\.`)
		qualifiers[home] = qualifier
	}
	name := usualSpelling.Replace(qualifier.ReplaceAllString(t.String(), ""))
	if strings.Contains(name, "/") || !canBeNamed(t) { // reflection gives a type argument its full import path
		return unwritable
	}
	return name
}

func literal(v reflect.Value, at position, depth int) string {
	if name, isMember := memberName(v); isMember && v.Type().PkgPath() == home.Path {
		return name
	} else if isMember && isOfOtherPackage(v.Type()) && isExported(name) {
		qualifier, _, _ := strings.Cut(v.Type().String(), ".")
		return qualifier + "." + name
	}
	switch {
	case depth > maxLiteralDepth:
		return unwritable
	case v.Type() == contextType:
		return "context.Background()"
	case v.Kind() == reflect.Interface && v.IsNil():
		return "nil"
	case v.Type() == durationType && !v.IsZero():
		return durationLiteral(time.Duration(v.Int()))
	}
	if text, defaultType, ok := untypedLiteral(v); ok {
		if at != standalone {
			return text
		}
		return withType(text, defaultType, typeName(v.Type()))
	}
	if text, ok := libraryLiteral(v); ok {
		return text
	}
	return compositeLiteral(v, at, depth)
}

// untypedLiteral spells a constant or nil, and returns the type that this has by default.
func untypedLiteral(v reflect.Value) (text, defaultType string, ok bool) {
	switch {
	case v.Kind() == reflect.Bool:
		return strconv.FormatBool(v.Bool()), "bool", true
	case v.Kind() == reflect.String && strings.ContainsAny(v.String(), `"\`) && isPlainLine(v.String()):
		return "`" + v.String() + "`", "string", true
	case v.Kind() == reflect.String:
		return strconv.Quote(v.String()), "string", true
	case v.CanInt():
		return strconv.FormatInt(v.Int(), 10), "int", true
	case v.CanUint():
		return strconv.FormatUint(v.Uint(), 10), "int", true
	case v.CanFloat() && !math.IsNaN(v.Float()) && !math.IsInf(v.Float(), 0):
		text = strconv.FormatFloat(v.Float(), 'g', -1, v.Type().Bits())
		if !strings.ContainsAny(text, ".e") {
			text += ".0"
		}
		return text, "float64", true
	case canBeNil(v) && v.IsNil():
		return "nil", "", true
	}
	return "", "", false
}

// isPlainLine reports whether a raw string can hold a text, and shows all of it.
func isPlainLine(text string) bool {
	return strconv.CanBackquote(text) && !strings.ContainsFunc(text, func(r rune) bool { return !strconv.IsPrint(r) })
}

// withType converts an untyped literal to the wanted type, unless it has that by default.
func withType(text, defaultType, wanted string) string {
	switch {
	case wanted == defaultType:
		return text
	case strings.HasPrefix(wanted, "*"):
		return "(" + wanted + ")(" + text + ")"
	}
	return wanted + "(" + text + ")"
}

func compositeLiteral(v reflect.Value, at position, depth int) string {
	var parts []string
	switch v.Kind() {
	case reflect.Interface:
		return literal(v.Elem(), standalone, depth)
	case reflect.Pointer:
		return pointerLiteral(v.Elem(), depth+1)
	case reflect.Slice, reflect.Array:
		for i := 0; i < v.Len(); i++ {
			parts = append(parts, literal(v.Index(i), element, depth+1))
		}
	case reflect.Map:
		for _, key := range sortedKeys(v) {
			parts = append(parts, literal(key, element, depth+1)+": "+literal(v.MapIndex(key), element, depth+1))
		}
	case reflect.Struct:
		parts = fieldLiterals(pointerTo(v).Elem(), depth+1)
		// The fields of another package's struct may be out of reach.
		isHidden := func(field string) bool { return !isExported(field) }
		isForeign := v.Type().Name() != "" && v.Type().PkgPath() != home.Path && !isSpelledNullable(v.Type())
		if isForeign && (!isOfOtherPackage(v.Type()) || slices.ContainsFunc(parts, isHidden)) {
			return unwritable
		}
	default:
		return unwritable
	}
	body := "{" + strings.Join(parts, ", ") + "}"
	if at == element {
		return body
	}
	return typeName(v.Type()) + body
}

// pointerLiteral spells a pointer to target. Only the address of a composite literal can be taken, and any other
// value goes through ptr, which is one of the helpers that come with the tests.
func pointerLiteral(target reflect.Value, depth int) string {
	text := literal(target, standalone, depth)
	switch {
	case target.Kind() == reflect.Interface:
		return "ptr[" + typeName(target.Type()) + "](" + text + ")"
	case target.Kind() != reflect.Pointer && strings.HasSuffix(text, "}"):
		return "&" + text
	}
	return "ptr(" + text + ")"
}

// fieldLiterals spells the fields of an addressable struct that are not zero.
func fieldLiterals(v reflect.Value, depth int) []string {
	var parts []string
	for i := 0; i < v.NumField(); i++ {
		if field := exposed(v.Field(i)); !field.IsZero() {
			parts = append(parts, v.Type().Field(i).Name+": "+literal(field, assigned, depth))
		}
	}
	return parts
}
