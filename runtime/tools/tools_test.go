package tools

import (
	"os"
	"strings"
	"testing"
	"time"

	"vouch/approvals"
	"vouch/runtime/lang/langtest"
	"vouch/runtime/model/modeltest"
	"vouch/runtime/record"
	"vouch/runtime/workspace"
	"vouch/shell/sandbox/sandboxtest"
)

func TestMain(m *testing.M) {
	os.Exit(sandboxtest.WithCache(m))
}

func newSet(t *testing.T, files map[string]string) *Set {
	w := langtest.Workspace(t, files)
	sessions, err := w.Sessions(t.Context(), t.TempDir(), w.Snapshot)
	if err != nil {
		t.Fatal(err)
	}
	s := &Set{
		Workspace:  w,
		NewSession: sessions.New,
		Gate:       approvals.Gate{Confined: true},
		Timeout:    time.Minute,
		Mask:       func(text string) string { return text },
		Unmask:     func(text, _ string) (string, error) { return text, nil },
	}
	t.Cleanup(s.Reset)
	return s
}

// fileOf returns a file of the workspace byte for byte.
func fileOf(t *testing.T, s *Set, name string) string {
	content, err := s.Workspace.ReadFile(name)
	if err != nil {
		t.Fatal(err)
	}
	return string(content)
}

// use returns what the model would be told.
func use(t *testing.T, s *Set, name string, arguments ...any) string {
	for _, tool := range s.All() {
		if tool.Declare().Name != name {
			continue
		}
		result := ""
		call := record.Call{Name: name, Arguments: modeltest.Use(name, arguments...).Calls[0].Arguments}
		run, err := tool.Prepare(call)
		if err == nil {
			result, err = run(t.Context())
		}
		if err != nil {
			return "Error: " + err.Error()
		}
		return result
	}
	return "no such tool"
}

func expect(t *testing.T, got, want string) {
	t.Helper()
	if !strings.Contains(got, want) {
		t.Errorf("got %.500q, want %q in it", got, want)
	}
}

func TestEditChangesOnlyTheQuotedPlace(t *testing.T) {
	for name, c := range map[string]struct{ text, old, new, want, refusal string }{
		"new lines get CRLF": {text: "a\r\nb\r\nc\r\n", old: "b", new: "B\nX", want: "a\r\nB\r\nX\r\nc\r\n"},
		"mixed endings stay": {
			text: "a\nb\r\nc\nd\r\n",
			old:  "a\nb\nc",
			new:  "a\nb\nC",
			want: "a\nb\r\nC\nd\r\n",
		},
		"a quote begins at a line end": {text: "a\r\nb\r\n", old: "\nb", new: "\nB", want: "a\r\nB\r\n"},
		"a byte order mark stays":      {text: "\uFEFFa\n", old: "\uFEFFa", new: "\uFEFFb", want: "\uFEFFb\n"},
		"Latin-1 stays":                {text: "# caf\xe9\nb\n", old: "b", new: "B", want: "# caf\xe9\nB\n"},
		"no final newline is added":    {text: "a\nb", old: "a", new: "A", want: "A\nb"},
		"spaces become the file's tabs": {
			text: "f() {\n\tif a {\n\t\tb()\n\t}\n}\n",
			old:  "    if a {\n        b()\n    }\n",
			new:  "    if a {\n        if c {\n            b()\n        }\n    }\n",
			want: "f() {\n\tif a {\n\t\tif c {\n\t\t\tb()\n\t\t}\n\t}\n}\n",
		},
		"two places are refused":         {text: "x = 1\ny\nx = 1\n", old: "x = 1", refusal: "at lines 1, 3"},
		"overlapping places are refused": {text: "a\na\na\n", old: "a\na", refusal: "at lines 1, 2"},
		"no place gives the nearest lines": {
			text:    "one\ntwo\nthree\nreturn total + 1\n",
			old:     "return totals",
			refusal: "4:return total + 1",
		},
		"an empty quote is refused": {text: "a", refusal: "old is empty"},
	} {
		t.Run(name, func(t *testing.T) {
			s := newSet(t, map[string]string{"f": c.text})
			result := use(t, s, "edit", "path", "f", "old", c.old, "new", c.new)
			if c.refusal != "" {
				expect(t, result, c.refusal)
				c.want = c.text
			}
			if got := fileOf(t, s, "f"); got != c.want {
				t.Errorf("the file holds %q", got)
			}
		})
	}
}

