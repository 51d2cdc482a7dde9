package shadow

import (
	"encoding/json"
	"strconv"
	"strings"
	"unicode/utf8"
)

// A file's name is any bytes, but JSON holds only Unicode. A name that is not
// UTF-8 is therefore written as a NUL, which no name can hold, and a Go string
// literal. Every other name is written as it is.
const quotedMark = "\x00"

// EncodeName returns a path in a form that survives JSON.
func EncodeName(name string) string {
	if utf8.ValidString(name) {
		return name
	}
	return quotedMark + strconv.Quote(name)
}

// DecodeName reverses EncodeName.
func DecodeName(encoded string) string {
	quoted, isQuoted := strings.CutPrefix(encoded, quotedMark)
	if !isQuoted {
		return encoded
	}
	name, err := strconv.Unquote(quoted)
	if err != nil {
		return encoded // no file has this name, so using it is an error
	}
	return name
}

// MarshalJSON keeps a path that is not UTF-8.
func (c Change) MarshalJSON() ([]byte, error) {
	type plain Change
	c.Path = EncodeName(c.Path)
	return json.Marshal(plain(c))
}

// UnmarshalJSON reverses MarshalJSON.
func (c *Change) UnmarshalJSON(data []byte) error {
	type plain Change
	err := json.Unmarshal(data, (*plain)(c))
	c.Path = DecodeName(c.Path)
	return err
}

// MarshalJSON keeps a root that is not UTF-8.
func (s Scope) MarshalJSON() ([]byte, error) {
	type plain Scope
	s.Root = EncodeName(s.Root)
	return json.Marshal(plain(s))
}

// UnmarshalJSON reverses MarshalJSON.
func (s *Scope) UnmarshalJSON(data []byte) error {
	type plain Scope
	err := json.Unmarshal(data, (*plain)(s))
	s.Root = DecodeName(s.Root)
	return err
}
