// Package lsptest runs vouch for tests: as a process in a world of its own, and
// under a fake editor that speaks real LSP.
package lsptest

import (
	"bufio"
	"cmp"
	"errors"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"vouch/runtime/model/modeltest"
	"vouch/shell/sandbox/sandboxtest"
)

const asVouch = "VOUCH_TEST_AS_VOUCH"

// Main is a TestMain that lets the test binary stand in for vouch, so that the
// race detector covers the process under test.
func Main(m *testing.M, vouch func()) {
	if os.Getenv(asVouch) != "" {
		vouch()
		return
	}
	os.Exit(m.Run())
}

// A World is a project, a scripted model, and vouch's folders.
type World struct {
	T             testing.TB
	Dir           string
	Model         *modeltest.Server
	Env           []string
	Config, State string
	Binary        string // if set, it is run in place of the test binary
}

// NewWorld returns a world whose project holds files.
func NewWorld(t testing.TB, files map[string]string, steps ...modeltest.Step) *World {
	w := &World{T: t, Dir: filepath.Join(sandboxtest.Dir(t, nil), "project"), Model: modeltest.New(t, steps...), Config: t.TempDir(), State: sandboxtest.Dir(t, nil)}
	if err := os.Mkdir(w.Dir, 0o755); err != nil {
		t.Fatal(err)
	}
	for name, text := range files {
		w.Write(name, text)
	}
	w.Env = slices.DeleteFunc(os.Environ(), func(v string) bool { return strings.HasPrefix(v, "VOUCH_") || strings.HasPrefix(v, "OPENAI_") })
	w.Env = append(append(w.Env, w.Model.Env()...), asVouch+"=1", "GORACE=halt_on_error=1 atexit_sleep_ms=0", "OLLAMA_HOST="+w.Model.URL,
		"XDG_CONFIG_HOME="+w.Config, "XDG_STATE_HOME="+w.State, "XDG_CACHE_HOME="+sandboxtest.Cache(t))
	return w
}

// Path returns the absolute path of a file of the project's.
func (w *World) Path(name string) string { return filepath.Join(w.Dir, name) }

// Write writes a file of the project's.
func (w *World) Write(name, text string) { sandboxtest.Write(w.T, w.Path(name), text) }

// Read returns a file of the project's, or sandboxtest.Missing.
func (w *World) Read(name string) string { return sandboxtest.Read(w.Path(name)) }

// Configure writes the user's settings.
func (w *World) Configure(toml string) {
	sandboxtest.Write(w.T, filepath.Join(w.Config, "vouch", "config.toml"), toml)
}

// Command returns vouch with these arguments, to be run in the project.
func (w *World) Command(args ...string) *exec.Cmd {
	self, err := os.Executable()
	if err != nil {
		w.T.Fatal(err)
	}
	cmd := exec.Command(cmp.Or(w.Binary, self), args...)
	cmd.Dir, cmd.Env = w.Dir, w.Env
	return cmd
}

// Begin starts a command, and returns once it has written a line with text in it to its standard error.
func (w *World) Begin(cmd *exec.Cmd, text string) {
	w.T.Helper()
	stderr, err := cmd.StderrPipe()
	if err := errors.Join(err, cmd.Start()); err != nil {
		w.T.Fatal(err)
	}
	w.T.Cleanup(func() { _ = cmd.Process.Kill() })
	seen := ""
	for lines := bufio.NewScanner(stderr); !strings.Contains(seen, text); seen += lines.Text() + "\n" {
		if !lines.Scan() {
			w.T.Fatalf("no %q in:\n%s", text, seen)
		}
	}
	go func() { _, _ = io.Copy(io.Discard, stderr) }()
}

// Repo returns the path of a file in vouch's own repository.
func Repo(name string) string {
	_, file, _, _ := runtime.Caller(0)
	return filepath.Join(file, "../../..", name)
}

// Example returns a file from testdata.
func Example(name string) string { return sandboxtest.Read(Repo("testdata"), name) }

// Gcd returns a translation of testdata's gcd.py that is wrong for equal arguments alone, and a right one.
func Gcd(language string) (wrong, right modeltest.Step) {
	code, loop := Example("gcd/gcd.go"), "for b != 0 {"
	bug := "if a == b {\nreturn 1, nil\n}\n"
	if language == "java" {
		code, loop, bug = Example("gcd/Gcd.java"), "while (b != 0) {", "if (a == b) return 1;\n"
	}
	return modeltest.Code(language, strings.Replace(code, loop, bug+loop, 1)), modeltest.Code(language, code)
}

// Patched returns what a review makes of an empty folder, by file.
func Patched(t testing.TB, review string) func(name string) string {
	dir := sandboxtest.Dir(t, map[string]string{"review": review})
	sandboxtest.Git(t, dir, "apply", "review")
	return func(name string) string { return sandboxtest.Read(dir, name) }
}
