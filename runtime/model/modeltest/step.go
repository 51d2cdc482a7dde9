package modeltest

import (
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
)

// How many characters go in one chunk. They are few, so that tags and fences fall across chunks.
const (
	textPerChunk      = 4
	argumentsPerChunk = 16
)

// The usage that every step reports.
const (
	inputTokens  = 100
	outputTokens = 10
)

// An object is a JSON object.
type object = map[string]any

// A Step is the answer to one request.
type Step struct {
	Text   string
	Calls  []Call
	Finish string           // the finish reason, if not the usual one
	Serve  http.HandlerFunc // answers instead, if set
	// Hold, if set, delays the answer until the channel is closed or the client has gone.
	Hold <-chan struct{}
}

// A Call is a tool call with its arguments as JSON.
type Call struct{ Name, Arguments string }

// Say is a step with text alone.
func Say(text string) Step { return Step{Text: text} }

// Code is a step with a fenced block.
func Code(language, code string) Step {
	return Say("Here it is:\n\n```" + language + "\n" + code + "\n```\n")
}

// Use is a step that calls a tool. The arguments are names and values in turn.
func Use(tool string, arguments ...any) Step {
	byName := object{}
	for pair := range slices.Chunk(arguments, 2) {
		byName[pair[0].(string)] = pair[1]
	}
	text, _ := json.Marshal(byName)
	return Step{Calls: []Call{{Name: tool, Arguments: string(text)}}}
}

// Fail is a step that answers with an HTTP error.
func Fail(status int, message string) Step {
	return Step{Serve: func(w http.ResponseWriter, _ *http.Request) {
		w.WriteHeader(status)
		_ = json.NewEncoder(w).Encode(object{"error": object{"message": message}})
	}}
}

// Stream writes the step as a streamed chat completion. The number n of the request goes into the ids of its calls.
func (step Step) Stream(w http.ResponseWriter, n int) {
	w.Header().Set("Content-Type", "text/event-stream")
	for piece := range slices.Chunk([]rune(step.Text), textPerChunk) {
		sendDelta(w, object{"content": string(piece)})
	}
	for i, call := range step.Calls {
		id := fmt.Sprintf("call_%d_%d", n, i)
		sendCallDelta(w, object{"index": i, "id": id, "function": object{"name": call.Name}})
		for piece := range slices.Chunk([]rune(call.Arguments), argumentsPerChunk) {
			sendCallDelta(w, object{"index": i, "function": object{"arguments": string(piece)}})
		}
	}
	sendChunk(w, object{"choices": []object{{"delta": object{}, "finish_reason": step.finishReason()}}})
	usage := object{"prompt_tokens": inputTokens, "completion_tokens": outputTokens}
	sendChunk(w, object{"choices": []object{}, "usage": usage})
	fmt.Fprint(w, "data: [DONE]\n\n")
}

func (step Step) finishReason() string {
	switch {
	case step.Finish != "":
		return step.Finish
	case len(step.Calls) > 0:
		return "tool_calls"
	default:
		return "stop"
	}
}

func sendCallDelta(w http.ResponseWriter, call object) {
	sendDelta(w, object{"tool_calls": []object{call}})
}

func sendDelta(w http.ResponseWriter, delta object) {
	sendChunk(w, object{"choices": []object{{"delta": delta}}})
}

func sendChunk(w http.ResponseWriter, chunk object) {
	data, _ := json.Marshal(chunk)
	fmt.Fprintf(w, "data: %s\n\n", data)
}
