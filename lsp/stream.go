package lsp

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"net/textproto"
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

func (s *stream) Read(ctx context.Context) (jsonrpc2.Message, int64, error) {
	for {
		header, err := textproto.NewReader(s.in).ReadMIMEHeader()
		if err != nil {
			return nil, 0, err
		}
		size, err := strconv.ParseInt(header.Get("Content-Length"), 10, 64)
		if err != nil || size < 0 {
			return nil, 0, jsonrpc2.ErrInvalidHeader
		}
		refusal := jsonrpc2.Errorf(jsonrpc2.InvalidRequest, "a message may have at most %d MiB", maxMessage>>20)
		skip := size
		if size <= maxMessage {
			data, err := io.ReadAll(io.LimitReader(s.in, size))
			if err != nil {
				return nil, 0, err
			}
			message, err := jsonrpc2.DecodeMessage(data)
			if err == nil {
				return message, size, nil
			}
			refusal, skip = jsonrpc2.ErrParse, 0
		}
		if _, err := s.Write(ctx, jsonrpc2.NewResponse(jsonrpc2.ID{}, nil, refusal)); err != nil {
			return nil, 0, err
		}
		if _, err := io.CopyN(io.Discard, s.in, skip); err != nil {
			return nil, 0, err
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
