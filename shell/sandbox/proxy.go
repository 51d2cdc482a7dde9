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

// A Proxy is the one way out of a sandbox to a package registry. It speaks
// HTTP, and reaches the places that it is given and no others.
type Proxy struct {
	*Door
	allowed  []string // as host:port
	upstream Upstream
	budget   atomic.Int64

	mu      sync.Mutex
	refused []string
}

// proxyPort is where the proxy is, inside the sandbox.
const proxyPort = 3128

// NewProxy starts a proxy that passes on at most limit bytes from the allowed places.
func NewProxy(allowed []string, limit int64, upstream Upstream) (p *Proxy, err error) {
	p = &Proxy{allowed: allowed, upstream: upstream}
	p.budget.Store(limit)
	p.Door, err = openDoor(proxyPort, p.serve)
	return p, err
}

// Env returns the variables that send tools through the proxy.
func (p *Proxy) Env() (env []string) {
	for _, name := range []string{"http_proxy", "https_proxy", "HTTP_PROXY", "HTTPS_PROXY"} {
		env = append(env, fmt.Sprintf("%s=http://127.0.0.1:%d", name, p.Port))
	}
	return env
}

// Refused returns the places that were asked for and not allowed.
func (p *Proxy) Refused() []string {
	p.mu.Lock()
	defer p.mu.Unlock()
	return slices.Clone(p.refused)
}

// Exhausted reports whether a download was cut off at the limit.
func (p *Proxy) Exhausted() bool { return p.budget.Load() < 0 }

func (p *Proxy) serve(ctx context.Context, client net.Conn) {
	in := bufio.NewReader(client)
	req, err := http.ReadRequest(in)
	if err != nil {
		return
	}
	place := net.JoinHostPort(req.URL.Hostname(), cmp.Or(req.URL.Port(), "80"))
	req.Close = req.Method != http.MethodConnect // the client's next request may be for somewhere else
	registry, fromRegistry, err := p.pass(ctx, req, place)
	if registry != nil {
		defer registry.Close()
	}
	switch {
	case err != nil:
		fmt.Fprintf(client, "HTTP/1.1 403 Forbidden\r\nConnection: close\r\n\r\n%s: %v\n", place, err)
	case req.Method == http.MethodConnect:
		_, _ = io.WriteString(client, "HTTP/1.1 200 OK\r\n\r\n") // if the client has gone, so does the copying
		join(ctx, client, in, registry, metered{fromRegistry, &p.budget})
	default:
		_, _ = io.Copy(client, metered{fromRegistry, &p.budget}) // either side may hang up
	}
}

// pass sends a request on, or opens its tunnel. The connection is closed when ctx ends.
func (p *Proxy) pass(ctx context.Context, req *http.Request, place string) (conn net.Conn, from io.Reader, err error) {
	if !slices.Contains(p.allowed, place) {
		p.mu.Lock()
		defer p.mu.Unlock()
		if !slices.Contains(p.refused, place) && len(p.refused) < 10 {
			p.refused = append(p.refused, place)
		}
		return nil, nil, errors.New("not a registry that your tools are configured for")
	}
	isTunnel := req.Method == http.MethodConnect
	through, err := p.upstream(&http.Request{URL: &url.URL{Scheme: map[bool]string{true: "https", false: "http"}[isTunnel], Host: place}})
	if err == nil && through != nil {
		conn, err = dialUpstream(ctx, through)
	} else if err == nil {
		conn, err = dial(ctx, place)
	}
	if err != nil {
		return nil, nil, err
	}
	context.AfterFunc(ctx, func() { conn.Close() })
	switch {
	case through != nil:
		from, err = relay(conn, req, place, through.User)
		return conn, from, err
	case isTunnel:
		return conn, conn, nil
	}
	return conn, conn, req.Write(conn)
}

var dialer = &net.Dialer{Timeout: 15 * time.Second}

// dial resolves a host once, and connects to an address that it has checked.
func dial(ctx context.Context, place string) (net.Conn, error) {
	host, port, _ := net.SplitHostPort(place) // it was joined just now
	addresses, err := net.DefaultResolver.LookupNetIP(ctx, "ip", host)
	_, notLiteral := netip.ParseAddr(host)
	for _, address := range addresses {
		// A mirror on this machine is configured as such; a name that merely resolves to it is not one.
		if address = address.Unmap(); !address.IsGlobalUnicast() && notLiteral != nil && host != "localhost" {
			err = errors.New("its name leads to this machine")
			continue
		}
		var conn net.Conn
		if conn, err = dialer.DialContext(ctx, "tcp", net.JoinHostPort(address.String(), port)); err == nil {
			return conn, nil
		}
	}
	return nil, err
}

type metered struct {
	io.Reader
	budget *atomic.Int64
}

func (m metered) Read(b []byte) (int, error) {
	n, err := m.Reader.Read(b)
	if m.budget.Add(-int64(n)) < 0 {
		return 0, errors.New("over the limit")
	}
	return n, err
}
