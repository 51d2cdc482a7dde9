package sandbox_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"

	"vouch/shell/sandbox"
)

const downloadLimit = 100_000 // bytes

// newProxy starts a proxy, which goes through userProxy unless that is nil.
func newProxy(t *testing.T, allowed []string, userProxy *url.URL) *sandbox.Proxy {
	t.Helper()
	proxy, err := sandbox.NewProxy(allowed, downloadLimit, http.ProxyURL(userProxy))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(proxy.Close)
	return proxy
}

// fetch sends a request to the proxy from inside a sandbox, and returns the answer.
// The request is a method and a target. The payload follows it, with its backslash escapes expanded.
func fetch(t *testing.T, proxy *sandbox.Proxy, request, payload string) string {
	t.Helper()
	spec := newSpec(t)
	spec.Forwards = []*sandbox.PortForward{proxy.PortForward}
	out, _ := bash(t, spec, `exec 3<>/dev/tcp/127.0.0.1/3128
		printf '%s HTTP/1.1\r\nHost: x\r\n\r\n%b' '`+request+`' '`+payload+`' >&3
		cat <&3`)
	return out
}

func TestProxyReachesOnlyItsRegistries(t *testing.T) {
	registry := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch r.URL.Path {
		case "/small":
			fmt.Fprint(w, "package")
		case "/large":
			fmt.Fprint(w, strings.Repeat("package", 1<<20))
		}
	}))
	t.Cleanup(registry.Close)
	other := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {
		t.Error("a listener that is no registry was reached")
	}))
	t.Cleanup(other.Close)
	registryAddress := registry.Listener.Addr().String()
	proxy := newProxy(t, []string{registryAddress}, nil)

	tests := []struct{ request, payload, want string }{
		{"GET " + registry.URL + "/small", "", "package"},
		{"CONNECT " + registryAddress, `GET /small HTTP/1.0\r\n\r\n`, "package"},
		{"GET " + other.URL + "/", "", "403"},
		// Nothing follows a CONNECT that is refused: writing it could find the connection closed.
		{"CONNECT " + other.Listener.Addr().String(), "", "403"},
	}
	for _, test := range tests {
		if out := fetch(t, proxy, test.request, test.payload); !strings.Contains(out, test.want) {
			t.Errorf("%s gave %q", test.request, out)
		}
	}
	if out := fetch(t, proxy, "GET "+registry.URL+"/large", ""); len(out) > downloadLimit {
		t.Errorf("%d bytes came", len(out))
	}
	if !proxy.Exhausted() {
		t.Error("the proxy does not report that it cut off the download")
	}
	if refused := proxy.Refused(); len(refused) != 1 {
		t.Errorf("%v was refused", refused)
	}
}

func TestProxyGoesThroughTheUsersOwn(t *testing.T) {
	// It answers for the registries too, whose names are never resolved.
	userProxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch {
		case r.Header.Get("Proxy-Authorization") != "Basic bWU6cHc=" || strings.Contains(r.RequestURI, "other"):
			t.Errorf("the user's proxy got %s, with %v", r.RequestURI, r.Header)
		case strings.Contains(r.RequestURI, "blocked"):
			w.WriteHeader(http.StatusForbidden)
		default:
			conn, _, _ := http.NewResponseController(w).Hijack()
			defer conn.Close()
			fmt.Fprint(conn, "HTTP/1.1 200 OK\r\n\r\nfrom ", r.RequestURI)
		}
	}))
	t.Cleanup(userProxy.Close)
	allowed := []string{"registry.test:80", "registry.test:443", "blocked.test:443"}
	proxy := newProxy(t, allowed, &url.URL{
		Scheme: "http",
		Host:   userProxy.Listener.Addr().String(),
		User:   url.UserPassword("me", "pw"),
	})
	for request, want := range map[string]string{
		"GET http://registry.test/p": "from http://registry.test/p",
		"CONNECT registry.test:443":  "from registry.test:443",
		"CONNECT blocked.test:443":   "your proxy answers 403",
		"CONNECT other.test:443":     "not a registry",
	} {
		if out := fetch(t, proxy, request, ""); !strings.Contains(out, want) {
			t.Errorf("%s gave %q", request, out)
		}
	}
}
