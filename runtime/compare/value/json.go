package value

// The users' form of a value is JSON. What JSON lacks is an object with one tag:
//
//	{"$tuple": [1, 2]}  {"$set": [1]}  {"$map": [[1, "a"]]}  {"$bytes": "6869"}
//	{"$date": "2024-02-29"}  {"$float": "NaN"}  {"$enum": "Color.RED"}  {"$type": "Point", "x": 1}
//	{"$decimal": "0.20"}  {"$duration": "1h30m"}  {"$uuid": TEXT}  {"$path": TEXT}  {"$url": TEXT}  {"$regex": TEXT}
//
// made.go has the tags of calls and callbacks.

import (
	"bytes"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"math/big"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf16"
)

// The tags.
const (
	tupleTag    = "$tuple"
	setTag      = "$set"
	mapTag      = "$map"
	bytesTag    = "$bytes"
	dateTag     = "$date"
	floatTag    = "$float"
	enumTag     = "$enum"
	typeTag     = "$type"
	decimalTag  = "$decimal"
	durationTag = "$duration"
	opaqueTag   = "$opaque" // which is only written
)

// JSON returns the users' form, which Parse reads back.
func (v Value) JSON() json.RawMessage {
	p := printer{isExact: true}
	p.value(v)
	return p.out
}

// Plain returns the users' form without the tags that a reader does not need: those of tuples, sets and objects.
func (v Value) Plain() json.RawMessage {
	var p printer
	p.value(v)
	return p.out
}

// String returns the value for a reader.
func (v Value) String() string {
	p := printer{isForReader: true}
	p.value(v)
	return string(p.out)
}

// A printer writes the users' form.
type printer struct {
	out     []byte
	isExact bool
	// isForReader says that calls are written as in source code, which is not JSON.
	isForReader bool
}

func (p *printer) write(text string) {
	p.out = append(p.out, text...)
}

func (p *printer) value(v Value) {
	switch v.Kind {
	case Absent, Null:
		p.write("null")
	case Bool:
		p.out = strconv.AppendBool(p.out, v.IsTrue())
	case Int, Char:
		p.out = v.Int.Append(p.out, 10)
	case Float:
		if v.IsFinite() {
			p.write(formatFloat(v.Float))
		} else {
			p.tagged(floatTag, OfString(formatFloat(v.Float)))
		}
	case String:
		p.quoted(v.Text)
	case Bytes:
		p.tagged(bytesTag, OfString(hex.EncodeToString([]byte(v.Text))))
	case Date:
		p.tagged(dateTag, OfString(v.Text))
	case Enum:
		p.tagged(enumTag, OfString(v.Name+"."+v.Text))
	case Decimal, UUID, Path, URL, Regex:
		p.tagged("$"+string(v.Kind), OfString(v.Text))
	case Duration:
		p.tagged(durationTag, OfString(v.durationText()))
	case Call:
		p.call(v)
	case Callback:
		p.callback(v)
	case Failure, Writer:
		content := OfBool(true)
		if v.Text != "" {
			content = OfString(v.Text)
		}
		p.tagged("$"+string(v.Kind), content)
	case Result:
		p.result(v)
	case Opaque:
		p.tagged(opaqueTag, OfString(v.Name))
	default:
		p.collection(v)
	}
}

func (p *printer) collection(v Value) {
	switch {
	case v.Is(Tuple) && p.isExact:
		p.tagged(tupleTag, OfList(v.Items...))
	case v.Is(Set) && p.isExact:
		p.tagged(setTag, OfList(v.Items...))
	case v.IsSequence():
		p.array(v.Items)
	case v.Is(Object) && p.isExact:
		p.object(slices.Concat([]Value{OfString(typeTag)}, v.Keys), slices.Concat([]Value{OfString(v.Name)}, v.Items))
	case v.Is(Map) && slices.ContainsFunc(v.Keys, needsMapTag):
		pairs := make([]Value, len(v.Keys))
		for i, key := range v.Keys {
			pairs[i] = OfList(key, v.Items[i])
		}
		p.tagged(mapTag, OfList(pairs...))
	default:
		p.object(v.Keys, v.Items)
	}
}

// needsMapTag reports whether a key cannot be one of a JSON object, or might be taken for a tag.
func needsMapTag(key Value) bool {
	return !key.Is(String) || strings.HasPrefix(key.Text, "$")
}

func (p *printer) tagged(tag string, content Value) {
	p.object([]Value{OfString(tag)}, []Value{content})
}

func (p *printer) array(items []Value) {
	p.write("[")
	for i, item := range items {
		if i > 0 {
			p.write(", ")
		}
		p.value(item)
	}
	p.write("]")
}

