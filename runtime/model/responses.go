package model

// This file speaks OpenAI's Responses API.
//
// In that API a conversation is a list of items: messages, reasoning, calls and their results. vouch has the provider
// store nothing, so it keeps the items of each reply, with their encrypted reasoning, and sends them back as they came.

import (
	"context"
	"encoding/json"
	"slices"

	"github.com/sashabaranov/go-openai"

	"vouch/runtime/record"
)

// echoItems is the key, in a message's Echo, of the items that the message came as.
const echoItems = "items"

// responses sends a request once, through the Responses API.
func (c *Client) responses(ctx context.Context, req Request) (Reply, error) {
	var decoder responsesDecoder
	err := c.receive(ctx, streamRequest{
		open: func(ctx context.Context, client *openai.Client) (chunkStream, error) {
			return client.CreateResponseStream(ctx, c.responsesRequest(req))
		},
		decoder:  &decoder,
		progress: req.Progress,
	})
	return decoder.reply(), err
}

func (c *Client) responsesRequest(req Request) openai.CreateResponseRequest {
	var input []any
	for _, m := range req.Messages {
		input = append(input, responseItems(m)...)
	}
	request := openai.CreateResponseRequest{
		Model:           c.Endpoint.Model,
		Instructions:    req.System,
		Input:           input,
		MaxOutputTokens: c.MaxTokens,
		Store:           new(false),
		Include:         []openai.ResponseInclude{"reasoning.encrypted_content"},
	}
	if c.Temperature != nil {
		request.Temperature = new(float32(*c.Temperature))
	}
	var tools []any
	for _, tool := range req.Tools {
		tools = append(tools, map[string]any{
			"type":        "function",
			"name":        tool.Name,
			"description": tool.Description,
			"parameters":  tool.Schema,
			"strict":      false, // true, this API's default, would make every optional argument required
		})
	}
	if tools != nil {
		request.ExtraBody = map[string]any{"tools": tools}
	}
	return request
}

// responseItems returns the items that stand for one message in a request.
func responseItems(m record.Message) []any {
	var received []json.RawMessage
	_ = json.Unmarshal(m.Echo[echoItems], &received) // a message that did not come from this API has none

	var items []any
	switch {
	case received != nil:
		for _, item := range received {
			items = append(items, item)
		}
	case m.Role == record.Tool:
		output := openai.ResponseFunctionCallOutput{Type: "function_call_output", CallID: m.CallID, Output: m.Text}
		items = append(items, output)
	default:
		items = append(items, openai.ResponseInputMessage{Role: m.Role, Content: m.Text})
		for _, call := range m.Calls {
			items = append(items, map[string]string{
				"type":      "function_call",
				"call_id":   call.ID,
				"name":      call.Name,
				"arguments": call.Arguments,
			})
		}
	}
	return items
}

// A responsesDecoder is the streamDecoder for the Responses API. It takes each item when that is done, and not piece by
// piece, because only then does the item have all of its reasoning.
type responsesDecoder struct {
	message record.Message
	usage   record.Usage
	items   []json.RawMessage
	written int // the bytes in the pieces so far
	ended   bool
}

func (d *responsesDecoder) size() int { return d.written }

// isComplete ignores sawDone. This API has no [DONE], but an event that ends the response.
func (d *responsesDecoder) isComplete(bool) bool { return d.ended }

func (d *responsesDecoder) add(data []byte) error {
	var event struct {
		Type     string
		Delta    any
		Item     json.RawMessage
		Response json.RawMessage
	}
	if err := json.Unmarshal(data, &event); err != nil {
		return unreadableChunk(err)
	}
	if text, ok := event.Delta.(string); ok {
		d.written += len(text)
	}
	switch event.Type {
	case "response.output_item.done":
		return d.addItem(event.Item)
	case "response.completed":
		return d.end(event.Response)
	case "response.incomplete":
		d.message.Cut = true
		return d.end(event.Response)
	case "response.failed", "error":
		return midStreamFailure(event.Response, data)
	}
	return nil
}

func (d *responsesDecoder) addItem(data json.RawMessage) error {
	type part struct{ Text, Refusal string }
	var item struct {
		Type    string
		Summary []part
		Content []part

		// For a function call.
		CallID    string `json:"call_id"`
		Name      string
		Arguments string
	}
	if err := json.Unmarshal(data, &item); err != nil {
		return unreadableChunk(err)
	}
	d.items = append(d.items, data)
	for _, part := range slices.Concat(item.Summary, item.Content) {
		if item.Type == "message" {
			d.message.Text += part.Text + part.Refusal
		} else {
			d.message.Reasoning += part.Text
		}
	}
	if item.Type == "function_call" {
		call := record.Call{ID: item.CallID, Name: item.Name, Arguments: item.Arguments}
		d.message.Calls = append(d.message.Calls, call)
	}
	return nil
}

// end takes the usage from the response object of a stream's last event.
func (d *responsesDecoder) end(data json.RawMessage) error {
	var response struct {
		Usage struct {
			Input   int `json:"input_tokens"`
			Output  int `json:"output_tokens"`
			Details struct {
				Cached int `json:"cached_tokens"`
			} `json:"input_tokens_details"`
		}
	}
	if err := json.Unmarshal(data, &response); err != nil {
		return unreadableChunk(err)
	}
	usage := response.Usage
	d.usage = record.Usage{Input: usage.Input, Output: usage.Output, Cached: usage.Details.Cached}
	d.ended = true
	return nil
}

func (d *responsesDecoder) reply() Reply {
	message := d.message
	message.Role = record.Assistant
	if d.items != nil {
		items, _ := json.Marshal(d.items) // they came as JSON, so this cannot fail
		message.Echo = map[string]json.RawMessage{echoItems: items}
	}
	return Reply{Message: message, Usage: d.usage}
}
