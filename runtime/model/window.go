package model

// This file estimates how much of a model's context window a request takes, and notices when it did not fit.
//
// Most providers refuse a prompt that is too long. Some local servers shorten it and answer anyway: Ollama drops old
// messages, and others cut the text at their window. The model then works without its instructions. The only sign is
// that the server counts fewer input tokens than the request should have had.

import (
	"context"
	"fmt"
	"math/bits"

	"vouch/runtime/record"
)

// BytesPerToken converts sizes to tokens. It is low for code and prose, so an estimate errs toward too many tokens.
const BytesPerToken = 3

// Estimates of the bytes that each part of a request takes, besides the text that is counted.
const (
	toolOverhead    = 250
	messageOverhead = 16
	callOverhead    = 40
)

// Thresholds for noticing a truncated prompt.
const (
	minWindow       = 1024 // the smallest window that is recognised from a count of tokens
	minOllamaWindow = 2048 // a prompt of fewer tokens than this is taken to fit, without asking Ollama
	windowSlack     = 8    // how many tokens short of its window a server may cut a prompt

	maxPlausibleBytesPerToken = 4.5 // with fewer bytes for each token counted, the server has seen the whole prompt
	implausibleBytesPerToken  = 6   // with more, it cannot have
)

// An Overflow is the error of a request that is too large for the model.
type Overflow struct {
	Window int // the model's context window in tokens, or 0 if it is not known
	Text   string
}

func (o *Overflow) Error() string { return o.Text }

// Size estimates the bytes of a request.
func (r Request) Size() int {
	size := len(r.System) + toolOverhead*len(r.Tools)
	for _, m := range r.Messages {
		size += SizeOf(m)
	}
	return size
}

// SizeOf estimates the bytes that a message adds to a request.
func SizeOf(m record.Message) int {
	size := len(m.Text) + messageOverhead
	for _, call := range m.Calls {
		size += len(call.Arguments) + callOverhead
	}
	return size
}

// checkNotTruncated returns an *Overflow if the reply in decoder shows that the server has shortened the prompt.
func (c *Client) checkNotTruncated(ctx context.Context, req Request, decoder *chatDecoder) error {
	size := req.Size()
	counted := decoder.usage.Input
	var window int
	switch {
	case isAtTypicalWindow(counted) && size > implausibleBytesPerToken*counted:
		window = counted
	case decoder.isOllama && size > minOllamaWindow*BytesPerToken:
		window = c.ollamaWindow(ctx)
	default:
		return nil
	}
	if size/BytesPerToken <= window {
		return nil
	}
	// The estimate errs high, so the prompt may have fitted after all. The server's count decides.
	isBelowWindow := counted < window-windowSlack
	isPlausible := float64(size) < maxPlausibleBytesPerToken*float64(counted)
	if isBelowWindow && isPlausible {
		return nil
	}
	text := fmt.Sprintf("%s has a window of %d tokens, and cut the prompt to fit: "+
		"give its server a larger one (for Ollama, OLLAMA_CONTEXT_LENGTH)", c.Endpoint, window)
	return &Overflow{Window: window, Text: text}
}

// isAtTypicalWindow reports whether tokens is a power of two, as windows are, or at most windowSlack short of one.
func isAtTypicalWindow(tokens int) bool {
	upperBound := tokens + windowSlack
	if upperBound < minWindow {
		return false
	}
	powerOfTwo := 1 << (bits.Len(uint(upperBound)) - 1) // the largest that is at most upperBound
	return tokens <= powerOfTwo
}
