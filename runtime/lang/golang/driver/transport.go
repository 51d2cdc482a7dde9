//go:build go1.21

package driver

// This file reports the HTTP requests that dependencies send, whose code has no probes. It is built only into a side
// with a dependency that imports net/http.

import (
	"net/http"
	"net/url"
)

// init uses that a transport asks for the proxy of each request. The transport keeps its type, which code asserts.
func init() {
	transport, isUsual := http.DefaultTransport.(*http.Transport)
	if !isUsual || transport.Proxy == nil {
		return
	}
	findProxy := transport.Proxy
	transport.Proxy = func(request *http.Request) (*url.URL, error) {
		noteUse(usesNetwork, request.URL.Hostname())
		return findProxy(request)
	}
}
