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

func dialUpstream(ctx context.Context, u *url.URL) (net.Conn, error) {
	switch u.Scheme {
	case "http":
		return dialer.DialContext(ctx, "tcp", net.JoinHostPort(u.Hostname(), cmp.Or(u.Port(), "80")))
	case "https":
		return (&tls.Dialer{NetDialer: dialer}).DialContext(ctx, "tcp", net.JoinHostPort(u.Hostname(), cmp.Or(u.Port(), "443")))
	}
	return nil, fmt.Errorf("your proxy speaks %s, and installs can use only http and https", u.Scheme)
}

// relay hands a request for place to the user's proxy, whose password so stays out of the sandbox, and returns what comes back.
func relay(conn net.Conn, req *http.Request, place string, user *url.Userinfo) (io.Reader, error) {
	if user != nil {
		password, _ := user.Password()
		req.Header.Set("Proxy-Authorization", "Basic "+base64.StdEncoding.EncodeToString([]byte(user.Username()+":"+password)))
	}
	if req.Method != http.MethodConnect {
		return conn, req.WriteProxy(conn)
	}
	connect := &http.Request{Method: http.MethodConnect, URL: &url.URL{Opaque: place}, Host: place, Header: req.Header}
	if err := connect.Write(conn); err != nil {
		return nil, err
	}
	from := bufio.NewReader(conn)
	reply, err := http.ReadResponse(from, connect) //nolint:bodyclose // its body is the tunnel
	if err == nil && reply.StatusCode != http.StatusOK {
		err = fmt.Errorf("your proxy answers %s", reply.Status)
	}
	return from, err
}