func (p *printer) object(keys, items []Value) {
	p.write("{")
	for i, item := range items {
		if i > 0 {
			p.write(", ")
		}
		p.quoted(keys[i].Text)
		p.write(": ")
		p.value(item)
	}
	p.write("}")
}

// invisible matches a character that a reader could not tell from a space, or from nothing.
var invisible = regexp.MustCompile(`[^\pL\pM\pN\pP\pS ]`)

func (p *printer) quoted(text string) {
	mayNeedEscape := func(r rune) bool { return r < ' ' || r > '~' || r == '"' || r == '\\' }
	if !strings.ContainsFunc(text, mayNeedEscape) {
		p.write(`"`)
		p.write(text)
		p.write(`"`)
		return
	}
	var buffer bytes.Buffer
	encoder := json.NewEncoder(&buffer)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(text) // any string can be encoded
	p.write(invisible.ReplaceAllStringFunc(strings.TrimSuffix(buffer.String(), "\n"), escape))
}

func escape(character string) string {
	escaped := ""
	for _, unit := range utf16.Encode([]rune(character)) {
		escaped += fmt.Sprintf(`\u%04x`, unit)
	}
	return escaped
}

// Parse reads the users' form. Keys keep their order, and integers their size.
func Parse(data []byte) (Value, error) {
	// Unmarshal says better what is wrong than a stream of tokens does, and it bounds the depth.
	if err := json.Unmarshal(data, new(json.RawMessage)); err != nil {
		return Value{}, err
	}
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	return parseValue(decoder)
}

func parseValue(decoder *json.Decoder) (Value, error) {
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
		parts, err := parseParts(decoder)
		if err != nil || token == '[' {
			return OfList(parts...), err
		}
		return untag(Value{Kind: Map}.withPairs(parts))
	}
	return Value{Kind: Null}, err
}

// parseParts reads the items of an array, or the keys and items of an object, and then its closing bracket.
func parseParts(decoder *json.Decoder) ([]Value, error) {
	var parts []Value
	for decoder.More() {
		part, err := parseValue(decoder)
		if err != nil {
			return nil, err
		}
		parts = append(parts, part)
	}
	_, err := decoder.Token()
	return parts, err
}

// untag returns the value that a JSON object stands for, which is itself unless its first key is a tag.
func untag(object Value) (Value, error) {
	if len(object.Keys) == 0 {
		return object, nil
	}
	tag := object.Keys[0].Text
	content := object.Items[0]
	var v Value
	isValid := true
	switch tag {
	case typeTag:
		v = object.Without(0, 1)
		v.Kind = Object
		v.Name = content.Text
	case tupleTag, setTag:
		v = Value{Kind: Kind(strings.TrimPrefix(tag, "$")), Items: content.Items}
		isValid = content.Is(List)
	case mapTag:
		v, isValid = mapOfPairs(content.Items)
	case bytesTag:
		raw, err := hex.DecodeString(content.Text)
		v = Value{Kind: Bytes, Text: string(raw)}
		isValid = err == nil
	case dateTag:
		v = Value{Kind: Date, Text: content.Text}
		_, isValid = v.Time()
	case floatTag:
		f, err := strconv.ParseFloat(content.Text, 64)
		v = OfFloat(f)
		isValid = err == nil
	case enumTag:
		v = Value{Kind: Enum, Items: []Value{{Kind: Null}}}
		v.Name, v.Text, isValid = strings.Cut(content.Text, ".")
	case decimalTag:
		v, isValid = ParseDecimal(content.Text)
	case durationTag:
		d, err := time.ParseDuration(content.Text)
		v = OfDuration(d)
		isValid = err == nil
	case "$uuid", "$path", "$url", "$regex":
		v = Value{Kind: Kind(tag[1:]), Text: content.Text}
		isValid = content.Is(String)
	case resultTag:
		v = OfResult(int(content.Number()))
		isValid = content.Is(Int) && v.Index() >= 0
	case "$failure", "$writer":
		v = Value{Kind: Kind(tag[1:])}
		if v.Is(Failure) && content.Is(String) {
			v.Text = content.Text
		}
	case callTag, callbackTag, "$" + Comparator, "$" + Less:
		v, isValid = untagMade(object)
	default:
		return object, nil
	}
	if !isValid {
		return Value{}, fmt.Errorf("%s cannot hold %s", tag, content)
	}
	return v, nil
}

func mapOfPairs(pairs []Value) (Value, bool) {
	v := Value{Kind: Map}
	for _, pair := range pairs {
		if !pair.Is(List) || len(pair.Items) != 2 {
			return Value{}, false
		}
		v = v.withPairs(pair.Items)
	}
	return v, true
}
