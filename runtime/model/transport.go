package model

import (
	"bufio"
	"bytes"
	"cmp"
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

// maxReply bounds the bytes of one response, framing included.
const maxReply = 64 << 20

// A redirect could take the key somewhere that it was not set for.
var httpClient = &http.Client{CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}

// A transport carries one call for go-openai, and keeps what the library would
// lose: Retry-After, errors in mid-stream, and whether the stream was whole.
type transport struct {
	rewrite func(body []byte) ([]byte, error)
	alive   func() // called whenever the provider sends something
	done    bool   // the stream ended with [DONE]
}

func (t *transport) Do(req *http.Request) (*http.Response, error) {
	if t.rewrite != nil {
		body, err := io.ReadAll(req.Body)
		if err == nil {
			body, err = t.rewrite(body)
		}
		if err != nil {
			return nil, err
		}
		req.GetBody = func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(body)), nil }
		req.Body, req.ContentLength = io.NopCloser(bytes.NewReader(body)), int64(len(body))
	}
	resp, err := httpClient.Do(req)
	if err != nil {
		dns, isDNS := errors.AsType[*net.DNSError](err)
		_, isCertificate := errors.AsType[*tls.CertificateVerificationError](err)
		// The outer error repeats the URL, which may hold a password.
		return nil, &failure{
			message:     cmp.Or(errors.Unwrap(err), err).Error(),
			unreachable: errors.Is(err, syscall.ECONNREFUSED) || isDNS && dns.IsNotFound || isCertificate,
		}
	}
	isPage := strings.HasPrefix(resp.Header.Get("Content-Type"), "text/html")
	if resp.StatusCode != http.StatusOK || isPage {
		defer resp.Body.Close()
		text, _ := io.ReadAll(io.LimitReader(resp.Body, 64<<10)) // the status says enough without it
		f := cmp.Or(parseFailure(text), &failure{message: resp.Status})
		f.status, f.retryAfter = resp.StatusCode, retryAfter(resp.Header.Get("Retry-After"))
		if f.status < http.StatusBadRequest {
			f.message, f.unreachable = resp.Status+", with a page or a redirect", true
		}
		return nil, f
	}
	lines := bufio.NewScanner(http.MaxBytesReader(nil, resp.Body, maxReply))
	lines.Buffer(nil, maxReply)
	resp.Body = &dataLines{Closer: resp.Body, transport: t, lines: lines}
	return resp, nil
}

func retryAfter(header string) time.Duration {
	if seconds, err := strconv.ParseFloat(header, 64); err == nil {
		return time.Duration(min(seconds, 1e6) * float64(time.Second))
	}
	if when, err := http.ParseTime(header); err == nil {
		return time.Until(when)
	}
	return 0
}

// dataLines is a stream of events with only their data left. The library gives
// up after many comments, and drops data that begins `{"error":`.
type dataLines struct {
	io.Closer
	transport *transport
	lines     *bufio.Scanner
	next      bytes.Buffer
}

func (d *dataLines) Read(p []byte) (int, error) {
	for d.next.Len() == 0 {
		if !d.lines.Scan() {
			return 0, cmp.Or(d.lines.Err(), io.EOF)
		}
		d.transport.alive()
		data, ok := bytes.CutPrefix(d.lines.Bytes(), []byte("data:"))
		if data = bytes.TrimSpace(data); ok && string(data) == "[DONE]" {
			d.transport.done = true
			return 0, io.EOF
		} else if rest, isObject := bytes.CutPrefix(data, []byte("{")); ok && isObject {
			d.next.WriteString("data: { " + string(rest) + "\n")
		}
	}
	return d.next.Read(p)
}
