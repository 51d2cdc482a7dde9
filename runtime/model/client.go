// Package model calls language models through OpenAI-compatible endpoints.
//
// [Client.Complete] streams one reply, by the chat completions API or the Responses API, and retries failures that are
// temporary. The package hides the ways in which providers differ: the shapes of their chunks and errors, the
// reasoning data that they want sent back, models that cannot call tools, and servers that silently cut a long prompt.
package model

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"os/exec"
	"strings"
	"time"

	"github.com/sashabaranov/go-openai"

	"vouch/runtime/config"
	"vouch/runtime/record"
)

// A Tool describes to the model a tool that it may call.
type Tool struct {
	Name        string
	Description string
	Schema      any // marshals to a JSON Schema of the arguments
}

// A Request is one call of the model.
type Request struct {
	System   string
	Messages []record.Message
	Tools    []Tool
	// ToolsAreOptional says that a model which cannot call tools does better without them than by spelling calls out.
	ToolsAreOptional bool
	// Progress, if set, receives lines that say how the call is going.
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
	Backoff time.Duration // the wait before the first retry; it doubles for each later one
	Stall   time.Duration // how long the provider may send nothing before the request is given up
}

const (
	maxTries       = 5
	defaultBackoff = 500 * time.Millisecond
	maxBackoff     = 2 * time.Minute // rather than wait longer, the call fails
	defaultStall   = 5 * time.Minute // a model on a CPU can take minutes over a long prompt

	keyCommandTimeout = 2 * time.Minute // the user may have to unlock a password manager
)

// Values of the settings model.api and model.tools. Any other value means "auto".
const (
	apiChat      = "chat"
	apiResponses = "responses"
	toolsNative  = "native"
	toolsText    = "text"
)

// New returns a client for the model that the settings choose, or else for one in a local Ollama. With an error, the
// client still holds as much of the endpoint as was found.
func New(ctx context.Context, settings config.Settings) (*Client, error) {
	endpoint, err := findEndpoint(ctx, settings)
	client := &Client{Endpoint: endpoint, Model: settings.Model, Backoff: defaultBackoff, Stall: defaultStall}
	if client.Temperature == nil && endpoint.BaseURL == ollamaURL()+"/v1" {
		client.Temperature = new(ollamaTemperature)
	}
	return client, err
}

func findEndpoint(ctx context.Context, settings config.Settings) (config.Endpoint, error) {
	endpoint, err := settings.Endpoint()
	if err == nil && endpoint.BaseURL == "" {
		endpoint, err = findOllama(ctx, endpoint.Model)
	}
	if err != nil {
		return endpoint, err
	}
	// The command's key is for the endpoint in the settings, and must not go to one that a variable has chosen.
	isFromSettings := endpoint.BaseURL == strings.TrimRight(settings.Model.BaseURL, "/")
	if endpoint.Key == "" && len(settings.Model.KeyCommand) > 0 && isFromSettings {
		endpoint.KeyName = "model.key_command"
		endpoint.Key, err = runKeyCommand(ctx, settings.Model.KeyCommand)
	}
	return endpoint, err
}

// runKeyCommand returns the first line that a command, such as a password manager, prints.
func runKeyCommand(ctx context.Context, argv []string) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, keyCommandTimeout)
	defer cancel()
	cmd := exec.CommandContext(ctx, argv[0], argv[1:]...)
	cmd.Dir = "/" // not the project, whose files must have no say in what runs
	out, err := cmd.Output()
	firstLine, _, _ := strings.Cut(string(out), "\n")
	key := strings.TrimSpace(firstLine)
	if err == nil && key == "" {
		err = errors.New("it printed nothing")
	}
	if err != nil {
		return "", config.Setupf("model.key_command gave no key (%v): run it yourself to see why", err)
	}
	return key, nil
}

