package model

// This file joins the chunks of a streamed chat completion into a reply. It has types of its own for them, because
// providers add fields that go-openai does not know.

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"strings"

	"vouch/runtime/record"
)

// Keys in a message's Echo. Each is also the name of the field in a request.
const (
	echoReasoningContent = "reasoning_content" // DeepSeek
	echoReasoningDetails = "reasoning_details" // OpenRouter
)

// A chatChunk is one event of a chat completion, in all the forms that providers send.
type chatChunk struct {
	Choices []struct {
		FinishReason string `json:"finish_reason"`
		Delta        chatDelta
	}
	Fingerprint string `json:"system_fingerprint"`
	Usage       *chatUsage
	Groq        struct{ Usage *chatUsage } `json:"x_groq"`
	Error       any
}

// A chatDelta is the next piece of a message.
type chatDelta struct {
	Content          content
	Refusal          string
	Reasoning        string
	ReasoningContent *string          `json:"reasoning_content"`
	ReasoningDetails []map[string]any `json:"reasoning_details"`
	ToolCalls        []callDelta      `json:"tool_calls"`
}

// A callDelta is the next piece of a tool call.
type callDelta struct {
	Index    *int
	ID       string
	Function struct{ Name, Arguments string }
	Extra    json.RawMessage `json:"extra_content"` // Gemini's signature of its reasoning
}

type chatUsage struct {
	Input   int `json:"prompt_tokens"`
	Output  int `json:"completion_tokens"`
	Details struct {
		Cached int `json:"cached_tokens"`
	} `json:"prompt_tokens_details"`
}

// content is decoded from a string, or from Mistral's list of parts.
type content struct {
	text     string
	thinking string
}

func (c *content) UnmarshalJSON(data []byte) error {
	if data[0] != '[' {
		return json.Unmarshal(data, &c.text)
	}
	var parts []struct {
		Text     string
		Thinking content
	}
	err := json.Unmarshal(data, &parts)
	for _, part := range parts {
		c.text += part.Text
		c.thinking += part.Thinking.text
	}
	return err
}

// A chatDecoder is the streamDecoder for chat completions.
type chatDecoder struct {
	text                strings.Builder
	reasoning           strings.Builder
	reasoningDetails    []map[string]any
	hasReasoningContent bool // the reasoning came in the field reasoning_content, and must go back in it
	calls               []*partialCall
	finishReason        string
	isOllama            bool
	usage               record.Usage
}

// A partialCall is a tool call whose arguments are still arriving.
type partialCall struct {
	record.Call
	index     *int
	arguments strings.Builder
}

func (d *chatDecoder) add(data []byte) error {
	var chunk chatChunk
	if err := json.Unmarshal(data, &chunk); err != nil {
		return unreadableChunk(err)
	}
	if usage := cmp.Or(chunk.Usage, chunk.Groq.Usage); usage != nil {
		d.usage = record.Usage{Input: usage.Input, Output: usage.Output, Cached: usage.Details.Cached}
	}
	if chunk.Fingerprint == "fp_ollama" {
		d.isOllama = true
	}
	for _, choice := range chunk.Choices {
		d.addDelta(choice.Delta)
		if choice.FinishReason != "" {
			d.finishReason = choice.FinishReason
		}
	}
	if chunk.Error != nil {
		return midStreamFailure(data)
	}
	switch d.finishReason {
	case "error", "insufficient_system_resource": // the second is DeepSeek's
		return midStreamFailure(data)
	case "content_filter":
		return &failure{status: http.StatusBadRequest, message: "the provider's content filter stopped the reply"}
	}
	return nil
}

func (d *chatDecoder) addDelta(delta chatDelta) {
	d.text.WriteString(delta.Content.text + delta.Refusal)

	reasoningContent := ""
	if delta.ReasoningContent != nil {
		reasoningContent = *delta.ReasoningContent
		d.hasReasoningContent = true
	}
	detailsText := ""
	for _, detail := range delta.ReasoningDetails {
		detailsText += d.addReasoningDetail(detail)
	}
	// Some providers send the same reasoning in several of these fields, so only one of them is taken.
	d.reasoning.WriteString(cmp.Or(reasoningContent, delta.Reasoning, detailsText))
	d.reasoning.WriteString(delta.Content.thinking)

	for _, call := range delta.ToolCalls {
		d.addCall(call)
	}
}

