//go:build go1.21

package driver

// This file makes the readers and writers that are passed to the code, and reads those that it returns.

import (
	"bufio"
	"bytes"
	"encoding/hex"
	"io"
	"reflect"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"
)

// The kinds of stream.
const (
	readerKind = "reader"
	writerKind = "writer"
)

// A closableReader has the methods of all the usual interfaces for reading.
type closableReader struct{ *strings.Reader }

func (closableReader) Close() error {
	return nil
}

// A sink has the methods of all the usual interfaces for writing. Any goroutine may use it.
type sink struct {
	lock sync.Mutex
	data []byte
}

func (s *sink) Write(data []byte) (int, error) {
	s.lock.Lock()
	defer s.lock.Unlock()
	s.data = append(s.data, data...)
	return len(data), nil
}

func (s *sink) WriteString(text string) (int, error) {
	return s.Write([]byte(text))
}

func (s *sink) WriteRune(r rune) (int, error) {
	return s.WriteString(string(r))
}

func (s *sink) WriteByte(b byte) error {
	_, err := s.Write([]byte{b})
	return err
}

func (s *sink) Close() error {
	return nil
}

func (s *sink) contents() []byte {
	s.lock.Lock()
	defer s.lock.Unlock()
	return s.data
}

var (
	writerType  = typeOf[io.Writer]()
	sinkType    = typeOf[*sink]()
	bufferType  = typeOf[*bytes.Buffer]()
	builderType = typeOf[*strings.Builder]()
	scannerType = typeOf[*bufio.Scanner]()

	// An interface is a stream only if it includes one of these.
	readingInterfaces = []reflect.Type{
		readerType, typeOf[io.RuneReader](), typeOf[io.ByteReader](), typeOf[io.ReaderAt](),
	}
	writingInterfaces = []reflect.Type{writerType, typeOf[io.StringWriter](), typeOf[io.ByteWriter]()}

	concreteStreams = map[reflect.Type]string{
		typeOf[*bufio.Reader]():   readerKind,
		typeOf[*strings.Reader](): readerKind,
		typeOf[*bytes.Reader]():   readerKind,
		scannerType:               readerKind,
		typeOf[*bufio.Writer]():   writerKind,
		bufferType:                writerKind,
		builderType:               writerKind,
	}
)

// streamKind returns the kind of stream that the driver can make for a type, or "".
func streamKind(t reflect.Type) string {
	switch {
	case t.Kind() == reflect.Pointer:
		return concreteStreams[t]
	case t.Kind() != reflect.Interface:
		return ""
	case typeOf[closableReader]().Implements(t) && slices.ContainsFunc(readingInterfaces, t.Implements):
		return readerKind
	case sinkType.Implements(t) && slices.ContainsFunc(writingInterfaces, t.Implements):
		return writerKind
	}
	return ""
}

// decodeReader sets v to a stream from which a text can be read.
func (d decoder) decodeReader(w wire, v reflect.Value) bool {
	isText := w.kind() == "string" || w.kind() == "bytes"
	if !isText || streamKind(v.Type()) != readerKind && v.Type() != bufferType {
		return false
	}
	text := d.decode(w, stringType).String()
	var reader any = strings.NewReader(text)
	switch v.Interface().(type) {
	case *bufio.Reader:
		reader = bufio.NewReader(strings.NewReader(text))
	case *bufio.Scanner:
		reader = bufio.NewScanner(strings.NewReader(text))
	case *bytes.Reader:
		reader = bytes.NewReader([]byte(text))
	case *bytes.Buffer:
		reader = bytes.NewBufferString(text)
		d.scope.buffers = append(d.scope.buffers, reader)
	}
	if !reflect.TypeOf(reader).AssignableTo(v.Type()) {
		reader = closableReader{strings.NewReader(text)}
	}
	v.Set(reflect.ValueOf(reader))
	return true
}

// decodeWriter sets v to a new stream, whose contents are reported at the end of the input.
func (d decoder) decodeWriter(v reflect.Value) bool {
	if streamKind(v.Type()) != writerKind && v.Type() != anyType {
		return false
	}
	target := new(sink)
	var writer any = target
	contents := target.contents
	switch v.Interface().(type) {
	case *bytes.Buffer:
		buffer := new(bytes.Buffer)
		writer, contents = buffer, buffer.Bytes
	case *strings.Builder:
		builder := new(strings.Builder)
		writer = builder
		contents = func() []byte { return []byte(builder.String()) }
	case *bufio.Writer:
		buffered := bufio.NewWriter(target)
		writer = buffered
		contents = func() []byte {
			_ = buffered.Flush() // as its owner would; a sink never fails
			return target.contents()
		}
	}
	d.scope.writers = append(d.scope.writers, contents)
	d.scope.buffers = append(d.scope.buffers, writer)
	v.Set(reflect.ValueOf(writer))
	return true
}

// encodeReader encodes a pointer or an interface that is a stream, and returns nil for any other.
// A class of the project is a stream only where it is declared as one.
func (e *encoder) encodeReader(v reflect.Value) wire {
	actual := dynamic(v)
	if isNil(actual) {
		return nil
	}
	switch t := actual.Type(); {
	case t == bufferType || t == builderType:
		return e.encodeBuffer(actual)
	case concreteStreams[t] == writerKind || t == sinkType || t == scannerType && !e.drains:
		return opaque(actual)
	case t == scannerType:
		return e.encodeTokens(actual.Interface().(*bufio.Scanner))
	case !t.Implements(readerType) || classOf(t) != nil && streamKind(v.Type()) != readerKind:
		return nil
	case !e.drains || t.Implements(writerType) && streamKind(v.Type()) != readerKind: // such as os.Stdout
		return opaque(actual)
	}
	data, err := io.ReadAll(io.LimitReader(actual.Interface().(io.Reader), e.maxBytes+1))
	if err != nil {
		panic(returnedError(err))
	}
	return encodeText(data)
}

// encodeBuffer encodes a pointer to a bytes.Buffer or a strings.Builder, and leaves that as it is.
func (e *encoder) encodeBuffer(p reflect.Value) wire {
	if slices.Contains(e.streams, p.Interface()) {
		return opaque(p)
	}
	return encodeText([]byte(stringOf(p)))
}

func (e *encoder) encodeTokens(scanner *bufio.Scanner) wire {
	out := wire{"list"}
	for len(out) <= maxDrained && scanner.Scan() {
		out = append(out, encodeText(scanner.Bytes()))
	}
	if err := scanner.Err(); err != nil {
		panic(returnedError(err))
	}
	return out
}

func encodeText(data []byte) wire {
	if utf8.Valid(data) {
		return wire{"string", string(data)}
	}
	return wire{"bytes", hex.EncodeToString(data)}
}
