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

// chunks are the events of a stream, undecoded.
type chunks interface {
	RecvRaw() ([]byte, error)
	Close() error
}

// A sink joins chunks into a reply.
type sink interface {
	add(chunk []byte) error
	size() int // of what the model has written
	whole(sawDone bool) bool
}

func (c *Client) library(t *transport) *openai.Client {
	cfg := openai.DefaultConfig(c.Endpoint.Key)
	cfg.BaseURL, cfg.HTTPClient = c.Endpoint.BaseURL, t
	return openai.NewClientWithConfig(cfg)
}

// receive opens a stream and feeds it to d. It fails unless all of it came.
func (c *Client) receive(ctx context.Context, req Request, rewrite func([]byte) ([]byte, error), d sink, open func(context.Context, *openai.Client) (chunks, error)) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	stall := time.AfterFunc(c.Stall, func() { cancel(fmt.Errorf("nothing came for %s", c.Stall)) })
	defer stall.Stop()
	t := &transport{alive: func() { stall.Reset(c.Stall) }, rewrite: rewrite}
	stream, err := open(ctx, c.library(t))
	if err != nil {
		return err
	}
	defer stream.Close()
	for told := time.Now(); ; {
		chunk, err := stream.RecvRaw()
		_, tooLarge := errors.AsType[*http.MaxBytesError](err)
		switch {
		case tooLarge:
			return fmt.Errorf("%s sent a reply of more than %d MiB", c.Endpoint, maxReply>>20)
		case errors.Is(err, io.EOF) && d.whole(t.done):
			return nil
		case errors.Is(err, io.EOF):
			return &failure{message: "the reply was cut off"}
		case err != nil:
			return &failure{message: err.Error()}
		}
		if err := d.add(chunk); err != nil {
			return err
		}
		if time.Since(told) > 5*time.Second {
			told = time.Now()
			req.Progress(fmt.Sprintf("the model has written %d characters", d.size()))
		}
	}
}
