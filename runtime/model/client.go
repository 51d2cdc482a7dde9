// Package model talks to providers: streaming, retries and usage.
package model

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"net/http"
	"time"

	"github.com/sashabaranov/go-openai"

	"vouch/runtime/config"
	"vouch/runtime/record"
)

// A Tool is declared to the model.
type Tool struct {
	Name, Description string
	Schema            any // marshals to a JSON Schema of the arguments
}

// A Request is one call of the model.
type Request struct {
	System   string
	Messages []record.Message
	Tools    []Tool
	// Progress, if set, is told in one line how the call is going.
	Progress func(string)
}

// A Reply is the model's whole answer.
type Reply struct {
	Message record.Message
	Usage   record.Usage
}

// A Client calls one model.
type Client struct {
	Endpoint    config.Endpoint
	Temperature *float64
	MaxTokens   int
	Backoff     time.Duration // before the first retry; it doubles
	Stall       time.Duration // how long the provider may send nothing
}

const (
	maxTries   = 5
	maxBackoff = 2 * time.Minute
)

// New returns a client for the model that the settings choose, or else for one
// in a local Ollama.
func New(ctx context.Context, s config.Settings) (*Client, error) {
	endpoint, err := s.Endpoint()
	if err == nil && endpoint.BaseURL == "" {
		endpoint, err = findOllama(ctx, endpoint.Model)
	}
	// A model on a CPU can take minutes over a long prompt.
	return &Client{endpoint, s.Model.Temperature, s.Model.MaxTokens, 500 * time.Millisecond, 5 * time.Minute}, err
}

// Complete calls the model, and again after a failure that may pass.
func (c *Client) Complete(ctx context.Context, req Request) (Reply, error) {
	if req.Progress == nil {
		req.Progress = func(string) {}
	}
	for try := 1; ; try++ {
		reply, err := c.chat(ctx, req)
		if ctx.Err() != nil {
			return Reply{}, context.Cause(ctx)
		}
		f, ok := errors.AsType[*failure](err)
		if !ok {
			return reply, err
		}
		wait := c.Backoff << (try - 1)
		wait = max(f.retryAfter, wait+rand.N(wait/2+1))
		if !f.passing() || try == maxTries || wait > maxBackoff {
			return Reply{}, c.explain(f)
		}
		req.Progress(fmt.Sprintf("%v; trying again in %s", c.explain(f), wait.Round(100*time.Millisecond)))
		select {
		case <-time.After(wait):
		case <-ctx.Done():
			return Reply{}, context.Cause(ctx)
		}
	}
}

// Probe reports whether the endpoint is there and takes the key, at no cost in tokens.
func (c *Client) Probe(ctx context.Context) error {
	cfg := openai.DefaultConfig(c.Endpoint.Key)
	cfg.BaseURL, cfg.HTTPClient = c.Endpoint.BaseURL, &transport{alive: func() {}}
	_, err := openai.NewClientWithConfig(cfg).ListModels(ctx)
	// Not every server lists its models, and any other answer shows that it is there.
	if f, ok := errors.AsType[*failure](err); ok && (f.unreachable || f.status == 0 || f.status == http.StatusUnauthorized || f.status == http.StatusForbidden) {
		return c.explain(f)
	}
	return nil
}
