package model

import (
	_ "embed"
	"encoding/json"
	"fmt"
	"regexp"
	"strings"

	"vouch/runtime/record"
)

//go:embed texttools.md
var textToolsPrompt string

// refusesTools matches how Ollama, llama.cpp, vLLM and OpenRouter say that a model cannot be given tools.
var refusesTools = regexp.MustCompile(`does not support tools|requires --jinja|--enable-auto-tool-choice|support tool use`)

// asText returns a request in which the tools, their calls and their results are all prose.
func asText(req Request) Request {
	text := Request{System: req.System + "\n\n" + textToolsPrompt, Progress: req.Progress}
	for _, tool := range req.Tools {
		schema, _ := json.Marshal(tool.Schema) // the request would report one that cannot be
		text.System += fmt.Sprintf("- %s: %s Arguments: %s\n", tool.Name, tool.Description, schema)
	}
	for _, m := range req.Messages {
		plain := record.Message{Role: m.Role, Text: m.Text}
		for _, call := range m.Calls {
			plain.Text += fmt.Sprintf("\n```tool\n{\"name\": %q, \"arguments\": %s}\n```", call.Name, call.Arguments)
		}
		if m.Role == record.Tool {
			plain = record.Message{Role: record.User, Text: "The tool's result:\n" + m.Text}
		}
		// Many chat templates demand that the roles alternate.
		if n := len(text.Messages) - 1; n >= 0 && text.Messages[n].Role == plain.Role {
			text.Messages[n].Text += "\n\n" + plain.Text
		} else {
			text.Messages = append(text.Messages, plain)
		}
	}
	return text
}

// Models that were trained on a tag of their own fall back into it, and small ones leave out the fence.
var callOpening = regexp.MustCompile("(?m)^[ \t]*```tool\\s*|<tool_call>\\s*|(?m:^[ \t]*(?:```(?:json)?\\s*)?)(\\{\\s*\"name\":\\s*\"[\\w-]+\",\\s*\"arguments\")")

// takeCalls moves the calls that m spells out into its Calls.
func takeCalls(m *record.Message, history int) {
	for rest := m.Text; ; {
		at := callOpening.FindStringSubmatchIndex(rest)
		if at == nil {
			return
		} else if len(m.Calls) == 0 {
			m.Text = strings.TrimSpace(rest[:at[0]])
		}
		if rest = rest[max(at[2], 0):]; at[2] < 0 {
			rest = rest[at[1]:]
		}
		var call struct {
			Name      string
			Arguments json.RawMessage
		}
		id := fmt.Sprintf("t%05d%03d", history, len(m.Calls))
		decoder := json.NewDecoder(strings.NewReader(rest))
		if decoder.Decode(&call) != nil {
			// The turn tells the model what is wrong with it.
			m.Calls = append(m.Calls, record.Call{ID: id, Name: "(a call that is not JSON)", Arguments: "{}"})
			return
		}
		m.Calls, rest = append(m.Calls, record.Call{ID: id, Name: call.Name, Arguments: string(call.Arguments)}), rest[decoder.InputOffset():]
	}
}
