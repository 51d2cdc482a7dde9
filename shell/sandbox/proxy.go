package sandbox

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"sync"
	"sync/atomic"
	"time"
)

const (
	proxyPort   = 3128 // inside the sandbox
	maxRefused  = 10   // how many refused destinations are remembered
	dialTimeout = 15 * time.Second
)

// A Proxy is the one way out of a sandbox to a package registry. It is an HTTP proxy that reaches the
// allowed destinations and no others. It serves one request on each connection: a plain HTTP request,
// or a CONNECT that opens a tunnel for HTTPS.
type Proxy struct {
	*PortForward
	allowed  []string // as host:port
	upstream Upstream
	budget   atomic.Int64 // how many more bytes may be downloaded

	mu      sync.Mutex
	refused []string
}

// NewProxy starts a proxy that downloads at most limit bytes from the allowed destinations, each a host:port.
func NewProxy(allowed []string, limit int64, upstream Upstream) (p *Proxy, err error) {
	p = &Proxy{allowed: allowed, upstream: upstream}
	p.budget.Store(limit)
	p.PortForward, err = openPortForward(proxyPort, p.serve)
	return p, err
}

// Env returns the variables that send tools through the proxy.
func (p *Proxy) Env() (env []string) {
	for _, name := range []string{"http_proxy", "https_proxy", "HTTP_PROXY", "HTTPS_PROXY"} {
		env = append(env, fmt.Sprintf("%s=http://127.0.0.1:%d", name, p.Port))
	}
	return env
}

// Refused returns the first few destinations that were asked for and not allowed.
func (p *Proxy) Refused() []string {
	p.mu.Lock()
	defer p.mu.Unlock()
	return slices.Clone(p.refused)
}

// Exhausted reports whether a download was cut off at the limit.
func (p *Proxy) Exhausted() bool { return p.budget.Load() < 0 }

// serve answers one request from the sandbox.
func (p *Proxy) serve(ctx context.Context, client net.Conn) {
	fromClient := bufio.NewReader(client)
	req, err := http.ReadRequest(fromClient)
	if err != nil {
		return
	}
	destination := net.JoinHostPort(req.URL.Hostname(), cmp.Or(req.URL.Port(), "80"))
	req.Close = !isTunnel(req) // the client's next request may be for somewhere else
	registry, fromRegistry, err := p.forward(ctx, req, destination)
	if registry != nil {
		defer registry.Close()
	}
	if err != nil {
		fmt.Fprintf(client, "HTTP/1.1 403 Forbidden\r\nConnection: close\r\n\r\n%s: %v\n", destination, err)
		return
	}
	download := meteredReader{fromRegistry, &p.budget}
	if isTunnel(req) {
		_, _ = io.WriteString(client, "HTTP/1.1 200 OK\r\n\r\n") // if the client has gone, the copying ends too
		copyBothWays(ctx, client, fromClient, registry, download)
	} else {
		_, _ = io.Copy(client, download) // either side may hang up
	}
}

func isTunnel(req *http.Request) bool {
	return req.Method == http.MethodConnect
}

// forward sends a request on, or opens its tunnel, if the destination is allowed. It returns the
// connection, which is closed when ctx ends, and the reader for what comes back on it.
func (p *Proxy) forward(ctx context.Context, req *http.Request, destination string) (net.Conn, io.Reader, error) {
	if !slices.Contains(p.allowed, destination) {
		p.recordRefused(destination)
		return nil, nil, errors.New("not a registry that your tools are configured for")
	}
	scheme := "http"
	if isTunnel(req) {
		scheme = "https"
	}
	userProxy, err := p.upstream(&http.Request{URL: &url.URL{Scheme: scheme, Host: destination}})
	if err != nil {
		return nil, nil, err
	}
	var conn net.Conn
	if userProxy != nil {
		conn, err = dialUpstream(ctx, userProxy)
	} else {
		conn, err = dialDirect(ctx, destination)
	}
	if err != nil {
		return nil, nil, err
	}
	context.AfterFunc(ctx, func() { conn.Close() })
	switch {
	case userProxy != nil:
		response, err := sendUpstream(conn, req, destination, userProxy.User)
		return conn, response, err
	case isTunnel(req):
		return conn, conn, nil
	default:
		return conn, conn, req.Write(conn)
	}
}

func (p *Proxy) recordRefused(destination string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if !slices.Contains(p.refused, destination) && len(p.refused) < maxRefused {
		p.refused = append(p.refused, destination)
	}
}

var dialer = &net.Dialer{Timeout: dialTimeout}

// dialDirect connects to a host:port. It resolves the host once and dials the addresses that it has
// checked, so that a second DNS answer cannot lead somewhere else.
func dialDirect(ctx context.Context, destination string) (net.Conn, error) {
	host, port, _ := net.SplitHostPort(destination) // serve has just joined them
	addresses, lastErr := net.DefaultResolver.LookupNetIP(ctx, "ip", host)
	for _, address := range addresses {
		address = address.Unmap()
		if !address.IsGlobalUnicast() && !mayBeLocal(host) {
			lastErr = errors.New("its name leads to this machine")
			continue
		}
		conn, err := dialer.DialContext(ctx, "tcp", net.JoinHostPort(address.String(), port))
		if err == nil {
			return conn, nil
		}
		lastErr = err
	}
	return nil, lastErr
}

// mayBeLocal reports whether host may lead to this machine. A local mirror is configured by its address or
// as localhost; any other name that resolves to this machine is not one.
func mayBeLocal(host string) bool {
	_, err := netip.ParseAddr(host)
	return err == nil || host == "localhost"
}

// A meteredReader subtracts what it reads from a shared budget, and fails once that is overdrawn.
type meteredReader struct {
	io.Reader
	budget *atomic.Int64
}

func (m meteredReader) Read(b []byte) (int, error) {
	n, err := m.Reader.Read(b)
	if m.budget.Add(-int64(n)) < 0 {
		return 0, errors.New("over the limit")
	}
	return n, err
}