// addReasoningDetail adds one piece of OpenRouter's reasoning_details to the block that it belongs to, and returns the
// text in it. Texts are concatenated. Any other field takes its latest value.
func (d *chatDecoder) addReasoningDetail(detail map[string]any) (text string) {
	if !d.continuesLastBlock(detail) {
		d.reasoningDetails = append(d.reasoningDetails, map[string]any{})
	}
	block := d.reasoningDetails[len(d.reasoningDetails)-1]
	for key, value := range detail {
		piece, isString := value.(string)
		if isString && (key == "text" || key == "summary") {
			before, _ := block[key].(string)
			block[key] = before + piece
			text += piece
		} else if value != nil && value != "" {
			block[key] = value
		}
	}
	return text
}

// continuesLastBlock reports whether a detail has the type and index of the last block. An encrypted detail is always
// a block by itself.
func (d *chatDecoder) continuesLastBlock(detail map[string]any) bool {
	if len(d.reasoningDetails) == 0 || detail["type"] == "reasoning.encrypted" {
		return false
	}
	last := d.reasoningDetails[len(d.reasoningDetails)-1]
	// They are compared as text, because == panics on a JSON array or object.
	return fmt.Sprint(last["type"], last["index"]) == fmt.Sprint(detail["type"], detail["index"])
}

// addCall adds a piece to its tool call. Depending on the provider, indexes may be missing or not start at 0, and ids
// may be empty or be repeated on each piece.
func (d *chatDecoder) addCall(delta callDelta) {
	call := d.latestCall(delta.Index)
	if call == nil || delta.beginsCallAfter(call) {
		call = &partialCall{index: delta.Index}
		d.calls = append(d.calls, call)
	}
	call.ID = cmp.Or(call.ID, delta.ID)
	call.Name = cmp.Or(call.Name, delta.Function.Name)
	call.arguments.WriteString(delta.Function.Arguments)
	if delta.Extra != nil {
		call.Echo = delta.Extra
	}
}

// latestCall returns the latest call with an index, or the latest of all if index is nil. It returns nil for none.
func (d *chatDecoder) latestCall(index *int) *partialCall {
	var latest *partialCall
	for _, call := range d.calls {
		if index == nil || (call.index != nil && *call.index == *index) {
			latest = call
		}
	}
	return latest
}

// beginsCallAfter reports whether the piece begins a new call, although its index does not set it apart from previous.
func (delta callDelta) beginsCallAfter(previous *partialCall) bool {
	if delta.Function.Name == "" {
		return false
	}
	hasNewID := delta.ID != "" && delta.ID != previous.ID
	return delta.Index == nil || hasNewID
}

// isComplete accepts either sign of the end, since some providers send only one.
func (d *chatDecoder) isComplete(sawDone bool) bool {
	return sawDone || d.finishReason != ""
}

func (d *chatDecoder) size() int {
	n := d.text.Len() + d.reasoning.Len()
	for _, call := range d.calls {
		n += call.arguments.Len()
	}
	return n
}

// reply returns what has been decoded, as the message that follows history.
func (d *chatDecoder) reply(history []record.Message) Reply {
	thought, text := splitThinkTag(d.text.String())
	message := record.Message{
		Role:      record.Assistant,
		Text:      text,
		Reasoning: d.reasoning.String() + thought,
		Calls:     d.callsWithUniqueIDs(history),
		Cut:       d.finishReason == "length",
		Echo:      map[string]json.RawMessage{},
	}
	// These came from JSON, so marshalling them cannot fail.
	if d.reasoningDetails != nil {
		message.Echo[echoReasoningDetails], _ = json.Marshal(d.reasoningDetails)
	}
	if d.hasReasoningContent {
		message.Echo[echoReasoningContent], _ = json.Marshal(d.reasoning.String())
	}
	return Reply{Message: message, Usage: d.usage}
}

// splitThinkTag separates the reasoning that some models put in a leading <think> element from the text after it.
func splitThinkTag(content string) (thought, text string) {
	rest, ok := strings.CutPrefix(strings.TrimSpace(content), "<think>")
	if !ok {
		return "", content
	}
	thought, text, _ = strings.Cut(rest, "</think>")
	return thought, strings.TrimLeft(text, "\r\n")
}

// callsWithUniqueIDs returns the tool calls. One whose id is empty, or is already in use, gets a new id.
func (d *chatDecoder) callsWithUniqueIDs(history []record.Message) []record.Call {
	taken := map[string]bool{"": true}
	for _, earlier := range history {
		for _, call := range earlier.Calls {
			taken[call.ID] = true
		}
	}
	var calls []record.Call
	for _, partial := range d.calls {
		call := partial.Call
		call.Arguments = partial.arguments.String()
		for n := len(taken); taken[call.ID]; n++ {
			call.ID = fmt.Sprintf("call%05d", n) // Mistral demands nine letters and digits
		}
		taken[call.ID] = true
		calls = append(calls, call)
	}
	return calls
}
