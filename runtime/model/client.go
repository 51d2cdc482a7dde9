// Package model talks to providers: streaming, retries and usage.
package model

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"net/http"
	"os/exec"
	"strings"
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
	Endpoint config.Endpoint
	config.Model
	Backoff time.Duration // before the first retry; it doubles
	Stall   time.Duration // how long the provider may send nothing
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
	if err == nil && endpoint.Key == "" && len(s.Model.KeyCommand) > 0 && endpoint.BaseURL == strings.TrimRight(s.Model.BaseURL, "/") {
		endpoint.KeyName = "model.key_command"
		endpoint.Key, err = keyFrom(ctx, s.Model.KeyCommand)
	}
	// A model on a CPU can take minutes over a long prompt.
	return &Client{endpoint, s.Model, 500 * time.Millisecond, 5 * time.Minute}, err
}

// keyFrom returns the first line that a password manager prints.
func keyFrom(ctx context.Context, argv []string) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, 2*time.Minute)
	defer cancel()
	cmd := exec.CommandContext(ctx, argv[0], argv[1:]...)
	cmd.Dir = "/"
	out, err := cmd.Output()
	if key, _, _ := strings.Cut(string(out), "\n"); err == nil && strings.TrimSpace(key) != "" {
		return strings.TrimSpace(key), nil
	}
	return "", config.Setupf("model.key_command gave no key (%v): run it yourself to see why", cmp.Or(err, errors.New("it printed nothing")))
}

// servesOpenAI reports whether the models at the endpoint are OpenAI's own.
func (c *Client) servesOpenAI() bool {
	return c.Endpoint.Host() == "api.openai.com" || strings.HasSuffix(c.Endpoint.Host(), ".openai.azure.com")
}

// try makes one try, by the API and the form of tools that suit the model.
func (c *Client) try(ctx context.Context, req Request) (reply Reply, err error) {
	inText, sent := c.Tools == "text" && len(req.Tools) > 0, req
	if inText {
		sent = asText(req)
	}
	// OpenAI's newest models take tools only through the Responses API.
	if c.API == "responses" || c.API != "chat" && c.servesOpenAI() {
		reply, err = c.responses(ctx, sent)
	} else {
		reply, err = c.chat(ctx, sent)
	}
	if inText {
		takeCalls(&reply.Message, len(req.Messages))
	}
	used := &reply.Usage
	used.Cost = (float64(used.Input-used.Cached)*c.PriceInput + float64(used.Cached)*cmp.Or(c.PriceCached, c.PriceInput) + float64(used.Output)*c.PriceOutput) / 1e6
	return reply, err
}

// Complete calls the model, and again after a failure that may pass.
func (c *Client) Complete(ctx context.Context, req Request) (Reply, error) {
	if req.Progress == nil {
		req.Progress = func(string) {}
	}
	for try := 1; ; try++ {
		reply, err := c.try(ctx, req)
		if ctx.Err() != nil {
			return Reply{}, context.Cause(ctx)
		}
		f, ok := errors.AsType[*failure](err)
		if !ok {
			return reply, err
		}
		if c.Tools != "text" && c.Tools != "native" && len(req.Tools) > 0 && refusesTools.MatchString(f.message) {
			req.Progress("the model cannot call tools, so it will spell its calls out")
			c.Tools = "text"
			continue
		} else if f.status == http.StatusRequestEntityTooLarge || f.status < 500 && f.status != http.StatusTooManyRequests && overflows.MatchString(f.code+" "+f.message) {
			return Reply{}, &Overflow{Text: c.explain(f).Error()}
		}
		wait := c.Backoff << (try - 1)
		wait = max(f.retryAfter, wait+rand.N(wait/2+1))
		if !f.passing() || try >= maxTries || wait > maxBackoff {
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
	library := c.library(&transport{alive: func() {}})
	_, err := library.ListModels(ctx)
	// Anthropic's list, and OpenAI's for a restricted key, refuse a key that is good for chat. No server answers a chat with no messages.
	if f, ok := errors.AsType[*failure](err); ok && f.refusesKey() {
		_, err = library.CreateChatCompletion(ctx, openai.ChatCompletionRequest{Model: c.Endpoint.Model, Messages: []openai.ChatCompletionMessage{}})
	}
	// Not every server lists its models, and any other answer shows that it is there.
	if f, ok := errors.AsType[*failure](err); ok && (f.unreachable || f.status == 0 || f.refusesKey()) {
		return c.explain(f)
	}
	return nil
}
