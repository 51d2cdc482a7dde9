package lsp

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"regexp"
	"strconv"
	"sync"

	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/protocol"
)

// maxMessage bounds one message from the editor.
const maxMessage = 128 << 20

// A stream frames messages. The library's own reserves whatever size a header
// claims, and drops the connection on a message that is not JSON.
type stream struct {
	in     *bufio.Reader
	closer io.Closer
	mu     sync.Mutex
	out    io.Writer
}

// Read returns the next message. One that is too large or is not JSON is answered with an error, and passed over.
func (s *stream) Read(ctx context.Context) (jsonrpc2.Message, int64, error) {
	for {
		size, err := s.readHeader()
		if err != nil {
			return nil, 0, err
		}
		if size > maxMessage {
			if err := s.skipOversized(ctx, size); err != nil {
				return nil, 0, err
			}
			continue
		}
		data, err := io.ReadAll(io.LimitReader(s.in, size))
		if err != nil {
			return nil, 0, err
		}
		if message, err := jsonrpc2.DecodeMessage(data); err == nil {
			return message, size, nil
		}
		if err := s.refuse(ctx, jsonrpc2.ErrParse); err != nil {
			return nil, 0, err
		}
	}
}

// skipOversized refuses a message, and discards its body.
func (s *stream) skipOversized(ctx context.Context, size int64) error {
	reason := jsonrpc2.Errorf(jsonrpc2.InvalidRequest, "a message may have at most %d MiB", maxMessage>>20)
	if err := s.refuse(ctx, reason); err != nil {
		return err
	}
	_, err := io.CopyN(io.Discard, s.in, size)
	return err
}

// refuse answers a message whose id is not known.
func (s *stream) refuse(ctx context.Context, reason error) error {
	_, err := s.Write(ctx, jsonrpc2.NewResponse(jsonrpc2.ID{}, nil, reason))
	return err
}

// contentLength is not anchored at the start of its line: after a bad header, the body that it led comes before it.
var contentLength = regexp.MustCompile(`(?i)content-length:[ \t]*(\d{1,18})\s*$`)

// readHeader returns the size of the next message. It passes over whatever is not a header that gives one.
func (s *stream) readHeader() (int64, error) {
	size := int64(-1)
	isEmpty := true
	for {
		line, err := s.readLineEnd()
		if err != nil {
			return 0, err
		}
		if len(bytes.TrimSpace(line)) > 0 {
			isEmpty = false
			if m := contentLength.FindSubmatch(line); m != nil {
				size, _ = strconv.ParseInt(string(m[1]), 10, 64) // it has at most 18 digits
			}
			continue
		}
		if size >= 0 {
			return size, nil
		}
		if !isEmpty {
			log.Print("a message is ignored, as its header has no valid Content-Length")
		}
		isEmpty = true
	}
}

// maxHeaderLine is more than any header needs.
const maxHeaderLine = 256

// readLineEnd reads a line of any length, and returns at most its last maxHeaderLine bytes.
func (s *stream) readLineEnd() (line []byte, err error) {
	for {
		piece, err := s.in.ReadSlice('\n')
		line = append(line, piece...)
		line = line[max(0, len(line)-maxHeaderLine):]
		if !errors.Is(err, bufio.ErrBufferFull) {
			return line, err
		}
	}
}

func (s *stream) Write(_ context.Context, message jsonrpc2.Message) (int64, error) {
	data, err := jsonrpc2.EncodeMessage(message)
	if err != nil {
		return 0, err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	n, err := fmt.Fprintf(s.out, "Content-Length: %d\r\n\r\n%s", len(data), data)
	return int64(n), err
}

func (s *stream) Close() error { return s.closer.Close() }

// codec encodes the protocol's types, which encoding/json gets wrong.
type codec struct{}

func (codec) Marshal(v any) ([]byte, error)      { return protocol.Marshal(v) }
func (codec) Unmarshal(data []byte, v any) error { return protocol.Unmarshal(data, v) }
