package approvals

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"vouch/shell/sandbox/sandboxtest"
	"vouch/shell/shadow"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func regular(text string) Content { return Content{[]byte(text), shadow.Regular} }

func TestGateAsksWithoutASandboxAndKeepsAnswers(t *testing.T) {
	confined := Gate{Confined: true}
	asking := Gate{Confined: true, Ask: true}
	unconfined := Gate{}
	if err := errors.Join(confined.Command("1", "ls"), asking.Checks()); err != nil {
		t.Errorf("in a sandbox: %v", err)
	}
	pending, ok := errors.AsType[*Pending](unconfined.Command("1", "ls"))
	if !ok || unconfined.Checks() == nil || asking.Command("1", "ls") == nil {
		t.Fatal("something ran unasked")
	}
	g := Gate{Answers: []Answer{{Approval: pending.ID, Yes: true}}}
	if g.Command("1", "ls") != nil || g.Command("1", "rm x") == nil || g.Command("2", "ls") == nil {
		t.Error("an answer covers exactly one command, once")
	}
	g.Answers[0] = Answer{Approval: pending.ID, Reason: "too slow"}
	if denied, ok := errors.AsType[*Denied](g.Command("1", "ls")); !ok || denied.Reason != "too slow" {
		t.Error("a no was lost")
	}
}

func TestConformKeepsLineEndingsAndByteOrderMark(t *testing.T) {
	for _, c := range []struct{ text, existing, want string }{
		{"a\nB\nX\nc\n", "a\r\nb\r\nc\r\n", "a\r\nB\r\nX\r\nc\r\n"},
		{"a\nb\nc\nD\n", "a\nb\r\nc\r\nd\r\n", "a\nb\r\nc\r\nD\r\n"},
		{"new\n", BOM + "old\n", BOM + "new\n"},
		{BOM + "new\n", BOM + "old\n", BOM + "new\n"},
		{"caf\xe9\r\nB", "caf\xe9\nb", "caf\xe9\nB"},
	} {
		if got := Conform(c.text, c.existing); got != c.want {
			t.Errorf("Conform(%q, %q) = %q", c.text, c.existing, got)
		}
	}
}

func TestRebase(t *testing.T) {
	store := shadow.Store{Dir: t.TempDir()}
	file := func(text string) shadow.File {
		return shadow.File{Hash: must(store.Put([]byte(text))), Mode: shadow.Regular}
	}
	edit := shadow.Change{Path: "f", Old: file("1\n2\n3\n4\n"), New: file("one\n2\n3\n4\n")}
	for name, c := range map[string]struct {
		change  shadow.Change
		current Content
		want    string // or the conflict
	}{
		"another line changed": {
			change:  edit,
			current: regular("1\n2\n3\nfour\n"),
			want:    "one\n2\n3\nfour\n",
		},
		"the same line changed": {
			change:  edit,
			current: regular("uno\n2\n3\n4\n"),
			want:    "conflict in f: the same lines have changed since the run began",
		},
		"applied already": {
			change:  edit,
			current: regular("one\n2\n3\nfour\n"),
			want:    "one\n2\n3\nfour\n",
		},
		"saved with CRLF": {
			change:  edit,
			current: regular(BOM + "1\r\n2\r\n3\r\nfour\r\n"),
			want:    BOM + "one\r\n2\r\n3\r\nfour\r\n",
		},
		"deleted meanwhile": {
			change:  edit,
			current: Content{},
			want:    "conflict in f: it has been deleted since the run began",
		},
		"created meanwhile": {
			change:  shadow.Change{Path: "f", New: edit.New},
			current: regular("mine"),
			want:    "conflict in f: it is new in the proposal, and you have a file of that name",
		},
		"deleting an edited file": {
			change:  shadow.Change{Path: "f", Old: edit.Old},
			current: regular("mine"),
			want:    "conflict in f: it has changed since the run began",
		},
	} {
		w, err := Rebase(t.Context(), store, c.change, c.current)
		got := string(w.To.Data)
		if err != nil {
			got = err.Error()
		}
		if got != c.want {
			t.Errorf("%s: got %q", name, got)
		}
	}
}

func TestATransactionIsAllOrNothing(t *testing.T) {
	dir := sandboxtest.Dir(t, map[string]string{"a": "a", "old/b": "b", "c": "theirs"})
	must(0, os.Chmod(dir+"/a", 0o600))
	root := must(os.OpenRoot(dir))
	defer root.Close()
	// tree returns the paths of two levels, and the content of a.
	tree := func() string {
		paths := append(must(filepath.Glob(dir+"/*")), must(filepath.Glob(dir+"/*/*"))...)
		return strings.ReplaceAll(strings.Join(paths, " "), dir+"/", "") + ": " + sandboxtest.Read(dir, "a")
	}
	commit := func(writes ...Write) error { return Transaction{Writes: writes}.Commit(root) }
	private := func(text string) Content { return Content{[]byte(text), shadow.ModeOf(0o600)} }
	writes := []Write{
		{Path: "a", From: private("a"), To: private("A")},
		{Path: "old/b", From: regular("b")},
		{Path: "new/d", To: regular("d")},
	}

	if err := commit(append(writes, Write{"c", regular("c"), regular("C")})...); err == nil {
		t.Error("a file that had changed was replaced")
	}
	if got := tree(); got != "a c old old/b: a" {
		t.Errorf("a failure left %s", got)
	}
	must(0, commit(writes...))
	if got := tree(); got != "a c new new/d: A" || must(os.Stat(dir+"/a")).Mode() != 0o600 {
		t.Errorf("success left %s", got)
	}
	must(0, os.Symlink("new", dir+"/link"))
	err := commit(Write{Path: "link/e", To: regular("e")})
	if err == nil || sandboxtest.Read(dir, "new/e") != sandboxtest.Missing {
		t.Error("a write went through a link")
	}
}

// someTexts generates texts with mixed line endings, invalid UTF-8, and lines that look like a patch's own.
var someTexts = rapid.Custom(func(t *rapid.T) string {
	line := rapid.SampledFrom([]string{"a\n", "b\n", "c\n", "d\r\n", "\n", "-- x\n", "caf\xe9\n"})
	lines := rapid.SliceOfN(line, 0, 30).Draw(t, "lines")
	return strings.Join(lines, "") + rapid.SampledFrom([]string{"", "end"}).Draw(t, "last")
})

func TestGitAppliesTheReviewedDiff(t *testing.T) {
	store := shadow.Store{Dir: t.TempDir()}
	files := map[string]string{"gone": "x\n"}
	want := map[string]string{
		"gone":              sandboxtest.Missing,
		"new \"odd\"\nname": "n",
		"empty":             "",
		"caf\u00e9 2":       "x",
		"caf\xe9":           "y",
	}
	for seed := range 200 {
		name := strings.Repeat("f", seed+1)
		files[name] = someTexts.Example(2 * seed)
		want[name] = someTexts.Example(2*seed + 1)
	}
	snapshot := func(files map[string]string) (s shadow.Snapshot) {
		for name, text := range files {
			if text != sandboxtest.Missing {
				s = must(store.Write(s, name, []byte(text)))
			}
		}
		return s
	}
	dir := sandboxtest.Dir(t, files)
	sandboxtest.Write(t, dir+"/patch", must(Diff(store, snapshot(files).Diff(snapshot(want)))))
	sandboxtest.Git(t, dir, "apply", "--whitespace=nowarn", "patch")
	for name, text := range want {
		if got := sandboxtest.Read(dir, name); got != text {
			t.Errorf("%q: got %q, want %q", name, got, text)
		}
	}
}
