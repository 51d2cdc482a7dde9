package sandbox_test

import (
	"bytes"
	"fmt"
	"net"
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
	return sandbox.Spec{
		Shadow:  sandboxtest.Dir(t, nil),
		Project: sandboxtest.Dir(t, nil),
		Env:     []string{"PATH=/usr/bin:/bin"},
	}
}

// bash runs a script in the sandbox to its end, and returns its standard output.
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
	err := sandbox.SelfTest(sandbox.Unconfined{})
	if err == nil || !strings.Contains(err.Error(), "outside the shadow") {
		t.Errorf("got %v", err)
	}
}

// Seatbelt cannot be run on Linux. The fake sandbox-exec accepts the profile and enforces none of it.
func TestSeatbeltFailsClosed(t *testing.T) {
	const fake = "#!/bin/sh\nwhile [ \"$1\" != /usr/bin/env ]; do shift; done; exec \"$@\"\n"
	path := filepath.Join(t.TempDir(), "sandbox-exec")
	if err := os.WriteFile(path, []byte(fake), 0o755); err != nil {
		t.Fatal(err)
	}
	err := sandbox.SelfTest(sandbox.Seatbelt{Path: path})
	if err == nil || !strings.Contains(err.Error(), "outside the shadow") {
		t.Errorf("got %v", err)
	}
}

func TestMounts(t *testing.T) {
	spec := newSpec(t)
	// Content in capitals must not be readable.
	host := sandboxtest.Dir(t, map[string]string{
		"ro/f":      "ro ",
		"ro/hidden": "HIDDEN",
		"rw/f":      "",
		"away/f":    "away ",
		"other":     "OTHER",
	})
	sandboxtest.Write(t, filepath.Join(spec.Project, "real"), "REAL")
	sandboxtest.Write(t, filepath.Join(spec.Project, "node_modules", "dep"), "dep")
	spec.Mounts = []sandbox.Mount{
		{Path: host + "/ro"},
		{Path: host + "/ro/hidden", Access: sandbox.Hidden},
		{Path: host + "/rw", Access: sandbox.Writable},
		{Path: host + "/away", Access: sandbox.Throwaway},
		{Path: host + "/missing"},
		{Path: spec.Project},
		{Path: spec.Project + "/node_modules"},
	}
	out, _ := bash(t, spec, fmt.Sprintf(`H=%q
		cat $H/ro/* $H/away/f $H/other real node_modules/dep /etc/shadow
		for d in ro rw away; do echo new > $H/$d/f; done`, host))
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

func TestMemoryIsBoundedOverAllProcesses(t *testing.T) {
	spec := newSpec(t)
	spec.Memory = 64 << 20
	_, p := bash(t, spec, `for i in 1 2 3 4 5 6; do (printf -v x %16000000s; sleep 60; :) & done; wait`)
	if p.ExceededLimit() != "more than 64 MiB of memory" {
		t.Errorf("the breach is %q", p.ExceededLimit())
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
	cmd.Dir = dir
	cmd.Env = []string{"PATH=" + os.Getenv("PATH")}
	const nobody = 65534
	cmd.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: nobody, Gid: nobody}}
	if out, err := cmd.CombinedOutput(); err != nil || !bytes.Contains(out, []byte("--- PASS: TestMounts")) {
		t.Errorf("%v\n%s", err, out)
	}
}
