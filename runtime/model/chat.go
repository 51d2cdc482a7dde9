package model

// This file builds requests for the chat completions API.

import (
	"context"
	"encoding/json"
	"slices"
	"strings"

	"github.com/sashabaranov/go-openai"

	"vouch/runtime/record"
)

// chat sends a request once, through chat completions.
func (c *Client) chat(ctx context.Context, req Request) (Reply, error) {
	var decoder chatDecoder
	if err := c.streamChat(ctx, req, &decoder); err != nil {
		return Reply{}, err
	}
	return decoder.reply(req.Messages), c.checkNotTruncated(ctx, req, &decoder)
}

func (c *Client) streamChat(ctx context.Context, req Request, decoder *chatDecoder) error {
	return c.receive(ctx, streamRequest{
		open: func(ctx context.Context, client *openai.Client) (chunkStream, error) {
			return client.CreateChatCompletionStream(ctx, c.chatRequest(req))
		},
		rewriteBody: func(body []byte) ([]byte, error) { return c.addMissingFields(body, req.Messages) },
		decoder:     decoder,
		progress:    req.Progress,
	})
}

func (c *Client) chatRequest(req Request) openai.ChatCompletionRequest {
	request := openai.ChatCompletionRequest{
		Model:         c.Endpoint.Model,
		StreamOptions: &openai.StreamOptions{IncludeUsage: true},
		Messages:      []openai.ChatCompletionMessage{{Role: openai.ChatMessageRoleSystem, Content: req.System}},
	}
	for _, m := range req.Messages {
		request.Messages = append(request.Messages, chatMessage(m))
	}
	for _, tool := range req.Tools {
		function := &openai.FunctionDefinition{Name: tool.Name, Description: tool.Description, Parameters: tool.Schema}
		request.Tools = append(request.Tools, openai.Tool{Type: openai.ToolTypeFunction, Function: function})
	}
	return request
}

func chatMessage(m record.Message) openai.ChatCompletionMessage {
	message := openai.ChatCompletionMessage{Role: m.Role, Content: m.Text, ToolCallID: m.CallID}
	for _, call := range m.Calls {
		// Some servers refuse a history with arguments that they cannot parse.
		if !json.Valid([]byte(call.Arguments)) || call.Arguments == "null" {
			call.Arguments = "{}"
		}
		message.ToolCalls = append(message.ToolCalls, openai.ToolCall{
			ID:       call.ID,
			Type:     openai.ToolTypeFunction,
			Function: openai.FunctionCall{Name: call.Name, Arguments: call.Arguments},
		})
	}
	return message
}

// addMissingFields adds to the JSON of a request what go-openai leaves out: a temperature of 0, empty contents, and
// the reasoning data that a provider wants back.
func (c *Client) addMissingFields(body []byte, messages []record.Message) ([]byte, error) {
	var request map[string]any
	if err := json.Unmarshal(body, &request); err != nil {
		return nil, err
	}
	if c.Temperature != nil {
		request["temperature"] = *c.Temperature
	}
	if c.MaxTokens > 0 {
		request[c.maxTokensField()] = c.MaxTokens
	}
	// DeepSeek wants reasoning_content on every message that has calls, even one for which its model did not think.
	needsReasoning := slices.ContainsFunc(messages, func(m record.Message) bool {
		return m.Echo[echoReasoningContent] != nil
	})
	encoded := request["messages"].([]any)[1:] // the first is the system prompt
	for i, m := range messages {
		fields := encoded[i].(map[string]any)
		if len(m.Calls) == 0 {
			fields["content"] = m.Text
		} else if needsReasoning {
			fields[echoReasoningContent] = ""
		}
		addEchoFields(fields, m)
	}
	return json.Marshal(request)
}

// maxTokensField returns the name of the limit on a reply. OpenAI's reasoning models refuse the old name, and many
// other servers ignore the new one.
func (c *Client) maxTokensField() string {
	if c.servesOpenAI() || strings.HasSuffix(c.Endpoint.Host(), ".azure.com") {
		return "max_completion_tokens"
	}
	return "max_tokens"
}

// addEchoFields puts the provider's own fields of a message, and of its calls, back into the message's JSON.
func addEchoFields(fields map[string]any, m record.Message) {
	for name, value := range m.Echo {
		if name != echoItems { // those are for the Responses API
			fields[name] = value
		}
	}
	for i, call := range m.Calls {
		if call.Echo != nil {
			callFields := fields["tool_calls"].([]any)[i].(map[string]any)
			callFields["extra_content"] = call.Echo
		}
	}
}
