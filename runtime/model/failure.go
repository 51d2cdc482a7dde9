package model

import (
	"encoding/json"
	"fmt"
	"net/http"
	"regexp"
	"strings"
	"time"

	"vouch/runtime/config"
	"vouch/runtime/record"
)

// noStatus is the status of a failure for which the provider gave none, as when the connection breaks.
const noStatus = 0

// maxMessageLength bounds the characters of a provider's message that the user is shown.
const maxMessageLength = 300

// A failure is a call that gave no complete reply.
type failure struct {
	status      int    // the HTTP status, or its equivalent in an error inside a stream, or noStatus
	code        string // the provider's name for the error
	message     string
	retryAfter  time.Duration
	unreachable bool // nothing listens at the endpoint, or what does is not an API
}

func (f *failure) Error() string { return f.message }

// isTemporary reports whether the same request may work later.
func (f *failure) isTemporary() bool {
	if f.unreachable || f.code == "insufficient_quota" {
		return false
	}
	switch f.status {
	case noStatus, http.StatusRequestTimeout, http.StatusTooManyRequests:
		return true
	}
	return f.status >= http.StatusInternalServerError
}

func (f *failure) refusesKey() bool {
	return f.status == http.StatusUnauthorized || f.status == http.StatusForbidden
}

// noToolsMessage matches how Ollama, llama.cpp, vLLM and OpenRouter say that a model cannot be given tools.
var noToolsMessage = regexp.MustCompile(
	`does not support tools|requires --jinja|--enable-auto-tool-choice|support tool use`)

func (f *failure) refusesTools() bool {
	return noToolsMessage.MatchString(f.message)
}

// overflowMessage matches how providers say that a prompt does not fit the model's context window.
var overflowMessage = regexp.MustCompile(`(?i)context.length.exceeded|exceed_context_size|maximum context length|` +
	`context (size|window)|prompt is too long|input token count.*exceeds`)

// isOverflow reports whether the request was too large for the model.
func (f *failure) isOverflow() bool {
	if f.status == http.StatusRequestEntityTooLarge {
		return true
	}
	// A rate limit or a server's error may mention tokens too, but calls for a retry.
	if f.status == http.StatusTooManyRequests || f.status >= http.StatusInternalServerError {
		return false
	}
	return overflowMessage.MatchString(f.code + " " + f.message)
}

func unreadableChunk(err error) *failure {
	return &failure{message: "a part of the reply cannot be read: " + err.Error()}
}

// midStreamFailure returns the failure that a stream has reported, from the first of bodies that has an error in it.
func midStreamFailure(bodies ...[]byte) *failure {
	for _, body := range bodies {
		if f := parseFailure(body); f != nil {
			return f
		}
	}
	return &failure{message: "the provider reported an error in mid-reply"}
}

// parseFailure returns the error that a response or a chunk describes, or nil if it describes none.
func parseFailure(body []byte) *failure {
	e := parseProviderError(body)
	if e.Message == "" {
		return nil
	}
	f := &failure{status: e.StatusCode, message: e.Message, code: e.Type}
	switch code := e.Code.(type) {
	case float64:
		f.status = int(code)
	case string:
		f.code = code
	}
	if f.status == noStatus && e.Type == "invalid_request_error" {
		f.status = http.StatusBadRequest
	}
	return f
}

// A providerError is the error object of a response or of a chunk.
type providerError struct {
	Message    string
	Type       string
	Code       any // a name, or an HTTP status
	StatusCode int `json:"status_code"`
}

// parseProviderError reads the shapes in which providers report errors:
//
//	{"error": {"message": "text", ...}}
//	{"error": "text"}
//	{"detail": "text"}
//	{"message": "text"}
//
// Gemini wraps its error in a list. For any other body, the Message is empty.
func parseProviderError(body []byte) providerError {
	var list []json.RawMessage
	if json.Unmarshal(body, &list) == nil && len(list) > 0 {
		body = list[0]
	}
	var outer struct {
		Error   json.RawMessage
		Detail  any
		Message any
	}
	_ = json.Unmarshal(body, &outer) // a body that is not JSON leaves these empty

	var e providerError
	if json.Unmarshal(outer.Error, &e) == nil {
		return e
	}
	if json.Unmarshal(outer.Error, &e.Message) == nil {
		return e
	}
	if text, ok := outer.Detail.(string); ok {
		e.Message = text
	} else if text, ok := outer.Message.(string); ok {
		e.Message = text
	}
	return e
}

// explain turns a failure into one line for the user. If they can fix it, it is a *config.SetupError that says how.
func (c *Client) explain(f *failure) error {
	endpoint := c.Endpoint
	message := f.message
	if endpoint.Key != "" {
		message = strings.ReplaceAll(message, endpoint.Key, "[key]") // some providers quote it
	}
	message = record.OneLine(message, maxMessageLength)
	switch {
	case f.unreachable:
		return config.ModelSetupf("no model answers at %s (%s): start its server, or correct VOUCH_BASE_URL",
			endpoint.Host(), message)
	case f.refusesKey():
		return config.ModelSetupf("%s refused the key (%s): set %s to a key for it",
			endpoint.Host(), message, endpoint.KeyName)
	case f.status == http.StatusNotFound:
		return config.ModelSetupf(
			"%s is not found (%s): correct VOUCH_MODEL, or VOUCH_BASE_URL, which usually ends in /v1",
			endpoint, message)
	}
	return fmt.Errorf("%s failed: %s", endpoint, message)
}
