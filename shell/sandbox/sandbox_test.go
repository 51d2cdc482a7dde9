package sandbox_test

import (
	"bytes"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"vouch/shell/sandbox"
	"vouch/shell/sandbox/sandboxtest"
)

func newSpec(t *testing.T) sandbox.Spec {
	return sandbox.Spec{Shadow: sandboxtest.Dir(t, nil), Project: sandboxtest.Dir(t, nil), Env: []string{"PATH=/usr/bin:/bin"}}
}

func bash(t *testing.T, spec sandbox.Spec, script string) (string, *sandbox.Process) {
	t.Helper()
	var out bytes.Buffer
	p, err := sandboxtest.Backend(t).Start(spec, sandbox.Command{Argv: []string{"bash", "-c", script}, Stdout: &out})
	if err != nil {
		t.Fatal(err)
	}
	p.Wait()
	return out.String(), p
}

func TestSelfTestRefusesWhatDoesNotConfine(t *testing.T) {
	if err := sandbox.SelfTest(sandbox.Unconfined{}); err == nil || !strings.Contains(err.Error(), "outside the shadow") {
		t.Errorf("got %v", err)
	}
}

// Seatbelt cannot be run here. This stands for one that takes the profile and enforces none of it.
func TestSeatbeltFailsClosed(t *testing.T) {
	path := filepath.Join(t.TempDir(), "sandbox-exec")
	if err := os.WriteFile(path, []byte("#!/bin/sh\nwhile [ \"$1\" != /usr/bin/env ]; do shift; done; exec \"$@\"\n"), 0o755); err != nil {
		t.Fatal(err)
	}
	if err := sandbox.SelfTest(sandbox.Seatbelt{Path: path}); err == nil || !strings.Contains(err.Error(), "outside the shadow") {
		t.Errorf("got %v", err)
	}
}

func TestMounts(t *testing.T) {
	spec := newSpec(t)
	host := sandboxtest.Dir(t, map[string]string{"ro/f": "ro ", "ro/hidden": "HIDDEN", "rw/f": "", "away/f": "away ", "other": "OTHER"})
	sandboxtest.Write(t, filepath.Join(spec.Project, "real"), "REAL")
	sandboxtest.Write(t, filepath.Join(spec.Project, "node_modules", "dep"), "dep")
	spec.Mounts = []sandbox.Mount{
		{Path: host + "/ro"}, {Path: host + "/ro/hidden", Access: sandbox.Hidden}, {Path: host + "/rw", Access: sandbox.Writable},
		{Path: host + "/away", Access: sandbox.Throwaway}, {Path: host + "/missing"}, {Path: spec.Project}, {Path: spec.Project + "/node_modules"},
	}
	out, _ := bash(t, spec, fmt.Sprintf(`H=%q; cat $H/ro/* $H/away/f $H/other real node_modules/dep /etc/shadow; for d in ro rw away; do echo new > $H/$d/f; done`, host))
	if out != "ro away dep" {
		t.Errorf("the command read %q", out)
	}
	for dir, want := range map[string]string{"ro": "ro ", "rw": "new\n", "away": "away "} {
		if got := sandboxtest.Read(host, dir, "f"); got != want {
			t.Errorf("%s/f holds %q", dir, got)
		}
	}
}

func TestMountPointThatIsALinkIsRefused(t *testing.T) {
	spec := newSpec(t)
	sandboxtest.Write(t, filepath.Join(spec.Project, "web", "node_modules", "dep"), "")
	spec.Mounts = []sandbox.Mount{{Path: filepath.Join(spec.Project, "web", "node_modules")}}
	if err := os.Symlink(t.TempDir(), filepath.Join(spec.Shadow, "web")); err != nil {
		t.Fatal(err)
	}
	if _, err := sandboxtest.Backend(t).Start(spec, sandbox.Command{Argv: []string{"true"}}); err == nil {
		t.Error("it was mounted")
	}
}

func TestHostListenerIsOutOfReach(t *testing.T) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	script := fmt.Sprintf("exec 3<>/dev/tcp/127.0.0.1/%d && echo reached", listener.Addr().(*net.TCPAddr).Port)
	if out, _ := exec.Command("bash", "-c", script).Output(); string(out) != "reached\n" {
		t.Fatal("the listener cannot be reached from outside the sandbox either")
	}
	if out, _ := bash(t, newSpec(t), script); out != "" {
		t.Error("the sandbox reached the host")
	}
}

