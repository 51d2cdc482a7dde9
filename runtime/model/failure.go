package model

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"time"

	"vouch/runtime/config"
	"vouch/runtime/record"
)

// A failure is a call that gave no whole reply.
type failure struct {
	status      int // HTTP's, or the like from within a stream; 0 if the stream broke
	code        string
	message     string
	retryAfter  time.Duration
	unreachable bool // nothing listens there, or it is no API
}

func (f *failure) Error() string { return f.message }

// passing reports whether the same request may work later.
func (f *failure) passing() bool {
	switch {
	case f.unreachable, f.code == "insufficient_quota":
		return false
	case f.status == 0, f.status == http.StatusRequestTimeout, f.status == http.StatusTooManyRequests:
		return true
	}
	return f.status >= 500
}

func (f *failure) refusesKey() bool {
	return f.status == http.StatusUnauthorized || f.status == http.StatusForbidden
}

// providerError is the error object of a response or of a chunk.
type providerError struct {
	Message    string
	Type       string
	Code       any
	StatusCode int `json:"status_code"`
}

// parseFailure reads the shapes in which providers report errors, and returns
// nil if body has none of them.
func parseFailure(body []byte) *failure {
	var list []json.RawMessage // Gemini's
	if json.Unmarshal(body, &list) == nil && len(list) > 0 {
		body = list[0]
	}
	var outer struct {
		Error           json.RawMessage
		Detail, Message any
	}
	_ = json.Unmarshal(body, &outer) // what is not JSON has no message
	var e providerError
	if json.Unmarshal(outer.Error, &e) != nil && json.Unmarshal(outer.Error, &e.Message) != nil {
		if text, ok := cmp.Or[any](stringIn(outer.Detail), stringIn(outer.Message)).(string); ok {
			e.Message = text
		}
	}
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
	if f.status == 0 && e.Type == "invalid_request_error" {
		f.status = http.StatusBadRequest
	}
	return f
}

func stringIn(v any) any {
	if text, ok := v.(string); ok {
		return text
	}
	return nil
}

// explain returns the failure in one line, with its mend where the user has one.
func (c *Client) explain(f *failure) error {
	e, message := c.Endpoint, f.message
	if e.Key != "" {
		message = strings.ReplaceAll(message, e.Key, "[key]") // some providers quote it
	}
	message = record.Line(message, 300)
	switch {
	case f.unreachable:
		return config.ModelSetupf("no model answers at %s (%s): start its server, or mend VOUCH_BASE_URL", e.Host(), message)
	case f.refusesKey():
		return config.ModelSetupf("%s refused the key (%s): set %s to a key for it", e.Host(), message, e.KeyName)
	case f.status == http.StatusNotFound:
		return config.ModelSetupf("%s is not found (%s): mend VOUCH_MODEL, or VOUCH_BASE_URL, which usually ends in /v1", e, message)
	}
	return fmt.Errorf("%s failed: %s", e, message)
}
