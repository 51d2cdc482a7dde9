package model

import (
	"context"
	"encoding/json"
	"slices"
	"strings"

	"github.com/sashabaranov/go-openai"

	"vouch/runtime/record"
)

// chat makes one try at a request, through chat completions.
func (c *Client) chat(ctx context.Context, req Request) (Reply, error) {
	var d decoder
	if err := c.stream(ctx, req, &d); err != nil {
		return Reply{}, err
	}
	return d.reply(req.Messages), c.truncated(ctx, req, d.usage, d.isOllama)
}

func (c *Client) stream(ctx context.Context, req Request, d *decoder) error {
	rewrite := func(body []byte) ([]byte, error) { return c.completeBody(body, req.Messages) }
	return c.receive(ctx, req, rewrite, d, func(ctx context.Context, client *openai.Client) (chunks, error) {
		return client.CreateChatCompletionStream(ctx, c.chatRequest(req))
	})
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
	if c.MaxTokens > 0 && (c.servesOpenAI() || strings.HasSuffix(c.Endpoint.Host(), ".azure.com")) {
		request["max_completion_tokens"] = c.MaxTokens
	} else if c.MaxTokens > 0 {
		request["max_tokens"] = c.MaxTokens
	}
	// DeepSeek wants reasoning_content with every call, even where its model did not think.
	thinks := slices.ContainsFunc(messages, func(m record.Message) bool { return m.Echo["reasoning_content"] != nil })
	for i, sent := range request["messages"].([]any)[1:] {
		fields, m := sent.(map[string]any), messages[i]
		if len(m.Calls) == 0 {
			fields["content"] = m.Text
		} else if thinks {
			fields["reasoning_content"] = ""
		}
		for name, value := range m.Echo {
			if name != echoItems {
				fields[name] = value
			}
		}
		for j, call := range m.Calls {
			if call.Echo != nil {
				fields["tool_calls"].([]any)[j].(map[string]any)["extra_content"] = call.Echo
			}
		}
	}
	return json.Marshal(request)
}
