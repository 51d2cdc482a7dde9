//go:build go1.21

package driver

// This file hands the code's HTTP requests to the host. It is built only into a measured side that imports net/http.
//
// A transport is not replaced, because code asserts its type and sets its fields. The host is registered with it as
// the handler of both schemes, which comes before any proxy, dialer or TLS. Redirects, cookies and timeouts are the
// client's work, and so stay as they are.

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"os"
	"strings"
	"syscall"
)

// A sentRequest is one that the code has sent.
type sentRequest struct {
	Method  string      `json:"method"`
	URL     string      `json:"url"`
	Headers http.Header `json:"headers"`
	Body    []byte      `json:"body"`
}

// A scriptedReply is the host's answer to a sentRequest.
type scriptedReply struct {
	Fails   bool              `json:"fails"`
	Status  int               `json:"status"`
	Headers map[string]string `json:"headers"`
	Body    []byte            `json:"body"`
}

// Dependencies have no probes, so the transports that they make are not intercepted. They are noticed in two ways.
func init() {
	// A transport of their own looks its host up.
	net.DefaultResolver.PreferGo = true
	net.DefaultResolver.Dial = func(context.Context, string, string) (net.Conn, error) {
		noteUse(usesNetwork, "")
		return nil, refusal()
	}
	if transport, isUsual := http.DefaultTransport.(*http.Transport); isUsual {
		// A clone of the default transport loses its handlers, but still asks for the proxy of each request.
		transport.Proxy = func(request *http.Request) (*url.URL, error) {
			noteUse(usesNetwork, request.URL.Hostname())
			return nil, refusal()
		}
		Intercept(transport)
	}
}

// Intercept has the host answer the requests of a transport, and returns that.
func Intercept(transport *http.Transport) (same *http.Transport) {
	same = transport
	if transport == nil {
		return same
	}
	// Registering panics if the transport has been here before, and nothing else shows that.
	defer func() { _ = recover() }()
	transport.RegisterProtocol("http", hostTransport{})
	transport.RegisterProtocol("https", hostTransport{})
	return same
}

// A hostTransport sends requests to the host. It has the shape by which net/http knows a handler that brings its own
// HTTP/2: a struct with one public field that closes connections. For any other, net/http logs a clash over "https".
type hostTransport struct{ Pool emptyPool }

type emptyPool struct{}

func (emptyPool) CloseIdleConnections() {}

func (hostTransport) RoundTrip(request *http.Request) (*http.Response, error) {
	if request.URL.Host == "" {
		return nil, http.ErrSkipAltProtocol // the transport then rejects it in its own words
	}
	sent, err := newSentRequest(request)
	if err != nil {
		return nil, err
	}
	if err := request.Context().Err(); err != nil {
		return nil, err
	}
	var reply scriptedReply
	if !exchange("send", sent, &reply) {
		// No input is running, as while a library loads, so there is no world to answer from.
		noteUse(usesNetwork, request.URL.Hostname())
		return nil, refusal()
	}
	if reply.Fails {
		return nil, refusal()
	}
	return reply.responseTo(request), nil
}

// newSentRequest reads and closes the body of a request.
func newSentRequest(request *http.Request) (sentRequest, error) {
	sent := sentRequest{
		Method:  request.Method,
		URL:     request.URL.Scheme + "://" + request.URL.Host + request.URL.RequestURI(),
		Headers: request.Header,
	}
	if sent.Method == "" {
		sent.Method = http.MethodGet
	}
	if request.Body == nil {
		return sent, nil
	}
	defer request.Body.Close()
	var err error
	sent.Body, err = io.ReadAll(request.Body)
	return sent, err
}

func (r scriptedReply) responseTo(request *http.Request) *http.Response {
	response := &http.Response{
		Status:        strings.TrimSpace(fmt.Sprint(r.Status, " ", http.StatusText(r.Status))),
		StatusCode:    r.Status,
		Proto:         "HTTP/1.1",
		ProtoMajor:    1,
		ProtoMinor:    1,
		Header:        http.Header{},
		Body:          io.NopCloser(bytes.NewReader(r.Body)),
		ContentLength: int64(len(r.Body)),
		Request:       request,
	}
	for name, value := range r.Headers {
		response.Header.Set(name, value)
	}
	if request.Method == http.MethodHead {
		response.Body = http.NoBody
	}
	return response
}

// refusal returns the error of a connection that is refused.
func refusal() error {
	return &net.OpError{Op: "dial", Net: "tcp", Err: os.NewSyscallError("connect", syscall.ECONNREFUSED)}
}
