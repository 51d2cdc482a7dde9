package sandbox

import (
	"bufio"
	"cmp"
	"context"
	"crypto/tls"
	"encoding/base64"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
)

// An Upstream returns the user's own proxy for a request, or nil, as http.ProxyFromEnvironment does.
type Upstream func(*http.Request) (*url.URL, error)

// dialUpstream connects to the user's proxy.
func dialUpstream(ctx context.Context, proxy *url.URL) (net.Conn, error) {
	switch proxy.Scheme {
	case "http":
		address := net.JoinHostPort(proxy.Hostname(), cmp.Or(proxy.Port(), "80"))
		return dialer.DialContext(ctx, "tcp", address)
	case "https":
		address := net.JoinHostPort(proxy.Hostname(), cmp.Or(proxy.Port(), "443"))
		tlsDialer := &tls.Dialer{NetDialer: dialer}
		return tlsDialer.DialContext(ctx, "tcp", address)
	}
	return nil, fmt.Errorf("your proxy speaks %s, and installs can use only http and https", proxy.Scheme)
}

// sendUpstream sends a request to the user's proxy on conn, and returns the reader for what comes back.
// The proxy's password is added here, so that it stays out of the sandbox.
func sendUpstream(conn net.Conn, req *http.Request, destination string, user *url.Userinfo) (io.Reader, error) {
	if user != nil {
		password, _ := user.Password()
		credentials := base64.StdEncoding.EncodeToString([]byte(user.Username() + ":" + password))
		req.Header.Set("Proxy-Authorization", "Basic "+credentials)
	}
	if !isTunnel(req) {
		return conn, req.WriteProxy(conn)
	}
	connect := &http.Request{
		Method: http.MethodConnect,
		URL:    &url.URL{Opaque: destination},
		Host:   destination,
		Header: req.Header,
	}
	if err := connect.Write(conn); err != nil {
		return nil, err
	}
	tunnel := bufio.NewReader(conn)
	reply, err := http.ReadResponse(tunnel, connect) //nolint:bodyclose // its body is the tunnel
	if err != nil {
		return nil, err
	}
	if reply.StatusCode != http.StatusOK {
		return nil, fmt.Errorf("your proxy answers %s", reply.Status)
	}
	return tunnel, nil
}
