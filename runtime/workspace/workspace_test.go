package workspace_test

import (
	"crypto/rand"
	"io"
	"os"
	"strings"
	"testing"

	"vouch/runtime/lang/langtest"
	"vouch/runtime/workspace"
	"vouch/shell/sandbox/sandboxtest"
)

func TestMain(m *testing.M) {
	os.Exit(sandboxtest.WithCache(m))
}

// open returns a workspace with one file, on a host that has one toolchain.
func open(t *testing.T, toolchain workspace.Toolchain) *workspace.Workspace {
	host, snapshot := langtest.Project(t, map[string]string{"a.txt": "\uFEFFone\r\n"})
	host.Toolchains = []workspace.Toolchain{toolchain}
	w, err := host.Open(t.Context(), snapshot)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(w.Release)
	return w
}

// succeeds reports whether a shell script does, as a command with these other fields.
func succeeds(t *testing.T, w *workspace.Workspace, c workspace.Command, script string) bool {
	c.Argv = []string{"sh", "-c", script}
	result, err := w.Run(t.Context(), c)
	if err != nil {
		t.Fatal(err)
	}
	return result.OK()
}

func TestOnlyBuildsFillTheBuildCache(t *testing.T) {
	name := rand.Text() // the cache is shared with other runs of this test
	w := open(t, workspace.Toolchain{BuildCache: workspace.BuildCache{Folder: "test-cache", Variable: "CACHE"}})
	running, building := workspace.Command{Use: workspace.Running}, workspace.Command{Use: workspace.Building}
	succeeds(t, w, running, `touch "$CACHE/`+name+`"`)
	if succeeds(t, w, building, `test -e "$CACHE/`+name+`"`) {
		t.Error("project code has written to the cache that checks trust")
	}
	succeeds(t, w, building, `touch "$CACHE/`+name+`"`)
	if !succeeds(t, w, running, `test -e "$CACHE/`+name+`"`) {
		t.Error("what a build wrote is gone")
	}
	succeeds(t, w, building, `rm "$CACHE/`+name+`"`)
}

func TestOnlyACommandThatFillsAProjectCacheCanWriteIt(t *testing.T) {
	w := open(t, workspace.Toolchain{ProjectCache: "products"})
	dir, isFilled := w.Host.ProjectCache("products")
	if isFilled || !succeeds(t, w, workspace.Command{Fills: "products"}, "touch "+dir+"/kept") {
		t.Fatal("it could not be filled")
	}
	succeeds(t, w, workspace.Command{}, "touch "+dir+"/lost")
	if !succeeds(t, w, workspace.Command{}, "test -e "+dir+"/kept && test ! -e "+dir+"/lost") {
		t.Error("a later command sees the wrong files")
	}
}

func TestCommandCanBeKeptFromAProgramAndFromWriting(t *testing.T) {
	w := open(t, workspace.Toolchain{})
	if !succeeds(t, w, workspace.Command{}, "git --version && touch new") {
		t.Error("an ordinary command is confined too much")
	}
	if succeeds(t, w, workspace.Command{Without: "git"}, "git --version") {
		t.Error("a hidden program ran")
	}
	if succeeds(t, w, workspace.Command{ReadOnly: true}, "touch other") {
		t.Error("a read-only command wrote a file")
	}
}

func TestScratchFilesAreNeverReachedThroughALink(t *testing.T) {
	w := open(t, workspace.Toolchain{})
	outside := sandboxtest.Dir(t, map[string]string{"f": "outside"})
	succeeds(t, w, workspace.Command{}, "ln -s "+outside+"/f "+w.Scratch("link"))
	if got := string(w.Get("link")); got == "outside" {
		t.Error("a file was read through a link")
	}
	if _, err := w.Put("link", []byte("new")); err != nil || sandboxtest.Read(outside, "f") != "outside" {
		t.Errorf("a file was written through a link: %v", err)
	}
	if got := string(w.Take("link")); got != "new" || w.Get("link") != nil {
		t.Errorf("took %q", got)
	}
}

func TestProcessIsSpokenToOverItsStandardStreams(t *testing.T) {
	w := open(t, workspace.Toolchain{})
	p, err := w.Start(t.Context(), workspace.Command{Argv: []string{"sh", "-c", `read -r x; echo "got $x"; exit 3`}})
	if err != nil {
		t.Fatal(err)
	}
	defer p.Close()
	_, _ = io.WriteString(p, "it\n")
	if out, err := io.ReadAll(p); string(out) != "got it\n" || err != nil || p.Wait().Status != 3 {
		t.Errorf("got %q, %v, %+v", out, err, p.Wait())
	}
}

func TestFilesTellOfTheSnapshotInPlainText(t *testing.T) {
	w := open(t, workspace.Toolchain{})
	if err := w.WriteFile("a.txt", []byte("changed")); err != nil {
		t.Fatal(err)
	}
	with := w.With("dir/b.txt", "two\n")
	if w.Text("a.txt") != "one\n" || w.Has("dir/b.txt") || with.Text("dir/b.txt") != "two\n" {
		t.Errorf("got %q, and the files %v and %v", w.Text("a.txt"), w.Paths(), with.Paths())
	}
	if dir, ok := with.Nearest("dir/deep/c", "a.txt", "b.txt"); dir != "dir" || !ok {
		t.Errorf("the nearest is in %q", dir)
	}
	if _, err := w.ReadFile("none"); err == nil || strings.Contains(err.Error(), "/") {
		t.Errorf("got %v", err)
	}
}
