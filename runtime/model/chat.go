package model

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"time"

	"github.com/sashabaranov/go-openai"

	"vouch/runtime/record"
)

// chat makes one try at a request, through chat completions.
func (c *Client) chat(ctx context.Context, req Request) (Reply, error) {
	var d decoder
	if err := c.stream(ctx, req, &d); err != nil {
		return Reply{}, err
	}
	return d.reply(req.Messages), nil
}

// stream feeds the provider's chunks to d, and fails unless they all came.
func (c *Client) stream(ctx context.Context, req Request, d *decoder) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	stall := time.AfterFunc(c.Stall, func() { cancel(fmt.Errorf("nothing came for %s", c.Stall)) })
	defer stall.Stop()
	t := &transport{
		alive:   func() { stall.Reset(c.Stall) },
		rewrite: func(body []byte) ([]byte, error) { return c.completeBody(body, req.Messages) },
	}
	cfg := openai.DefaultConfig(c.Endpoint.Key)
	cfg.BaseURL, cfg.HTTPClient = c.Endpoint.BaseURL, t
	stream, err := openai.NewClientWithConfig(cfg).CreateChatCompletionStream(ctx, c.chatRequest(req))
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
		case errors.Is(err, io.EOF) && (t.done || d.finish != ""):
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

func (c *Client) chatRequest(req Request) openai.ChatCompletionRequest {
	out := openai.ChatCompletionRequest{
		Model: c.Endpoint.Model, StreamOptions: &openai.StreamOptions{IncludeUsage: true},
		Messages: []openai.ChatCompletionMessage{{Role: openai.ChatMessageRoleSystem, Content: req.System}},
	}
	for _, m := range req.Messages {
		message := openai.ChatCompletionMessage{Role: m.Role, Content: m.Text, ToolCallID: m.CallID}
		for _, call := range m.Calls {
			// Some servers refuse a history with arguments that they cannot parse.
			if !json.Valid([]byte(call.Arguments)) || call.Arguments == "null" {
				call.Arguments = "{}"
			}
			message.ToolCalls = append(message.ToolCalls, openai.ToolCall{
				ID: call.ID, Type: openai.ToolTypeFunction, Function: openai.FunctionCall{Name: call.Name, Arguments: call.Arguments},
			})
		}
		out.Messages = append(out.Messages, message)
	}
	for _, tool := range req.Tools {
		out.Tools = append(out.Tools, openai.Tool{
			Type: openai.ToolTypeFunction, Function: &openai.FunctionDefinition{Name: tool.Name, Description: tool.Description, Parameters: tool.Schema},
		})
	}
	return out
}

// completeBody adds what the library leaves out of a request: a temperature of
// 0, empty contents, and the reasoning data that a provider wants back.
func (c *Client) completeBody(body []byte, messages []record.Message) ([]byte, error) {
	var request map[string]any
	if err := json.Unmarshal(body, &request); err != nil {
		return nil, err
	}
	if c.Temperature != nil {
		request["temperature"] = *c.Temperature
	}
	// OpenAI's reasoning models refuse the old name, and many other servers ignore the new.
	if c.MaxTokens > 0 && c.Endpoint.Host() == "api.openai.com" {
		request["max_completion_tokens"] = c.MaxTokens
	} else if c.MaxTokens > 0 {
		request["max_tokens"] = c.MaxTokens
	}
	for i, sent := range request["messages"].([]any)[1:] {
		fields, m := sent.(map[string]any), messages[i]
		if len(m.Calls) == 0 {
			fields["content"] = m.Text
		}
		for name, value := range m.Echo {
			fields[name] = value
		}
		for j, call := range m.Calls {
			if call.Echo != nil {
				fields["tool_calls"].([]any)[j].(map[string]any)["extra_content"] = call.Echo
			}
		}
	}
	return json.Marshal(request)
}
