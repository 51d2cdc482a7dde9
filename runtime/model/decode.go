package model

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"strings"

	"vouch/runtime/record"
)

// chunk is one event of a chat completion, in all the forms that providers send.
type chunk struct {
	Choices []struct {
		FinishReason string `json:"finish_reason"`
		Delta        struct {
			Content          content
			Refusal          string
			Reasoning        string
			ReasoningContent *string          `json:"reasoning_content"`
			ReasoningDetails []map[string]any `json:"reasoning_details"`
			ToolCalls        []callDelta      `json:"tool_calls"`
		}
	}
	Fingerprint string `json:"system_fingerprint"`
	Usage       *usage
	Groq        struct{ Usage *usage } `json:"x_groq"`
	Error       any
}

type callDelta struct {
	Index    *int
	ID       string
	Function struct{ Name, Arguments string }
	Extra    json.RawMessage `json:"extra_content"`
}

type usage struct {
	Input   int `json:"prompt_tokens"`
	Output  int `json:"completion_tokens"`
	Details struct {
		Cached int `json:"cached_tokens"`
	} `json:"prompt_tokens_details"`
}

// content is a string, or Mistral's list of parts.
type content struct{ text, thinking string }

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
		c.text, c.thinking = c.text+part.Text, c.thinking+part.Thinking.text
	}
	return err
}

// A decoder joins chunks into a reply.
type decoder struct {
	text, reasoning strings.Builder
	calls           []*partialCall
	details         []map[string]any // OpenRouter's reasoning_details
	echoReasoning   bool             // it came as reasoning_content, which DeepSeek wants back
	finish          string
	isOllama        bool
	usage           record.Usage
}

type partialCall struct {
	record.Call
	index     *int
	arguments strings.Builder
}

func (d *decoder) add(data []byte) error {
	var c chunk
	if err := json.Unmarshal(data, &c); err != nil {
		return &failure{message: "a part of the reply cannot be read: " + err.Error()}
	}
	if u := cmp.Or(c.Usage, c.Groq.Usage); u != nil {
		d.usage = record.Usage{Input: u.Input, Output: u.Output, Cached: u.Details.Cached}
	}
	d.isOllama = d.isOllama || c.Fingerprint == "fp_ollama"
	for _, choice := range c.Choices {
		delta, detailed := choice.Delta, ""
		for _, detail := range delta.ReasoningDetails {
			detailed += d.addDetail(detail)
		}
		d.text.WriteString(delta.Content.text + delta.Refusal)
		d.reasoning.WriteString(cmp.Or(*cmp.Or(delta.ReasoningContent, new("")), delta.Reasoning, detailed) + delta.Content.thinking)
		d.echoReasoning = d.echoReasoning || delta.ReasoningContent != nil
		for _, call := range delta.ToolCalls {
			d.addCall(call)
		}
		d.finish = cmp.Or(choice.FinishReason, d.finish)
	}
	switch {
	case c.Error != nil, d.finish == "error", d.finish == "insufficient_system_resource": // DeepSeek's
		return cmp.Or(parseFailure(data), &failure{message: "the provider reported an error in mid-reply"})
	case d.finish == "content_filter":
		return &failure{status: http.StatusBadRequest, message: "the provider's content filter stopped the reply"}
	}
	return nil
}

// addDetail joins the pieces of one block of reasoning, and returns the new text.
func (d *decoder) addDetail(detail map[string]any) (text string) {
	n := len(d.details)
	continues := n > 0 && detail["type"] != "reasoning.encrypted" &&
		fmt.Sprint(d.details[n-1]["type"], d.details[n-1]["index"]) == fmt.Sprint(detail["type"], detail["index"])
	if !continues {
		d.details = append(d.details, map[string]any{})
	}
	block := d.details[len(d.details)-1]
	for key, value := range detail {
		if piece, ok := value.(string); ok && (key == "text" || key == "summary") {
			before, _ := block[key].(string)
			block[key], text = before+piece, text+piece
		} else if value != nil && value != "" {
			block[key] = value
		}
	}
	return text
}

// addCall copes with indexes that are missing or do not start at 0, and with
// ids that are empty or repeated on each piece.
func (d *decoder) addCall(delta callDelta) {
	var call *partialCall
	for _, known := range d.calls {
		if delta.Index == nil || known.index != nil && *known.index == *delta.Index {
			call = known
		}
	}
	if named := delta.Function.Name != ""; call == nil || named && (delta.Index == nil || delta.ID != "" && delta.ID != call.ID) {
		call = &partialCall{index: delta.Index}
		d.calls = append(d.calls, call)
	}
	call.ID, call.Name = cmp.Or(call.ID, delta.ID), cmp.Or(call.Name, delta.Function.Name)
	call.arguments.WriteString(delta.Function.Arguments)
	if delta.Extra != nil {
		call.Echo = delta.Extra
	}
}

func (d *decoder) whole(sawDone bool) bool { return sawDone || d.finish != "" }

func (d *decoder) size() int {
	n := d.text.Len() + d.reasoning.Len()
	for _, call := range d.calls {
		n += call.arguments.Len()
	}
	return n
}

// reply returns the message, with an id for each call that no call in history has.
func (d *decoder) reply(history []record.Message) Reply {
	m := record.Message{Role: record.Assistant, Reasoning: d.reasoning.String(), Cut: d.finish == "length"}
	m.Text = d.text.String()
	if thought, ok := strings.CutPrefix(strings.TrimSpace(m.Text), "<think>"); ok {
		thought, m.Text, _ = strings.Cut(thought, "</think>")
		m.Reasoning, m.Text = m.Reasoning+thought, strings.TrimLeft(m.Text, "\r\n")
	}
	used := map[string]bool{"": true}
	for _, earlier := range history {
		for _, call := range earlier.Calls {
			used[call.ID] = true
		}
	}
	for _, partial := range d.calls {
		call := partial.Call
		for n := len(used); used[call.ID]; n++ {
			call.ID = fmt.Sprintf("call%05d", n) // Mistral takes nine letters and digits
		}
		call.Arguments, used[call.ID] = partial.arguments.String(), true
		m.Calls = append(m.Calls, call)
	}
	m.Echo = map[string]json.RawMessage{}
	if d.details != nil {
		m.Echo["reasoning_details"], _ = json.Marshal(d.details) // it came from JSON
	}
	if d.echoReasoning {
		m.Echo["reasoning_content"], _ = json.Marshal(d.reasoning.String())
	}
	return Reply{m, d.usage}
}