func TestWriteKeepsTheEncodingAndRefusesElisions(t *testing.T) {
	s := newSet(t, map[string]string{
		"bom":        "\uFEFFa\r\n",
		"long.go":    strings.Repeat("x++\n", 200),
		".gitignore": "out/",
	})
	for _, content := range []string{"b\n", "\uFEFFb\n"} {
		use(t, s, "write", "path", "bom", "content", content)
		if got := fileOf(t, s, "bom"); got != "\uFEFFb\r\n" {
			t.Errorf("the file holds %q", got)
		}
	}
	elisions := []string{"// rest of code unchanged", "# ... existing code ...", "/* other methods remain the same */"}
	for _, comment := range elisions {
		expect(t, use(t, s, "write", "path", "long.go", "content", "x++\n"+comment+"\n"), "stands in for code")
	}
	expect(t, use(t, s, "write", "path", "long.go", "content", "x += 200\n"), "Wrote")
	expect(t, use(t, s, "write", "path", "out/x", "content", ""), "would not be proposed")
	expect(t, use(t, s, "write", "path", "new"), `needs the argument "content"`)
}

func TestPathsThatLeaveTheProjectAreRefused(t *testing.T) {
	outside := sandboxtest.Dir(t, map[string]string{"f": "outside"})
	s := newSet(t, map[string]string{"a": "inside"})
	links := map[string]string{"dir": outside, "file": outside + "/f", "dangling": outside + "/new", "alias": "a"}
	for link, target := range links {
		result, err := s.Workspace.Run(t.Context(), workspace.Command{Argv: []string{"ln", "-s", target, link}})
		if err != nil || !result.OK() {
			t.Fatal(result.Output, err)
		}
	}
	for _, path := range []string{"../f", "x/../../f", outside + "/f", "dir/f", "dir/new", "file", "dangling"} {
		expect(t, use(t, s, "read", "path", path), "is refused")
		expect(t, use(t, s, "write", "path", path, "content", "x"), "is refused")
		expect(t, use(t, s, "edit", "path", path, "old", "outside", "new", "x"), "is refused")
	}
	if sandboxtest.Read(outside, "f") != "outside" || sandboxtest.Read(outside, "new") != sandboxtest.Missing {
		t.Error("a file outside was written")
	}
	expect(t, use(t, s, "read", "path", "alias"), "inside")
	expect(t, use(t, s, "write", "path", ".git/hooks/pre-commit", "content", "x"), "Error")
}

func TestReadAndSearch(t *testing.T) {
	s := newSet(t, map[string]string{
		"d/a.txt": "one\r\ntwo\r\n",
		"big":     strings.Repeat("a line of text\n", 10000),
		"bin":     "two\x00",
	})
	expect(t, use(t, s, "read", "path", "."), "big\nbin\nd/\n")
	expect(t, use(t, s, "read", "path", "d/a.txt", "start", 2), "two\n")
	expect(t, use(t, s, "read", "path", "big"), "[10000 lines in all; read on with start=")
	expect(t, use(t, s, "search", "pattern", "line", "path", "big"), "narrow the search")
	if got := use(t, s, "search", "pattern", "^two$"); got != "d/a.txt:2:two" {
		t.Errorf("search gave %q", got)
	}
}

func TestShellYieldsAndTakesInput(t *testing.T) {
	s := newSet(t, nil)
	expect(t, use(t, s, "shell", "command", "read x; echo got $x; false", "wait", 0.05), "still running")
	expect(t, use(t, s, "shell", "command", "ls"), "interrupt it first")
	expect(t, use(t, s, "shell", "input", "y"), "got y\n[exit status 1]")
}
