package config

import (
	"fmt"
	"net/url"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// The ports that may be forwarded: all that are not privileged.
const (
	minPort = 1024
	maxPort = 65535
)

// A field is one setting of a Settings value, with its tags.
type field struct {
	key        string        // such as "limits.steps"
	rule       string        // the is tag
	projectMay string        // the project tag
	value      reflect.Value // setting it changes the Settings
}

func newField(key string, tag reflect.StructTag, value reflect.Value) field {
	return field{key: key, rule: tag.Get("is"), projectMay: tag.Get("project"), value: value}
}

// fields returns all settings of s, in the order of their declarations.
func fields(s *Settings) []field {
	var found []field
	for outer, outerValue := range reflect.ValueOf(s).Elem().Fields() {
		name := outer.Tag.Get("toml")
		if name == "-" {
			continue
		}
		if outerValue.Kind() != reflect.Struct {
			found = append(found, newField(name, outer.Tag, outerValue))
			continue
		}
		for inner, innerValue := range outerValue.Fields() {
			found = append(found, newField(name+"."+inner.Tag.Get("toml"), inner.Tag, innerValue))
		}
	}
	return found
}

// isValid reports whether the setting's value follows its rule.
func (f field) isValid() bool {
	value := reflect.Indirect(f.value)
	if low, high, isRange := strings.Cut(f.rule, ".."); isRange {
		return isInRange(value, low, high)
	}
	switch f.rule {
	case "":
		return true
	case "url":
		return isURL(value.String())
	case "ports":
		return all(value.Interface().([]int), isUnprivilegedPort)
	case "absolute":
		return all(value.Interface().([]string), filepath.IsAbs)
	case "module":
		return matches(`^\w[\w.~-]*(/\w[\w.~-]*)*$`, value.String())
	case "package":
		return matches(`^[a-z_]\w*(\.[a-z_]\w*)*$`, value.String())
	default:
		choices := strings.Split(f.rule, "|")
		return slices.Contains(choices, value.String())
	}
}

// describeAllowed describes the values that the setting takes.
func (f field) describeAllowed() string {
	if low, high, isRange := strings.Cut(f.rule, ".."); isRange {
		return fmt.Sprintf("a number from %s to %s", low, high)
	}
	switch f.rule {
	case "":
		return describeType(f.value.Type())
	case "url":
		return "a URL that begins with http:// or https://"
	case "ports":
		return fmt.Sprintf("a list of numbers from %d to %d", minPort, maxPort)
	case "absolute":
		return "a list of absolute paths"
	case "module":
		return "a module path"
	case "package":
		return "names with dots between them"
	default:
		return `"` + strings.ReplaceAll(f.rule, "|", `" or "`) + `"`
	}
}

// describeType describes the type of a setting that has no rule. All numbers have one.
func describeType(t reflect.Type) string {
	switch {
	case t.Kind() == reflect.Bool:
		return "true or false"
	case t.Kind() != reflect.Slice:
		return "a string"
	case t.Elem().Kind() == reflect.Struct:
		return "a list of tables"
	default:
		return "a list of strings"
	}
}

// A listEntry is one table of a setting that is a list of tables, such as [[checks]].
type listEntry interface {
	// problem says what the entry lacks, or returns "" if it is valid.
	problem() string
}

// firstBadEntry returns the index and the problem of the first invalid table in a list. If there is none, or the
// setting is not a list of tables, the problem is "".
func (f field) firstBadEntry() (index int, problem string) {
	if f.value.Kind() != reflect.Slice {
		return 0, ""
	}
	for i := range f.value.Len() {
		entry, ok := f.value.Index(i).Interface().(listEntry)
		if ok && entry.problem() != "" {
			return i, entry.problem()
		}
	}
	return 0, ""
}

func isInRange(number reflect.Value, lowText, highText string) bool {
	// The bounds come from our own tags, so they parse.
	low, _ := strconv.ParseFloat(lowText, 64)
	high, _ := strconv.ParseFloat(highText, 64)
	n := number.Convert(reflect.TypeFor[float64]()).Float()
	return low <= n && n <= high
}

func isUnprivilegedPort(port int) bool {
	return minPort <= port && port <= maxPort
}

func matches(pattern, text string) bool {
	return text == "" || regexp.MustCompile(pattern).MatchString(text)
}

func isURL(text string) bool {
	u, err := url.Parse(text)
	return err == nil && (u.Scheme == "http" || u.Scheme == "https") && u.Host != ""
}

// all reports whether every item satisfies ok.
func all[T any](items []T, ok func(T) bool) bool {
	for _, item := range items {
		if !ok(item) {
			return false
		}
	}
	return true
}
