package model

import (
	"bufio"
	"bytes"
	"crypto/tls"
	"errors"
	"io"
	"net"
	"net/http"
	"strconv"
	"strings"
	"syscall"
	"time"
)

const (
	maxReplyBytes        = 64 << 20 // of one response, framing included
	maxErrorBytes        = 64 << 10 // how much of an error's body is read
	maxRetryAfterSeconds = 1e6      // keeps a huge Retry-After from overflowing a Duration
)

// httpClient follows no redirect, because one could take the key somewhere that it was not set for.
var httpClient = &http.Client{
	CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
}

// A transport is the HTTP client that go-openai uses for one call. It keeps what the library would lose: Retry-After,
// errors in mid-stream, and whether the stream reached its end.
type transport struct {
	rewriteBody func(body []byte) ([]byte, error) // optional
	onActivity  func()                            // called for each line that the provider sends
	sawDone     bool                              // the stream ended with [DONE]
}

// Do sends a request. If that fails, or the response is an error, it returns a *failure.
func (t *transport) Do(req *http.Request) (*http.Response, error) {
	if t.rewriteBody != nil {
		if err := replaceBody(req, t.rewriteBody); err != nil {
			return nil, err
		}
	}
	resp, err := httpClient.Do(req)
	if err != nil {
		return nil, connectionFailure(err)
	}
	isWebPage := strings.HasPrefix(resp.Header.Get("Content-Type"), "text/html")
	if resp.StatusCode != http.StatusOK || isWebPage {
		defer resp.Body.Close()
		return nil, responseFailure(resp)
	}
	lines := bufio.NewScanner(http.MaxBytesReader(nil, resp.Body, maxReplyBytes))
	lines.Buffer(nil, maxReplyBytes)
	resp.Body = &eventFilter{Closer: resp.Body, transport: t, lines: lines}
	return resp, nil
}

func replaceBody(req *http.Request, rewrite func([]byte) ([]byte, error)) error {
	original, err := io.ReadAll(req.Body)
	if err != nil {
		return err
	}
	body, err := rewrite(original)
	if err != nil {
		return err
	}
	req.Body = io.NopCloser(bytes.NewReader(body))
	req.GetBody = func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(body)), nil }
	req.ContentLength = int64(len(body))
	return nil
}

// connectionFailure describes a request that got no response.
func connectionFailure(err error) *failure {
	// The outer error repeats the URL, which may hold a password.
	if inner := errors.Unwrap(err); inner != nil {
		err = inner
	}
	return &failure{message: err.Error(), unreachable: isUnreachable(err)}
}

// isUnreachable reports whether err shows that the endpoint is wrong or its server is not running.
func isUnreachable(err error) bool {
	if dnsErr, ok := errors.AsType[*net.DNSError](err); ok && dnsErr.IsNotFound {
		return true
	}
	return errors.Is(err, syscall.ECONNREFUSED) || errors.As(err, new(*tls.CertificateVerificationError))
}

// responseFailure describes a response that is not the model's reply.
func responseFailure(resp *http.Response) *failure {
	body, _ := io.ReadAll(io.LimitReader(resp.Body, maxErrorBytes)) // the status says enough without it
	f := parseFailure(body)
	if f == nil {
		f = &failure{message: resp.Status}
	}
	f.status = resp.StatusCode
	f.retryAfter = parseRetryAfter(resp.Header.Get("Retry-After"))
	if f.status < http.StatusBadRequest {
		f.message = resp.Status + ", with a page or a redirect"
		f.unreachable = true
	}
	return f
}

// parseRetryAfter reads a number of seconds or a date. It returns 0 for anything else.
func parseRetryAfter(header string) time.Duration {
	if seconds, err := strconv.ParseFloat(header, 64); err == nil {
		return time.Duration(min(seconds, maxRetryAfterSeconds) * float64(time.Second))
	}
	if when, err := http.ParseTime(header); err == nil {
		return time.Until(when)
	}
	return 0
}

// An eventFilter reads server-sent events, and passes on only the data lines that hold a JSON object. It works around
// two habits of go-openai: it gives up after many comment lines, and it drops data that begins with `{"error":`.
type eventFilter struct {
	io.Closer
	transport *transport
	lines     *bufio.Scanner
	pending   bytes.Buffer // what has been filtered and not yet read
}

func (f *eventFilter) Read(p []byte) (int, error) {
	for f.pending.Len() == 0 {
		if err := f.filterNextLine(); err != nil {
			return 0, err
		}
	}
	return f.pending.Read(p)
}

// filterNextLine reads one line, and adds it to pending if it is wanted. At the end of the stream it returns io.EOF.
func (f *eventFilter) filterNextLine() error {
	if !f.lines.Scan() {
		if err := f.lines.Err(); err != nil {
			return err
		}
		return io.EOF
	}
	f.transport.onActivity()
	data, isData := bytes.CutPrefix(f.lines.Bytes(), []byte("data:"))
	if !isData {
		return nil
	}
	data = bytes.TrimSpace(data)
	if string(data) == "[DONE]" {
		f.transport.sawDone = true
		return io.EOF
	}
	if rest, isObject := bytes.CutPrefix(data, []byte("{")); isObject {
		// The space after the brace keeps go-openai from recognising an error, so the decoder gets to see it.
		f.pending.WriteString("data: { " + string(rest) + "\n")
	}
	return nil
}
