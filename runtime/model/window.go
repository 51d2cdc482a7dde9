package model

import (
	"context"
	"encoding/json"
	"fmt"
	"math/bits"
	"net/http"
	"regexp"
	"strings"
	"time"

	"vouch/runtime/record"
)

// An Overflow is a request that is more than the model can take.
type Overflow struct {
	Window int // in tokens, if that is known
	Text   string
}

func (o *Overflow) Error() string { return o.Text }

var overflows = regexp.MustCompile(`(?i)context.length.exceeded|exceed_context_size|maximum context length|context (size|window)|prompt is too long|input token count.*exceeds`)

// Size returns the bytes of a request's text.
func (r Request) Size() int {
	n := len(r.System) + 250*len(r.Tools)
	for _, m := range r.Messages {
		n += SizeOf(m)
	}
	return n
}

// SizeOf returns the bytes of a message's text.
func SizeOf(m record.Message) int {
	n := len(m.Text) + 16
	for _, call := range m.Calls {
		n += len(call.Arguments) + 40
	}
	return n
}

// BytesPerToken is low for code and prose, so an estimate errs toward too many tokens.
const BytesPerToken = 3

// truncated reports a prompt that the server has shortened without saying so.
// Ollama drops old messages to fit its window, and others cut the prompt at theirs.
func (c *Client) truncated(ctx context.Context, req Request, used record.Usage, isOllama bool) error {
	window, size := 0, req.Size()
	if n := used.Input + 8; n >= 1024 && n-1<<(bits.Len(uint(n))-1) <= 8 && size > 6*used.Input {
		window = used.Input // just short of a power of two, and far too few
	} else if isOllama && size > 2048*BytesPerToken {
		window = c.ollamaWindow(ctx)
	}
	// A prompt that may not have fitted is taken as cut, unless the server counted about as much as we sent.
	if window == 0 || size/BytesPerToken <= window || used.Input < window-8 && 9*used.Input > 2*size {
		return nil
	}
	return &Overflow{window, fmt.Sprintf("%s has a window of %d tokens, and cut the prompt to fit: give its server a larger one (for Ollama, OLLAMA_CONTEXT_LENGTH)", c.Endpoint, window)}
}

func (c *Client) ollamaWindow(ctx context.Context) int {
	var loaded struct {
		Models []struct {
			Name   string
			Window int `json:"context_length"`
		}
	}
	_ = getJSON(ctx, strings.TrimSuffix(c.Endpoint.BaseURL, "/v1")+"/api/ps", &loaded)
	for _, m := range loaded.Models {
		if strings.TrimSuffix(m.Name, ":latest") == strings.TrimSuffix(c.Endpoint.Model, ":latest") && m.Window > 0 {
			return m.Window
		}
	}
	return 4096 // its default, for a version that does not say
}

func getJSON(ctx context.Context, url string, into any) error {
	ctx, cancel := context.WithTimeout(ctx, 2*time.Second)
	defer cancel()
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, url, nil)
	if err != nil {
		return err
	}
	resp, err := httpClient.Do(req)
	if err != nil {
		return err
	}
	defer resp.Body.Close()
	return json.NewDecoder(resp.Body).Decode(into)
}
