package config

import (
	"bytes"
	"errors"
	"fmt"
	"net/url"
	"path/filepath"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"github.com/pelletier/go-toml/v2/unstable"
)

// A field is one setting.
type field struct {
	key   string
	tag   reflect.StructTag
	value reflect.Value
}

func fields(s *Settings) (all []field) {
	for section, values := range reflect.ValueOf(s).Elem().Fields() {
		switch name := section.Tag.Get("toml"); {
		case name == "-":
		case values.Kind() != reflect.Struct:
			all = append(all, field{name, section.Tag, values})
		default:
			for f, value := range values.Fields() {
				all = append(all, field{name + "." + f.Tag.Get("toml"), f.Tag, value})
			}
		}
	}
	return all
}

func decode(path string, data []byte, into *Settings) (map[string]int, error) {
	data = bytes.TrimPrefix(data, []byte("\uFEFF"))
	err := toml.NewDecoder(bytes.NewReader(data)).DisallowUnknownFields().Decode(into)
	lines := keyLines(data)
	if unknown, ok := errors.AsType[*toml.StrictMissingError](err); ok {
		line, _ := unknown.Errors[0].Position()
		return nil, Setupf("%s:%d: unknown setting %s", path, line, strings.Join(unknown.Errors[0].Key(), "."))
	}
	if bad, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, _ := bad.Position()
		for _, f := range fields(into) {
			if lines[f.key] == line && strings.Contains(bad.Error(), "cannot decode") {
				return nil, Setupf("%s:%d: %s must be %s", path, line, f.key, f.allowed())
			}
		}
		return nil, Setupf("%s:%d: %s", path, line, strings.TrimPrefix(bad.Error(), "toml: "))
	} else if err != nil {
		return nil, Setupf("%s: %v", path, err)
	}
	for _, f := range fields(into) {
		if line, isSet := lines[f.key]; isSet && !f.valid() {
			return nil, Setupf("%s:%d: %s must be %s", path, line, f.key, f.allowed())
		}
		for i := 0; f.value.Kind() == reflect.Slice && i < f.value.Len(); i++ {
			if entry, ok := f.value.Index(i).Interface().(interface{ fault() string }); ok && entry.fault() != "" {
				return nil, Setupf("%s:%d: entry %d of %s %s", path, lines[f.key], i+1, f.key, entry.fault())
			}
		}
	}
	return lines, nil
}

// keyLines returns the line on which each key, and each table around it, is first named.
// Keys are folded, as the decoder folds them.
func keyLines(data []byte) map[string]int {
	lines := map[string]int{}
	var p unstable.Parser
	var note func(prefix string, node *unstable.Node) string
	note = func(key string, node *unstable.Node) string {
		for parts := node.Key(); parts.Next(); key += "." {
			if key += strings.ToLower(string(parts.Node().Data)); lines[key] == 0 {
				lines[key] = p.Shape(parts.Node().Raw).Start.Line
			}
		}
		if node.Kind == unstable.KeyValue && node.Value().Kind == unstable.InlineTable {
			for children := node.Value().Children(); children.Next(); {
				note(key, children.Node())
			}
		}
		return key
	}
	p.Reset(data)
	for table := ""; p.NextExpression(); {
		if node := p.Expression(); node.Kind == unstable.KeyValue {
			note(table, node)
		} else {
			table = note("", node)
		}
	}
	return lines
}

func (f field) valid() bool {
	rule, value := f.tag.Get("is"), reflect.Indirect(f.value)
	if low, high, ok := strings.Cut(rule, ".."); ok {
		lo, _ := strconv.ParseFloat(low, 64) // the tags are ours
		hi, _ := strconv.ParseFloat(high, 64)
		n := value.Convert(reflect.TypeFor[float64]()).Float()
		return lo <= n && n <= hi
	}
	switch rule {
	case "":
		return true
	case "url":
		return isURL(value.String())
	case "ports":
		return !slices.ContainsFunc(value.Interface().([]int), func(port int) bool { return port < 1024 || port > 65535 })
	case "absolute":
		return !slices.ContainsFunc(value.Interface().([]string), func(path string) bool { return !filepath.IsAbs(path) })
	}
	return slices.Contains(strings.Split(rule, "|"), value.String())
}

func isURL(text string) bool {
	u, err := url.Parse(text)
	return err == nil && (u.Scheme == "http" || u.Scheme == "https") && u.Host != ""
}

// allowed describes the values that the setting takes.
func (f field) allowed() string {
	rule := f.tag.Get("is")
	if low, high, ok := strings.Cut(rule, ".."); ok {
		return fmt.Sprintf("a number from %s to %s", low, high)
	}
	switch {
	case rule == "url":
		return "a URL that begins with http:// or https://"
	case rule == "ports":
		return "a list of numbers from 1024 to 65535"
	case f.value.Kind() == reflect.Slice && f.value.Type().Elem().Kind() == reflect.Struct:
		return "a list of tables"
	case rule == "absolute":
		return "a list of absolute paths"
	case rule != "":
		return `"` + strings.ReplaceAll(rule, "|", `" or "`) + `"`
	}
	return map[reflect.Kind]string{reflect.String: "a string", reflect.Slice: "a list of strings", reflect.Bool: "true or false"}[f.value.Kind()]
}
