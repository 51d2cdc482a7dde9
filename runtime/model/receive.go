package model

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"time"

	"github.com/sashabaranov/go-openai"
)

// progressInterval is how often the size of a reply is reported while it arrives.
const progressInterval = 5 * time.Second

// A chunkStream yields the events of a streamed reply, undecoded.
type chunkStream interface {
	RecvRaw() ([]byte, error)
	Close() error
}

// A streamDecoder joins the chunks of one API into a reply.
type streamDecoder interface {
	add(chunk []byte) error
	// size returns the bytes that the model has written so far.
	size() int
	// isComplete reports whether a stream that has ended had the whole reply. sawDone says if it ended with [DONE].
	isComplete(sawDone bool) bool
}

// A streamRequest is the part of a streamed call that depends on the API.
type streamRequest struct {
	open        func(context.Context, *openai.Client) (chunkStream, error)
	rewriteBody func([]byte) ([]byte, error) // optional: changes the request's JSON before it is sent
	decoder     streamDecoder
	progress    func(string)
}

// openAIClient returns a go-openai client for the endpoint that sends its requests through t.
func (c *Client) openAIClient(t *transport) *openai.Client {
	cfg := openai.DefaultConfig(c.Endpoint.Key)
	cfg.BaseURL = c.Endpoint.BaseURL
	cfg.HTTPClient = t
	return openai.NewClientWithConfig(cfg)
}

// receive opens a stream and feeds it to the decoder. It fails if the stream stalls, or ends before the reply does.
func (c *Client) receive(ctx context.Context, req streamRequest) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	stallTimer := time.AfterFunc(c.Stall, func() { cancel(fmt.Errorf("nothing came for %s", c.Stall)) })
	defer stallTimer.Stop()
	t := &transport{rewriteBody: req.rewriteBody, onActivity: func() { stallTimer.Reset(c.Stall) }}
	stream, err := req.open(ctx, c.openAIClient(t))
	if err != nil {
		return err
	}
	defer stream.Close()

	lastProgress := time.Now()
	for {
		chunk, err := stream.RecvRaw()
		switch {
		case errors.As(err, new(*http.MaxBytesError)):
			return fmt.Errorf("%s sent a reply of more than %d MiB", c.Endpoint, maxReplyBytes>>20)
		case errors.Is(err, io.EOF) && req.decoder.isComplete(t.sawDone):
			return nil
		case errors.Is(err, io.EOF):
			return &failure{message: "the reply was cut off"}
		case err != nil:
			return &failure{message: err.Error()}
		}
		if err := req.decoder.add(chunk); err != nil {
			return err
		}
		if time.Since(lastProgress) > progressInterval {
			lastProgress = time.Now()
			req.progress(fmt.Sprintf("the model has written %d characters", req.decoder.size()))
		}
	}
}
