package model

import (
	"cmp"
	"context"
	"encoding/json"

	"github.com/sashabaranov/go-openai"

	"vouch/runtime/record"
)

// echoItems is the key in a message's Echo of the Responses API's own items.
const echoItems = "items"

// responses makes one try at a request, through the Responses API. Nothing is
// stored at the provider, so each reply's items, with their encrypted
// reasoning, go back as they came.
func (c *Client) responses(ctx context.Context, req Request) (Reply, error) {
	request := openai.CreateResponseRequest{
		Model: c.Endpoint.Model, Instructions: req.System, Input: responseItems(req.Messages), MaxOutputTokens: c.MaxTokens,
		Store: new(false), Include: []openai.ResponseInclude{"reasoning.encrypted_content"},
	}
	if c.Temperature != nil {
		request.Temperature = new(float32(*c.Temperature))
	}
	var tools []any
	for _, tool := range req.Tools {
		// Strict, the default here, would make every optional argument required.
		tools = append(tools, map[string]any{"type": "function", "name": tool.Name, "description": tool.Description, "parameters": tool.Schema, "strict": false})
	}
	if tools != nil {
		request.ExtraBody = map[string]any{"tools": tools}
	}
	d := &responseDecoder{Reply: Reply{Message: record.Message{Role: record.Assistant}}}
	err := c.receive(ctx, req, nil, d, func(ctx context.Context, client *openai.Client) (chunks, error) {
		return client.CreateResponseStream(ctx, request)
	})
	if items, _ := json.Marshal(d.items); d.items != nil { // they came as JSON
		d.Message.Echo = map[string]json.RawMessage{echoItems: items}
	}
	return d.Reply, err
}

func responseItems(messages []record.Message) (items []any) {
	for _, m := range messages {
		var own []json.RawMessage
		switch _ = json.Unmarshal(m.Echo[echoItems], &own); { // a message from another API has none
		case own != nil:
			for _, item := range own {
				items = append(items, item)
			}
		case m.Role == record.Tool:
			items = append(items, openai.ResponseFunctionCallOutput{Type: "function_call_output", CallID: m.CallID, Output: m.Text})
		default:
			items = append(items, openai.ResponseInputMessage{Role: m.Role, Content: m.Text})
			for _, call := range m.Calls {
				items = append(items, map[string]string{"type": "function_call", "call_id": call.ID, "name": call.Name, "arguments": call.Arguments})
			}
		}
	}
	return items
}

// A responseDecoder takes each item once it is done: only then is its reasoning whole.
type responseDecoder struct {
	Reply
	items   []json.RawMessage
	written int
	ended   bool
}

func (d *responseDecoder) size() int { return d.written }

// This API has no [DONE]: a stream is whole if it says that the response is.
func (d *responseDecoder) whole(bool) bool { return d.ended }

func (d *responseDecoder) add(data []byte) error {
	var e struct {
		Type     string
		Delta    any
		Item     json.RawMessage
		Response json.RawMessage
	}
	var item struct {
		Type, Name, Arguments string
		CallID                string `json:"call_id"`
		Content, Summary      []struct{ Text, Refusal string }
	}
	var response struct {
		Usage struct {
			Input   int `json:"input_tokens"`
			Output  int `json:"output_tokens"`
			Details struct {
				Cached int `json:"cached_tokens"`
			} `json:"input_tokens_details"`
		}
	}
	err := json.Unmarshal(data, &e)
	switch e.Type {
	case "response.output_item.done":
		err, d.items = json.Unmarshal(e.Item, &item), append(d.items, e.Item)
		for _, part := range append(item.Summary, item.Content...) {
			if item.Type == "message" {
				d.Message.Text += part.Text + part.Refusal
			} else {
				d.Message.Reasoning += part.Text
			}
		}
		if item.Type == "function_call" {
			d.Message.Calls = append(d.Message.Calls, record.Call{ID: item.CallID, Name: item.Name, Arguments: item.Arguments})
		}
	case "response.completed", "response.incomplete":
		err, d.ended, d.Message.Cut = json.Unmarshal(e.Response, &response), true, e.Type == "response.incomplete"
		d.Usage = record.Usage{Input: response.Usage.Input, Output: response.Usage.Output, Cached: response.Usage.Details.Cached}
	case "response.failed", "error":
		return cmp.Or(parseFailure(e.Response), parseFailure(data), &failure{message: "the provider reported an error in mid-reply"})
	}
	if text, ok := e.Delta.(string); ok {
		d.written += len(text)
	}
	if err != nil {
		return &failure{message: "a part of the reply cannot be read: " + err.Error()}
	}
	return nil
}
