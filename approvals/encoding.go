package approvals

import (
	"bytes"
	"fmt"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
)

// An Encoding is a file's character encoding. Decoding a file and encoding it again gives the same
// bytes, because a byte order mark stays in the decoded text, as BOM.
type Encoding struct {
	Name  string
	codec encoding.Encoding
}

// The encodings.
var (
	UTF8    = Encoding{"UTF-8", encoding.Nop}
	utf16LE = Encoding{"UTF-16", unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM)}
	utf16BE = Encoding{"UTF-16", unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM)}
	// latin1 has a character for every byte, so it keeps any single-byte encoding intact.
	latin1 = Encoding{"Latin-1", charmap.ISO8859_1}
)

// EncodingOf returns the encoding of a file's content.
func EncodingOf(content []byte) Encoding {
	switch {
	case bytes.HasPrefix(content, []byte{0xFF, 0xFE}):
		return utf16LE
	case bytes.HasPrefix(content, []byte{0xFE, 0xFF}):
		return utf16BE
	case utf8.Valid(content):
		return UTF8
	case bytes.ContainsFunc(content, isMultibyte):
		return UTF8 // with some stray bytes
	}
	return latin1
}

// isMultibyte reports whether r was decoded from a valid UTF-8 sequence of several bytes.
func isMultibyte(r rune) bool {
	return r >= utf8.RuneSelf && r != utf8.RuneError
}

func (e Encoding) isUTF16() bool {
	return e == utf16LE || e == utf16BE
}

// Decode returns the text of a file.
func Decode(content []byte) string {
	text, _ := EncodingOf(content).codec.NewDecoder().Bytes(content) // these decoders replace what is invalid
	return string(text)
}

// Encode returns text in the encoding, or an error if that lacks one of its characters.
func (e Encoding) Encode(text string) ([]byte, error) {
	content, err := e.codec.NewEncoder().Bytes([]byte(text))
	if err != nil {
		return nil, fmt.Errorf("the file is in %s, which lacks a character of the new text", e.Name)
	}
	return content, nil
}

// IsBinary reports whether content is something other than text.
func IsBinary(content []byte) bool {
	e := EncodingOf(content)
	if !e.isUTF16() {
		return bytes.IndexByte(content, 0) >= 0
	}
	text := Decode(content)
	encodedAgain, _ := e.Encode(text) // UTF-16 has every character
	isValidUTF16 := bytes.Equal(encodedAgain, content)
	return !isValidUTF16 || strings.Contains(text, "\x00")
}

// Rewrite returns text as it would be saved in the file that now holds old: in
// its encoding, and conformed to its byte order mark and line endings.
func Rewrite(old []byte, text string) ([]byte, error) {
	if IsBinary(old) {
		return []byte(text), nil
	}
	return EncodingOf(old).Encode(Conform(text, Decode(old)))
}

// PlainText returns a file's text with no byte order mark and with LF line endings.
func PlainText(content []byte) string {
	return Plain(Decode(content))
}