// fetch asks for a URL through the proxy, as an HTTP client would, and prints the answer.
const fetch = `fetch() { exec 3<>/dev/tcp/127.0.0.1/3128; printf '%s HTTP/1.1\r\nHost: x\r\n\r\n%b' "$1" "$2" >&3; cat <&3; }; `

func TestProxyReachesOnlyItsRegistries(t *testing.T) {
	registry := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprint(w, strings.Repeat("package", map[string]int{"/small": 1, "/large": 1 << 20}[r.URL.Path]))
	}))
	defer registry.Close()
	other := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("a listener that is no registry was reached") }))
	defer other.Close()
	proxy, err := sandbox.NewProxy([]string{registry.Listener.Addr().String()}, 100_000, http.ProxyURL(nil))
	if err != nil {
		t.Fatal(err)
	}
	defer proxy.Close()
	spec := newSpec(t)
	spec.Doors = []*sandbox.Door{proxy.Door}
	// Nothing follows a CONNECT that is refused: writing it could find the connection closed.
	for request, want := range map[string]string{
		"'GET " + registry.URL + "/small'": "package", "'CONNECT " + registry.Listener.Addr().String() + `' 'GET /small HTTP/1.0\r\n\r\n'`: "package",
		"'GET " + other.URL + "/'": "403", "'CONNECT " + other.Listener.Addr().String() + "'": "403",
	} {
		if out, _ := bash(t, spec, fetch+"fetch "+request); !strings.Contains(out, want) {
			t.Errorf("%s gave %q", request, out)
		}
	}
	if out, _ := bash(t, spec, fetch+"fetch 'GET "+registry.URL+"/large'"); len(out) > 100_000 || !proxy.Exhausted() || len(proxy.Refused()) != 1 {
		t.Errorf("%d bytes came, and %v was refused", len(out), proxy.Refused())
	}
}

func TestProxyGoesThroughTheUsersOwn(t *testing.T) {
	// It stands for the registries too, whose names are never resolved.
	theirs := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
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
	defer theirs.Close()
	through := &url.URL{Scheme: "http", Host: theirs.Listener.Addr().String(), User: url.UserPassword("me", "pw")}
	proxy, err := sandbox.NewProxy([]string{"registry.test:80", "registry.test:443", "blocked.test:443"}, 100_000, http.ProxyURL(through))
	if err != nil {
		t.Fatal(err)
	}
	defer proxy.Close()
	spec := newSpec(t)
	spec.Doors = []*sandbox.Door{proxy.Door}
	for request, want := range map[string]string{
		"GET http://registry.test/p": "from http://registry.test/p", "CONNECT registry.test:443": "from registry.test:443",
		"CONNECT blocked.test:443": "your proxy answers 403", "CONNECT other.test:443": "not a registry",
	} {
		if out, _ := bash(t, spec, fetch+"fetch '"+request+"'"); !strings.Contains(out, want) {
			t.Errorf("%s gave %q", request, out)
		}
	}
}

func TestMemoryIsBoundedOverAllProcesses(t *testing.T) {
	spec := newSpec(t)
	spec.Memory = 64 << 20
	_, p := bash(t, spec, `for i in 1 2 3 4 5 6; do (printf -v x %16000000s; sleep 60; :) & done; wait`)
	if p.Breach() != "more than 64 MiB of memory" {
		t.Errorf("the breach is %q", p.Breach())
	}
}

// Root and other users get different things from bubblewrap, so root runs the
// package's tests a second time as nobody.
func TestAsOrdinaryUser(t *testing.T) {
	if os.Geteuid() != 0 {
		t.Skip("the other tests already run as an ordinary user")
	}
	dir, err := os.MkdirTemp("", "vouch-nobody-")
	if err != nil {
		t.Fatal(err)
	}
	defer os.RemoveAll(dir)
	binary := filepath.Join(dir, "test")
	if err := os.WriteFile(binary, []byte(sandboxtest.Read(os.Args[0])), 0o755); err != nil {
		t.Fatal(err)
	}
	if err := os.Chmod(dir, 0o755); err != nil {
		t.Fatal(err)
	}
	cmd := exec.Command(binary, "-test.v")
	cmd.Dir, cmd.Env = dir, []string{"PATH=" + os.Getenv("PATH")}
	cmd.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: 65534, Gid: 65534}}
	if out, err := cmd.CombinedOutput(); err != nil || !bytes.Contains(out, []byte("--- PASS: TestMounts")) {
		t.Errorf("%v\n%s", err, out)
	}
}