// Complete calls the model, and retries with exponential backoff after a temporary failure. If the request is too
// large for the model, the error is an *Overflow.
func (c *Client) Complete(ctx context.Context, req Request) (Reply, error) {
	if req.Progress == nil {
		req.Progress = func(string) {}
	}
	for try := 1; ; try++ {
		reply, err := c.completeOnce(ctx, req)
		if ctx.Err() != nil {
			return Reply{}, context.Cause(ctx)
		}
		f, isFailure := errors.AsType[*failure](err)
		switch {
		case !isFailure:
			return reply, err
		case c.mayFallBackToTextTools(req) && f.refusesTools():
			if !req.ToolsAreOptional {
				req.Progress("the model cannot call tools, so it will spell its calls out")
			}
			c.Tools = toolsText
		case f.isOverflow():
			return Reply{}, &Overflow{Text: c.explain(f).Error()}
		default:
			if err := c.waitToRetry(ctx, req, f, try); err != nil {
				return Reply{}, err
			}
		}
	}
}

func (c *Client) mayFallBackToTextTools(req Request) bool {
	return len(req.Tools) > 0 && c.Tools != toolsText && c.Tools != toolsNative
}

// waitToRetry waits after a try has failed. It returns an error instead if there is to be no further try.
func (c *Client) waitToRetry(ctx context.Context, req Request, f *failure, try int) error {
	backoff := c.Backoff << (try - 1)
	jitter := rand.N(backoff/2 + 1)
	wait := max(f.retryAfter, backoff+jitter)
	if !f.isTemporary() || try >= maxTries || wait > maxBackoff {
		return c.explain(f)
	}
	req.Progress(fmt.Sprintf("%v; trying again in %s", c.explain(f), wait.Round(100*time.Millisecond)))
	select {
	case <-time.After(wait):
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

// completeOnce sends a request once, by the API and with the form of tools that suit the model.
func (c *Client) completeOnce(ctx context.Context, req Request) (Reply, error) {
	send := c.chat
	if c.usesResponsesAPI() {
		send = c.responses
	}
	if c.Tools == toolsText && req.ToolsAreOptional {
		req.Tools = nil
	}
	usesTextTools := c.Tools == toolsText && len(req.Tools) > 0
	sent := req
	if usesTextTools {
		sent = withTextTools(req)
	}
	reply, err := send(ctx, sent)
	if usesTextTools {
		extractTextCalls(&reply.Message, len(req.Messages))
	}
	reply.Usage.Cost = c.cost(reply.Usage)
	return reply, err
}

func (c *Client) usesResponsesAPI() bool {
	switch c.API {
	case apiResponses:
		return true
	case apiChat:
		return false
	default:
		return c.servesOpenAI() // OpenAI's newest models take tools only through the Responses API
	}
}

// servesOpenAI reports whether the models at the endpoint are OpenAI's own.
func (c *Client) servesOpenAI() bool {
	host := c.Endpoint.Host()
	return host == "api.openai.com" || strings.HasSuffix(host, ".openai.azure.com")
}

// cost returns the price of the tokens, by the prices in the settings.
func (c *Client) cost(usage record.Usage) float64 {
	const tokensPerPrice = 1e6
	uncached := float64(usage.Input-usage.Cached) * c.PriceInput
	cached := float64(usage.Cached) * cmp.Or(c.PriceCached, c.PriceInput)
	output := float64(usage.Output) * c.PriceOutput
	return (uncached + cached + output) / tokensPerPrice
}

// Probe checks that the endpoint answers and accepts the key, at no cost in tokens.
func (c *Client) Probe(ctx context.Context) error {
	client := c.openAIClient(&transport{onActivity: func() {}})
	_, err := client.ListModels(ctx)
	// Anthropic, and OpenAI for a restricted key, refuse to list models for a key that is good for chat. So try a chat
	// with no messages: no server answers it, but its error shows whether the key was accepted.
	if f, ok := errors.AsType[*failure](err); ok && f.refusesKey() {
		empty := openai.ChatCompletionRequest{Model: c.Endpoint.Model, Messages: []openai.ChatCompletionMessage{}}
		_, err = client.CreateChatCompletion(ctx, empty)
	}
	f, ok := errors.AsType[*failure](err)
	if ok && (f.unreachable || f.status == noStatus || f.refusesKey()) {
		return c.explain(f)
	}
	// Not every server lists its models, and any other error shows that it is there.
	return nil
}
