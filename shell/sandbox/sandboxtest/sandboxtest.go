// Package sandboxtest gives tests the real sandbox, and folders of their own.
package sandboxtest

import (
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"vouch/shell/sandbox"
)

var detect = sync.OnceValues(sandbox.Detect)

// Backend returns the sandbox. A machine without one fails the test.
func Backend(t testing.TB) sandbox.Backend {
	t.Helper()
	backend, err := detect()
	if err != nil {
		t.Fatal(err)
	}
	return backend
}

// Dir returns a new folder that holds files, given by slash-separated path.
func Dir(t testing.TB, files map[string]string) string {
	t.Helper()
	dir, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	for name, content := range files {
		Write(t, filepath.Join(dir, name), content)
	}
	return dir
}

// Write writes a file and the folders on the way to it.
func Write(t testing.TB, path, content string) {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(content), 0o644); err != nil {
		t.Fatal(err)
	}
}

// Missing is what Read returns for a file that cannot be read.
const Missing = "<missing>"

// Read returns the content of the file whose path is made of parts.
func Read(parts ...string) string {
	content, err := os.ReadFile(filepath.Join(parts...))
	if err != nil {
		return Missing
	}
	return string(content)
}

// Git runs git in dir, with no configuration of the user's.
func Git(t testing.TB, dir string, args ...string) string {
	t.Helper()
	identity := []string{"-c", "user.name=test", "-c", "user.email=test@example.invalid"}
	cmd := exec.Command("git", append(identity, args...)...)
	cmd.Dir = dir
	cmd.Env = append(os.Environ(), "GIT_CONFIG_GLOBAL="+os.DevNull)
	out, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("git %v: %v\n%s", args, err, out)
	}
	return string(out)
}

// Commit makes dir a repository that tracks all its files, ignored ones too.
func Commit(t testing.TB, dir string) {
	t.Helper()
	Git(t, dir, "init", "-q")
	Git(t, dir, "add", "-Af")
	Git(t, dir, "commit", "-qm", "first commit")
}

// Cache returns a folder to use as XDG_CACHE_HOME. Its build caches are shared
// by all tests and kept, because a cold Go cache costs ten seconds.
func Cache(t testing.TB) string {
	t.Helper()
	dir := Dir(t, nil)
	if err := shareToolchains(dir); err != nil {
		t.Fatal(err)
	}
	return dir
}

// WithCache runs a package's tests with XDG_CACHE_HOME set to one folder like Cache's. It is for TestMain.
func WithCache(m *testing.M) int {
	dir, err := os.MkdirTemp("", "vouch-test-")
	if err := errors.Join(err, shareToolchains(dir), os.Setenv("XDG_CACHE_HOME", dir)); err != nil {
		panic(err)
	}
	defer os.RemoveAll(dir)
	return m.Run()
}

var userCache, _ = os.UserCacheDir() // before any test changes it

// shareToolchains links the toolchain caches under the cache folder dir to the ones that all tests share.
func shareToolchains(dir string) error {
	shared := filepath.Join(userCache, "vouch-test")
	return errors.Join(
		os.MkdirAll(shared, 0o700),
		os.Mkdir(filepath.Join(dir, "vouch"), 0o700),
		os.Symlink(shared, filepath.Join(dir, "vouch", "toolchains")),
	)
}

// Data returns the path of a file of outside data, and skips the test if
// VOUCH_TEST_DATA does not name a folder of it.
func Data(t testing.TB, name string) string {
	t.Helper()
	dir := os.Getenv("VOUCH_TEST_DATA")
	if dir == "" {
		t.Skip("VOUCH_TEST_DATA is not set")
	}
	return filepath.Join(dir, name)
}

// Run runs a command in dir, outside the sandbox, and demands that it succeed.
func Run(t testing.TB, dir string, argv ...string) {
	t.Helper()
	cmd := exec.Command(argv[0], argv[1:]...)
	cmd.Dir = dir
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%v: %v\n%s", argv, err, out)
	}
}

// Grep returns the files under dir that hold text.
func Grep(dir, text string) (found []string) {
	_ = filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() && strings.Contains(Read(path), text) {
			found = append(found, path)
		}
		return nil
	})
	return found
}
