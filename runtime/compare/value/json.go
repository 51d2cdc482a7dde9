package value

import (
	"bytes"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math/big"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf16"
)

// The users' form of a value is JSON. What JSON lacks is an object with one tag:
//
//	{"$tuple": [1, 2]}  {"$set": [1]}  {"$map": [[1, "a"]]}  {"$bytes": "6869"}
//	{"$date": "2024-02-29"}  {"$float": "NaN"}  {"$enum": "Color.RED"}  {"$type": "Point", "x": 1}

// JSON returns the users' form, which Parse reads back.
func (v Value) JSON() json.RawMessage { return v.appendJSON(nil, true) }

// Plain returns the users' form without the tags that a reader does not need.
func (v Value) Plain() json.RawMessage { return v.appendJSON(nil, false) }

// String returns the value for a reader.
func (v Value) String() string { return string(v.Plain()) }

var invisible = regexp.MustCompile(`[^\pL\pM\pN\pP\pS ]`)

func appendString(b []byte, s string) []byte {
	if !strings.ContainsFunc(s, func(r rune) bool { return r < ' ' || r > '~' || r == '"' || r == '\\' }) {
		return append(append(append(b, '"'), s...), '"')
	}
	buffer := new(bytes.Buffer)
	encoder := json.NewEncoder(buffer)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(s) // any string can be
	// A witness must show the difference between a space and its look-alikes.
	return append(b, invisible.ReplaceAllFunc(bytes.TrimSuffix(buffer.Bytes(), []byte("\n")), func(char []byte) (escaped []byte) {
		for _, unit := range utf16.Encode(bytes.Runes(char)) {
			escaped = fmt.Appendf(escaped, `\u%04x`, unit)
		}
		return escaped
	})...)
}

func (v Value) appendJSON(b []byte, exact bool) []byte {
	tagged := func(tag string, inner Value) []byte {
		return append(inner.appendJSON(append(b, `{"$`+tag+`": `...), exact), '}')
	}
	switch v.Kind {
	case Absent, Null:
		return append(b, "null"...)
	case Bool:
		return strconv.AppendBool(b, v.True())
	case Int, Char:
		return v.Int.Append(b, 10)
	case Float:
		if !v.IsFinite() {
			return tagged("float", OfString(formatFloat(v.Float)))
		}
		return append(b, formatFloat(v.Float)...)
	case String:
		return appendString(b, v.Text)
	case Bytes:
		return tagged("bytes", OfString(hex.EncodeToString([]byte(v.Text))))
	case Date:
		return tagged("date", OfString(v.Text))
	case Enum:
		return tagged("enum", OfString(v.Name+"."+v.Text))
	case Opaque, Call:
		return tagged("opaque", OfString(v.Name))
	case Tuple, Set:
		if exact {
			return tagged(string(v.Kind), OfList(v.Items...))
		}
	case Object:
		if exact {
			v.Keys, v.Items = append([]Value{OfString("$type")}, v.Keys...), append([]Value{OfString(v.Name)}, v.Items...)
		}
	case Map:
		if slices.ContainsFunc(v.Keys, func(key Value) bool { return !key.Is(String) || strings.HasPrefix(key.Text, "$") }) {
			pairs := make([]Value, len(v.Keys))
			for i, key := range v.Keys {
				pairs[i] = OfList(key, v.Items[i])
			}
			return tagged("map", OfList(pairs...))
		}
	}
	brackets := "{}"
	if v.IsSequence() {
		brackets = "[]"
	}
	b = append(b, brackets[0])
	for i, item := range v.Items {
		if i > 0 {
			b = append(b, ", "...)
		}
		if !v.IsSequence() {
			b = append(appendString(b, v.Keys[i].Text), ": "...)
		}
		b = item.appendJSON(b, exact)
	}
	return append(b, brackets[1])
}

// Parse reads the users' form. Keys keep their order, and integers their size.
func Parse(data []byte) (Value, error) {
	if err := json.Unmarshal(data, new(json.RawMessage)); err != nil {
		return Value{}, err // it names the fault, and bounds the depth
	}
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	return parse(decoder)
}

func parse(decoder *json.Decoder) (Value, error) {
	token, err := decoder.Token()
	switch token := token.(type) {
	case bool:
		return OfBool(token), nil
	case string:
		return OfString(token), nil
	case json.Number:
		if n, ok := new(big.Int).SetString(token.String(), 10); ok {
			return Value{Kind: Int, Int: n}, nil
		}
		f, err := token.Float64()
		return OfFloat(f), err
	case json.Delim:
		var parts []Value
		for decoder.More() {
			part, err := parse(decoder)
			if err != nil {
				return part, err
			}
			parts = append(parts, part)
		}
		if _, err := decoder.Token(); token == '[' || err != nil && !errors.Is(err, io.EOF) {
			return OfList(parts...), err
		}
		object := Value{Kind: Map}
		for pair := range slices.Chunk(parts, 2) {
			object.Keys, object.Items = append(object.Keys, pair[0]), append(object.Items, pair[1])
		}
		return untag(object)
	}
	return Value{Kind: Null}, err
}

func untag(object Value) (Value, error) {
	if len(object.Keys) == 0 {
		return object, nil
	}
	tag, inner, ok := object.Keys[0].Text, object.Items[0], true
	var v Value
	switch tag {
	case "$type":
		v = object.Without(0, 1)
		v.Kind, v.Name = Object, inner.Text
	case "$tuple", "$set":
		v, ok = Value{Kind: Kind(tag[1:]), Items: inner.Items}, inner.Is(List)
	case "$map":
		v.Kind = Map
		for _, pair := range inner.Items {
			if ok = ok && pair.Is(List) && len(pair.Items) == 2; ok {
				v = v.With(pair.Items[0], pair.Items[1])
			}
		}
	case "$bytes":
		raw, err := hex.DecodeString(inner.Text)
		v, ok = Value{Kind: Bytes, Text: string(raw)}, err == nil
	case "$date":
		v = Value{Kind: Date, Text: inner.Text}
		_, ok = v.Time()
	case "$float":
		f, err := strconv.ParseFloat(inner.Text, 64)
		v, ok = OfFloat(f), err == nil
	case "$enum":
		v = Value{Kind: Enum, Items: []Value{{Kind: Null}}}
		v.Name, v.Text, ok = strings.Cut(inner.Text, ".")
	default:
		return object, nil
	}
	if !ok {
		return v, fmt.Errorf("%s cannot hold %s", tag, inner)
	}
	return v, nil
}
