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

// asVouch is the variable that makes the test binary act as vouch.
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

// A World is one test's environment: a project, a scripted model, and vouch's own folders.
type World struct {
	T      testing.TB
	Dir    string // the project
	Model  *modeltest.Server
	Env    []string // vouch's environment, in which a later entry overrides an earlier one
	Config string   // XDG_CONFIG_HOME
	State  string   // XDG_STATE_HOME
	Binary string   // if set, it is run in place of the test binary
}

// NewWorld returns a world whose project holds files, and whose model answers with steps.
func NewWorld(t testing.TB, files map[string]string, steps ...modeltest.Step) *World {
	w := &World{
		T:      t,
		Dir:    filepath.Join(sandboxtest.Dir(t, nil), "project"),
		Model:  modeltest.New(t, steps...),
		Config: t.TempDir(),
		State:  sandboxtest.Dir(t, nil),
	}
	if err := os.Mkdir(w.Dir, 0o755); err != nil {
		t.Fatal(err)
	}
	for name, text := range files {
		w.Write(name, text)
	}
	w.Env = slices.DeleteFunc(os.Environ(), configuresVouch)
	w.Env = append(w.Env, w.Model.Env()...)
	w.Env = append(w.Env,
		asVouch+"=1",
		"GORACE=halt_on_error=1 atexit_sleep_ms=0", // by default, every process sleeps for a second as it exits
		"OLLAMA_HOST="+w.Model.URL,                 // keeps vouch from finding a real Ollama
		"XDG_CONFIG_HOME="+w.Config,
		"XDG_STATE_HOME="+w.State,
		"XDG_CACHE_HOME="+sandboxtest.Cache(t),
	)
	return w
}

// configuresVouch reports whether vouch reads a variable, which a test must then not inherit.
func configuresVouch(variable string) bool {
	return strings.HasPrefix(variable, "VOUCH_") || strings.HasPrefix(variable, "OPENAI_")
}

// Path returns the absolute path of a file of the project's.
func (w *World) Path(name string) string {
	return filepath.Join(w.Dir, name)
}

// Write writes a file of the project's.
func (w *World) Write(name, text string) {
	sandboxtest.Write(w.T, w.Path(name), text)
}

// Read returns a file of the project's, or sandboxtest.Missing.
func (w *World) Read(name string) string {
	return sandboxtest.Read(w.Path(name))
}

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
	cmd.Dir = w.Dir
	cmd.Env = w.Env
	return cmd
}

// StartUntil starts a command, and returns once it has written a line containing text to its standard error.
func (w *World) StartUntil(cmd *exec.Cmd, text string) {
	w.T.Helper()
	stderr, err := cmd.StderrPipe()
	if err := errors.Join(err, cmd.Start()); err != nil {
		w.T.Fatal(err)
	}
	w.T.Cleanup(func() { _ = cmd.Process.Kill() })

	seen := ""
	lines := bufio.NewScanner(stderr)
	for !strings.Contains(seen, text) {
		if !lines.Scan() {
			w.T.Fatalf("no %q in:\n%s", text, seen)
		}
		seen += lines.Text() + "\n"
	}
	// Drain the rest, so that the command never blocks on a full pipe.
	go func() { _, _ = io.Copy(io.Discard, stderr) }()
}

// Repo returns the path of a file in vouch's own repository.
func Repo(name string) string {
	_, file, _, _ := runtime.Caller(0)
	return filepath.Join(file, "../../..", name)
}

// Example returns a file from testdata.
func Example(name string) string {
	return sandboxtest.Read(Repo("testdata"), name)
}

// GcdTranslations returns two replies that translate testdata's gcd.py to "go" or "java".
// The wrong one differs from the original only when the two arguments are equal.
func GcdTranslations(language string) (wrong, right modeltest.Step) {
	code := Example("gcd/gcd.go")
	loop := "for b != 0 {"
	bug := "if a == b {\nreturn 1, nil\n}\n"
	if language == "java" {
		code = Example("gcd/Gcd.java")
		loop = "while (b != 0) {"
		bug = "if (a == b) return 1;\n"
	}
	wrong = modeltest.Code(language, strings.Replace(code, loop, bug+loop, 1))
	right = modeltest.Code(language, code)
	return wrong, right
}

// ApplyPatch applies a review or a diff to an empty folder with git, and returns a function that reads the result.
func ApplyPatch(t testing.TB, patch string) (read func(name string) string) {
	dir := sandboxtest.Dir(t, map[string]string{"review": patch})
	sandboxtest.Git(t, dir, "apply", "review")
	return func(name string) string { return sandboxtest.Read(dir, name) }
}
