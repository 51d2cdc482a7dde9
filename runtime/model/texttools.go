package model

// This file gives tools to a model whose server has no tool calling. The system prompt describes the tools, the model
// writes each call as JSON in a fenced block, and results go back as the user's messages. Callers of Complete see
// ordinary tool calls either way.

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

// withTextTools returns a request in which the tools, their calls and their results are all text.
func withTextTools(req Request) Request {
	system := req.System + "\n\n" + textToolsPrompt
	for _, tool := range req.Tools {
		schema, _ := json.Marshal(tool.Schema) // a Schema is required to marshal
		system += fmt.Sprintf("- %s: %s Arguments: %s\n", tool.Name, tool.Description, schema)
	}
	var messages []record.Message
	for _, original := range req.Messages {
		m := asTextMessage(original)
		// Many chat templates demand that the roles alternate, so neighbours with the same role are joined.
		if last := len(messages) - 1; last >= 0 && messages[last].Role == m.Role {
			messages[last].Text += "\n\n" + m.Text
		} else {
			messages = append(messages, m)
		}
	}
	return Request{System: system, Messages: messages, Progress: req.Progress}
}

func asTextMessage(m record.Message) record.Message {
	if m.Role == record.Tool {
		return record.Message{Role: record.User, Text: "The tool's result:\n" + m.Text}
	}
	text := m.Text
	for _, call := range m.Calls {
		text += fmt.Sprintf("\n```tool\n{\"name\": %q, \"arguments\": %s}\n```", call.Name, call.Arguments)
	}
	return record.Message{Role: m.Role, Text: text}
}

// callOpening matches the start of a call, in any of three forms.
var callOpening = regexp.MustCompile(strings.Join([]string{
	// The fence that the prompt asks for.
	"(?m)^[ \t]*```tool\\s*",
	// The tag that some models were trained on, and fall back to.
	`<tool_call>\s*`,
	// JSON that looks like a call, in another fence or in none, as small models write. The group is its start.
	"(?m:^[ \t]*(?:```(?:json)?\\s*)?)" + `(\{\s*"name":\s*"[\w-]+",\s*"arguments")`,
}, "|"))

// cutAtCall splits text around the opening of its first call. The call's JSON is at the start of rest.
func cutAtCall(text string) (before, rest string, found bool) {
	match := callOpening.FindStringSubmatchIndex(text)
	if match == nil {
		return text, "", false
	}
	start, end, groupStart := match[0], match[1], match[2]
	if groupStart >= 0 {
		return text[:start], text[groupStart:], true
	}
	return text[:start], text[end:], true
}

// extractTextCalls moves the calls that are written in m's text into its Calls, and keeps only the text before them.
// The ids include historyLength, which sets them apart from those of other messages.
func extractTextCalls(m *record.Message, historyLength int) {
	before, rest, found := cutAtCall(m.Text)
	if found && len(m.Calls) == 0 {
		m.Text = strings.TrimSpace(before)
	}
	for found {
		id := fmt.Sprintf("t%05d%03d", historyLength, len(m.Calls))
		var call struct {
			Name      string
			Arguments json.RawMessage
		}
		decoder := json.NewDecoder(strings.NewReader(rest))
		if err := decoder.Decode(&call); err != nil {
			// No tool has this name. The turn says so to the model, which thus learns what was wrong.
			m.Calls = append(m.Calls, record.Call{ID: id, Name: "(a call that is not JSON)", Arguments: "{}"})
			return
		}
		m.Calls = append(m.Calls, record.Call{ID: id, Name: call.Name, Arguments: string(call.Arguments)})
		_, rest, found = cutAtCall(rest[decoder.InputOffset():])
	}
}
